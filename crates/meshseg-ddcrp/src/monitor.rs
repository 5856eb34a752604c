/// How far one chain has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// The chain's number.
    pub chain: usize,
    /// From 0 to 1.
    pub done: f64,
    /// Its present number of parts.
    pub parts: usize,
}

/// Watches a solve, and can stop it. Chains call it often, from their own threads.
pub trait Monitor: Sync {
    /// Takes note of a chain's progress.
    fn progress(&self, _: Progress) {}

    /// Whether to stop soon, with the best result so far. Once true it must stay true.
    fn should_stop(&self) -> bool {
        false
    }
}

/// Watches nothing and never stops.
impl Monitor for () {}
