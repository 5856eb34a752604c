//! The weights step: each node's best convex mix of at most four bones, given the bones' motion
//! and its neighbours' weights.
//!
//! Let eᵢ be a node's squared error under bone i alone, and dᵢⱼ the squared distance between where
//! bones i and j put it. A mix w then leaves Σᵢⱼ wᵢ·wⱼ·(eᵢ + eⱼ − dᵢⱼ)/2, and dᵢⱼ is a quadratic in
//! the rest position whose coefficients all nodes share.

use glam::{DAffine3, DVec3};
use meshseg_linalg::{Ldl, Matrix, diagonal};
use rayon::prelude::*;

use crate::homes::Homes;
use crate::levels::{Level, Tracks};
use crate::{Influences, MOST_BONES};

/// The most bones that a node weighs up in one step.
const MOST_CANDIDATES: usize = 14;
/// How many of them it tries to take up.
const NEWCOMERS: usize = 3;

/// The ten distinct products of (x, y, z, 1), in the order of [`PRODUCTS`].
pub(crate) type Quadratic = [f64; 10];
pub(crate) const PRODUCTS: [(usize, usize); 10] =
    [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (3, 0), (3, 1), (3, 2), (3, 3)];

#[inline]
pub(crate) fn products(point: DVec3) -> Quadratic {
    let x = point.extend(1.0).to_array();
    PRODUCTS.map(|(i, j)| x[i] * x[j])
}

/// The bones' motion over all poses, in the forms that nodes need.
struct Motion {
    /// Each bone's maps as a fit for the SIMD kernels: four rows, a column for each pose and axis.
    fits: Vec<Vec<f64>>,
    /// The coefficients of dᵢⱼ, at i·bones + j.
    separations: Vec<Quadratic>,
}

impl Motion {
    fn new(poses: &[Vec<DAffine3>], tracks: &Tracks) -> Self {
        let (bones, columns) = (poses[0].len(), tracks.layout.columns());
        let fit = |bone: usize| {
            let mut fit = vec![0.0; 4 * columns];
            for (pose, motions) in poses.iter().enumerate() {
                for (row, column) in motions[bone].to_cols_array_2d().iter().enumerate() {
                    fit[row * columns + 3 * pose..][..3].copy_from_slice(column);
                }
            }
            fit
        };
        let fits: Vec<Vec<f64>> = (0..bones).map(fit).collect();
        let separation = |a: usize, b: usize| {
            let mut sums = [0.0; 10];
            for column in 0..3 * poses.len() {
                let gap = [0, 1, 2, 3]
                    .map(|row| fits[a][row * columns + column] - fits[b][row * columns + column]);
                (0..10).for_each(|k| sums[k] += gap[PRODUCTS[k].0] * gap[PRODUCTS[k].1]);
            }
            std::array::from_fn(|k| {
                if PRODUCTS[k].0 == PRODUCTS[k].1 { sums[k] } else { 2.0 * sums[k] }
            })
        };
        let lower: Vec<Vec<Quadratic>> = (0..bones)
            .into_par_iter()
            .map(|a| (0..=a).map(|b| separation(a, b)).collect())
            .collect();
        let separations = (0..bones)
            .flat_map(|a| (0..bones).map(move |b| (a.max(b), a.min(b))))
            .map(|(a, b)| lower[a][b])
            .collect();
        Self { fits, separations }
    }
}

/// Up to four candidates, by their places in a node's list, with their weights. Spare places
/// have weight 0, so sums need no branch on the count.
#[derive(Clone, Copy)]
struct Mix {
    count: usize,
    places: [usize; 4],
    weights: [f64; 4],
}

/// A node's cost as a quadratic form on the candidates' weights, filled in as needed.
type Form = Matrix<ROOM, ROOM>;
/// A power of two, so that indices are checked by a mask.
const ROOM: usize = MOST_CANDIDATES.next_power_of_two();

