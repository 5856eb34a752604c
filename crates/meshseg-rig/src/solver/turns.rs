//! Weights and bones in turn, until little more is gained.

use super::Solver;
use crate::RigError;
use crate::draft::Draft;
use crate::skeleton::Joints;

/// The most turns at a stretch, and the most turns times bones.
const MOST_TURNS: usize = 200;
const TURN_BUDGET: usize = 6000;
/// The prices of a joint's squared gap while pivots still move, over the number of bones.
const LOOSE_JOINTS: [f64; 2] = [0.003, 20.0];
pub(super) const TIGHT_JOINTS: f64 = 1e2;

/// How far to go.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Settling {
    /// Until new bones have found their places.
    New,
    /// Until the error can be guessed.
    Rough,
    /// Until it can be compared with another rig's.
    Fair,
    Full,
    /// Until weights from a coarser level are smooth.
    Refined,
}

impl Settling {
    /// The fewest turns, and the share of the error that a turn must gain for another to follow.
    fn pace(self) -> (usize, f64) {
        match self {
            Self::New => (3, 0.04),
            Self::Rough => (2, 0.04),
            Self::Fair => (3, 0.018),
            Self::Full => (4, 0.004),
            Self::Refined => (1, 0.02),
        }
    }
}

impl Solver<'_> {
    /// One turn, with the joints at this price if there are any.
    pub(super) fn turn(&mut self, are_bones_new: bool, price: f64) -> Result<(), RigError> {
        self.move_weights(are_bones_new)?;
        let joints = self.joints.as_ref().map(|joints| (joints, price));
        self.draft.move_bones(&self.stage, self.problem.settings, joints);
        Ok(())
    }

    /// Where no bone is free, only the weights take turns.
    pub(super) fn weigh(&mut self) -> Result<(), RigError> {
        loop {
            for _ in 0..MOST_TURNS {
                let before = self.draft.errors.places;
                self.move_weights(false)?;
                self.draft.measure(&self.stage);
                if (before - self.draft.errors.places).abs() <= Settling::Full.pace().1 * before {
                    break;
                }
            }
            if self.depth == 0 {
                return Ok(());
            }
            self.descend();
        }
    }

    fn move_weights(&mut self, are_bones_new: bool) -> Result<(), RigError> {
        if !self.go_on() {
            return Err(RigError::Interrupted);
        }
        let settings = self.problem.settings;
        self.stage.prices = self.problem.manners.prices(
            &self.draft.errors,
            self.stage.poses,
            settings.count.aim() / 100.0,
            are_bones_new,
        );
        self.draft.move_weights(&self.stage, settings);
        if self.is_count_final {
            self.constrain_weights();
        }
        Ok(())
    }

    /// Mirrors the weights, and makes every bone count.
    pub(super) fn constrain_weights(&mut self) {
        // Only the finest nodes have exact images.
        if let Some(symmetry) = self.problem.symmetry.as_ref().filter(|_| self.depth == 0) {
            let (images, Draft { weights, is_held, .. }) = (self.draft.images(), &mut self.draft);
            symmetry.mirror_weights(self.stage.level, &images, weights, is_held);
        }
        let settings = self.problem.settings;
        let must_lead = !settings.is_baked() && self.problem.given.is_none();
        self.draft.anchor_idle_bones(&mut self.stage, settings.influences, must_lead);
    }

    /// Takes turns, unless no weight is free to change.
    pub(super) fn settle(&mut self, settling: Settling) -> Result<(), RigError> {
        let (least, enough) = settling.pace();
        let enough = enough / self.problem.manners.effort;
        // Among many bones, a few always gain something.
        let most = (TURN_BUDGET / self.draft.bones()).clamp(2 * least + 2, MOST_TURNS);
        let (most, mut pace) = (if self.draft.is_held.contains(&false) { most } else { 0 }, 0.0);
        for turn in 1..=most {
            self.turn(settling == Settling::New, TIGHT_JOINTS)?;
            let Some(gain) = self.draft.gain else { continue };
            // One turn in which momentum overshoots is no sign of the end.
            pace = f64::max(0.6 * pace, gain.min(3.0 * enough));
            if turn >= least && pace < enough {
                break;
            }
        }
        Ok(())
    }

    /// With `rotation_only`, finds the joints and tightens them, gradually so that pivots can still
    /// find their places.
    pub(super) fn close_joints(&mut self) -> Result<(), RigError> {
        const STEPS: usize = 24;
        if !self.problem.settings.rotation_only {
            return Ok(());
        }
        self.constrain_weights();
        self.joints = Some(match &self.problem.given {
            Some(given) => Joints::of_given(self.problem, given, self.draft.bones()),
            None => Joints::find(self.problem, self.stage.level, &self.draft),
        });
        let [loosest, tightest] = LOOSE_JOINTS.map(|price| price / self.draft.bones() as f64);
        for step in 0..STEPS {
            let last = Some(self.problem).filter(|_| step + 1 == STEPS);
            self.joints
                .iter_mut()
                .filter(|_| self.problem.given.is_none())
                .for_each(|joints| joints.place_pivots(self.stage.level, &self.draft, last));
            self.turn(false, loosest * (tightest / loosest).powf(step as f64 / STEPS as f64))?;
        }
        self.draft.halt();
        self.settle(Settling::Fair)
    }
}
