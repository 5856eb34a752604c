use std::io;
use std::path::{Path, PathBuf};

/// Why output could not be written. Each message names the file and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum WriteError {
    #[error("writing {path} would overwrite the input {input}; choose another output path")]
    IsInput { path: PathBuf, input: PathBuf },
    #[error("cannot write {path}: it is a folder or a device; give the name of a file")]
    NotAFile { path: PathBuf },
    #[error("cannot write {path}: {obstacle} is not a folder; choose another output path")]
    NotAFolder { path: PathBuf, obstacle: PathBuf },
    #[error(
        "cannot write {path}: it links to {destination}, whose folder does not exist; \
         make that folder or remove the link"
    )]
    BrokenLink { path: PathBuf, destination: PathBuf },
    #[error("cannot write both {path} and {other}: a link makes them one file; remove the link")]
    SameFile { path: PathBuf, other: PathBuf },
    #[error("cannot write {path}: {error}")]
    Unrepresentable { path: PathBuf, error: io::Error },
    #[error(
        "cannot write {path}: {error}; check the permissions and the free space, \
         or choose another output path"
    )]
    Io { path: PathBuf, error: io::Error },
}

pub(super) fn failed(path: &Path) -> impl Fn(io::Error) -> WriteError {
    |error| match (error.kind(), error.raw_os_error()) {
        (io::ErrorKind::InvalidInput, None) => {
            WriteError::Unrepresentable { path: path.into(), error }
        }
        _ => WriteError::Io { path: path.into(), error },
    }
}
