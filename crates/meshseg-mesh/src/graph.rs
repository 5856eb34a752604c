use petgraph::graph::UnGraph;
use petgraph::unionfind::UnionFind;

use crate::buckets::bucketed;
use crate::edges::Edges;
use crate::{Labeling, MeshError, Polygons};

/// Which faces are neighbours, and how strongly. Links are undirected, and never repeated.
#[derive(Debug, Clone, PartialEq)]
pub struct FaceGraph {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
    /// Parallel to `neighbours`; empty when all weights are 1.
    weights: Vec<f64>,
}

impl FaceGraph {
    /// Links faces that share an edge, with weight 1. Winding does not matter.
    pub fn from_polygons(polygons: &Polygons) -> Self {
        Self::from_links(polygons.len(), &Edges::of(polygons).links)
    }

    /// A graph with these links, all of weight 1. Self-links and repeats are dropped.
    ///
    /// # Panics
    /// If a link names a face at or above `faces`.
    pub fn from_links(faces: usize, links: &[(u32, u32)]) -> Self {
        let both_ways =
            || links.iter().filter(|(a, b)| a != b).flat_map(|&(a, b)| [(a, b), (b, a)]);
        let (rough_starts, mut rough) = bucketed(faces, both_ways);
        let mut starts = Vec::with_capacity(faces + 1);
        let mut neighbours = Vec::with_capacity(rough.len());
        starts.push(0);
        for ends in rough_starts.windows(2) {
            let around = &mut rough[ends[0] as usize..ends[1] as usize];
            around.sort_unstable();
            neighbours.extend(around.chunk_by(u32::eq).map(|repeats| repeats[0]));
            starts.push(neighbours.len() as u32);
        }
        Self { starts, neighbours, weights: Vec::new() }
    }

    /// A graph with any positive link weights. The weights of repeated links add up.
    pub fn from_weighted_links(faces: usize, links: &[(u32, u32, f64)]) -> Result<Self, MeshError> {
        let valid = |&&(a, b, weight): &&(u32, u32, f64)| {
            a != b && (a.max(b) as usize) < faces && weight > 0.0 && weight.is_finite()
        };
        if let Some(&(a, b, _)) = links.iter().find(|link| !valid(link)) {
            return Err(MeshError::BadLink(a, b));
        }
        let pairs: Vec<_> = links.iter().map(|&(a, b, _)| (a, b)).collect();
        let mut graph = Self::from_links(faces, &pairs);
        graph.weights = vec![0.0; graph.neighbours.len()];
        for (from, to, weight) in links.iter().flat_map(|&(a, b, w)| [(a, b, w), (b, a, w)]) {
            let place = graph.neighbours(from as usize).partition_point(|&other| other < to);
            graph.weights[graph.starts[from as usize] as usize + place] += weight;
        }
        Ok(graph)
    }

    /// The number of faces.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no faces.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A face's neighbours, ascending.
    #[inline]
    pub fn neighbours(&self, face: usize) -> &[u32] {
        &self.neighbours[self.starts[face] as usize..self.starts[face + 1] as usize]
    }

    /// A face's neighbours with the weights of their links.
    #[inline]
    pub fn weighted_neighbours(&self, face: usize) -> impl Iterator<Item = (u32, f64)> {
        let weight = move |i: usize| self.weights.get(self.starts[face] as usize + i).copied();
        self.neighbours(face).iter().enumerate().map(move |(i, &to)| (to, weight(i).unwrap_or(1.0)))
    }

