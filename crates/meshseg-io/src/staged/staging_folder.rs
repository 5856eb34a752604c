//! The hidden folder in which one run's files wait, and the clearing of those of dead runs.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::folder_lock::FolderLock;
use super::scratch::Scratch;

const PREFIX: &str = ".meshseg-staging-";

/// A file that its run keeps locked for as long as it lives.
const CLAIM: &str = "claim";

/// Its fields are dropped in order, from the inside out.
#[derive(Debug)]
pub struct StagingFolder {
    _claim: File,
    _claim_name: Scratch,
    folder: Scratch,
}

impl StagingFolder {
    /// Makes one in `parent`, after clearing any there that are abandoned.
    pub fn new(parent: &Path, inputs: &[PathBuf]) -> io::Result<Self> {
        // Otherwise another run could take ours for abandoned before it is claimed.
        let _lock = FolderLock::wait(parent)?;
        clear_abandoned(parent, inputs);

        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = Scratch::at(builder.prefix(PREFIX).tempdir_in(parent)?.keep());
        let claim_name = Scratch::at(folder.path().join(CLAIM));
        let claim = File::create_new(claim_name.path())?;
        // Where there are no locks, other runs cannot lock it either, and so leave it alone.
        claim.try_lock().ok();
        Ok(Self { _claim: claim, _claim_name: claim_name, folder })
    }

    /// A name for a file in this folder.
    pub fn entry(&self, name: &str) -> Scratch {
        Scratch::at(self.folder.path().join(name))
    }
}

fn clear_abandoned(parent: &Path, inputs: &[PathBuf]) {
    let is_staging = |entry: &fs::DirEntry| {
        entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
    };
    let holds_input = |folder: &Path| {
        inputs.iter().flat_map(fs::canonicalize).any(|input| input.starts_with(folder))
    };
    for entry in fs::read_dir(parent).into_iter().flatten().flatten().filter(is_staging) {
        let folder = entry.path();
        if is_abandoned(&folder) && !holds_input(&folder) {
            fs::remove_dir_all(folder).ok();
        }
    }
}

fn is_abandoned(folder: &Path) -> bool {
    match File::options().read(true).write(true).open(folder.join(CLAIM)) {
        Ok(claim) => claim.try_lock().is_ok(),
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}
