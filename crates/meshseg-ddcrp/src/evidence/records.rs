//! Builds the faces' records from the frames.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, Par};
use glam::DVec3;
use meshseg_linalg::{Ldl, Matrix, Moments, diagonal, ln_gamma3_ratio, sandwich};
use meshseg_mesh::{PoseSet, Surface};
use rayon::prelude::*;

use super::principal::principal_axes;
use super::{Block, Evidence, Layout};
use crate::prior::{Affine, apply};
use crate::{ModelError, Prior, SubjectPrior};

/// Faces and poses are read in tiles that stay in the cache.
pub(super) const TILE_FACES: usize = 256;
const TILE_POSES: usize = 32;

/// One subject's centroids in the records' coordinates.
pub(super) struct Displacements<'a> {
    poses: &'a PoseSet,
    subject: usize,
    frames: &'a [usize],
    centre: DVec3,
    size: f64,
    k: Matrix<4, 4>,
    log_det_k: f64,
    means: Vec<Affine>,
    whiten: Affine,
    log_det_noise: f64,
}

impl<'a> Displacements<'a> {
    /// `noise` is the covariance that the displacements are whitened by.
    fn new(poses: &'a PoseSet, subject: usize, prior: &SubjectPrior, noise: &Matrix<3, 3>) -> Self {
        let bounds = poses.bounds(subject);
        let (centre, size) = (bounds.centre(), bounds.diagonal());
        let to_unit: Matrix<4, 4> = diagonal([1.0 / size, 1.0 / size, 1.0 / size, 1.0]);
        let (frames, noise) = (&poses.subjects()[subject].poses, Ldl::clamped(noise));
        Self {
            poses,
            subject,
            frames,
            centre,
            size,
            k: sandwich(&to_unit, &prior.k_about(centre)),
            log_det_k: Ldl::clamped(&sandwich(&to_unit, &prior.k)).log_det(),
            means: (0..frames.len()).map(|pose| prior.m_about(pose, centre)).collect(),
            whiten: noise.inverse_root().map(|[a, b, c]| [a, b, c, 0.0]),
            log_det_noise: noise.log_det(),
        }
    }

    /// The number of values in a face's displacement: three for each pose.
    pub fn columns(&self) -> usize {
        3 * self.frames.len()
    }

    fn points(&self, faces: &[u32]) -> Vec<DVec3> {
        let (reference, polygons) = (self.poses.reference(self.subject), self.poses.polygons());
        faces
            .iter()
            .map(|&face| reference.centroid(polygons.face(face as usize)) - self.centre)
            .collect()
    }

    /// Calls `take` with each run of columns and the faces' displacements there, a row per face.
    pub fn for_each_tile(&self, faces: &[u32], mut take: impl FnMut(Range<usize>, MatMut<f64>)) {
        let points = self.points(faces);
        let corners: Vec<&[u32]> =
            faces.iter().map(|&f| self.poses.polygons().face(f as usize)).collect();
        let mut tile = vec![0.0; faces.len() * 3 * TILE_POSES.min(self.frames.len())];
        for first in (0..self.frames.len()).step_by(TILE_POSES) {
            let poses = first..self.frames.len().min(first + TILE_POSES);
            for (pose, columns) in poses.clone().zip(tile.chunks_mut(3 * faces.len())) {
                let (frame, mean) = (&self.poses.frames()[self.frames[pose]], &self.means[pose]);
                let (x, rest) = columns.split_at_mut(faces.len());
                let (y, z) = rest.split_at_mut(faces.len());
                for row in 0..faces.len() {
                    let offset = frame.centroid(corners[row]) - apply(mean, points[row]);
                    [x[row], y[row], z[row]] = apply(&self.whiten, offset).to_array();
                }
            }
            let filled = &mut tile[..faces.len() * 3 * poses.len()];
            let filled = MatMut::from_column_major_slice_mut(filled, faces.len(), 3 * poses.len());
            take(3 * poses.start..3 * poses.end, filled);
        }
    }
}

/// Where a subject's displacements go in its record.
enum Columns {
    /// Grouped by axis, as the per-pose kernels want them.
    ByAxis,
    /// In order.
    All,
    /// Projected on these orthonormal axes.
    Principal(Mat<f64>),
}

impl Columns {
    /// Writes the displacements into `target`, a row per face, and returns the weighted squares
    /// that a projection lost.
    fn fill(
        &self,
        source: &Displacements,
        faces: &[u32],
        weights: &[f64],
        mut target: MatMut<f64>,
    ) -> f64 {
        let run = target.ncols() / 3;
        let mut lost = vec![0.0; faces.len()];
        source.for_each_tile(faces, |columns, tile| match self {
            Self::ByAxis => columns.enumerate().for_each(|(i, column)| {
                target
                    .as_mut()
                    .col_mut(column % 3 * run + column / 3)
                    .copy_from(tile.as_ref().col(i));
            }),
            Self::All => target.as_mut().subcols_mut(columns.start, columns.len()).copy_from(tile),
            Self::Principal(axes) => {
                let (axes, tile) = (axes.subrows(columns.start, columns.len()), tile.as_ref());
                matmul(
                    target.as_mut().subcols_mut(0, axes.ncols()),
                    Accum::Add,
                    tile,
                    axes,
                    1.0,
                    Par::Seq,
                );
                for column in tile.col_iter().filter_map(|column| column.try_as_col_major()) {
                    lost.iter_mut().zip(column.as_slice()).for_each(|(lost, y)| *lost += y * y);
                }
            }
        });
        if !matches!(self, Self::Principal(_)) {
            return 0.0;
        }
        let kept = target.as_ref().row_iter().map(|row| row.squared_norm_l2());
        lost.iter().zip(kept).zip(weights).map(|((all, kept), weight)| weight * (all - kept)).sum()
    }
}

