//! One subject's frames at unit size, and the choice of those that weights are learnt from.

use glam::{DAffine3, DVec3};
use meshseg_mesh::{Frame, PoseSet, spread};
use rayon::prelude::*;

/// A frame about its own centre, at the reference's scale.
#[derive(Clone, Copy)]
pub(crate) struct UnitFrame<'a> {
    frame: &'a Frame,
    centre: DVec3,
    scale: f64,
}

impl UnitFrame<'_> {
    #[inline]
    pub fn point(&self, vertex: u32) -> DVec3 {
        (self.frame.point(vertex as usize) - self.centre) * self.scale
    }

    /// A point in the input's coordinates.
    pub fn restore(&self, point: DVec3) -> DVec3 {
        point / self.scale + self.centre
    }

    /// A rigid motion from `rest` to this frame, in the input's coordinates.
    pub fn restore_motion(&self, rest: &Self, motion: &DAffine3) -> DAffine3 {
        DAffine3::from_mat3_translation(
            motion.matrix3,
            self.restore(motion.translation) - motion.matrix3 * rest.centre,
        )
    }
}

pub(crate) struct UnitFrames<'a> {
    pub rest: UnitFrame<'a>,
    pub poses: Vec<UnitFrame<'a>>,
    probes: Vec<u32>,
}

impl<'a> UnitFrames<'a> {
    /// `vertices` are those that faces use.
    pub fn new(poses: &'a PoseSet, subject: usize, vertices: &[u32]) -> Self {
        let probes = spread(vertices, 256);
        let scale = 1.0 / poses.diagonal(subject);
        let unit = |&number: &usize| {
            let frame = &poses.frames()[number];
            let centre = probes.iter().map(|&vertex| frame.point(vertex as usize)).sum::<DVec3>()
                / probes.len() as f64;
            UnitFrame { frame, centre, scale }
        };
        let subject = &poses.subjects()[subject];
        Self {
            rest: unit(&subject.reference),
            poses: subject.poses.iter().map(unit).collect(),
            probes,
        }
    }

    /// Up to `most` poses that differ as much as they can, and for every pose the place in that
    /// list of the one most like it.
    pub fn varied(&self, most: usize) -> (Vec<usize>, Vec<usize>) {
        let all: Vec<usize> = (0..self.poses.len()).collect();
        if all.len() <= most {
            return (all.clone(), all);
        }
        let apart = |a: &UnitFrame, b: &UnitFrame| -> f64 {
            self.probes
                .iter()
                .map(|&vertex| a.point(vertex).distance_squared(b.point(vertex)))
                .sum()
        };
        let mut nearest: Vec<(f64, usize)> =
            self.poses.par_iter().map(|pose| (apart(pose, &self.rest), 0)).collect();
        let mut chosen = Vec::new();
        while chosen.len() < most {
            let furthest = all
                .iter()
                .copied()
                .max_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0))
                .unwrap_or(0);
            if nearest[furthest].0 == 0.0 && !chosen.is_empty() {
                break;
            }
            nearest.par_iter_mut().zip(&self.poses).for_each(|(nearest, pose)| {
                let distance = apart(pose, &self.poses[furthest]);
                if distance < nearest.0 {
                    *nearest = (distance, chosen.len());
                }
            });
            chosen.push(furthest);
        }
        (chosen, nearest.into_iter().map(|(_, place)| place).collect())
    }
}
