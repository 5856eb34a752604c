//! The files that a model names, such as buffers and textures. None is taken from outside its folder.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::error::{Fault, Refusal};
use crate::memory::check_memory;

/// A folder that files may be taken from.
pub(crate) struct Folder {
    path: PathBuf,
    /// Where links may lead too.
    store: Option<PathBuf>,
}

fn real(path: &Path) -> Result<PathBuf, Refusal> {
    path.canonicalize().map_err(|error| Refusal::Missing(error.to_string()))
}

impl Folder {
    pub fn at(path: &Path) -> Result<Self, Refusal> {
        Ok(Self { path: real(path)?, store: None })
    }

    pub fn of_file(file: &Path) -> Result<Self, Refusal> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        let path = real(folder.unwrap_or(Path::new(".")))?;
        Ok(Self { store: store(&real(file)?, &path).map(Into::into), path })
    }

    /// The regular file that a relative path names.
    pub fn locate(&self, relative: &Path) -> Result<PathBuf, Refusal> {
        // Checked by name first, so that nothing outside is even looked at.
        let file = real(&self.path.join(without_dots(relative).ok_or(Refusal::Outside)?))?;
        if ![&self.path].into_iter().chain(&self.store).any(|folder| file.starts_with(folder)) {
            return Err(Refusal::LinksOutside);
        }
        if file.is_file() { Ok(file) } else { Err(Refusal::NotRegular) }
    }
}

pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>, Fault> {
    check_memory(fs::metadata(path).map_err(Fault::unreadable)?.len())?;
    fs::read(path).map_err(Fault::unreadable)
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
