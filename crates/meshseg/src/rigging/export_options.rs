//! How a rig is written.

use std::path::{Path, PathBuf};

use meshseg_export::Format;
use meshseg_io::{Loaded, Space, Staged};
use meshseg_mesh::UpAxis;
use serde::{Deserialize, Serialize};

use crate::Error;

/// What the asset's coordinates mean, and where its textures are. By default the coordinates are as
/// its file states, or else metres with Y up.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportOptions {
    /// The length of its unit in metres: 0.01 for centimetres.
    pub scale: Option<f64>,
    /// Its up axis.
    pub up: Option<UpAxis>,
    /// A further folder that its textures may be taken from.
    pub textures: Option<PathBuf>,
}

/// The rig, and the arrays and the page that go beside it.
pub(super) fn paths(file: &Path) -> [PathBuf; 3] {
    [file.into(), file.with_extension("rig.npz"), file.with_extension("rig.html")]
}

pub(super) fn format_of(file: &Path) -> Result<Format, Error> {
    Format::of(file).ok_or_else(|| {
        Error::Usage(format!("{}: the name must end in .glb or .fbx", file.display()))
    })
}

impl ExportOptions {
    /// Checks, ahead of any long work, that these options are sound and a rig can go to `file`.
    pub fn check(&self, input: &Loaded, file: &Path) -> Result<(), Error> {
        format_of(file)?;
        if let Some(scale) = self.scale.filter(|scale| !(*scale > 0.0 && scale.is_finite())) {
            return Err(Error::Usage(format!("the scale is {scale}, but it must be above 0")));
        }
        if let Some(folder) = self.textures.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::Usage(format!(
                "{} is no folder; give --textures the one that holds them",
                folder.display()
            )));
        }
        Ok(paths(file).iter().try_for_each(|path| Staged::new(&input.files).check(path))?)
    }

    pub(super) fn space(&self) -> Space {
        Space { metres: self.scale, upright: self.up.map(UpAxis::upright) }
    }
}