impl Mix {
    /// Half the derivative of the cost towards one candidate.
    #[inline(always)]
    fn slope(&self, form: &Form, place: usize) -> f64 {
        let term = |i: usize| self.weights[i] * form[self.places[i] % ROOM][place % ROOM];
        (term(0) + term(1)) + (term(2) + term(3))
    }

    #[inline(always)]
    fn cost(&self, form: &Form) -> f64 {
        let term = |i: usize| self.weights[i] * self.slope(form, self.places[i]);
        (term(0) + term(1)) + (term(2) + term(3))
    }

    /// The best weights on these candidates, less any that go negative.
    fn optimised(mut self, form: &Form) -> Self {
        while self.count > 1 {
            // Weights are measured from the first candidate, which takes what the others leave.
            let (first, others) = (self.places[0], &self.places[1..self.count]);
            let (mut normal, mut pull) = (diagonal([1.0; 3]), [0.0; 3]);
            for (i, &a) in others.iter().enumerate() {
                pull[i] = form[first][first] - form[first][a];
                for (j, &b) in others[..=i].iter().enumerate() {
                    normal[i][j] = form[b][a] - form[first][b] + pull[i];
                }
            }
            let shares = Ldl::<3>::clamped(&normal).solve(pull);
            self.weights[0] = 1.0 - shares.iter().sum::<f64>();
            self.weights[1..].copy_from_slice(&shares);
            let weakest = (1..self.count)
                .fold(0, |least, i| if self.weights[i] < self.weights[least] { i } else { least });
            if self.weights[weakest] >= 0.0 {
                return self;
            }
            self.places.copy_within(weakest + 1.., weakest);
            self.count -= 1;
        }
        self.weights = [1.0, 0.0, 0.0, 0.0];
        self
    }
}

/// One pass over a level's nodes.
pub(crate) struct WeightsStep<'a> {
    pub level: &'a Level,
    pub tracks: &'a Tracks,
    /// For each bone, the bones that a node which it leads may take up.
    pub nearby: &'a [Vec<u16>],
    /// The price of each edge's squared difference in weights.
    pub smoothing: f64,
    pub homes: &'a Homes,
    /// The usual reward for a bone's weight at home, per unit of mass.
    pub reward: f64,
}

