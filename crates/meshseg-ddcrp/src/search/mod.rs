//! The search for the best parts, from coarse patches down to faces.

mod borders;
mod partition;
mod regroup;
mod unfold;

use meshseg_mesh::{FaceGraph, Labeling, Surface};
use rand::{Rng, RngExt};

use crate::Evidence;
use partition::{Objective, Partition, Region};
use regroup::Regrouper;
pub(crate) use unfold::Fold;

/// Patches of about the given sizes, laid out differently on each call.
fn grow_patches(
    graph: &FaceGraph,
    size_at: impl Fn(u32) -> f64,
    alike: impl Fn(u32, u32) -> bool,
    rng: &mut impl Rng,
) -> (Vec<u32>, usize) {
    let start = rng.random_range(0..graph.len() as u32);
    graph.patches(
        start,
        |site| (size_at(site) * rng.random_range(0.9..1.3)).round() as usize,
        alike,
    )
}

/// One stage of the search.
struct Level {
    /// The number of patches: so many, or so many for each part if that is more.
    patches: usize,
    patches_per_part: usize,
    /// How often each part is solved again with its neighbours, on a mesh of ordinary size.
    rounds: f64,
}

/// What a search tells its chain, and asks of it.
pub(crate) trait Listener {
    /// The search is `done` of the way through, with this many parts. Returns whether to go on.
    fn advanced(&mut self, done: f64, parts: usize) -> bool;
    /// A stage ended with parts of this total score.
    fn reached(&mut self, score: f64, parts: usize);
}

/// A search problem.
pub(crate) struct Search<'a> {
    pub evidence: &'a Evidence,
    pub surface: &'a Surface,
    /// The number of parts, if it is fixed.
    pub count: Option<usize>,
    /// Whether patches may stand in for faces, as they can when the noise is known.
    pub coarse: bool,
    /// Multiplies the number of rounds.
    pub effort: f64,
}

/// What a search found.
pub(crate) struct Found {
    pub labeling: Labeling,
    /// The objective, lower being better.
    pub cost: f64,
    pub used_patches: bool,
}

