//! A person of blocks, on a grid of cubic cells.

use std::collections::HashMap;

use glam::DVec3;

use crate::jointed::{Jointed, Posing};
use crate::skin::Influences;
use crate::{KnownParts, cube};

/// The figure is 76 cells tall.
const CELL: f64 = 0.025;

/// A block's name, its parent's, and its lowest and highest corner.
type Plan = (&'static str, &'static str, [i32; 3], [i32; 3]);

/// Blocks that lie wholly at x > 0 have a mirror image.
const LARGE_BLOCKS: [Plan; 6] = [
    ("torso", "", [-7, 0, -4], [7, 26, 4]),
    ("head", "torso", [-4, 26, -4], [4, 36, 4]),
    ("upper arm", "torso", [7, 19, -2], [20, 24, 3]),
    ("forearm", "upper arm", [20, 19, -2], [33, 24, 3]),
    ("thigh", "torso", [1, -20, -3], [7, 0, 3]),
    ("shank", "thigh", [1, -40, -3], [7, -20, 3]),
];
const SMALL_BLOCKS: [Plan; 5] = [
    ("jaw", "head", [-3, 27, 4], [3, 29, 8]),
    ("hand", "forearm", [33, 20, -2], [38, 23, 3]),
    ("back finger", "hand", [38, 21, -2], [43, 22, -1]),
    ("middle finger", "hand", [38, 21, 0], [43, 22, 1]),
    ("front finger", "hand", [38, 21, 2], [43, 22, 3]),
];

/// A closed figure of blocks with about 5,000 vertices, symmetric in x, with Y up and facing +Z.
/// Equal specs give equal figures, on any number of threads.
///
/// Part 0 is the torso, which stays still, and 1 the head. Then come pairs, left before right: upper
/// arms (2, 3), forearms (4, 5), thighs (6, 7) and shanks (8, 9). The small parts are the jaw (10),
/// the hands (11, 12) and the fingers (13 to 18).
#[derive(Debug, Clone)]
pub struct BodySpec {
    /// Whether it has a jaw, hands and six fingers of 20 vertices each: 19 parts instead of 10.
    pub small_parts: bool,
    /// How often the skin weights are averaged with their neighbours'. At 0 the joints are hard.
    pub softness: usize,
    /// How far each joint turns at most, about each axis.
    pub degrees: f64,
    /// The number of poses, besides the reference.
    pub poses: usize,
    /// A part, not the torso, whose joint bends by 60° in the middle pose and in no other.
    pub bends_once: Option<usize>,
    /// The standard deviation of the noise on the poses, as a share of the diagonal.
    pub noise: f64,
    /// Chooses the poses and the noise.
    pub seed: u64,
}

impl Default for BodySpec {
    fn default() -> Self {
        Self {
            small_parts: true,
            softness: 0,
            degrees: 35.0,
            poses: 10,
            bends_once: None,
            noise: 0.0,
            seed: 0,
        }
    }
}

/// Its corners are whole numbers of cells.
struct Block {
    name: &'static str,
    parent: Option<usize>,
    low: DVec3,
    high: DVec3,
}

impl Block {
    fn cells(&self) -> impl Iterator<Item = DVec3> {
        let along = |axis: usize| (self.low[axis] as i32..self.high[axis] as i32).map(f64::from);
        along(0).flat_map(move |x| {
            along(1).flat_map(move |y| along(2).map(move |z| DVec3::new(x, y, z)))
        })
    }

    fn holds(&self, cell: DVec3) -> bool {
        cell.cmpge(self.low).all() && cell.cmplt(self.high).all()
    }

    fn touches(&self, node: DVec3) -> bool {
        node.cmpge(self.low).all() && node.cmple(self.high).all()
    }
}

