//! The paper's mesh-crp: our likelihood under an ordinary Chinese restaurant process, so that any
//! face can join any part. Collapsed Gibbs sampling (Neal, 2000, algorithm 3) moves one face at a
//! time and hardly ever makes or empties a part, so it starts with too many and merges greedily.

use std::time::Instant;

use anyhow::Result;
use meshseg::ddcrp::{Evidence, Prior};
use meshseg::mesh::Surface;
use meshseg::{Labeling, PoseSet};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::features::tracks;
use super::kmeans::kmeans;

/// One sweep in this many offers each face every part. The others offer only its likeliest few.
const FULL_SWEEP_PERIOD: usize = 10;
const SHORTLIST: usize = 3;

#[derive(Clone)]
struct Part {
    sums: Vec<f64>,
    score: f64,
    size: f64,
}

impl Part {
    /// Its term of the log-posterior, for a concentration of 1.
    fn log_weight(&self) -> f64 {
        self.score + libm::lgamma(self.size)
    }
}

struct Mixture<'a> {
    evidence: &'a Evidence,
    /// Emptied parts keep their places, so that labels stay valid.
    parts: Vec<Part>,
    labels: Vec<u32>,
    shortlists: Vec<Vec<u32>>,
    scratch: Vec<f64>,
    rng: Pcg64Mcg,
}

/// The parts after `sweeps` sweeps from `start` k-means clusters, and the seconds and the
/// log-likelihood after each sweep.
pub fn mesh_crp(
    poses: &PoseSet,
    surface: &Surface,
    prior: &Prior,
    start: usize,
    sweeps: usize,
    seed: u64,
) -> Result<(Labeling, Vec<(f64, f64)>)> {
    let clock = Instant::now();
    let evidence = Evidence::with_known_noise(poses, surface, prior)?;
    let mut mixture = Mixture::new(&evidence, &kmeans(tracks(poses)?.as_ref(), start, seed), seed);
    let mut trace = Vec::new();
    for sweep in 0..sweeps {
        // The last third climbs to a mode, since meshseg too reports its best parts, not a draw.
        mixture.sweep(sweep % FULL_SWEEP_PERIOD == 0, 3 * sweep >= 2 * sweeps);
        // Until the first parts have settled, a merge would join parts that only fit badly so far.
        if sweep + 1 >= FULL_SWEEP_PERIOD {
            while mixture.merge_best() {}
        }
        let score = mixture.occupied().map(|part| mixture.parts[part].score).sum();
        trace.push((clock.elapsed().as_secs_f64(), evidence.log_likelihood(score)));
    }
    Ok((Labeling::from_labels(&mixture.labels), trace))
}

impl<'a> Mixture<'a> {
    fn new(evidence: &'a Evidence, start: &Labeling, seed: u64) -> Self {
        let empty = Part { sums: vec![0.0; evidence.sums_len()], score: 0.0, size: 0.0 };
        let mut mixture = Self {
            evidence,
            scratch: empty.sums.clone(),
            // The spare places are for new parts.
            parts: vec![empty; 2 * start.part_count()],
            labels: start.labels().to_vec(),
            shortlists: vec![Vec::new(); evidence.site_count()],
            rng: Pcg64Mcg::seed_from_u64(seed),
        };
        for (face, &part) in start.labels().iter().enumerate() {
            mixture.shift(part as usize, face, 1.0);
        }
        mixture
    }

