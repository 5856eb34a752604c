//! Leaving local optima: small groups of parts are solved again, and any gain is kept.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::budget::Budget;
use super::grow_patches;
use super::objective::{Objective, Region};
use super::partition::Partition;

impl<'a> Partition<'a> {
    /// Solves a region from nothing: cuts it into `pieces` or so, and merges those down.
    /// `count` is the number of parts to end with, where the objective fixes it.
    pub fn from_scratch(
        region: Region<'a>,
        pieces: usize,
        count: usize,
        alike: impl Fn(u32, u32) -> bool,
        rng: &mut impl Rng,
    ) -> Self {
        let size = region.sites.len() as f64 / pieces as f64;
        let mut partition = Self::new(region, &grow_patches(region.graph, |_| size, alike, rng).0);
        partition.settle(2);
        partition.restore_count(count, rng);
        partition
    }

    /// Merges, or splits, down to `count` parts where the objective fixes the count, and otherwise
    /// merges for as long as that gains.
    pub fn restore_count(&mut self, count: usize, rng: &mut impl Rng) {
        let (count, limit) = match self.region.objective {
            Objective::Likelihood => (1, 0.0),
            Objective::Distance { .. } => (count, f64::INFINITY),
        };
        while self.parts.len() < count {
            for _ in 0..(count - self.parts.len()).min(self.parts.len().div_ceil(8)) {
                self.split_any(rng);
            }
            self.settle(Budget::SETTLING);
        }
        while self.parts.len() > count {
            let surplus = self.parts.len() - count;
            if !self.merge_cheapest(surplus.min(self.parts.len().div_ceil(5)), limit) {
                break;
            }
            self.settle(if self.parts.len() > 2 * count + 30 { 2 } else { Budget::SETTLING });
        }
    }

    /// Splits a part drawn by its size.
    fn split_any(&mut self, rng: &mut impl Rng) {
        let parts: Vec<u32> = (0..self.parts.len() as u32).collect();
        if let Ok(&part) = parts.choose_weighted(rng, |&part| self.parts[part as usize].size - 1) {
            self.split(part, rng);
        }
    }

    /// Tries one random change to a group, whose part 0 is the one to split first.
    fn shake(&mut self, rng: &mut impl Rng) {
        let count = self.parts.len();
        let choice: f64 = rng.random();
        if choice < 0.1 {
            let pieces = (4 * count).min(self.labels.len().div_ceil(8));
            *self = Self::from_scratch(self.region, pieces, count, |_, _| true, rng);
            return;
        }
        if choice < 0.2 {
            // Fingers that would do better as one part cannot get there a merge at a time.
            while self.merge_cheapest(count, f64::INFINITY) {}
            for _ in 0..rng.random_range(1..=count.min(3)) {
                self.split_any(rng);
                self.settle(Budget::SETTLING);
            }
        } else if choice < 0.55 {
            if self.region.objective.holds_count() || rng.random_bool(0.6) {
                self.split(0, rng);
            }
            self.dissolve(rng.random_range(0..count as u32), rng);
        } else {
            self.split(0, rng);
            (0..rng.random_range(0..3)).for_each(|_| self.split_any(rng));
        }
        self.settle(Budget::SETTLING);
        self.restore_count(count, rng);
    }
}

/// A better way to divide the sites of a group of parts.
struct Change {
    gain: f64,
    group: Vec<u32>,
    /// The sites of each new part, and whether it is content.
    parts: Vec<(Vec<u32>, bool)>,
}

/// The parts of a whole region, in the form that groups are cheaply cut from.
pub(super) struct Regrouper<'a> {
    region: Region<'a>,
    labels: Vec<u32>,
    members: Vec<Vec<u32>>,
    content: Vec<bool>,
}

impl<'a> Regrouper<'a> {
    pub fn new(Partition { region, labels, parts, .. }: &Partition<'a>) -> Self {
        let mut members = Vec::from_iter(parts.iter().map(|part| Vec::with_capacity(part.size)));
        (0..).zip(labels).for_each(|(site, &part)| members[part as usize].push(site));
        let content = parts.iter().map(|part| region.is_content(&part.sums)).collect();
        Self { region: *region, labels: labels.clone(), members, content }
    }

    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Adds `part` and up to `most` of its neighbours to `group`, those with long borders first
    /// more often than not.
    fn add_with_neighbours(
        &self,
        group: &mut Vec<u32>,
        part: u32,
        most: usize,
        rng: &mut impl Rng,
    ) {
        let around = self.members[part as usize]
            .iter()
            .flat_map(|&site| self.region.graph.neighbours(site as usize));
        let mut across: Vec<u32> =
            around.map(|&site| self.labels[site as usize]).filter(|&other| other != part).collect();
        across.shuffle(rng);
        let limit = group.len() + most + 1;
        for other in [part].into_iter().chain(across) {
            if group.len() < limit && !group.contains(&other) {
                group.push(other);
            }
        }
    }

