//! The bytes behind a document's buffers. Each is loaded when first needed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::document::Document;
use super::{damaged, find};
use crate::companions::{Folder, read_whole};
use crate::error::{Fault, Refusal};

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
    pub fn get(&mut self, index: usize) -> Result<&[u8], Fault> {
        let buffer = find(&self.document.buffers, "buffer", index)?;
        let blob = match self.blob_of_buffer.get(&index) {
            Some(&blob) => blob,
            None => {
                let blob = self.load(index, buffer.uri.as_deref());
                let blob = blob.map_err(|fault| fault.within(format!("buffer {index}")))?;
                self.blob_of_buffer.insert(index, blob);
                blob
            }
        };
        let (bytes, stated) = (&self.blobs[blob], buffer.byte_length.0);
        usize::try_from(stated).ok().and_then(|stated| bytes.get(..stated)).ok_or_else(|| {
            damaged(format!("buffer {index} states {stated} bytes but holds {}", bytes.len()))
        })
    }

    fn load(&mut self, index: usize, uri: Option<&str>) -> Result<usize, Fault> {
        let bytes = match uri.map(|uri| (uri, DataUrl::process(uri))) {
            None => (self.binary_chunk.filter(|_| index == 0))
                .ok_or_else(|| damaged("it has neither a URI nor a whole GLB binary chunk"))?
                .into(),
            Some((_, Ok(data))) => {
                let decoded = data.decode_to_vec();
                decoded.map_err(|error| damaged(format!("bad data URI: {error}")))?.0.into()
            }
            Some((uri, Err(_))) => {
                let file = locate(self.path, uri)
                    .map_err(|refusal| Fault::Buffer { uri: uri.into(), refusal })?;
                if let Some(&blob) = self.blob_of_file.get(&file) {
                    return Ok(blob);
                }
                let bytes =
                    read_whole(&file).map_err(|fault| fault.within(format!("\"{uri}\"")))?;
                self.blob_of_file.insert(file, self.blobs.len());
                Cow::Owned(bytes)
            }
        };
        self.loaded_bytes += bytes.len();
        self.blobs.push(bytes);
        Ok(self.blobs.len() - 1)
    }
}

/// The path that a URI stands for.
pub fn path_of(uri: &str) -> String {
    percent_decode_str(uri).decode_utf8_lossy().into()
}

/// The regular file that a relative URI in the file `gltf` names.
fn locate(gltf: &Path, uri: &str) -> Result<PathBuf, Refusal> {
    if uri.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(Refusal::Scheme);
    }
    Folder::of_file(gltf)?.locate(Path::new(&path_of(uri)))
}
