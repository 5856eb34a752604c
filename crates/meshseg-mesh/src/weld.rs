//! Joining the vertices that exporters split at UV and normal seams. Each open side is joined to one
//! partner, so objects that close up by themselves stay apart, however exactly they touch.

use std::collections::{HashMap, HashSet};
use std::f64::consts::TAU;

use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::edges::{Edges, Side};
use crate::nearest::{Among, Nearest};
use crate::{Polygons, PoseSet};

/// How far apart copies of a vertex may be, and by how much tiny gaps may open and close, as shares
/// of the shortest edge at either copy.
const WIDEST_GAP: f64 = 0.1;
const WIDEST_FLUTTER: f64 = 1e-3;
/// The most that is put down to rounding, as such a share. Far from the origin, that could be any gap.
const WIDEST_ROUNDING: f64 = 1e-2;
/// A wider gap must stay above this share of its widest.
const STEADY: f64 = 0.5;
/// Gaps within this factor of each other do not tell which side is the partner.
const ALIKE: f64 = 16.0;
/// The most sides along one edge that are compared.
const MOST_RIVALS: usize = 16;

/// A side that lies along another in every frame.
#[derive(Clone, Copy)]
struct Partner {
    side: Side,
    /// Whether it runs the same way, which neighbours of one winding never do.
    flipped: bool,
    gap: f64,
}

impl Partner {
    /// Its ends, in the order of those that they lie at.
    fn ends(&self) -> [u32; 2] {
        let [from, to] = self.side.ends;
        if self.flipped { [from, to] } else { [to, from] }
    }
}

struct Welder<'a> {
    poses: &'a PoseSet,
    open: &'a [Side],
    midpoints: Nearest,
    /// For each vertex, in the reference; edges of no length do not count.
    shortest_edges: Vec<f64>,
    /// Of the largest coordinates.
    precision: f64,
}

impl<'a> Welder<'a> {
    fn new(poses: &'a PoseSet, open: &'a [Side]) -> Self {
        let (reference, polygons, bounds) = (poses.reference(0), poses.polygons(), poses.bounds(0));
        let mut shortest_edges = vec![f64::INFINITY; poses.vertex_count()];
        for sides in open.chunk_by(|a, b| a.face == b.face) {
            for (a, b) in polygons.sides(sides[0].face as usize) {
                let length = reference.point(a as usize).distance(reference.point(b as usize));
                for end in [a, b].into_iter().filter(|_| length > 0.0) {
                    shortest_edges[end as usize] = shortest_edges[end as usize].min(length);
                }
            }
        }
        let midpoints = Nearest::new(open.par_iter().map(|side| reference.centroid(&side.ends)));
        // Even double-precision files often hold what was worked out in single.
        let magnitude = bounds.min.abs().max(bounds.max.abs()).max_element();
        let precision = 4.0 * f64::from(f32::EPSILON) * magnitude;
        Self { poses, open, midpoints, shortest_edges, precision }
    }

    fn at_rest(&self, vertex: u32) -> DVec3 {
        self.poses.reference(0).point(vertex as usize)
    }

    /// The gap that rounding can leave at some vertices.
    fn rounding(&self, vertices: [u32; 2]) -> f64 {
        self.precision.min(WIDEST_ROUNDING * self.shortest_edge(vertices))
    }

    fn shortest_edge(&self, [a, b]: [u32; 2]) -> f64 {
        self.shortest_edges[a as usize].min(self.shortest_edges[b as usize])
    }

    /// The furthest apart that two vertices get, if they can be copies of one.
    fn gap(&self, a: u32, b: u32) -> Option<f64> {
        let edge = self.shortest_edge([a, b]);
        let (mut least, mut most) = (f64::INFINITY, 0.0_f64);
        for frame in self.poses.frames() {
            let squared = frame.point(a as usize).distance_squared(frame.point(b as usize));
            if squared > (WIDEST_GAP * edge).powi(2) {
                return None;
            }
            (least, most) = (least.min(squared), most.max(squared));
        }
        let (least, most) = (least.sqrt(), most.sqrt());
        let tiny = self.rounding([a, b]).max(WIDEST_FLUTTER * edge);
        (most <= tiny || least >= STEADY * most).then_some(most)
    }

    fn along(&self, Side { face, ends: [from, to] }: Side, other: Side) -> Option<Partner> {
        let [direction, others] =
            [[from, to], other.ends].map(|[a, b]| self.at_rest(b) - self.at_rest(a));
        let alignment = direction.dot(others);
        if other.face == face || alignment == 0.0 {
            return None;
        }
        let partner = Partner { side: other, flipped: alignment > 0.0, gap: 0.0 };
        let [at_from, at_to] = partner.ends();
        Some(Partner { gap: self.gap(from, at_from)?.max(self.gap(to, at_to)?), ..partner })
    }

