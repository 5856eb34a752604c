//! From exact positions to the frames of one subject.

use glam::DVec3;
use meshseg_mesh::{Bounds, Frame};
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

pub fn assert_amount(name: &str, value: f64) {
    assert!(value.is_finite() && value >= 0.0, "{name} must be finite and at least 0, not {value}");
}

/// A vector of standard normal coordinates.
pub fn gaussian(rng: &mut impl Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| rng.sample(StandardNormal)))
}

pub fn single_precision(points: impl Iterator<Item = DVec3>) -> Frame {
    Frame::F32(points.map(|point| point.as_vec3().to_array()).collect())
}

/// The reference, then each pose with Gaussian `noise`, which is a share of the diagonal.
pub fn noisy_frames<Points: Iterator<Item = DVec3>>(
    reference: &[DVec3],
    poses: usize,
    posed: impl Fn(usize) -> Points + Sync,
    noise: f64,
    rng: &mut impl Rng,
) -> Vec<Frame> {
    assert_amount("noise", noise);
    let deviation = noise * Bounds::around(reference.iter().copied()).diagonal();
    // A stream for each frame keeps the noise the same however the threads share the frames.
    let seeds: Vec<u64> = (0..poses).map(|_| rng.random()).collect();
    let mut frames = vec![single_precision(reference.iter().copied())];
    frames.par_extend(seeds.into_par_iter().enumerate().map(|(pose, seed)| {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        single_precision(posed(pose).map(|point| point + deviation * gaussian(&mut rng)))
    }));
    frames
}
