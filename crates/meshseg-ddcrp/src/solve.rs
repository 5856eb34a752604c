use std::time::Instant;

use meshseg_linalg::padded;
use meshseg_mesh::{Labeling, Mirror, PoseSet, Subject, Surface};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::agreement::face_confidence;
use crate::chain::{Chain, Plan};
use crate::prior::check_poses;
use crate::seams::seam_parts;
use crate::search::{Fold, Search};
use crate::{Evidence, ModelError, Prior};

/// Above this many faces, sweeps after a search keep near the borders.
const MOST_FACES_SWEPT: usize = 10_000;
/// The same when samples are asked for, which makes the sampler the main job.
const MOST_FACES_SAMPLED: usize = 200_000;

/// The most numbers that stand for a face's motion in one subject's principal poses.
const MOST_COLUMNS: usize = 48;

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

/// What [`solve`] does.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// How the parts are found.
    pub method: Method,
    /// A fixed number of parts. It needs [`Method::Search`] and [`Prior::scaled`].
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
}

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

/// The outcome of [`solve`].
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
}

impl Solution {
    /// For each face, the share of the chains' results and samples that agree with its part in
    /// `labeling`: this solution's own, or a smoothed copy.
    pub fn face_confidence(&self, labeling: &Labeling) -> Vec<f32> {
        let votes = self.chains.iter().flat_map(|chain| chain.votes.iter().chain([&chain.best]));
        face_confidence(labeling, &votes.collect::<Vec<_>>())
    }
}

impl Settings {
    /// Roughly the most bytes that a solve and its [`Motions`](crate::Motions) take, besides the poses.
    pub fn memory(&self, poses: &PoseSet, default_prior: bool) -> u64 {
        let reduced = default_prior && self.method == Method::Search;
        let columns = |subject: &Subject| match 3 * padded(subject.poses.len()) {
            all if reduced => all.min(MOST_COLUMNS),
            all => all,
        };
        let record: usize = poses.subjects().iter().map(|subject| 8 * (4 + columns(subject))).sum();
        // A chain has its links and labels, and sums at one face in 64 or more.
        let chains = self.chains.min(rayon::current_num_threads()) * (100 + record / 10);
        let per_face = (record + chains + 24 * self.chains + 200) as u64;
        let labelings = (poses.face_count() as u64)
            .saturating_mul(per_face.saturating_add((self.samples as u64).saturating_mul(8)));
        labelings.saturating_add(
            poses.frames().len() as u64
                * self.parts.unwrap_or(20).min(poses.face_count()) as u64
                * 300,
        )
    }
}

fn check_count(parts: usize, surface: &Surface) -> Result<(), ModelError> {
    let faces = surface.graph().len();
    if parts > faces {
        return Err(ModelError::TooManyParts { parts, faces });
    }
    if parts < surface.shells().part_count() {
        let pieces = surface.graph().shells().part_count();
        if parts < pieces {
            return Err(ModelError::TooFewParts { parts, pieces });
        }
    }
    Ok(())
}

/// Finds the parts. Chains run on the current rayon pool.
pub fn solve(
    poses: &PoseSet,
    surface: &Surface,
    prior: &Prior,
    settings: &Settings,
    monitor: &dyn Monitor,
) -> Result<Solution, ModelError> {
    let start = Instant::now();
    settings.validate()?;
    check_poses(poses)?;
    if let Some(parts) = settings.parts {
        check_count(parts, surface)?;
        if !prior.noise_is_known {
            return Err(ModelError::BadSettings(
                "a fixed number of parts needs the default prior".into(),
            ));
        }
    }
    let searching = settings.method == Method::Search;
    let known = (searching && prior.noise_is_known)
        .then(|| Evidence::with_known_noise(poses, surface, prior, MOST_COLUMNS))
        .transpose()?;
    let principal_poses = known.as_ref().is_some_and(Evidence::is_reduced);
    let exact = (!principal_poses).then(|| Evidence::exact(poses, surface, prior)).transpose()?;
    // The search uses the first of these, and the sampler the last.
    let evidence: Vec<Evidence> = known.into_iter().chain(exact).collect();
    let most_faces = if settings.samples > 0 { MOST_FACES_SAMPLED } else { MOST_FACES_SWEPT };
    let borders_only = searching && poses.face_count() > most_faces;
    tracing::debug!(seconds = start.elapsed().as_secs_f64(), "prepared the sums");

    let run_chains =
        |surface: &Surface, evidence: &[Evidence], count: Option<usize>| -> Vec<Chain> {
            let search = Search {
                evidence: &evidence[0],
                surface,
                count,
                coarse: prior.noise_is_known,
                effort: settings.effort,
            };
            let plan = Plan {
                surface,
                search: searching.then_some(search),
                evidence: &evidence[evidence.len() - 1],
                alpha: prior.alpha,
                sweeps: settings.sweeps_per_chain(),
                borders_only,
                seed: settings.seed,
                start,
                monitor,
            };
            let share =
                |chain: usize| (settings.samples + settings.chains - 1 - chain) / settings.chains;
            let numbers = (0..settings.chains).into_par_iter().with_max_len(1);
            let started = numbers.filter(|&chain| chain == 0 || !monitor.should_stop());
            started.map(|chain| plan.run(chain, share(chain))).collect()
        };
    let mut chains = match &settings.mirror {
        None => run_chains(surface, &evidence, settings.parts),
        Some(mirror) => {
            Fold::new(surface, &evidence, mirror, settings.parts).solve(run_chains, monitor)?
        }
    };
    if searching && prior.noise_is_known && settings.parts.is_none() {
        let whole =
            Search { evidence: &evidence[0], surface, count: None, coarse: true, effort: 1.0 };
        chains.par_iter_mut().for_each(|chain| {
            (chain.best, chain.cost) =
                whole.without(&chain.best, &seam_parts(poses, surface, prior, &chain.best));
        });
    }
    let best = chains
        .iter()
        .filter(|chain| chain.cost.is_finite())
        .min_by(|a, b| a.cost.total_cmp(&b.cost));
    let labeling = best.ok_or(ModelError::Overflow)?.best.clone();
    Ok(Solution {
        labeling,
        samples: chains.iter_mut().flat_map(|chain| std::mem::take(&mut chain.samples)).collect(),
        shortcuts: Shortcuts {
            principal_poses,
            coarse_patches: chains.iter().any(|chain| chain.used_patches),
            borders_only,
        },
        interrupted: monitor.should_stop(),
        chains,
    })
}
