//! Parts over a set of sites, with the moves that reshape them.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::objective::{Objective, Region};
use crate::merging::{Costed, Merging};

/// From this many sites on, parts are added up on several threads.
const MANY_SITES: usize = 4096;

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
        let mut partition = Self { region, labels: labels.into(), parts: Vec::new() };
        (0..=labels.iter().copied().max().unwrap_or(0)).for_each(|_| {
            partition.add_part();
        });
        let add_up = |parts: &mut [Part], first: usize| {
            for (&site, &part) in region.sites.iter().zip(labels) {
                if let Some(part) = parts.get_mut((part as usize).wrapping_sub(first)) {
                    region.evidence.accumulate(&mut part.sums, site as usize, 1.0);
                    part.size += 1;
                }
            }
        };
        if labels.len() < MANY_SITES {
            add_up(&mut partition.parts, 0);
        } else {
            let share = partition.parts.len().div_ceil(4 * rayon::current_num_threads() - 3);
            let shares = partition.parts.par_chunks_mut(share).enumerate();
            shares.for_each(|(number, parts)| add_up(parts, number * share));
        }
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
                part.size = part.size.wrapping_add_signed(sign);
                let site = self.region.sites[site as usize] as usize;
                self.region.evidence.accumulate(&mut part.sums, site, sign as f64);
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
            costs[part as usize] += self.region.site_cost(&self.parts[part as usize].fit, site);
        }
        costs
            .iter_mut()
            .zip(&self.parts)
            .for_each(|(cost, part)| *cost *= self.region.surcharge(&part.sums));
        costs
    }

    /// Whether no split can pay.
    pub fn is_content(&self) -> bool {
        self.parts.iter().all(|part| self.region.is_content(&part.sums))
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
        let costed = drawn.map(|site| {
            (
                site,
                self.region.site_cost(&self.parts[part as usize].fit, site)
                    / self.region.weight(site),
            )
        });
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
        self.refit();
        self.parts.remove(part as usize);
        let mut loose = Vec::new();
        for (site, label) in (0..).zip(&mut self.labels) {
            *label = if *label == part { LOOSE } else { *label - u32::from(*label > part) };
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
    /// `limit`. Returns whether it merged any.
    pub fn merge_cheapest(&mut self, quota: usize, limit: f64) -> bool {
        let region = self.region;
        let merging = Merging {
            quota,
            cost: |sums: &[f64]| region.estimate(sums),
            price: |[a, b]: [Costed; 2], union: Costed| {
                Some(union.1 - a.1 - b.1).filter(|&price| price <= limit)
            },
        };
        let mut sums =
            Vec::from_iter(self.parts.iter_mut().map(|part| std::mem::take(&mut part.sums)));
        let numbers = merging.run(&mut sums, &self.neighbouring_pairs());
        self.parts.iter_mut().zip(sums).for_each(|(part, sums)| part.sums = sums);
        let Some(numbers) = numbers else { return false };
        let absorbed = self.parts.iter().zip(&numbers).filter(|(part, _)| part.sums.is_empty());
        let absorbed: Vec<_> = absorbed.map(|(part, &heir)| (part.size, heir as usize)).collect();
        self.parts.retain(|part| !part.sums.is_empty());
        for (size, heir) in absorbed {
            self.parts[heir].size += size;
            self.parts[heir].stale = true;
        }
        self.labels.iter_mut().for_each(|label| *label = numbers[*label as usize]);
        true
    }
}
