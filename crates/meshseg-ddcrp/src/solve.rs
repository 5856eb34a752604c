//! From a prior to its best parts: the searches, then the samplers and the replicates.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::time::Instant;

use meshseg_mesh::{Labeling, PoseSet, Surface};
use rayon::prelude::*;

use crate::chain::{Course, Sampling};
use crate::prior::check_poses;
use crate::search::{Fold, Found, Problem};
use crate::{Chain, Evidence, Method, ModelError, Monitor, Prior, Settings, Shortcuts, Solution};

/// Above this many faces, sweeps after a search keep near the borders.
const MOST_FACES_SWEPT: usize = 10_000;
/// The same when samples are asked for, which makes the sampler the main job.
const MOST_FACES_SAMPLED: usize = 200_000;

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

/// Finds the parts, on the current rayon pool.
pub fn solve(
    poses: &PoseSet,
    surface: &Surface,
    prior: &Prior,
    settings: &Settings,
    monitor: &dyn Monitor,
) -> Result<Solution, ModelError> {
    Model::new(poses, surface, prior.clone())?.solve(settings, monitor)
}

/// A pose set under a prior, ready to be solved any number of times.
pub struct Model<'a> {
    poses: &'a PoseSet,
    surface: &'a Surface,
    prior: Prior,
    even: OnceLock<Evidence>,
}

impl<'a> Model<'a> {
    /// The model under [`Prior::scaled`]. This is quicker than making the prior first.
    pub fn scaled(
        poses: &'a PoseSet,
        surface: &'a Surface,
        noise: f64,
    ) -> Result<Self, ModelError> {
        let (prior, even) = Prior::scaled_with_evidence(poses, surface, noise)?;
        Ok(Self { poses, surface, prior, even: even.into() })
    }

    /// The model under any prior.
    pub fn new(poses: &'a PoseSet, surface: &'a Surface, prior: Prior) -> Result<Self, ModelError> {
        check_poses(poses)?;
        prior.check_fits(poses)?;
        surface.check_fits(poses)?;
        Ok(Self { poses, surface, prior, even: OnceLock::new() })
    }

    /// The faces at precision 1, with known noise: the prior's, or else the even default's.
    fn even(&self) -> Result<&Evidence, ModelError> {
        if let Some(even) = self.even.get() {
            return Ok(even);
        }
        let prior = match self.prior.noise_is_known {
            true => Prior { field: None, ..self.prior.clone() },
            false => Prior::even(self.poses, self.surface, 1.0)?,
        };
        let even = Evidence::with_known_noise(self.poses, self.surface, &prior)?;
        Ok(self.even.get_or_init(|| even))
    }

    /// The prior. At a fixed number of parts, a result refers to [`Prior::for_parts`] of it.
    pub fn prior(&self) -> &Prior {
        &self.prior
    }

    /// The problem of the parts that are likeliest under the prior.
    fn likeliest(&self, method: Method) -> Result<Problem<'a>, ModelError> {
        let evidence = match self.prior.noise_is_known && method == Method::Search {
            true => self.even()?.under(&self.prior),
            false => Evidence::exact(self.poses, self.surface, &self.prior)?,
        };
        let plain = self.problem(evidence, None);
        let Some(field) = &self.prior.field else { return Ok(plain) };
        let graph = field.links(self.surface);
        Ok(Problem { start: graph.pieces(field.parts.labels()), graph, ..plain })
    }

    /// The problem of the `count` parts that predict best.
    fn closest(&self, count: usize) -> Result<Problem<'a>, ModelError> {
        Ok(self.problem(self.even()?.clone(), Some(count)))
    }

    fn problem(&self, evidence: Evidence, count: Option<usize>) -> Problem<'a> {
        let (graph, sheets) = (Cow::Borrowed(self.surface.graph()), self.surface.sheets());
        let start = Labeling::clone(&sheets);
        Problem { evidence, graph, sheets, start, count }
    }

    /// Finds the parts, on the current rayon pool.
    pub fn solve(
        &self,
        settings: &Settings,
        monitor: &dyn Monitor,
    ) -> Result<Solution, ModelError> {
        let run = Run { model: self, settings, monitor, start: Instant::now() };
        settings.validate()?;
        let Some(count) = settings.parts else {
            return run.solve(&self.likeliest(settings.method)?)?.ok_or(ModelError::Overflow);
        };
        check_count(count, self.surface)?;
        if !self.prior.noise_is_known {
            let fault = "a fixed number of parts needs the default prior";
            return Err(ModelError::BadSettings(fault.into()));
        }
        // Distance would spend parts on the bands of large joints, and lose the fingers.
        if self.prior.field.as_ref().is_some_and(|field| field.has_clear_parts(count))
            && let Some(solution) = run.solve(&self.likeliest(settings.method)?)?
        {
            return Ok(solution);
        }
        run.solve(&self.closest(count)?)?.ok_or(ModelError::Overflow)
    }
}

