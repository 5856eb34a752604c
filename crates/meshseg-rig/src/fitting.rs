//! The course of a fit: learn the weights and skeleton, animate every pose, measure the result.

use glam::{DAffine3, DVec3};
use meshseg_mesh::{Labeling, PoseSet, Surface};
use rayon::prelude::*;

use crate::bones::{BoneSystem, targets};
use crate::frames::{UnitFrame, UnitFrames};
use crate::levels::{Level, Tracks};
use crate::refine::Draft;
use crate::skeleton::Skeleton;
use crate::{Influences, Rig, RigError, RigSettings};

/// Turns of weights and bones at the coarsest level, and at each finer one.
const ROUNDS: usize = 64;
const FINE_ROUNDS: usize = 7;
/// The most poses that weights are learnt from.
const MOST_POSES: usize = 64;
/// The most numbers that the vertices' tracks may hold at once.
const TRACK_BUDGET: usize = 50_000_000;
/// The prices of a joint's squared gap: while pivots still move, and at the end.
const LOOSE_JOINTS: [f64; 2] = [1e-3, 1.0];
const TIGHT_JOINTS: f64 = 1e2;

/// One fit's fixed data.
pub(crate) struct Fitting<'a> {
    poses: &'a PoseSet,
    settings: &'a RigSettings,
    frames: UnitFrames<'a>,
    /// From fine to coarse.
    levels: Vec<Level>,
    bones: usize,
}

impl<'a> Fitting<'a> {
    pub fn new(
        poses: &'a PoseSet,
        surface: &Surface,
        parts: &Labeling,
        settings: &'a RigSettings,
    ) -> Result<Self, RigError> {
        let (bones, subject) = (parts.part_count(), settings.subject);
        let mut finest = Level::finest(poses, surface, parts);
        if bones > finest.len() {
            return Err(RigError::TooFewVertices { bones, vertices: finest.len() });
        }
        let frames = UnitFrames::new(poses, subject, &finest.vertices);
        finest.points = finest.vertices.iter().map(|&vertex| frames.rest.point(vertex)).collect();
        let levels = std::iter::successors(Some(finest), |level| level.coarser(bones)).collect();
        Ok(Self { poses, settings, frames, levels, bones })
    }

    pub fn run(&self, progress: &dyn Fn(f64) -> bool) -> Result<Rig, RigError> {
        // The poses learnt from are bounded by memory, and by the time that many bones take.
        let most = (TRACK_BUDGET / (3 * self.levels[0].len()))
            .min(400_000 / self.bones.pow(2))
            .clamp(12, MOST_POSES);
        let (chosen, nearest) = self.frames.varied(most);
        let (draft, skeleton) = self.learn(&chosen, progress)?;
        let motions = self.animate(&draft, &skeleton, &nearest, progress)?;
        Ok(self.finish(&draft.weights, skeleton, motions))
    }

    fn is_inside(&self, point: DVec3) -> bool {
        self.poses
            .reference(self.settings.subject)
            .winding_number(self.poses.polygons(), self.frames.rest.restore(point))
            .abs()
            > 0.5
    }

    /// Learns the weights and the skeleton from the chosen poses, from coarse to fine.
    fn learn(
        &self,
        chosen: &[usize],
        progress: &dyn Fn(f64) -> bool,
    ) -> Result<(Draft, Skeleton), RigError> {
        let (coarsest, inside) = (self.levels.len() - 1, |point| self.is_inside(point));
        let (mut level, mut tracks) =
            (&self.levels[coarsest], Tracks::new(&self.levels[coarsest], &self.frames, chosen));
        let mut draft = Draft::from_parts(level, &tracks, self.bones);
        let (rounds, fine_rounds) = (ROUNDS, FINE_ROUNDS);
        let (free_rounds, all_rounds) = (
            if self.settings.rotation_only { rounds / 3 } else { rounds },
            rounds + coarsest * fine_rounds,
        );
        let mut skeleton: Option<Skeleton> = None;
        for round in 0..all_rounds {
            if !progress(0.9 * round as f64 / all_rounds as f64) {
                return Err(RigError::Interrupted);
            }
            if !self.settings.keep_parts && round < free_rounds * 2 / 3 {
                draft.relocate_spare_bone(level, &tracks);
            }
            if round >= rounds && (round - rounds) % fine_rounds == 0 {
                draft.refine(level);
                level = &self.levels[coarsest - 1 - (round - rounds) / fine_rounds];
                tracks = Tracks::new(level, &self.frames, chosen);
                draft.move_weights(level, &tracks);
            }
            draft.move_weights(level, &tracks);
            // Joints tighten gradually, so that pivots can still find their places.
            let tightness =
                (round as f64 - free_rounds as f64) / (rounds - free_rounds) as f64 * 1.5;
            if self.settings.rotation_only && (0.0..1.0).contains(&tightness) {
                let skeleton = skeleton
                    .get_or_insert_with(|| Skeleton::new(level, &draft.weights, &draft.poses));
                let last = tightness + 1.5 / (rounds - free_rounds) as f64 >= 1.0;
                skeleton.place_pivots(
                    level,
                    &draft.weights,
                    &draft.poses,
                    if last { &inside } else { &|_| true },
                );
            }
            let price = if tightness < 1.0 {
                LOOSE_JOINTS[0] * (LOOSE_JOINTS[1] / LOOSE_JOINTS[0]).powf(tightness)
            } else {
                TIGHT_JOINTS
            };
            draft.move_bones(level, &tracks, skeleton.as_ref().map(|skeleton| (skeleton, price)));
        }
        draft.halt();
        draft.move_weights(level, &tracks);
        draft.homes.ensure_leading(&mut draft.weights);
        let skeleton = skeleton.unwrap_or_else(|| {
            let mut skeleton = Skeleton::new(level, &draft.weights, &draft.poses);
            skeleton.place_pivots(level, &draft.weights, &draft.poses, &inside);
            skeleton
        });
        Ok((draft, skeleton))
    }

