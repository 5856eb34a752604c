//! A sample of the nodes, each standing for some around it, and the motions that they follow.

use meshseg_mesh::{FaceGraph, Nodes, Surface};
use rayon::prelude::*;

use super::seeds::{Seeds, solid_shells};
use crate::Evidence;

/// About the most sites that stand for a cluster's nodes.
const SITES_PER_CLUSTER: usize = 40;
/// The label of a site whose motion is gone.
pub(super) const ORPHAN: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Site {
    pub node: u32,
    /// How many nodes it stands for.
    pub nodes: f64,
    /// Their share of the nodes of their solid, or else of their body.
    pub object_share: f64,
    /// The weight of their faces, over the squares that a part costs there.
    pub stake: f64,
    /// The logarithm of the squares at a node that even a tiny patch leaves there.
    pub log_roughness: f64,
    pub sheet: u32,
    pub sheet_faces: usize,
}

pub(super) struct Sites {
    pub all: Vec<Site>,
    pub graph: FaceGraph,
    /// Each node's site.
    pub of_nodes: Vec<u32>,
}

impl Sites {
    /// `prices` has the squares that a part costs on each body.
    pub fn new(surface: &Surface, nodes: &Nodes, seeds: &Seeds, prices: &[f64]) -> Self {
        let cluster = |node: u32| seeds.clusters.labels()[node as usize] as usize;
        let size_at = |node: u32| seeds.clusters.sizes()[cluster(node)].div_ceil(SITES_PER_CLUSTER);
        let (of_nodes, count) = nodes.graph.patches(0, size_at, |a, b| cluster(a) == cluster(b));
        let (all, graph) = rayon::join(
            || describe(surface, nodes, seeds, prices, &of_nodes, count),
            || nodes.graph.contracted(&of_nodes, count),
        );
        Self { all, graph, of_nodes }
    }

    /// Lets each site take the nearest motion among its neighbours', until none changes. It must be
    /// nearer by a `margin`, or a corner that a box turns about would go over to the box beside it.
    pub fn follow_nearest(
        &self,
        evidence: &Evidence,
        fits: &[Vec<f64>],
        margin: f64,
        labels: &mut [u32],
    ) {
        let (mut due, mut is_due) =
            (Vec::from_iter(0..labels.len() as u32), vec![false; labels.len()]);
        while !due.is_empty() {
            let nearer = |&site: &u32| {
                let node = self.all[site as usize].node as usize;
                let squares = |part: u32| {
                    fits.get(part as usize)
                        .map_or(f64::INFINITY, |fit| evidence.squared_residual(fit, node))
                };
                let own = labels[site as usize];
                let (mut best, mut last) = (None, own);
                for part in self.graph.neighbours(site as usize).iter().map(|&n| labels[n as usize])
                {
                    if part != own && std::mem::replace(&mut last, part) != part {
                        let (_, least) = *best.get_or_insert_with(|| (own, squares(own) - margin));
                        best = Some((part, squares(part))).filter(|new| new.1 < least).or(best);
                    }
                }
                best.map(|(part, _)| (site, part)).filter(|&(_, part)| part != own)
            };
            let moves: Vec<(u32, u32)> =
                due.par_iter().with_min_len(512).filter_map(nearer).collect();
            moves.iter().for_each(|&(site, part)| labels[site as usize] = part);
            due.drain(..).for_each(|site| is_due[site as usize] = false);
            for (site, part) in moves {
                for &other in self.graph.neighbours(site as usize) {
                    if labels[other as usize] != part
                        && !std::mem::replace(&mut is_due[other as usize], true)
                    {
                        due.push(other);
                    }
                }
            }
        }
    }
}

fn describe(
    surface: &Surface,
    nodes: &Nodes,
    seeds: &Seeds,
    prices: &[f64],
    site_of: &[u32],
    count: usize,
) -> Vec<Site> {
    let body = |face: u32| surface.bodies().labels()[face as usize] as usize;
    let (mut sites, sheets) = (vec![Site::default(); count], surface.sheets());
    let (mut body_nodes, solids) = (vec![0.0; prices.len()], solid_shells(surface, nodes));
    nodes.faces.iter().for_each(|&face| body_nodes[body(face)] += 1.0);
    for ((node, &at), &face) in (0..).zip(site_of).zip(&nodes.faces) {
        let site = &mut sites[at as usize];
        (site.node, site.log_roughness) = (node, seeds.log_roughness(node));
        site.sheet = sheets.labels()[face as usize];
        site.sheet_faces = sheets.sizes()[site.sheet as usize];
        site.nodes += 1.0;
        let solid = solids[surface.shells().labels()[face as usize] as usize];
        site.object_share += 1.0 / solid.map_or(body_nodes[body(face)], |count| count as f64);
    }
    for (face, corners) in nodes.polygons.iter().enumerate() {
        let stake = surface.weight(face) / prices[body(face as u32)];
        sites[site_of[corners[0] as usize] as usize].stake += stake;
    }
    sites
}
