//! Where each bone is in the rest pose, and where two bones meet.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::Influences;
use crate::levels::{Level, Node};

/// Up to this many bones, all that lie close are tried as neighbours, whether they touch or not.
const MOST_COMPARED: usize = 256;

/// Some weighted points, by their first two moments.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spread {
    pub weight: f64,
    sum: DVec3,
    squares: f64,
}

impl std::ops::Add for Spread {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            weight: self.weight + other.weight,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }
}

impl Spread {
    fn include(&mut self, point: DVec3, weight: f64) {
        let weight = weight + 1e-15;
        (self.weight, self.sum) = (self.weight + weight, self.sum + weight * point);
        self.squares += weight * point.length_squared();
    }

    pub fn centre(&self) -> DVec3 {
        self.sum / self.weight.max(f64::MIN_POSITIVE)
    }

    pub fn radius(&self) -> f64 {
        (self.squares / self.weight - self.centre().length_squared()).max(0.0).sqrt()
    }
}

/// What joins two bones, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Bond {
    /// They lead separate shells, which lie close.
    Loose,
    /// They meet on a sheet, which has no inside for a joint to be in.
    Creased,
    /// They lead regions of one skin that meet.
    Adjoining,
}

pub(super) struct Regions {
    /// The area that each bone leads.
    pub of_bones: Vec<Spread>,
    /// For pairs of bones, the lower first.
    pub borders: BTreeMap<(usize, usize), (Bond, Spread)>,
}

impl Regions {
    /// The regions alone.
    pub fn apart(level: &Level, weights: &[Influences], bones: usize) -> Self {
        let mut of_bones = vec![Spread::default(); bones];
        for (node, own) in level.nodes.iter().zip(weights) {
            of_bones[own.leader()].include(node.point, node.area);
            // A baked bone may lead nowhere.
            own.iter().skip(1).for_each(|(bone, weight)| {
                of_bones[bone].include(node.point, 1e-6 * weight * node.area)
            });
        }
        Self { of_bones, borders: BTreeMap::new() }
    }

    pub fn new(level: &Level, weights: &[Influences], bones: usize) -> Self {
        let Self { of_bones, mut borders } = Self::apart(level, weights, bones);
        let mut add = |bond: Bond, a: usize, b: usize, point: DVec3, weight: f64| {
            if a != b {
                let border =
                    borders.entry((a.min(b), a.max(b))).or_insert((bond, Spread::default()));
                if border.0 == bond {
                    border.1.include(point, weight);
                }
            }
        };
        let on_skin = |bond: Bond, node: &Node| if node.is_on_sheet { Bond::Creased } else { bond };
        for (a, b) in level.graph.links().map(|(a, b)| (a as usize, b as usize)) {
            let (from, to) = (level.nodes[a].point, level.nodes[b].point);
            for end in [from, to] {
                add(
                    on_skin(Bond::Adjoining, &level.nodes[a]),
                    weights[a].leader(),
                    weights[b].leader(),
                    end,
                    from.distance(to),
                );
            }
        }
        let touching = level
            .contacts
            .iter()
            .map(|&(a, b)| (weights[a as usize].leader(), weights[b as usize].leader()));
        let compared = if bones <= MOST_COMPARED { bones } else { 0 };
        let near = (0..compared).flat_map(|b| (0..b).map(move |a| (a, b))).filter(|&(a, b)| {
            of_bones[a].centre().distance(of_bones[b].centre())
                < 2.0 * (of_bones[a].radius() + of_bones[b].radius())
        });
        for (a, b) in touching.chain(near) {
            [a, b].iter().for_each(|&end| add(Bond::Loose, a, b, of_bones[end].centre(), 0.0));
        }
        Self { of_bones, borders }
    }

    /// Bones that do not meet do so halfway between their regions.
    pub fn border(&self, a: usize, b: usize) -> Spread {
        self.borders.get(&(a.min(b), a.max(b))).map(|border| border.1).unwrap_or_else(|| {
            let mut between = Spread::default();
            [a, b].iter().for_each(|&bone| between.include(self.of_bones[bone].centre(), 0.0));
            between
        })
    }
}
