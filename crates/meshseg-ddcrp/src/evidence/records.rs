//! Builds the sites' records from the frames.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, Par};
use glam::DVec3;
use meshseg_linalg::{Ldl, Matrix, Moments, diagonal, ln_gamma3_ratio, sandwich};
use meshseg_mesh::{Nodes, PoseSet, Surface};
use rayon::prelude::*;

use super::principal::{Projection, sample_nodes};
use super::{Block, Evidence, Layout};
use crate::prior::{Affine, apply};
use crate::{ModelError, Prior, SubjectPrior};

/// Sites and poses are read in tiles that stay in the cache.
pub(super) const TILE_SITES: usize = 256;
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

    /// The number of values in a site's displacement: three for each pose.
    pub fn columns(&self) -> usize {
        3 * self.frames.len()
    }

    fn point(&self, corners: &[u32]) -> DVec3 {
        self.poses.reference(self.subject).centroid(corners) - self.centre
    }

    /// Calls `take` with each run of columns and the displacements there, a row for each site. A
    /// site is given by the vertices that it is the mean of.
    pub fn for_each_tile(&self, sites: &[&[u32]], mut take: impl FnMut(Range<usize>, MatMut<f64>)) {
        let points: Vec<DVec3> = sites.iter().map(|corners| self.point(corners)).collect();
        let mut tile = vec![0.0; sites.len() * 3 * TILE_POSES.min(self.frames.len())];
        for first in (0..self.frames.len()).step_by(TILE_POSES) {
            let poses = first..self.frames.len().min(first + TILE_POSES);
            for (pose, columns) in poses.clone().zip(tile.chunks_mut(3 * sites.len())) {
                let (frame, mean) = (&self.poses.frames()[self.frames[pose]], &self.means[pose]);
                let (x, rest) = columns.split_at_mut(sites.len());
                let (y, z) = rest.split_at_mut(sites.len());
                for row in 0..sites.len() {
                    let offset = frame.centroid(sites[row]) - apply(mean, points[row]);
                    [x[row], y[row], z[row]] = apply(&self.whiten, offset).to_array();
                }
            }
            let filled = &mut tile[..sites.len() * 3 * poses.len()];
            let filled = MatMut::from_column_major_slice_mut(filled, sites.len(), 3 * poses.len());
            take(3 * poses.start..3 * poses.end, filled);
        }
    }

    fn block(&self, columns: &Columns) -> Block {
        let (moments, base, axes) = match columns {
            Columns::ByAxis => (Moments::per_pose(self.frames.len()), PI, None),
            Columns::All => (Moments::total(self.columns()), 2.0 * PI, None),
            Columns::Projected(Projection { axes, .. }) => {
                (Moments::total(axes.ncols()), 2.0 * PI, Some(Arc::clone(axes)))
            }
        };
        let poses = self.frames.len() as f64;
        Block {
            moments,
            record: 0,
            sums: 0,
            fit: 0,
            side: 0,
            poses,
            axes,
            k: self.k,
            log_det_k: self.log_det_k,
            log_normaliser: -poses * (1.5 * base.ln() + self.log_det_noise / 2.0),
        }
    }
}

/// Where a subject's displacements go in its record.
enum Columns {
    /// Grouped by axis, as the per-pose kernels want them.
    ByAxis,
    /// In order.
    All,
    Projected(Projection),
}

impl Columns {
    /// Writes the displacements into `target`, a row for each site.
    fn fill(&self, source: &Displacements, sites: &[&[u32]], mut target: MatMut<f64>) {
        let run = target.ncols() / 3;
        source.for_each_tile(sites, |columns, tile| match self {
            Self::ByAxis => columns.enumerate().for_each(|(i, column)| {
                target
                    .as_mut()
                    .col_mut(column % 3 * run + column / 3)
                    .copy_from(tile.as_ref().col(i));
            }),
            Self::All => target.as_mut().subcols_mut(columns.start, columns.len()).copy_from(tile),
            Self::Projected(Projection { scaled, .. }) => {
                let axes = scaled.subrows(columns.start, columns.len());
                matmul(target.as_mut(), Accum::Add, tile.as_ref(), axes, 1.0, Par::Seq);
            }
        });
    }
}

