//! Sums of products for regressing many columns y on one homogeneous point x = (x₀, x₁, x₂, 1).
//!
//! Kernels avoid closures and iterator adaptors around vector code: one that is not inlined
//! loses the instruction set chosen at run time.

use pulp::Simd;

use crate::simd::{LANES, Vector, dispatch, rows, rows_mut};
use crate::{Ldl, Matrix};

/// The entries of a symmetric 3×3 matrix, in the order that they are stored.
const PAIRS: [(usize, usize); 6] = [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)];

/// Which products of y with itself are summed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Squares {
    /// The total of all squares.
    Total,
    /// A 3×3 matrix for each pose. The columns are all poses' first coordinates, then their
    /// second, then their third, each run padded with zeros to a multiple of [`LANES`].
    PerPose,
}

/// The layout of records, sums and fits, and the kernels that work on them.
///
/// | slice | content |
/// |---|---|
/// | record | x (4), then y (`columns`) |
/// | sums | X·Xᵀ (16), X·Yᵀ (4 rows of `columns`), then the [`Squares`] |
/// | fit | coefficients (4 rows of `columns`), then for `PerPose` each (I + Sy\|x)⁻¹ |
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moments {
    columns: usize,
    squares: Squares,
}

impl Moments {
    /// A layout with room for `columns` values of y and their total square.
    pub fn total(columns: usize) -> Self {
        Self { columns: crate::padded(columns), squares: Squares::Total }
    }

    /// A layout with room for `poses` 3D points and the scatter matrix of each.
    pub fn per_pose(poses: usize) -> Self {
        Self { columns: 3 * crate::padded(poses), squares: Squares::PerPose }
    }

    /// The number of columns, padding included.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Which squares are kept.
    pub fn squares(&self) -> Squares {
        self.squares
    }

    /// The length of a record.
    pub fn record_len(&self) -> usize {
        4 + self.columns
    }

    /// The length of a set of sums.
    pub fn sums_len(&self) -> usize {
        match self.squares {
            Squares::Total => 16 + 4 * self.columns + LANES,
            Squares::PerPose => 16 + 6 * self.columns,
        }
    }

    /// The length of a fit.
    pub fn fit_len(&self) -> usize {
        match self.squares {
            Squares::Total => 4 * self.columns,
            Squares::PerPose => 6 * self.columns,
        }
    }

    /// X·Xᵀ. Its last entry is the total weight.
    #[inline]
    pub fn xx(sums: &[f64]) -> Matrix<4, 4> {
        std::array::from_fn(|i| std::array::from_fn(|j| sums[4 * i + j]))
    }

    /// Adds a record to the sums. A negative weight takes it out.
    #[inline]
    pub fn accumulate(self, sums: &mut [f64], record: &[f64], weight: f64) {
        dispatch!(accumulate(self, sums, record, weight))
    }

    /// The trace of Sy|x = Y·Yᵀ − Y·Xᵀ·Sxx⁻¹·X·Yᵀ. For [`Squares::Total`].
    #[inline]
    pub fn residual_trace(self, sums: &[f64], sxx: &Ldl<4>) -> f64 {
        dispatch!(residual_trace(self, sums, sxx))
    }

    /// The sum over poses of log |I + Sy|x|. For [`Squares::PerPose`].
    #[inline]
    pub fn residual_log_det(self, sums: &[f64], sxx: &Ldl<4>) -> f64 {
        dispatch!(residual_log_det(self, sums, sxx))
    }

    /// Writes the fit whose coefficients are Sxx⁻¹·X·Yᵀ.
    #[inline]
    pub fn fit(self, sums: &[f64], sxx: &Ldl<4>, fit: &mut [f64]) {
        dispatch!(solve(self, sums, sxx, fit))
    }

