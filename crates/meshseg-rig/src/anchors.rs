//! Keeping every bone the strongest somewhere.
//!
//! A bone can fade to faint weights and wild motion, which fits a little better and is useless to
//! an animator. So one that leads nothing gets an anchor: a node where it is held in the lead, and
//! that counts for more than all else that the bone moves. Its motion is then tamed, and its weights grow.

use crate::Influences;
use crate::bones::Freedom;
use crate::draft::Draft;
use crate::stage::{Stage, Track};

/// How far ahead of the next a leader must be, so that rounding cannot undo it.
const MARGIN: f32 = 1.02;
/// How far ahead a bone is put at its anchor.
const LEAD: f64 = 1.25;
/// An anchor counts this many times as much as all else that its bone moves.
const FIRMNESS: f64 = 3.0;

fn clear_leader(own: &Influences) -> Option<usize> {
    (own.weights[0] >= MARGIN * own.weights[1]).then(|| own.leader())
}

/// A draft, with how many nodes each bone clearly leads.
struct Anchoring<'a, 'b> {
    draft: &'a mut Draft,
    stage: &'a mut Stage<'b>,
    influences: usize,
    counts: Vec<usize>,
    /// Where the search for a node goes on, for a bone that has none of its own.
    cursor: usize,
}

impl Draft {
    /// Anchors each bone that leads nothing, or only each that moves nothing unless bones `must_lead`.
    pub fn anchor_idle_bones(&mut self, stage: &mut Stage, influences: usize, must_lead: bool) {
        let mut counts = vec![0; self.bones()];
        self.weights.iter().filter_map(clear_leader).for_each(|bone| counts[bone] += 1);
        if counts.iter().zip(&self.roles).all(|(&count, role)| count > 0 || role.is_given) {
            return;
        }
        let mut supports = vec![Vec::new(); self.bones()];
        for (node, own) in self.weights.iter().enumerate() {
            let idle = own.iter().filter(|&(bone, _)| counts[bone] == 0);
            idle.for_each(|(bone, _)| supports[bone].push(node));
        }
        let tracks = stage.tracks(&self.poses);
        let mut all = Anchoring { draft: self, stage, influences, counts, cursor: 0 };
        let mut has_changed = false;
        for (bone, (support, track)) in supports.iter().zip(&tracks).enumerate() {
            let is_idle = all.counts[bone] == 0 && (must_lead || support.is_empty());
            if is_idle && !all.draft.roles[bone].is_given {
                all.anchor(bone, support, track);
                has_changed = true;
            }
        }
        if has_changed {
            self.halt();
        }
    }
}

impl Anchoring<'_, '_> {
    fn set(&mut self, node: usize, new: Influences) {
        let old = std::mem::replace(&mut self.draft.weights[node], new);
        clear_leader(&old).inspect(|&bone| self.counts[bone] -= 1);
        clear_leader(&new).inspect(|&bone| self.counts[bone] += 1);
    }

    /// Whether a node's leader would still lead so many others.
    fn can_spare(&self, node: usize, kept: usize) -> bool {
        self.stage.level.nodes[node].lock < 1.0
            && clear_leader(&self.draft.weights[node]).is_none_or(|bone| self.counts[bone] > kept)
    }

    fn is_free(&self, node: usize, bone: usize) -> bool {
        // Two bones of a pair cannot both lead on the plane.
        let is_shared = self.draft.roles[bone].image != bone
            && self.stage.level.nodes[node].image as usize == node;
        self.can_spare(node, 2) && !self.draft.is_held[node] && !is_shared
    }

    /// `support` has the nodes that the bone moves.
    fn anchor(&mut self, bone: usize, support: &[usize], track: &Track) {
        let (weights, nodes) = (&self.draft.weights, &self.stage.level.nodes);
        let harm = |&node: &usize| {
            let rise = LEAD * f64::from(weights[node].weights[0]) - weights[node].weight_of(bone);
            (rise * rise * (self.stage.cost(track, node) + self.draft.errors.places), node)
        };
        let free = support.iter().filter(|&&node| self.is_free(node, bone));
        let own = free.map(harm).min_by(|a, b| a.0.total_cmp(&b.0)).map(|least| least.1);
        let mass = support.iter().map(|&at| weights[at].weight_of(bone) * nodes[at].mass).sum();
        let Some(node) = own.or_else(|| self.start_afresh(bone, support)) else { return };
        let (opposite, image) = (nodes[node].image as usize, self.draft.roles[bone].image);
        let is_paired = opposite != node && opposite < nodes.len() && self.is_free(opposite, bone);
        self.put_in_lead(bone, node, own.map(|_| mass));
        if is_paired {
            let is_new = own.is_none() && image != bone && self.counts[image] == 0;
            self.put_in_lead(image, opposite, (!is_new).then_some(mass));
        }
    }

    /// Finds a node anywhere. The bone's motion is of no use there, so others take over its weights.
    fn start_afresh(&mut self, bone: usize, support: &[usize]) -> Option<usize> {
        let count = self.draft.weights.len();
        let onward = (self.cursor..count).chain(0..self.cursor);
        let free = onward.clone().find(|&node| self.is_free(node, bone));
        self.cursor = free.or_else(|| onward.clone().find(|&node| self.can_spare(node, 1)))?;
        for &node in support {
            let old = self.draft.weights[node];
            let heir = old.iter().map(|pair| pair.0).find(|&other| other != bone).unwrap_or(bone);
            self.set(node, old.renamed(|own| if own == bone { heir } else { own }));
        }
        Some(self.cursor)
    }

    /// `mass` is that of all that the bone moves. With none, it becomes the twin of the node's
    /// leader, which changes nothing until their motions part.
    fn put_in_lead(&mut self, bone: usize, node: usize, mass: Option<f64>) {
        let mut old = self.draft.weights[node];
        if mass.is_none() {
            let donor = old.leader();
            if self.draft.roles[donor].freedom != Freedom::Locked {
                self.draft.roles[bone].freedom = self.draft.roles[donor].freedom;
            }
            self.draft.poses.iter_mut().for_each(|maps| maps[bone] = maps[donor]);
            old = old.renamed(|own| if own == donor { bone } else { own });
        }
        let rest = old.iter().filter(|pair| pair.0 != bone);
        let strongest_other = rest.clone().next().map_or(0.0, |pair| pair.1);
        let lead = (bone, old.weight_of(bone).max(LEAD * strongest_other));
        let mut pairs = Vec::from_iter([lead].into_iter().chain(rest).take(self.influences));
        self.set(node, Influences::strongest(&mut pairs));
        self.draft.is_held[node] = true;
        self.stage.masses[node] += FIRMNESS * mass.unwrap_or(0.0);
    }
}
