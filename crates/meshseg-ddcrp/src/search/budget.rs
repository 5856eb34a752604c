//! How much work a search does.

use crate::Evidence;

/// One stage of the search.
#[derive(Debug, Clone, Copy)]
pub(super) struct Level {
    /// The number of patches: so many, or so many for each part if that is more.
    pub patches: usize,
    pub patches_per_part: usize,
    /// How often each part is solved again with its neighbours.
    pub rounds: f64,
}

/// The stages of a search, from coarse to fine.
#[derive(Debug, Clone)]
pub(crate) struct Budget {
    pub(super) levels: Vec<Level>,
}

impl Budget {
    /// The rounds that borders get to settle after a change.
    pub const SETTLING: usize = 6;
    /// The fewest groups that are reworked side by side. It does not follow the number of threads,
    /// so that the result does not either.
    pub const BATCH: usize = 16;
    /// The fewest patches that a part is cut into: an affine map fits a handful whatever they do.
    pub const LEAST_PATCHES: f64 = 24.0;

    /// `effort` multiplies the rounds.
    pub fn new(evidence: &Evidence, effort: f64) -> Self {
        let faces = evidence.site_count() as f64;
        if !evidence.noise_is_known() {
            // A part's own noise shows only in single faces, so patches cannot stand in for them.
            let rounds = effort * (2.2e8 / (faces * evidence.sums_len() as f64)).clamp(4.0, 100.0);
            return Self {
                levels: vec![Level { patches: usize::MAX, patches_per_part: 0, rounds }],
            };
        }
        // A large mesh takes a while to read anyway, so it can afford a longer search.
        let effort = effort * (faces / 16_000.0).sqrt().clamp(1.0, 3.0);
        Self {
            levels: vec![
                Level { patches: 1200, patches_per_part: 50, rounds: 22.0 * effort },
                Level { patches: 4000, patches_per_part: 150, rounds: 4.0 * effort },
            ],
        }
    }
}
