//! Rooted trees over the faces, with the sums of any subtree at hand.
//!
//! Sums for every face would take too much memory, and too long to update. They are stored at a
//! fixed scatter of checkpoints and at the roots of large trees; any other subtree is added up
//! from its top down to the checkpoints below.

use meshseg_linalg::add_scaled;
use meshseg_mesh::FaceGraph;
use rayon::prelude::*;

use crate::Evidence;

pub(super) const NONE: u32 = u32::MAX;

/// The memory that checkpoints may take, in numbers.
const CHECKPOINT_BUDGET: usize = 6 << 20;

/// One face in so many is a checkpoint at most, and at least.
pub(super) const DENSE: usize = 5;
const SPARSE: usize = 64;

#[derive(Debug, Clone, Copy)]
struct Node {
    parent: u32,
    size: u32,
    /// Where the subtree's sums are stored, if they are.
    slot: u32,
}

pub(super) struct Forest<'a> {
    evidence: &'a Evidence,
    graph: &'a FaceGraph,
    nodes: Vec<Node>,
    /// One face in this many is a checkpoint.
    spacing: u32,
    stored: Vec<f64>,
    free_slots: Vec<u32>,
    stack: Vec<u32>,
}

impl<'a> Forest<'a> {
    /// `order` lists every face after its parent, which is one of its neighbours or [`NONE`].
    pub fn new(
        evidence: &'a Evidence,
        graph: &'a FaceGraph,
        parents: &[u32],
        order: &[u32],
        least_spacing: usize,
    ) -> Self {
        let mut nodes: Vec<Node> =
            parents.iter().map(|&parent| Node { parent, size: 1, slot: NONE }).collect();
        for &face in order.iter().rev() {
            let Node { parent, size, .. } = nodes[face as usize];
            if parent != NONE {
                nodes[parent as usize].size += size;
            }
        }
        let spacing = (nodes.len() * evidence.sums_len())
            .div_ceil(CHECKPOINT_BUDGET)
            .clamp(least_spacing, SPARSE) as u32;
        let mut forest = Self {
            evidence,
            graph,
            nodes,
            spacing,
            stored: Vec::new(),
            free_slots: Vec::new(),
            stack: Vec::new(),
        };
        let checkpoints: Vec<u32> =
            (0..parents.len() as u32).filter(|&f| forest.is_checkpoint(f)).collect();
        forest.stored = vec![0.0; checkpoints.len() * evidence.sums_len()];
        checkpoints
            .iter()
            .zip(0..)
            .for_each(|(&face, slot)| forest.nodes[face as usize].slot = slot);
        forest.rebuild();
        forest
    }

    fn is_checkpoint(&self, face: u32) -> bool {
        // Fibonacci hashing, so that a regular numbering of the faces leaves no gaps.
        face.wrapping_mul(0x9E37_79B9) < u32::MAX / self.spacing
    }

    #[inline]
    pub fn parent(&self, face: u32) -> u32 {
        self.nodes[face as usize].parent
    }

    #[inline]
    pub fn size(&self, face: u32) -> u32 {
        self.nodes[face as usize].size
    }

    /// Whether `face`, which is in the same tree as `top`, is in the subtree under it.
    #[inline]
    pub fn is_under(&self, mut face: u32, top: u32) -> bool {
        let size = self.size(top);
        while self.size(face) < size {
            face = self.parent(face);
        }
        face == top
    }

    /// Visits `top` and, wherever `visit` returns true, the children of the face visited.
    #[inline]
    pub fn descend(&mut self, top: u32, mut visit: impl FnMut(&Self, u32) -> bool) {
        let mut stack = std::mem::take(&mut self.stack);
        stack.push(top);
        while let Some(face) = stack.pop() {
            if visit(self, face) && self.size(face) > 1 {
                let neighbours = self.graph.neighbours(face as usize).iter();
                stack.extend(neighbours.filter(|&&other| self.parent(other) == face));
            }
        }
        self.stack = stack;
    }

    #[inline]
    fn stored(&self, face: u32) -> Option<&[f64]> {
        let (slot, length) = (self.nodes[face as usize].slot, self.evidence.sums_len());
        (slot != NONE).then(|| &self.stored[slot as usize * length..][..length])
    }

    #[inline]
    fn stored_mut(&mut self, face: u32) -> Option<&mut [f64]> {
        let (slot, length) = (self.nodes[face as usize].slot, self.evidence.sums_len());
        (slot != NONE).then(|| &mut self.stored[slot as usize * length..][..length])
    }

