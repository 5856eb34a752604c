//! The fewest bones that meet an error target.

use std::ops::RangeInclusive;

use super::Solver;
use super::turns::{Settling, TIGHT_JOINTS};
use crate::animate::{Played, overall};
use crate::{ErrorTarget, RigError};

/// The most nodes that the count is searched for on, where the largest error is the target.
const MOST_PURSUED: usize = 6000;
/// The most that a stray node counts for, in multiples of its own mass.
const MOST_STRESS: f64 = 300.0;
/// The rounds of stress that may fail to lower the largest error.
const PATIENCE: usize = 2;
/// A bone's loss may be this many times too high, since the others will move to make up for it.
const OVERESTIMATE: f64 = 10.0;
/// A rig whose errors are over this share of the target's has about the fewest bones.
const CLOSE: f64 = 0.96;

/// The count at which errors that are `excess` times the target would just meet it. They fall
/// about as one over the count.
fn likely_count(count: usize, excess: f64) -> usize {
    (count as f64 * excess.powf(0.9).clamp(0.5, 2.0)).ceil() as usize
}

/// Whether twice the bones, each count with its excess, left the error much as it was. It is then noise.
fn is_stuck(fewer: (usize, f64), more: (usize, f64)) -> bool {
    more.0 >= 2 * fewer.0 && more.1 > 0.9 * fewer.1 && more.1 > 2.0
}

fn excess_of(target: ErrorTarget, played: &[Played]) -> f64 {
    let (rms, max) = overall(played);
    target.excess(rms, max)
}

