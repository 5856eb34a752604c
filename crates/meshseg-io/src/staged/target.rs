//! Where an output path leads, and whether what is there may be replaced.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::error::{WriteError, failed};

/// More symbolic links in a row than any system follows.
const MOST_LINKS: usize = 64;

pub fn input_at<'a>(path: &Path, inputs: &'a [PathBuf]) -> Option<&'a PathBuf> {
    // Comparing opens both files, which would block on a pipe.
    let is_same =
        |input: &&PathBuf| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
    inputs.iter().find(is_same)
}

pub fn check_replaceable(target: &Path, inputs: &[PathBuf]) -> Result<(), WriteError> {
    if target.file_name().is_none() || target.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(WriteError::NotAFile { path: target.into() });
    }
    let existing = match fs::metadata(target) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        // This also refuses a link that the system will not follow.
        existing => existing.map_err(failed(target))?,
    };
    if !existing.is_file() {
        return Err(WriteError::NotAFile { path: target.into() });
    }
    if let Some(input) = input_at(target, inputs) {
        return Err(WriteError::IsInput { path: target.into(), input: input.clone() });
    }
    if existing.permissions().readonly() {
        return Err(failed(target)(io::Error::other("the file is read-only")));
    }
    Ok(())
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file that `target` names once all symbolic links are followed. It need not exist yet.
pub fn destination_of(target: &Path) -> Result<PathBuf, WriteError> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(target.into()), follow);
    let last = chain.take(MOST_LINKS).last().unwrap_or_default();
    match (folder_of(&last), last.file_name()) {
        // Some drives on Windows have no canonical name.
        (folder, Some(name)) if folder.is_dir() => {
            Ok(fs::canonicalize(folder).unwrap_or_else(|_| folder.into()).join(name))
        }
        _ => Err(WriteError::BrokenLink { path: target.into(), destination: last }),
    }
}

/// The nearest folder above `target` that exists, and those in between, innermost first.
pub fn folders_above(target: &Path) -> Result<(&Path, Vec<&Path>), WriteError> {
    let mut missing = Vec::new();
    for folder in target.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
        // In this order, a folder that another run makes meanwhile is never taken for an obstacle.
        if folder.symlink_metadata().is_err() {
            missing.push(folder);
        } else if folder.is_dir() {
            return Ok((folder, missing));
        } else {
            return Err(WriteError::NotAFolder { path: target.into(), obstacle: folder.into() });
        }
    }
    Ok((Path::new("."), missing))
}
