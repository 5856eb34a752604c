//! Ctrl-C ends the process at once, unless there is work to save or a file to finish.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static DEFERRED: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn install() {
    let handler = || {
        REQUESTED.store(true, Relaxed);
        if !DEFERRED.load(Relaxed) {
            std::process::exit(crate::INTERRUPTED.into());
        }
    };
    // This fails only if a handler is in place already.
    ctrlc::set_handler(handler).ok();
}

/// From now on Ctrl-C only asks the work to stop.
pub fn defer() {
    DEFERRED.store(true, Relaxed);
}

pub fn is_requested() -> bool {
    REQUESTED.load(Relaxed)
}
