//! The survey's first guess: more clusters of nodes than there are parts, none across a hard joint.

use meshseg_mesh::{FaceGraph, Labeling, Nodes, PoseSet, Surface};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::{CLEAR_RATIO, FEWEST_NODES};
use crate::Evidence;
use crate::merging::{Costed, Merging};

/// The fewest closed paths of edges that make some nodes a piece of surface.
const FEWEST_LOOPS: usize = 2;
/// The clusters to end with; more on a fine mesh, which can have more parts.
const FEWEST_CLUSTERS: usize = 300;
/// Merges that cost less than this join what moves as one, so no budget holds them back.
const FREE: f64 = 4.0;

/// The edges within each body, from the least strained to the most; links between shells last.
fn edges_by_strain(poses: &PoseSet, surface: &Surface, nodes: &Nodes) -> Vec<(u32, u32)> {
    let body = |node: u32| surface.bodies().labels()[nodes.faces[node as usize] as usize];
    let edges = nodes.graph.links().filter(|&(a, b)| body(a) == body(b));
    let mut edges: Vec<(f32, (u32, u32))> = edges.map(|edge| (0.0, edge)).collect();
    edges.par_chunks_mut(1024).for_each(|edges| {
        let ends = |&(_, (a, b)): &(f32, (u32, u32))| [a, b].map(|n| nodes.vertices[n as usize]);
        let ends: Vec<[u32; 2]> = edges.iter().map(ends).collect();
        let (mut rest, mut posed) = (vec![0.0; ends.len()], vec![0.0; ends.len()]);
        for subject in poses.subjects() {
            poses.frames()[subject.reference].squared_lengths(&ends, &mut rest);
            let mut most = vec![0.0; ends.len()];
            for &pose in &subject.poses {
                poses.frames()[pose].squared_lengths(&ends, &mut posed);
                for ((most, posed), rest) in most.iter_mut().zip(&posed).zip(&rest) {
                    *most = (posed - rest).abs().max(*most);
                }
            }
            for (((strain, _), most), rest) in edges.iter_mut().zip(most).zip(&rest) {
                *strain = strain.max((most / (rest + most)) as f32);
            }
        }
    });
    let shell = |node: u32| surface.shells().labels()[nodes.faces[node as usize] as usize];
    edges.iter_mut().for_each(|(strain, (a, b))| *strain += f32::from(shell(*a) != shell(*b)));
    edges.par_sort_unstable_by_key(|&(strain, edge)| (strain.to_bits(), edge));
    edges.into_iter().map(|(_, edge)| edge).collect()
}

/// The number of nodes of each shell that has as many faces, as only a closed one does among the
/// smallest. Such a shard is a thing of its own, however few its corners.
pub(super) fn solid_shells(surface: &Surface, nodes: &Nodes) -> Vec<Option<usize>> {
    let (shells, mut counts) = (surface.shells(), vec![0; surface.shells().part_count()]);
    nodes.faces.iter().for_each(|&face| counts[shells.labels()[face as usize] as usize] += 1);
    let solid = |(count, &faces): (usize, &usize)| (4..=faces).contains(&count).then_some(count);
    counts.into_iter().zip(shells.sizes()).map(solid).collect()
}

/// Compact patches, each just large enough to show whether it moves as one. They lie within basins
/// that grow along the least strained edges first, so only a part too small to count crosses a joint.
pub(crate) fn patches(poses: &PoseSet, surface: &Surface, nodes: &Nodes) -> Labeling {
    let count = nodes.graph.len();
    let (mut basins, mut sizes) = (UnionFind::new(count), vec![(1, 0); count]);
    let shell = |node: u32| surface.shells().labels()[nodes.faces[node as usize] as usize] as usize;
    let solid = solid_shells(surface, nodes);
    let is_on_solid = |node: u32| solid[shell(node)].is_some();
    for (a, b) in edges_by_strain(poses, surface, nodes) {
        let solids = [a, b].map(|node| is_on_solid(node) && shell(a) != shell(b));
        let [a, b] = [a, b].map(|node| basins.find_mut(node) as usize);
        // A mere line of nodes, such as a ring around a limb, fits well even in a joint's band.
        let is_slight =
            |(nodes, loops): (usize, usize)| nodes < FEWEST_NODES || loops < FEWEST_LOOPS;
        if a == b {
            sizes[a].1 += 1;
        } else if (is_slight(sizes[a]) && !solids[0]) || (is_slight(sizes[b]) && !solids[1]) {
            basins.union(a as u32, b as u32);
            sizes[basins.find_mut(a as u32) as usize] =
                (sizes[a].0 + sizes[b].0, sizes[a].1 + sizes[b].1);
        }
    }
    let basins = basins.into_labeling();
    let alike = |a: u32, b: u32| basins[a as usize] == basins[b as usize];
    Labeling::from_labels(&nodes.graph.patches(0, |_| 2 * FEWEST_NODES, alike).0)
}

