//! The tree of bones, and the pivot of each joint.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec3};
use petgraph::algo::min_spanning_tree;
use petgraph::data::FromElements;
use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::Bfs;
use rayon::prelude::*;

use crate::Influences;
use crate::levels::Level;

/// How hard a pivot is drawn to its border's centre, as shares of how firmly the motion holds it.
/// The weakest only settles where on a hinge's axis it lies.
const TETHERS: [f64; 7] = [1e-3, 1e-2, 0.05, 0.2, 1.0, 5.0, 1e6];
/// Gaps below this, at unit size, all count as a true joint.
const LEAST_GAP: f64 = 1e-3;
/// A pivot stays within this many border radii of the border's centre.
const REACH: f64 = 1.5;

/// Some weighted points, by their first two moments.
#[derive(Debug, Clone, Copy, Default)]
struct Spread {
    weight: f64,
    sum: DVec3,
    squares: f64,
}

impl Spread {
    fn add(&mut self, point: DVec3, weight: f64) {
        let weight = weight + 1e-12;
        (self.weight, self.sum) = (self.weight + weight, self.sum + weight * point);
        self.squares += weight * point.length_squared();
    }

    fn centre(&self) -> DVec3 {
        self.sum / self.weight.max(f64::MIN_POSITIVE)
    }

    fn radius(&self) -> f64 {
        (self.squares / self.weight - self.centre().length_squared()).max(0.0).sqrt()
    }
}

/// Where two bones meet, and how far apart they take any point.
struct Joint {
    border: Spread,
    /// The mean squared gap at an offset d from the border's centre is dᵀ·quadratic·d + 2·linear·d + constant.
    quadratic: DMat3,
    linear: DVec3,
    constant: f64,
}

impl Joint {
    fn new(a: usize, b: usize, border: Spread, poses: &[Vec<DAffine3>]) -> Self {
        let mut joint = Self { border, quadratic: DMat3::ZERO, linear: DVec3::ZERO, constant: 0.0 };
        let share = 1.0 / poses.len() as f64;
        for maps in poses {
            let turn = maps[a].matrix3 - maps[b].matrix3;
            let gap = maps[a].transform_point3(border.centre())
                - maps[b].transform_point3(border.centre());
            joint.quadratic += turn.transpose() * turn * share;
            joint.linear += turn.transpose() * gap * share;
            joint.constant += gap.length_squared() * share;
        }
        joint
    }

    fn squared_gap(&self, pivot: DVec3) -> f64 {
        let offset = pivot - self.border.centre();
        offset.dot(self.quadratic * offset + 2.0 * self.linear) + self.constant
    }

    /// Places for the pivot near the border, from the best for the motion to the border's centre.
    fn pivots(&self) -> impl Iterator<Item = DVec3> {
        let firmness =
            self.quadratic.x_axis.x + self.quadratic.y_axis.y + self.quadratic.z_axis.z + 1e-12;
        let offsets = TETHERS.iter().map(move |tether| {
            (self.quadratic / firmness + DMat3::IDENTITY * *tether).inverse() * -self.linear
                / firmness
        });
        let near = offsets.filter(|offset| offset.length() <= REACH * self.border.radius());
        near.chain([DVec3::ZERO]).map(|offset| self.border.centre() + offset)
    }
}

/// The region that each bone leads, and the borders between regions.
struct Regions {
    regions: Vec<Spread>,
    borders: BTreeMap<(usize, usize), Spread>,
}

impl Regions {
    fn new(level: &Level, weights: &[Influences], bones: usize) -> Self {
        let (mut regions, mut borders) =
            (vec![Spread::default(); bones], BTreeMap::<_, Spread>::new());
        for (a, b) in level.neighbouring_pairs() {
            let (from, to) = (level.points[a], level.points[b]);
            let (first, second) = (weights[a].leader(), weights[b].leader());
            for end in [from, to] {
                // An edge stands for an area of about its length squared.
                regions[if end == from { first } else { second }]
                    .add(end, from.distance_squared(to));
                if first != second {
                    borders
                        .entry((first.min(second), first.max(second)))
                        .or_default()
                        .add(end, from.distance(to));
                }
            }
        }
        Self { regions, borders }
    }

    /// Bones that do not touch meet halfway between their regions.
    fn border(&self, a: usize, b: usize) -> Spread {
        self.borders.get(&(a.min(b), a.max(b))).copied().unwrap_or_else(|| {
            let mut between = Spread::default();
            [a, b].iter().for_each(|&bone| between.add(self.regions[bone].centre(), 0.0));
            between
        })
    }

