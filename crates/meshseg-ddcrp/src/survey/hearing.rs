//! What each part of the survey is judged on: some of its nodes, and the motions around it.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::FEWEST_NODES;
use super::sites::Sites;

/// The most other motions that a part is compared with, and the most of those that are not beside it.
const MOST_RIVALS: usize = 12;
const MOST_DISTANT_RIVALS: usize = 4;
/// A sheet can ride on one with this many times its faces.
const CARRIER_FACTOR: usize = 16;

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
    object_share: f64,
    pub stake: f64,
    /// The squares that a tiny patch leaves at a typical node.
    pub roughness: f64,
}

impl Hearing {
    /// One for each of `count` parts, with at most this many `probes`.
    pub fn all(sites: &Sites, labels: &[u32], count: usize, probes: f64) -> Vec<Self> {
        let mut members = vec![Vec::new(); count];
        labels.iter().enumerate().for_each(|(site, &part)| members[part as usize].push(site));
        let each = members.par_iter().enumerate();
        let mut hearings: Vec<Self> =
            each.map(|(part, own)| Self::new(sites, labels, part as u32, own, probes)).collect();
        let each = hearings.par_iter().with_min_len(32);
        let distant: Vec<Vec<u32>> = each.map(|own| own.larger_parts_nearby(&hearings)).collect();
        hearings.iter_mut().zip(distant).for_each(|(hearing, more)| hearing.motions.extend(more));
        hearings
    }

    fn new(sites: &Sites, labels: &[u32], part: u32, members: &[usize], probes: f64) -> Self {
        let (mut hearing, mut across, mut log_roughness) = (Self::default(), Vec::new(), 0.0);
        for &at in members {
            let site = &sites.all[at];
            hearing.nodes += site.nodes;
            hearing.object_share += site.object_share;
            hearing.stake += site.stake;
            log_roughness += site.nodes * site.log_roughness;
            for &beside in
                sites.graph.neighbours(at).iter().filter(|&&n| labels[n as usize] != part)
            {
                across.push(labels[beside as usize]);
                let other = &sites.all[beside as usize];
                hearing.is_attached = hearing.is_attached
                    || site.sheet == other.sheet
                    || other.sheet_faces >= CARRIER_FACTOR * site.sheet_faces;
            }
        }
        hearing.roughness = (log_roughness / hearing.nodes).exp();

        across.sort_unstable();
        let mut borders: Vec<&[u32]> = across.chunk_by(u32::eq).collect();
        borders.sort_by_key(|border| Reverse(border.len()));
        hearing.motions.push(part);
        hearing.motions.extend(borders.iter().take(MOST_RIVALS).map(|border| border[0]));

        let mut passed = 0.5;
        for site in members.iter().map(|&at| &sites.all[at]) {
            passed += probes * site.nodes / hearing.nodes;
            if passed >= 1.0 {
                let times = f64::from(passed as u32);
                hearing.probes.push((site.node, times / probes));
                passed -= times;
            }
        }
        hearing
    }

    /// Whether the part has too few nodes to show a motion, and is not a whole solid or body either.
    pub fn is_too_small(&self) -> bool {
        self.nodes < FEWEST_NODES as f64 && self.object_share < 0.99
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
