//! Parts over a set of sites, with the moves that reshape them.

use meshseg_linalg::{add_scaled, combine};
use meshseg_mesh::FaceGraph;
use petgraph::unionfind::UnionFind;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use crate::Evidence;

/// What the search minimises.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Objective {
    /// The negative log-likelihood, over any number of parts.
    Likelihood,
    /// The total distance from each part's least-squares motion, at a fixed number of parts.
    /// Each part's share is multiplied by its radius to the power `caution`.
    Distance { caution: f64 },
}

/// Some sites of an [`Evidence`], numbered from 0 as in `graph`.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    pub evidence: &'a Evidence,
    pub sites: &'a [u32],
    pub graph: &'a FaceGraph,
    pub objective: Objective,
    /// Whether a moving border stops short of cutting a part in two. Otherwise it goes on, and the
    /// lesser piece is given away.
    pub keeps_bridges: bool,
}

impl Region<'_> {
    #[inline]
    pub fn weight(&self, site: u32) -> f64 {
        self.evidence.weight(self.sites[site as usize] as usize)
    }

    /// A site's cost in a part with this fit, per unit of weight.
    #[inline]
    pub fn site_cost(&self, part: &Part, site: u32) -> f64 {
        let site = self.sites[site as usize] as usize;
        match self.objective {
            Objective::Likelihood => self.evidence.misfit(&part.fit, site),
            Objective::Distance { .. } => self.evidence.distance(&part.fit, site),
        }
    }

    /// A part's cost, as far as its sums tell.
    pub fn estimate(&self, sums: &[f64]) -> f64 {
        match self.objective {
            Objective::Likelihood => -self.evidence.score(sums),
            Objective::Distance { .. } => self.evidence.distance_bound(sums) * self.surcharge(sums),
        }
    }

    fn surcharge(&self, sums: &[f64]) -> f64 {
        match self.objective {
            Objective::Distance { caution } if caution > 0.0 => {
                Evidence::radius(sums).powf(caution)
            }
            _ => 1.0,
        }
    }
}

#[derive(Clone)]
pub(super) struct Part {
    pub sums: Vec<f64>,
    pub fit: Vec<f64>,
    pub size: usize,
    /// Whether the sums have changed since the fit.
    pub stale: bool,
    /// Whether the fit has changed since the part's borders were last looked at.
    pub unsettled: bool,
}

/// The label of a site that is waiting for a part.
pub(super) const LOOSE: u32 = u32::MAX;

/// A partition of a region into parts, none empty.
#[derive(Clone)]
pub(super) struct Partition<'a> {
    pub region: Region<'a>,
    pub labels: Vec<u32>,
    pub parts: Vec<Part>,
}

impl<'a> Partition<'a> {
    /// `labels` must use every number from 0 to its highest.
    pub fn new(region: Region<'a>, labels: &[u32]) -> Self {
        let mut partition = Self { region, labels: vec![LOOSE; labels.len()], parts: Vec::new() };
        (0..=labels.iter().copied().max().unwrap_or(0)).for_each(|_| {
            partition.add_part();
        });
        (0..).zip(labels).for_each(|(site, &part)| partition.assign(site, part));
        partition
    }

    pub fn add_part(&mut self) -> u32 {
        let evidence = self.region.evidence;
        let (sums, fit) = (vec![0.0; evidence.sums_len()], vec![0.0; evidence.fit_len()]);
        self.parts.push(Part { sums, fit, size: 0, stale: true, unsettled: true });
        self.parts.len() as u32 - 1
    }

    /// Moves a site to a part, or to [`LOOSE`].
    #[inline]
    pub fn assign(&mut self, site: u32, part: u32) {
        let old = std::mem::replace(&mut self.labels[site as usize], part);
        for (part, sign) in [(old, -1), (part, 1)] {
            if let Some(part) = self.parts.get_mut(part as usize) {
                let site = self.region.sites[site as usize] as usize;
                self.region.evidence.accumulate(&mut part.sums, site, sign as f64);
                part.size = part.size.wrapping_add_signed(sign);
                part.stale = true;
            }
        }
    }

    pub fn refit(&mut self) {
        for part in self.parts.iter_mut().filter(|part| part.stale) {
            self.region.evidence.fit(&part.sums, &mut part.fit);
            (part.stale, part.unsettled) = (false, true);
        }
    }

    /// Each part's share of the objective.
    pub fn costs(&mut self) -> Vec<f64> {
        if self.region.objective == Objective::Likelihood {
            return self.parts.iter().map(|part| self.region.estimate(&part.sums)).collect();
        }
        self.refit();
        let mut costs = vec![0.0; self.parts.len()];
        for (site, &part) in (0..).zip(&self.labels) {
            let cost = self.region.site_cost(&self.parts[part as usize], site);
            costs[part as usize] += self.region.weight(site) * cost;
        }
        costs
            .iter_mut()
            .zip(&self.parts)
            .for_each(|(cost, part)| *cost *= self.region.surcharge(&part.sums));
        costs
    }

    /// The objective.
    pub fn cost(&mut self) -> f64 {
        self.costs().iter().sum()
    }