impl Evidence {
    /// The model's exact evidence, with a record for every face.
    pub fn exact(poses: &PoseSet, surface: &Surface, prior: &Prior) -> Result<Self, ModelError> {
        prior.check_fits(poses)?;
        surface.check_fits(poses)?;
        let sources = moving_subjects(poses, prior, 1.0).map(|source| (source, Columns::ByAxis));
        let (sources, faces) = (Vec::from_iter(sources), poses.face_count());
        let tabled = if surface.weights().is_none() { faces + 1 } else { 0 };
        let ratio = |n: usize| ln_gamma3_ratio(prior.n0 / 2.0, n as f64 / 2.0);
        let layout = layout(&sources, prior.n0, (0..tabled).into_par_iter().map(ratio).collect());
        let records = records(&sources, &layout, faces, |face| poses.polygons().face(face));
        let weights = (0..faces).map(|face| surface.weight(face)).collect();
        Ok(Self::new(layout, records, weights).under(prior))
    }

    /// The limit of the exact evidence for a prior that fixes the noise at S0/n0. A subject's many
    /// poses are replaced by a few mixtures of them.
    pub fn with_known_noise(
        poses: &PoseSet,
        surface: &Surface,
        prior: &Prior,
    ) -> Result<Self, ModelError> {
        prior.check_fits(poses)?;
        surface.check_fits(poses)?;
        let nodes = Nodes::new(poses, surface);
        Ok(Self::of_nodes(poses, surface, &nodes, prior)
            .of_faces(&nodes.polygons, surface)
            .under(prior))
    }

    /// The same sites, which must be of precision 1, with the precisions of a prior.
    pub(crate) fn under(&self, prior: &Prior) -> Self {
        prior.precisions().map_or_else(|| self.clone(), |each| self.with_precisions(each))
    }

    /// With known noise, and each node as a site of weight and precision 1.
    pub(crate) fn of_nodes(
        poses: &PoseSet,
        surface: &Surface,
        nodes: &Nodes,
        prior: &Prior,
    ) -> Self {
        let sample = sample_nodes(surface, nodes);
        let sources: Vec<_> = moving_subjects(poses, prior, prior.n0).collect();
        let with_columns = sources.into_par_iter().map(|source| {
            let projection = Projection::find(&source, &sample);
            (source, projection.map_or(Columns::All, Columns::Projected))
        });
        let (sources, count) = (with_columns.collect::<Vec<_>>(), nodes.vertices.len());
        let layout = layout(&sources, prior.n0, Vec::new());
        let records = records(&sources, &layout, count, |node| &nodes.vertices[node..=node]);
        Self::new(layout, records, vec![1.0; count])
    }
}

fn layout(sources: &[(Displacements, Columns)], n0: f64, gamma_ratios: Vec<f64>) -> Arc<Layout> {
    let blocks = sources.iter().map(|(source, columns)| source.block(columns));
    Layout::new(blocks.collect(), n0, gamma_ratios)
}

fn records<'a>(
    sources: &[(Displacements, Columns)],
    layout: &Layout,
    count: usize,
    corners: impl Fn(usize) -> &'a [u32] + Sync,
) -> Vec<f64> {
    let length = layout.record_len;
    let mut records = vec![0.0; count * length];
    records.par_chunks_mut(TILE_SITES * length).enumerate().for_each(|(tile, records)| {
        let numbers = (tile * TILE_SITES..).take(records.len() / length);
        let sites: Vec<&[u32]> = numbers.map(&corners).collect();
        for ((source, columns), block) in sources.iter().zip(&layout.blocks) {
            for (record, corners) in records.chunks_mut(length).zip(&sites) {
                let point = (source.point(corners) / source.size).extend(1.0);
                point.write_to_slice(&mut record[block.record..]);
            }
            let all = MatMut::from_row_major_slice_mut(records, sites.len(), length);
            columns.fill(
                source,
                &sites,
                all.subcols_mut(block.record + 4, block.moments.columns()),
            );
        }
    });
    records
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
