//! Each kernel against a plain reference built on faer.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use meshseg_linalg::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-8 * (1.0 + a.abs().max(b.abs()))
}

fn dense<const R: usize, const C: usize>(matrix: &Matrix<R, C>) -> Mat<f64> {
    Mat::from_fn(R, C, |i, j| matrix[i][j])
}

fn inverse(matrix: &Mat<f64>) -> Mat<f64> {
    matrix.llt(Side::Lower).unwrap().inverse()
}

/// Weighted records, and the regression on them worked out densely.
struct Regression {
    records: Vec<Vec<f64>>,
    sums: Vec<f64>,
    sxx: Ldl<4>,
    scatter: Mat<f64>,
    coefficients: Mat<f64>,
}

fn regression(layout: Moments, values: &[f64], scale: f64) -> Regression {
    let mut records: Vec<Vec<f64>> =
        values.chunks_exact(layout.record_len()).take(12).map(<[f64]>::to_vec).collect();
    let weights: Vec<f64> = records.iter().map(|record| record[3].abs() + 0.1).collect();
    let mut sums = vec![0.0; layout.sums_len()];
    for (record, &weight) in records.iter_mut().zip(&weights) {
        record[3] = 1.0;
        record[4..].iter_mut().for_each(|y| *y *= scale);
        layout.accumulate(&mut sums, record, weight);
    }
    let rows = |first: usize, count: usize| {
        Mat::from_fn(count, records.len(), |i, n| records[n][first + i] * weights[n].sqrt())
    };
    let (x, y) = (rows(0, 4), rows(4, layout.columns()));
    let ridge = diagonal([0.3; 4]);
    let coefficients = &y * x.transpose() * inverse(&(&x * x.transpose() + dense(&ridge)));
    let scatter = &y * y.transpose() - &coefficients * &x * y.transpose();
    let sxx = Ldl::clamped(&add(&Moments::xx(&sums), &ridge));
    Regression { records, sums, sxx, scatter, coefficients }
}

impl Regression {
    fn first_residual(&self) -> Mat<f64> {
        let column = |values: &[f64]| Mat::from_fn(values.len(), 1, |i, _| values[i]);
        column(&self.records[0][4..]) - &self.coefficients * column(&self.records[0][..4])
    }

