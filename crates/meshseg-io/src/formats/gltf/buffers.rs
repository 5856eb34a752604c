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
    folder: &'a Path,
    binary_chunk: Option<&'a [u8]>,
    blobs: Vec<Cow<'a, [u8]>>,
    blob_of_buffer: HashMap<usize, usize>,
    /// A file is held once, however many buffers name it.
    blob_of_file: HashMap<PathBuf, usize>,
    loaded_bytes: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, path: &'a Path, binary_chunk: Option<&'a [u8]>) -> Self {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        Self {
            document,
            folder: folder.unwrap_or(Path::new(".")),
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

    /// A buffer's bytes, as many as it states.
    pub fn files(&self) -> Vec<PathBuf> {
        self.blob_of_file.keys().cloned().collect()
    }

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
                let file = locate(self.folder, uri)?;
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

/// The regular file in or below `folder` that a relative URI names.
fn locate(folder: &Path, uri: &str) -> Result<PathBuf, String> {
    let refusal = |fault: &str| {
        format!(
            "\"{uri:.200}\" {fault}; put the buffer in the glTF file's folder and give its \
             relative path, or export a .glb"
        )
    };
    if uri.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(refusal("has a scheme, and such URIs are never fetched"));
    }
    let relative = PathBuf::from(&*percent_decode_str(uri).decode_utf8_lossy());
    // Checked by name first, so that nothing outside is even looked at.
    if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(refusal("leads outside the file's folder"));
    }
    let missing = |error| refusal(&format!("cannot be opened: {error}"));
    let folder = folder.canonicalize().map_err(missing)?;
    let file = folder.join(relative).canonicalize().map_err(missing)?;
    if !file.starts_with(&folder) {
        return Err(refusal("is a link that leads outside the file's folder"));
    }
    if !file.is_file() {
        return Err(refusal("is not a regular file"));
    }
    Ok(file)
}
