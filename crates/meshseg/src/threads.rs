use meshseg_io::check_address_space;

use crate::Error;

/// More threads than this for each core only get in each other's way.
const MOST_PER_CORE: usize = 4;

/// A stack of 2 MiB, and what the runtime maps for a thread as it starts. Failing that aborts.
const BYTES_PER_THREAD: u64 = 5 << 19;

/// Runs `job` with everything in it limited to `threads` threads; or, for `None` or 0, on one
/// thread for each core. Results never depend on the number.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    job: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.unwrap_or(0).min(MOST_PER_CORE * cores);
    check_address_space(BYTES_PER_THREAD * if threads == 0 { cores } else { threads } as u64)?;
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(job))
}
