//! The weights step and the bones step against plain sums over vertices.

use glam::{DAffine3, DQuat, DVec3};
use meshseg_mesh::{Frame, Labeling, PoseSet, Surface};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::bones::{BoneSystem, Freedom, targets};
use crate::manners::Prices;
use crate::problem::Problem;
use crate::stage::{Lesson, Stage};
use crate::weights::WeightsStep;
use crate::{Influences, RigSettings, Start};

const BONES: usize = 4;
const POSES: usize = 3;
const VERTICES: u32 = 40;

/// A strip of triangles under random weights and bones, with noise.
struct Skinned {
    poses: PoseSet,
    parts: Labeling,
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
        let parts = Labeling::from_labels(&Vec::from_iter((2..VERTICES).map(|face| face / 10)));
        Self { poses: PoseSet::new(strip, frames).unwrap(), parts, weights, motions }
    }

    fn problem(&self) -> Problem<'_> {
        let parts = &self.parts;
        let surface = Surface::new(&self.poses);
        Problem::new(&self.poses, &surface, Start::Parts(parts), &RigSettings::DEFAULT).unwrap()
    }
}

fn stage<'a>(problem: &'a Problem, prices: Prices) -> Stage<'a> {
    let lesson = |(pose, &frame)| Lesson { pose, frame, normals: problem.normals(&frame) };
    let lessons = Vec::from_iter(problem.frames.poses.iter().enumerate().map(lesson));
    let mut stage = Stage::new(problem, &problem.levels[0], &lessons);
    stage.prices = prices;
    stage
}

/// What a node costs in one pose: blended, and under each of its bones alone.
fn plain_cost(
    stage: &Stage,
    node: usize,
    pose: usize,
    mix: [f64; BONES],
    maps: &[DAffine3],
) -> f64 {
    let (rest, (place, normal)) = (&stage.level.nodes[node], stage.records(node));
    let [place, normal] = [place, normal].map(|record| DVec3::from_slice(&record[4 + 3 * pose..]));
    let cost = |mix: [f64; BONES]| {
        let each = || maps.iter().zip(mix);
        let moved: DVec3 = each().map(|(map, w)| w * map.transform_point3(rest.point)).sum();
        let turned: DVec3 = each().map(|(map, w)| w * map.transform_vector3(rest.normal)).sum();
        moved.distance_squared(place) + stage.prices.shading * turned.distance_squared(normal)
    };
    let alone = (0..BONES).map(|bone| mix[bone] * cost(dense(&Influences::only(bone))));
    rest.mass * (cost(mix) + stage.prices.tameness * alone.sum::<f64>())
}

fn any_prices() -> impl Strategy<Value = Prices> {
    (0.0..1e-3, 0.0..0.03).prop_map(|(shading, tameness)| Prices { shading, tameness })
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
    fn settled_weights_beat_every_mix_on_a_grid(
        seed: u64, prices in any_prices(), smoothing in 0.0..2e-4, home_reward in 0.0..2e-3,
    ) {
        let case = Skinned::new(seed);
        let problem = case.problem();
        let (stage, level) = (&stage(&problem, prices), &problem.levels[0]);
        let (nearby, is_held) = (&vec![Vec::from_iter(0..BONES as u16); BONES], &vec![false; level.len()]);
        let step = WeightsStep { stage, influences: BONES, nearby, glances: BONES, turn: 0, smoothing, home_reward, is_held, images: None };
        let mut weights = vec![Influences::only(0); level.len()];
        (0..300).for_each(|_| weights = step.run(&case.motions, &weights));
        for (node, own) in level.nodes.iter().enumerate().step_by(3) {
            let cost = |mix: [f64; BONES]| {
                let error: f64 = (0..POSES).map(|pose| plain_cost(stage, node, pose, mix, &case.motions[pose])).sum();
                let around = level.graph.neighbours(node).iter().map(|&other| dense(&weights[other as usize]));
                let roughness: f64 = around.flat_map(|other| (0..BONES).map(move |bone| (mix[bone] - other[bone]).powi(2))).sum();
                error + smoothing * roughness - 2.0 * home_reward * own.mass * mix[own.part as usize]
            };
            let (found, least) = (cost(dense(&weights[node])), simplex().map(cost).fold(f64::INFINITY, f64::min));
            prop_assert!(found < least + 1e-8, "node {node}: {found} against {least}");
        }
    }

    #[test]
    fn bones_end_where_no_nudge_gains_and_report_the_plain_cost(seed: u64, prices in any_prices(), together: bool) {
        let case = Skinned::new(seed);
        let problem = case.problem();
        let (stage, freedoms) = (&stage(&problem, prices), [Freedom::Rigid; BONES]);
        let system = BoneSystem::new(stage, &case.weights, &freedoms).tamed(prices.tameness);
        let system = if together { system.together(None) } else { system };
        let (targets, mut reported) = targets(stage, &case.weights, BONES);
        let mut motions = Vec::from_iter(targets.iter().map(|own| system.separate_fits(own, &[DAffine3::IDENTITY; BONES])));
        for (maps, targets) in motions.iter_mut().zip(&targets) {
            reported += system.improve(maps, targets, 2000, 0.0);
        }
        let cost = |pose: usize, maps: &[DAffine3]| -> f64 {
            case.weights.iter().enumerate().map(|(node, own)| plain_cost(stage, node, pose, dense(own), maps)).sum()
        };
        let costs = Vec::from_iter((0..POSES).map(|pose| cost(pose, &motions[pose])));
        prop_assert!(((1.0 + prices.tameness) * reported - costs.iter().sum::<f64>()).abs() < 1e-12);
        let steps = DVec3::AXES.into_iter().flat_map(|axis| [1e-4 * axis, -1e-4 * axis]);
        for (turn, shift) in steps.flat_map(|step| [(step, DVec3::ZERO), (DVec3::ZERO, step)]) {
            for (pose, bone) in (0..POSES).flat_map(|pose| (0..BONES).map(move |bone| (pose, bone))) {
                let mut maps = motions[pose].clone();
                maps[bone] = nudged(&maps[bone], turn, shift);
                prop_assert!(cost(pose, &maps) > costs[pose]);
            }
        }
    }
}
