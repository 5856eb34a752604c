//! The weights step and the bones step against plain sums over vertices.

use glam::{DAffine3, DQuat, DVec3};
use meshseg_mesh::{Frame, Labeling, PoseSet, Surface};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::Influences;
use crate::bones::{BoneSystem, targets};
use crate::frames::UnitFrames;
use crate::homes::Homes;
use crate::levels::{Level, Tracks};
use crate::weights::WeightsStep;

const BONES: usize = 4;
const POSES: usize = 3;
const VERTICES: u32 = 40;

/// A strip of triangles under random weights and bones, with noise.
struct Skinned {
    level: Level,
    tracks: Tracks,
    weights: Vec<Influences>,
    /// Near the bones that made the poses.
    motions: Vec<Vec<DAffine3>>,
}

fn random_point(rng: &mut Pcg64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| rng.random_range(-0.5..0.5)))
}

fn nudged(map: &DAffine3, turn: DVec3, shift: DVec3) -> DAffine3 {
    DAffine3::from_rotation_translation(DQuat::from_scaled_axis(turn), shift) * *map
}

impl Skinned {
    fn new(seed: u64) -> Self {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let rest = Vec::from_iter((0..VERTICES).map(|_| random_point(rng)));
        let mut mix = || {
            Influences::strongest(&mut [0, 1, 2, 3].map(|bone| (bone, rng.random::<f64>().powi(4))))
        };
        let weights = Vec::from_iter(rest.iter().map(|_| mix()));
        let mut bone = || nudged(&DAffine3::IDENTITY, random_point(rng), 0.2 * random_point(rng));
        let motions =
            Vec::from_iter((0..POSES).map(|_| Vec::from_iter((0..BONES).map(|_| bone()))));
        let mut frames = vec![Frame::F64(rest.iter().map(DVec3::to_array).collect())];
        for maps in &motions {
            let posed = rest.iter().zip(&weights).map(|(&point, mix)| mix.skin(maps, point));
            frames.push(Frame::F64(
                posed.map(|p| (p + 0.02 * random_point(rng)).to_array()).collect(),
            ));
        }
        let strip = (2..VERTICES).map(|last| [last - 2, last - 1, last]).collect();
        let poses = PoseSet::new(strip, frames).unwrap();
        let parts = Labeling::from_labels(&Vec::from_iter((2..VERTICES).map(|face| face / 10)));
        let mut level = Level::finest(&poses, &Surface::new(&poses), &parts);
        let frames = UnitFrames::new(&poses, 0, &level.vertices);
        level.points = level.vertices.iter().map(|&vertex| frames.rest.point(vertex)).collect();
        let tracks = Tracks::new(&level, &frames, &Vec::from_iter(0..POSES));
        Self { level, tracks, weights, motions }
    }

    fn squared_error(
        &self,
        node: usize,
        pose: usize,
        weights: [f64; BONES],
        maps: &[DAffine3],
    ) -> f64 {
        let moved = maps
            .iter()
            .zip(weights)
            .map(|(map, w)| w * map.transform_point3(self.level.points[node]));
        let real = DVec3::from_slice(&self.tracks.record(node)[4 + 3 * pose..]);
        self.level.masses[node] * moved.sum::<DVec3>().distance_squared(real)
    }

    fn pose_error(&self, pose: usize, maps: &[DAffine3]) -> f64 {
        let own = |node: usize| self.squared_error(node, pose, dense(&self.weights[node]), maps);
        (0..self.level.len()).map(own).sum()
    }
}

fn dense(influences: &Influences) -> [f64; BONES] {
    std::array::from_fn(|bone| influences.weight_of(bone))
}

/// Every convex mix in steps of a twentieth.
fn simplex() -> impl Iterator<Item = [f64; BONES]> {
    let corners = (0..21 * 21 * 21).map(|n| [n % 21, n / 21 % 21, n / 441]);
    let inside = corners.filter(|[a, b, c]| a + b + c <= 20);
    inside.map(|[a, b, c]| [a, b, c, 20 - a - b - c].map(|steps| f64::from(steps) / 20.0))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn settled_weights_beat_every_mix_on_a_grid(seed: u64, smoothing in 0.0..2e-4, reward in 0.0..2e-3) {
        let case = Skinned::new(seed);
        let (level, homes) = (&case.level, Homes::new(&case.level, BONES));
        let nearby = vec![Vec::from_iter(0..BONES as u16); BONES];
        let step = WeightsStep { level, tracks: &case.tracks, nearby: &nearby, smoothing, homes: &homes, reward };
        let mut weights = vec![Influences::only(0); level.len()];
        (0..300).for_each(|_| weights = step.run(&case.motions, &weights));
        for node in 0..level.len() {
            let cost = |mix: [f64; BONES]| {
                let error: f64 = (0..POSES).map(|pose| case.squared_error(node, pose, mix, &case.motions[pose])).sum();
                let around = level.graph.neighbours(node).iter().map(|&other| dense(&weights[other as usize]));
                let roughness: f64 = around.flat_map(|other| (0..BONES).map(move |bone| (mix[bone] - other[bone]).powi(2))).sum();
                error + smoothing * roughness - 2.0 * reward * level.masses[node] * mix[level.parts[node] as usize]
            };
            let (found, least) = (cost(dense(&weights[node])), simplex().map(cost).fold(f64::INFINITY, f64::min));
            prop_assert!(found < least + 1e-8, "node {node}: {found} against {least}");
        }
    }

    #[test]
    fn bones_end_where_no_nudge_gains_and_report_the_plain_error(seed: u64) {
        let mut case = Skinned::new(seed);
        let system = BoneSystem::new(&case.level, &case.weights, BONES, None);
        let (targets, constant) = targets(&case.level, &case.tracks, &case.weights, BONES);
        let mut reported = constant;
        for (maps, targets) in case.motions.iter_mut().zip(&targets) {
            *maps = system.separate_fits(targets);
            reported += system.improve(maps, targets, 200, 0.0);
        }
        let errors = Vec::from_iter((0..POSES).map(|pose| case.pose_error(pose, &case.motions[pose])));
        prop_assert!((reported - errors.iter().sum::<f64>()).abs() < 1e-12);
        let steps = DVec3::AXES.into_iter().flat_map(|axis| [1e-4 * axis, -1e-4 * axis]);
        for (turn, shift) in steps.flat_map(|step| [(step, DVec3::ZERO), (DVec3::ZERO, step)]) {
            for (pose, bone) in (0..POSES).flat_map(|pose| (0..BONES).map(move |bone| (pose, bone))) {
                let mut maps = case.motions[pose].clone();
                maps[bone] = nudged(&maps[bone], turn, shift);
                prop_assert!(case.pose_error(pose, &maps) > errors[pose]);
            }
        }
    }
}
