//! One independent run: a search if there is one, then the sampler.

use std::time::Instant;

use meshseg_mesh::{Labeling, Surface};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use crate::search::{Listener, Search};
use crate::{Evidence, Monitor, Progress, Sampler};

/// How many faces either side of a border are resampled, where not all are.
const BORDER_RINGS: usize = 3;
const COOLING_SWEEPS: u8 = 40;
/// The most samples that a chain adds to the confidence.
const VOTES: usize = 4;

/// A chain's state after a stage of its search, or after a sweep.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TracePoint {
    /// The time since the solve began.
    pub seconds: f64,
    /// The sweeps done so far; 0 during the search.
    pub sweep: usize,
    /// In the input's units. On principal poses, what they leave out counts as misfit.
    pub log_likelihood: f64,
    /// The number of parts.
    pub parts: usize,
}

/// What one chain found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Chain {
    /// Its best parts.
    pub best: Labeling,
    /// Its course.
    pub trace: Vec<TracePoint>,
    /// What `best` was chosen by, lower being better.
    pub(crate) cost: f64,
    /// The samples that were asked for.
    pub(crate) samples: Vec<Labeling>,
    /// A few samples for the confidence.
    pub(crate) votes: Vec<Labeling>,
    pub(crate) used_patches: bool,
}

/// What all chains share.
pub(crate) struct Plan<'a> {
    pub surface: &'a Surface,
    pub search: Option<Search<'a>>,
    /// The sampler's evidence.
    pub evidence: &'a Evidence,
    pub alpha: f64,
    pub sweeps: usize,
    pub borders_only: bool,
    pub seed: u64,
    pub start: Instant,
    pub monitor: &'a dyn Monitor,
}

struct Recorder<'a> {
    plan: &'a Plan<'a>,
    chain: usize,
    trace: Vec<TracePoint>,
}

impl Recorder<'_> {
    /// The share of a chain's time that goes to the search, roughly.
    fn search_share(&self) -> f64 {
        if self.plan.search.is_some() { 30.0 / (30 + self.plan.sweeps) as f64 } else { 0.0 }
    }

    fn record(&mut self, evidence: &Evidence, sweep: usize, score: f64, parts: usize) {
        let (seconds, log_likelihood) =
            (self.plan.start.elapsed().as_secs_f64(), evidence.log_likelihood(score));
        tracing::debug!(chain = self.chain, sweep, parts, log_likelihood, seconds);
        self.trace.push(TracePoint { seconds, sweep, log_likelihood, parts });
    }

    fn swept(&mut self, sweep: usize, sampler: &Sampler) {
        self.record(self.plan.evidence, sweep, sampler.score(), sampler.part_count());
        let done = self.search_share()
            + (1.0 - self.search_share()) * sweep as f64 / self.plan.sweeps as f64;
        self.plan.monitor.progress(Progress {
            chain: self.chain,
            done,
            parts: sampler.part_count(),
        });
    }
}

impl Listener for Recorder<'_> {
    fn advanced(&mut self, done: f64, parts: usize) -> bool {
        self.plan.monitor.progress(Progress {
            chain: self.chain,
            done: done * self.search_share(),
            parts,
        });
        !self.plan.monitor.should_stop()
    }

    fn reached(&mut self, score: f64, parts: usize) {
        if let Some(search) = &self.plan.search {
            self.record(search.evidence, 0, score, parts);
        }
    }
}

/// Whether `sweep`, counted from 1, is one of `count` spread evenly over the second half of the
/// sweeps; or over as many of the last as it takes.
fn is_sampled(sweep: usize, sweeps: usize, count: usize) -> bool {
    let span = sweeps.div_ceil(2).max(count);
    let taken_by = |sweep: usize| (sweep + span).saturating_sub(sweeps) * count / span;
    taken_by(sweep) > taken_by(sweep - 1)
}

impl Plan<'_> {
    /// Cools a chain from the given parts, and returns where it freezes. The search moves faces by
    /// each part's best noise covariance; this uses the exact likelihood, which integrates it out.
    fn polish(&self, labeling: &Labeling, rng: &mut Pcg64) -> (Labeling, f64) {
        let graph = self.surface.graph();
        let mut sampler = Sampler::from_labels(self.evidence, graph, self.alpha, labeling.labels());
        let mut best = (labeling.clone(), -sampler.score());
        let mut faces = graph.inward_from_borders(labeling.labels(), BORDER_RINGS);
        faces.sort_unstable();
        for step in 0..COOLING_SWEEPS {
            sampler
                .set_inverse_temperature(30f64.powf(f64::from(step) / f64::from(COOLING_SWEEPS)));
            sampler.sweep_over(&faces, rng, || !self.monitor.should_stop());
        }
        if -sampler.score() < best.1 {
            best = (sampler.labeling(), -sampler.score());
        }
        best
    }

    /// Runs one chain, on a random stream of its own.
    pub fn run(&self, number: usize, samples: usize) -> Chain {
        let mut rng = Pcg64::new(self.seed.into(), number as u128);
        let mut recorder = Recorder { plan: self, chain: number, trace: Vec::new() };
        let graph = self.surface.graph();
        let (mut faces, mut used_patches): (Vec<u32>, _) =
            ((0..graph.len() as u32).collect(), false);
        let (mut best, mut cost) = (Labeling::from_labels(&faces), f64::INFINITY);
        if let Some(search) = &self.search {
            let found = search.run(&mut rng, &mut recorder);
            (best, cost, used_patches) = (found.labeling, found.cost, found.used_patches);
            if !search.coarse {
                (best, cost) = self.polish(&best, &mut rng);
            }
        }
        if self.borders_only {
            faces = graph.inward_from_borders(best.labels(), BORDER_RINGS);
            faces.sort_unstable();
        }

        let mut sampler = Sampler::from_labels(self.evidence, graph, self.alpha, best.labels());
        // At a fixed count the parts are judged by distance, which sampling does not pursue.
        let fixed = self.search.as_ref().is_some_and(|search| search.count.is_some());
        if fixed {
            sampler.keep_part_count();
        } else {
            cost = -sampler.score();
        }
        if self.search.is_some() {
            recorder.record(self.evidence, 0, sampler.score(), sampler.part_count());
        }
        let (mut kept, mut votes) = (Vec::new(), Vec::new());
        for sweep in (1..=self.sweeps).take_while(|_| !self.monitor.should_stop()) {
            sampler.sweep_over(&faces, &mut rng, || !self.monitor.should_stop());
            recorder.swept(sweep, &sampler);
            if !fixed && -sampler.score() < cost {
                (best, cost) = (sampler.labeling(), -sampler.score());
            }
            for (list, count) in
                [(&mut kept, samples), (&mut votes, VOTES.min(self.sweeps.div_ceil(2)))]
            {
                if is_sampled(sweep, self.sweeps, count) {
                    list.push(sampler.labeling());
                }
            }
        }
        Chain { best, trace: recorder.trace, cost, samples: kept, votes, used_patches }
    }
}
