//! Running Rust for Python: without the interpreter's lock, on a pool of its own, and stoppable.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use meshseg::{Error, Monitor, Progress};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// An array's values end to end; the Python side shapes them.
pub type Flat<'py, T> = Bound<'py, numpy::PyArray1<T>>;

pub fn invalid(fault: impl Display) -> PyErr {
    PyValueError::new_err(fault.to_string())
}

/// What a job and the thread that waits for it tell each other.
#[derive(Default)]
pub struct Watch {
    /// Set once Python has something to raise.
    is_stopped: AtomicBool,
    /// The bits of the share that is done, which sort as it does.
    done: AtomicU64,
}

impl Monitor for Watch {
    fn progress(&self, progress: Progress) {
        self.done.fetch_max(progress.done.to_bits(), Relaxed);
    }

    fn should_stop(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }
}

/// Runs `job` while this thread answers Ctrl-C. A new pool each time also survives `fork`.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    job: impl FnOnce(&Watch) -> Result<T, Error> + Send,
) -> PyResult<T> {
    run_watched(py, threads, None, job)
}

/// The same, while this thread also calls `progress`, which stops the job by raising.
pub fn run_watched<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    progress: Option<Py<PyAny>>,
    job: impl FnOnce(&Watch) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let watch = &Watch::default();
    let look_up = |py: Python<'_>| {
        let done = f64::from_bits(watch.done.load(Relaxed));
        progress.iter().try_for_each(|tell| tell.call1(py, (done,)).map(drop))?;
        py.check_signals()
    };
    py.detach(|| {
        std::thread::scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                meshseg::with_threads(threads, || job(watch)).flatten()
            })?;
            while finished.recv_timeout(SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                Python::attach(look_up).inspect_err(|_| watch.is_stopped.store(true, Relaxed))?;
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(
                |fault| match fault {
                    Error::Write(_) | Error::Threads(_) => PyOSError::new_err(fault.to_string()),
                    _ => invalid(fault),
                },
            )
        })
    })
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    // Going through a value keeps positions in a text that the user never saw out of the message.
    serde_json::from_str(text).and_then(serde_json::from_value).map_err(invalid)
}

pub fn to_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(invalid)
}

/// What `__reduce__` returns: the class's `restore`, and the state to call it with.
pub type Reduced<'py> = (Bound<'py, PyAny>, (&'static str, Bound<'py, PyBytes>));

pub fn reduce<'py, T: pyo3::PyTypeInfo>(
    py: Python<'py>,
    state: &(impl Serialize + Sync),
) -> PyResult<Reduced<'py>> {
    let bytes = py.detach(|| rmp_serde::to_vec_named(state)).map_err(invalid)?;
    Ok((py.get_type::<T>().getattr("restore")?, (crate::VERSION, PyBytes::new(py, &bytes))))
}

pub fn restore<T: DeserializeOwned + Send>(
    py: Python<'_>,
    version: &str,
    state: &[u8],
) -> PyResult<T> {
    py.detach(|| rmp_serde::from_slice(state)).map_err(|fault| {
        invalid(format!("this was pickled by meshseg {version} and cannot be read ({fault})"))
    })
}
