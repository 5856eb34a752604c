//! One independent run: a search if there is one, then the sampler.

use std::time::Instant;

use meshseg_mesh::{FaceGraph, Labeling};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use crate::search::{Fold, Found, Listener, Problem};
use crate::{Evidence, Method, Monitor, Progress, Sampler, Settings};

/// How many faces either side of a border are resampled, where not all are.
const BORDER_RINGS: usize = 3;
const COOLING_SWEEPS: u8 = 40;
/// The most samples that a chain adds to the confidence.
const VOTES: usize = 4;

/// A chain's state after a stage of its search or after a sweep; last of all, its result.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TracePoint {
    /// The time since the solve began.
    pub seconds: f64,
    /// The sweeps done so far; 0 during the search.
    pub sweep: usize,
    /// In the input's units. On principal poses it is an estimate.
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
}

impl Chain {
    /// Turns the parts of a half into those of the whole; `None` if they cannot come to the count.
    pub(crate) fn unfold(&mut self, fold: &Fold) -> Option<()> {
        (self.best, self.cost) = fold.unfold(&self.best).ok()?;
        // The best parts stand in for a sample that can no longer come to the fixed count.
        for parts in self.samples.iter_mut().chain(&mut self.votes) {
            *parts = fold.unfold(parts).map_or_else(|_| self.best.clone(), |(whole, _)| whole);
        }
        Some(())
    }

    /// Adds the result to the trace, since the last sweep need not be the best.
    pub(crate) fn end_trace(&mut self, evidence: &Evidence, start: Instant) {
        self.trace.push(TracePoint {
            seconds: start.elapsed().as_secs_f64(),
            sweep: self.trace.last().map_or(0, |point| point.sweep),
            log_likelihood: evidence.log_likelihood(evidence.score_of(&self.best)),
            parts: self.best.part_count(),
        });
    }
}

/// What the samplers of all chains share.
#[derive(Clone, Copy)]
pub(crate) struct Sampling<'a> {
    pub evidence: &'a Evidence,
    pub graph: &'a FaceGraph,
    pub alpha: f64,
    pub borders_only: bool,
    /// Whether the search's parts stand, being judged by something that sampling does not pursue.
    pub keeps_best: bool,
}

/// A chain under way, with a random stream of its own.
pub(crate) struct Course<'a> {
    number: usize,
    settings: &'a Settings,
    monitor: &'a dyn Monitor,
    start: Instant,
    rng: Pcg64,
    /// The time and the parts after each stage of the search.
    stages: Vec<(f64, Labeling)>,
}

impl Listener for Course<'_> {
    fn advanced(&mut self, done: f64, parts: usize) -> bool {
        self.report(done * self.search_share(), parts);
        !self.monitor.should_stop()
    }

    fn reached(&mut self, labels: &[u32]) {
        self.stages.push((self.start.elapsed().as_secs_f64(), Labeling::from_labels(labels)));
    }
}

/// Whether `sweep`, counted from 1, is one of `count` spread evenly over the second half of the
/// sweeps; or over as many of the last as it takes.
fn is_sampled(sweep: usize, sweeps: usize, count: usize) -> bool {
    let span = sweeps.div_ceil(2).max(count);
    let taken_by = |sweep: usize| (sweep + span).saturating_sub(sweeps) * count / span;
    taken_by(sweep) > taken_by(sweep - 1)
}

impl<'a> Course<'a> {
    pub fn new(
        number: usize,
        settings: &'a Settings,
        monitor: &'a dyn Monitor,
        start: Instant,
    ) -> Self {
        let rng = Pcg64::new(settings.seed.into(), number as u128);
        Self { number, settings, monitor, start, rng, stages: Vec::new() }
    }

    /// The share of a chain's time that goes to the search, roughly.
    fn search_share(&self) -> f64 {
        match self.settings.method {
            Method::Search => 30.0 / (30 + self.settings.sweeps_per_chain()) as f64,
            Method::Gibbs => 0.0,
        }
    }

    fn report(&self, done: f64, parts: usize) {
        self.monitor.progress(Progress { chain: self.number, done, parts });
    }

