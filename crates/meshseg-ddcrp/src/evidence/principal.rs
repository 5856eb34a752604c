//! Principal components of the faces' displacements, by randomised subspace iteration
//! (Halko, Martinsson and Tropp, 2011) on a sample of faces.
//!
//! With known isotropic noise every column is a regression of its own on the same points, so a
//! rotation of the columns changes no score, and dropping weak ones changes little.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par, Side};
use meshseg_linalg::padded;
use meshseg_mesh::Surface;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::records::{Displacements, TILE_FACES};

/// Up to this many columns are cheap enough to keep as they are.
const FEW_COLUMNS: usize = 24;
const SAMPLE_FACES: usize = 2048;
const SPARE_AXES: usize = 12;
/// The squares per pose, in units of the noise variance, that may be dropped. A part costs about 200.
const NEGLIGIBLE: f64 = 20.0;

/// Faces spread over every body, each with the square root of the weight that it stands for.
fn sample_faces(surface: &Surface) -> Vec<(u32, f64)> {
    let bodies = surface.bodies();
    let (faces, count) = (bodies.labels().len() as f64, bodies.part_count() as f64);
    // Half of the sample is shared equally among bodies, so a large prop cannot crowd out a figure.
    let rate = |size: usize| {
        (SAMPLE_FACES as f64 / 2.0 * (1.0 / faces + 1.0 / (count * size as f64))).min(1.0)
    };
    let rates: Vec<f64> = bodies.sizes().iter().map(|&size| rate(size)).collect();
    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let chosen = bodies.labels().iter().enumerate().filter_map(|(face, &body)| {
        let weight = surface.weight(face);
        let chance = (rates[body as usize] * weight).min(1.0);
        (rng.random::<f64>() < chance).then(|| (face as u32, (weight / chance).sqrt()))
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
            for tile in half.chunks(TILE_FACES) {
                let faces: Vec<u32> = tile.iter().map(|&(face, _)| face).collect();
                let mut along = Mat::<f64>::zeros(faces.len(), axes.ncols());
                source.for_each_tile(&faces, |columns, values| {
                    matmul(
                        &mut along,
                        Accum::Add,
                        values.as_ref(),
                        axes.subrows(columns.start, columns.len()),
                        1.0,
                        Par::Seq,
                    );
                });
                let along = Mat::from_fn(faces.len(), axes.ncols(), |i, j| {
                    along[(i, j)] * tile[i].1 * tile[i].1
                });
                source.for_each_tile(&faces, |columns, values| {
                    let rows = product.subrows_mut(columns.start, columns.len());
                    matmul(rows, Accum::Add, values.as_ref().transpose(), &along, 1.0, Par::Seq);
                });
            }
            product
        })
        .collect();
    halves.into_iter().fold(Mat::zeros(axes.nrows(), axes.ncols()), |sum, half| sum + half)
}

/// Orthonormal axes, at most `most`, that hold nearly all of the motion; or `None` if the columns
/// are best kept as they are.
pub(super) fn principal_axes(
    source: &Displacements,
    surface: &Surface,
    most: usize,
) -> Option<Mat<f64>> {
    let columns = source.columns();
    if columns <= FEW_COLUMNS {
        return None;
    }
    let sample = sample_faces(surface);
    if sample.is_empty() {
        return None;
    }
    let mut axes = if columns <= 2 * most {
        Mat::identity(columns, columns)
    } else {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let random = Mat::from_fn(columns, most + SPARE_AXES, |_, _| rng.random::<f64>() - 0.5);
        covariance_times(source, &sample, &random).qr().compute_thin_Q()
    };
    let product = covariance_times(source, &sample, &axes);
    let eigen = (axes.transpose() * &product).self_adjoint_eigen(Side::Lower).ok()?;
    // Eigenvalues ascend, so the axes to drop come first.
    let mut dropped = 0.0;
    let weak = eigen.S().column_vector().iter().take_while(|&&squares| {
        dropped += squares;
        dropped < NEGLIGIBLE * columns as f64 / 3.0
    });
    let kept = padded((axes.ncols() - weak.count()).clamp(FEW_COLUMNS, most));
    if kept >= columns {
        return None;
    }
    axes = &axes * eigen.U().subcols(axes.ncols() - kept, kept);
    Some(axes)
}
