//! The collapsed Gibbs sampler over links (Ghosh, Sudderth, Loper and Black, 2012).
//!
//! A part's links are one cycle with trees hanging from it. The part is held as a rooted tree:
//! every link but the root's leads to the face's parent, and the root's link closes the cycle.

mod check;
mod forest;

use meshseg_linalg::combine;
use meshseg_mesh::{FaceGraph, Labeling};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::Evidence;
use forest::{DENSE, Forest, NONE};

/// Sweeps between fresh starts of the running sums.
const REBUILD_PERIOD: usize = 16;
/// A sweep visits runs of this many faces in random order: random enough, and kind to the cache.
const RUN: usize = 32;

#[derive(Debug, Clone, Copy)]
struct Part {
    /// [`NONE`] while this entry is free.
    root: u32,
    score: f64,
}

/// Where a link may lead, seen from the faces that hang on it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Destination {
    /// To one of those faces, which leaves them a part of their own.
    Alone,
    /// To another face of the same part.
    Rest,
    /// To this other part.
    Other(u32),
}

#[derive(Debug, Clone, Copy)]
struct Candidate {
    target: u32,
    weight: f64,
    destination: Destination,
    /// The score of the hanging faces together with the destination's.
    joined: f64,
    /// log Δ, against staying in the part as it is.
    gain: f64,
}

/// One Markov chain over the links of a face graph.
pub struct Sampler<'a> {
    evidence: &'a Evidence,
    graph: &'a FaceGraph,
    alpha: f64,
    forest: Forest<'a>,
    links: Vec<u32>,
    part_of: Vec<u32>,
    parts: Vec<Part>,
    free_parts: Vec<u32>,
    keep_count: bool,
    inverse_temperature: f64,
    sweeps: usize,
    candidates: Vec<Candidate>,
    /// The sums of the faces that hang on the link being resampled.
    hanging: Vec<f64>,
    scratch: [Vec<f64>; 2],
}

impl<'a> Sampler<'a> {
    /// A chain in which every face starts as a part, linked to itself with weight `alpha`.
    pub fn from_single_faces(evidence: &'a Evidence, graph: &'a FaceGraph, alpha: f64) -> Self {
        Self::from_labels(evidence, graph, alpha, &(0..graph.len() as u32).collect::<Vec<_>>())
    }

    /// A chain that starts from the connected pieces of `labels`, each as a spanning tree.
    pub fn from_labels(
        evidence: &'a Evidence,
        graph: &'a FaceGraph,
        alpha: f64,
        labels: &[u32],
    ) -> Self {
        Self::new(evidence, graph, alpha, labels, false)
    }

    /// If only faces `near_borders` are to be resampled, little hangs on them, so few sums are stored.
    pub(crate) fn new(
        evidence: &'a Evidence,
        graph: &'a FaceGraph,
        alpha: f64,
        labels: &[u32],
        near_borders: bool,
    ) -> Self {
        let (mut parents, mut part_of) = (vec![NONE; graph.len()], vec![NONE; graph.len()]);
        let mut links: Vec<u32> = (0..graph.len() as u32).collect();
        let (mut parts, mut order, mut tree) = (Vec::new(), Vec::new(), Vec::new());
        // Roots go deep inside their parts, so that little hangs on the faces near a border.
        let inward = graph.inward_from_borders(labels, usize::MAX);
        for root in inward.into_iter().rev().chain(0..graph.len() as u32) {
            if part_of[root as usize] != NONE {
                continue;
            }
            part_of[root as usize] = parts.len() as u32;
            tree.push(root);
            graph.flood(&mut tree, usize::MAX, |from, to| {
                let joins =
                    part_of[to as usize] == NONE && labels[to as usize] == labels[root as usize];
                if joins {
                    (part_of[to as usize], parents[to as usize]) = (parts.len() as u32, from);
                    links[to as usize] = from;
                }
                joins
            });
            links[root as usize] = *tree.get(1).unwrap_or(&root);
            order.append(&mut tree);
            parts.push(Part { root, score: 0.0 });
        }
        let sums = vec![0.0; evidence.sums_len()];
        let mut sampler = Self {
            evidence,
            graph,
            alpha,
            forest: Forest::new(
                evidence,
                graph,
                &parents,
                &order,
                if near_borders { 3 * DENSE } else { DENSE },
            ),
            links,
            part_of,
            parts,
            free_parts: Vec::new(),
            keep_count: false,
            inverse_temperature: 1.0,
            sweeps: 0,
            candidates: Vec::new(),
            hanging: sums.clone(),
            scratch: [sums.clone(), sums],
        };
        sampler.rescore();
        sampler
    }

