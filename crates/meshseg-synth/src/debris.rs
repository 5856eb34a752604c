//! A stack of boxes that bursts.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, dvec3};
use meshseg_mesh::PoseSet;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::frames::{gaussian, noisy_frames};
use crate::{KnownParts, cube};

/// The standard deviations, along each axis, of a flying box's whole way and whole turn.
const TRAVEL: f64 = 3.0;
const SPIN_RADIANS: f64 = 3.0;

/// Rigid cubes of 12 triangles, stacked from the bottom up on a unit grid, that fly apart and tumble.
/// Each is a part, except that the still ones are one part together. Equal specs give equal figures,
/// on any number of threads.
#[derive(Debug, Clone)]
pub struct DebrisSpec {
    /// The number of boxes.
    pub pieces: usize,
    /// How many of them, the first, never move.
    pub still: usize,
    /// How many, the next, only tip over one of their lower corners, so they stay by their
    /// neighbours. Boxes may pass through each other.
    pub toppling: usize,
    /// The space between boxes in the reference, below 1. At 0 they touch exactly.
    pub gap: f64,
    /// The number of poses, besides the reference, at even steps of time.
    pub poses: usize,
    /// The standard deviation of the noise on the poses, as a share of the diagonal.
    pub noise: f64,
    /// Chooses the motions and the noise.
    pub seed: u64,
}

impl Default for DebrisSpec {
    fn default() -> Self {
        Self { pieces: 200, still: 0, toppling: 0, gap: 0.1, poses: 24, noise: 0.0, seed: 0 }
    }
}

/// A steady motion, from the reference to the last pose.
#[derive(Default)]
struct Flight {
    pivot: DVec3,
    turn: DVec3,
    travel: DVec3,
}

impl DebrisSpec {
    /// Builds the boxes.
    ///
    /// # Panics
    /// If more boxes are still or toppling than there are, or the gap or the noise is out of range.
    pub fn generate(&self) -> KnownParts {
        assert!(self.still + self.toppling <= self.pieces, "too few pieces: {self:?}");
        assert!((0.0..1.0).contains(&self.gap), "gap must be in [0, 1), not {}", self.gap);
        let mut rng = Pcg64Mcg::seed_from_u64(self.seed);
        let row = (1..).find(|row| row * row * row >= self.pieces).unwrap_or(1);
        let corners_of = |piece: usize| {
            let place = [piece % row, piece / (row * row), piece / row % row];
            let low = DVec3::from_array(place.map(|steps| steps as f64));
            (0..cube::CORNERS).map(move |c| low + cube::corner(c) * (1.0 - self.gap))
        };
        let reference: Vec<DVec3> = (0..self.pieces).flat_map(corners_of).collect();
        let boxes = || reference.chunks(cube::CORNERS as usize);
        let flights: Vec<Flight> = boxes()
            .enumerate()
            .map(|(piece, corners)| self.flight(piece, corners, &mut rng))
            .collect();
        let posed = |pose: usize| {
            let time = (pose + 1) as f64 / self.poses as f64;
            boxes().zip(&flights).flat_map(move |(corners, &Flight { pivot, turn, travel })| {
                let turn = DQuat::from_scaled_axis(turn * time);
                corners.iter().map(move |corner| turn * (corner - pivot) + pivot + travel * time)
            })
        };
        let frames = noisy_frames(&reference, self.poses, posed, self.noise, &mut rng);

        let last_still = self.still.saturating_sub(1);
        let part_of = |face: usize| (face / cube::TRIANGLES).saturating_sub(last_still) as u32;
        KnownParts {
            poses: PoseSet::new(cube::triangles(self.pieces, 0).collect(), frames)
                .expect("the frames are finite and share one mesh"),
            true_parts: (0..self.pieces * cube::TRIANGLES).map(part_of).map(Some).collect(),
            parents: vec![None; self.pieces - last_still],
            pivots: flights[last_still..].iter().map(|flight| flight.pivot.to_array()).collect(),
        }
    }

    fn flight(&self, piece: usize, corners: &[DVec3], rng: &mut impl Rng) -> Flight {
        let pivot = corners.iter().sum::<DVec3>() / corners.len() as f64;
        if piece < self.still {
            Flight { pivot, ..Default::default() }
        } else if piece < self.still + self.toppling {
            let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
            let radians = rng.random_range(20.0..80.0_f64).to_radians();
            Flight { pivot: corners[0], turn: dvec3(cos, 0.0, sin) * radians, travel: DVec3::ZERO }
        } else {
            Flight { pivot, turn: gaussian(rng) * SPIN_RADIANS, travel: gaussian(rng) * TRAVEL }
        }
    }
}
