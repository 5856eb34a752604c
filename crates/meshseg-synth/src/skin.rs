//! Skinning weights, and linear blend skinning.

use glam::{DAffine3, DVec3};

use crate::body;
use crate::skeleton::{BONE_COUNT, BONES, Border};

const MOST_INFLUENCES: usize = 4;

/// A leg's weight fades to nothing over this distance from the mirror plane.
const GROIN_WIDTH: f64 = 0.04;

/// The bones that move one vertex, strongest first. The weights add up to 1.
#[derive(Clone, Copy)]
pub struct Influences {
    bones: [u8; MOST_INFLUENCES],
    weights: [f32; MOST_INFLUENCES],
}

/// Rises smoothly from 0 to 1 as `depth` goes from `-reach` to `reach`.
fn ramp(depth: f64, reach: f64) -> f64 {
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
        let mut order: [usize; BONE_COUNT] = std::array::from_fn(|bone| bone);
        order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let strongest: [usize; MOST_INFLUENCES] = std::array::from_fn(|rank| order[rank]);
        let total: f64 = strongest.iter().map(|&bone| weights[bone]).sum();
        Self {
            bones: strongest.map(|bone| bone as u8),
            weights: strongest.map(|bone| (weights[bone] / total) as f32),
        }
    }

    pub fn strongest_bone(&self) -> u8 {
        self.bones[0]
    }

    /// Where a point goes when each bone moves by its transform.
    #[inline]
    pub fn carry(&self, point: DVec3, transforms: &[DAffine3; BONE_COUNT]) -> DVec3 {
        let mut moved = DVec3::ZERO;
        for (&bone, &weight) in self.bones.iter().zip(&self.weights) {
            if weight == 0.0 {
                break;
            }
            moved += transforms[usize::from(bone)].transform_point3(point) * f64::from(weight);
        }
        moved
    }
}
