//! Poses, as joint angles and as bone transforms.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec3};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::skeleton::{BONE_COUNT, BONES, around};

/// How far the whole body travels along each axis, as a share of the height of its hips.
const TRAVEL: DVec3 = DVec3::new(0.2, 0.1, 0.3);

/// Every degree of freedom, as a place in its range from 0 to 1.
#[derive(Clone, Default)]
pub struct Pose {
    angles: [[f64; 3]; BONE_COUNT],
    travel: [f64; 3],
}

/// Poses from one series of values for each degree of freedom. `series` is given the phase of the
/// freedom in a stride.
fn from_series(count: usize, mut series: impl FnMut(f64) -> Vec<f64>) -> Vec<Pose> {
    let mut poses = vec![Pose::default(); count];
    for axis in 0..3 {
        let lag = axis as f64 / 4.0;
        for (number, bone) in BONES.iter().enumerate() {
            let values = poses.iter_mut().zip(series(bone.phase + lag));
            values.for_each(|(pose, value)| pose.angles[number][axis] = value);
        }
        poses.iter_mut().zip(series(lag)).for_each(|(pose, value)| pose.travel[axis] = value);
    }
    poses
}

/// Unrelated poses. They form a Latin hypercube, so that even a few take every joint through its
/// range.
pub fn scattered(count: usize, rng: &mut impl Rng) -> Vec<Pose> {
    from_series(count, |_| {
        let stratum = |step| (step as f64 + rng.random::<f64>()) / count as f64;
        let mut values: Vec<f64> = (0..count).map(stratum).collect();
        values.shuffle(rng);
        values
    })
}

/// One stride of a trot, whose last pose leads back to its first. Random overtones keep any two
/// joints from moving in lockstep.
pub fn trot(count: usize, rng: &mut impl Rng) -> Vec<Pose> {
    from_series(count, |phase| {
        let overtone_phase: f64 = rng.random();
        let at = |time: f64| {
            0.5 + 0.4 * (TAU * (time - phase)).cos()
                + 0.1 * (TAU * (2.0 * time - overtone_phase)).cos()
        };
        (0..count).map(|step| at(step as f64 / count as f64)).collect()
    })
}

impl Pose {
    /// Each bone's rigid motion from the reference, for a subject with these pivots.
    pub fn transforms(&self, pivots: &[DVec3; BONE_COUNT]) -> [DAffine3; BONE_COUNT] {
        let travel = (DVec3::from_array(self.travel) - 0.5) * TRAVEL * pivots[0].y;
        let mut transforms = [DAffine3::IDENTITY; BONE_COUNT];
        for (number, bone) in BONES.iter().enumerate() {
            let [pitch, yaw, roll] = [0, 1, 2].map(|axis| {
                let [least, greatest] = bone.ranges[axis];
                (least + (greatest - least) * self.angles[number][axis]).to_radians()
            });
            let turn = DMat3::from_rotation_y(yaw)
                * DMat3::from_rotation_z(roll)
                * DMat3::from_rotation_x(pitch);
            let carrier = bone.parent.map_or(DAffine3::from_translation(travel), |p| transforms[p]);
            transforms[number] = carrier * around(pivots[number], turn, pivots[number]);
        }
        transforms
    }
}
