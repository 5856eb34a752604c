//! Spectral clustering (Ng, Jordan and Weiss, 2001) on how alike neighbouring faces turn.

use anyhow::Result;
use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Mat, Side};
use meshseg::Labeling;
use meshseg::mesh::FaceGraph;

use super::eigen::leading_eigenvectors;
use super::features::squared_distance;
use super::kmeans::kmeans;
use crate::eval::mean;

/// Affinity falls by e over this share of the mean distance; it predicted better than the whole.
const SCALE: f64 = 1.0 / 3.0;
/// Keeps a few badly deformed faces from becoming a cluster of their own.
const LEAST_AFFINITY: f64 = 1e-3;
/// Makes the Laplacian definite, so that it can be factored.
const SHIFT: f64 = 1e-8;
const STEPS: usize = 5;

/// The lowest eigenvectors of the normalised Laplacian, one in each row.
pub fn embedding(features: &Mat<f64>, graph: &FaceGraph, dimensions: usize) -> Result<Mat<f64>> {
    let links = || graph.links().map(|(a, b)| (a as usize, b as usize));
    let distance = |(a, b)| squared_distance(features.col(a), features.col(b)).sqrt();
    let distances: Vec<f64> = links().map(distance).collect();
    let scale = (SCALE * mean(distances.iter().copied())).max(f64::MIN_POSITIVE);
    let affinities = || links().zip(distances.iter().map(|d| (-d / scale).exp() + LEAST_AFFINITY));

    let faces = graph.len();
    let mut degrees = vec![0.0; faces];
    for ((a, b), affinity) in affinities() {
        degrees[a] += affinity;
        degrees[b] += affinity;
    }
    let below = affinities()
        .map(|((a, b), affinity)| Triplet::new(b, a, -affinity / (degrees[a] * degrees[b]).sqrt()));
    let diagonal = (0..faces).map(|face| Triplet::new(face, face, 1.0 + SHIFT));
    let entries: Vec<_> = below.chain(diagonal).collect();
    let factor =
        SparseColMat::try_new_from_triplets(faces, faces, &entries)?.sp_cholesky(Side::Lower)?;
    let vectors = leading_eigenvectors(faces, dimensions, STEPS, |mut basis| {
        factor.solve_in_place(&mut basis);
        basis
    })?;
    Ok(vectors.transpose().to_owned())
}

pub fn cluster(embedding: &Mat<f64>, count: usize, seed: u64) -> Labeling {
    let mut points = embedding.subrows(0, count).to_owned();
    for point in points.col_iter_mut() {
        let length = point.norm_l2().max(f64::MIN_POSITIVE);
        point.iter_mut().for_each(|value| *value /= length);
    }
    kmeans(points.as_ref(), count, seed)
}
