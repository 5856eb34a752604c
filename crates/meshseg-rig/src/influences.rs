use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// Weights below this are dropped.
const LEAST_WEIGHT: f64 = 1e-4;
/// Weights are whole multiples of one over this, so they sum to exactly 1 in single precision.
/// Far from the origin, any rounding in that sum would show.
const STEPS: f64 = (1 << 23) as f64;

/// The bones that move one vertex, strongest first. The weights sum to 1; unused places have
/// bone 0 and weight 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Influences {
    /// The bones' numbers.
    pub bones: [u16; 4],
    /// Their weights.
    pub weights: [f32; 4],
}

impl Influences {
    pub(crate) fn only(bone: usize) -> Self {
        Self { bones: [bone as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// The four strongest of some distinct bones, at least one of which has a positive weight.
    pub(crate) fn strongest(pairs: &mut [(usize, f64)]) -> Self {
        pairs.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let kept = pairs.iter().take(4).take_while(|pair| pair.1 >= LEAST_WEIGHT * pairs[0].1);
        let total: f64 = kept.clone().map(|pair| pair.1).sum();
        let mut influences = Self { bones: [0; 4], weights: [0.0; 4] };
        for (place, &(bone, weight)) in kept.enumerate() {
            let share = (weight / total * STEPS) as u32 as f32 / STEPS as f32;
            (influences.bones[place], influences.weights[place]) = (bone as u16, share);
        }
        influences.weights[0] = 1.0 - influences.weights[1..].iter().sum::<f32>();
        influences
    }

    /// Each bone that has a weight, with that weight.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let pairs =
            self.bones.into_iter().zip(self.weights).take_while(|&(_, weight)| weight > 0.0);
        pairs.map(|(bone, weight)| (bone.into(), weight.into()))
    }

    /// The strongest bone.
    #[inline]
    pub fn leader(&self) -> usize {
        self.bones[0].into()
    }

    /// One bone's weight.
    #[inline]
    pub fn weight_of(&self, bone: usize) -> f64 {
        let own = |place: usize| {
            if usize::from(self.bones[place]) == bone { self.weights[place] } else { 0.0 }
        };
        (own(0) + own(1) + own(2) + own(3)).into()
    }

    /// The sum over all bones of the squared difference in weight.
    #[inline]
    pub(crate) fn squared_distance(&self, other: &Self) -> f64 {
        let term = |i: usize| {
            let shared = (0..4)
                .map(|j| if self.bones[i] == other.bones[j] { other.weights[j] } else { 0.0 })
                .sum::<f32>();
            self.weights[i] * (self.weights[i] - 2.0 * shared) + other.weights[i] * other.weights[i]
        };
        (0..4).map(term).sum::<f32>().max(0.0).into()
    }

    /// Where the bones put a point of the rest pose.
    #[inline]
    pub fn skin(&self, bones: &[DAffine3], point: DVec3) -> DVec3 {
        self.iter().map(|(bone, weight)| weight * bones[bone].transform_point3(point)).sum()
    }
}
