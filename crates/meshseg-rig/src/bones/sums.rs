//! The sums over nodes that the bones step needs.

use glam::{DMat4, DVec3};
use meshseg_linalg::add_scaled;
use rayon::prelude::*;

use crate::Influences;
use crate::stage::{PRODUCTS, Quadratic, Stage};

/// Nodes are summed in this many runs whatever the thread count, so that sums are repeatable.
const RUNS: usize = 4;

/// What a pose asks of the bones: each one's C, with a last row of zeros.
pub(crate) type Targets = Vec<DMat4>;

/// Adds up an entry for each bone over each run of nodes, and then the runs.
fn sum_over_nodes<T: Default + Clone + Send>(
    nodes: usize,
    bones: usize,
    add: impl Fn(&mut [T], usize) + Sync,
    merge: impl Fn(&mut T, T),
) -> Vec<T> {
    let run = |number: usize| {
        let mut sums = vec![T::default(); bones];
        (number * nodes / RUNS..(number + 1) * nodes / RUNS).for_each(|node| add(&mut sums, node));
        sums
    };
    let runs: Vec<Vec<T>> = (0..RUNS).into_par_iter().map(run).collect();
    let joined = |mut total: Vec<T>, run: Vec<T>| {
        total.iter_mut().zip(run).for_each(|(total, sum)| merge(total, sum));
        total
    };
    runs.into_iter().reduce(joined).unwrap_or_default()
}

/// Each pose's targets, and the constant in the poses' total cost.
pub(crate) fn targets(stage: &Stage, weights: &[Influences], bones: usize) -> (Vec<Targets>, f64) {
    let (layout, length) = (stage.layout, stage.layout.sums_len());
    let add = |sums: &mut [Vec<f64>], node: usize| {
        let (place, normal) = stage.records(node);
        for (bone, weight) in weights[node].iter() {
            let (sums, share) = (&mut sums[bone], weight * stage.masses[node]);
            sums.resize(2 * length, 0.0);
            layout.accumulate(sums, place, share);
            layout.accumulate(&mut sums[length..], normal, share * stage.prices.shading);
        }
    };
    let sums = sum_over_nodes(weights.len(), bones, add, |total, sums| match total.is_empty() {
        true => *total = sums,
        false => add_scaled(total, &sums, 1.0),
    });
    let columns = layout.columns();
    let target = |own: &Vec<f64>, pose: usize| {
        if own.is_empty() {
            return DMat4::ZERO;
        }
        let sum = |half: usize, row: usize| {
            DVec3::from_slice(&own[half + 16 + row * columns + 3 * pose..])
        };
        // A normal is not translated.
        let [x, y, z] = [0, 1, 2].map(|row| (sum(0, row) + sum(length, row)).extend(0.0));
        DMat4::from_cols(x, y, z, sum(0, 3).extend(0.0))
    };
    let poses = (0..stage.poses).map(|pose| sums.iter().map(|own| target(own, pose)).collect());
    let halves = sums.iter().flat_map(|own| own.chunks(length));
    (poses.collect(), halves.flat_map(|half| &half[16 + 4 * columns..]).sum())
}

/// Mₐᵦ for each pair of bones that share a node, with a ≥ b.
pub(super) fn blocks(
    stage: &Stage,
    weights: &[Influences],
    bones: usize,
) -> Vec<(usize, usize, DMat4)> {
    fn add_to(row: &mut Vec<(usize, Quadratic)>, other: usize, x: &Quadratic, share: f64) {
        let place = row.iter().position(|entry| entry.0 == other).unwrap_or_else(|| {
            row.push((other, [0.0; 10]));
            row.len() - 1
        });
        row[place].1.iter_mut().zip(x).for_each(|(sum, x)| *sum += share * x);
    }
    let add = |rows: &mut [Vec<(usize, Quadratic)>], node: usize| {
        let x = stage.products(node);
        for (i, (a, first)) in weights[node].iter().enumerate() {
            for (b, second) in weights[node].iter().take(i + 1) {
                add_to(&mut rows[a.max(b)], a.min(b), &x, first * second * stage.masses[node]);
            }
        }
    };
    let rows = sum_over_nodes(weights.len(), bones, add, |total, row| {
        row.iter().for_each(|(other, sums)| add_to(total, *other, sums, 1.0));
    });
    let block = |sums: &Quadratic| {
        let mut block = DMat4::ZERO;
        for (&(i, j), &sum) in PRODUCTS.iter().zip(sums) {
            (block.col_mut(i)[j], block.col_mut(j)[i]) = (sum, sum);
        }
        block
    };
    let each = rows.iter().enumerate();
    each.flat_map(|(a, row)| row.iter().map(move |(b, sums)| (a, *b, block(sums)))).collect()
}
