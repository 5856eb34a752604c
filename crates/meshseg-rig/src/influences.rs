use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// The most bones that can weigh on a vertex.
pub const MOST_INFLUENCES: usize = 8;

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
    pub bones: [u16; MOST_INFLUENCES],
    /// Their weights.
    pub weights: [f32; MOST_INFLUENCES],
}

/// Adds to a bone's weight in a list that has each bone once.
pub(crate) fn add_weight(pairs: &mut Vec<(usize, f64)>, bone: usize, weight: f64) {
    match pairs.iter_mut().find(|pair| pair.0 == bone) {
        Some(pair) => pair.1 += weight,
        None => pairs.push((bone, weight)),
    }
}

impl Influences {
    const NONE: Self = Self { bones: [0; MOST_INFLUENCES], weights: [0.0; MOST_INFLUENCES] };

    pub(crate) fn only(bone: usize) -> Self {
        let mut only = Self::NONE;
        (only.bones[0], only.weights[0]) = (bone as u16, 1.0);
        only
    }

    /// The strongest of some distinct bones, at least one of which has a positive weight.
    pub(crate) fn strongest(pairs: &mut [(usize, f64)]) -> Self {
        pairs.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let kept = pairs.iter().take(MOST_INFLUENCES);
        let kept = kept.take_while(|pair| pair.1 >= LEAST_WEIGHT * pairs[0].1);
        let steps = STEPS / kept.clone().map(|pair| pair.1).sum::<f64>();
        let mut influences = Self::NONE;
        for (place, &(bone, weight)) in kept.enumerate() {
            let share = (weight * steps) as u32 as f32 / STEPS as f32;
            (influences.bones[place], influences.weights[place]) = (bone as u16, share);
        }
        influences.weights[0] = 1.0 - influences.weights[1..].iter().sum::<f32>();
        influences
    }

    /// Up to eight bones with their weights, as they are; nothing if none has any.
    pub fn of(pairs: impl IntoIterator<Item = (u16, f32)>) -> Option<Self> {
        let (mut pairs, mut own) =
            (Vec::from_iter(pairs.into_iter().filter(|pair| pair.1 != 0.0)), Self::NONE);
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        pairs
            .iter()
            .zip(0..MOST_INFLUENCES)
            .for_each(|(&pair, at)| (own.bones[at], own.weights[at]) = pair);
        (!pairs.is_empty()).then_some(own)
    }

    /// A weighted mean of some vertices' weights, cut down to the `most` strongest.
    pub fn mixed<'a>(parts: impl IntoIterator<Item = (&'a Self, f64)>, most: usize) -> Self {
        let mut pairs: Vec<(usize, f64)> = Vec::new();
        for (bone, weight) in parts
            .into_iter()
            .flat_map(|(own, share)| own.iter().map(move |pair| (pair.0, pair.1 * share)))
        {
            add_weight(&mut pairs, bone, weight);
        }
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        pairs.truncate(most);
        Self::strongest(&mut pairs)
    }

    /// The same weights on other bones. Those that get the same bone add up.
    pub(crate) fn renamed(&self, name: impl Fn(usize) -> usize) -> Self {
        let (mut pairs, mut count) = ([(0, 0.0); MOST_INFLUENCES], 0);
        for (bone, weight) in self.iter().map(|(bone, weight)| (name(bone), weight)) {
            let place = pairs[..count].iter().position(|pair| pair.0 == bone).unwrap_or(count);
            pairs[place] = (bone, pairs[place].1 + weight);
            count = count.max(place + 1);
        }
        Self::strongest(&mut pairs[..count])
    }

    /// Each bone that has a weight, with that weight.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let pairs = self.bones.iter().zip(&self.weights).take_while(|&(_, &weight)| weight > 0.0);
        pairs.map(|(&bone, &weight)| (bone.into(), weight.into()))
    }

    /// The strongest bone.
    #[inline]
    pub fn leader(&self) -> usize {
        self.bones[0].into()
    }

    /// One bone's weight.
    #[inline]
    pub fn weight_of(&self, bone: usize) -> f64 {
        let each = self.bones.iter().zip(self.weights);
        each.map(|(&own, weight)| if own == bone as u16 { weight } else { 0.0 }).sum::<f32>().into()
    }

    /// The sum over all bones of the squared difference in weight.
    #[inline]
    pub(crate) fn squared_distance(&self, other: &Self) -> f64 {
        let mut terms = [0.0; MOST_INFLUENCES];
        for (&bone, &weight) in
            self.bones.iter().zip(&self.weights).take_while(|pair| *pair.1 > 0.0)
        {
            for i in 0..MOST_INFLUENCES {
                terms[i] += if other.bones[i] == bone { weight } else { 0.0 };
            }
        }
        let term = |i: usize| {
            self.weights[i] * self.weights[i]
                + other.weights[i] * (other.weights[i] - 2.0 * terms[i])
        };
        let terms: [f32; 4] = std::array::from_fn(|i| term(i) + term(i + 4));
        ((terms[0] + terms[1]) + (terms[2] + terms[3])).max(0.0).into()
    }

    /// The weighted mean of the bones' maps.
    #[inline]
    pub fn blend(&self, bones: &[DAffine3]) -> DAffine3 {
        self.iter().fold(DAffine3::ZERO, |sum, (bone, weight)| DAffine3 {
            matrix3: sum.matrix3 + bones[bone].matrix3 * weight,
            translation: sum.translation + bones[bone].translation * weight,
        })
    }

    /// Where the bones put a point of the rest pose.
    #[inline]
    pub fn skin(&self, bones: &[DAffine3], point: DVec3) -> DVec3 {
        self.blend(bones).transform_point3(point)
    }
}
