//! Keeping every bone the strongest on some region.
//!
//! Left alone, bones fade to faint weights and wild motion, which fits a little better and is
//! useless to an animator. So each has a home, at first its part, and its weight there is rewarded.

use crate::Influences;
use crate::levels::Level;

/// Every bone should lead at least this share of what it would if all led equally.
const LEAST_SHARE: f64 = 0.05;
/// The size of a new home, in the same terms.
const NEW_SHARE: f64 = 0.1;
/// A bone that needs this many times the usual reward is of no use where it is.
const MISPLACED: f64 = 1.5;
/// What a relocated bone pays for weight away from home, as a multiple of the usual reward.
const TOLL: f64 = 4.0;
/// How far ahead of the next a leader must be, so that rounding cannot undo it.
const MARGIN: f32 = 1.02;

fn is_clear(influences: &Influences) -> bool {
    influences.weights[0] >= MARGIN * influences.weights[1]
}

pub(crate) struct Homes {
    /// The bone whose home each node is.
    pub of_nodes: Vec<u32>,
    /// For each bone, how many times the usual reward it gets.
    loyalties: Vec<f64>,
    relocated: Vec<bool>,
}

impl Homes {
    pub fn new(level: &Level, bones: usize) -> Self {
        Self {
            of_nodes: level.parts.clone(),
            loyalties: vec![1.0; bones],
            relocated: vec![false; bones],
        }
    }

    /// The reward for a bone's weight on a node, as a multiple of the usual. A relocated bone starts
    /// as another's twin, and would mix with it just to follow noise; so abroad it must pay its way.
    #[inline]
    pub fn favour(&self, bone: usize, home: usize) -> f64 {
        if bone == home { self.loyalties[bone] } else { -TOLL * f64::from(self.relocated[bone]) }
    }

    fn lead_counts(&self, weights: &[Influences]) -> Vec<usize> {
        let mut counts = vec![0; self.loyalties.len()];
        weights
            .iter()
            .filter(|influences| is_clear(influences))
            .for_each(|influences| counts[influences.leader()] += 1);
        counts
    }

    fn nodes_in(&self, share: f64) -> usize {
        (share * self.of_nodes.len() as f64 / self.loyalties.len() as f64) as usize
    }

    /// Raises the loyalty of each bone that leads too little, and lets the others' sink back to 1.
    pub fn adapt(&mut self, weights: &[Influences]) {
        let mut sizes = vec![0; self.loyalties.len()];
        self.of_nodes.iter().for_each(|&bone| sizes[bone as usize] += 1);
        let (usual, counts) = (self.nodes_in(LEAST_SHARE), self.lead_counts(weights));
        for ((loyalty, size), count) in self.loyalties.iter_mut().zip(sizes).zip(counts) {
            let factor = if count < usual.min(size / 4).max(1) { 1.3 } else { 0.97 };
            *loyalty = (*loyalty * factor).clamp(1.0, 1e6);
        }
    }

    /// The bone that is least at home, if any is misplaced.
    pub fn misplaced(&self) -> Option<usize> {
        let loyalties =
            self.loyalties.iter().enumerate().filter(|&(_, &loyalty)| loyalty > MISPLACED);
        loyalties.max_by(|a, b| a.1.total_cmp(b.1)).map(|(bone, _)| bone)
    }

    /// A new home for a bone: a patch that another bone leads and can spare, that fits badly, and
    /// whose border is short, as at the end of a finger.
    fn vacancy(
        &self,
        bone: usize,
        level: &Level,
        weights: &[Influences],
        errors: &[f64],
    ) -> Option<Vec<u32>> {
        let (size, counts) = (self.nodes_in(NEW_SHARE).max(1), self.lead_counts(weights));
        let mut last_seed = vec![usize::MAX; weights.len()];
        let spared = |&seed: &usize| {
            let (leader, weight) = (weights[seed].leader(), weights[seed].weights[0]);
            leader != bone && weight > 0.7 && counts[leader] > 3 * size
        };
        let patch_at = |seed: usize| {
            let mut patch = vec![seed as u32];
            last_seed[seed] = seed;
            level.graph.flood(&mut patch, size, |_, node| {
                weights[node as usize].leader() == weights[seed].leader()
                    && std::mem::replace(&mut last_seed[node as usize], seed) != seed
            });
            let around = patch.iter().flat_map(|&node| level.graph.neighbours(node as usize));
            let border = 1 + around.filter(|&&node| last_seed[node as usize] != seed).count();
            (
                patch.iter().map(|&node| errors[node as usize]).sum::<f64>()
                    / (border as f64).powi(4),
                patch,
            )
        };
        (0..weights.len())
            .filter(spared)
            .map(patch_at)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, patch)| patch)
    }

    /// Moves a bone to a new home. There it takes another bone's weight, which changes nothing
    /// until their motions part. Returns that bone.
    pub fn relocate(
        &mut self,
        bone: usize,
        level: &Level,
        weights: &mut [Influences],
        errors: &[f64],
    ) -> Option<usize> {
        let patch = self.vacancy(bone, level, weights, errors)?;
        let donor = weights[patch[0] as usize].leader();
        let renamed = |influences: &Influences, from: usize, to: Option<usize>| {
            let pairs = influences
                .iter()
                .filter_map(|(own, weight)| Some((if own == from { to? } else { own }, weight)));
            let mut pairs: Vec<_> = pairs.collect();
            if pairs.is_empty() {
                Influences::only(donor)
            } else {
                Influences::strongest(&mut pairs)
            }
        };
        for (home, influences) in self.of_nodes.iter_mut().zip(&mut *weights) {
            if influences.weight_of(bone) > 0.0 {
                *influences = renamed(influences, bone, None);
            }
            if *home as usize == bone {
                *home = influences.leader() as u32;
            }
        }
        for node in patch.into_iter().map(|node| node as usize) {
            (weights[node], self.of_nodes[node]) =
                (renamed(&weights[node], donor, Some(bone)), bone as u32);
        }
        (self.loyalties[bone], self.relocated[bone]) = (1.0, true);
        Some(donor)
    }

    /// Gives each bone that leads nothing one node that another can spare, at home if it can.
    /// There must be a node for each bone.
    pub fn ensure_leading(&self, weights: &mut [Influences]) {
        let mut counts = self.lead_counts(weights);
        for bone in 0..counts.len() {
            if counts[bone] > 0 {
                continue;
            }
            let spare =
                |&node: &usize| counts[weights[node].leader()] > 1 || !is_clear(&weights[node]);
            let claim = |node: usize| {
                weights[node].weight_of(bone) + f64::from(self.of_nodes[node] as usize == bone)
            };
            if let Some(node) =
                (0..weights.len()).filter(spare).max_by(|&a, &b| claim(a).total_cmp(&claim(b)))
            {
                counts[weights[node].leader()] -= usize::from(is_clear(&weights[node]));
                (weights[node], counts[bone]) = (Influences::only(bone), 1);
            }
        }
    }
}
