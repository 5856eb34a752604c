//! The bytes behind a document's buffers. Each is loaded when first needed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::document::Document;
use super::{damaged, find, reserve};

pub struct Buffers<'a> {
    document: &'a Document,
    path: &'a Path,
    binary_chunk: Option<&'a [u8]>,
    blobs: Vec<Cow<'a, [u8]>>,
    blob_of_buffer: HashMap<usize, usize>,
    /// A file is held once, however many buffers name it.
    blob_of_file: HashMap<PathBuf, usize>,
    loaded_bytes: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, path: &'a Path, binary_chunk: Option<&'a [u8]>) -> Self {
        Self {
            document,
            path,
            binary_chunk,
            blobs: Vec::new(),
            blob_of_buffer: HashMap::new(),
            blob_of_file: HashMap::new(),
            loaded_bytes: 0,
        }
    }

    pub fn loaded_bytes(&self) -> usize {
        self.loaded_bytes
    }

    /// The files that buffers have been read from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.blob_of_file.keys().cloned().collect()
    }

    /// A buffer's bytes, as many as it states.
    pub fn get(&mut self, index: usize) -> Result<&[u8], String> {
        let buffer = find(&self.document.buffers, "buffer", index)?;
        let blob = match self.blob_of_buffer.get(&index) {
            Some(&blob) => blob,
            None => {
                let blob = self.load(index, buffer.uri.as_deref());
                let blob = blob.map_err(|error| format!("buffer {index}: {error}"))?;
                self.blob_of_buffer.insert(index, blob);
                blob
            }
        };
        let (bytes, stated) = (&self.blobs[blob], buffer.byte_length.0);
        usize::try_from(stated).ok().and_then(|stated| bytes.get(..stated)).ok_or_else(|| {
            damaged(format!("buffer {index} states {stated} bytes but holds {}", bytes.len()))
        })
    }

    fn load(&mut self, index: usize, uri: Option<&str>) -> Result<usize, String> {
        let bytes = match uri.map(|uri| (uri, DataUrl::process(uri))) {
            None => (self.binary_chunk.filter(|_| index == 0))
                .ok_or_else(|| damaged("it has neither a URI nor a whole GLB binary chunk"))?
                .into(),
            Some((_, Ok(data))) => {
                let decoded = data.decode_to_vec();
                decoded.map_err(|error| damaged(format!("bad data URI: {error}")))?.0.into()
            }
            Some((uri, Err(_))) => {
                let file = locate(self.path, uri)?;
                if let Some(&blob) = self.blob_of_file.get(&file) {
                    return Ok(blob);
                }
                let bytes = read_file(&file).map_err(|error| format!("\"{uri}\": {error}"))?;
                self.blob_of_file.insert(file, self.blobs.len());
                Cow::Owned(bytes)
            }
        };
        self.loaded_bytes += bytes.len();
        self.blobs.push(bytes);
        Ok(self.blobs.len() - 1)
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("it cannot be read: {error}; check the path and permissions");
    reserve(fs::metadata(path).map_err(unreadable)?.len() as f64)?;
    fs::read(path).map_err(unreadable)
}

/// The regular file that a relative URI in the file `gltf` names.
fn locate(gltf: &Path, uri: &str) -> Result<PathBuf, String> {
    let refusal = |fault: &str| {
        format!(
            "\"{uri:.200}\" {fault}; put the buffer in the glTF file's folder and give its \
             relative path, or export a .glb"
        )
    };
    if uri.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(refusal("has a scheme, and such URIs are never fetched"));
    }
    // Checked by name first, so that nothing outside is even looked at.
    let relative = without_dots(Path::new(&*percent_decode_str(uri).decode_utf8_lossy()))
        .ok_or_else(|| refusal("leads outside the file's folder"))?;
    let missing = |error| refusal(&format!("cannot be opened: {error}"));
    let folder = gltf.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new(".")).canonicalize().map_err(missing)?;
    let file = folder.join(relative).canonicalize().map_err(missing)?;
    if !file.starts_with(&folder)
        && !store(&gltf.canonicalize().map_err(missing)?, &folder)
            .is_some_and(|store| file.starts_with(store))
    {
        return Err(refusal("is a link that leads outside the file's folder"));
    }
    if !file.is_file() {
        return Err(refusal("is not a regular file"));
    }
    Ok(file)
}

/// Resolves `.` and `..` by name, as in a URI. None if the path ever leaves its starting folder.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}

/// The store that a link in `folder` leads into, if `target` is where it ends: the widest folder
/// around `target` that lies apart from `folder`, since stores spread their files over subfolders.
/// Failing that, as for a file that is no link, it is the target's own folder.
fn store<'a>(target: &'a Path, folder: &Path) -> Option<&'a Path> {
    let apart = target.ancestors().skip(1).take_while(|around| !folder.starts_with(around));
    apart.last().or(target.parent())
}
