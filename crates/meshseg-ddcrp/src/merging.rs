//! Merging neighbouring clusters of sites, cheapest first.

use meshseg_linalg::{add_scaled, combine};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

/// A cluster's sums, and their cost.
pub(crate) type Costed<'a> = (&'a [f64], f64);

/// One round of merges.
pub(crate) struct Merging<Cost, Price> {
    /// The most merges.
    pub quota: usize,
    /// The cost of a cluster with these sums.
    pub cost: Cost,
    /// What it costs to turn two clusters into their union, unless that must not be done.
    pub price: Price,
}

impl<Cost, Price> Merging<Cost, Price>
where
    Cost: Fn(&[f64]) -> f64 + Sync,
    Price: Fn([Costed; 2], Costed) -> Option<f64> + Sync,
{
    /// Merges some of the `pairs`. A cluster that is absorbed is left with empty sums. Returns the
    /// new number of each cluster, counted among those that remain; `None` if nothing was merged.
    pub fn run(&self, sums: &mut [Vec<f64>], pairs: &[(u32, u32)]) -> Option<Vec<u32>> {
        const RUN: usize = 256;
        let each = sums.par_iter().with_min_len(RUN);
        let mut costs: Vec<f64> = each.map(|sums| (self.cost)(sums)).collect();
        let quote = |union: &mut Vec<f64>, sums: &[Vec<f64>], costs: &[f64], pair: [usize; 2]| {
            union.resize(sums[pair[0]].len(), 0.0);
            combine(union, &sums[pair[0]], &sums[pair[1]], 1.0);
            let cost = (self.cost)(union);
            let price = (self.price)(pair.map(|at| (&sums[at][..], costs[at])), (union, cost))?;
            Some((price, cost, pair))
        };
        let quotes = pairs.par_iter().with_min_len(RUN).map_init(Vec::new, |union, &(a, b)| {
            quote(union, sums, &costs, [a as usize, b as usize])
        });
        let mut quotes: Vec<_> = quotes.flatten_iter().collect();
        quotes.sort_by(|a, b| a.0.total_cmp(&b.0));
        quotes.truncate(self.quota.saturating_mul(2));
        let dearest = quotes.last()?.0;

        let (mut sets, mut union, mut merged) = (UnionFind::new(sums.len()), Vec::new(), 0);
        for (_, _, pair) in quotes {
            let [a, b] = pair.map(|cluster| sets.find_mut(cluster));
            if a == b || merged == self.quota {
                continue;
            }
            // Earlier merges may have made this one dearer.
            let quoted = quote(&mut union, sums, &costs, [a, b]);
            let Some((_, cost, _)) = quoted.filter(|now| merged == 0 || now.0 <= dearest) else {
                continue;
            };
            sets.union(a, b);
            let (kept, gone) = if sets.find_mut(a) == a { (a, b) } else { (b, a) };
            let absorbed = std::mem::take(&mut sums[gone]);
            add_scaled(&mut sums[kept], &absorbed, 1.0);
            (costs[kept], merged) = (cost, merged + 1);
        }
        let kept: Vec<usize> = (0..sums.len()).filter(|&at| !sums[at].is_empty()).collect();
        let renumber = |root: usize| kept.partition_point(|&cluster| cluster < root) as u32;
        (merged > 0).then(|| sets.into_labeling().into_iter().map(renumber).collect())
    }
}
