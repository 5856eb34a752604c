//! Paths that must not outlive the run, even if it has no chance to unwind.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// The path of every [`Scratch`] in this process, oldest first.
static LIVE: Mutex<Vec<Arc<Path>>> = Mutex::new(Vec::new());

/// Removes the file or the empty folder at its path when dropped.
#[derive(Debug)]
pub struct Scratch(Arc<Path>);

impl Scratch {
    pub fn at(path: PathBuf) -> Self {
        let path = Arc::from(path);
        LIVE.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::clone(&path));
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        LIVE.lock().unwrap_or_else(PoisonError::into_inner).retain(|x| !Arc::ptr_eq(x, &self.0));
        remove(&self.0);
    }
}

fn remove(path: &Path) {
    fs::remove_dir(path).or_else(|_| fs::remove_file(path)).ok();
}

/// Removes what every [`Staged`](super::Staged) in this process has written and not committed.
/// It is for a program about to exit without unwinding, so it never waits.
pub fn discard_staged_files() {
    if let Ok(live) = LIVE.try_lock() {
        live.iter().rev().for_each(|path| remove(path));
    }
}
