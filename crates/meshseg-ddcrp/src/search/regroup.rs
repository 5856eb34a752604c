//! Leaving local optima: small groups of parts are solved again, and any gain is kept.

use meshseg_mesh::Labeling;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};

use super::grow_patches;
use super::partition::{Objective, Partition, Region};

/// The rounds that borders get to settle after a change.
const SETTLING: usize = 6;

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
            self.settle(SETTLING);
        }
        while self.parts.len() > count {
            let surplus = self.parts.len() - count;
            if self.merge_cheapest(surplus.min(self.parts.len().div_ceil(5)), limit) == 0 {
                break;
            }
            self.settle(if self.parts.len() > 2 * count + 30 { 2 } else { SETTLING });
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
            while self.merge_cheapest(count, f64::INFINITY) > 0 {}
            for _ in 0..rng.random_range(1..=count.min(3)) {
                self.split_any(rng);
                self.settle(SETTLING);
            }
        } else if choice < 0.55 {
            let fixed = self.region.objective != Objective::Likelihood;
            if fixed || rng.random_bool(0.6) {
                self.split(0, rng);
            }
            self.dissolve(rng.random_range(0..count as u32), rng);
        } else {
            self.split(0, rng);
            (0..rng.random_range(0..3)).for_each(|_| self.split_any(rng));
        }
        self.settle(SETTLING);
        self.restore_count(count, rng);
    }
}

/// The parts of a whole region, in the form that groups are cheaply cut from.
pub(super) struct Regrouper<'a> {
    region: Region<'a>,
    labels: Vec<u32>,
    members: Vec<Vec<u32>>,
    places: Vec<u32>,
}

impl<'a> Regrouper<'a> {
    pub fn new(region: Region<'a>, labels: &[u32]) -> Self {
        let labeling = Labeling::from_labels(labels);
        let (labels, members) = (labeling.labels().to_vec(), labeling.members());
        Self { region, places: vec![0; labels.len()], labels, members }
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

    /// Solves one random group again.
    pub fn try_once(&mut self, rng: &mut impl Rng) {
        let mut group = Vec::new();
        let parts = self.members.len() as u32;
        let first = if rng.random() {
            rng.random_range(0..parts)
        } else {
            self.labels[rng.random_range(0..self.labels.len())]
        };
        self.add_with_neighbours(&mut group, first, rng.random_range(1..=5), rng);
        // At a fixed count, a part that one place gains another must give up.
        if self.region.objective != Objective::Likelihood && rng.random_bool(0.5) {
            self.add_with_neighbours(
                &mut group,
                rng.random_range(0..parts),
                rng.random_range(1..=2),
                rng,
            );
        }

        self.rework(group, |partition| partition.shake(rng));
    }

    /// Moves each border on its own, for as long as that gains.
    pub fn polish_borders(&mut self, rounds: usize) {
        let parts = self.region.graph.contracted(&self.labels, self.members.len());
        parts.links().for_each(|(a, b)| self.rework(vec![a, b], |pair| pair.descend(rounds)));
    }

    /// Changes a group of parts, and keeps the change if it gains.
    fn rework(&mut self, group: Vec<u32>, change: impl FnOnce(&mut Partition)) {
        let mut inside: Vec<u32> =
            group.iter().flat_map(|&part| &self.members[part as usize]).copied().collect();
        inside.sort();
        let graph = self.region.graph.induced(&inside, &mut self.places);
        let sites: Vec<u32> = inside.iter().map(|&site| self.region.sites[site as usize]).collect();
        let mut labels = vec![0; inside.len()];
        for (number, &part) in (0..).zip(&group) {
            self.members[part as usize]
                .iter()
                .for_each(|&site| labels[self.places[site as usize] as usize] = number);
        }
        let mut partition =
            Partition::new(Region { sites: &sites, graph: &graph, ..self.region }, &labels);
        let before = partition.cost();
        partition.parts.iter_mut().for_each(|part| part.unsettled = false);
        change(&mut partition);
        if partition.cost() < before - 1e-9 * before.abs() {
            self.replace(group, &inside, &partition.labels, partition.parts.len());
        }
    }

    fn replace(&mut self, mut group: Vec<u32>, inside: &[u32], labels: &[u32], count: usize) {
        group.iter().for_each(|&part| self.members[part as usize].clear());
        if count < group.len() {
            group.sort_unstable();
        }
        while group.len() < count {
            group.push(self.members.len() as u32);
            self.members.push(Vec::new());
        }
        for (&site, &number) in inside.iter().zip(labels) {
            self.labels[site as usize] = group[number as usize];
            self.members[group[number as usize] as usize].push(site);
        }
        for &emptied in group[count..].iter().rev() {
            self.members.swap_remove(emptied as usize);
            let moved = self.members.get(emptied as usize).into_iter().flatten();
            moved.for_each(|&site| self.labels[site as usize] = emptied);
        }
    }
}
