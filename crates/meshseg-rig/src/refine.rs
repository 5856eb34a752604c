//! Weights and bones in turn.
//!
//! The objective is log(error) + μ·log(roughness): weights 1% smoother are worth μ% more squared
//! error. That needs no scale, so one setting serves any mesh and motion.

use glam::DAffine3;
use rayon::prelude::*;

use crate::Influences;
use crate::bones::{BoneSystem, targets};
use crate::homes::Homes;
use crate::levels::{Level, Tracks};
use crate::skeleton::Skeleton;
use crate::weights::{WeightsStep, nearby_bones, roughness};

/// μ.
const SMOOTHNESS: f64 = 0.22;
/// The reward for a bone's weight at home, as a share of the mean squared error.
const HOME_REWARD: f64 = 0.5;
const MOST_MOMENTUM: f64 = 0.9;
/// Errors below this, per pose at unit size, are rounding.
const LEAST_ERROR: f64 = 1e-12;

/// A rig in the making, at one level.
pub(crate) struct Draft {
    pub weights: Vec<Influences>,
    /// The bones' motions in each pose that is learnt from.
    pub poses: Vec<Vec<DAffine3>>,
    /// Where the motions were heading, for the weights to get there first.
    ahead: Vec<Vec<DAffine3>>,
    momentum: f64,
    pub error: f64,
    pub homes: Homes,
    roughness: f64,
}

impl Draft {
    /// Each bone as the rigid motion of its part.
    pub fn from_parts(level: &Level, tracks: &Tracks, bones: usize) -> Self {
        let mut weights: Vec<Influences> =
            level.parts.iter().map(|&part| Influences::only(part as usize)).collect();
        let homes = Homes::new(level, bones);
        homes.ensure_leading(&mut weights);
        let system = BoneSystem::new(level, &weights, bones, None);
        let poses: Vec<_> = targets(level, tracks, &weights, bones)
            .0
            .par_iter()
            .map(|targets| system.separate_fits(targets))
            .collect();
        let mut draft = Self {
            weights,
            ahead: poses.clone(),
            poses,
            momentum: 0.0,
            homes,
            error: f64::INFINITY,
            roughness: 1.0,
        };
        draft.move_bones(level, tracks, None);
        draft
    }

    fn objective(&self) -> f64 {
        self.error.ln() + SMOOTHNESS * self.roughness.ln()
    }

    /// Carries the weights over from `coarse` to the level above it.
    pub fn refine(&mut self, coarse: &Level) {
        self.weights = coarse.node_of.iter().map(|&node| self.weights[node as usize]).collect();
        self.homes.of_nodes =
            coarse.node_of.iter().map(|&node| self.homes.of_nodes[node as usize]).collect();
        self.halt();
    }

    /// Finds a better home for a bone that is of no use where it is, if there is such a bone.
    pub fn relocate_spare_bone(&mut self, level: &Level, tracks: &Tracks) {
        let Some(bone) = self.homes.misplaced() else { return };
        let error = |node: usize| -> f64 {
            let (places, _) = tracks.record(node)[4..].as_chunks::<3>();
            let predicted =
                self.poses.iter().map(|maps| self.weights[node].skin(maps, level.points[node]));
            predicted.zip(places).map(|(point, &place)| point.distance_squared(place.into())).sum()
        };
        let errors: Vec<f64> = (0..level.len()).into_par_iter().map(error).collect();
        if let Some(donor) = self.homes.relocate(bone, level, &mut self.weights, &errors) {
            self.poses.iter_mut().for_each(|maps| maps[bone] = maps[donor]);
            self.halt();
        }
    }

    /// Forgets where the motions were heading.
    pub fn halt(&mut self) {
        (self.ahead, self.momentum) = (self.poses.clone(), 0.0);
    }

    pub fn move_weights(&mut self, level: &Level, tracks: &Tracks) {
        let bones = self.poses[0].len();
        let nearby = nearby_bones(level, &self.weights, bones);
        let smoothing = SMOOTHNESS * self.error / self.roughness;
        self.weights = WeightsStep {
            level,
            tracks,
            nearby: &nearby,
            smoothing,
            homes: &self.homes,
            reward: HOME_REWARD * self.error,
        }
        .run(&self.ahead, &self.weights);
        self.homes.adapt(&self.weights);
    }

    /// `joints` holds the bones together, at a price for each squared gap.
    pub fn move_bones(&mut self, level: &Level, tracks: &Tracks, joints: Option<(&Skeleton, f64)>) {
        let (bones, before, earlier) = (self.poses[0].len(), self.objective(), self.poses.clone());
        let system = BoneSystem::new(level, &self.weights, bones, joints);
        let (targets, constant) = targets(level, tracks, &self.weights, bones);
        let errors: Vec<f64> = self
            .poses
            .par_iter_mut()
            .zip(&targets)
            .map(|(maps, targets)| system.improve(maps, targets, 1, 0.0))
            .collect();
        self.error = (constant + errors.iter().sum::<f64>()).max(LEAST_ERROR * tracks.poses as f64);
        self.roughness = roughness(level, &self.weights).max(1.0);

        // Taking turns creeps along a valley; momentum gathers speed there, and is lost on a climb.
        self.momentum = if self.objective() < before {
            (0.5 + self.momentum / 2.0).min(MOST_MOMENTUM)
        } else {
            0.0
        };
        let onward = |(now, then): (&DAffine3, &DAffine3)| DAffine3 {
            matrix3: now.matrix3 + (now.matrix3 - then.matrix3) * self.momentum,
            translation: now.translation + (now.translation - then.translation) * self.momentum,
        };
        self.ahead = self
            .poses
            .iter()
            .zip(&earlier)
            .map(|(now, then)| now.iter().zip(then).map(onward).collect())
            .collect();
        tracing::debug!(
            nodes = level.len(),
            error = (self.error / tracks.poses as f64).sqrt(),
            roughness = self.roughness,
            momentum = self.momentum
        );
    }
}