    fn occupied(&self) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(|&part| self.parts[part].size > 0.0)
    }

    /// Adds a face to a part if `sign` is 1, or takes it out if `sign` is −1.
    fn shift(&mut self, part: usize, face: usize, sign: f64) {
        let part = &mut self.parts[part];
        part.size += sign;
        self.evidence.accumulate(&mut part.sums, face, sign);
        if part.size == 0.0 {
            part.sums.fill(0.0);
        }
        part.score = self.evidence.score(&part.sums);
    }

    /// The log of the face's conditional probability of being in a part, up to a constant.
    fn log_odds(&mut self, face: usize, part: u32) -> f64 {
        let sign = if self.labels[face] == part { -1.0 } else { 1.0 };
        let part = &self.parts[part as usize];
        self.scratch.copy_from_slice(&part.sums);
        self.evidence.accumulate(&mut self.scratch, face, sign);
        let others = part.size.min(part.size + sign);
        sign * (self.evidence.score(&self.scratch) - part.score) + others.max(1.0).ln()
    }

    fn sweep(&mut self, is_full: bool, is_greedy: bool) {
        let mut choices: Vec<(f64, u32)> = Vec::new();
        for face in 0..self.labels.len() {
            let own = self.labels[face];
            let mut listed = std::mem::take(&mut self.shortlists[face]);
            choices.clear();
            if is_full {
                let fresh = self.parts.iter().position(|part| part.size == 0.0);
                choices.extend(self.occupied().chain(fresh).map(|part| (0.0, part as u32)));
            } else {
                let is_other = |&&part: &&u32| part != own && self.parts[part as usize].size > 0.0;
                choices
                    .extend(listed.iter().filter(is_other).chain([&own]).map(|&part| (0.0, part)));
            }
            choices.iter_mut().for_each(|(odds, part)| *odds = self.log_odds(face, *part));
            choices.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            listed.clear();
            listed.extend(choices.iter().take(SHORTLIST).map(|&(_, part)| part));
            self.shortlists[face] = listed;

            let chosen = if is_greedy { choices[0].1 } else { self.draw(&choices) };
            if chosen != own {
                self.shift(own as usize, face, -1.0);
                self.shift(chosen as usize, face, 1.0);
                self.labels[face] = chosen;
            }
        }
    }

    /// One of `choices`, which are in descending order of their log-odds.
    fn draw(&mut self, choices: &[(f64, u32)]) -> u32 {
        let weights = choices.iter().map(|&(odds, part)| ((odds - choices[0].0).exp(), part));
        let mut weights = weights.take_while(|&(weight, _)| weight > f64::EPSILON);
        let total: f64 = weights.clone().map(|(weight, _)| weight).sum();
        let mut left = self.rng.random::<f64>() * total;
        let chosen = weights.find(|(weight, _)| {
            left -= weight;
            left < 0.0
        });
        chosen.unwrap_or(choices[0]).1
    }

    fn union(&self, a: usize, b: usize) -> Part {
        let (a, b) = (&self.parts[a], &self.parts[b]);
        let sums: Vec<f64> = a.sums.iter().zip(&b.sums).map(|(a, b)| a + b).collect();
        Part { score: self.evidence.score(&sums), sums, size: a.size + b.size }
    }

    /// Makes the merge that raises the posterior most, if any does.
    fn merge_best(&mut self) -> bool {
        let pairs = self
            .occupied()
            .flat_map(|a| self.occupied().filter(move |&b| b > a).map(move |b| (a, b)));
        let gain = |a: usize, b: usize| {
            self.union(a, b).log_weight() - self.parts[a].log_weight() - self.parts[b].log_weight()
        };
        let best = pairs.map(|(a, b)| (gain(a, b), a, b)).max_by(|x, y| x.0.total_cmp(&y.0));
        let Some((_, kept, gone)) = best.filter(|best| best.0 > 0.0) else { return false };
        self.parts[kept] = self.union(kept, gone);
        self.parts[gone] = Part { sums: vec![0.0; self.scratch.len()], score: 0.0, size: 0.0 };
        let mentions = self.labels.iter_mut().chain(self.shortlists.iter_mut().flatten());
        mentions.filter(|part| **part == gone as u32).for_each(|part| *part = kept as u32);
        for listed in &mut self.shortlists {
            listed.sort_unstable();
            listed.dedup();
        }
        true
    }
}
