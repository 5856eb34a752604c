//! Textures' images. One in a file of its own is read only when a rig is written.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::companions::{Folder, read_whole};

/// An image in any format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Its name, or the path that the asset gives for it.
    pub name: String,
    /// Where its bytes are.
    pub source: ImageSource,
}

/// Where an image's bytes are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ImageSource {
    /// They came with the asset.
    Embedded(Vec<u8>),
    /// In a file.
    File {
        /// The file that names it.
        named_in: PathBuf,
        /// The paths that it gives, which may be those of another machine.
        paths: Vec<String>,
    },
}

impl Image {
    pub(crate) fn in_file(named_in: &Path, paths: Vec<String>) -> Self {
        // It may be looked for after the working folder has changed.
        let named_in = std::path::absolute(named_in).unwrap_or_else(|_| named_in.into());
        let name = paths.first().cloned().unwrap_or_default();
        Self { name, source: ImageSource::File { named_in, paths } }
    }

    /// Its bytes, if they can be found. A file is taken only from in or below the asset's own folder
    /// or `textures`, by the longest end of its path that is there.
    pub fn bytes(&self, textures: Option<&Path>) -> Option<Vec<u8>> {
        let (named_in, paths) = match &self.source {
            ImageSource::Embedded(bytes) => return Some(bytes.clone()),
            ImageSource::File { named_in, paths } => (named_in, paths),
        };
        let folders = [Folder::of_file(named_in).ok(), textures.and_then(|at| Folder::at(at).ok())];
        let paths = Vec::from_iter(paths.iter().map(|path| path.replace('\\', "/")));
        let mut ends = Vec::from_iter(paths.iter().flat_map(|path| {
            let after_slashes = path.rmatch_indices('/').take(32).map(|(at, _)| &path[at + 1..]);
            after_slashes.chain([&path[..]])
        }));
        ends.sort_by_key(|end| std::cmp::Reverse(end.len()));
        folders.iter().flatten().find_map(|folder| {
            ends.iter().find_map(|end| read_whole(&folder.locate(Path::new(end)).ok()?).ok())
        })
    }
}
