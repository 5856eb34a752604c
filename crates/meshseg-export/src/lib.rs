//! Writes a skinned, animated asset as binary glTF or FBX, with its objects, materials and textures.
//!
//! ```
//! use meshseg_export::{Export, Format};
//! use meshseg_io::{Joint, Look, Skin, Space, Transform};
//! use meshseg_mesh::{Frame, Polygons};
//!
//! let inverse_bind = Some(glam::DAffine3::IDENTITY);
//! let joint = Joint { name: "root".into(), parent: None, rest: Transform::IDENTITY, inverse_bind };
//! let all_on_it = ([0; 8], [1., 0., 0., 0., 0., 0., 0., 0.]);
//! let export = Export {
//!     rest: &Frame::F32(vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]]),
//!     polygons: &Polygons::from_triangles(&[[0, 1, 2]]),
//!     look: &Look::default(),
//!     welds: None,
//!     skin: Skin { joints: vec![joint], weights: vec![all_on_it; 3], takes: Vec::new() },
//!     space: Space::METRES_Y_UP,
//!     textures: None,
//! };
//! assert!(export.encode(Format::Glb)?.bytes.starts_with(b"glTF"));
//! # Ok::<(), meshseg_export::ExportError>(())
//! ```

mod error;
mod export;
mod fbx;
mod gltf;
mod model;
mod normals;
mod pictures;

use std::path::Path;

pub use error::ExportError;
pub use export::{Export, origin_of};
use model::Model;
use pictures::Pictures;

/// The kinds of file that are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Binary glTF 2.0, in metres with Y up.
    Glb,
    /// Binary FBX 7.4, in centimetres with Y up.
    Fbx,
}

impl Format {
    /// The one that a file's extension stands for.
    pub fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_ascii_lowercase().to_str()? {
            "glb" => Some(Self::Glb),
            "fbx" => Some(Self::Fbx),
            _ => None,
        }
    }
}

/// A whole file.
#[derive(Debug, Clone)]
pub struct Encoded {
    /// Its content.
    pub bytes: Vec<u8>,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

impl Export<'_> {
    /// Makes the file. Its first nodes are the joints, in order.
    pub fn encode(self, format: Format) -> Result<Encoded, ExportError> {
        let mut pictures = Pictures::new(self.look, self.textures);
        let bytes = match format {
            Format::Glb => gltf::encode(&Model::new(self, 1.0)?, &mut pictures)?,
            Format::Fbx => fbx::encode(&Model::new(self, 0.01)?, &mut pictures)?,
        };
        Ok(Encoded { bytes, warnings: pictures.warnings })
    }
}
