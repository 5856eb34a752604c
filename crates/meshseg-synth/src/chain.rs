//! A tube of links.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};

use crate::KnownParts;
use crate::cube::halves;
use crate::frames::assert_amount;
use crate::jointed::{Jointed, Posing};
use crate::skin::{Influences, ramp};

const RADIUS: f64 = 0.2;

/// An open tube of radius 0.2 along x. Part `i` is the link from `i` to `i + 1`, and part 0 stays
/// still. Equal specs give equal figures, on any number of threads.
#[derive(Debug, Clone)]
pub struct ChainSpec {
    /// The number of links, at least 1.
    pub links: usize,
    /// The number of rings of vertices in each link, at least 2.
    pub rings: usize,
    /// The number of vertices in each ring, at least 3.
    pub around: usize,
    /// The width over which the skin blends at each joint, in links. At 0 the joints are hard.
    pub joint_width: f64,
    /// How far each joint turns at most, about each axis.
    pub degrees: f64,
    /// The number of poses, besides the reference.
    pub poses: usize,
    /// A link, not the first, whose joint bends by 60° in the middle pose and in no other.
    pub bends_once: Option<usize>,
    /// Whether the skin blends by dual quaternions instead of linearly.
    pub dual_quaternions: bool,
    /// The standard deviation of the noise on the poses, as a share of the diagonal.
    pub noise: f64,
    /// Chooses the poses and the noise.
    pub seed: u64,
}

impl Default for ChainSpec {
    fn default() -> Self {
        Self {
            links: 20,
            rings: 10,
            around: 16,
            joint_width: 0.0,
            degrees: 30.0,
            poses: 10,
            bends_once: None,
            dual_quaternions: false,
            noise: 0.0,
            seed: 0,
        }
    }
}

impl ChainSpec {
    /// Builds the chain.
    ///
    /// # Panics
    /// If a field is out of its range, or a width or the noise is negative or not finite.
    pub fn generate(&self) -> KnownParts {
        assert!(self.links >= 1 && self.rings >= 2 && self.around >= 3, "too small: {self:?}");
        assert_amount("joint_width", self.joint_width);
        let rings = self.links * self.rings;
        let (mut points, mut skin) = (Vec::new(), Vec::new());
        for ring in 0..rings {
            // Joints lie halfway between two rings.
            let x = (ring as f64 + 0.5) / self.rings as f64;
            points.extend((0..self.around).map(|step| {
                let (sin, cos) = (TAU * step as f64 / self.around as f64).sin_cos();
                dvec3(x, RADIUS * cos, RADIUS * sin)
            }));
            skin.resize(points.len(), self.influences(x));
        }
        let vertex = |ring: usize, step: usize| (ring * self.around + step % self.around) as u32;
        let quads = (1..rings).flat_map(|ring| {
            (0..self.around).map(move |step| {
                [(ring - 1, step), (ring - 1, step + 1), (ring, step + 1), (ring, step)]
                    .map(|(ring, step)| vertex(ring, step))
            })
        });
        let tube = Jointed {
            points,
            triangles: quads.flat_map(halves).collect(),
            skin,
            parents: (0..self.links).map(|link| link.checked_sub(1)).collect(),
            pivots: (0..self.links).map(|link| DVec3::X * link as f64).collect(),
        };
        let Self { poses, degrees, bends_once, noise, seed, .. } = *self;
        let blend = match self.dual_quaternions {
            true => Influences::carry_by_dual_quaternions,
            false => Influences::carry,
        };
        tube.posed(&Posing { poses, degrees, bends_once, blend, noise, seed })
    }

    fn influences(&self, x: f64) -> Influences {
        let share_beyond = |joint: usize| match joint {
            0 => 1.0,
            _ if joint == self.links => 0.0,
            _ => ramp(x - joint as f64, self.joint_width / 2.0),
        };
        let weights = (0..self.links).map(|link| share_beyond(link) - share_beyond(link + 1));
        Influences::strongest_of((0..).zip(weights))
    }
}