    /// The angle from a side's face to a partner's, through the solid behind the first. The next face
    /// of its own object comes first. A face that lies against it belongs to the object in front, so
    /// comes last.
    fn inner_angle(&self, side: Side, partner: &Partner) -> f64 {
        let [from, to] = side.ends.map(|vertex| self.at_rest(vertex));
        let axis = (to - from).normalize();
        // At right angles to the side, into the face, and about as long as the face is wide.
        let inward = |side: Side| {
            let corners = self.poses.polygons().face(side.face as usize);
            let run = self.at_rest(side.ends[1]) - self.at_rest(side.ends[0]);
            self.poses.reference(0).area_normal(corners).cross(run) / run.length_squared()
        };
        let (own, other) = (inward(side), inward(partner.side));
        let angle = other.cross(own).dot(axis).atan2(own.dot(other));
        let doubt =
            (ALIKE * partner.gap + self.rounding(side.ends)) / own.length().min(other.length());
        if angle > doubt { angle } else { angle + TAU }
    }

    /// `rivals` is scratch space.
    fn partner(&self, side: Side, rivals: &mut Vec<Partner>) -> Option<Partner> {
        let [from, to] = side.ends.map(|vertex| self.shortest_edges[vertex as usize]);
        let among = Among { within: WIDEST_GAP * (from + to) / 2.0, ..Among::ALL };
        let midpoint = self.poses.reference(0).centroid(&side.ends);
        let near = self.midpoints.around::<MOST_RIVALS>(midpoint, among);
        rivals.clear();
        rivals.extend(near.filter_map(|other| self.along(side, self.open[other as usize])));
        if rivals.len() < 2 {
            return rivals.pop();
        }
        let narrowest = rivals.iter().map(|rival| rival.gap).fold(f64::INFINITY, f64::min);
        let widest = ALIKE * narrowest + self.rounding(side.ends);
        let close = rivals.iter().filter(|rival| rival.gap <= widest);
        // Angles are positive, so their bits sort as they do. Of exact duplicates, the face that is
        // nearer in the file is likelier to be of the same object.
        close.copied().min_by_key(|rival| {
            let angle = self.inner_angle(side, rival);
            (rival.flipped, angle.to_bits(), rival.side.face.abs_diff(side.face))
        })
    }
}

/// Each vertex's set, when the pairs are joined in turn except where that would join two corners
/// of one face.
fn joined(polygons: &Polygons, vertices: usize, pairs: &[[u32; 2]]) -> Vec<u32> {
    let mut sets = UnionFind::<u32>::new(vertices);
    for &[a, b] in pairs {
        sets.union(a, b);
    }
    let set_of = sets.into_labeling();
    let (mut last_seen, mut pinched) = (vec![(usize::MAX, 0); vertices], HashSet::new());
    for (face, corners) in polygons.iter().enumerate() {
        for &vertex in corners {
            let set = set_of[vertex as usize];
            let (last_face, last) = std::mem::replace(&mut last_seen[set as usize], (face, vertex));
            if last_face == face && last != vertex {
                pinched.insert(set);
            }
        }
    }
    if pinched.is_empty() {
        return set_of;
    }
    // Only the few sets that pinch a face need to know their faces.
    let mut faces_of = HashMap::<u32, HashSet<usize>>::new();
    for (face, corners) in polygons.iter().enumerate() {
        for &vertex in corners.iter().filter(|&&v| pinched.contains(&set_of[v as usize])) {
            faces_of.entry(vertex).or_default().insert(face);
        }
    }
    let mut sets = UnionFind::<u32>::new(vertices);
    for pair in pairs {
        let [a, b] = pair.map(|vertex| sets.find_mut(vertex));
        if !faces_of.contains_key(&a) {
            sets.union(a, b);
        } else if faces_of[&a].is_disjoint(&faces_of[&b]) {
            sets.union(a, b);
            let (root, absorbed) = if sets.find_mut(a) == a { (a, b) } else { (b, a) };
            let faces = faces_of.remove(&absorbed).unwrap_or_default();
            faces_of.entry(root).or_default().extend(faces);
        }
    }
    sets.into_labeling()
}

/// For each vertex, the lowest-numbered one that it is a copy of; or `None` if there are no copies.
/// These are [`Surface::welds`](crate::Surface::welds), without the rest of the surface.
pub fn welds(poses: &PoseSet) -> Option<Vec<u32>> {
    weld(poses, &Edges::of(poses.polygons()).open)
}

/// [`welds`], for a caller that has the open sides already.
pub(crate) fn weld(poses: &PoseSet, open: &[Side]) -> Option<Vec<u32>> {
    if open.is_empty() {
        return None;
    }
    let welder = Welder::new(poses, open);
    let pairs = open.par_iter().with_min_len(256).map_init(Vec::new, |rivals, &side| {
        let ends = welder.partner(side, rivals)?.ends();
        Some([0, 1].map(|end| [side.ends[end], ends[end]]))
    });
    let pairs: Vec<[[u32; 2]; 2]> = pairs.flatten_iter().collect();
    if pairs.is_empty() {
        return None;
    }
    let mut welds = joined(poses.polygons(), poses.vertex_count(), pairs.as_flattened());
    let mut lowest = vec![u32::MAX; welds.len()];
    for (vertex, set) in (0..).zip(&mut welds) {
        lowest[*set as usize] = lowest[*set as usize].min(vertex);
        *set = lowest[*set as usize];
    }
    (0..).zip(&welds).any(|(vertex, &original)| vertex != original).then_some(welds)
}