impl Search<'_> {
    fn region<'r>(
        &self,
        evidence: &'r Evidence,
        graph: &'r FaceGraph,
        sites: &'r [u32],
    ) -> Region<'r> {
        // A few poses miss joints, and a long part is the likelier to hide one. Many poses, or
        // many parts, leave fewer hidden.
        let fade = |few: f64, number: f64| (few / number).min(1.0);
        let caution =
            0.5 * fade(8.0, evidence.pose_count()) * fade(10.0, self.count.unwrap_or(1) as f64);
        let objective = if self.count.is_some() {
            Objective::Distance { caution }
        } else {
            Objective::Likelihood
        };
        // Where each part has its own noise, the best parts are often joined by thin strips.
        Region {
            evidence,
            graph,
            sites: &sites[..graph.len()],
            objective,
            keeps_bridges: !self.coarse,
        }
    }

    fn levels(&self) -> Vec<Level> {
        let faces = self.evidence.site_count() as f64;
        if !self.coarse {
            let rounds = (1.5e8 / (faces * self.evidence.sums_len() as f64)).clamp(4.0, 100.0);
            return vec![Level { patches: usize::MAX, patches_per_part: 0, rounds }];
        }
        // A large mesh takes a while to read anyway, so it can afford a longer search.
        let effort = (faces / 16_000.0).sqrt().clamp(1.0, 3.0);
        vec![
            Level { patches: 1200, patches_per_part: 50, rounds: 22.0 * effort },
            Level { patches: 4000, patches_per_part: 150, rounds: 4.0 * effort },
        ]
    }

    /// Patches that respect the parts and shells, and are smallest where the parts fit worst.
    fn patches(&self, parts: &Partition, wanted: usize, rng: &mut impl Rng) -> (Vec<u32>, usize) {
        let misfits: Vec<f64> =
            parts.parts.iter().map(|part| self.evidence.distance_bound(&part.sums)).collect();
        let (total, faces) =
            (misfits.iter().sum::<f64>().max(f64::MIN_POSITIVE), parts.labels.len() as f64);
        let size = |(part, misfit): (&partition::Part, &f64)| {
            let share = 0.3 * part.size as f64 / faces + 0.7 * misfit / total;
            // An affine map fits a handful of patches exactly, whatever they do.
            part.size as f64 / (share * wanted as f64).max(24.0)
        };
        let sizes: Vec<f64> = parts.parts.iter().zip(&misfits).map(size).collect();
        let sheets = self.surface.sheets();
        let (labels, shells) = (&parts.labels, sheets.labels());
        let alike = |a: u32, b: u32| {
            labels[a as usize] == labels[b as usize] && shells[a as usize] == shells[b as usize]
        };
        grow_patches(self.surface.graph(), |face| sizes[labels[face as usize] as usize], alike, rng)
    }

    /// Shares the faces of some parts out among their neighbours. Returns the result and its cost.
    pub fn without(&self, labeling: &Labeling, parts: &[u32]) -> (Labeling, f64) {
        let sites: Vec<u32> = (0..self.evidence.site_count() as u32).collect();
        let mut partition = Partition::new(
            self.region(self.evidence, self.surface.graph(), &sites),
            labeling.labels(),
        );
        if !parts.is_empty() {
            partition.share_out(parts);
            partition.descend(4);
        }
        (Labeling::from_labels(&partition.labels), partition.cost())
    }

    pub fn run(&self, rng: &mut impl Rng, listener: &mut impl Listener) -> Found {
        let sites: Vec<u32> = (0..self.evidence.site_count() as u32).collect();
        let faces = self.region(self.evidence, self.surface.graph(), &sites);
        let mut parts = Partition::new(faces, self.surface.sheets().labels());
        let mut used_patches = false;
        let levels = self.levels();
        for (number, level) in levels.iter().enumerate() {
            let count = self.count.unwrap_or(if number == 0 { 1 } else { parts.parts.len() });
            let wanted = level.patches.max(level.patches_per_part * count);
            let stage =
                Stage { number, stages: levels.len(), rounds: level.rounds * self.effort, count };
            let patches = (wanted < sites.len() * 2 / 3).then(|| self.patches(&parts, wanted, rng));
            let labels = match patches.filter(|&(_, patches)| patches >= count) {
                None => stage.solve(faces, &parts.labels, rng, listener),
                Some((patch_of, patches)) => {
                    used_patches = true;
                    let evidence = self.evidence.averaged(&patch_of, patches);
                    let graph = self.surface.graph().contracted(&patch_of, patches);
                    let mut labels = vec![0; patches];
                    patch_of
                        .iter()
                        .zip(&parts.labels)
                        .for_each(|(&patch, &part)| labels[patch as usize] = part);
                    let labels =
                        stage.solve(self.region(&evidence, &graph, &sites), &labels, rng, listener);
                    patch_of.iter().map(|&patch| labels[patch as usize]).collect()
                }
            };
            parts = Partition::new(faces, &labels);
            if number + 1 == levels.len() {
                parts = finish(parts);
                parts.restore_count(count, rng);
            }
            listener.reached(
                parts.parts.iter().map(|part| self.evidence.score(&part.sums)).sum(),
                parts.parts.len(),
            );
        }
        Found { cost: parts.cost(), labeling: Labeling::from_labels(&parts.labels), used_patches }
    }
}

/// Puts each border where the faces themselves want it.
fn finish(mut parts: Partition) -> Partition {
    let region = parts.region;
    if let Objective::Distance { caution } = &mut parts.region.objective {
        *caution = 0.0;
    }
    parts.descend(4);
    let mut regrouper = Regrouper::new(parts.region, &parts.labels);
    regrouper.polish_borders(8);
    Partition::new(region, regrouper.labels())
}

/// One level's work on its sites.
struct Stage {
    number: usize,
    stages: usize,
    rounds: f64,
    count: usize,
}

impl Stage {
    /// Improves `labels`; at the first stage they are the shells, and only bound the first cut.
    fn solve(
        &self,
        region: Region,
        labels: &[u32],
        rng: &mut impl Rng,
        listener: &mut impl Listener,
    ) -> Vec<u32> {
        let mut parts = if self.number == 0 {
            let pieces = (labels.len() / 12).clamp(1, 600).max(3 * self.count);
            Partition::from_scratch(
                region,
                pieces,
                self.count,
                |a, b| labels[a as usize] == labels[b as usize],
                rng,
            )
        } else {
            Partition::new(region, labels)
        };
        let mut rounds = 0.0;
        while rounds < self.rounds {
            let (before, done) = (
                parts.parts.len(),
                (self.number as f64 + rounds / self.rounds) / self.stages as f64,
            );
            let mut regrouper = Regrouper::new(region, &parts.labels);
            regrouper.polish_borders(4);
            for _ in 0..2 * before {
                if !listener.advanced(done, before) {
                    return regrouper.labels().to_vec();
                }
                regrouper.try_once(rng);
            }
            parts = Partition::new(region, regrouper.labels());
            // While the count still climbs, the search has not reached the level's depth.
            rounds += if parts.parts.len() > before + before / 8 { 0.5 } else { 2.0 };
        }
        parts.labels
    }
}
