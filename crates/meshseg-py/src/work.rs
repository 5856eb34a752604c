//! Running Rust for Python: without the interpreter's lock, on a pool of its own, and stoppable.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use meshseg::{Error, Monitor};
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

/// Set once Python has a signal to raise.
#[derive(Default)]
pub struct Stop(AtomicBool);

impl Monitor for Stop {
    fn should_stop(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Runs `job` while this thread answers Ctrl-C. A new pool each time also survives `fork`.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    job: impl FnOnce(&Stop) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let stop = &Stop::default();
    py.detach(|| {
        std::thread::scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                meshseg::with_threads(threads, || job(stop)).flatten()
            })?;
            while finished.recv_timeout(SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| stop.0.store(true, Relaxed))?;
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
