//! The mesh's vertices as a graph, and ever coarser samples of it. Weights are worked out on the
//! coarsest, where steps are cheap and reach far, and then refined.

use glam::DVec3;
use meshseg_linalg::Moments;
use meshseg_mesh::{FaceGraph, Labeling, PoseSet, Surface};
use rayon::prelude::*;

use crate::frames::{UnitFrame, UnitFrames};

/// About this many nodes become one at the next level.
const COARSENING: f64 = 4.0;
/// A level this small is not thinned further.
const MOST_COARSEST: usize = 4000;
/// The fewest nodes that a part is thinned to.
const LEAST_PER_PART: f64 = 40.0;

/// Some vertices, each standing for those around it.
pub(crate) struct Level {
    pub vertices: Vec<u32>,
    /// The share of all vertices that each node stands for.
    pub masses: Vec<f64>,
    /// Each node's place in the rest pose, at unit size.
    pub points: Vec<DVec3>,
    /// Each node's part.
    pub parts: Vec<u32>,
    pub graph: FaceGraph,
    /// Pairs of nodes on separate shells that are linked.
    pub contacts: Vec<(u32, u32)>,
    /// The node here of each node at the finer level; at the finest, of each input vertex, or
    /// `u32::MAX` where no face uses it.
    pub node_of: Vec<u32>,
}

impl Level {
    /// One node for each welded vertex in use. `points` are left to the caller.
    pub fn finest(poses: &PoseSet, surface: &Surface, labeling: &Labeling) -> Self {
        let (polygons, labels) = (poses.polygons(), surface.vertex_labels(poses, labeling));
        let original =
            |vertex: usize| surface.welds().map_or(vertex, |welds| welds[vertex] as usize);
        let (mut node_of, mut vertices) = (vec![u32::MAX; labels.len()], Vec::new());
        for vertex in (0..labels.len()).filter(|&vertex| labels[vertex] >= 0) {
            node_of[vertex] = if original(vertex) == vertex {
                vertices.len() as u32
            } else {
                node_of[original(vertex)]
            };
            vertices.extend((original(vertex) == vertex).then_some(vertex as u32));
        }
        let node = |vertex: u32| node_of[vertex as usize];
        let edges: Vec<_> = (0..polygons.len())
            .flat_map(|face| polygons.sides(face))
            .map(|(a, b)| (node(a), node(b)))
            .collect();
        let shells = surface.shells().labels();
        let bridges =
            surface.graph().links().filter(|&(a, b)| shells[a as usize] != shells[b as usize]);
        Self {
            masses: vec![1.0 / vertices.len() as f64; vertices.len()],
            points: Vec::new(),
            parts: vertices.iter().map(|&vertex| labels[vertex as usize] as u32).collect(),
            graph: FaceGraph::from_links(vertices.len(), &edges),
            contacts: bridges
                .map(|(a, b)| {
                    (node(polygons.face(a as usize)[0]), node(polygons.face(b as usize)[0]))
                })
                .collect(),
            vertices,
            node_of,
        }
    }

    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    /// The next level, unless this one is small enough or will not thin.
    pub fn coarser(&self, bones: usize) -> Option<Self> {
        if self.len() <= MOST_COARSEST.max(150 * bones) {
            return None;
        }
        let mut sizes = vec![0.0; bones];
        self.parts.iter().for_each(|&part| sizes[part as usize] += 1.0);
        let size_at = |node: u32| {
            (sizes[self.parts[node as usize] as usize] / LEAST_PER_PART).min(COARSENING).round()
                as usize
        };
        let (node_of, count) =
            self.graph.patches(0, size_at, |a, b| self.parts[a as usize] == self.parts[b as usize]);
        let (mut masses, mut centres) = (vec![0.0; count], vec![DVec3::ZERO; count]);
        for ((&node, mass), point) in node_of.iter().zip(&self.masses).zip(&self.points) {
            masses[node as usize] += mass;
            centres[node as usize] += *mass * *point;
        }
        let mut central = vec![(f64::INFINITY, 0); count];
        for (finer, node) in node_of.iter().map(|&node| node as usize).enumerate() {
            let distance = self.points[finer].distance_squared(centres[node] / masses[node]);
            if distance < central[node].0 {
                central[node] = (distance, finer);
            }
        }
        (count < self.len() * 2 / 3).then(|| Self {
            vertices: central.iter().map(|&(_, finer)| self.vertices[finer]).collect(),
            points: central.iter().map(|&(_, finer)| self.points[finer]).collect(),
            parts: central.iter().map(|&(_, finer)| self.parts[finer]).collect(),
            graph: self.graph.contracted(&node_of, count),
            contacts: self
                .contacts
                .iter()
                .map(|&(a, b)| (node_of[a as usize], node_of[b as usize]))
                .collect(),
            masses,
            node_of,
        })
    }

    /// Every pair of nodes that share an edge or a contact.
    pub fn neighbouring_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.graph
            .links()
            .chain(self.contacts.iter().copied())
            .map(|(a, b)| (a as usize, b as usize))
    }
}

/// Where a level's nodes are in some poses, as records for the SIMD kernels.
pub(crate) struct Tracks {
    pub layout: Moments,
    pub poses: usize,
    records: Vec<f64>,
}

impl Tracks {
    pub fn new(level: &Level, frames: &UnitFrames, chosen: &[usize]) -> Self {
        const TILE: usize = 256;
        let poses: Vec<UnitFrame> = chosen.iter().map(|&pose| frames.poses[pose]).collect();
        let layout = Moments::total(3 * poses.len());
        let length = layout.record_len();
        let mut records = vec![0.0; level.len() * length];
        records.par_chunks_mut(TILE * length).zip(level.vertices.par_chunks(TILE)).for_each(
            |(records, vertices)| {
                for (record, &vertex) in records.chunks_mut(length).zip(vertices) {
                    record[..4].copy_from_slice(&frames.rest.point(vertex).extend(1.0).to_array());
                }
                for (number, pose) in poses.iter().enumerate() {
                    for (record, &vertex) in records.chunks_mut(length).zip(vertices) {
                        pose.point(vertex).write_to_slice(&mut record[4 + 3 * number..]);
                    }
                }
            },
        );
        Self { layout, poses: poses.len(), records }
    }

    #[inline]
    pub fn record(&self, node: usize) -> &[f64] {
        &self.records[node * self.layout.record_len()..][..self.layout.record_len()]
    }
}
