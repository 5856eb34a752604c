//! The one step in which staged files replace earlier ones.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::error::{WriteError, failed};
use super::folder_lock::FolderLock;
use super::target::{check_replaceable, destination_of, input_at};
use super::{Staged, StagedFile, access};

/// Staged files whose folders no other run can commit to. Dropping it discards the files.
#[derive(Debug)]
pub struct Commit {
    // Dropped first, so that a folder made for the files is empty again.
    _locks: Vec<FolderLock>,
    staged: Staged,
}

impl Commit {
    pub(super) fn new(staged: Staged) -> Result<Self, WriteError> {
        let locks =
            staged.staging.keys().map(|folder| FolderLock::wait(folder).map_err(failed(folder)));
        Ok(Self { _locks: locks.collect::<Result<_, _>>()?, staged })
    }

    /// As [`Staged::remove`].
    pub fn remove(&mut self, stale: &Path) {
        self.staged.remove(stale);
    }

    /// Puts every file in place, in the order written. If one fails, the earlier files are put back.
    pub fn finish(self) -> Result<(), WriteError> {
        let Staged { inputs, written, stale, .. } = &self.staged;
        for StagedFile { target, destination, .. } in written {
            check_replaceable(destination, inputs)?;
            if access::has_other_names(destination) {
                let target = target.display();
                tracing::warn!("{target} has other hard links, which keep the earlier content");
            }
        }
        let is_written = |path: &Path| {
            destination_of(path).is_ok_and(|to| written.iter().any(|file| file.destination == to))
        };
        let stale = Vec::from_iter(stale.iter().filter(|stale| {
            stale.is_file() && input_at(stale, inputs).is_none() && !is_written(stale)
        }));

        let mut begun = 0;
        let mut replace_all = || {
            for file in written {
                file.back_up().map_err(failed(&file.target))?;
                begun += 1;
                fs::rename(file.content.path(), &file.destination).map_err(failed(&file.target))?;
            }
            stale.iter().try_for_each(|stale| fs::remove_file(stale).map_err(failed(stale)))
        };
        replace_all().inspect_err(|_| written[..begun].iter().rev().for_each(StagedFile::restore))
    }
}

impl StagedFile {
    fn back_up(&self) -> io::Result<()> {
        let (earlier, backup) = (&self.destination, self.backup.path());
        // A link leaves the file in place for readers, but not every file system has links.
        match fs::hard_link(earlier, backup).or_else(|_| fs::rename(earlier, backup)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !earlier.exists() => Ok(()),
            result => result,
        }
    }

    fn restore(&self) {
        if self.backup.path().exists() {
            fs::rename(self.backup.path(), &self.destination).ok();
        } else {
            fs::remove_file(&self.destination).ok();
        }
    }
}
