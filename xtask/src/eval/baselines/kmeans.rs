//! Lloyd's k-means, seeded by k-means++ (Arthur and Vassilvitskii, 2007).

use faer::{Mat, MatRef};
use meshseg::Labeling;
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::features::{sample, squared_distance};

/// Restarts run on a sample of the points; only the best goes on to all of them.
const RESTARTS: usize = 4;
const SAMPLE_POINTS: usize = 3000;
const SAMPLE_STEPS: usize = 30;
const FINAL_STEPS: usize = 4;

struct Clusters {
    centres: Mat<f64>,
    labels: Vec<u32>,
    /// The sum of squares, less that of the points about the origin.
    cost: f64,
}

/// Clusters the columns of `points`.
pub fn kmeans(points: MatRef<f64>, count: usize, seed: u64) -> Labeling {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let some = sample(points, SAMPLE_POINTS.max(20 * count));
    let some = some.as_ref();
    let restarts = (0..RESTARTS).map(|_| lloyd(some, spread(some, count, &mut rng), SAMPLE_STEPS));
    let best = restarts.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("there are restarts");
    Labeling::from_labels(&lloyd(points, best.centres, FINAL_STEPS).labels)
}

fn spread(points: MatRef<f64>, count: usize, rng: &mut Pcg64Mcg) -> Mat<f64> {
    let mut centres = Mat::zeros(points.nrows(), count);
    let mut nearest = vec![f64::INFINITY; points.ncols()];
    let mut chosen = rng.random_range(0..points.ncols());
    for mut centre in centres.col_iter_mut() {
        centre.copy_from(points.col(chosen));
        for (squared, point) in nearest.iter_mut().zip(points.col_iter()) {
            *squared = squared.min(squared_distance(point, points.col(chosen)));
        }
        // All weights are zero once every distinct point is a centre.
        chosen = WeightedIndex::new(&nearest).map_or(chosen, |by_distance| rng.sample(by_distance));
    }
    centres
}

fn lloyd(points: MatRef<f64>, mut centres: Mat<f64>, steps: usize) -> Clusters {
    let (mut labels, mut cost) = (vec![u32::MAX; points.ncols()], 0.0);
    for _ in 0..steps {
        let products = centres.transpose() * points;
        let norms: Vec<f64> = centres.col_iter().map(|centre| centre.squared_norm_l2()).collect();
        let mut sums = Mat::<f64>::zeros(centres.nrows(), centres.ncols());
        let (mut sizes, mut moved) = (vec![0.0; centres.ncols()], false);
        cost = 0.0;
        for (point, label) in labels.iter_mut().enumerate() {
            let costs = norms.iter().zip(products.col_as_slice(point)).map(|(n, p)| n - 2.0 * p);
            let lower = |a: (usize, f64), b: (usize, f64)| if b.1 < a.1 { b } else { a };
            let (nearest, least) = costs.enumerate().fold((0, f64::INFINITY), lower);
            moved |= std::mem::replace(label, nearest as u32) != nearest as u32;
            cost += least;
            sizes[nearest] += 1.0;
            let sum = sums.col_as_slice_mut(nearest).iter_mut();
            sum.zip(points.col(point).iter()).for_each(|(sum, value)| *sum += value);
        }
        if !moved {
            break;
        }
        for (cluster, &size) in sizes.iter().enumerate().filter(|(_, size)| **size > 0.0) {
            centres.col_mut(cluster).copy_from(sums.col(cluster) / size);
        }
    }
    Clusters { centres, labels, cost }
}