struct Run<'a> {
    model: &'a Model<'a>,
    settings: &'a Settings,
    monitor: &'a dyn Monitor,
    start: Instant,
}

impl<'a> Run<'a> {
    /// What each chain starts its sampler from.
    fn search(&self, problem: &Problem, effort: f64) -> Vec<(Found, Course<'a>)> {
        let numbers = (0..self.settings.chains).into_par_iter().with_max_len(1);
        let started = numbers.filter(|&chain| chain == 0 || !self.monitor.should_stop());
        let search = |chain: usize| {
            let mut course = Course::new(chain, self.settings, self.monitor, self.start);
            (course.search(problem, effort), course)
        };
        started.map(search).collect()
    }

    /// `None` if no chain comes to the number of parts asked for, with a finite cost.
    fn solve(&self, problem: &Problem) -> Result<Option<Solution>, ModelError> {
        let Self { model, settings, monitor, .. } = *self;
        let mut fold = settings.mirror.as_ref().map(|mirror| Fold::new(problem, mirror));
        let mut found = match &mut fold {
            Some(fold) => fold.search(|half, effort| self.search(half, effort), monitor)?,
            None => self.search(problem, 1.0),
        };
        tracing::debug!(seconds = self.start.elapsed().as_secs_f64(), "searched");
        let (fold, searched) = (fold.as_ref(), fold.as_ref().map_or(problem, |fold| &fold.half));
        let unfold = |parts: &Labeling| match fold {
            Some(fold) => fold.unfold(parts).ok().map(|(whole, _)| whole),
            None => Some(parts.clone()),
        };
        let has_count =
            |parts: Labeling| settings.parts.is_none_or(|count| parts.part_count() == count);
        found.retain(|(found, _)| unfold(&found.labeling).is_some_and(has_count));
        let best = found.iter().map(|(found, _)| found).min_by(|a, b| a.cost.total_cmp(&b.cost));
        let Some(best) = best.and_then(|best| unfold(&best.labeling)) else { return Ok(None) };

        let evidence = match problem.count {
            Some(_) => model.even()?.under(&model.prior.for_parts(&best)),
            None => problem.evidence.clone(),
        };
        let most_faces = if settings.samples > 0 { MOST_FACES_SAMPLED } else { MOST_FACES_SWEPT };
        let sampling = Sampling {
            evidence: &match fold {
                Some(fold) if problem.count.is_some() => fold.fold(&evidence),
                Some(fold) => fold.half.evidence.clone(),
                None => evidence.clone(),
            },
            graph: &searched.graph,
            alpha: model.prior.alpha,
            borders_only: settings.method == Method::Search
                && model.poses.face_count() > most_faces,
            keeps_best: problem.count.is_some(),
        };
        let shortcuts = Shortcuts {
            principal_poses: evidence.is_reduced(),
            coarse_patches: found.iter().any(|(found, _)| found.used_patches),
            borders_only: sampling.borders_only,
        };
        let sample = |(found, course): (Found, Course)| {
            let mut chain = course.sample(&sampling, found);
            if let Some(fold) = fold {
                chain.unfold(fold)?;
            }
            chain.end_trace(&evidence, self.start);
            Some(chain)
        };
        let sample_all =
            || -> Vec<Chain> { found.into_par_iter().with_max_len(1).filter_map(sample).collect() };
        let (mut chains, steadiness) = match evidence.noise_is_known() {
            true => rayon::join(sample_all, || self.steadiness(problem, &best)),
            false => (sample_all(), Vec::new()),
        };
        tracing::debug!(seconds = self.start.elapsed().as_secs_f64(), "sampled");

        let finite = chains.iter().filter(|chain| chain.cost.is_finite());
        let Some(best) = finite.min_by(|a, b| a.cost.total_cmp(&b.cost)) else { return Ok(None) };
        let labeling = best.best.clone();
        Ok(Some(Solution {
            steadiness: match evidence.noise_is_known() {
                true => steadiness,
                // Patches cannot stand in under such a prior, so the parts' number does.
                false => self.steadiness(&model.closest(labeling.part_count())?, &labeling),
            },
            labeling,
            samples: chains
                .iter_mut()
                .flat_map(|chain| std::mem::take(&mut chain.samples))
                .collect(),
            shortcuts,
            interrupted: monitor.should_stop(),
            chains,
        }))
    }

    fn steadiness(&self, problem: &Problem, found: &Labeling) -> Vec<f32> {
        let Settings { replicates, seed, .. } = *self.settings;
        if replicates == 0 || self.monitor.should_stop() {
            return vec![1.0; found.labels().len()];
        }
        let Model { surface, prior, even, .. } = self.model;
        let field = prior.field.as_ref().filter(|_| problem.count.is_none());
        let doubted =
            field.and_then(|field| Some(even.get()?.with_precisions(&field.doubted(surface)?)));
        problem.steadiness(found, doubted.as_ref(), replicates, seed, self.monitor)
    }
}
