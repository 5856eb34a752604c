//! Output that appears whole or not at all.

mod access;
mod commit;
mod error;
mod folder_lock;
mod scratch;
mod staging_folder;
mod target;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub use commit::Commit;
pub use error::WriteError;
use error::failed;
use scratch::Scratch;
pub use scratch::discard_staged_files;
use staging_folder::StagingFolder;
use target::{check_replaceable, destination_of, folder_of, folders_above};

/// Output files that replace earlier ones only once all of them are written.
///
/// Each is written into a private, hidden folder beside its target, and [`commit`](Self::commit)
/// renames them. Dropping the value instead removes them, with any folders that were made for
/// them. What a killed process leaves is removed by the next one that writes there.
///
/// A replaced file keeps its permissions. A symbolic link stays, and the file that it leads to is
/// replaced. Other hard links to a replaced file keep the earlier content.
#[derive(Debug)]
pub struct Staged {
    inputs: Vec<PathBuf>,
    written: Vec<StagedFile>,
    stale: Vec<PathBuf>,
    /// By the folder that each is in. Every run locks them in this order, so none can deadlock.
    staging: BTreeMap<PathBuf, StagingFolder>,
    new_folders: Vec<Scratch>,
}

#[derive(Debug)]
struct StagedFile {
    /// The name that the caller gave.
    target: PathBuf,
    /// Where that name leads.
    destination: PathBuf,
    content: Scratch,
    /// Holds the replaced file until the commit is complete.
    backup: Scratch,
}

impl Staged {
    /// Starts a set of outputs that never replaces or removes any of `protected_inputs`.
    pub fn new(protected_inputs: &[PathBuf]) -> Self {
        Self {
            inputs: protected_inputs.to_vec(),
            written: Vec::new(),
            stale: Vec::new(),
            staging: BTreeMap::new(),
            new_folders: Vec::new(),
        }
    }

    /// Refuses a target that is an input under any name, is a folder, or cannot be written.
    /// It leaves nothing behind, so it can be called before a long computation.
    pub fn check(&self, target: &Path) -> Result<(), WriteError> {
        let (existing, missing) = folders_above(target)?;
        check_replaceable(target, &self.inputs)?;
        let unnamed = if missing.is_empty() {
            tempfile::tempfile_in(folder_of(&destination_of(target)?))
        } else {
            tempfile::tempfile_in(existing)
        };
        unnamed.map(drop).map_err(failed(target))
    }

    /// Stages what `contents` writes as the new `target`, making folders as needed.
    pub fn write(
        &mut self,
        target: &Path,
        contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        for &new in folders_above(target)?.1.iter().rev() {
            if !new.is_dir() {
                fs::create_dir_all(new).map_err(failed(target))?;
                self.new_folders.push(Scratch::at(new.into()));
            }
        }
        // Only now does a path like `new/../input.npz` lead anywhere.
        check_replaceable(target, &self.inputs)?;
        let destination = destination_of(target)?;
        let same = |other: &&StagedFile| other.destination == destination && other.target != target;
        if let Some(other) = self.written.iter().find(same) {
            return Err(WriteError::SameFile { path: target.into(), other: other.target.clone() });
        }
        let staging = match self.staging.entry(folder_of(&destination).into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let staging = StagingFolder::new(entry.key(), &self.inputs);
                entry.insert(staging.map_err(failed(target))?)
            }
        };
        let [content, backup] =
            ["new", "old"].map(|age| staging.entry(&format!("{}.{age}", self.written.len())));
        let write = || {
            let file = File::create_new(content.path())?;
            access::inherit(&file, &destination)?;
            let mut out = BufWriter::with_capacity(1 << 16, file);
            contents(&mut out)?;
            out.flush()
        };
        write().map_err(failed(target))?;
        self.written.push(StagedFile { target: target.into(), destination, content, backup });
        Ok(())
    }

    /// Has the commit delete a file of an earlier run, unless it is an input or is written anew.
    /// If that depends on what the folder holds, decide it after [`lock`](Self::lock).
    pub fn remove(&mut self, stale: &Path) {
        self.stale.push(stale.into());
    }

    /// Waits until no other run is committing to the same folders, and then keeps them all out, so
    /// that the earlier output can be looked at before it is replaced.
    pub fn lock(self) -> Result<Commit, WriteError> {
        Commit::new(self)
    }

    /// Puts every file in place, as [`Commit::finish`] does.
    pub fn commit(self) -> Result<(), WriteError> {
        self.lock()?.finish()
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // Innermost first, since only an empty folder is removed.
        self.written.clear();
        self.staging.clear();
        self.new_folders.drain(..).rev().for_each(drop);
    }
}