    /// Samples the posterior given the present number of parts.
    pub fn keep_part_count(&mut self) {
        self.keep_count = true;
    }

    /// Raises Δ to this power. At 1, the default, the chain samples the posterior; far above, it
    /// climbs to a mode.
    pub fn set_inverse_temperature(&mut self, power: f64) {
        self.inverse_temperature = power;
    }

    /// Each face's link.
    pub fn links(&self) -> &[u32] {
        &self.links
    }

    /// The present parts.
    pub fn labeling(&self) -> Labeling {
        Labeling::from_labels(&self.part_of)
    }

    /// The present number of parts.
    pub fn part_count(&self) -> usize {
        self.parts.len() - self.free_parts.len()
    }

    /// The total of the parts' [`Evidence::score`].
    pub fn score(&self) -> f64 {
        self.parts.iter().filter(|part| part.root != NONE).map(|part| part.score).sum()
    }

    /// Resamples every link once.
    pub fn sweep(&mut self, rng: &mut impl Rng) {
        self.sweep_over(&(0..self.graph.len() as u32).collect::<Vec<_>>(), rng, || true);
    }

    /// Resamples the links of `faces` once each, for as long as `go_on` allows.
    pub fn sweep_over(&mut self, faces: &[u32], rng: &mut impl Rng, go_on: impl Fn() -> bool) {
        let mut runs: Vec<&[u32]> = faces.chunks(RUN).collect();
        runs.shuffle(rng);
        for run in runs.into_iter().take_while(|_| go_on()) {
            let order = &mut [0; RUN][..run.len()];
            order.copy_from_slice(run);
            order.shuffle(rng);
            order.iter().for_each(|&face| self.resample(face, rng));
        }
        self.sweeps += 1;
        if self.sweeps.is_multiple_of(REBUILD_PERIOD) {
            self.forest.rebuild();
            self.rescore();
        }
    }

    fn rescore(&mut self) {
        for part in self.parts.iter_mut().filter(|part| part.root != NONE) {
            part.score =
                self.evidence.score(self.forest.tree_sums(part.root, &mut self.scratch[0]));
        }
    }

    /// Draws one face's link from its conditional posterior.
    pub fn resample(&mut self, face: u32, rng: &mut impl Rng) {
        let part = self.part_of[face as usize];
        let root = self.parts[part as usize].root;
        if face != root && self.forest.is_under(self.links[root as usize], face) {
            self.turn_cycle(part, face);
        }
        let whole = face == self.parts[part as usize].root;
        self.list_candidates(face, whole);
        let unchanged = if whole { Destination::Alone } else { Destination::Rest };
        let scored = self.candidates.iter().any(|candidate| candidate.destination != unchanged);
        let rest_score = if scored { self.score_candidates(face, whole) } else { 0.0 };

        let Candidate { target, destination, joined, .. } = self.choose(rng);
        if std::mem::replace(&mut self.links[face as usize], target) == target {
            return;
        }
        match destination {
            Destination::Alone if whole => {}
            Destination::Rest => {
                if !scored {
                    self.forest.subtree_sums(face, &mut self.hanging);
                }
                self.forest.rehang(face, target, &self.hanging);
            }
            Destination::Alone => {
                let number = self.free_parts.pop().unwrap_or(self.parts.len() as u32);
                self.parts.resize(
                    self.parts.len().max(number as usize + 1),
                    Part { root: NONE, score: 0.0 },
                );
                self.parts[number as usize] = Part { root: face, score: joined };
                self.parts[part as usize].score = rest_score;
                self.relabel(face, number);
                self.forest.rehang(face, NONE, &self.hanging);
            }
            Destination::Other(other) => {
                let merged = Part { root: self.parts[other as usize].root, score: joined };
                // Where two whole parts merge, the smaller one takes the other's number.
                let swap = whole && self.forest.size(face) > self.forest.size(merged.root);
                let (kept, left, top) =
                    if swap { (part, other, merged.root) } else { (other, part, face) };
                self.relabel(top, kept);
                self.parts[kept as usize] = merged;
                self.parts[left as usize].score = rest_score;
                if whole {
                    self.parts[left as usize].root = NONE;
                    self.free_parts.push(left);
                }
                self.forest.rehang(face, target, &self.hanging);
            }
        }
    }