impl Solver<'_> {
    /// Settles. If the largest error is a target, the nodes that stray by about that count for more
    /// and more (Lawson, 1961).
    pub(super) fn pursue(&mut self) -> Result<(), RigError> {
        let Some(max) = self.problem.settings.count.max_error() else {
            return self.settle(Settling::Fair);
        };
        let (mut least, mut patience) = (f64::INFINITY, PATIENCE);
        while self.draft.is_held.contains(&false) {
            let strays =
                Vec::from_iter(self.misfits().iter().map(|misfit| 100.0 * misfit.worst.sqrt()));
            let worst = strays.iter().copied().fold(0.0, f64::max);
            // A rig that is far from the target needs bones, not stress.
            let is_gaining = worst < least * if worst > 1.5 * max { 0.9 } else { 0.98 };
            (least, patience) = if is_gaining { (worst, PATIENCE) } else { (least, patience - 1) };
            if patience == 0 || worst < 0.9 * max {
                break;
            }
            let bar = (0.7 * max).max(worst / 2.0);
            let each = self.stage.stresses().into_iter().zip(strays);
            self.stage.set_stresses(each.map(|(stress, stray)| {
                (stress * (stray / bar).max(0.9).powi(2)).clamp(1.0, MOST_STRESS)
            }));
            (0..2).try_for_each(|_| self.turn(false, TIGHT_JOINTS))?;
        }
        Ok(())
    }

    /// Those that may be tried, up to the `most` that were allowed.
    fn counts(&self, most: usize) -> RangeInclusive<usize> {
        let (least, nodes) = (self.problem.fewest_bones(), &self.problem.levels[0].nodes);
        least..=most.min(least - 1 + nodes.iter().filter(|node| node.lock < 1.0).count()).max(least)
    }

    fn excess_here(&self, target: ErrorTarget) -> f64 {
        let (rms, max) = self.errors(&self.misfits());
        target.excess(rms, max)
    }

    /// Comes to a count, or as near as separate pieces allow, and says if that changed anything.
    fn approach(&mut self, mut count: usize, target: ErrorTarget) -> Result<bool, RigError> {
        let before = self.draft.bones();
        if count < before && self.excess_here(target) < 0.5 {
            // An exact fit says nothing of how fast its error would rise, but the bones' losses do.
            let rms = 0.01 / target.excess(1.0, 2.0);
            let budget = OVERESTIMATE * self.stage.poses as f64 * rms * rms;
            count = count
                .max(before - self.draft.affordable(&self.stage, self.problem.settings, budget));
        }
        match self.reach(count) {
            Ok(()) | Err(RigError::TooFewBones { .. }) => {
                self.pursue().map(|()| self.draft.bones() != before)
            }
            Err(fault) => Err(fault),
        }
    }

    /// Comes to about the right count, going by the poses that are learnt from.
    pub(super) fn find_fewest_bones(
        &mut self,
        target: ErrorTarget,
        most: usize,
    ) -> Result<(), RigError> {
        if target.max.is_some() {
            let levels = &self.problem.levels;
            self.descend_to(
                levels.iter().position(|level| level.len() <= MOST_PURSUED).unwrap_or(self.depth),
            )?;
        }
        let (least, most) = self.counts(most).into_inner();
        self.reach(self.draft.bones().min(most))?;
        self.pursue()?;
        let (mut excess, mut counts) = (self.excess_here(target), least..=most);
        loop {
            let count = self.draft.bones();
            counts =
                if excess > 1.0 { count + 1..=*counts.end() } else { *counts.start()..=count - 1 };
            // What follows gains a little more.
            if counts.is_empty() || (1.0..1.2).contains(&excess) {
                break;
            }
            let halfway = if excess <= 1.0 { counts.start().midpoint(*counts.end()) } else { 0 };
            let likely = likely_count(count, excess / 1.1)
                .max(halfway)
                .clamp(*counts.start(), *counts.end());
            let (earlier, before) = (self.draft.clone(), excess);
            let has_changed = self.approach(likely, target)?;
            excess = self.excess_here(target);
            if before <= 1.0 && excess > 2.0 {
                // A part has been lost, and adding bones might not find it again.
                (self.draft, excess, counts) = (earlier, before, likely + 1..=count - 1);
                self.stage.set_stresses(std::iter::repeat(1.0));
            }
            if !has_changed || is_stuck((count, before), (likely, excess)) {
                break;
            }
        }
        self.rearrange()?;
        // Bones find better places now than they would once the weights are refined.
        let (count, excess) = (self.draft.bones(), self.excess_here(target));
        if target.max.is_none() && (1.0..2.0).contains(&excess) {
            self.approach(likely_count(count, excess / 1.05).clamp(count, most), target)?;
            self.rearrange()?;
        }
        Ok(())
    }

    /// Goes on from a rig that has been `played`, until it has about the fewest bones that meet the
    /// target in every pose. Where none do, it returns the closest.
    pub(super) fn meet(
        &mut self,
        target: ErrorTarget,
        most: usize,
        mut played: Vec<Played>,
    ) -> Result<Vec<Played>, RigError> {
        let (mut counts, mut misses) = (self.counts(most), 0_usize);
        let mut best = (played.clone(), self.draft.clone(), self.joints.clone());
        loop {
            let (count, excess, so_far) =
                (self.draft.bones(), excess_of(target, &played), excess_of(target, &best.0));
            let is_hopeless = is_stuck((best.1.bones(), so_far), (count, excess.min(so_far)));
            if excess <= so_far.max(1.0) {
                best = (played.clone(), self.draft.clone(), self.joints.clone());
            }
            misses = if so_far > 1.0 && excess > 0.98 * so_far { misses + 1 } else { 0 };
            let has_learnt = excess.min(so_far) > 1.0 && self.learn_missed_poses(&played);
            if !has_learnt {
                counts = if excess > 1.0 {
                    count + 1..=*counts.end()
                } else {
                    *counts.start()..=count - 1
                };
                let is_met = excess.min(so_far) <= 1.0;
                let is_narrow = is_met && counts.clone().count() <= count / 16;
                let is_settled = is_narrow || (CLOSE..=1.0).contains(&excess);
                if counts.is_empty() || is_settled || is_hopeless || misses > 3 {
                    break;
                }
            }
            let mut likely =
                likely_count(count, excess) + misses.saturating_sub(1) * count.div_ceil(16);
            if !has_learnt && so_far <= 1.0 && excess > 1.1 {
                (self.draft, likely) = (best.1.clone(), counts.start().midpoint(*counts.end()));
            }
            let next =
                if has_learnt { count } else { likely.clamp(*counts.start(), *counts.end()) };
            let mut has_changed = false;
            self.recount(|solver| {
                solver.approach(next, target).map(|changed| has_changed = changed)
            })?;
            if !has_changed && !has_learnt {
                break;
            }
            played = self.play()?;
        }
        (played, self.draft, self.joints) = best;
        Ok(played)
    }
}
