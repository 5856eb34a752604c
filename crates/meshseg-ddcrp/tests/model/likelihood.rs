use meshseg_ddcrp::{
    Evidence, ModelError, Motions, Prediction, Prior, PriorParameters, Sampler, apply,
};
use meshseg_mesh::{Labeling, PoseSet, Surface};
use meshseg_synth::FigureSpec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::reference::{
    general_prior, log_likelihood, random_poses, strip, varying_log_likelihood,
};

/// The log-likelihood from running sums, and from residuals.
fn both_routes(poses: &PoseSet, surface: &Surface, prior: &Prior, labeling: &Labeling) -> [f64; 2] {
    let evidence = Evidence::exact(poses, surface, prior).unwrap();
    let sampler = Sampler::from_labels(&evidence, surface.graph(), 1.0, labeling.labels());
    let motions = Motions::new(poses, prior, labeling, surface.weights()).unwrap();
    [evidence.log_likelihood(sampler.score()), motions.log_likelihood()]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn marginal_likelihood_is_the_chain_of_predictive_densities(
        seed: u64, faces in 1u32..40, part_size in 1u32..40, subjects in 1usize..4, poses in 1usize..11,
    ) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let (parameters, poses) = (general_prior(rng), random_poses(rng, &strip(faces), subjects, poses));
        let labeling = Labeling::from_labels(&(0..faces).map(|face| face / part_size).collect::<Vec<_>>());
        let expected = log_likelihood(&parameters, &poses, &labeling);
        let prior = Prior::given(&parameters, &poses).unwrap();
        for found in both_routes(&poses, &Surface::new(&poses), &prior, &labeling) {
            prop_assert!((found - expected).abs() < 1e-7, "{found} against {expected}");
        }
        let precisions = Vec::from_iter((0..faces).map(|_| rng.random_range(-3.0..3.0f64).exp()));
        let expected = varying_log_likelihood(&parameters, &poses, &labeling, &precisions);
        let prior = prior.with_precisions(precisions).unwrap();
        for found in both_routes(&poses, &Surface::new(&poses), &prior, &labeling) {
            prop_assert!((found - expected).abs() < 1e-6, "{found} against {expected}");
        }
    }
}

#[test]
fn a_face_of_weight_two_counts_as_two_faces() {
    let rng = &mut Pcg64::seed_from_u64(3);
    let (parameters, poses) = (general_prior(rng), random_poses(rng, &strip(9), 1, 2));
    let twice = poses.polygons().iter().chain(poses.polygons().iter().take(4)).collect();
    let twice = PoseSet::new(twice, poses.frames().to_vec()).unwrap();
    let expected = log_likelihood(&parameters, &twice, &Labeling::from_labels(&[0; 13]));
    let surface = Surface::new(&poses)
        .with_weights((0..9).map(|face| if face < 4 { 2.0 } else { 1.0 }).collect());
    let prior = Prior::given(&parameters, &poses).unwrap();
    for found in both_routes(&poses, &surface, &prior, &Labeling::from_labels(&[0; 9])) {
        assert!((found - expected).abs() < 1e-8);
    }
}

#[test]
fn both_routes_agree_under_the_default_prior() {
    let figure = FigureSpec { subjects: 2, ..FigureSpec::default() }.generate();
    let surface = Surface::new(&figure.poses);
    let prior = Prior::scaled(&figure.poses, &surface, 1.0).unwrap();
    let [sums, residuals] = both_routes(&figure.poses, &surface, &prior, &figure.labels);
    assert!((sums - residuals).abs() < 1e-4, "{sums} against {residuals}");
}

#[test]
fn improper_priors_are_refused() {
    let good = general_prior(&mut Pcg64::seed_from_u64(0));
    let (mut indefinite, mut lopsided) = (good.clone(), good.clone());
    indefinite.s0[2][2] = -1.0;
    lopsided.k[0][3] += 0.5;
    assert_eq!(indefinite.validate(), Err(ModelError::NotPositiveDefinite("S0")));
    assert_eq!(lopsided.validate(), Err(ModelError::NotPositiveDefinite("K")));
    assert!(PriorParameters { n0: 2.0, ..good.clone() }.validate().is_err());
    assert!(PriorParameters { alpha: 0.0, ..good }.validate().is_err());
}

