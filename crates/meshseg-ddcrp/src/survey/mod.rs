//! A look at the data that sets the default prior's noise. It is ours, not the paper's.
//!
//! It asks of each region whether its motion is its own, or a blend of its neighbours'. The test is
//! a ratio of local errors, so the size of a part and the rest of the scene do not enter. It has no
//! seed: the prior depends on the data alone.

mod blending;
mod hearing;
mod seeds;
mod trial;
mod verdict;

use meshseg_mesh::{Nodes, PoseSet, Surface};
use rayon::prelude::*;

use crate::Evidence;
use crate::default_prior::Variances;
use crate::search::{Objective, PART_PRICE, Partition, Region};
use blending::Blender;
use hearing::{Hearing, Site};
use seeds::Seeds;
use trial::Trial;
pub(crate) use verdict::Verdict;

/// A part's motion is clearly its own if the squares at its nodes are this many times larger
/// without it.
pub(crate) const CLEAR_RATIO: f64 = 144.0;
/// An affine map fits four nodes whatever they do.
const FEWEST_NODES: usize = 6;
/// The sites that stand for a cluster's nodes, if it has more.
const SITES_PER_CLUSTER: usize = 48;

/// Squares at a node, over all poses, that tell nothing about its motion.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scales {
    /// The scan's own noise.
    pub noise: f64,
    /// Rounding.
    pub least: f64,
}

impl Scales {
    /// What the noise cannot account for; never quite 0, since the noise is only known on average.
    pub fn beyond_noise(&self, squares: f64) -> f64 {
        (squares - 2.0 * self.noise).max(0.0) + 0.03 * self.noise + self.least
    }
}

/// The motions that the nodes need, if they may blend them.
pub(crate) struct Survey {
    pub fits: Vec<Vec<f64>>,
    pub verdicts: Vec<Verdict>,
    /// For each node, the nearest of those motions, and the squares that the best blend leaves.
    pub nodes: Vec<(u32, f64)>,
    pub scales: Scales,
}

impl Survey {
    /// `evidence` is that of the nodes.
    pub fn new(
        poses: &PoseSet,
        surface: &Surface,
        nodes: &Nodes,
        evidence: &Evidence,
        variances: &Variances,
    ) -> Self {
        let body = |node: u32| surface.bodies().labels()[nodes.faces[node as usize] as usize];
        let least = evidence.pose_count() * variances.least;
        let patches = seeds::patches(poses, surface, nodes);
        let Seeds { clusters, noise } = Seeds::new(evidence, &nodes.graph, &patches, body, least);
        let scales = Scales { noise, least };

        let cluster = |node: u32| clusters.labels()[node as usize];
        let size_at = |node: u32| clusters.sizes()[cluster(node) as usize] / SITES_PER_CLUSTER;
        let (site_of, count) = nodes.graph.patches(0, size_at, |a, b| cluster(a) == cluster(b));
        let price = |variance: &f64| 2.0 * PART_PRICE * evidence.pose_count() * variance;
        let prices: Vec<f64> = variances.of_bodies.iter().map(price).collect();
        let (leads, sites) = Site::all(surface, nodes, &site_of, count, &prices);
        let graph = nodes.graph.contracted(&site_of, count);
        let region =
            Region { evidence, sites: &leads, graph: &graph, objective: Objective::Likelihood };
        let labels: Vec<u32> = leads.iter().map(|&node| cluster(node)).collect();
        let mut trial = Trial::new(Partition::new(region, &labels), &sites, scales);
        let (hearings, verdicts) = trial.run();

        let labels: Vec<u32> =
            site_of.iter().map(|&site| trial.parts.labels[site as usize]).collect();
        let fits: Vec<Vec<f64>> = trial.parts.parts.into_iter().map(|part| part.fit).collect();
        let nodes = explain(evidence, &fits, &hearings, &labels, scales);
        Self { fits, verdicts, nodes, scales }
    }
}

/// Each node's nearest motion among those on offer in its part, and what their best blend leaves.
fn explain(
    evidence: &Evidence,
    fits: &[Vec<f64>],
    hearings: &[Hearing],
    labels: &[u32],
    scales: Scales,
) -> Vec<(u32, f64)> {
    let offered = |hearing: &Hearing| {
        Vec::from_iter(hearing.motions.iter().map(|&part| &fits[part as usize][..]))
    };
    let offered: Vec<Vec<&[f64]>> = hearings.iter().map(offered).collect();
    let explained = |blender: &mut Blender, (node, &part): (usize, &u32)| {
        let own = evidence.squared_residual(&fits[part as usize], node);
        if own < 2.0 * (scales.noise + scales.least) {
            return (part, own);
        }
        let hearing = &hearings[part as usize];
        let products = blender.offer(node, &offered[part as usize]);
        let nearer = blender.nearest_rival().filter(|&(squares, _)| squares < own);
        let nearest = nearer.map_or(part, |(_, place)| hearing.motions[place]);
        let mut squares = blender.with_own(&products, hearing.is_attached).squares;
        if nearer.is_some() {
            squares = squares.min(blender.without_own(&products));
        }
        (nearest, squares)
    };
    let each = labels.par_iter().enumerate().with_min_len(256);
    each.map_init(|| Blender::new(evidence), explained).collect()
}
