//! The weights step: each node's best convex mix of a few bones, given the bones' motion and its
//! neighbours' weights.
//!
//! Let eᵢ be a node's cost under bone i alone, and dᵢⱼ the squared separation of bones i and j
//! there. A mix w then leaves Σᵢⱼ wᵢ·wⱼ·(eᵢ + eⱼ − dᵢⱼ)/2.

mod mix;
mod separations;
mod swap;

use std::cmp::Reverse;

use glam::DAffine3;
use rayon::prelude::*;

use crate::levels::Level;
use crate::stage::{Stage, Track};
use crate::{Influences, MOST_INFLUENCES};
use mix::{Form, Mix, ROOM};
use separations::Separations;
use swap::{Appraiser, Offer};

/// One pass over a stage's nodes.
pub(crate) struct WeightsStep<'a> {
    pub stage: &'a Stage<'a>,
    /// The most bones on a node.
    pub influences: usize,
    /// For each bone, the bones that a node which it leads may take up.
    pub nearby: &'a [Vec<u16>],
    /// Each node looks at this many of those, from a place in the list that follows the `turn`.
    pub glances: usize,
    pub turn: usize,
    /// The price of each edge's squared difference in weights.
    pub smoothing: f64,
    /// The reward, per unit of mass, for the weight of the bone that has the number of the node's part.
    pub home_reward: f64,
    /// The nodes whose weights stay as they are.
    pub is_held: &'a [bool],
    /// Each bone's mirror image, if a node's weights also serve its image.
    pub images: Option<&'a [usize]>,
}

/// The bones that a node weighs up, each with its total weight on the node's neighbours.
#[derive(Default)]
struct Candidates {
    bones: [u16; ROOM],
    around: [f64; ROOM],
    count: usize,
}

impl Candidates {
    /// `places` has each bone's place in the list, and is stale for those that are not in it.
    #[inline(always)]
    fn offer(&mut self, places: &mut [u8], bone: usize, weight: f64) {
        let place = usize::from(places[bone]) % ROOM;
        if place < self.count && usize::from(self.bones[place]) == bone {
            self.around[place] += weight;
        } else if self.count < ROOM {
            (places[bone], self.bones[self.count], self.around[self.count]) =
                (self.count as u8, bone as u16, weight);
            self.count += 1;
        }
    }
}

struct Scratch<'a> {
    tracks: &'a [Track],
    form: Form,
    places: Vec<u8>,
    separations: Separations<'a>,
}

/// The influences that a bone takes up.
#[inline(always)]
fn width(pairs: Option<&[usize]>, bone: usize) -> usize {
    1 + usize::from(pairs.is_some_and(|images| images[bone] != bone))
}

