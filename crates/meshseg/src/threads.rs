use crate::Error;

/// More threads than this for each core only get in each other's way.
const MOST_PER_CORE: usize = 4;

/// Runs `job` with everything in it limited to `threads` threads; or, for `None` or 0, on one
/// thread for each core. Results never depend on the number.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    job: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.unwrap_or(0).min(MOST_PER_CORE * cores);
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(job))
}
