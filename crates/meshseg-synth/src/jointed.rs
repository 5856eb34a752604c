//! Any skinned mesh on a tree of ball joints, in random poses.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use meshseg_mesh::{Polygons, PoseSet};
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::KnownParts;
use crate::frames::noisy_frames;
use crate::skeleton::around;
use crate::skin::Influences;

/// The angle about z of a joint that bends in one pose only.
const SINGLE_BEND_DEGREES: f64 = 60.0;

pub struct Jointed {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    pub skin: Vec<Influences>,
    /// Parents come before their children. A root stays where it is.
    pub parents: Vec<Option<usize>>,
    pub pivots: Vec<DVec3>,
}

pub struct Posing {
    pub poses: usize,
    /// The bound on each coordinate of a joint's rotation vector.
    pub degrees: f64,
    pub bends_once: Option<usize>,
    pub blend: fn(&Influences, DVec3, &[DAffine3]) -> DVec3,
    pub noise: f64,
    pub seed: u64,
}

impl Jointed {
    pub fn posed(self, posing: &Posing) -> KnownParts {
        if let Some(part) = posing.bends_once {
            assert!(matches!(self.parents.get(part), Some(Some(_))), "part {part} has no joint");
        }
        let mut rng = Pcg64Mcg::seed_from_u64(posing.seed);
        let transforms: Vec<_> =
            (0..posing.poses).map(|pose| self.transforms(posing, pose, &mut rng)).collect();
        let posed = |pose: usize| {
            let (skinned, transforms) = (self.points.iter().zip(&self.skin), &transforms[pose]);
            skinned.map(move |(&point, skin)| (posing.blend)(skin, point, transforms))
        };
        let frames = noisy_frames(&self.points, posing.poses, posed, posing.noise, &mut rng);
        let true_part = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|vertex| self.skin[vertex as usize].strongest_bone());
            (a == b && b == c).then_some(a)
        };
        KnownParts {
            poses: PoseSet::new(Polygons::from_triangles(&self.triangles), frames)
                .expect("the spec's numbers are finite"),
            true_parts: self.triangles.iter().map(true_part).collect(),
            pivots: self.pivots.iter().map(DVec3::to_array).collect(),
            parents: self.parents,
        }
    }

    fn transforms(&self, posing: &Posing, pose: usize, rng: &mut impl Rng) -> Vec<DAffine3> {
        let mut transforms = vec![DAffine3::IDENTITY; self.parents.len()];
        for (bone, &pivot) in self.pivots.iter().enumerate() {
            let Some(parent) = self.parents[bone] else { continue };
            let random = DVec3::from_array([(); 3].map(|()| rng.random_range(-1.0..1.0)));
            let degrees = match posing.bends_once == Some(bone) {
                false => random * posing.degrees,
                true if pose == posing.poses / 2 => DVec3::Z * SINGLE_BEND_DEGREES,
                true => DVec3::ZERO,
            };
            let turn = DMat3::from_quat(DQuat::from_scaled_axis(degrees.map(f64::to_radians)));
            transforms[bone] = transforms[parent] * around(pivot, turn, pivot);
        }
        transforms
    }
}