impl WeightsStep<'_> {
    /// `poses` holds the bones' maps, which need not be rigid, for each pose of the stage.
    pub fn run(&self, poses: &[Vec<DAffine3>], old: &[Influences]) -> Vec<Influences> {
        self.each_node(poses, old, |node, scratch| match self.is_held[node] {
            true => old[node],
            false => self.best(old, node, scratch, |_| true).map_or(old[node], |best| best.1),
        })
    }

    /// The weights if some bones go. `None` where a node has no other within reach.
    pub fn without(
        &self,
        poses: &[Vec<DAffine3>],
        old: &[Influences],
        goes: &[bool],
    ) -> Vec<Option<Influences>> {
        self.each_node(poses, old, |node, scratch| {
            match old[node].iter().any(|(bone, _)| goes[bone]) {
                true => self.best(old, node, scratch, |bone| !goes[bone]).map(|best| best.1),
                false => Some(old[node]),
            }
        })
    }

    /// For each bone, what it would cost to do without it, if the others moved as they do.
    pub fn losses(&self, poses: &[Vec<DAffine3>], old: &[Influences]) -> Vec<f64> {
        let of_nodes = self.each_node(poses, old, |node, scratch| {
            let mut least = |gone: usize| {
                self.best(old, node, scratch, |bone| bone != gone)
                    .map_or(f64::INFINITY, |best| best.0)
            };
            let (with, mut losses) = (least(usize::MAX), [0.0; MOST_INFLUENCES]);
            losses
                .iter_mut()
                .zip(old[node].iter())
                .for_each(|(loss, (bone, _))| *loss = (least(bone) - with).max(0.0));
            losses
        });
        let mut losses = vec![0.0; poses[0].len()];
        for (own, of_node) in old.iter().zip(of_nodes) {
            own.iter().zip(of_node).for_each(|((bone, _), loss)| losses[bone] += loss);
        }
        losses
    }

    fn each_node<T: Send>(
        &self,
        poses: &[Vec<DAffine3>],
        old: &[Influences],
        work: impl Fn(usize, &mut Scratch) -> T + Sync,
    ) -> Vec<T> {
        let tracks = &self.stage.tracks(poses)[..];
        let run = old.len().div_ceil(4 * rayon::current_num_threads()).clamp(128, 4096);
        let scratch = || Scratch {
            tracks,
            form: Form::default(),
            places: vec![0; tracks.len()],
            separations: Separations::new(tracks),
        };
        (0..old.len())
            .into_par_iter()
            .with_min_len(run)
            .map_init(scratch, |scratch, node| work(node, scratch))
            .collect()
    }

    /// A node's least cost with the bones that are `allowed`, and its weights then.
    #[inline(always)]
    fn best(
        &self,
        old: &[Influences],
        node: usize,
        scratch: &mut Scratch,
        allowed: impl Fn(usize) -> bool,
    ) -> Option<(f64, Influences)> {
        let (candidates, start) = self.candidates(old, node, &mut scratch.places, allowed);
        (candidates.count > 0).then(|| match self.influences {
            ..=4 => self.solve::<4>(&candidates, &start, node, scratch),
            _ => self.solve::<8>(&candidates, &start, node, scratch),
        })
    }

    /// The bones' images, at a node on the mirror. There a pair of bones acts as one, under the lower number.
    #[inline(always)]
    fn pairs_at(&self, node: usize) -> Option<&[usize]> {
        self.images
            .filter(|_| self.stage.level.nodes[node].image as usize == node && self.influences > 1)
    }

    /// The node's own bones, its home's, its neighbours', then some others nearby; and the weights
    /// that the first of them start with.
    #[inline(always)]
    fn candidates(
        &self,
        old: &[Influences],
        node: usize,
        places: &mut [u8],
        allowed: impl Fn(usize) -> bool,
    ) -> (Candidates, [f64; MOST_INFLUENCES]) {
        let (mut all, mut start) = (Candidates::default(), [0.0; MOST_INFLUENCES]);
        let pairs = self.pairs_at(node);
        let name = |bone: usize| pairs.map_or(bone, |images| bone.min(images[bone]));
        let (own, mut room) =
            (if pairs.is_some() { old[node].renamed(name) } else { old[node] }, self.influences);
        for (bone, weight) in own.iter().filter(|&(bone, _)| allowed(bone)) {
            if let Some(left) =
                room.checked_sub(width(pairs, bone)).or((all.count == 0).then_some(0))
            {
                (start[all.count], room) = (weight, left);
                all.offer(places, bone, 0.0);
            }
        }
        start[0] = 1.0 - start[1..].iter().sum::<f64>();
        let mut offer = |bone: usize, weight: f64| {
            if allowed(bone) {
                all.offer(places, name(bone), weight / width(pairs, bone) as f64);
            }
        };
        if self.home_reward > 0.0 {
            offer(self.stage.level.nodes[node].part as usize, 0.0);
        }
        for &other in self.stage.level.graph.neighbours(node) {
            old[other as usize].iter().for_each(|(bone, weight)| offer(bone, weight));
        }
        if let Some(leash) = self.stage.leashes.get(node) {
            leash.pulls.iter().for_each(|&(bone, pull)| offer(bone, pull));
        }
        let nearby = &self.nearby[old[node].leader()];
        let (before, after) =
            nearby.split_at((self.turn + node) * self.glances % nearby.len().max(1));
        let glanced = if self.glances >= nearby.len() {
            nearby.iter().chain(&[])
        } else {
            after.iter().chain(before)
        };
        glanced.take(self.glances).for_each(|&bone| offer(bone.into(), 0.0));
        (all, start)
    }

    fn solve<const N: usize>(
        &self,
        candidates: &Candidates,
        start: &[f64; MOST_INFLUENCES],
        node: usize,
        scratch: &mut Scratch,
    ) -> (f64, Influences) {
        let (Scratch { tracks, form, separations, .. }, stage) = (scratch, self.stage);
        let Candidates { bones, around, count } = *candidates;
        let (bone, home) = (
            |place: usize| usize::from(bones[place % ROOM]),
            stage.level.nodes[node].part as usize,
        );
        let image = stage.level.nodes[node].image as usize;
        let mirrored = self
            .images
            .filter(|_| image < stage.masses.len())
            .map(|images| (images, stage.products(image)));
        let (x, mass) = (stage.products(node), stage.masses[node]);

        let mut own = [0.0; ROOM];
        for place in 0..count {
            let mut cost = stage.cost(&tracks[bone(place)], node);
            if let Some((images, _)) = mirrored {
                cost = cost.midpoint(stage.cost(&tracks[images[bone(place)]], image));
            }
            own[place] = mass
                * (cost * (1.0 + stage.prices.tameness) / 2.0
                    - self.home_reward * f64::from(bone(place) == home))
                - self.smoothing * around[place];
        }
        let stiffness = self.smoothing
            * (stage.level.graph.neighbours(node).len() as f64
                + stage.leashes.get(node).map_or(0.0, |own| own.stiffness));
        let pairs = self.pairs_at(node);
        let mut entry = |a: usize, b: usize| {
            let mut between = |a: usize, b: usize| {
                let apart = separations.at(a, b, &x);
                mirrored.as_ref().map_or(apart, |(images, x)| {
                    apart.midpoint(separations.at(images[a], images[b], x))
                })
            };
            let mut apart = if a == b { 0.0 } else { between(bone(a), bone(b)) };
            if let Some(images) = pairs {
                apart = apart.midpoint(between(bone(a), images[bone(b)]));
            }
            let own_stiffness = if a == b { stiffness / width(pairs, bone(a)) as f64 } else { 0.0 };
            own[a % ROOM] + own[b % ROOM] - mass * apart / 2.0 + own_stiffness
        };
        let mut fill = |form: &mut Form, a: usize, others: std::ops::Range<usize>| {
            for b in others {
                form[a % ROOM][b % ROOM] = entry(a, b);
                form[b % ROOM][a % ROOM] = form[a % ROOM][b % ROOM];
            }
        };

        let mut present =
            Mix::<N> { count: 0, places: std::array::from_fn(|i| i), weights: [0.0; N] };
        for &weight in start.iter().take(N).take_while(|&&weight| weight > 0.0) {
            present.weights[present.count] = weight;
            fill(form, present.count, present.count..count);
            present.count += 1;
        }
        let costed = |form: &Form, mix: Mix<N>| (mix.cost(form), mix);
        let better = |a: (f64, Mix<N>), b: (f64, Mix<N>)| if b.0 < a.0 { b } else { a };
        let mut best = better(costed(form, present), costed(form, present.optimised(form)));
        let settled = best.1;
        let taken_up = |mix: &Mix<N>| {
            mix.places[..mix.count].iter().map(|&place| width(pairs, bone(place))).sum::<usize>()
        };
        let (appraiser, room) = (
            Appraiser::new(form, settled, best.0),
            self.influences.saturating_sub(taken_up(&settled)),
        );
        let mut chosen = (Offer::NONE, 0);
        for place in present.count..count {
            fill(form, place, place..place + 1);
            let offer = appraiser.offer(form, place, room < width(pairs, bone(place)));
            if offer.gain > chosen.0.gain {
                chosen = (offer, place);
            }
        }
        if let (Offer { gain, taken }, place) = chosen
            && gain > 0.0
        {
            let mut trial = settled;
            (trial.places[taken], trial.count) = (place, settled.count.max(taken + 1));
            if taken_up(&trial) <= self.influences {
                best = better(best, costed(form, trial.optimised(form)));
            }
        }
        let mut weights: [(usize, f64); N] =
            std::array::from_fn(|i| (bone(best.1.places[i]), best.1.weights[i]));
        let weights = &mut weights[..best.1.count];
        let Some(images) = pairs else { return (best.0, Influences::strongest(weights)) };
        let halves = weights.iter().flat_map(|&(bone, weight)| {
            let count = width(pairs, bone);
            [bone, images[bone]]
                .into_iter()
                .take(count)
                .map(move |bone| (bone, weight / count as f64))
        });
        (best.0, Influences::strongest(&mut halves.collect::<Vec<_>>()))
    }
}

