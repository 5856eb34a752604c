//! Mirrored parts. One half of the mesh is segmented, on its own motion and its mirror image's.
//! The other half copies the result, and parts that meet at the plane and move alike are joined.

use meshseg_linalg::combine;
use meshseg_mesh::{Labeling, Mirror, Surface};

use super::Search;
use super::partition::{LOOSE, Partition};
use crate::{Chain, Evidence, ModelError, Monitor};

/// A problem folded along its mirror.
pub(crate) struct Fold<'a> {
    whole: Search<'a>,
    mirror: &'a Mirror,
    half: Surface,
    evidence: Vec<Evidence>,
}

impl<'a> Fold<'a> {
    /// The first `evidence` decides which parts are joined across the plane.
    pub fn new(
        surface: &'a Surface,
        evidence: &'a [Evidence],
        mirror: &'a Mirror,
        count: Option<usize>,
    ) -> Self {
        let pairs: Vec<(u32, u32)> =
            mirror.half().iter().map(|&face| (face, mirror.images()[face as usize])).collect();
        Self {
            whole: Search { evidence: &evidence[0], surface, count, coarse: true, effort: 1.0 },
            mirror,
            half: surface.subset(mirror.half()),
            evidence: evidence.iter().map(|evidence| evidence.paired(&pairs)).collect(),
        }
    }

    /// The whole mesh's parts and their cost; or, if they cannot come to the fixed count, how many
    /// they fall short by.
    fn unfold(&self, half: &Labeling) -> Result<(Labeling, f64), usize> {
        let faces: Vec<u32> = (0..self.mirror.images().len() as u32).collect();
        let mut near = vec![LOOSE; faces.len()];
        self.mirror
            .half()
            .iter()
            .zip(half.labels())
            .for_each(|(&face, &part)| near[face as usize] = part);
        // Part p has 2p on the half and 2p + 1 opposite.
        let sided = |(&own, &image): (&u32, &u32)| {
            if own == LOOSE { near[image as usize].saturating_mul(2) | 1 } else { 2 * own }
        };
        let sided: Vec<u32> = near.iter().zip(self.mirror.images()).map(sided).collect();
        let labeling = Labeling::from_labels(&sided);
        let mut origins = vec![0; labeling.part_count()];
        labeling
            .labels()
            .iter()
            .zip(&sided)
            .for_each(|(&part, &side)| origins[part as usize] = side / 2);

        let region = self.whole.region(self.whole.evidence, self.whole.surface.graph(), &faces);
        let mut parts = Partition::new(region, labeling.labels());
        parts.reconnect();
        let mut joint = vec![0.0; region.evidence.sums_len()];
        let mut price = |a: u32, b: u32| {
            let [a, b] = [a, b].map(|part| &parts.parts[part as usize].sums);
            combine(&mut joint, a, b, 1.0);
            region.estimate(&joint) - region.estimate(a) - region.estimate(b)
        };
        let twins = |&(a, b): &(u32, u32)| {
            origins.get(b as usize).is_some_and(|origin| *origin == origins[a as usize])
        };
        let mut joins: Vec<_> = parts
            .neighbouring_pairs()
            .into_iter()
            .filter(twins)
            .map(|(a, b)| (price(a, b), a, b))
            .collect();
        joins.sort_by(|a, b| a.0.total_cmp(&b.0));
        let wanted = match self.whole.count {
            Some(count) => {
                parts.parts.len().checked_sub(count).ok_or_else(|| count - parts.parts.len())?
            }
            None => joins.partition_point(|join| join.0 < 0.0),
        };
        let mut joined: Vec<u32> = (0..parts.parts.len() as u32).collect();
        joins.get(..wanted).ok_or(0usize)?.iter().for_each(|&(_, a, b)| joined[b as usize] = a);
        let labeling = Labeling::from_labels(&Vec::from_iter(
            parts.labels.iter().map(|&part| joined[part as usize]),
        ));
        let cost = Partition::new(region, labeling.labels()).cost();
        Ok((labeling, cost))
    }

    fn unfold_chain(&self, chain: Chain) -> Result<Chain, usize> {
        let (best, cost) = self.unfold(&chain.best)?;
        // The best parts stand in for a sample that can no longer come to the fixed count.
        let all = |halves: &[Labeling]| {
            halves
                .iter()
                .map(|half| self.unfold(half).map_or_else(|_| best.clone(), |whole| whole.0))
                .collect()
        };
        Ok(Chain { samples: all(&chain.samples), votes: all(&chain.votes), cost, best, ..chain })
    }

    /// Runs chains on the half, and unfolds them. A fixed count can be made up of pairs and single
    /// parts in several ways, so each is tried until they get worse.
    pub fn solve(
        &self,
        run_chains: impl Fn(&Surface, &[Evidence], Option<usize>) -> Vec<Chain>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Chain>, ModelError> {
        let run = |count| {
            run_chains(&self.half, &self.evidence, count)
                .into_iter()
                .map(|chain| self.unfold_chain(chain))
        };
        let Some(count) = self.whole.count else { return Ok(run(None).flatten().collect()) };
        let mut on_half = count.div_ceil(2).max(self.half.graph().shells().part_count());
        let (mut best, mut misses): (Vec<Option<Chain>>, _) = (Vec::new(), 0);
        while on_half <= count.min(self.half.graph().len()) && misses < 2 {
            let (mut gained, mut shortfall) = (false, usize::MAX);
            for (number, chain) in run(Some(on_half)).enumerate() {
                best.resize(best.len().max(number + 1), None);
                shortfall = shortfall.min(*chain.as_ref().err().unwrap_or(&0));
                if let Ok(chain) = chain
                    && best[number].as_ref().is_none_or(|so_far| chain.cost < so_far.cost)
                {
                    (best[number], gained) = (Some(chain), true);
                }
            }
            // Small parts can lack an image, and then it takes more of them.
            misses = if gained || shortfall > 0 { 0 } else { misses + 1 };
            on_half += 1 + shortfall;
            if monitor.should_stop() && best.iter().any(Option::is_some) {
                break;
            }
        }
        let chains: Vec<Chain> = best.into_iter().flatten().collect();
        if chains.is_empty() { Err(ModelError::NoSymmetricCount(count)) } else { Ok(chains) }
    }
}
