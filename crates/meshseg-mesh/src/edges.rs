//! Which faces meet at each edge.

use rayon::prelude::*;

use crate::Polygons;
use crate::buckets::bucketed;

/// Faces around one edge are all neighbours up to this many. More are chained, which keeps the
/// graph's size linear.
const MOST_FULLY_LINKED: usize = 8;

/// One side of one face, with its ends in winding order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    pub face: u32,
    pub ends: [u32; 2],
}

/// A side as its lower vertex lists it: the higher vertex, the face, and whether the side runs
/// downwards, packed so that they sort in that order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Listed(u64);

impl Listed {
    fn new(face: usize, (from, to): (u32, u32)) -> Self {
        Self(u64::from(from.max(to)) << 32 | (face as u64) << 1 | u64::from(from > to))
    }

    fn higher(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn face(self) -> u32 {
        self.0 as u32 >> 1
    }

    fn side(self, lower: u32) -> Side {
        let ends = if self.0 & 1 == 0 { [lower, self.higher()] } else { [self.higher(), lower] };
        Side { face: self.face(), ends }
    }
}

pub(crate) struct Edges {
    /// Pairs of faces that share an edge; there may be repeats.
    pub links: Vec<(u32, u32)>,
    /// The sides that are alone on their edge, by face.
    pub open: Vec<Side>,
}

impl Edges {
    pub fn of(polygons: &Polygons) -> Self {
        let vertices = polygons.corners().iter().copied().max().map_or(0, |last| last as usize + 1);
        let mut sides = Vec::with_capacity(polygons.corners().len());
        for face in 0..polygons.len() {
            polygons
                .sides(face)
                .for_each(|(a, b)| sides.push((a.min(b), Listed::new(face, (a, b)))));
        }
        let (starts, mut sides) = bucketed(vertices, || sides.iter().copied());
        let (mut links, mut open) = (Vec::with_capacity(sides.len() / 2), Vec::new());
        for (lower, ends) in (0..).zip(starts.windows(2)) {
            let fan = &mut sides[ends[0] as usize..ends[1] as usize];
            fan.sort_unstable();
            for edge in fan.chunk_by(|a, b| a.higher() == b.higher()) {
                match edge {
                    [a, b] => links.push((a.face(), b.face())),
                    [alone] if alone.higher() != lower => open.push(alone.side(lower)),
                    _ => links.extend(links_around(edge)),
                }
            }
        }
        open.par_sort_unstable();
        Self { links, open }
    }
}

fn links_around(edge: &[Listed]) -> impl Iterator<Item = (u32, u32)> {
    let reach = if edge.len() <= MOST_FULLY_LINKED { edge.len() } else { 1 };
    edge.iter().enumerate().flat_map(move |(i, side)| {
        edge[i + 1..].iter().take(reach).map(|other| (side.face(), other.face()))
    })
}
