//! Which limbs are on the left or the right, and which mirror each other.

use glam::DVec3;
use meshseg_mesh::{Plane, spread};

use super::Joints;
use super::regions::{Regions, Spread};
use crate::draft::Draft;
use crate::levels::Level;
use crate::problem::Problem;

/// The most limbs that are searched for pairs, where no mirror is given.
const MOST_PAIRED: usize = 1024;
/// A limb is on one side if its mean height over the plane is this share of its mean distance from it.
const ONE_SIDED: f64 = 0.75;
/// Two limbs are a pair if one's centre reflects to within this share of their radius of the other's.
const PAIRED: f64 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Side {
    Left,
    Middle,
    Right,
}

/// Here a bone stands for all that it carries.
pub(super) struct Sides {
    pub plane: Plane,
    pub of_bones: Vec<Side>,
    pub carried: Vec<Spread>,
    /// Each bone's image, if the rig was fitted with a mirror.
    given: Option<Vec<usize>>,
}

/// Of the planes through the centre and across an axis, the one that the surface best reflects in.
fn likely_plane(level: &Level) -> Plane {
    let area: f64 = level.nodes.iter().map(|node| node.area + f64::MIN_POSITIVE).sum();
    let point = level.nodes.iter().map(|node| node.point * node.area).sum::<DVec3>() / area;
    let numbers = Vec::from_iter(0..level.len() as u32);
    let [probes, others] = [128, 2048].map(|most| {
        Vec::from_iter(spread(&numbers, most).iter().map(|&at| level.nodes[at as usize].point))
    });
    let mismatch = |plane: &Plane| {
        let gap = |&probe: &DVec3| {
            others
                .iter()
                .map(|other| other.distance_squared(plane.reflect(probe)))
                .fold(f64::INFINITY, f64::min)
        };
        // A flat mesh is its own image in its own plane, which is no left and right.
        let width: f64 = probes.iter().map(|&probe| plane.height(probe).abs()).sum();
        (probes.iter().map(gap).map(f64::sqrt).sum::<f64>() + 1e-9) / width
    };
    let tried =
        DVec3::AXES.map(|normal| Plane { normal, point }).map(|plane| (mismatch(&plane), plane));
    tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(tried[0]).1
}

impl Sides {
    pub fn new(problem: &Problem, joints: &Joints, regions: &Regions, draft: &Draft) -> Self {
        let given = problem.symmetry.as_ref().map(|symmetry| symmetry.plane);
        let plane =
            given.unwrap_or_else(|| likely_plane(&problem.levels[problem.levels.len() - 1]));
        let (mut carried, mut distances) = (regions.of_bones.clone(), vec![0.0; draft.bones()]);
        for (node, own) in problem.levels[0].nodes.iter().zip(&draft.weights) {
            distances[own.leader()] += node.area * plane.height(node.point).abs();
        }
        for (child, parent) in joints.each().rev() {
            (carried[parent], distances[parent]) =
                (carried[parent] + carried[child], distances[parent] + distances[child]);
        }
        let side = |bone: usize| {
            let lean =
                plane.height(carried[bone].centre()) * carried[bone].weight / distances[bone];
            let is_sided = if given.is_some() {
                draft.roles[bone].image != bone
            } else {
                lean.abs() > ONE_SIDED
            };
            match (is_sided, lean > 0.0) {
                (false, _) => Side::Middle,
                (true, true) => Side::Left,
                (true, false) => Side::Right,
            }
        };
        Self {
            plane,
            of_bones: (0..draft.bones()).map(side).collect(),
            carried,
            given: given.map(|_| draft.images()),
        }
    }

    /// For each bone, its mirror image, if both are among the `limbs`.
    pub fn pairs(&self, limbs: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
        let limbs = Vec::from_iter(limbs.filter(|&bone| self.of_bones[bone] != Side::Middle));
        let nearest = |bone: usize| {
            if let Some(images) = &self.given {
                return Some(images[bone]);
            }
            let own = self.carried[bone];
            let gap = |other: usize| {
                self.carried[other].centre().distance(self.plane.reflect(own.centre()))
            };
            let opposite =
                limbs.iter().copied().filter(|&other| self.of_bones[other] != self.of_bones[bone]);
            let nearest = opposite.take(MOST_PAIRED).min_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
            (gap(nearest) < PAIRED * own.radius().min(self.carried[nearest].radius()))
                .then_some(nearest)
        };
        let mut images = vec![None; self.of_bones.len()];
        limbs.iter().for_each(|&bone| images[bone] = nearest(bone));
        (0..images.len())
            .map(|bone| images[bone].filter(|&image| images[image] == Some(bone)))
            .collect()
    }

    pub fn is_mirrored(&self) -> bool {
        self.given.is_some()
    }
}
