//! The course of a fit, as named steps.

mod fewest;
mod finish;
mod lessons;
mod needed;
mod resizing;
mod turns;

use std::cell::Cell;

use crate::animate::{Animator, Played};
use crate::draft::Draft;
use crate::problem::Problem;
use crate::skeleton::Joints;
use crate::stage::{Lesson, Stage};
use crate::{BoneCount, Rig, RigError};
use turns::{Settling, TIGHT_JOINTS};

/// A level serves so many bones as it has this many nodes for.
const NODES_PER_BONE: usize = 40;

pub(crate) struct Solver<'a> {
    problem: &'a Problem<'a>,
    progress: &'a dyn Fn(f64) -> bool,
    done: Cell<f64>,
    lessons: Vec<Lesson<'a>>,
    /// For each pose, the lesson that it is most like.
    like: Vec<usize>,
    /// The stage's place among the problem's levels.
    depth: usize,
    stage: Stage<'a>,
    draft: Draft,
    /// There while bones are held together.
    joints: Option<Joints>,
    /// Once it is, every bone must lead somewhere.
    is_count_final: bool,
}

/// The coarsest level that gives each bone enough nodes.
fn depth_for(problem: &Problem, bones: usize) -> usize {
    problem.levels.iter().rposition(|level| level.len() >= bones * NODES_PER_BONE).unwrap_or(0)
}

impl<'a> Solver<'a> {
    pub fn new(problem: &'a Problem<'a>, progress: &'a dyn Fn(f64) -> bool) -> Self {
        let (lessons, like) = lessons::first(problem);
        // Given weights have detail that a coarse level would lose.
        let has_weights = problem
            .given
            .as_ref()
            .is_some_and(|own| own.skeleton.weights.iter().any(Option::is_some));
        let depth = if has_weights {
            0
        } else {
            depth_for(problem, problem.parts.min(problem.settings.count.most()))
        };
        let stage = Stage::new(problem, &problem.levels[depth], &lessons);
        let draft = match &problem.given {
            Some(given) => Draft::from_given(problem, given, &stage, &lessons),
            None => Draft::from_parts(problem, &stage, &lessons),
        };
        let (done, joints, is_count_final) = Default::default();
        Self { problem, progress, done, lessons, like, depth, stage, draft, joints, is_count_final }
    }

    pub fn solve(mut self) -> Result<Rig, RigError> {
        let settings = self.problem.settings;
        if self.problem.is_motion_kept() {
            self.weigh()?;
            let played = self.play()?;
            return Ok(self.into_rig(played));
        } else if self.problem.given.is_none() {
            self.settle(Settling::New)?;
        } else {
            // Even with no weight free, the prices must be found.
            (0..2).try_for_each(|_| self.turn(false, TIGHT_JOINTS))?;
            self.settle(Settling::Rough)?;
        }
        if settings.stretch {
            self.draft.allow_stretch(&self.stage);
        }
        match settings.count {
            BoneCount::AsParts => self.rearrange()?,
            BoneCount::AsNeeded if self.problem.given.is_some() => self.rearrange()?,
            BoneCount::Exactly(count) => self.reach(count).and_then(|()| self.rearrange())?,
            BoneCount::AsNeeded => self.add_needed_bones()?,
            BoneCount::Fewest { target, most } => self.find_fewest_bones(target, most)?,
        }
        self.fix_count()?;
        self.descend_to(0)?;
        if settings.count.max_error().is_some() {
            self.pursue()?;
        }
        let mut played = self.play()?;
        while self.learn_missed_poses(&played) {
            match settings.count {
                BoneCount::AsNeeded if self.problem.given.is_none() => {
                    self.recount(Self::add_needed_bones)?
                }
                _ => self.pursue()?,
            }
            played = self.play()?;
        }
        if let BoneCount::Fewest { target, most } = settings.count {
            played = self.meet(target, most, played)?;
        }
        Ok(self.into_rig(played))
    }

    /// Nobody knows how many turns are to come, so each takes a share of what is left of the bar.
    fn go_on(&self) -> bool {
        self.done.set(self.done.get() + (1.0 - self.done.get()) / 60.0);
        (self.progress)(self.done.get())
    }

    fn fix_count(&mut self) -> Result<(), RigError> {
        self.is_count_final = true;
        match self.problem.settings.count.max_error() {
            Some(_) => self.pursue()?,
            None => self.settle(Settling::Full)?,
        }
        self.close_joints()
    }

    /// Takes a step that changes the bones, which joints and anchors do not outlast.
    fn recount(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<(), RigError>,
    ) -> Result<(), RigError> {
        (self.joints, self.is_count_final) = (None, false);
        self.draft.release(self.stage.level);
        if self.problem.settings.count.max_error().is_none() {
            self.stage.set_stresses(std::iter::repeat(1.0));
        }
        step(self)?;
        self.fix_count()
    }

    /// Refines the weights, level by level.
    fn descend_to(&mut self, depth: usize) -> Result<(), RigError> {
        while self.depth > depth {
            self.descend();
            self.settle(Settling::Refined)?;
        }
        Ok(())
    }

    fn descend(&mut self) {
        self.depth -= 1;
        let finer = Stage::new(self.problem, &self.problem.levels[self.depth], &self.lessons);
        let coarse = std::mem::replace(&mut self.stage, finer);
        if self.problem.settings.count.max_error().is_some() {
            self.stage.take_stress_from(&coarse);
        }
        self.draft.refine(coarse.level, self.stage.level);
    }

    /// Plays every pose with the present weights.
    fn play(&mut self) -> Result<Vec<Played>, RigError> {
        self.constrain_weights();
        let (problem, stage, draft, joints) =
            (self.problem, &self.stage, &self.draft, self.joints.as_ref());
        let freedoms = draft.freedoms();
        let system =
            draft.system(stage, problem.settings, &freedoms, joints.map(|all| (all, TIGHT_JOINTS)));
        Animator { problem, stage, draft, system, joints }.play_all(&self.like, || self.go_on())
    }
}
