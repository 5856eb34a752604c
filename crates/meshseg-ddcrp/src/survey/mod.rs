//! A look at the data that sets the default prior's noise. It is ours, not the paper's.
//!
//! It asks of each region whether its motion is its own, or a blend of its neighbours'. The test is
//! a ratio of local errors, so the size of a part and the rest of the scene do not enter. It has no
//! seed: the prior depends on the data alone.

mod blending;
mod hearing;
mod seeds;
mod sites;
mod trial;
mod verdict;

use meshseg_mesh::{Labeling, Nodes, Surface};
use rayon::prelude::*;

use crate::Evidence;
use crate::default_prior::Variances;
use crate::search::PART_PRICE;
use blending::Blender;
use hearing::Hearing;
use seeds::Seeds;
pub(crate) use seeds::patches;
use sites::Sites;
use trial::Trial;
pub(crate) use verdict::Verdict;

/// A part's motion is clearly its own if the squares at its nodes are this many times larger
/// without it.
pub(crate) const CLEAR_RATIO: f64 = 144.0;
/// An affine map fits four nodes whatever they do.
const FEWEST_NODES: usize = 6;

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
    /// The `patches` and the `evidence` are of the nodes.
    pub fn new(
        surface: &Surface,
        nodes: &Nodes,
        patches: Labeling,
        evidence: &Evidence,
        variances: &Variances,
    ) -> Self {
        let body = |node: u32| surface.bodies().labels()[nodes.faces[node as usize] as usize];
        let least = evidence.pose_count() * variances.least;
        let seeds = Seeds::new(evidence, &nodes.graph, patches, body, least);
        let scales = Scales { noise: seeds.noise, least };

        let price = |variance: &f64| 2.0 * PART_PRICE * evidence.pose_count() * variance;
        let sites = Sites::new(
            surface,
            nodes,
            &seeds,
            &Vec::from_iter(variances.of_bodies.iter().map(price)),
        );
        let mut trial = Trial::new(evidence, &sites, &seeds, scales);
        let (hearings, verdicts) = trial.run();

        let Trial { fits, labels, .. } = trial;
        let labels: Vec<u32> = sites.of_nodes.iter().map(|&site| labels[site as usize]).collect();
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
