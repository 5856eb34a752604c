//! Lets one run at a time change a folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use same_file::Handle;

use super::access::share_with_writers;
use super::scratch::Scratch;
use super::target::folder_of;

const NAME: &str = ".meshseg-lock";

/// A lock on a hidden file that exists only while it is held. The system releases it if we die.
#[derive(Debug)]
pub struct FolderLock {
    name: Option<Scratch>,
    file: Handle,
}

impl FolderLock {
    /// On a file system without locks, this returns at once.
    pub fn wait(folder: &Path) -> io::Result<Self> {
        let path = folder.join(NAME);
        loop {
            let Some(file) = open_or_create(&path)? else { continue };
            while file.lock().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {}
            let file = Handle::from_file(file)?;
            // The last holder removed the file that we waited on, unless it was killed.
            match Handle::from_path(&path) {
                Ok(named) if named == file => {
                    return Ok(Self { name: Some(Scratch::at(path)), file });
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        drop(self.name.take());
        // Closing is not enough if the process has forked meanwhile.
        self.file.as_file().unlock().ok();
    }
}

/// `None` if the file vanished as we looked.
fn open_or_create(path: &Path) -> io::Result<Option<File>> {
    let existing = match File::create_new(path) {
        Ok(file) => {
            share_with_writers(&file, folder_of(path));
            return Ok(Some(file));
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => fs::symlink_metadata(path),
        Err(error) => return Err(error),
    };
    let opened = existing.and_then(|existing| {
        if !existing.is_file() {
            return Err(io::Error::other(format!("{} is in the way", path.display())));
        }
        // NFS locks only what is open for writing.
        File::options().read(true).write(true).open(path).or_else(|_| File::open(path))
    });
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}
