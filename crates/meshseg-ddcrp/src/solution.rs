use meshseg_mesh::Labeling;
use serde::{Deserialize, Serialize};

use crate::Chain;
use crate::confidence::agreement;

/// Which shortcuts a solve took to stay fast. Reported figures always come from all the data.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shortcuts {
    /// The poses were replaced by their principal components.
    pub principal_poses: bool,
    /// The search began on patches of faces.
    pub coarse_patches: bool,
    /// Only the links near borders were sampled.
    pub borders_only: bool,
}

/// The outcome of [`solve`](crate::solve).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Solution {
    /// The best parts of any chain.
    pub labeling: Labeling,
    /// Each chain's own outcome.
    pub chains: Vec<Chain>,
    /// The posterior samples that were asked for; fewer if the solve was interrupted.
    pub samples: Vec<Labeling>,
    /// The shortcuts taken.
    pub shortcuts: Shortcuts,
    /// Whether the monitor stopped the solve early.
    pub interrupted: bool,
    /// For each face, the share of the replicates that agree with its part.
    pub(crate) steadiness: Vec<f32>,
}

impl Solution {
    /// For each face, how likely it is to keep its part in `labeling` on other poses of the same
    /// figure. `labeling` is this solution's own, or a smoothed copy.
    ///
    /// It is the share of the replicates that agree, times that of the chains' results and samples.
    pub fn face_confidence(&self, labeling: &Labeling) -> Vec<f32> {
        let votes = self.chains.iter().flat_map(|chain| chain.votes.iter().chain([&chain.best]));
        let on_all_poses = agreement(labeling, &Vec::from_iter(votes), |_| 1);
        on_all_poses.iter().zip(&self.steadiness).map(|(all, some)| all * some).collect()
    }

    /// Shifts the traces so that the best chain's ends at the exact `log_likelihood` of
    /// [`labeling`](Self::labeling). On principal poses they are only estimates.
    pub fn anchor_traces(&mut self, log_likelihood: f64) {
        let best = self.chains.iter().find(|chain| chain.best == self.labeling);
        let Some(&end) = best.and_then(|chain| chain.trace.last()) else { return };
        for point in self.chains.iter_mut().flat_map(|chain| &mut chain.trace) {
            point.log_likelihood = log_likelihood + (point.log_likelihood - end.log_likelihood);
        }
    }
}
