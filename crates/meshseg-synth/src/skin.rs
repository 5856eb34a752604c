//! Skinning weights, and the two ways to blend by them.

use glam::{DAffine3, DQuat, DVec3};

use crate::body;
use crate::skeleton::{BONE_COUNT, BONES, Border};

const MOST_INFLUENCES: usize = 4;

/// A leg's weight fades to nothing over this distance from the mirror plane.
const GROIN_WIDTH: f64 = 0.04;

/// The bones that move one vertex, strongest first. The weights add up to 1.
#[derive(Clone, Copy)]
pub struct Influences {
    bones: [u32; MOST_INFLUENCES],
    weights: [f32; MOST_INFLUENCES],
}

/// Rises smoothly from 0 to 1 as `depth` goes from `-reach` to `reach`.
pub fn ramp(depth: f64, reach: f64) -> f64 {
    if depth.abs() >= reach {
        return f64::from(depth > 0.0);
    }
    let along = 0.5 + 0.5 * depth / reach;
    along * along * (3.0 - 2.0 * along)
}

impl Influences {
    /// The root starts with all the weight, and each bone takes a share of its parent's. So a
    /// joint can move only skin of its own limb, however near another limb is.
    pub fn at(point: DVec3, softness: f64) -> Self {
        let leg_depths = body::leg_depths(point);
        let groin = GROIN_WIDTH / 2.0 * softness.min(1.0);
        let mut weights = [1.0; BONE_COUNT];
        for (number, bone) in BONES.iter().enumerate() {
            let Some(parent) = bone.parent else { continue };
            let reach = bone.blend * softness;
            let share = match bone.border {
                Border::Plane(normal) => ramp((point - bone.pivot).dot(normal), reach),
                Border::Leg(leg) => {
                    ramp(leg_depths[leg], reach)
                        * ramp(point.x * bone.pivot.x.signum() - groin, groin)
                }
            };
            weights[number] = weights[parent] * share;
            weights[parent] -= weights[number];
        }
        Self::strongest_of((0..).zip(weights))
    }

    /// Keeps the largest of some bones' weights; of equal ones, the first.
    pub fn strongest_of(weights: impl Iterator<Item = (u32, f64)>) -> Self {
        let mut strongest = [(0, 0.0); MOST_INFLUENCES];
        for (bone, weight) in weights {
            if let Some(rank) = strongest.iter().position(|&(_, other)| weight > other) {
                strongest[rank..].rotate_right(1);
                strongest[rank] = (bone, weight);
            }
        }
        let total: f64 = strongest.iter().map(|(_, weight)| weight).sum();
        Self {
            bones: strongest.map(|(bone, _)| bone),
            weights: strongest.map(|(_, weight)| (weight / total) as f32),
        }
    }

    pub fn strongest_bone(&self) -> u32 {
        self.bones[0]
    }

    fn shares(&self) -> impl Iterator<Item = (usize, f64)> {
        let all = self.bones.iter().zip(self.weights);
        all.take_while(|&(_, weight)| weight > 0.0).map(|(&bone, w)| (bone as usize, w.into()))
    }

    /// Where a point goes when each bone moves by its transform.
    #[inline]
    pub fn carry(&self, point: DVec3, transforms: &[DAffine3]) -> DVec3 {
        self.shares().map(|(bone, weight)| transforms[bone].transform_point3(point) * weight).sum()
    }

    /// Like [`carry`](Self::carry) for rigid transforms, but joints keep their volume (Kavan,
    /// Collins, Žára and O'Sullivan, 2007).
    pub fn carry_by_dual_quaternions(&self, point: DVec3, transforms: &[DAffine3]) -> DVec3 {
        let zero = DQuat::from_array([0.0; 4]);
        let (mut real, mut dual) = (zero, zero);
        for (bone, weight) in self.shares() {
            let turn = DQuat::from_mat3(&transforms[bone].matrix3);
            let turn = turn * if turn.dot(real) < 0.0 { -weight } else { weight };
            real += turn;
            dual += DQuat::from_vec4(transforms[bone].translation.extend(0.0)) * turn;
        }
        real.normalize() * point + (dual * real.conjugate()).xyz() / real.length_squared()
    }
}
