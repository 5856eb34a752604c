use std::array::from_fn;

use crate::matrix::{Matrix, diagonal, transpose};

/// The factorisation L·D·Lᵀ of a small symmetric positive definite matrix, with L unit lower
/// triangular and D diagonal. Only the matrix's lower triangle is read.
#[derive(Debug, Clone, Copy)]
pub struct Ldl<const N: usize> {
    pub(crate) lower: Matrix<N, N>,
    pivots: [f64; N],
    pub(crate) inverse_pivots: [f64; N],
}

impl<const N: usize> Ldl<N> {
    /// Factors a matrix, or gives `None` if it is not positive definite to working precision.
    pub fn new(matrix: &Matrix<N, N>) -> Option<Self> {
        let factor = Self::clamped(matrix);
        let clear = |i: usize| factor.pivots[i] > 2.0 * Self::least_pivot(matrix[i][i]);
        (matrix.as_flattened().iter().all(|v| v.is_finite()) && (0..N).all(clear)).then_some(factor)
    }

    /// Factors a matrix that is positive definite but for rounding. Pivots that rounding has
    /// wiped out are raised to the size of that rounding.
    #[inline(always)]
    pub fn clamped(matrix: &Matrix<N, N>) -> Self {
        let mut rest = *matrix;
        let mut lower = diagonal([1.0; N]);
        let (mut pivots, mut inverse_pivots) = ([0.0; N], [0.0; N]);
        for j in 0..N {
            let least = Self::least_pivot(matrix[j][j]);
            pivots[j] = if rest[j][j] > least { rest[j][j] } else { least };
            inverse_pivots[j] = 1.0 / pivots[j];
            for i in j + 1..N {
                lower[i][j] = rest[i][j] * inverse_pivots[j];
                for k in j + 1..=i {
                    rest[i][k] -= lower[i][j] * rest[k][j];
                }
            }
        }
        Self { lower, pivots, inverse_pivots }
    }

    #[inline(always)]
    fn least_pivot(entry: f64) -> f64 {
        entry.abs() * f64::EPSILON + 1e-300
    }

    /// The logarithm of the determinant.
    #[inline]
    pub fn log_det(&self) -> f64 {
        let product: f64 = self.pivots.iter().product();
        if product.is_normal() { product.ln() } else { self.pivots.iter().map(|d| d.ln()).sum() }
    }

    #[inline(always)]
    fn forward(&self, mut b: [f64; N]) -> [f64; N] {
        for i in 1..N {
            for j in 0..i {
                b[i] -= self.lower[i][j] * b[j];
            }
        }
        b
    }

    /// The x for which the matrix times x is `b`.
    #[inline(always)]
    pub fn solve(&self, b: [f64; N]) -> [f64; N] {
        let mut x = self.forward(b);
        for i in (0..N).rev() {
            x[i] *= self.inverse_pivots[i];
            for j in i + 1..N {
                x[i] -= self.lower[j][i] * x[j];
            }
        }
        x
    }

    /// The lower triangular Cholesky factor C, with C·Cᵀ the matrix.
    pub fn root(&self) -> Matrix<N, N> {
        from_fn(|i| from_fn(|j| self.lower[i][j] * self.pivots[j].sqrt()))
    }

    /// The inverse of [`root`](Self::root). It whitens vectors whose covariance is the matrix.
    pub fn inverse_root(&self) -> Matrix<N, N> {
        let inverse_lower = transpose(&diagonal::<N, N>([1.0; N]).map(|unit| self.forward(unit)));
        from_fn(|i| inverse_lower[i].map(|entry| entry / self.pivots[i].sqrt()))
    }
}

/// log |I + S| for a positive semidefinite S, accurate however small S is.
pub fn log_det_identity_plus(s: &Matrix<3, 3>) -> f64 {
    let mut rest = *s;
    let mut sum = 0.0;
    for j in 0..3 {
        let excess = rest[j][j].max(0.0);
        sum += excess.ln_1p();
        for i in j + 1..3 {
            for k in j + 1..=i {
                rest[i][k] -= rest[i][j] * rest[k][j] / (1.0 + excess);
            }
        }
    }
    sum
}
