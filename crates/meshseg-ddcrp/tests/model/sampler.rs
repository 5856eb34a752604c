use std::collections::HashMap;

use meshseg_ddcrp::{Evidence, Prior, Sampler};
use meshseg_linalg::diagonal;
use meshseg_mesh::{FaceGraph, Labeling, Surface};
use meshseg_synth::FigureSpec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::reference::{general_prior, random_poses, varying_log_likelihood};

/// A closed fan of four faces with a fifth on its rim, so links can form long cycles and trees.
const FAN: [[u32; 3]; 5] = [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1], [2, 1, 5]];
const SWEEPS: usize = 200_000;
/// Sampling error alone gives a total variation of about 0.012.
const TOLERANCE: f64 = 0.02;

#[derive(Default)]
struct Trial {
    second_subject: bool,
    weighted_links: bool,
    fixed_count: bool,
    varying_noise: bool,
    /// The default prior's form, sampled through the evidence that the default solve uses.
    known_noise: bool,
    /// Added to the power that Δ is raised to.
    distortion: f64,
}

impl Trial {
    /// The total variation between the chain's link frequencies and the enumerated posterior.
    fn distance_from_posterior(&self) -> f64 {
        let rng = &mut Pcg64::seed_from_u64(11);
        let mut parameters = general_prior(rng);
        if self.known_noise {
            (parameters.n0, parameters.s0) = (1e7, diagonal([0.2 * 1e7; 3]));
        }
        let precisions = if self.varying_noise { [0.3, 4.0, 1.0, 0.6, 2.5] } else { [1.0; 5] };
        let poses = random_poses(rng, &FAN, 1 + usize::from(self.second_subject), 2);
        let mut graph = FaceGraph::from_polygons(poses.polygons());
        if self.weighted_links {
            let links: Vec<_> =
                graph.links().map(|(a, b)| (a, b, 0.3 + f64::from(a + 2 * b) / 4.0)).collect();
            graph = FaceGraph::from_weighted_links(FAN.len(), &links).unwrap();
        }

        let mut posterior: Vec<(Vec<u32>, f64)> = vec![(Vec::new(), 1.0)];
        for face in 0..FAN.len() {
            let choices =
                || graph.weighted_neighbours(face).chain([(face as u32, parameters.alpha)]);
            let extend = |(links, mass): &(Vec<u32>, f64)| -> Vec<_> {
                choices()
                    .map(|(to, weight)| ([&links[..], &[to]].concat(), mass * weight))
                    .collect()
            };
            posterior = posterior.iter().flat_map(extend).collect();
        }
        for (links, mass) in &mut posterior {
            let pairs: Vec<(u32, u32)> = (0..).zip(links.iter().copied()).collect();
            let parts = FaceGraph::from_links(FAN.len(), &pairs).shells();
            let allowed = !self.fixed_count || parts.part_count() == 2;
            let likelihood = varying_log_likelihood(&parameters, &poses, &parts, &precisions).exp();
            *mass *= if allowed { likelihood } else { 0.0 };
        }
        let total: f64 = posterior.iter().map(|(_, mass)| mass).sum();

        let (surface, mut prior) =
            (Surface::from_graph(graph), Prior::given(&parameters, &poses).unwrap());
        if self.varying_noise {
            prior = prior.with_precisions(precisions.into()).unwrap();
        }
        let build = if self.known_noise { Evidence::with_known_noise } else { Evidence::exact };
        let evidence = build(&poses, &surface, &prior).unwrap();
        let mut sampler =
            Sampler::from_labels(&evidence, surface.graph(), parameters.alpha, &[0, 1, 1, 0, 0]);
        sampler.set_inverse_temperature(1.0 + self.distortion);
        if self.fixed_count {
            sampler.keep_part_count();
        }
        let mut visits: HashMap<Vec<u32>, f64> = HashMap::new();
        for _ in 0..SWEEPS {
            sampler.sweep(rng);
            *visits.entry(sampler.links().to_vec()).or_default() += 1.0 / SWEEPS as f64;
        }
        let excess = |(links, mass): &(Vec<u32>, f64)| {
            (mass / total - visits.get(links).unwrap_or(&0.0)).max(0.0)
        };
        posterior.iter().map(excess).sum()
    }

    #[track_caller]
    fn assert_exact(&self) {
        let distance = self.distance_from_posterior();
        assert!(distance < TOLERANCE, "total variation {distance}");
    }
}

#[test]
fn frequencies_match_the_posterior_of_one_subject() {
    Trial::default().assert_exact();
}

#[test]
fn frequencies_match_the_posterior_of_two_subjects() {
    Trial { second_subject: true, ..Trial::default() }.assert_exact();
}

#[test]
fn frequencies_match_the_posterior_with_weighted_links() {
    Trial { weighted_links: true, ..Trial::default() }.assert_exact();
}

#[test]
fn frequencies_match_the_posterior_at_a_fixed_count() {
    Trial { fixed_count: true, ..Trial::default() }.assert_exact();
}

#[test]
fn frequencies_match_the_posterior_when_the_noise_varies() {
    for known_noise in [false, true] {
        Trial { varying_noise: true, known_noise, ..Trial::default() }.assert_exact();
    }
}

#[test]
fn the_same_check_fails_when_delta_is_wrong() {
    for (second_subject, distortion) in [(false, 0.2), (true, -0.2)] {
        let distance =
            Trial { second_subject, distortion, ..Trial::default() }.distance_from_posterior();
        assert!(distance > TOLERANCE, "total variation {distance}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn sums_and_parts_stay_consistent(
        seed: u64, subjects in 1usize..3, moves in 1usize..12_000, power in 0.0..1.0, from_truth: bool,
    ) {
        let figure = FigureSpec { faces: 400, poses: 3, subjects, seed, ..FigureSpec::default() }.generate();
        let (surface, rng) = (Surface::new(&figure.poses), &mut Pcg64::seed_from_u64(seed));
        let faces = figure.poses.face_count() as u32;
        let precisions = (0..faces).map(|face| 0.25 * f64::from(1 + face % 7)).collect();
        let prior = Prior::even(&figure.poses, &surface, 1.0).unwrap().with_precisions(precisions).unwrap();
        let evidence = Evidence::exact(&figure.poses, &surface, &prior).unwrap();
        let start = if from_truth { figure.labels } else { Labeling::from_labels(&Vec::from_iter(0..faces)) };
        let mut sampler = Sampler::from_labels(&evidence, surface.graph(), 0.01, start.labels());
        // A warm chain makes every kind of move often.
        sampler.set_inverse_temperature(f64::powi(power, 4));
        (0..moves).for_each(|_| sampler.resample(rand::RngExt::random_range(rng, 0..faces), rng));
        sampler.assert_consistent();
    }
}