    /// A record's squared residual under a fit. For `PerPose`, each pose's residual r counts as
    /// rᵀ·(I + Sy|x)⁻¹·r.
    #[inline]
    pub fn squared_residual(self, fit: &[f64], record: &[f64]) -> f64 {
        dispatch!(squared_residual(self, fit, record))
    }

    /// Writes what a fit leaves of a record's y, and returns its squares. For [`Squares::Total`].
    #[inline]
    pub fn write_residual(self, fit: &[f64], record: &[f64], left: &mut [f64]) -> f64 {
        dispatch!(write_residual(self, fit, record, left))
    }
}

/// target += scale·source
#[inline]
pub fn add_scaled(target: &mut [f64], source: &[f64], scale: f64) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, target: &mut [f64], source: &[f64], scale: f64) {
        let length = source.len() / S::F64_LANES;
        let ([target], [source]) = (rows_mut::<S, 1>(target, length), rows::<S, 1>(source, length));
        for i in 0..length {
            Vector::add_product(
                &mut target[i],
                Vector::splat(simd, scale),
                Vector(simd, source[i]),
            );
        }
    }
    dispatch!(kernel(target, source, scale))
}

/// target = a + scale·b
#[inline]
pub fn combine(target: &mut [f64], a: &[f64], b: &[f64], scale: f64) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, target: &mut [f64], a: &[f64], b: &[f64], scale: f64) {
        let length = a.len() / S::F64_LANES;
        let [target] = rows_mut::<S, 1>(target, length);
        let ([a], [b]) = (rows::<S, 1>(a, length), rows::<S, 1>(b, length));
        for i in 0..length {
            target[i] = Vector(simd, a[i]).plus(Vector::splat(simd, scale), Vector(simd, b[i])).1;
        }
    }
    dispatch!(kernel(target, a, b, scale))
}

#[inline(always)]
fn accumulate<S: Simd>(simd: S, layout: Moments, sums: &mut [f64], record: &[f64], weight: f64) {
    let (x, y) = record.split_at(4);
    let weighted = Vector::splat4(simd, [x[0] * weight, x[1] * weight, x[2] * weight, weight]);
    let (xx, rest) = sums.split_at_mut(16);
    let (xy, yy) = rest.split_at_mut(4 * layout.columns);
    for (target, source, columns) in [(xx, x, 4), (xy, y, layout.columns)] {
        let length = columns / S::F64_LANES;
        let (target, [source]) = (rows_mut::<S, 4>(target, length), rows::<S, 1>(source, length));
        for i in 0..length {
            for j in 0..4 {
                Vector::add_product(&mut target[j][i], weighted[j], Vector(simd, source[i]));
            }
        }
    }
    match layout.squares {
        Squares::Total => {
            let mut total = Vector::splat(simd, 0.0);
            for &value in rows::<S, 1>(y, layout.columns / S::F64_LANES)[0] {
                total = total.plus(Vector(simd, value), Vector(simd, value));
            }
            Vector::add_product(&mut rows_mut::<S, 1>(yy, 1)[0][0], weighted[3], total);
        }
        Squares::PerPose => {
            let length = layout.columns / 3 / S::F64_LANES;
            let (yy, y) = (rows_mut::<S, 6>(yy, length), rows::<S, 3>(y, length));
            for i in 0..length {
                for entry in 0..6 {
                    let (a, b) = PAIRS[entry];
                    let scaled = weighted[3] * Vector(simd, y[a][i]);
                    Vector::add_product(&mut yy[entry][i], scaled, Vector(simd, y[b][i]));
                }
            }
        }
    }
}

/// L⁻¹ times one register of each row of X·Yᵀ.
#[inline(always)]
fn forward<S: Simd>(simd: S, sxx: &Ldl<4>, xy: &[&[S::f64s]; 4], i: usize) -> [Vector<S>; 4] {
    let mut z = [Vector::splat(simd, 0.0); 4];
    for row in 0..4 {
        z[row] = Vector(simd, xy[row][i]);
        for column in 0..row {
            z[row] = z[row].minus(Vector::splat(simd, sxx.lower[row][column]), z[column]);
        }
    }
    z
}