    /// Grows a new part inside `part`, from a site that fits it badly. What remains of `part` may
    /// be in pieces until the next [`settle`](Self::settle). A single site is left alone.
    pub fn split(&mut self, part: u32, rng: &mut impl Rng) {
        let members: Vec<u32> =
            (0..).zip(&self.labels).filter(|&(_, &p)| p == part).map(|(site, _)| site).collect();
        if members.len() < 2 {
            return;
        }
        self.refit();
        let draws = 1 << rng.random_range(0..5);
        let drawn = (0..draws).map(|_| members[rng.random_range(0..members.len())]);
        let costed =
            drawn.map(|site| (site, self.region.site_cost(&self.parts[part as usize], site)));
        let Some((seed, _)) = costed.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let size = (members.len() as f64 * rng.random_range(0.28..0.72f64).powi(2)) as usize;
        let new = self.add_part();
        self.assign(seed, new);
        self.region.graph.flood(&mut vec![seed], size, |_, site| {
            let inside = self.labels[site as usize] == part;
            if inside {
                self.assign(site, new);
            }
            inside
        });
    }

    /// Gives a part's sites to one of its neighbours, or shares them out among all; if it has any.
    pub fn dissolve(&mut self, part: u32, rng: &mut impl Rng) {
        let pairs = self.neighbouring_pairs().into_iter();
        let neighbours: Vec<u32> =
            pairs.filter(|&(a, b)| a == part || b == part).map(|(a, b)| a + b - part).collect();
        let Some(&heir) = neighbours.choose(rng) else { return };
        if rng.random_bool(0.5) {
            for site in 0..self.labels.len() as u32 {
                if self.labels[site as usize] == part {
                    self.assign(site, heir);
                }
            }
        }
        self.share_out(&[part]);
    }

    /// Removes some parts, which must ascend and leave a part in each component, and gives each
    /// of their sites to the best part next to it.
    pub fn share_out(&mut self, parts: &[u32]) {
        self.refit();
        for &part in parts.iter().rev() {
            self.parts.remove(part as usize);
        }
        let mut loose = Vec::new();
        for (site, label) in (0..).zip(&mut self.labels) {
            *label =
                parts.binary_search(label).map_or_else(|below| *label - below as u32, |_| LOOSE);
            loose.extend((*label == LOOSE).then_some(site));
        }
        self.adopt(loose);
    }

    pub fn neighbouring_pairs(&self) -> Vec<(u32, u32)> {
        let mut pairs = Vec::new();
        for (site, &part) in self.labels.iter().enumerate() {
            for &other in self.region.graph.neighbours(site) {
                let pair = (part, self.labels[other as usize]);
                if pair.0 < pair.1 && pairs.last() != Some(&pair) {
                    pairs.push(pair);
                }
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Merges up to `quota` pairs of neighbouring parts, cheapest first, each at a cost below
    /// `limit`. Returns how many it merged.
    pub fn merge_cheapest(&mut self, quota: usize, limit: f64) -> usize {
        let region = self.region;
        let mut estimates: Vec<f64> =
            self.parts.iter().map(|part| region.estimate(&part.sums)).collect();
        let mut scratch = vec![0.0; region.evidence.sums_len()];
        let mut price = |parts: &[Part], estimates: &[f64], a: usize, b: usize| {
            combine(&mut scratch, &parts[a].sums, &parts[b].sums, 1.0);
            region.estimate(&scratch) - estimates[a] - estimates[b]
        };
        let pairs = self.neighbouring_pairs().into_iter().map(|(a, b)| (a as usize, b as usize));
        let mut pairs: Vec<_> =
            pairs.map(|(a, b)| (price(&self.parts, &estimates, a, b), a, b)).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.truncate(2 * quota);
        let dearest = pairs.last().map_or(0.0, |pair| pair.0);

        let mut sets = UnionFind::<usize>::new(self.parts.len());
        let mut merged = 0;
        for (_, a, b) in pairs {
            let (a, b) = (sets.find_mut(a), sets.find_mut(b));
            if a == b || merged == quota {
                continue;
            }
            // Earlier merges may have made this one dearer.
            let cost = price(&self.parts, &estimates, a, b);
            if cost > limit || (merged > 0 && cost > dearest) {
                continue;
            }
            sets.union(a, b);
            let (kept, gone) = if sets.find_mut(a) == a { (a, b) } else { (b, a) };
            let sums = std::mem::take(&mut self.parts[gone].sums);
            add_scaled(&mut self.parts[kept].sums, &sums, 1.0);
            self.parts[kept].size += std::mem::take(&mut self.parts[gone].size);
            self.parts[kept].stale = true;
            estimates[kept] = estimates[a] + estimates[b] + cost;
            merged += 1;
        }
        if merged > 0 {
            let kept: Vec<usize> =
                (0..self.parts.len()).filter(|&part| self.parts[part].size > 0).collect();
            let renumber = |root: usize| kept.partition_point(|&part| part < root) as u32;
            let numbers: Vec<u32> = sets.into_labeling().into_iter().map(renumber).collect();
            self.labels.iter_mut().for_each(|label| *label = numbers[*label as usize]);
            self.parts.retain(|part| part.size > 0);
        }
        merged
    }
}