    /// Adds up a subtree from its top face and what lies below, ignoring any sums stored at the top.
    fn add_up(&mut self, top: u32, sums: &mut [f64]) {
        sums.fill(0.0);
        self.descend(top, |forest, face| match forest.stored(face) {
            Some(stored) if face != top => {
                add_scaled(sums, stored, 1.0);
                false
            }
            _ => {
                forest.evidence.accumulate(sums, face as usize, 1.0);
                true
            }
        });
    }

    /// Writes the sums of the subtree under `top`.
    #[inline]
    pub fn subtree_sums(&mut self, top: u32, sums: &mut [f64]) {
        match self.stored(top) {
            Some(stored) => sums.copy_from_slice(stored),
            None => self.add_up(top, sums),
        }
    }

    /// The sums of a whole tree. `scratch` holds them if the tree is too small to be worth storing.
    #[inline]
    pub fn tree_sums<'s>(&'s mut self, root: u32, scratch: &'s mut [f64]) -> &'s [f64] {
        if self.nodes[root as usize].slot == NONE {
            self.add_up(root, scratch);
            if self.size(root) < 4 * self.spacing {
                return scratch;
            }
            let slot = self.free_slots.pop().unwrap_or_else(|| {
                self.stored.extend_from_slice(scratch);
                (self.stored.len() / scratch.len() - 1) as u32
            });
            self.nodes[root as usize].slot = slot;
            self.stored[slot as usize * scratch.len()..][..scratch.len()].copy_from_slice(scratch);
        }
        self.stored(root).unwrap_or(scratch)
    }

    /// Hangs the subtree under `top`, whose sums are `sums`, from `parent`; or cuts it loose if
    /// that is [`NONE`]. Only the faces below the two parents' common ancestor change.
    pub fn rehang(&mut self, top: u32, parent: u32, sums: &[f64]) {
        let Node { parent: mut old, size: moved, slot } = self.nodes[top as usize];
        let mut new = parent;
        while old != new {
            // An ancestor is larger than its descendants, so the smaller side is safe to climb.
            let leaves = new == NONE || (old != NONE && self.size(old) <= self.size(new));
            let (side, sign) = if leaves { (&mut old, -1) } else { (&mut new, 1) };
            if let Some(stored) = self.stored_mut(*side) {
                add_scaled(stored, sums, f64::from(sign));
            }
            let node = &mut self.nodes[*side as usize];
            node.size = node.size.wrapping_add_signed(sign * moved as i32);
            *side = node.parent;
        }
        self.nodes[top as usize].parent = parent;
        if slot != NONE && parent != NONE && !self.is_checkpoint(top) {
            self.free_slots.push(slot);
            self.nodes[top as usize].slot = NONE;
        }
    }

    /// Adds up all stored sums afresh, which clears the rounding that updates leave behind.
    pub fn rebuild(&mut self) {
        let (Self { evidence, graph, nodes, stored, .. }, mut tops) = (self, Vec::new());
        let length = evidence.sums_len();
        tops.resize(stored.len() / length, NONE);
        let holders = nodes.iter().zip(0..).filter(|(node, _)| node.slot != NONE);
        holders.for_each(|(node, face)| tops[node.slot as usize] = face);
        // Each slot first gets the faces down to the slots below it, and then those slots.
        let own_faces = |stack: &mut Vec<u32>, (sums, &top): (&mut [f64], &u32)| {
            let mut below = Vec::new();
            sums.fill(0.0);
            stack.extend((top != NONE).then_some(top));
            while let Some(face) = stack.pop() {
                let Node { size, slot, .. } = nodes[face as usize];
                if slot != NONE && face != top {
                    below.push((size, slot, nodes[top as usize].slot));
                    continue;
                }
                evidence.accumulate(sums, face as usize, 1.0);
                let neighbours = graph.neighbours(face as usize).iter();
                stack.extend(neighbours.filter(|&&other| nodes[other as usize].parent == face));
            }
            below
        };
        let each = stored.par_chunks_mut(length).zip(&tops).with_min_len(256);
        let mut smallest_first: Vec<_> =
            each.map_init(Vec::new, own_faces).flatten_iter().collect();
        smallest_first.sort_unstable();
        for (_, slot, above) in smallest_first {
            let places =
                [slot, above].map(|slot| slot as usize * length..(slot as usize + 1) * length);
            if let Ok([sums, total]) = stored.get_disjoint_mut(places) {
                add_scaled(total, sums, 1.0);
            }
        }
    }
}
