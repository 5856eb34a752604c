//! A few mixtures of a subject's poses that stand for all of them.
//!
//! With known isotropic noise every column is a regression of its own on the same points, so a
//! rotation of the columns changes no score. The strongest principal components are kept, found by
//! randomised subspace iteration (Halko, Martinsson and Tropp, 2011) on a sample of nodes. A finger
//! or a rare bend may lie outside those, so a random sketch of the rest keeps its squares on average.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par, Side};
use meshseg_linalg::padded;
use meshseg_mesh::{Nodes, Surface};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::records::{Displacements, TILE_SITES};

/// The most numbers that stand for a site's motion in one subject's poses.
pub(crate) const MOST_COLUMNS: usize = 48;
/// Up to this many are cheap enough to keep as they are.
const FEW_COLUMNS: usize = 32;
const SKETCH_COLUMNS: usize = 8;
const SAMPLE_NODES: usize = 2048;
const SPARE_AXES: usize = 12;
/// The squares per pose, in units of the noise variance, that are left to the sketch.
const NEGLIGIBLE: f64 = 20.0;

/// The vertices of nodes spread over every body, each with the weight of faces that it stands for.
pub(super) fn sample_nodes(surface: &Surface, nodes: &Nodes) -> Vec<(u32, f64)> {
    let bodies = surface.bodies();
    let (faces, count) = (bodies.labels().len() as f64, bodies.part_count() as f64);
    // Half of the sample is shared equally among bodies, so a large prop cannot crowd out a figure.
    let rate =
        |size: usize| SAMPLE_NODES as f64 / 2.0 * (1.0 / faces + 1.0 / (count * size as f64));
    let faces_per_node = faces / nodes.vertices.len() as f64;
    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let chosen = nodes.vertices.iter().zip(&nodes.faces).filter_map(|(&vertex, &face)| {
        let weight = faces_per_node * surface.weight(face as usize);
        let size = bodies.sizes()[bodies.labels()[face as usize] as usize];
        let chance = (rate(size) * weight).min(1.0);
        (rng.random::<f64>() < chance).then_some((vertex, weight / chance))
    });
    chosen.collect()
}

/// Sᵀ·S·axes, where S holds the sample's weighted displacements.
fn covariance_times(source: &Displacements, sample: &[(u32, f64)], axes: &Mat<f64>) -> Mat<f64> {
    // Two halves: enough for threads to matter, few enough for the products' memory not to.
    let halves: Vec<Mat<f64>> = sample
        .par_chunks(sample.len().div_ceil(2))
        .map(|half| {
            let mut product = Mat::zeros(axes.nrows(), axes.ncols());
            for tile in half.chunks(TILE_SITES) {
                let sites = Vec::from_iter(tile.iter().map(|site| std::slice::from_ref(&site.0)));
                let mut along = Mat::<f64>::zeros(sites.len(), axes.ncols());
                source.for_each_tile(&sites, |columns, values| {
                    matmul(
                        &mut along,
                        Accum::Add,
                        values.as_ref(),
                        axes.subrows(columns.start, columns.len()),
                        1.0,
                        Par::Seq,
                    );
                });
                let along =
                    Mat::from_fn(sites.len(), axes.ncols(), |i, j| along[(i, j)] * tile[i].1);
                source.for_each_tile(&sites, |columns, values| {
                    let rows = product.subrows_mut(columns.start, columns.len());
                    matmul(rows, Accum::Add, values.as_ref().transpose(), &along, 1.0, Par::Seq);
                });
            }
            product
        })
        .collect();
    halves.into_iter().fold(Mat::zeros(axes.nrows(), axes.ncols()), |sum, half| sum + half)
}

/// The mixtures of a subject's columns that its records hold.
pub(super) struct Projection {
    /// Orthonormal: the principal axes, then the sketch's.
    pub axes: Arc<Mat<f64>>,
    /// The same, with the sketch's lengthened to stand for all that the principal ones leave.
    pub scaled: Mat<f64>,
}

impl Projection {
    /// `None` if the columns are best kept as they are.
    pub fn find(source: &Displacements, sample: &[(u32, f64)]) -> Option<Self> {
        let columns = source.columns();
        if columns <= FEW_COLUMNS || sample.is_empty() {
            return None;
        }
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let mut random = |count| Mat::from_fn(columns, count, |_, _| rng.random::<f64>() - 0.5);
        let span = if columns <= 2 * MOST_COLUMNS {
            Mat::identity(columns, columns)
        } else {
            let start = random(MOST_COLUMNS - SKETCH_COLUMNS + SPARE_AXES);
            covariance_times(source, sample, &start).qr().compute_thin_Q()
        };
        let product = covariance_times(source, sample, &span);
        let eigen = (span.transpose() * &product).self_adjoint_eigen(Side::Lower).ok()?;
        // Eigenvalues ascend, so the axes to drop come first.
        let mut dropped = 0.0;
        let weak = eigen.S().column_vector().iter().take_while(|&&squares| {
            dropped += squares;
            dropped < NEGLIGIBLE * columns as f64 / 3.0
        });
        let wanted = span.ncols() - weak.count() + SKETCH_COLUMNS;
        let kept = padded(wanted.clamp(FEW_COLUMNS, MOST_COLUMNS));
        if kept >= columns {
            return None;
        }
        let principal = kept - SKETCH_COLUMNS;
        let mut axes = random(kept);
        let strongest = &span * eigen.U().subcols(span.ncols() - principal, principal);
        axes.subcols_mut(0, principal).copy_from(strongest);
        let axes = axes.qr().compute_thin_Q();
        let stretch = ((columns - principal) as f64 / SKETCH_COLUMNS as f64).sqrt();
        let scale = |axis: usize| if axis < principal { 1.0 } else { stretch };
        let scaled = Mat::from_fn(columns, kept, |i, j| axes[(i, j)] * scale(j));
        Some(Self { axes: Arc::new(axes), scaled })
    }
}
