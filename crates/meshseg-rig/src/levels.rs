//! The mesh's vertices as a graph, and ever coarser samples of it. Weights are worked out on the
//! coarsest, where steps are cheap and reach far, and then refined.

use glam::DVec3;
use meshseg_mesh::{FaceGraph, Labeling, Nodes, PoseSet, Surface};

use crate::frames::UnitFrame;

/// About this many nodes become one at the next level.
const COARSENING: f64 = 4.0;
/// A level this small is not thinned further.
const MOST_COARSEST: usize = 2000;
/// The fewest nodes that a part is thinned to.
const LEAST_PER_PART: f64 = 40.0;
/// A node's image if it has none.
pub(crate) const NO_IMAGE: u32 = u32::MAX;

/// A vertex that stands for those around it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Node {
    pub vertex: u32,
    /// Its number at the finest level.
    pub finest: u32,
    /// Its place and its normal in the rest pose, at unit size.
    pub point: DVec3,
    pub normal: DVec3,
    /// The share of all vertices that it stands for, and their area.
    pub mass: f64,
    pub area: f64,
    pub part: u32,
    pub shell: u32,
    /// Whether it is in a region that never moves.
    pub is_still: bool,
    /// How far it keeps the weights that it was given.
    pub lock: f64,
    /// Whether its shell is open and mostly faces one way, as cloth does.
    pub is_on_sheet: bool,
    /// The node at its mirror image, or [`NO_IMAGE`].
    pub image: u32,
}

pub(crate) struct Level {
    pub nodes: Vec<Node>,
    /// The mesh's edges.
    pub graph: FaceGraph,
    /// Pairs of nodes on separate shells that are linked.
    pub contacts: Vec<(u32, u32)>,
    /// The node here of each node at the finer level; at the finest, of each input vertex, or
    /// `u32::MAX` where no face uses it.
    pub node_of: Vec<u32>,
}

impl Level {
    /// One node for each welded vertex in use. Normals, stillness and images are left to the caller.
    pub fn finest(
        poses: &PoseSet,
        surface: &Surface,
        parts: &Labeling,
        mesh: &Nodes,
        rest: &UnitFrame,
    ) -> Self {
        let labels = surface.vertex_labels(poses, parts);
        let node = |(finest, (&vertex, &face)): (u32, (&u32, &u32))| Node {
            vertex,
            finest,
            point: rest.point(vertex),
            normal: DVec3::ZERO,
            mass: 1.0 / mesh.vertices.len() as f64,
            area: 0.0,
            part: labels[vertex as usize] as u32,
            shell: surface.shells().labels()[face as usize],
            is_still: false,
            lock: 0.0,
            is_on_sheet: false,
            image: NO_IMAGE,
        };
        let mut nodes: Vec<Node> =
            (0..).zip(mesh.vertices.iter().zip(&mesh.faces)).map(node).collect();
        let mut node_of = vec![u32::MAX; poses.vertex_count()];
        for (vertices, corners) in poses.polygons().iter().zip(mesh.polygons.iter()) {
            let share = rest.area(vertices) / corners.len() as f64;
            for (&vertex, &node) in vertices.iter().zip(corners) {
                node_of[vertex as usize] = node;
                nodes[node as usize].area += share;
            }
        }
        if surface.shells().part_count() == 1 {
            return Self { nodes, graph: mesh.graph.clone(), contacts: Vec::new(), node_of };
        }
        let is_edge = |&(a, b): &(u32, u32)| nodes[a as usize].shell == nodes[b as usize].shell;
        let (edges, contacts): (Vec<_>, _) = mesh.graph.links().partition(is_edge);
        Self { graph: FaceGraph::from_links(nodes.len(), &edges), nodes, contacts, node_of }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The next level, unless this one is small enough or will not thin.
    pub fn coarser(&self, parts: usize) -> Option<Self> {
        if self.len() <= MOST_COARSEST {
            return None;
        }
        let mut sizes = vec![0.0; parts];
        self.nodes.iter().for_each(|node| sizes[node.part as usize] += 1.0);
        let kind = |node: u32| (self.nodes[node as usize].part, self.nodes[node as usize].is_still);
        let size_at = |node: u32| {
            (sizes[kind(node).0 as usize] / LEAST_PER_PART).min(COARSENING).round() as usize
        };
        let (node_of, count) = self.graph.patches(0, size_at, |a, b| kind(a) == kind(b));
        if count >= self.len() * 2 / 3 {
            return None;
        }
        let mut totals = vec![(0.0, 0.0, DVec3::ZERO); count];
        for (node, &coarse) in self.nodes.iter().zip(&node_of) {
            let (mass, area, moment) = &mut totals[coarse as usize];
            (*mass, *area, *moment) =
                (*mass + node.mass, *area + node.area, *moment + node.mass * node.point);
        }
        let mut central = vec![(f64::INFINITY, &self.nodes[0]); count];
        for (node, coarse) in self.nodes.iter().zip(node_of.iter().map(|&coarse| coarse as usize)) {
            let distance = node.point.distance_squared(totals[coarse].2 / totals[coarse].0);
            if distance < central[coarse].0 {
                central[coarse] = (distance, node);
            }
        }
        let coarse = |node: u32| node_of.get(node as usize).copied().unwrap_or(NO_IMAGE);
        let standing_in = |(&(_, node), (mass, area, _)): (&(f64, &Node), _)| Node {
            mass,
            area,
            image: coarse(node.image),
            ..*node
        };
        Some(Self {
            nodes: central.iter().zip(totals).map(standing_in).collect(),
            graph: self.graph.contracted(&node_of, count),
            contacts: self.contacts.iter().map(|&(a, b)| (coarse(a), coarse(b))).collect(),
            node_of,
        })
    }

    /// Every pair of nodes that share an edge or a contact.
    pub fn neighbouring_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = self.graph.links().chain(self.contacts.iter().copied());
        pairs.map(|(a, b)| (a as usize, b as usize))
    }
}
