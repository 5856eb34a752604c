//! Changing the number of bones, and their places.

use super::turns::{Settling, TIGHT_JOINTS};
use super::{Solver, depth_for};
use crate::stage::Misfit;
use crate::{MOST_INFLUENCES, RigError};

/// The shares of the bones that may be added, or removed, at once.
const GROWTH: f64 = 0.5;
const SHRINKAGE: f64 = 0.2;
/// With more bones than this, no one's place matters much.
const MANY_BONES: usize = 100;
/// The share of the bones that a first breath adds and takes away.
const BREATH: f64 = 0.2;
const MOST_BREATHS: f64 = 16.0;
/// A breath that lowers the objective by this much has earned another.
const WORTHWHILE: f64 = 0.1;

impl Solver<'_> {
    pub(super) fn misfits(&self) -> Vec<Misfit> {
        self.stage.misfits(&self.draft.poses, &self.draft.weights, 1)
    }

    /// The RMS and the largest error in the poses that are learnt from, in percent.
    pub(super) fn errors(&self, misfits: &[Misfit]) -> (f64, f64) {
        let squares: f64 = misfits
            .iter()
            .zip(&self.stage.level.nodes)
            .map(|(misfit, node)| misfit.place * node.mass)
            .sum();
        let worst = misfits.iter().map(|misfit| misfit.worst).fold(0.0, f64::max);
        (100.0 * (squares / self.stage.poses as f64).sqrt(), 100.0 * worst.sqrt())
    }

    /// Adds up to `count` bones where the fit is worst, passing over some regions.
    fn split(&mut self, count: usize, skipped: usize) {
        let soreness = Vec::from_iter(
            self.misfits().iter().zip(&self.stage.masses).map(|(misfit, mass)| misfit.place * mass),
        );
        self.draft.split(
            self.stage.level,
            &soreness,
            count,
            skipped,
            self.problem.symmetry.is_some(),
        );
        self.draft.move_bones(&self.stage, self.problem.settings, None);
    }

    /// Removes up to `count` bones that are missed least, and says if it could any.
    pub(super) fn prune(&mut self, count: usize) -> bool {
        let settings = self.problem.settings;
        let gone = self.draft.remove_cheapest(&self.stage, settings, count);
        self.draft.move_bones(&self.stage, settings, None);
        gone > 0
    }

    /// Comes to a count in steps.
    pub(super) fn reach(&mut self, count: usize) -> Result<(), RigError> {
        let share = |bones: usize, share: f64| (bones as f64 * share).ceil() as usize;
        while let bones = self.draft.bones()
            && bones < count
        {
            let step = share(bones, GROWTH).min(count - bones);
            self.descend_to(depth_for(self.problem, bones + step))?;
            // Among many bones, few may have a sore region, and settling after so few would be slow.
            let enough = bones + if bones < MANY_BONES { 1 } else { step.div_ceil(2) };
            while let before = self.draft.bones()
                && before < enough
            {
                self.split(bones + step - before, 0);
                if self.draft.bones() == before {
                    break;
                }
            }
            if self.draft.bones() == bones {
                self.descend_to(0)?;
                self.draft.add_idle_bones(count - bones);
            }
            self.settle(Settling::New)?;
        }
        while let bones = self.draft.bones()
            && bones > count
        {
            if !self.prune(share(bones, SHRINKAGE).min(bones - count)) {
                // A mirrored pair goes together, and a single bone then makes up the count.
                return match self.prune(2) {
                    true => self.reach(count),
                    false => Err(RigError::TooFewBones { bones: count, pieces: bones }),
                };
            }
            self.settle(Settling::Rough)?;
        }
        Ok(())
    }

    /// Allows more weights at each node, and takes them away one by one. Weights then find better
    /// bones than they do by single swaps.
    fn loosen(&mut self) -> Result<(), RigError> {
        let settings = self.problem.settings;
        let spare =
            (if settings.is_baked() { 4 } else { 2 }).min(MOST_INFLUENCES - settings.influences);
        for spare in (1..=spare).rev() {
            self.draft.spare_influences = spare;
            self.settle(Settling::Rough)?;
            self.draft.halt();
        }
        self.draft.spare_influences = 0;
        Ok(())
    }

    /// Settles the bones, and unless they must keep their parts, lets them change places by breathing
    /// (Fritzke, 2020): some are added, as many are removed, and the better rig stays.
    pub(super) fn rearrange(&mut self) -> Result<(), RigError> {
        let settings = self.problem.settings;
        self.loosen()?;
        self.settle(Settling::Fair)?;
        let movable = self.draft.roles.iter().filter(|role| !role.is_given).count();
        if settings.keep_parts || movable == 0 || !self.draft.is_held.contains(&false) {
            return Ok(());
        }
        let (count, mut skipped) = (self.draft.bones(), 0);
        let mut breath = (movable as f64 * BREATH).ceil() as usize;
        // A small mesh has few nodes to guide a bone, and a turn on it is cheap.
        let breaths = (2000.0 / self.stage.level.len() as f64).clamp(2.0, 12.0);
        let effort = self.problem.manners.effort * (MANY_BONES as f64 / count as f64).min(1.0);
        let mut patience = (breaths * effort).min(MOST_BREATHS);
        while patience > 0.5 {
            let earlier = self.draft.clone();
            self.split(breath, skipped);
            self.settle(Settling::New)?;
            while self.draft.bones() > count && self.prune(self.draft.bones() - count) {
                self.turn(false, TIGHT_JOINTS)?;
            }
            self.settle(Settling::Fair)?;
            let gain = earlier.objective(&self.stage) - self.draft.objective(&self.stage);
            patience -= 1.0;
            if self.draft.bones() == count && gain > 0.0 {
                patience += (gain / WORTHWHILE).min(1.5);
            } else {
                (self.draft, skipped, breath) = (earlier, skipped + breath, breath.div_ceil(2));
            }
        }
        Ok(())
    }
}
