use pulp::Simd;

use crate::Matrix;
use crate::simd::{Vector, dispatch, rows, rows_mut};

/// Weighted 3D points x, to fit affine maps from.
///
/// Points are stored as three rows, one per axis, and so are their targets y. Rows are as long as
/// `weights`, a multiple of [`LANES`](crate::LANES); padding has weight 0.
#[derive(Debug, Clone, Copy)]
pub struct Cloud<'a> {
    /// The three rows of x.
    pub points: &'a [f64],
    /// One weight for each point.
    pub weights: &'a [f64],
}

/// What an affine map leaves unexplained.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Residuals {
    /// The weighted sum of r·rᵀ.
    pub scatter: Matrix<3, 3>,
    /// The weighted sum of |r|.
    pub distance: f64,
}

impl Residuals {
    /// The weighted sum of |r|².
    pub fn squares(&self) -> f64 {
        self.scatter[0][0] + self.scatter[1][1] + self.scatter[2][2]
    }
}

impl Cloud<'_> {
    /// The weighted sum of y·(x, 1)ᵀ.
    pub fn products(self, targets: &[f64]) -> Matrix<3, 4> {
        dispatch!(products(self, targets))
    }

    /// The residuals r = y − map·(x, 1). Each |r| is also added to `distances`.
    pub fn residuals(
        self,
        targets: &[f64],
        map: &Matrix<3, 4>,
        distances: &mut [f64],
    ) -> Residuals {
        dispatch!(residuals(self, targets, map, distances))
    }
}

#[inline(always)]
fn totals<S: Simd, const C: usize>(sums: &[[Vector<S>; C]; 3]) -> Matrix<3, C> {
    let mut totals = [[0.0; C]; 3];
    for i in 0..3 {
        for j in 0..C {
            totals[i][j] = sums[i][j].sum();
        }
    }
    totals
}

#[inline(always)]
fn products<S: Simd>(simd: S, cloud: Cloud, targets: &[f64]) -> Matrix<3, 4> {
    let length = cloud.weights.len() / S::F64_LANES;
    let (x, y) = (rows::<S, 3>(cloud.points, length), rows::<S, 3>(targets, length));
    let [weights] = rows::<S, 1>(cloud.weights, length);
    let mut sums = [[Vector::splat(simd, 0.0); 4]; 3];
    for i in 0..length {
        for axis in 0..3 {
            let weighted = Vector(simd, weights[i]) * Vector(simd, y[axis][i]);
            for j in 0..3 {
                sums[axis][j] = sums[axis][j].plus(weighted, Vector(simd, x[j][i]));
            }
            sums[axis][3] = sums[axis][3] + weighted;
        }
    }
    totals(&sums)
}

#[inline(always)]
fn residuals<S: Simd>(
    simd: S,
    cloud: Cloud,
    targets: &[f64],
    map: &Matrix<3, 4>,
    distances: &mut [f64],
) -> Residuals {
    let length = cloud.weights.len() / S::F64_LANES;
    let (x, y) = (rows::<S, 3>(cloud.points, length), rows::<S, 3>(targets, length));
    let ([weights], [distances]) =
        (rows::<S, 1>(cloud.weights, length), rows_mut::<S, 1>(distances, length));
    let zero = Vector::splat(simd, 0.0);
    let (mut scatter, mut total) = ([[zero; 3]; 3], zero);
    for i in 0..length {
        let weight = Vector(simd, weights[i]);
        let (mut r, mut squared) = ([zero; 3], zero);
        for axis in 0..3 {
            r[axis] = Vector(simd, y[axis][i]) - Vector::splat(simd, map[axis][3]);
            for j in 0..3 {
                r[axis] = r[axis].minus(Vector::splat(simd, map[axis][j]), Vector(simd, x[j][i]));
            }
            squared = squared.plus(r[axis], r[axis]);
            for j in 0..=axis {
                scatter[axis][j] = scatter[axis][j].plus(weight * r[axis], r[j]);
            }
        }
        let distance = squared.sqrt();
        distances[i] = (Vector(simd, distances[i]) + distance).1;
        total = total.plus(weight, distance);
    }
    let lower = totals(&scatter);
    let scatter = std::array::from_fn(|i| std::array::from_fn(|j| lower[i.max(j)][i.min(j)]));
    Residuals { scatter, distance: total.sum() }
}
