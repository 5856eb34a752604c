//! The default number of bones.
//!
//! On a scan, the error falls about as one over the count, or a little faster. On a character that was
//! skinned, it plunges until all of its bones are found. So bones are added until the fit is good,
//! and then for as long as they gain far more than they would on a scan.

use super::Solver;
use super::lessons::LEFT_BEHIND;
use super::turns::Settling;
use crate::{MOST_BONES, RigError};

/// The RMS error, in percent, and the mean error in normals, in degrees, that are good enough.
const GOOD_PLACES: f64 = 0.25;
const GOOD_NORMALS: f64 = 8.0;
/// Those that no bone is worth lowering.
const NEGLIGIBLE_PLACES: f64 = 0.008;
const NEGLIGIBLE_NORMALS: f64 = 2.0;
/// Bones are worth having if an error falls as their count to one of these powers: that in places,
/// where the fit is poor or where it is good, or that in normals.
const SLOW: f64 = 0.25;
const STEEP: f64 = 2.3;
const STEEP_NORMALS: f64 = 1.0;
/// The fewest bones that are tried at once, since some gain only together; and the most in all.
const LEAST_STEP: usize = 8;
const MOST_ADDED: usize = 256;

/// How good a rig is, as far as anyone could see.
#[derive(Debug, Clone, Copy)]
struct Standing {
    bones: usize,
    rms: f64,
    /// The RMS error, with the largest and a negligible one counted in.
    places: f64,
    normals: f64,
}

impl Standing {
    /// The power of the count that an error falls as, from here to a rig with `more` bones.
    fn steepness(&self, more: &Self, error: fn(&Self) -> f64) -> f64 {
        (error(self) / error(more)).ln() / (more.bones as f64 / self.bones as f64).ln()
    }

    fn gains_enough_from(&self, more: &Self) -> bool {
        let leaves_some_behind = self.places > (1.5 * self.rms).max(2.5 * NEGLIGIBLE_PLACES);
        let bar = if self.rms > GOOD_PLACES || leaves_some_behind { 2.0 * SLOW } else { STEEP };
        more.bones > self.bones
            && (self.steepness(more, |rig| rig.places) > bar
                || self.steepness(more, |rig| rig.normals) > STEEP_NORMALS)
    }

    fn is_flawless(&self) -> bool {
        self.places < 1.25 * NEGLIGIBLE_PLACES && self.normals < GOOD_NORMALS
    }
}

impl Solver<'_> {
    fn standing(&self) -> Standing {
        let misfits = self.misfits();
        let (rms, max) = self.errors(&misfits);
        let each = misfits.iter().zip(&self.stage.level.nodes);
        let normals: f64 = each
            .map(|(misfit, node)| (misfit.normal / self.stage.poses as f64).sqrt() * node.mass)
            .sum();
        Standing {
            bones: self.draft.bones(),
            rms,
            places: rms.hypot(max / LEFT_BEHIND.0).hypot(NEGLIGIBLE_PLACES),
            normals: normals.to_degrees().hypot(NEGLIGIBLE_NORMALS),
        }
    }

    pub(super) fn add_needed_bones(&mut self) -> Result<(), RigError> {
        let least = self.draft.bones();
        let most = (least + MOST_ADDED).min(MOST_BONES).min(self.problem.levels[0].len() / 2);
        self.settle(Settling::Full)?;
        let (mut now, mut has_paid) = (self.standing(), false);
        while now.bones < most && now.rms > GOOD_PLACES {
            let growth = (1.1 * now.rms / GOOD_PLACES).min(2.0);
            self.reach(((now.bones as f64 * growth) as usize + 2).min(most))?;
            self.settle(Settling::Fair)?;
            let before = std::mem::replace(&mut now, self.standing());
            let steepness = before.steepness(&now, |rig| rig.rms);
            has_paid = steepness > if now.rms > GOOD_PLACES { SLOW } else { 0.8 * STEEP };
            if !has_paid {
                return Ok(());
            }
        }
        while now.bones < most && !now.is_flawless() {
            let next = (now.bones + now.bones.div_ceil(3).max(LEAST_STEP)).min(most);
            self.descend_to(super::depth_for(self.problem, next))?;
            let (earlier, before) = (self.draft.clone(), self.standing());
            self.reach(next)?;
            self.rearrange()?;
            now = self.standing();
            // After a step that paid, one that does not may still free bones that were stuck.
            let pays = before.gains_enough_from(&now);
            if !std::mem::replace(&mut has_paid, pays) && !pays {
                // Near an exact fit, a few of the new bones may account for all of the gain.
                if now.rms > GOOD_PLACES / 5.0
                    || before.steepness(&now, |rig| rig.rms) < STEEP / 2.0
                {
                    self.draft = earlier;
                }
                break;
            }
        }
        self.drop_spare_bones(least)
    }

    /// Drops the bones that are not worth having, down to `least`.
    fn drop_spare_bones(&mut self, least: usize) -> Result<(), RigError> {
        let mut step = self.draft.bones().div_ceil(8);
        while let spare @ 1.. = step.min(self.draft.bones() - least) {
            let (earlier, before) = (self.draft.clone(), self.standing());
            let has_shrunk = self.prune(spare);
            self.settle(Settling::Full)?;
            if !has_shrunk || self.standing().gains_enough_from(&before) {
                (self.draft, step) = (earlier, spare / 2);
            }
        }
        Ok(())
    }
}
