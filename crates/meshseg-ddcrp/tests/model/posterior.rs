use std::f64::consts::PI;

use faer::{Mat, Scale};
use meshseg_ddcrp::{MotionPosterior, Motions, Prior};
use meshseg_mesh::Labeling;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::reference::{Belief, dense, general_prior, inverse, random_poses, strip};

const DRAWS: usize = 40_000;

fn posterior_and_belief() -> (MotionPosterior, Belief) {
    let rng = &mut Pcg64::seed_from_u64(5);
    let (parameters, poses) = (general_prior(rng), random_poses(rng, &strip(12), 2, 2));
    let prior = Prior::given(&parameters, &poses).unwrap();
    let motions = Motions::new(&poses, &prior, &Labeling::from_labels(&[0; 12]), None).unwrap();
    (motions.posterior(3, 0), Belief::after(&parameters, &poses, 1, 3, &Vec::from_iter(0..12)))
}

#[test]
fn posterior_is_the_result_of_updating_face_by_face() {
    let (posterior, belief) = posterior_and_belief();
    assert!((posterior.dof() - belief.dof).abs() < 1e-12);
    assert!((dense(&posterior.mean()) - belief.mean).norm_max() < 1e-10);
    assert!((dense(&posterior.precision()) - belief.precision).norm_max() < 1e-10);
    assert!((dense(&posterior.scale()) - belief.scale).norm_max() < 1e-10);
}

#[test]
fn draws_have_the_posterior_moments() {
    let ((posterior, belief), rng) = (posterior_and_belief(), &mut Pcg64::seed_from_u64(6));
    let share = Scale(1.0 / DRAWS as f64);
    let (mut offsets, mut covariance, mut spread) =
        (Mat::zeros(3, 4), Mat::zeros(3, 3), Mat::zeros(12, 12));
    for draw in (0..DRAWS).map(|_| posterior.draw(rng)) {
        let offset = dense(&draw.map) - &belief.mean;
        let flat = Mat::from_fn(12, 1, |i, _| offset[(i / 4, i % 4)]);
        spread += share * &flat * flat.transpose();
        offsets += share * offset;
        covariance += share * dense(&draw.covariance);
    }
    let expected_covariance = Scale(1.0 / (belief.dof - 4.0)) * &belief.scale;
    let expected_spread = expected_covariance.kron(inverse(&belief.precision));
    assert!(offsets.norm_max() < 0.02 * expected_spread.norm_max().sqrt());
    assert!((covariance - &expected_covariance).norm_max() < 0.01 * expected_covariance.norm_max());
    assert!((spread - &expected_spread).norm_max() < 0.03 * expected_spread.norm_max());
}

#[test]
fn matrix_t_density_is_the_integral_over_the_covariance() {
    let ((posterior, belief), rng) = (posterior_and_belief(), &mut Pcg64::seed_from_u64(7));
    for map in [posterior.mean(), posterior.draw(rng).map, posterior.draw(rng).map] {
        let offset = dense(&map) - &belief.mean;
        let spread = &offset * &belief.precision * offset.transpose();
        let matrix_normal = |covariance: Mat<f64>| {
            let exponent = (inverse(&covariance) * &spread).diagonal().column_vector().sum();
            (-exponent / 2.0).exp() * belief.precision.determinant().powf(1.5)
                / (covariance.determinant().powi(2) * (2.0 * PI).powi(6))
        };
        let total: f64 =
            (0..DRAWS / 2).map(|_| matrix_normal(dense(&posterior.draw(rng).covariance))).sum();
        let (integral, found) = ((total / (DRAWS / 2) as f64).ln(), posterior.log_density(&map));
        assert!((integral - found).abs() < 0.05, "{found} against {integral}");
    }
}
