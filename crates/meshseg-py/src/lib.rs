//! The native half of the Python package. `python/meshseg` turns users' arrays into the exact
//! types taken here, and options and summaries cross as JSON.

mod poses;
mod rig;
mod segmentation;
mod skeleton;
mod work;

use pyo3::prelude::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[global_allocator]
static ALLOCATOR: meshseg_cli::Allocator = meshseg_cli::Allocator;

/// Runs the `meshseg` command and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| meshseg_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{main, poses::Poses, rig::Rig, segmentation::Segmentation};

    #[pymodule_export]
    const VERSION: &str = super::VERSION;
}
