//! How well a weighted mean of a few predictions can match their target.

use pulp::Simd;

use crate::Matrix;
use crate::simd::{Vector, dispatch, rows};

/// The most predictions that a blend can choose from.
pub const MOST_CHOICES: usize = 6;

/// The dot products of a few predictions' residuals with each other.
#[derive(Debug, Clone, Copy)]
pub struct ResidualProducts {
    products: Matrix<MOST_CHOICES, MOST_CHOICES>,
    count: usize,
}

/// Weights that add up to 1, and what they leave.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Blend {
    /// One for each prediction.
    pub weights: [f64; MOST_CHOICES],
    /// The squared length of the blended residual.
    pub squares: f64,
}

impl ResidualProducts {
    /// From 1 to [`MOST_CHOICES`] residuals of one length, a multiple of [`LANES`](crate::LANES).
    pub fn new(residuals: &[&[f64]]) -> Self {
        Self { products: dispatch!(products(residuals)), count: residuals.len() }
    }

    /// A blend of prediction `first` and up to `most` − 1 later ones, each added because it gains
    /// most. If it is to be `convex`, no weight is negative.
    pub fn blend(&self, first: usize, most: usize, convex: bool) -> Blend {
        let (products, own) = (&self.products, self.products[first][first]);
        let mut best = Blend { weights: [0.0; MOST_CHOICES], squares: own };
        best.weights[first] = 1.0;

        // A pivoted Cholesky factorisation, of the steps from the first residual to the others.
        let others = first + 1..self.count;
        let step_product =
            |a: usize, b: usize| products[a][b] - products[first][a] - products[first][b] + own;
        let (mut pulls, mut lengths) = ([0.0; MOST_CHOICES], [0.0; MOST_CHOICES]);
        for other in others.clone() {
            (pulls[other], lengths[other]) =
                (own - products[first][other], step_product(other, other));
        }
        let (mut lower, mut taken) =
            ([[0.0; MOST_CHOICES]; MOST_CHOICES], [(0, 0.0, 0.0); MOST_CHOICES]);
        for rank in 0..most - 1 {
            let (mut pivot, mut gain) = (first, 0.0);
            for other in others.clone() {
                let usable = lengths[other] > 1e-12 * (own + products[other][other])
                    && (pulls[other] > 0.0 || !convex);
                if usable && pulls[other] * pulls[other] > gain * lengths[other] {
                    (pivot, gain) = (other, pulls[other] * pulls[other] / lengths[other]);
                }
            }
            if pivot == first {
                break;
            }
            let (length, pull) = (lengths[pivot], pulls[pivot]);
            for other in others.clone() {
                let shared = (0..rank).map(|k| lower[k][other] * lower[k][pivot] * taken[k].1);
                let along = (step_product(other, pivot) - shared.sum::<f64>()) / length;
                lower[rank][other] = along;
                pulls[other] -= along * pull;
                lengths[other] -= along * along * length;
            }
            taken[rank] = (pivot, length, pull / length);

            let mut weights = [0.0; MOST_CHOICES];
            for k in (0..=rank).rev() {
                let later = taken[k + 1..=rank].iter().map(|&(j, ..)| lower[k][j] * weights[j]);
                weights[taken[k].0] = taken[k].2 - later.sum::<f64>();
            }
            weights[first] = 1.0 - weights.iter().sum::<f64>();
            if convex && weights.iter().any(|&weight| weight < 0.0) {
                break;
            }
            best = Blend { weights, squares: (best.squares - gain).max(0.0) };
        }
        best
    }
}

#[inline(always)]
fn products<S: Simd>(simd: S, residuals: &[&[f64]]) -> Matrix<MOST_CHOICES, MOST_CHOICES> {
    let length = residuals[0].len() / S::F64_LANES;
    let mut products = [[0.0; MOST_CHOICES]; MOST_CHOICES];
    for a in 0..residuals.len() {
        for b in 0..=a {
            let ([first], [second]) =
                (rows::<S, 1>(residuals[a], length), rows::<S, 1>(residuals[b], length));
            let mut total = Vector::splat(simd, 0.0);
            for i in 0..length {
                total = total.plus(Vector(simd, first[i]), Vector(simd, second[i]));
            }
            products[a][b] = total.sum();
            products[b][a] = products[a][b];
        }
    }
    products
}
