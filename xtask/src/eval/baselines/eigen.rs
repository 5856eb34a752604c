//! Leading eigenvectors by subspace iteration, which also finds repeated eigenvalues.

use anyhow::{Result, anyhow};
use faer::{Mat, Side};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// The `count` leading eigenvectors of a positive semi-definite operator, largest first.
pub fn leading_eigenvectors(
    size: usize,
    count: usize,
    steps: usize,
    apply: impl Fn(Mat<f64>) -> Mat<f64>,
) -> Result<Mat<f64>> {
    // Spare vectors speed up the convergence of the last wanted ones.
    let width = (count + count / 2 + 2).min(size);
    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let mut basis = Mat::from_fn(size, width, |_, _| rng.random::<f64>() - 0.5);
    for _ in 0..steps {
        basis = apply(basis).qr().compute_thin_Q();
    }
    let projected = basis.transpose() * apply(basis.clone());
    let eigen = projected.self_adjoint_eigen(Side::Lower).map_err(|fault| anyhow!("{fault:?}"))?;
    Ok(basis * eigen.U().reverse_cols().subcols(0, count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_largest_axes_of_a_diagonal_matrix() -> Result<()> {
        let matrix = Mat::from_fn(30, 30, |i, j| if i == j { 0.5f64.powi(i as i32) } else { 0.0 });
        let vectors = leading_eigenvectors(30, 4, 8, |basis| &matrix * basis)?;
        assert!((0..4).all(|axis| (vectors[(axis, axis)].abs() - 1.0).abs() < 1e-9));
        Ok(())
    }
}
