//! Ctrl-C and SIGTERM end the process at once, unless there is work to save or a file to finish.
//! Either way it ends by that signal, which is how a shell knows to stop its loop.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The last signal, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Windows has no such ending, and a container's first process is immune to its own signals.
fn can_end_by_signal() -> bool {
    cfg!(unix) && std::process::id() != 1
}

/// What a shell reports for an ending by this signal.
fn status_for(signal: c_int) -> c_int {
    128 + signal
}

pub fn install() {
    // Registering fails only for signals that cannot be caught.
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, RECEIVED.clone(), signal as usize).ok();
        if can_end_by_signal() {
            flag::register_conditional_default(signal, ENDS_AT_ONCE.clone()).ok();
        } else {
            flag::register_conditional_shutdown(signal, status_for(signal), ENDS_AT_ONCE.clone())
                .ok();
        }
    }
    // Once this is caught, a write beyond `ulimit -f` fails as on a full disk, and does not kill.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::<AtomicBool>::default()).ok();
}

/// From now on a signal only asks the work to stop.
pub fn defer() {
    ENDS_AT_ONCE.store(false, SeqCst);
}

pub fn is_requested() -> bool {
    RECEIVED.load(SeqCst) != 0
}

/// Ends the process by a signal that was deferred. Where it cannot, it gives the exit status.
pub fn end_if_requested() -> Option<u8> {
    ENDS_AT_ONCE.store(true, SeqCst);
    let signal = is_requested().then(|| RECEIVED.load(SeqCst) as c_int)?;
    if can_end_by_signal() {
        signal_hook::low_level::emulate_default_handler(signal).ok();
    }
    Some(status_for(signal) as u8)
}
