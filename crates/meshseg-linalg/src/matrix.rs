use std::array::from_fn;

/// A small matrix of `R` rows and `C` columns, row by row.
pub type Matrix<const R: usize, const C: usize> = [[f64; C]; R];

/// The matrix with these entries on its diagonal and zeros elsewhere.
pub fn diagonal<const R: usize, const C: usize>(entries: [f64; R]) -> Matrix<R, C> {
    from_fn(|i| from_fn(|j| if i == j { entries[i] } else { 0.0 }))
}

/// Aᵀ.
#[inline]
pub fn transpose<const R: usize, const C: usize>(a: &Matrix<R, C>) -> Matrix<C, R> {
    from_fn(|i| from_fn(|j| a[j][i]))
}

/// A + B.
#[inline]
pub fn add<const R: usize, const C: usize>(a: &Matrix<R, C>, b: &Matrix<R, C>) -> Matrix<R, C> {
    from_fn(|i| from_fn(|j| a[i][j] + b[i][j]))
}

/// A − B.
#[inline]
pub fn subtract<const R: usize, const C: usize>(
    a: &Matrix<R, C>,
    b: &Matrix<R, C>,
) -> Matrix<R, C> {
    from_fn(|i| from_fn(|j| a[i][j] - b[i][j]))
}

/// A·B.
#[inline]
pub fn multiply<const R: usize, const N: usize, const C: usize>(
    a: &Matrix<R, N>,
    b: &Matrix<N, C>,
) -> Matrix<R, C> {
    from_fn(|i| from_fn(|j| (0..N).map(|k| a[i][k] * b[k][j]).sum()))
}

/// A·S·Aᵀ, for a symmetric S. The result is exactly symmetric.
pub fn sandwich<const R: usize, const N: usize>(
    a: &Matrix<R, N>,
    s: &Matrix<N, N>,
) -> Matrix<R, R> {
    let product = multiply(&multiply(a, s), &transpose(a));
    from_fn(|i| from_fn(|j| product[i.max(j)][i.min(j)]))
}