    /// The bones' motions in every pose. `nearest` gives the learnt pose that each is most like.
    fn animate(
        &self,
        draft: &Draft,
        skeleton: &Skeleton,
        nearest: &[usize],
        progress: &dyn Fn(f64) -> bool,
    ) -> Result<Vec<Vec<DAffine3>>, RigError> {
        let (level, all): (_, Vec<usize>) = (&self.levels[0], (0..nearest.len()).collect());
        let joints = self.settings.rotation_only.then_some((skeleton, TIGHT_JOINTS));
        let system = BoneSystem::new(level, &draft.weights, self.bones, joints);
        let close = |mut maps: Vec<DAffine3>| {
            joints.inspect(|_| skeleton.set_gaps(&mut maps, |_, _, _| DVec3::ZERO));
            maps
        };
        let enough = 1e-4 * draft.error / draft.poses.len() as f64;
        let mut motions = Vec::with_capacity(all.len());
        for batch in all.chunks(32) {
            if !progress(0.9 + 0.1 * motions.len() as f64 / all.len() as f64) {
                return Err(RigError::Interrupted);
            }
            let (targets, _) = targets(
                level,
                &Tracks::new(level, &self.frames, batch),
                &draft.weights,
                self.bones,
            );
            motions.par_extend(batch.par_iter().zip(&targets).map(|(&pose, targets)| {
                let (like, fresh) =
                    (draft.poses[nearest[pose]].clone(), close(system.separate_fits(targets)));
                let mut maps =
                    if system.residuals(&like, targets).1 < system.residuals(&fresh, targets).1 {
                        like
                    } else {
                        fresh
                    };
                system.improve(&mut maps, targets, 40, enough);
                close(maps)
            }));
        }
        Ok(motions)
    }

    /// Returns to the input's units and vertices, and measures the errors there.
    fn finish(
        &self,
        weights: &[Influences],
        skeleton: Skeleton,
        motions: Vec<Vec<DAffine3>>,
    ) -> Rig {
        let (subject, rest, node_of) = (
            &self.poses.subjects()[self.settings.subject],
            &self.frames.rest,
            &self.levels[0].node_of,
        );
        let root = Influences::only(skeleton.parents.iter().position(Option::is_none).unwrap_or(0));
        let influences: Vec<Influences> =
            node_of.iter().map(|&node| *weights.get(node as usize).unwrap_or(&root)).collect();
        let used: Vec<u32> = (0..node_of.len() as u32)
            .filter(|&vertex| node_of[vertex as usize] != u32::MAX)
            .collect();
        let measure = |(maps, pose): (&Vec<DAffine3>, &UnitFrame)| {
            let squared = |&vertex: &u32| {
                influences[vertex as usize]
                    .skin(maps, rest.point(vertex))
                    .distance_squared(pose.point(vertex))
            };
            let (sum, most) = used
                .iter()
                .map(squared)
                .fold((0.0, 0.0), |(sum, most), error| (sum + error, error.max(most)));
            (100.0 * (sum / used.len() as f64).sqrt(), 100.0 * most.sqrt())
        };
        let (mut frame_errors, largest): (Vec<f64>, Vec<f64>) =
            motions.par_iter().zip(&self.frames.poses).map(measure).unzip();
        let restored = motions
            .iter()
            .zip(&self.frames.poses)
            .map(|(maps, pose)| maps.iter().map(|map| pose.restore_motion(rest, map)).collect());
        let (mut frames, mut transforms): (_, Vec<_>) = (subject.poses.clone(), restored.collect());
        let place = frames.partition_point(|&frame| frame < subject.reference);
        frames.insert(place, subject.reference);
        transforms.insert(place, vec![DAffine3::IDENTITY; self.bones]);
        frame_errors.insert(place, 0.0);
        Rig {
            rms_error: (frame_errors.iter().map(|error| error * error).sum::<f64>()
                / subject.poses.len() as f64)
                .sqrt(),
            max_error: largest.into_iter().fold(0.0, f64::max),
            pivots: skeleton.pivots.iter().map(|&pivot| rest.restore(pivot)).collect(),
            parents: skeleton.parents,
            influences,
            frames,
            transforms,
            frame_errors,
        }
    }
}
