use crate::Error;

/// More threads than this only cost memory.
const MOST_THREADS: usize = 1024;

/// Runs `job` with everything in it limited to `threads` threads; or, for `None` or 0, on one
/// thread for each core. Results never depend on the number.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    job: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let threads = threads.unwrap_or(0).min(MOST_THREADS);
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(job))
}