    /// A random group around one of the `restless` parts.
    fn draw_group(&self, restless: &[u32], rng: &mut impl Rng) -> Vec<u32> {
        let by_size = self.labels[rng.random_range(0..self.labels.len())];
        let first = match rng.random::<bool>() && !self.content[by_size as usize] {
            true => by_size,
            false => restless[rng.random_range(0..restless.len())],
        };
        let mut group = Vec::new();
        self.add_with_neighbours(&mut group, first, rng.random_range(1..=5), rng);
        // At a fixed count, a part that one place gains another must give up.
        if self.region.objective.holds_count() && rng.random_bool(0.5) {
            let elsewhere = rng.random_range(0..self.members.len() as u32);
            self.add_with_neighbours(&mut group, elsewhere, rng.random_range(1..=2), rng);
        }
        group
    }

    fn restless(&self) -> Vec<u32> {
        (0..self.members.len() as u32).filter(|&part| !self.content[part as usize]).collect()
    }

    /// Solves two groups again for each part that might gain, for as long as `go_on` allows.
    /// Returns whether it finished.
    pub fn rework_all(&mut self, rng: &mut impl Rng, mut go_on: impl FnMut() -> bool) -> bool {
        let mut tries = 2 * self.restless().len();
        while tries > 0 {
            let restless = self.restless();
            if restless.is_empty() {
                break;
            } else if !go_on() {
                return false;
            }
            let batch = tries.min(Budget::BATCH.max(restless.len() / 2));
            let seeds: Vec<u64> = (0..batch).map(|_| rng.random()).collect();
            self.rework_each(&seeds, |this, &seed, places| {
                let rng = &mut Pcg64Mcg::seed_from_u64(seed);
                this.rework(this.draw_group(&restless, rng), places, |group| group.shake(rng))
            });
            tries -= batch;
        }
        true
    }

    /// Moves each border on its own, for as long as that gains.
    pub fn polish_borders(&mut self, rounds: usize) {
        let count = self.members.len();
        let parts = self.region.graph.contracted(&self.labels, count);
        let mut waiting: Vec<[u32; 2]> = parts.links().map(<[u32; 2]>::from).collect();
        waiting.retain(|pair| !pair.iter().all(|&part| self.content[part as usize]));
        while !waiting.is_empty() {
            let mut busy = vec![false; count];
            let is_free = |pair: &mut [u32; 2]| {
                let free = pair.iter().all(|&part| !busy[part as usize]);
                pair.iter().for_each(|&part| busy[part as usize] |= free);
                free
            };
            let pairs: Vec<[u32; 2]> = waiting.extract_if(.., is_free).collect();
            self.rework_each(&pairs, |this, pair, places| {
                this.rework(pair.to_vec(), places, |pair| pair.descend(rounds))
            });
        }
    }

    /// Makes all attempts side by side. Of changes to the same part, the one that gains most stands.
    fn rework_each<T: Sync>(
        &mut self,
        attempts: &[T],
        attempt: impl Fn(&Self, &T, &mut [u32]) -> Option<Change> + Sync,
    ) {
        let places = || vec![0; self.labels.len()];
        let changes = attempts.par_iter().map_init(places, |places, it| attempt(self, it, places));
        let mut changes: Vec<Change> = changes.flatten_iter().collect();
        changes.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let (mut changed, mut emptied) = (vec![false; self.members.len()], Vec::new());
        for Change { group, parts, .. } in changes {
            if group.iter().any(|&part| changed[part as usize]) {
                continue;
            }
            group.iter().for_each(|&part| changed[part as usize] = true);
            let mut numbers = group.into_iter();
            for (sites, content) in parts {
                let part = numbers.next().map_or(self.members.len(), |part| part as usize);
                sites.iter().for_each(|&site| self.labels[site as usize] = part as u32);
                if part == self.members.len() {
                    self.members.push(sites);
                    self.content.push(content);
                } else {
                    (self.members[part], self.content[part]) = (sites, content);
                }
            }
            emptied.extend(numbers);
        }
        emptied.sort_unstable();
        for &part in emptied.iter().rev() {
            self.members.swap_remove(part as usize);
            self.content.swap_remove(part as usize);
            let moved = self.members.get(part as usize).into_iter().flatten();
            moved.for_each(|&site| self.labels[site as usize] = part);
        }
    }

    /// Tries a change on a copy of a group of parts. `places` is scratch space.
    fn rework(
        &self,
        group: Vec<u32>,
        places: &mut [u32],
        change: impl FnOnce(&mut Partition),
    ) -> Option<Change> {
        let mut inside: Vec<u32> =
            group.iter().flat_map(|&part| &self.members[part as usize]).copied().collect();
        inside.sort();
        let graph = self.region.graph.induced(&inside, places);
        let sites: Vec<u32> = inside.iter().map(|&site| self.region.sites[site as usize]).collect();
        let mut labels = vec![0; inside.len()];
        for (number, &part) in (0..).zip(&group) {
            let members = self.members[part as usize].iter();
            members.for_each(|&site| labels[places[site as usize] as usize] = number);
        }
        let mut partition =
            Partition::new(Region { sites: &sites, graph: &graph, ..self.region }, &labels);
        let before = partition.cost();
        partition.parts.iter_mut().for_each(|part| part.unsettled = false);
        change(&mut partition);
        let gain = before - partition.cost();
        (gain > 1e-9 * before.abs()).then(|| {
            let Regrouper { members, content, .. } = Regrouper::new(&partition);
            let outside =
                |members: Vec<u32>| members.iter().map(|&at| inside[at as usize]).collect();
            Change { gain, group, parts: members.into_iter().map(outside).zip(content).collect() }
        })
    }
}
