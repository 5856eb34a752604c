//! A node's motion as a blend of the motions of its part and the parts beside it.

use meshseg_linalg::{Blend, MOST_CHOICES, ResidualProducts, add_scaled};

use crate::Evidence;

/// The most motions that blend at a node.
const MOST_BLENDED: usize = 4;

/// Works on one node after another.
pub(super) struct Blender<'a> {
    pub evidence: &'a Evidence,
    /// The residual under each motion on offer, as a record.
    residuals: Vec<f64>,
    /// The squares and place of each: the node's own, then the others from the nearest.
    order: Vec<(f64, usize)>,
}

impl<'a> Blender<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        Self { evidence, residuals: Vec::new(), order: Vec::new() }
    }

    fn residual(&self, choice: usize) -> &[f64] {
        &self.residuals[self.order[choice].1 * self.evidence.record_len()..]
            [..self.evidence.record_len()]
    }

    /// Takes up a node. The first of the `fits` is its own.
    pub fn offer(&mut self, node: usize, fits: &[&[f64]]) -> ResidualProducts {
        self.residuals.resize(fits.len() * self.evidence.record_len(), 0.0);
        self.order.clear();
        for (place, left) in self.residuals.chunks_mut(self.evidence.record_len()).enumerate() {
            self.order.push((self.evidence.write_residual(fits[place], node, left), place));
        }
        self.order[1..].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.order.truncate(MOST_CHOICES);
        let count = self.order.len();
        let residuals: [_; MOST_CHOICES] = std::array::from_fn(|i| self.residual(i.min(count - 1)));
        ResidualProducts::new(&residuals[..count])
    }

    /// The squares that the nearest motion besides its own leaves, and that one's place.
    pub fn nearest_rival(&self) -> Option<(f64, usize)> {
        self.order.get(1).copied()
    }

    /// The best blend that starts from its own motion.
    pub fn with_own(&self, products: &ResidualProducts, is_attached: bool) -> Blend {
        products.blend(0, if is_attached { MOST_BLENDED } else { 1 }, true)
    }

    /// The least squares without its own motion. Weights may be negative here: a motion that its
    /// neighbours lead up to is not a part's own either. Few poses allow only few weights, or any
    /// motion would fit.
    pub fn without_own(&self, products: &ResidualProducts) -> f64 {
        let most = MOST_BLENDED.min(1 + self.evidence.pose_count() as usize);
        products.blend(1, most, false).squares
    }

    /// Writes what a blend leaves into a record, and returns the place and weight of each motion.
    pub fn write_residual(&self, blend: &Blend, left: &mut [f64]) -> [(usize, f64); MOST_CHOICES] {
        let mut used = [(0, 0.0); MOST_CHOICES];
        for (choice, &weight) in blend.weights.iter().enumerate().filter(|(_, w)| **w > 0.0) {
            add_scaled(left, self.residual(choice), weight);
            used[choice] = (self.order[choice].1, weight);
        }
        used
    }
}