/// The total over a level's edges of the squared difference in weights.
pub(crate) fn roughness(level: &Level, weights: &[Influences]) -> f64 {
    let around = |node: usize| -> f64 {
        let earlier =
            level.graph.neighbours(node).iter().take_while(|&&other| (other as usize) < node);
        earlier.map(|&other| weights[node].squared_distance(&weights[other as usize])).sum()
    };
    let nodes: Vec<f64> =
        (0..weights.len()).into_par_iter().with_min_len(512).map(around).collect();
    nodes.iter().sum()
}

/// For each bone, the leaders of the regions next to its own, from the longest border down.
pub(crate) fn adjacent_bones(level: &Level, weights: &[Influences], bones: usize) -> Vec<Vec<u16>> {
    let mut borders: Vec<Vec<(u16, u32)>> = vec![Vec::new(); bones];
    let leaders: Vec<u16> = weights.iter().map(|weights| weights.bones[0]).collect();
    for (a, b) in
        level.neighbouring_pairs().map(|(a, b)| (leaders[a], leaders[b])).filter(|(a, b)| a != b)
    {
        for (own, other) in [(a, b), (b, a)] {
            let borders = &mut borders[usize::from(own)];
            // A floor can touch thousands of pieces, and a few repeats do no harm.
            match borders.iter_mut().rev().take(32).find(|border| border.0 == other) {
                Some(border) => border.1 += 1,
                None => borders.push((other, 1)),
            }
        }
    }
    let sorted = |mut borders: Vec<(u16, u32)>| {
        borders.sort_by_key(|&(_, length)| Reverse(length));
        borders.into_iter().map(|(bone, _)| bone).collect()
    };
    borders.into_iter().map(sorted).collect()
}

/// For each bone, up to `most` that are `offered` within so many `steps` of adjacent regions, nearest first.
pub(crate) fn nearby_bones(
    adjacent: &[Vec<u16>],
    steps: usize,
    most: usize,
    offered: impl Fn(usize) -> bool,
) -> Vec<Vec<u16>> {
    let around = |own: usize| {
        let (mut nearby, mut ring) = (vec![own as u16], 0..1);
        for _ in 0..steps.min(most) {
            for place in ring.clone() {
                for &bone in adjacent[usize::from(nearby[place])].iter().take(most) {
                    if nearby.len() <= most && offered(bone.into()) && !nearby.contains(&bone) {
                        nearby.push(bone);
                    }
                }
            }
            ring = ring.end..nearby.len();
        }
        nearby.split_off(1)
    };
    (0..adjacent.len()).map(|own| if offered(own) { around(own) } else { Vec::new() }).collect()
}