    /// Makes `face`, which is on its part's cycle, the root. No link changes.
    fn turn_cycle(&mut self, part: u32, face: u32) {
        let root = std::mem::replace(&mut self.parts[part as usize].root, face);
        for (top, parent) in [(face, NONE), (root, self.links[root as usize])] {
            self.forest.subtree_sums(top, &mut self.hanging);
            self.forest.rehang(top, parent, &self.hanging);
        }
    }

    fn relabel(&mut self, top: u32, part: u32) {
        self.forest.descend(top, |_, face| {
            self.part_of[face as usize] = part;
            true
        });
    }

    fn list_candidates(&mut self, face: u32, whole: bool) {
        let part = self.part_of[face as usize];
        self.candidates.clear();
        for (target, weight) in
            self.graph.weighted_neighbours(face as usize).chain([(face, self.alpha)])
        {
            let destination = match self.part_of[target as usize] {
                other if other != part => Destination::Other(other),
                _ if whole || self.forest.is_under(target, face) => Destination::Alone,
                _ => Destination::Rest,
            };
            if !self.keep_count || whole == (destination == Destination::Alone) {
                self.candidates.push(Candidate {
                    target,
                    weight,
                    destination,
                    joined: 0.0,
                    gain: 0.0,
                });
            }
        }
    }

    /// The score of the hanging faces added to, or taken from, a part.
    fn score_with(&mut self, part: u32, sign: f64) -> f64 {
        let [sums, combined] = &mut self.scratch;
        combine(
            combined,
            self.forest.tree_sums(self.parts[part as usize].root, sums),
            &self.hanging,
            sign,
        );
        self.evidence.score(combined)
    }

    /// Works out each candidate's gain. Returns the score of the part without the hanging faces.
    fn score_candidates(&mut self, face: u32, whole: bool) -> f64 {
        let part = self.part_of[face as usize];
        let present = self.parts[part as usize].score;
        self.forest.subtree_sums(face, &mut self.hanging);
        let rest = if whole { 0.0 } else { self.score_with(part, -1.0) };
        for i in 0..self.candidates.len() {
            let destination = self.candidates[i].destination;
            let earlier =
                self.candidates[..i].iter().find(|other| other.destination == destination);
            (self.candidates[i].joined, self.candidates[i].gain) = match (earlier, destination) {
                (Some(earlier), _) => (earlier.joined, earlier.gain),
                (None, Destination::Rest) => (present, 0.0),
                (None, Destination::Alone) if whole => (present, 0.0),
                (None, Destination::Alone) => {
                    let alone = self.evidence.score(&self.hanging);
                    (alone, alone + rest - present)
                }
                (None, Destination::Other(other)) => {
                    let joined = self.score_with(other, 1.0);
                    (joined, joined + rest - present - self.parts[other as usize].score)
                }
            };
        }
        rest
    }

    fn choose(&mut self, rng: &mut impl Rng) -> Candidate {
        let best = self.candidates.iter().map(|c| c.gain).fold(f64::NEG_INFINITY, f64::max);
        let mut total = 0.0;
        for candidate in &mut self.candidates {
            let exponent = self.inverse_temperature * (candidate.gain - best);
            // The two usual cases need no exponential: the best, and one that underflows to 0.
            total += candidate.weight
                * match exponent {
                    0.0 => 1.0,
                    ..-746.0 => 0.0,
                    _ => exponent.exp(),
                };
            candidate.weight = total;
        }
        let point = total * rng.random::<f64>();
        let passed =
            self.candidates.iter().take_while(|candidate| candidate.weight <= point).count();
        self.candidates[passed.min(self.candidates.len() - 1)]
    }
}