    fn first_squared_residual(&self, layout: Moments) -> f64 {
        let mut fit = vec![0.0; layout.fit_len()];
        layout.fit(&self.sums, &self.sxx, &mut fit);
        layout.squared_residual(&fit, &self.records[0])
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn factorisation_matches_faer(a in any::<[[i8; 6]; 4]>(), b in any::<[i8; 4]>()) {
        let a = a.map(|row| row.map(|v| f64::from(v) / 50.0));
        let matrix = add(&multiply(&a, &transpose(&a)), &diagonal([0.01; 4]));
        let factor = Ldl::new(&matrix).unwrap();
        prop_assert!(close(factor.log_det(), dense(&matrix).determinant().ln()));
        let expected = inverse(&dense(&matrix)) * dense(&b.map(|v| [f64::from(v)]));
        let (solved, white) = (factor.solve(b.map(f64::from)), sandwich(&factor.inverse_root(), &matrix));
        prop_assert!((0..4).all(|i| close(solved[i], expected[(i, 0)])));
        prop_assert!((dense(&white) - Mat::<f64>::identity(4, 4)).norm_max() < 1e-9);
        let root = dense(&factor.root());
        prop_assert!((&root * root.transpose() - dense(&matrix)).norm_max() < 1e-9);
    }

    #[test]
    fn total_kernels_match(columns in 1usize..40, values in vec(-1.0..1.0, 600)) {
        let layout = Moments::total(columns);
        let case = regression(layout, &values, 3.0);
        let trace: f64 = (0..layout.columns()).map(|i| case.scatter[(i, i)]).sum();
        prop_assert!(close(layout.residual_trace(&case.sums, &case.sxx), trace));
        prop_assert!(close(case.first_squared_residual(layout), case.first_residual().squared_norm_l2()));
    }

    #[test]
    fn per_pose_kernels_match(poses in 1usize..30, power in -1..13, values in vec(-1.0..1.0, 1200)) {
        let layout = Moments::per_pose(poses);
        let case = regression(layout, &values, 10f64.powi(power));
        let (run, residual) = (layout.columns() / 3, case.first_residual());
        let (mut log_det, mut squared) = (0.0, 0.0);
        for pose in 0..run {
            let at = |axis: usize| axis * run + pose;
            let scatter: Matrix<3, 3> =
                std::array::from_fn(|i| std::array::from_fn(|j| case.scatter[(at(i), at(j))]));
            let scale = dense(&scatter) + Mat::<f64>::identity(3, 3);
            prop_assert!(close(log_det_identity_plus(&scatter), scale.determinant().ln()));
            log_det += scale.determinant().ln();
            let r = Mat::from_fn(3, 1, |i, _| residual[(at(i), 0)]);
            squared += (r.transpose() * inverse(&scale) * &r)[(0, 0)];
        }
        prop_assert!(close(layout.residual_log_det(&case.sums, &case.sxx), log_det));
        prop_assert!(close(case.first_squared_residual(layout), squared));
    }

    #[test]
    fn scaled_sums_match(a in vec(-9.0..9.0, 20), b in vec(-9.0..9.0, 20), scale in -2.0..2.0) {
        let (mut added, mut combined) = (a.clone(), vec![0.0; 20]);
        add_scaled(&mut added, &b, scale);
        combine(&mut combined, &a, &b, scale);
        prop_assert!((0..20).all(|i| close(added[i], a[i] + scale * b[i])));
        prop_assert_eq!(added, combined);
    }

    #[test]
    fn cloud_kernels_match(
        points in vec(-1.0..1.0, 36), targets in vec(-1.0..1.0, 36), weights in vec(0.0..2.0, 12),
        map in any::<[[i8; 4]; 3]>(),
    ) {
        let (cloud, map) = (Cloud { points: &points, weights: &weights }, map.map(|row| row.map(f64::from)));
        let x = Mat::from_fn(4, 12, |i, n| if i < 3 { points[12 * i + n] } else { 1.0 });
        let y = Mat::from_fn(3, 12, |i, n| targets[12 * i + n]);
        let w = Mat::from_fn(12, 12, |i, j| if i == j { weights[i] } else { 0.0 });
        prop_assert!((dense(&cloud.products(&targets)) - &y * &w * x.transpose()).norm_max() < 1e-9);
        let (r, mut distances) = (&y - dense(&map) * &x, [1.0; 12]);
        let found = cloud.residuals(&targets, &map, &mut distances);
        prop_assert!((dense(&found.scatter) - &r * &w * r.transpose()).norm_max() < 1e-7);
        prop_assert!((0..12).all(|n| close(distances[n], 1.0 + r.col(n).norm_l2())));
        prop_assert!(close(found.distance, (0..12).map(|n| weights[n] * r.col(n).norm_l2()).sum()));
    }

    #[test]
    fn gamma_ratio_follows_the_recurrence(power in 0.2..14.0f64, steps in 0u32..200) {
        let a = 10f64.powf(power);
        let step = |i: u32| { let z = a + f64::from(i); (z * (z - 0.5) * (z - 1.0)).ln() };
        prop_assert!(close(ln_gamma3_ratio(a, steps.into()), (0..steps).map(step).sum()));
    }
}

#[test]
fn tiny_scatter_is_not_rounded_away() {
    assert!((log_det_identity_plus(&diagonal([1e-20; 3])) / 3e-20 - 1.0).abs() < 1e-12);
}

#[test]
fn only_positive_definite_matrices_factor() {
    for matrix in
        [[[1.0, 2.0], [2.0, 1.0]], [[1.0, 1.0], [1.0, 1.0]], [[f64::NAN, 0.0], [0.0, 1.0]]]
    {
        assert!(Ldl::new(&matrix).is_none());
    }
}

#[test]
fn gamma_has_its_known_value() {
    // Γ₃(2) = π^(3/2) · Γ(2) · Γ(3/2) · Γ(1) = π² / 2
    assert!(close(ln_gamma3(2.0), (std::f64::consts::PI.powi(2) / 2.0).ln()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_written_residual_matches_faer(values in vec(-1.0..1.0f64, 12 * 16)) {
        let layout = Moments::total(12);
        let (problem, mut fit) = (regression(layout, &values, 1.0), vec![0.0; layout.fit_len()]);
        layout.fit(&problem.sums, &problem.sxx, &mut fit);
        let (mut left, expected) = ([0.0; 12], problem.first_residual());
        prop_assert!(close(layout.write_residual(&fit, &problem.records[0], &mut left), expected.squared_norm_l2()));
        prop_assert!((0..12).all(|i| close(left[i], expected[(i, 0)])));
    }

    #[test]
    fn a_blend_leaves_what_it_says_and_with_all_choices_the_least(
        values in vec(-1.0..1.0f64, 12 * MOST_CHOICES), count in 1..=MOST_CHOICES, most in 1..=MOST_CHOICES, convex: bool,
    ) {
        let residuals: Vec<&[f64]> = values.chunks(12).take(count).collect();
        let Blend { weights, squares } = ResidualProducts::new(&residuals).blend(0, most, convex);
        let all = Mat::from_fn(12, count, |i, j| residuals[j][i]);
        prop_assert!(close(squares, (&all * Mat::from_fn(count, 1, |j, _| weights[j])).squared_norm_l2()));
        prop_assert!(close(weights.iter().sum(), 1.0) && weights.iter().filter(|w| **w != 0.0).count() <= most);
        prop_assert!(!convex || weights.iter().all(|weight| *weight >= 0.0));
        let least = 1.0 / inverse(&(all.transpose() * &all)).sum();
        prop_assert!(convex || most < count || close(squares, least));
    }
}
