//! One subject's frames at unit size, and the choice of those that weights are learnt from.

use glam::{DAffine3, DVec3, Vec3A};
use meshseg_mesh::{Frame, Polygons, PoseSet, spread};
use rayon::prelude::*;

/// A frame about its own centre, at the reference's scale.
#[derive(Clone, Copy)]
pub(crate) struct UnitFrame<'a> {
    frame: &'a Frame,
    polygons: &'a Polygons,
    centre: DVec3,
    scale: f64,
}

impl UnitFrame<'_> {
    #[inline]
    pub fn point(&self, vertex: u32) -> DVec3 {
        self.unit(self.frame.point(vertex as usize))
    }

    pub fn area(&self, corners: &[u32]) -> f64 {
        self.frame.area_normal(corners).length() * self.scale * self.scale
    }

    /// For each input vertex, the sum of its faces' area normals.
    pub fn vertex_normals(&self) -> Vec<Vec3A> {
        let points: Vec<Vec3A> =
            (0..self.frame.len() as u32).map(|at| self.point(at).as_vec3a()).collect();
        let mut sums = vec![Vec3A::ZERO; points.len()];
        for corners in self.polygons.iter() {
            let spoke = |vertex: u32| points[vertex as usize] - points[corners[0] as usize];
            let normal = match *corners {
                [_, b, c] => spoke(b).cross(spoke(c)),
                _ => corners[1..].windows(2).map(|side| spoke(side[0]).cross(spoke(side[1]))).sum(),
            };
            corners.iter().for_each(|&vertex| sums[vertex as usize] += normal);
        }
        sums
    }

    /// The motion from `rest` to this frame of what stays where it is.
    pub fn standstill(&self, rest: &Self) -> DAffine3 {
        DAffine3::from_translation((rest.centre - self.centre) * self.scale)
    }

    pub fn unit(&self, point: DVec3) -> DVec3 {
        (point - self.centre) * self.scale
    }

    /// A point in the input's coordinates.
    pub fn restore(&self, point: DVec3) -> DVec3 {
        point / self.scale + self.centre
    }

    /// The inverse of [`restore_motion`](Self::restore_motion).
    pub fn unit_motion(&self, rest: &Self, motion: &DAffine3) -> DAffine3 {
        DAffine3 { translation: self.unit(motion.transform_point3(rest.centre)), ..*motion }
    }

    /// A motion from `rest` to this frame, in the input's coordinates.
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
            UnitFrame { frame, polygons: poses.polygons(), centre, scale }
        };
        let subject = &poses.subjects()[subject];
        Self {
            rest: unit(&subject.reference),
            poses: subject.poses.iter().map(unit).collect(),
            probes,
        }
    }

    pub fn never_moves(&self, vertex: u32) -> bool {
        let place = |unit: &UnitFrame| unit.frame.point(vertex as usize);
        self.poses.iter().rev().all(|pose| place(pose) == place(&self.rest))
    }

    /// Up to `most` poses that differ as much as they can, and for every pose the place in that
    /// list of the one most like it.
    pub fn varied(&self, most: usize) -> (Vec<usize>, Vec<usize>) {
        let all: Vec<usize> = (0..self.poses.len()).collect();
        if all.len() <= most {
            return (all.clone(), all);
        }
        let probed = |unit: &UnitFrame| {
            Vec::from_iter(self.probes.iter().map(|&at| unit.point(at).as_vec3a()))
        };
        let (rest, poses): (_, Vec<_>) =
            (probed(&self.rest), self.poses.par_iter().map(probed).collect());
        let apart = |a: &[Vec3A], b: &[Vec3A]| -> f32 {
            a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<Vec3A>().element_sum()
        };
        let mut nearest: Vec<(f32, usize)> =
            poses.iter().map(|pose| (apart(pose, &rest), 0)).collect();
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
            nearest.par_iter_mut().zip(&poses).with_min_len(256).for_each(|(nearest, pose)| {
                let distance = apart(pose, &poses[furthest]);
                if distance < nearest.0 {
                    *nearest = (distance, chosen.len());
                }
            });
            chosen.push(furthest);
        }
        (chosen, nearest.into_iter().map(|(_, place)| place).collect())
    }
}