    /// The spanning tree of neighbours that turn about a common point, along wide borders.
    fn tree(&self, poses: &[Vec<DAffine3>]) -> UnGraph<(), f64> {
        const NOT_TOUCHING: f64 = 1e12;
        let cost = |a: usize, b: usize| match self.borders.get(&(a, b)) {
            None => {
                NOT_TOUCHING * (1.0 + self.regions[a].centre().distance(self.regions[b].centre()))
            }
            Some(&border) => {
                let joint = Joint::new(a, b, border, poses);
                let gap = joint
                    .pivots()
                    .next()
                    .map_or(0.0, |pivot| joint.squared_gap(pivot).max(0.0).sqrt());
                let smaller = self.regions[a].weight.min(self.regions[b].weight);
                (gap + LEAST_GAP) * (smaller.sqrt() / border.weight)
            }
        };
        let mut all = UnGraph::<(), f64>::default();
        let nodes: Vec<NodeIndex> = self.regions.iter().map(|_| all.add_node(())).collect();
        all.extend_with_edges(
            (0..nodes.len())
                .flat_map(|b| (0..b).map(move |a| (a, b)))
                .map(|(a, b)| (nodes[a], nodes[b], cost(a, b))),
        );
        UnGraph::from_elements(min_spanning_tree(&all))
    }
}

/// A tree of bones. Each bone turns about its pivot; the root's is the centre of its region.
#[derive(Debug, Clone)]
pub(crate) struct Skeleton {
    pub parents: Vec<Option<usize>>,
    pub pivots: Vec<DVec3>,
    /// Every bone after its parent.
    order: Vec<usize>,
}

impl Skeleton {
    /// The tree for these weights and motions, with its pivots yet to be [placed](Self::place_pivots).
    pub fn new(level: &Level, weights: &[Influences], poses: &[Vec<DAffine3>]) -> Self {
        let regions = Regions::new(level, weights, poses[0].len());
        let (tree, regions) = (regions.tree(poses), regions.regions);
        let total: f64 = regions.iter().map(|region| region.weight).sum();
        let middle = regions.iter().map(|region| region.sum).sum::<DVec3>() / total;
        // The root is the bone nearest the middle, of those with no branch that far outweighs the rest.
        let rooted = (0..regions.len()).map(|root| Self::rooted(&tree, root));
        let rank = |skeleton: &Self| {
            let mut carried: Vec<f64> = regions.iter().map(|region| region.weight).collect();
            skeleton.joints().rev().for_each(|(child, parent)| carried[parent] += carried[child]);
            let lopsided = skeleton.joints().any(|(child, _)| carried[child] > 2.0 / 3.0 * total);
            f64::from(lopsided) * 1e6 + regions[skeleton.order[0]].centre().distance(middle)
        };
        rooted.min_by(|a, b| rank(a).total_cmp(&rank(b))).unwrap_or_else(|| Self::rooted(&tree, 0))
    }

    fn rooted(tree: &UnGraph<(), f64>, root: usize) -> Self {
        let bones = tree.node_count();
        let mut skeleton = Self {
            parents: vec![None; bones],
            pivots: vec![DVec3::ZERO; bones],
            order: Vec::new(),
        };
        let mut walk = Bfs::new(tree, NodeIndex::new(root));
        while let Some(node) = walk.next(tree) {
            let parent = skeleton.parents[node.index()];
            for child in
                tree.neighbors(node).map(NodeIndex::index).filter(|&other| Some(other) != parent)
            {
                skeleton.parents[child] = Some(node.index());
            }
            skeleton.order.push(node.index());
        }
        skeleton
    }

    /// Puts each pivot where its two bones stay closest, as far as `inside` allows.
    pub fn place_pivots(
        &mut self,
        level: &Level,
        weights: &[Influences],
        poses: &[Vec<DAffine3>],
        inside: &(dyn Fn(DVec3) -> bool + Sync),
    ) {
        let regions = Regions::new(level, weights, self.parents.len());
        let pivot = |(bone, parent): (usize, &Option<usize>)| {
            let Some(parent) = *parent else { return regions.regions[bone].centre() };
            let joint = Joint::new(bone, parent, regions.border(bone, parent), poses);
            // An open surface has no inside.
            joint
                .pivots()
                .find(|&pivot| inside(pivot))
                .or(joint.pivots().next())
                .unwrap_or_default()
        };
        self.pivots = self.parents.par_iter().enumerate().map(pivot).collect();
    }

    /// Each bone but the root with its parent, parents first.
    pub fn joints(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.order.iter().filter_map(|&bone| Some((bone, self.parents[bone]?)))
    }

    /// Shifts the bones so that each joint opens by `gap(child, parent, pivot)`.
    pub fn set_gaps(&self, maps: &mut [DAffine3], gap: impl Fn(usize, usize, DVec3) -> DVec3) {
        for (child, parent) in self.joints() {
            let pivot = self.pivots[child];
            maps[child].translation = maps[parent].transform_point3(pivot)
                + gap(child, parent, pivot)
                - maps[child].matrix3 * pivot;
        }
    }
}
