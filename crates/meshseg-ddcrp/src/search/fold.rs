//! Mirrored parts. One half of the mesh is segmented, on its own motion and its mirror image's.
//! The other half copies the result, and parts that meet at the plane and move alike are joined.

use std::borrow::Cow;

use meshseg_linalg::combine;
use meshseg_mesh::{Labeling, Mirror};

use super::partition::{LOOSE, Partition};
use super::{Found, Problem};
use crate::{Evidence, ModelError, Monitor};

/// The share of the effort that goes to each trial of a number of parts for the half.
const TRIAL_EFFORT: f64 = 0.4;

/// A problem folded along its mirror.
pub(crate) struct Fold<'a> {
    whole: &'a Problem<'a>,
    mirror: &'a Mirror,
    pub half: Problem<'a>,
}

/// The evidence of a mirror's half, with each face's image as a further subject.
fn folded(evidence: &Evidence, mirror: &Mirror) -> Evidence {
    let pair = |&face: &u32| [face, mirror.images()[face as usize]];
    evidence.paired(&Vec::from_iter(mirror.half().iter().map(pair)))
}

impl<'a> Fold<'a> {
    pub fn new(whole: &'a Problem<'a>, mirror: &'a Mirror) -> Self {
        let graph = whole.graph.induced(mirror.half(), &mut vec![0; whole.graph.len()]);
        let pieces = |label: &dyn Fn(usize) -> i64| {
            let labels = Vec::from_iter(mirror.half().iter().map(|&face| label(face as usize)));
            graph.pieces(Labeling::from_labels(&labels).labels())
        };
        let start = |face: usize| i64::from(whole.start.labels()[face]);
        let half = Problem {
            evidence: folded(&whole.evidence, mirror),
            sheets: Cow::Owned(pieces(&|face| whole.sheets.labels()[face].into())),
            start: pieces(&|face| start(face) << 32 | start(mirror.images()[face] as usize)),
            graph: Cow::Owned(graph),
            count: None,
        };
        Self { whole, mirror, half }
    }

    /// Other evidence of the whole, folded in the same way.
    pub fn fold(&self, evidence: &Evidence) -> Evidence {
        folded(evidence, self.mirror)
    }

    /// The whole mesh's parts and their cost; or, if they cannot come to the fixed count, how many
    /// they fall short by.
    pub fn unfold(&self, half: &Labeling) -> Result<(Labeling, f64), usize> {
        let faces = self.whole.numbers();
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

        let region = self.whole.region(&faces);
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

    /// Searches the half; `search` gives each chain's result at an effort. A fixed count can be
    /// made up of pairs and single parts in several ways, so those are tried until they get worse.
    /// Costs are those of the whole, and a chain that cannot come to the count is left out.
    pub fn search<T>(
        &mut self,
        search: impl Fn(&Problem, f64) -> Vec<(Found, T)>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<(Found, T)>, ModelError> {
        let run = |this: &Self, effort: f64| {
            let (mut found, mut shortfall) = (search(&this.half, effort), usize::MAX);
            found.retain_mut(|(found, _)| {
                let whole = this.unfold(&found.labeling);
                shortfall = shortfall.min(*whole.as_ref().err().unwrap_or(&0));
                whole.map(|(_, cost)| found.cost = cost).is_ok()
            });
            (found, shortfall)
        };
        let least = |found: &[(Found, T)]| {
            found.iter().map(|(found, _)| found.cost).fold(f64::INFINITY, f64::min)
        };
        let Some(count) = self.whole.count else { return Ok(run(self, 1.0).0) };
        // The parts on the plane are about as many as the root of the count.
        let stride = (count.isqrt() / 3).max(1);
        let mut on_half = count.div_ceil(2).max(self.half.graph.shells().part_count());
        let (mut best, mut misses) = (Vec::new(), 0);
        while on_half <= count.min(self.half.graph.len()) && misses < 2 {
            self.half.count = Some(on_half);
            let (found, shortfall) = run(self, TRIAL_EFFORT);
            let gained = least(&found) < least(&best);
            if gained {
                best = found;
            }
            // Small parts can lack an image, and then it takes more of them.
            misses = if gained || shortfall > 0 { 0 } else { misses + 1 };
            on_half += if best.is_empty() { 1 + shortfall } else { stride };
            if monitor.should_stop() && !best.is_empty() {
                break;
            }
        }
        let (first, _) = best.first().ok_or(ModelError::NoSymmetricCount(count))?;
        self.half.count = Some(first.labeling.part_count());
        let thorough = run(self, 1.0).0;
        Ok(if least(&thorough) < least(&best) { thorough } else { best })
    }
}
