//! The search for the best parts, from coarse patches down to faces. It is ours, not the paper's,
//! and sees the model only through its [`Objective`].

mod borders;
mod budget;
mod fold;
mod objective;
mod partition;
mod regroup;
mod replicates;

use std::borrow::Cow;

use meshseg_mesh::{FaceGraph, Labeling};
use rand::{Rng, RngExt};

use crate::Evidence;
use budget::Budget;
pub(crate) use fold::Fold;
pub(crate) use objective::PART_PRICE;
use objective::{Objective, Region};
use partition::{Part, Partition};
use regroup::Regrouper;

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

/// What a search tells its chain, and asks of it.
pub(crate) trait Listener {
    /// The search is `done` of the way through, with this many parts. Returns whether to go on.
    fn advanced(&mut self, done: f64, parts: usize) -> bool;
    /// A stage before the last ended with these parts.
    fn reached(&mut self, _labels: &[u32]) {}
}

/// Faces to be put into parts.
#[derive(Clone)]
pub(crate) struct Problem<'a> {
    pub evidence: Evidence,
    pub graph: Cow<'a, FaceGraph>,
    /// Connected pieces that no patch straddles.
    pub sheets: Cow<'a, Labeling>,
    /// Connected pieces that the first cut respects.
    pub start: Labeling,
    /// The number of parts, if it is held.
    pub count: Option<usize>,
}

/// What a search found.
#[derive(Clone)]
pub(crate) struct Found {
    pub labeling: Labeling,
    /// The objective, lower being better.
    pub cost: f64,
    pub used_patches: bool,
}

/// A problem on patches of faces.
struct Coarse {
    evidence: Evidence,
    graph: FaceGraph,
    patch_of: Vec<u32>,
    /// Each patch's part.
    labels: Vec<u32>,
}

impl Coarse {
    fn on_faces<T: Copy>(&self, of_patches: &[T]) -> Vec<T> {
        self.patch_of.iter().map(|&patch| of_patches[patch as usize]).collect()
    }
}

impl Problem<'_> {
    fn numbers(&self) -> Vec<u32> {
        (0..self.graph.len() as u32).collect()
    }

    /// `sites` are the [`numbers`](Self::numbers).
    fn region<'r>(&'r self, sites: &'r [u32]) -> Region<'r> {
        let objective = Objective::new(self.count, &self.evidence);
        Region { evidence: &self.evidence, graph: &self.graph, sites, objective }
    }

    /// Patches that respect the parts and sheets, and are smallest where the parts fit worst.
    fn coarsened(&self, parts: &Partition, wanted: usize, rng: &mut impl Rng) -> Coarse {
        let misfits: Vec<f64> =
            parts.parts.iter().map(|part| self.evidence.distance_bound(&part.sums)).collect();
        let (total, faces) =
            (misfits.iter().sum::<f64>().max(f64::MIN_POSITIVE), parts.labels.len() as f64);
        let size = |(part, misfit): (&Part, &f64)| {
            let share = 0.3 * part.size as f64 / faces + 0.7 * misfit / total;
            part.size as f64 / (share * wanted as f64).max(Budget::LEAST_PATCHES)
        };
        let sizes: Vec<f64> = parts.parts.iter().zip(&misfits).map(size).collect();
        let (part_of, sheets) = (&parts.labels, self.sheets.labels());
        let alike = |a: u32, b: u32| {
            part_of[a as usize] == part_of[b as usize] && sheets[a as usize] == sheets[b as usize]
        };
        let size_at = |face: u32| sizes[part_of[face as usize] as usize];
        let (patch_of, patches) = grow_patches(&self.graph, size_at, alike, rng);
        let mut labels = vec![0; patches];
        patch_of.iter().zip(part_of).for_each(|(&patch, &part)| labels[patch as usize] = part);
        let (evidence, graph) = rayon::join(
            || self.evidence.averaged(&patch_of, patches),
            || self.graph.contracted(&patch_of, patches),
        );
        Coarse { evidence, graph, patch_of, labels }
    }

    /// `effort` multiplies the length of the search.
    pub fn search(&self, effort: f64, rng: &mut impl Rng, listener: &mut impl Listener) -> Found {
        let sites = self.numbers();
        let (faces, Budget { levels }) = (self.region(&sites), Budget::new(&self.evidence, effort));
        let (mut parts, mut used_patches) = (Partition::new(faces, self.start.labels()), false);
        for (number, level) in levels.iter().enumerate() {
            if parts.is_content() {
                break;
            }
            if number > 0 {
                listener.reached(&parts.labels);
            }
            let count = self.count.unwrap_or(parts.parts.len());
            let wanted = level.patches.max(level.patches_per_part * count);
            let stage = Stage { number, stages: levels.len(), rounds: level.rounds, count };
            let coarse =
                (wanted < sites.len() * 2 / 3).then(|| self.coarsened(&parts, wanted, rng));
            let labels = match coarse.filter(|coarse| coarse.graph.len() >= count) {
                None => stage.solve(faces, &parts.labels, rng, listener),
                Some(coarse) => {
                    used_patches = true;
                    let Coarse { evidence, graph, labels, .. } = &coarse;
                    let patches = Region { evidence, graph, sites: &sites[..graph.len()], ..faces };
                    coarse.on_faces(&stage.solve(patches, labels, rng, listener))
                }
            };
            parts = Partition::new(faces, &labels);
        }
        let mut parts = finish(parts);
        parts.restore_count(self.count.unwrap_or(1), rng);
        Found { cost: parts.cost(), labeling: Labeling::from_labels(&parts.labels), used_patches }
    }
}

/// Cuts a region into small pieces of `alike` sites, and merges those down. `count` is the number
/// of parts that is held, or expected.
fn first_cut<'a>(
    region: Region<'a>,
    count: usize,
    alike: impl Fn(u32, u32) -> bool,
    rng: &mut impl Rng,
) -> Partition<'a> {
    let pieces = (region.sites.len() / 12).clamp(1, 600).max(3 * count);
    Partition::from_scratch(region, pieces, count, alike, rng)
}

/// Puts each border where the faces themselves want it.
fn finish(mut parts: Partition) -> Partition {
    let region = parts.region;
    if let Objective::Distance { caution } = &mut parts.region.objective {
        *caution = 0.0;
    }
    parts.descend(1);
    let mut regrouper = Regrouper::new(&parts);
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
    /// Improves `labels`. At the first stage they only bound the first cut.
    fn solve(
        &self,
        region: Region,
        labels: &[u32],
        rng: &mut impl Rng,
        listener: &mut impl Listener,
    ) -> Vec<u32> {
        let mut parts = if self.number == 0 {
            first_cut(region, self.count, |a, b| labels[a as usize] == labels[b as usize], rng)
        } else {
            Partition::new(region, labels)
        };
        let mut rounds = 0.0;
        while rounds < self.rounds {
            let before = parts.parts.len();
            let done = (self.number as f64 + rounds / self.rounds) / self.stages as f64;
            let mut regrouper = Regrouper::new(&parts);
            regrouper.polish_borders(4);
            let finished = regrouper.rework_all(rng, || listener.advanced(done, before));
            parts = Partition::new(region, regrouper.labels());
            if !finished {
                break;
            }
            // While the count still climbs, the search has not reached the level's depth.
            rounds += if parts.parts.len() > before + before / 8 { 0.5 } else { 2.0 };
        }
        parts.labels
    }
}