#[inline(always)]
fn residual_trace<S: Simd>(simd: S, layout: Moments, sums: &[f64], sxx: &Ldl<4>) -> f64 {
    let length = layout.columns / S::F64_LANES;
    let (xy, yy) = sums[16..].split_at(4 * layout.columns);
    let xy = rows::<S, 4>(xy, length);
    let mut explained = [Vector::splat(simd, 0.0); 4];
    for i in 0..length {
        let z = forward(simd, sxx, &xy, i);
        for row in 0..4 {
            explained[row] = explained[row].plus(z[row], z[row]);
        }
    }
    let mut left = Vector(simd, rows::<S, 1>(yy, 1)[0][0]);
    for row in 0..4 {
        left = left.minus(explained[row], Vector::splat(simd, sxx.inverse_pivots[row]));
    }
    left.sum().max(0.0)
}

/// I + Sy|x as L·D·Lᵀ, for one register of poses.
struct Scatter<S: Simd> {
    /// D − I, kept apart from the I so that a tiny scatter is not rounded away.
    excess: [Vector<S>; 3],
    /// L₁₀, L₂₀, L₂₁.
    lower: [Vector<S>; 3],
}

#[inline(always)]
fn scatter<S: Simd>(simd: S, layout: Moments, sums: &[f64], sxx: &Ldl<4>, i: usize) -> Scatter<S> {
    let length = layout.columns / 3 / S::F64_LANES;
    let (xy, yy) = sums[16..].split_at(4 * layout.columns);
    let (xy, yy) = (rows::<S, 4>(xy, 3 * length), rows::<S, 6>(yy, length));
    let z = [
        forward(simd, sxx, &xy, i),
        forward(simd, sxx, &xy, length + i),
        forward(simd, sxx, &xy, 2 * length + i),
    ];
    let one = Vector::splat(simd, 1.0);
    let inverse_pivots = Vector::splat4(simd, sxx.inverse_pivots);
    let mut s = [one; 6];
    for entry in 0..6 {
        let (a, b) = PAIRS[entry];
        s[entry] = Vector(simd, yy[entry][i]);
        for row in 0..4 {
            s[entry] = s[entry].minus(z[a][row] * inverse_pivots[row], z[b][row]);
        }
    }
    let first = s[0].at_least_zero();
    let inverse = one / (one + first);
    let (l10, l20) = (s[1] * inverse, s[3] * inverse);
    let second = s[2].minus(l10, s[1]).at_least_zero();
    let s21 = s[4].minus(l20, s[1]);
    let l21 = s21 / (one + second);
    let third = s[5].minus(l20, s[3]).minus(l21, s21).at_least_zero();
    Scatter { excess: [first, second, third], lower: [l10, l20, l21] }
}

/// (1 + a)(1 + b) − 1
#[inline(always)]
fn compound<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    (a + b).plus(a, b)
}

#[inline(always)]
fn residual_log_det<S: Simd>(simd: S, layout: Moments, sums: &[f64], sxx: &Ldl<4>) -> f64 {
    // Determinants are multiplied, and a logarithm is taken only before they could overflow.
    const LARGEST: f64 = 1e70;
    let mut logs = 0.0;
    let mut product = Vector::splat(simd, 0.0);
    for i in 0..layout.columns / 3 / S::F64_LANES {
        let [a, b, c] = scatter(simd, layout, sums, sxx, i).excess;
        product = compound(product, compound(compound(a, b), c));
        if product.sum() > LARGEST {
            logs += product.lanes().iter().map(|excess| excess.ln_1p()).sum::<f64>();
            product = Vector::splat(simd, 0.0);
        }
    }
    let excess = product.lanes().into_iter().fold(0.0, |a, b| a + b + a * b);
    logs + if excess > 1.0 { (1.0 + excess).ln() } else { excess.ln_1p() }
}