    /// Each link once, lower face first.
    pub fn links(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.len() as u32).flat_map(move |face| {
            let higher = self.neighbours(face as usize).iter().filter(move |&&other| other > face);
            higher.map(move |&other| (face, other))
        })
    }

    /// The connected pieces of the graph.
    pub fn shells(&self) -> Labeling {
        self.components(|_, _| true)
    }

    /// The connected pieces of a labeling: as many as it has parts if each part is connected.
    pub fn pieces(&self, labels: &[u32]) -> Labeling {
        self.components(|a, b| labels[a as usize] == labels[b as usize])
    }

    fn components(&self, joined: impl Fn(u32, u32) -> bool) -> Labeling {
        let mut sets = UnionFind::<u32>::new(self.len());
        self.links().filter(|&(a, b)| joined(a, b)).for_each(|(a, b)| {
            sets.union(a, b);
        });
        Labeling::from_labels(&sets.into_labeling())
    }

    /// The graph of groups of faces: two groups are linked if any of their faces are.
    pub fn contracted(&self, group_of: &[u32], groups: usize) -> Self {
        let between = self.links().map(|(a, b)| (group_of[a as usize], group_of[b as usize]));
        Self::from_links(groups, &between.filter(|(a, b)| a != b).collect::<Vec<_>>())
    }

    /// The links among `faces`, which must ascend, with each face numbered by its place there.
    /// Link weights are dropped. `places` is scratch space with an entry for every face.
    pub fn induced(&self, faces: &[u32], places: &mut [u32]) -> Self {
        faces.iter().enumerate().for_each(|(place, &face)| places[face as usize] = place as u32);
        let mut starts = Vec::with_capacity(faces.len() + 1);
        let mut neighbours = Vec::with_capacity(6 * faces.len());
        starts.push(0);
        for &face in faces {
            for &other in self.neighbours(face as usize) {
                let place = places[other as usize];
                if faces.get(place as usize) == Some(&other) {
                    neighbours.push(place);
                }
            }
            starts.push(neighbours.len() as u32);
        }
        Self { starts, neighbours, weights: Vec::new() }
    }

    /// Extends `found` breadth first, up to `limit` faces. `claim(from, to)` says whether to take
    /// a neighbour, and must refuse each face from then on.
    #[inline]
    pub fn flood(
        &self,
        found: &mut Vec<u32>,
        limit: usize,
        mut claim: impl FnMut(u32, u32) -> bool,
    ) {
        let mut next = 0;
        while let Some(&face) = found.get(next) {
            for &other in self.neighbours(face as usize) {
                if found.len() >= limit {
                    return;
                }
                if claim(face, other) {
                    found.push(other);
                }
            }
            next += 1;
        }
    }

    /// Whether a face's neighbours with its own label have no short way round it, so that giving
    /// it another label might cut its part in two. `nearby` is scratch space.
    pub fn is_bridge(&self, labels: &[u32], face: u32, nearby: &mut Vec<u32>) -> bool {
        const MOST_VISITS: usize = 32;
        let own =
            |other: &&u32| **other != face && labels[**other as usize] == labels[face as usize];
        let beside = self.neighbours(face as usize);
        nearby.clear();
        nearby.extend(beside.iter().find(own));
        let (mut missing, mut next) = (beside.iter().filter(own).count() - nearby.len(), 0);
        while missing > 0 && next < nearby.len().min(MOST_VISITS) {
            for other in self.neighbours(nearby[next] as usize).iter().filter(own) {
                if !nearby.contains(other) {
                    nearby.push(*other);
                    missing -= usize::from(beside.contains(other));
                }
            }
            next += 1;
        }
        missing > 0
    }

    /// The faces on the borders between labels, then those further in, nearest first, up to
    /// `rings` steps from a border.
    pub fn inward_from_borders(&self, labels: &[u32], rings: usize) -> Vec<u32> {
        let on_border =
            |face: usize| self.neighbours(face).iter().any(|&n| labels[n as usize] != labels[face]);
        let mut depths: Vec<u32> = (0..self.len()).map(|face| on_border(face).into()).collect();
        let mut found: Vec<u32> =
            (0..self.len() as u32).filter(|&f| depths[f as usize] > 0).collect();
        self.flood(&mut found, usize::MAX, |from, to| {
            let deeper = depths[to as usize] == 0 && depths[from as usize] as usize <= rings;
            if deeper {
                depths[to as usize] = depths[from as usize] + 1;
            }
            deeper
        });
        found
    }

    /// The graph of parts. Each edge's weight counts the links across that border.
    pub fn part_graph(&self, labeling: &Labeling) -> UnGraph<(), u32> {
        let mut borders: Vec<(u32, u32)> = self
            .links()
            .map(|(a, b)| (labeling.labels()[a as usize], labeling.labels()[b as usize]))
            .filter_map(|(a, b)| (a != b).then_some((a.min(b), a.max(b))))
            .collect();
        borders.sort_unstable();
        let mut parts = UnGraph::default();
        (0..labeling.part_count()).for_each(|_| {
            parts.add_node(());
        });
        let lengths =
            borders.chunk_by(|a, b| a == b).map(|run| (run[0].0, run[0].1, run.len() as u32));
        parts.extend_with_edges(lengths);
        parts
    }
}