/// The log-likelihood of some labels under the search's scorer, which takes the noise as known.
fn fast_route(poses: &PoseSet, prior: &Prior, labeling: &Labeling) -> f64 {
    let surface = Surface::new(poses);
    let evidence = Evidence::with_known_noise(poses, &surface, prior).unwrap();
    let sampler = Sampler::from_labels(&evidence, surface.graph(), 1.0, labeling.labels());
    evidence.log_likelihood(sampler.score())
}

#[test]
fn the_fast_scorer_and_its_principal_poses_follow_the_exact_evidence() {
    // Few poses are kept as they are, and only n0 being finite parts the two. Many are cut down.
    for (poses, animated, subjects, tolerance) in
        [(5, false, 2, 1e-3), (60, true, 1, 0.01), (60, false, 1, 0.05)]
    {
        let figure = FigureSpec { poses, animated, subjects, ..FigureSpec::default() }.generate();
        let surface = Surface::new(&figure.poses);
        let prior = Prior::scaled(&figure.poses, &surface, 1.0).unwrap();
        let fine = Labeling::from_labels(&surface.graph().patches(0, |_| 100, |_, _| true).0);
        let [exact, fast] = [true, false].map(|exact| {
            let [truth, patches] = [&figure.labels, &fine].map(|labeling| match exact {
                true => both_routes(&figure.poses, &surface, &prior, labeling)[1],
                false => fast_route(&figure.poses, &prior, labeling),
            });
            truth - patches
        });
        assert!((fast / exact - 1.0).abs() < tolerance, "{poses} poses: {fast} against {exact}");
    }
}

#[test]
fn labels_priors_and_surfaces_of_other_poses_are_refused() {
    let rng = &mut Pcg64::seed_from_u64(4);
    let parameters = general_prior(rng);
    let [poses, smaller, resting, longer] = [(9, 2), (5, 2), (9, 0), (9, 3)]
        .map(|(faces, poses)| random_poses(rng, &strip(faces), 1, poses));
    let (prior, surface) = (Prior::given(&parameters, &poses).unwrap(), Surface::new(&poses));
    let labels = |faces: usize| Labeling::from_labels(&vec![0; faces]);
    for (labeling, weights) in
        [(labels(8), None), (labels(10), None), (labels(9), Some(&[1.0; 4][..]))]
    {
        assert!(matches!(
            Motions::new(&poses, &prior, &labeling, weights),
            Err(ModelError::Mesh(_))
        ));
        assert!(matches!(Prediction::new(&poses, &labeling, weights), Err(ModelError::Mesh(_))));
    }
    let at_rest = Prior::given(&parameters, &resting).unwrap();
    assert_eq!(Evidence::exact(&resting, &surface, &at_rest).err(), Some(ModelError::NoPoses));
    assert_eq!(Evidence::exact(&longer, &surface, &prior).err(), Some(ModelError::OtherPoses));
    assert!(matches!(Evidence::exact(&smaller, &surface, &prior), Err(ModelError::Mesh(_))));
}

#[test]
fn a_faces_error_is_a_length() {
    let figure = FigureSpec { faces: 300, poses: 1, ..FigureSpec::default() }.generate();
    let poses = &figure.poses;
    let prior = Prior::scaled(poses, &Surface::new(poses), 1.0).unwrap();
    let motions = Motions::new(poses, &prior, &figure.labels, None).unwrap();
    for (face, corners) in poses.polygons().iter().enumerate() {
        let map = motions.posterior(1, figure.labels.labels()[face] as usize).mean();
        let [rest, real] = [0, 1].map(|frame| poses.frames()[frame].centroid(corners));
        assert!((apply(&map, rest).distance(real) - motions.face_error()[face]).abs() < 1e-9);
    }
}