impl WeightsStep<'_> {
    /// `poses` holds the bones' maps, which need not be rigid, for each pose of the tracks.
    pub fn run(&self, poses: &[Vec<DAffine3>], old: &[Influences]) -> Vec<Influences> {
        let motion = Motion::new(poses, self.tracks);
        let start = || [[0.0; ROOM]; ROOM];
        (0..old.len())
            .into_par_iter()
            .with_min_len(128)
            .map_init(start, |form, node| self.solve(&motion, old, node, form))
            .collect()
    }

    fn solve(
        &self,
        motion: &Motion,
        old: &[Influences],
        node: usize,
        form: &mut Form,
    ) -> Influences {
        // The candidates are the node's own bones, its part's, its neighbours', then others nearby.
        let (mut bones, mut around, mut count) = ([0; MOST_CANDIDATES], [0.0; MOST_CANDIDATES], 0);
        let mut places = [u8::MAX; MOST_BONES];
        let mut offer = |bone: usize, weight: f64| {
            if places[bone] == u8::MAX && count < MOST_CANDIDATES {
                (places[bone], bones[count]) = (count as u8, bone);
                count += 1;
            }
            if let Some(total) = around.get_mut(usize::from(places[bone])) {
                *total += weight;
            }
        };
        let (neighbours, home) =
            (self.level.graph.neighbours(node), self.homes.of_nodes[node] as usize);
        old[node].iter().for_each(|(bone, _)| offer(bone, 0.0));
        offer(home, 0.0);
        neighbours.iter().for_each(|&other| {
            old[other as usize].iter().for_each(|(bone, weight)| offer(bone, weight))
        });
        self.nearby[old[node].leader()].iter().for_each(|&bone| offer(bone.into(), 0.0));

        let (mass, record, x) =
            (self.level.masses[node], self.tracks.record(node), products(self.level.points[node]));
        let mut own = [0.0; MOST_CANDIDATES];
        for place in 0..count {
            let error = self.tracks.layout.squared_residual(&motion.fits[bones[place]], record);
            own[place] = mass * (error / 2.0 - self.reward * self.homes.favour(bones[place], home))
                - self.smoothing * around[place];
        }
        let stiffness = self.smoothing * neighbours.len() as f64;
        let fill_row = |form: &mut Form, a: usize, places: std::ops::Range<usize>| {
            for b in places {
                let separation = &motion.separations[bones[a] * motion.fits.len() + bones[b]];
                let term = |k: usize| separation[k] * x[k] + separation[k + 5] * x[k + 5];
                let apart = (term(0) + term(1)) + (term(2) + term(3)) + term(4);
                form[a][b] = own[a] + own[b] + if a == b { stiffness } else { -mass * apart / 2.0 };
                form[b][a] = form[a][b];
            }
        };

        let mut present =
            Mix { count: old[node].iter().count(), places: [0, 1, 2, 3], weights: [0.0; 4] };
        old[node]
            .iter()
            .enumerate()
            .for_each(|(place, (_, weight))| present.weights[place] = weight);
        (0..present.count).for_each(|place| fill_row(form, place, place..count));
        let better = |form: &Form, a: Mix, b: Mix| if b.cost(form) < a.cost(form) { b } else { a };
        let mut best = better(form, present, present.optimised(form));
        let (settled, level) = (best, best.cost(form));
        let mut slopes = [f64::INFINITY; MOST_CANDIDATES];
        (present.count..count).for_each(|place| slopes[place] = settled.slope(form, place));
        for _ in 0..NEWCOMERS {
            let place = (1..count)
                .fold(0, |least, place| if slopes[place] < slopes[least] { place } else { least });
            if std::mem::replace(&mut slopes[place], f64::INFINITY) >= level {
                break;
            }
            fill_row(form, place, place..place + 1);
            // A newcomer takes a free place, or else that of one of the weaker bones.
            for taken in if settled.count < 4 { settled.count..settled.count + 1 } else { 2..4 } {
                let mut trial = settled;
                (trial.places[taken], trial.count) = (place, settled.count.max(taken + 1));
                best = better(form, best, trial.optimised(form));
            }
        }
        let mut pairs: [(usize, f64); 4] =
            std::array::from_fn(|i| (bones[best.places[i].min(count - 1)], best.weights[i]));
        Influences::strongest(&mut pairs[..best.count])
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

/// For each bone, the leaders of the regions next to its own, longest border first, and then of
/// those next to them. Bones further off would fit a little better, and surprise an animator.
pub(crate) fn nearby_bones(level: &Level, weights: &[Influences], bones: usize) -> Vec<Vec<u16>> {
    let mut borders = vec![0u32; bones * bones];
    for (a, b) in level
        .neighbouring_pairs()
        .map(|(a, b)| (weights[a].leader(), weights[b].leader()))
        .filter(|(a, b)| a != b)
    {
        borders[a * bones + b] += 1;
        borders[b * bones + a] += 1;
    }
    let sorted = |lengths: &[u32]| {
        let mut next: Vec<u16> =
            (0..bones as u16).filter(|&other| lengths[usize::from(other)] > 0).collect();
        next.sort_by_key(|&other| std::cmp::Reverse(lengths[usize::from(other)]));
        next
    };
    let next: Vec<Vec<u16>> = borders.chunks(bones).map(sorted).collect();
    let widened = |own: &Vec<u16>| {
        let mut nearby = Vec::new();
        for &bone in own.iter().chain(own.iter().flat_map(|&bone| &next[usize::from(bone)])) {
            if nearby.len() < MOST_CANDIDATES && !nearby.contains(&bone) {
                nearby.push(bone);
            }
        }
        nearby
    };
    next.iter().map(widened).collect()
}