    /// The parts that the sampler starts from.
    pub fn search(&mut self, problem: &Problem, effort: f64) -> Found {
        if self.settings.method == Method::Gibbs {
            let labeling = Labeling::from_labels(&Vec::from_iter(0..problem.graph.len() as u32));
            return Found { labeling, cost: f64::INFINITY, used_patches: false };
        }
        let mut rng = self.rng.clone();
        let found = problem.search(effort * self.settings.effort, &mut rng, self);
        self.rng = rng;
        found
    }

    /// Cools a chain from the given parts, and returns where it freezes. The search moves faces by
    /// each part's best noise covariance; this uses the exact likelihood, which integrates it out.
    fn cool(&mut self, sampling: &Sampling, labeling: Labeling) -> Labeling {
        let Sampling { evidence, graph, alpha, .. } = *sampling;
        let mut sampler = Sampler::from_labels(evidence, graph, alpha, labeling.labels());
        let (before, faces) = (sampler.score(), near_borders(graph, &labeling));
        for step in 0..COOLING_SWEEPS {
            sampler
                .set_inverse_temperature(30f64.powf(f64::from(step) / f64::from(COOLING_SWEEPS)));
            sampler.sweep_over(&faces, &mut self.rng, || !self.monitor.should_stop());
        }
        if sampler.score() > before { sampler.labeling() } else { labeling }
    }

    /// Runs the sampler from what the search found.
    pub fn sample(mut self, sampling: &Sampling, found: Found) -> Chain {
        let (Sampling { evidence, graph, alpha, .. }, settings) = (*sampling, self.settings);
        let (searched, sweeps) = (settings.method == Method::Search, settings.sweeps_per_chain());
        let (Found { labeling: mut best, mut cost, .. }, chain) = (found, self.number);
        if searched && !evidence.noise_is_known() {
            best = self.cool(sampling, best);
        }
        let mut trace = Vec::new();
        let mut record = |seconds: f64, sweep: usize, score: f64, parts: usize| {
            let log_likelihood = evidence.log_likelihood(score);
            tracing::debug!(chain, sweep, parts, log_likelihood, seconds);
            trace.push(TracePoint { seconds, sweep, log_likelihood, parts });
        };
        for (seconds, parts) in self.stages.drain(..) {
            record(seconds, 0, evidence.score_of(&parts), parts.part_count());
        }

        let faces = match sampling.borders_only {
            true => near_borders(graph, &best),
            false => (0..graph.len() as u32).collect(),
        };
        let mut sampler =
            Sampler::new(evidence, graph, alpha, best.labels(), sampling.borders_only);
        if settings.parts.is_some() {
            sampler.keep_part_count();
        }
        if searched {
            record(self.start.elapsed().as_secs_f64(), 0, sampler.score(), sampler.part_count());
        }
        if !sampling.keeps_best {
            cost = -sampler.score();
        }
        let wanted = (settings.samples + settings.chains - 1 - chain) / settings.chains;
        let (mut samples, mut votes) = (Vec::new(), Vec::new());
        for sweep in (1..=sweeps).take_while(|_| !self.monitor.should_stop()) {
            sampler.sweep_over(&faces, &mut self.rng, || !self.monitor.should_stop());
            record(
                self.start.elapsed().as_secs_f64(),
                sweep,
                sampler.score(),
                sampler.part_count(),
            );
            let swept = (1.0 - self.search_share()) * sweep as f64 / sweeps as f64;
            self.report(self.search_share() + swept, sampler.part_count());
            if !sampling.keeps_best && -sampler.score() < cost {
                (best, cost) = (sampler.labeling(), -sampler.score());
            }
            for (list, count) in
                [(&mut samples, wanted), (&mut votes, VOTES.min(sweeps.div_ceil(2)))]
            {
                if is_sampled(sweep, sweeps, count) {
                    list.push(sampler.labeling());
                }
            }
        }
        Chain { best, trace, cost, samples, votes }
    }
}

fn near_borders(graph: &FaceGraph, labeling: &Labeling) -> Vec<u32> {
    let mut faces = graph.inward_from_borders(labeling.labels(), BORDER_RINGS);
    faces.sort_unstable();
    faces
}
