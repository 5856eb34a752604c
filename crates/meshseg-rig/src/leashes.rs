//! What holds weights to those that a user's skeleton started with.
//!
//! Some joints never move apart in the poses, and then the poses cannot say which is whose. So it is
//! the change in the weights that is kept smooth, and that fades with distance. A seeded weight is
//! too rough to keep, so there only the fading holds: that alone spreads it as heat would.

use crate::Influences;
use crate::given::Given;
use crate::influences::add_weight;
use crate::levels::Level;

/// A change fades over about this share of the diagonal.
const FADING: f64 = 0.15;

/// A node's, in units of one edge's smoothing.
pub(crate) struct Leash {
    pub start: Influences,
    /// What is added to the sum of its neighbours' weights, and to their number.
    pub pulls: Vec<(usize, f64)>,
    pub stiffness: f64,
}

impl Leash {
    /// Draws weights back just so far that each is at least the share `lock` of its start.
    pub fn restrained(&self, free: &Influences, lock: f64, influences: usize) -> Influences {
        let needed = |(bone, start): (usize, f64)| {
            let own = free.weight_of(bone);
            if own < lock * start { (lock * start - own) / (start - own) } else { 0.0 }
        };
        let back = self.start.iter().map(needed).fold(0.0, f64::max);
        Influences::mixed([(&self.start, back), (free, 1.0 - back)], influences)
    }
}

pub(crate) fn leashes(given: &Given, level: &Level) -> Vec<Leash> {
    let vertex = |node: usize| level.nodes[node].vertex as usize;
    let leash = |node: usize| {
        let (start, stiffness) =
            (given.start[vertex(node)], 4.0 * level.nodes[node].area / FADING.powi(2));
        let mut pulls =
            Vec::from_iter(start.iter().map(|(bone, weight)| (bone, weight * stiffness)));
        let others = level
            .graph
            .neighbours(node)
            .iter()
            .filter_map(|&other| given.skeleton.weights_at(vertex(other as usize)));
        for other in others.filter(|_| given.skeleton.weights_at(vertex(node)).is_some()) {
            for (bone, weight) in
                start.iter().chain(other.iter().map(|(bone, weight)| (bone, -weight)))
            {
                add_weight(&mut pulls, bone, weight);
            }
        }
        Leash { start, pulls, stiffness }
    };
    (0..level.len()).map(leash).collect()
}
