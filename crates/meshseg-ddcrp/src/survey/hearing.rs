//! What each part of the survey is judged on: some of its nodes, and the motions around it.

use std::cmp::Reverse;

use meshseg_mesh::{Nodes, Surface};

use super::FEWEST_NODES;
use crate::search::Partition;

/// The most other motions that a part is compared with, and the most of those that are not beside it.
const MOST_RIVALS: usize = 12;
const MOST_DISTANT_RIVALS: usize = 4;
/// A sheet can ride on one with this many times its faces.
const CARRIER_FACTOR: usize = 16;

/// A node that stands for some around it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Site {
    nodes: f64,
    /// Their share of their body's nodes.
    body_share: f64,
    /// The weight of their faces, over the squares that a part costs there.
    stake: f64,
    sheet: u32,
    sheet_faces: usize,
}

impl Site {
    /// The sites that `site_of` puts the nodes into, and a node for each. `prices` has the squares
    /// that a part costs on each body.
    pub fn all(
        surface: &Surface,
        nodes: &Nodes,
        site_of: &[u32],
        count: usize,
        prices: &[f64],
    ) -> (Vec<u32>, Vec<Self>) {
        let body = |face: u32| surface.bodies().labels()[face as usize] as usize;
        let (mut leads, mut sites) = (vec![0; count], vec![Self::default(); count]);
        let (sheets, mut body_nodes) = (surface.sheets(), vec![0.0; prices.len()]);
        nodes.faces.iter().for_each(|&face| body_nodes[body(face)] += 1.0);
        for ((node, &at), &face) in (0..).zip(site_of).zip(&nodes.faces) {
            leads[at as usize] = node;
            let site = &mut sites[at as usize];
            site.sheet = sheets.labels()[face as usize];
            site.sheet_faces = sheets.sizes()[site.sheet as usize];
            site.nodes += 1.0;
            site.body_share += 1.0 / body_nodes[body(face)];
        }
        for (face, corners) in nodes.polygons.iter().enumerate() {
            let stake = surface.weight(face) / prices[body(face as u32)];
            sites[site_of[corners[0] as usize] as usize].stake += stake;
        }
        (leads, sites)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Hearing {
    /// Nodes, each with the share of the part that it stands for.
    pub probes: Vec<(u32, f64)>,
    /// The part itself, its neighbours from the longest border down, and then larger parts nearby.
    pub motions: Vec<u32>,
    /// Whether it shares a skin with a neighbour, or rides on one. A loose piece blends nothing.
    pub is_attached: bool,
    /// The totals of its sites.
    pub nodes: f64,
    body_share: f64,
    pub stake: f64,
}

impl Hearing {
    /// One for each part, with at most this many `probes`.
    pub fn all(parts: &Partition, sites: &[Site], probes: f64) -> Vec<Self> {
        let start = |own| Self { motions: vec![own], ..Self::default() };
        let mut hearings: Vec<Self> = (0..parts.parts.len() as u32).map(start).collect();
        for (&part, site) in parts.labels.iter().zip(sites) {
            let hearing = &mut hearings[part as usize];
            hearing.nodes += site.nodes;
            hearing.body_share += site.body_share;
            hearing.stake += site.stake;
        }
        add_neighbours(&mut hearings, parts, sites);
        let distant = Vec::from_iter(hearings.iter().map(|own| own.larger_parts_nearby(&hearings)));
        hearings.iter_mut().zip(distant).for_each(|(hearing, more)| hearing.motions.extend(more));

        let mut passed = vec![0.5; hearings.len()];
        for ((&part, site), &node) in parts.labels.iter().zip(sites).zip(parts.region.sites) {
            let (hearing, passed) = (&mut hearings[part as usize], &mut passed[part as usize]);
            *passed += probes * site.nodes / hearing.nodes;
            if *passed >= 1.0 {
                let times = f64::from(*passed as u32);
                hearing.probes.push((node, times / probes));
                *passed -= times;
            }
        }
        hearings
    }

    /// Whether the part has too few nodes to show a motion, and is not a whole body either.
    pub fn is_too_small(&self) -> bool {
        self.nodes < FEWEST_NODES as f64 && self.body_share < 0.99
    }

    /// A wide joint can be several bands, which all blend the larger parts beyond them.
    fn larger_parts_nearby(&self, hearings: &[Self]) -> Vec<u32> {
        let wanted = MOST_DISTANT_RIVALS.min(1 + MOST_RIVALS - self.motions.len());
        let (mut reached, mut next, mut larger) = (self.motions.clone(), 1, Vec::new());
        while self.is_attached && larger.len() < wanted && next < reached.len().min(4 * MOST_RIVALS)
        {
            let part = &hearings[reached[next] as usize];
            if part.nodes > 2.0 * self.nodes {
                larger.extend((next >= self.motions.len()).then_some(reached[next]));
            } else {
                for other in &part.motions[1..] {
                    if !reached.contains(other) {
                        reached.push(*other);
                    }
                }
            }
            next += 1;
        }
        larger
    }
}

fn add_neighbours(hearings: &mut [Hearing], parts: &Partition, sites: &[Site]) {
    let mut across = Vec::new();
    for ends in parts.region.graph.links().map(<[u32; 2]>::from) {
        let [a, b] = ends.map(|site| parts.labels[site as usize]);
        if a != b {
            across.push((a.min(b), a.max(b)));
            let [first, second] = ends.map(|site| &sites[site as usize]);
            for (part, own, other) in [(a, first, second), (b, second, first)] {
                hearings[part as usize].is_attached |= own.sheet == other.sheet
                    || other.sheet_faces >= CARRIER_FACTOR * own.sheet_faces;
            }
        }
    }
    across.sort_unstable();
    let mut borders: Vec<_> = across.chunk_by(|a, b| a == b).collect();
    borders.sort_by_key(|border| Reverse(border.len()));
    for (a, b) in borders.iter().map(|border| border[0]) {
        for (own, other) in [(a, b), (b, a)] {
            let motions = &mut hearings[own as usize].motions;
            motions.extend((motions.len() <= MOST_RIVALS).then_some(other));
        }
    }
}