/// The squares that a cluster's motion leaves, for each node that it has to spare.
fn variance(evidence: &Evidence, sums: &[f64]) -> f64 {
    evidence.squares(sums) / (evidence.total_weight(sums) - 4.0).max(1.0)
}

/// A low quantile of the patches' variances, overall or in the quietest body that has enough to tell.
fn quietest(mut by_body: Vec<(u32, f64)>) -> f64 {
    const ONE_IN: usize = 32;
    by_body.sort_by(|a, b| a.1.total_cmp(&b.1));
    let overall = by_body.get(by_body.len() / ONE_IN).map_or(0.0, |patch| patch.1);
    by_body.sort_by_key(|&(body, _)| body);
    let bodies = by_body.chunk_by(|a, b| a.0 == b.0).filter(|body| body.len() >= ONE_IN);
    bodies.map(|body| body[body.len() / ONE_IN].1).fold(overall, f64::min)
}

/// Patches merged down to a few hundred clusters. Each cluster has a noise of its own here, so a
/// finger is as hard to merge as a thigh.
pub(super) struct Seeds {
    pub clusters: Labeling,
    /// The squares at a node that are the scan's own noise, judged by the quietest patches.
    pub noise: f64,
    patches: Labeling,
    /// For each patch.
    log_variances: Vec<f64>,
}

impl Seeds {
    /// `least` is the squares at a node that rounding can account for.
    pub fn new(
        evidence: &Evidence,
        graph: &FaceGraph,
        patches: Labeling,
        body: impl Fn(u32) -> u32,
        least: f64,
    ) -> Self {
        let members = patches.members();
        let mut sums: Vec<Vec<f64>> =
            members.par_iter().map(|nodes| evidence.sums(nodes.iter().copied())).collect();
        let telling = members.iter().zip(&sums).filter(|(nodes, _)| nodes.len() >= FEWEST_NODES);
        let noise = quietest(
            telling.map(|(nodes, sums)| (body(nodes[0]), variance(evidence, sums))).collect(),
        );

        let log_variances =
            sums.par_iter().map(|sums| (variance(evidence, sums) + least).ln()).collect();

        let budget = (6 * graph.len()).isqrt().max(FEWEST_CLUSTERS);
        let mut cluster_of: Vec<u32> = (0..sums.len() as u32).collect();
        let mut graph = graph.contracted(patches.labels(), sums.len());
        loop {
            let surplus = sums.len().saturating_sub(budget);
            let log_variance = |(sums, cost): Costed| cost / evidence.total_weight(sums);
            let merging = Merging {
                quota: sums.len().div_ceil(3).min(if surplus > 0 { surplus } else { usize::MAX }),
                cost: |sums: &[f64]| {
                    evidence.total_weight(sums) * (variance(evidence, sums) + noise + least).ln()
                },
                price: |[a, b]: [Costed; 2], union: Costed| {
                    let leap = log_variance(union) - log_variance(a).max(log_variance(b));
                    let price = union.1 - a.1 - b.1;
                    (price < FREE || (surplus > 0 && leap < CLEAR_RATIO.ln())).then_some(price)
                },
            };
            let Some(numbers) = merging.run(&mut sums, &Vec::from_iter(graph.links())) else {
                break;
            };
            sums.retain(|sums| !sums.is_empty());
            graph = graph.contracted(&numbers, sums.len());
            cluster_of.iter_mut().for_each(|cluster| *cluster = numbers[*cluster as usize]);
        }
        Self { clusters: patches.merged(&cluster_of), noise, patches, log_variances }
    }

    /// The logarithm of the squares at a node that its patch leaves.
    pub fn log_roughness(&self, node: u32) -> f64 {
        self.log_variances[self.patches.labels()[node as usize] as usize]
    }
}