fn blocks<'a>(plans: impl Iterator<Item = &'a Plan>) -> Vec<Block> {
    let mut blocks = Vec::<Block>::new();
    for &(name, parent, low, high) in plans {
        let (low, high) = (DVec3::from(low.map(f64::from)), DVec3::from(high.map(f64::from)));
        let is_parent = |block: &Block| block.name == parent;
        let (left, right) = (blocks.iter().position(is_parent), blocks.iter().rposition(is_parent));
        blocks.push(Block { name, parent: left, low, high });
        if low.x > 0.0 {
            let (low, high) = (low.with_x(-high.x), high.with_x(-low.x));
            blocks.push(Block { name, parent: right, low, high });
        }
    }
    blocks
}

/// The grid nodes and the squares that separate full cells from empty ones.
fn outside(blocks: &[Block]) -> (Vec<DVec3>, Vec<[u32; 4]>) {
    let (mut nodes, mut numbers, mut squares) = (Vec::new(), HashMap::new(), Vec::new());
    for cell in blocks.iter().flat_map(Block::cells) {
        for (outward, corners) in cube::SIDES {
            if blocks.iter().any(|block| block.holds(cell + outward)) {
                continue;
            }
            let mut square = corners.map(|corner| {
                let node = cell + cube::corner(corner);
                *numbers.entry(node.to_array().map(|c| c as i32)).or_insert_with(|| {
                    nodes.push(node);
                    nodes.len() as u32 - 1
                })
            });
            // Splitting along the other diagonal makes the triangles symmetric too.
            square.rotate_left(usize::from(cell.x < 0.0 && outward.x == 0.0));
            squares.push(square);
        }
    }
    (nodes, squares)
}

/// Moves each vertex's weight halfway to the mean of its neighbours'.
fn blurred(weights: &[f64], squares: &[[u32; 4]]) -> Vec<f64> {
    let mut around = vec![(0.0, 0.0); weights.len()];
    for square in squares {
        for corner in 0..4 {
            let (sum, count) = &mut around[square[corner] as usize];
            *sum += weights[square[(corner + 1) % 4] as usize];
            *count += 1.0;
        }
    }
    weights.iter().zip(around).map(|(own, (sum, count))| (own + sum / count) / 2.0).collect()
}

impl BodySpec {
    /// Builds the figure.
    ///
    /// # Panics
    /// If `bends_once` names no joint, or the noise is negative or not finite.
    pub fn generate(&self) -> KnownParts {
        let blocks =
            blocks(LARGE_BLOCKS.iter().chain(SMALL_BLOCKS.iter().filter(|_| self.small_parts)));
        let (nodes, squares) = outside(&blocks);
        let owners: Vec<_> =
            nodes.iter().map(|&node| blocks.iter().position(|block| block.touches(node))).collect();
        let weights_of = |bone: usize| {
            let hard: Vec<f64> = owners.iter().map(|&owner| (owner == Some(bone)).into()).collect();
            (0..self.softness).fold(hard, |weights: Vec<f64>, _| blurred(&weights, &squares))
        };
        let weights: Vec<_> = (0..blocks.len()).map(weights_of).collect();
        let influences =
            |vertex: usize| Influences::strongest_of((0..).zip(weights.iter().map(|w| w[vertex])));
        let middle_of_contact = |block: &Block| {
            let parent = block.parent.map_or(block, |parent| &blocks[parent]);
            (block.low.max(parent.low) + block.high.min(parent.high)) * CELL / 2.0
        };
        let body = Jointed {
            points: nodes.iter().map(|node| node * CELL).collect(),
            triangles: squares.iter().copied().flat_map(cube::halves).collect(),
            skin: (0..nodes.len()).map(influences).collect(),
            parents: blocks.iter().map(|block| block.parent).collect(),
            pivots: blocks.iter().map(middle_of_contact).collect(),
        };
        let Self { poses, degrees, bends_once, noise, seed, .. } = *self;
        body.posed(&Posing { poses, degrees, bends_once, blend: Influences::carry, noise, seed })
    }
}