impl Evidence {
    /// The model's exact evidence, with a record for every face.
    pub fn exact(poses: &PoseSet, surface: &Surface, prior: &Prior) -> Result<Self, ModelError> {
        prior.check_fits(poses)?;
        surface.check_fits(poses)?;
        let sources = moving_subjects(poses, prior, 1.0).map(|source| (source, Columns::ByAxis));
        Ok(Self::build(sources.collect(), surface, prior.n0))
    }

    /// The limit of the exact evidence for a prior that fixes the noise at S0/n0. Each subject's
    /// poses are replaced by their principal components, at most `most_columns` numbers a face.
    pub fn with_known_noise(
        poses: &PoseSet,
        surface: &Surface,
        prior: &Prior,
        most_columns: usize,
    ) -> Result<Self, ModelError> {
        prior.check_fits(poses)?;
        surface.check_fits(poses)?;
        let sources: Vec<_> = moving_subjects(poses, prior, prior.n0).collect();
        let with_columns = sources.into_par_iter().map(|source| {
            let axes = principal_axes(&source, surface, most_columns);
            (source, axes.map_or(Columns::All, Columns::Principal))
        });
        Ok(Self::build(with_columns.collect(), surface, prior.n0))
    }

    fn build(sources: Vec<(Displacements, Columns)>, surface: &Surface, n0: f64) -> Self {
        let faces = surface.graph().len();
        let weights: Vec<f64> = (0..faces).map(|face| surface.weight(face)).collect();
        let total_weight: f64 = weights.iter().sum();
        let mut layout = Layout {
            blocks: Vec::new(),
            record_len: 0,
            sums_len: 0,
            fit_len: 0,
            n0,
            gamma_ratios: Vec::new(),
        };
        let mut offset = 0.0;
        for (source, columns) in &sources {
            let (moments, base) = match columns {
                Columns::ByAxis => (Moments::per_pose(source.frames.len()), PI),
                Columns::All => (Moments::total(source.columns()), 2.0 * PI),
                Columns::Principal(axes) => (Moments::total(axes.ncols()), 2.0 * PI),
            };
            let poses = source.frames.len() as f64;
            offset -= total_weight * poses * (1.5 * base.ln() + source.log_det_noise / 2.0);
            let (record, sums, fit) = (layout.record_len, layout.sums_len, layout.fit_len);
            layout.blocks.push(Block {
                moments,
                record,
                sums,
                fit,
                poses,
                k: source.k,
                log_det_k: source.log_det_k,
            });
            layout.record_len += moments.record_len();
            layout.sums_len += moments.sums_len();
            layout.fit_len += moments.fit_len();
        }
        layout.fit_len += 2;
        if surface.weights().is_none() && matches!(sources[0].1, Columns::ByAxis) {
            let ratio = |n: usize| ln_gamma3_ratio(n0 / 2.0, n as f64 / 2.0);
            layout.gamma_ratios = (0..faces + 1).into_par_iter().map(ratio).collect();
        }

        let length = layout.record_len;
        let mut records = vec![0.0; faces * length];
        let fill_tile = |(tile, records): (usize, &mut [f64])| -> f64 {
            let first = tile * TILE_FACES;
            let faces: Vec<u32> = (first as u32..(first + records.len() / length) as u32).collect();
            let mut lost = 0.0;
            for ((source, columns), block) in sources.iter().zip(&layout.blocks) {
                for (record, point) in records.chunks_mut(length).zip(source.points(&faces)) {
                    record[block.record..][..4]
                        .copy_from_slice(&(point / source.size).extend(1.0).to_array());
                }
                let all = MatMut::from_row_major_slice_mut(records, faces.len(), length);
                let target = all.subcols_mut(block.record + 4, block.moments.columns());
                lost += columns.fill(source, &faces, &weights[first..], target);
            }
            lost
        };
        let lost: Vec<f64> =
            records.par_chunks_mut(TILE_FACES * length).enumerate().map(fill_tile).collect();
        offset -= lost.iter().sum::<f64>() / 2.0;
        let reduced = sources.iter().any(|(_, columns)| matches!(columns, Columns::Principal(_)));
        Self { layout: Arc::new(layout), records, weights, offset, reduced }
    }
}

/// The subjects that have poses, whitened by S0 over `divisor`.
fn moving_subjects<'a>(
    poses: &'a PoseSet,
    prior: &'a Prior,
    divisor: f64,
) -> impl Iterator<Item = Displacements<'a>> {
    let moving = prior.subjects.iter().enumerate().filter(|(_, prior)| !prior.m.is_empty());
    moving.map(move |(subject, prior)| {
        Displacements::new(
            poses,
            subject,
            prior,
            &prior.s0.map(|row| row.map(|entry| entry / divisor)),
        )
    })
}