#[inline(always)]
fn solve<S: Simd>(simd: S, layout: Moments, sums: &[f64], sxx: &Ldl<4>, fit: &mut [f64]) {
    let length = layout.columns / S::F64_LANES;
    let xy = rows::<S, 4>(&sums[16..], length);
    let (coefficients, noise) = fit.split_at_mut(4 * layout.columns);
    let coefficients = rows_mut::<S, 4>(coefficients, length);
    for i in 0..length {
        let mut z = forward(simd, sxx, &xy, i);
        for row in (0..4).rev() {
            z[row] = z[row] * Vector::splat(simd, sxx.inverse_pivots[row]);
            for below in row + 1..4 {
                z[row] = z[row].minus(Vector::splat(simd, sxx.lower[below][row]), z[below]);
            }
            coefficients[row][i] = z[row].1;
        }
    }
    if layout.squares == Squares::PerPose {
        // The inverse is kept factored: D⁻¹ in three rows, then L in three.
        let noise = rows_mut::<S, 6>(noise, length / 3);
        let one = Vector::splat(simd, 1.0);
        for i in 0..length / 3 {
            let Scatter { excess, lower } = scatter(simd, layout, sums, sxx, i);
            for axis in 0..3 {
                noise[axis][i] = (one / (one + excess[axis])).1;
                noise[3 + axis][i] = lower[axis].1;
            }
        }
    }
}

#[inline(always)]
fn residual<S: Simd>(
    x: &[Vector<S>; 4],
    y: &[S::f64s],
    coefficients: &[&[S::f64s]; 4],
    i: usize,
) -> Vector<S> {
    let simd = x[0].0;
    let mut residual = Vector(simd, y[i]) - Vector(simd, coefficients[3][i]);
    for row in 0..3 {
        residual = residual.minus(x[row], Vector(simd, coefficients[row][i]));
    }
    residual
}

#[inline(always)]
fn write_residual<S: Simd>(
    simd: S,
    layout: Moments,
    fit: &[f64],
    record: &[f64],
    left: &mut [f64],
) -> f64 {
    let length = layout.columns / S::F64_LANES;
    let (x, y) = record.split_at(4);
    let (x, [y]) = (Vector::splat4(simd, [x[0], x[1], x[2], 1.0]), rows::<S, 1>(y, length));
    let (coefficients, [left]) = (rows::<S, 4>(fit, length), rows_mut::<S, 1>(left, length));
    let mut total = Vector::splat(simd, 0.0);
    for i in 0..length {
        let r = residual(&x, y, &coefficients, i);
        (left[i], total) = (r.1, total.plus(r, r));
    }
    total.sum()
}

#[inline(always)]
fn squared_residual<S: Simd>(simd: S, layout: Moments, fit: &[f64], record: &[f64]) -> f64 {
    let length = layout.columns / S::F64_LANES;
    let (x, y) = record.split_at(4);
    let (x, [y]) = (Vector::splat4(simd, [x[0], x[1], x[2], 1.0]), rows::<S, 1>(y, length));
    let coefficients = rows::<S, 4>(fit, length);
    let mut total = Vector::splat(simd, 0.0);
    if layout.squares == Squares::Total {
        for i in 0..length {
            let r = residual(&x, y, &coefficients, i);
            total = total.plus(r, r);
        }
        return total.sum();
    }
    let run = length / 3;
    let noise = rows::<S, 6>(&fit[4 * layout.columns..], run);
    for i in 0..run {
        let mut r = [total; 3];
        for axis in 0..3 {
            r[axis] = residual(&x, y, &coefficients, axis * run + i);
            for earlier in 0..axis {
                r[axis] = r[axis].minus(Vector(simd, noise[2 + axis + earlier][i]), r[earlier]);
            }
            total = total.plus(r[axis] * Vector(simd, noise[axis][i]), r[axis]);
        }
    }
    total.sum()
}
