use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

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
    #[error("cannot write {path}: {error}")]
    Unrepresentable { path: PathBuf, error: io::Error },
    #[error(
        "cannot write {path}: {error}; check the permissions and the free space, \
         or choose another output path"
    )]
    Io { path: PathBuf, error: io::Error },
}

fn failed(path: &Path) -> impl Fn(io::Error) -> WriteError {
    |error| match (error.kind(), error.raw_os_error()) {
        (io::ErrorKind::InvalidInput, None) => {
            WriteError::Unrepresentable { path: path.into(), error }
        }
        _ => WriteError::Io { path: path.into(), error },
    }
}

/// Output files that replace earlier ones only once all of them are written.
///
/// Each is written to a hidden file beside its target, and [`commit`](Self::commit) renames them.
/// Dropping the value instead removes them, with any folders that were made for them.
#[derive(Debug)]
pub struct Staged {
    inputs: Vec<PathBuf>,
    written: Vec<(TempPath, PathBuf)>,
    stale: Vec<PathBuf>,
    new_folders: Vec<PathBuf>,
}

impl Staged {
    /// Starts a set of outputs that never replaces or removes any of `protected_inputs`.
    pub fn new(protected_inputs: &[PathBuf]) -> Self {
        let inputs = protected_inputs.to_vec();
        Self { inputs, written: Vec::new(), stale: Vec::new(), new_folders: Vec::new() }
    }

    /// Refuses a target that is an input under any name, is a folder, or cannot be written.
    /// It leaves nothing behind, so it can be called before a long computation.
    pub fn check(&self, target: &Path) -> Result<(), WriteError> {
        self.check_replaceable(target)?;
        let (existing, _) = folders_above(target)?;
        temporary_in(existing).map(drop).map_err(failed(target))
    }

    /// Stages what `contents` writes as the new `target`, making folders as needed.
    pub fn write(
        &mut self,
        target: &Path,
        contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        let (mut folder, missing) = folders_above(target)?;
        for &new in missing.iter().rev() {
            if !new.is_dir() {
                fs::create_dir_all(new).map_err(failed(target))?;
                self.new_folders.push(new.into());
            }
            folder = new;
        }
        // Only now does a path like `new/../input.npz` lead anywhere.
        self.check_replaceable(target)?;
        let (file, temporary) = temporary_in(folder).map_err(failed(target))?.into_parts();
        let mut out = BufWriter::with_capacity(1 << 16, file);
        contents(&mut out).and_then(|()| out.flush()).map_err(failed(target))?;
        self.written.push((temporary, target.into()));
        Ok(())
    }

    /// Has the commit delete a file of an earlier run, unless it is an input or is written anew.
    pub fn remove(&mut self, stale: &Path) {
        self.stale.push(stale.into());
    }

    /// Puts every file in place, in the order written. Each rename is atomic; the set is not.
    pub fn commit(mut self) -> Result<(), WriteError> {
        self.written.iter().try_for_each(|(_, target)| self.check_replaceable(target))?;
        self.stale.retain(|stale| self.written.iter().all(|(_, target)| target != stale));
        for (temporary, target) in std::mem::take(&mut self.written) {
            temporary.persist(&target).map_err(|failure| failed(&target)(failure.error))?;
        }
        for stale in &self.stale {
            if stale.is_file() && self.input_at(stale).is_none() {
                fs::remove_file(stale).map_err(failed(stale))?;
            }
        }
        Ok(())
    }

    fn input_at(&self, path: &Path) -> Option<&PathBuf> {
        // Comparing opens both files, which would block on a pipe.
        let is_same = |input: &&PathBuf| {
            input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
        };
        self.inputs.iter().find(is_same)
    }

    fn check_replaceable(&self, target: &Path) -> Result<(), WriteError> {
        let names_folder = target.file_name().is_none()
            || target.to_string_lossy().ends_with(std::path::is_separator);
        let existing = fs::metadata(target).ok();
        if names_folder || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(WriteError::NotAFile { path: target.into() });
        }
        let Some(existing) = existing else { return Ok(()) };
        if let Some(input) = self.input_at(target) {
            return Err(WriteError::IsInput { path: target.into(), input: input.clone() });
        }
        if existing.permissions().readonly() {
            return Err(failed(target)(io::Error::other("the file is read-only")));
        }
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        self.written.clear();
        for folder in self.new_folders.iter().rev() {
            // This fails, as it should, on a folder that has anything in it.
            let _ = fs::remove_dir(folder);
        }
    }
}

/// The nearest folder above `target` that exists, and those in between, innermost first.
fn folders_above(target: &Path) -> Result<(&Path, Vec<&Path>), WriteError> {
    let mut missing = Vec::new();
    for folder in target.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
        if folder.is_dir() {
            return Ok((folder, missing));
        }
        if folder.symlink_metadata().is_ok() {
            return Err(WriteError::NotAFolder { path: target.into(), obstacle: folder.into() });
        }
        missing.push(folder);
    }
    Ok((Path::new("."), missing))
}

/// Made as an ordinary file, so that the umask sets its permissions.
fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".meshseg-").make_in(folder, |path| File::create_new(path))
}
