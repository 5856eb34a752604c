use meshseg_linalg::padded;
use meshseg_mesh::{Mirror, PoseSet, Subject};
use serde::{Deserialize, Serialize};

use crate::ModelError;
use crate::evidence::MOST_COLUMNS;

/// How the parts are found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Search for the best parts, then sample around them.
    #[default]
    Search,
    /// The paper's Gibbs sampler alone, from single faces.
    Gibbs,
}

/// What [`solve`](crate::solve) does.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// How the parts are found.
    pub method: Method,
    /// A fixed number of parts. It needs [`Method::Search`] and [`Prior::scaled`](crate::Prior::scaled).
    pub parts: Option<usize>,
    /// Sweeps for each chain; by default, enough for the method and the samples.
    pub sweeps: Option<usize>,
    /// How many posterior samples to return, over all chains.
    pub samples: usize,
    /// The number of independent runs.
    pub chains: usize,
    /// The same seed gives the same result, whatever the number of threads.
    pub seed: u64,
    /// Multiplies the length of the search.
    pub effort: f64,
    /// How many times the parts are found again on some of the poses, for the confidence.
    pub replicates: usize,
    /// Makes the parts mirror-symmetric.
    pub mirror: Option<Mirror>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Search,
            parts: None,
            sweeps: None,
            samples: 0,
            chains: 2,
            seed: 0,
            effort: 1.0,
            replicates: 20,
            mirror: None,
        }
    }
}

impl Settings {
    /// The sweeps that each chain makes.
    pub fn sweeps_per_chain(&self) -> usize {
        let least = match (self.method, self.samples) {
            (Method::Gibbs, _) => 150,
            (Method::Search, 0) => 4,
            (Method::Search, _) => 40,
        };
        self.sweeps.unwrap_or(least.max(4 * self.samples.div_ceil(self.chains.max(1))))
    }

    /// Checks that the settings make sense together.
    pub fn validate(&self) -> Result<(), ModelError> {
        let (sweeps, chains, samples) = (self.sweeps_per_chain(), self.chains, self.samples);
        let fault = if self.parts == Some(0) {
            "the number of parts must be at least 1".into()
        } else if !(self.effort > 0.0 && self.effort <= 1000.0) {
            format!("the effort is {}, but it must be above 0 and at most 1000", self.effort)
        } else if !(1..=256).contains(&chains) {
            format!("there can be 1 to 256 chains, not {chains}")
        } else if self.method == Method::Gibbs && self.parts.is_some() {
            "the Gibbs sampler alone cannot hold the number of parts fixed".into()
        } else if self.method == Method::Gibbs && sweeps == 0 {
            "the Gibbs sampler needs at least 1 sweep".into()
        } else if samples > chains.saturating_mul(sweeps) {
            format!(
                "{chains} chains of {sweeps} sweeps cannot give {samples} samples; ask for more sweeps"
            )
        } else {
            return Ok(());
        };
        Err(ModelError::BadSettings(fault))
    }

    /// Roughly the most bytes that a solve takes, besides the poses and the surface.
    pub fn memory(&self, poses: &PoseSet, default_prior: bool) -> u64 {
        let reduced = default_prior && self.method == Method::Search;
        let columns = |subject: &Subject| match 3 * padded(subject.poses.len()) {
            all if reduced => all.min(MOST_COLUMNS),
            all => all,
        };
        let record: usize = poses.subjects().iter().map(|subject| 8 * (4 + columns(subject))).sum();
        let (faces, running) =
            (poses.face_count() as u64, self.chains.min(rayon::current_num_threads()));
        // The records of the nodes, and then those of a mirror's half, come on top of the faces'.
        let records = if self.mirror.is_some() { 2 * record } else { 3 * record / 2 };
        let labelings =
            (self.samples as u64).saturating_mul(8).saturating_add(32 * self.chains as u64);
        let chain = 120 * faces + (280 * faces).min(26_000_000);
        faces
            .saturating_mul(labelings.saturating_add(records as u64))
            .saturating_add(running as u64 * chain)
    }
}
