//! Affine fits of groups of faces, straight from the frames.
//!
//! Residuals are formed one by one, so nothing cancels. This is the route for reported figures;
//! the sampler and the search use running sums instead.

use glam::DVec3;
use meshseg_linalg::{Cloud, Matrix, Residuals, diagonal, multiply, padded};
use meshseg_mesh::{Frame, Polygons, PoseSet};
use rayon::prelude::*;

use crate::prior::Affine;

/// Frames are split into this many batches whatever the thread count, so sums are repeatable.
const BATCHES: usize = 16;

/// Some faces in a reference frame, in coordinates about their own centre.
pub(crate) struct Group<'a> {
    pub faces: &'a [u32],
    pub centre: DVec3,
    pub weight: f64,
    polygons: Polygons,
    points: Vec<f64>,
    weights: Vec<f64>,
}

fn gather(frame: &Frame, polygons: &Polygons, rows: &mut Vec<f64>) {
    let length = padded(polygons.len());
    rows.resize(3 * length, 0.0);
    let (x, rest) = rows.split_at_mut(length);
    let (y, z) = rest.split_at_mut(length);
    for (((x, y), z), corners) in x.iter_mut().zip(y).zip(z).zip(polygons.iter()) {
        [*x, *y, *z] = frame.centroid(corners).to_array();
    }
}

impl<'a> Group<'a> {
    /// One group for each list of faces.
    pub fn all(
        poses: &PoseSet,
        subject: usize,
        members: &'a [Vec<u32>],
        weights: Option<&[f64]>,
    ) -> Vec<Self> {
        members.par_iter().map(|faces| Self::new(poses, subject, faces, weights)).collect()
    }

    fn new(poses: &PoseSet, subject: usize, faces: &'a [u32], weights: Option<&[f64]>) -> Self {
        let polygons: Polygons = faces.iter().map(|&f| poses.polygons().face(f as usize)).collect();
        let mut weights: Vec<f64> =
            faces.iter().map(|&face| weights.map_or(1.0, |all| all[face as usize])).collect();
        let weight: f64 = weights.iter().sum();
        weights.resize(padded(faces.len()), 0.0);
        let mut points = Vec::new();
        gather(poses.reference(subject), &polygons, &mut points);
        let mut centre = DVec3::ZERO;
        for (axis, row) in points.chunks_mut(weights.len()).enumerate() {
            // The second pass removes what rounding left of a distant origin.
            for _ in 0..2 {
                let mean = row.iter().zip(&weights).map(|(x, w)| x * w).sum::<f64>() / weight;
                row[..faces.len()].iter_mut().for_each(|x| *x -= mean);
                centre[axis] += mean;
            }
        }
        Self { faces, centre, weight, polygons, points, weights }
    }

    fn cloud(&self) -> Cloud<'_> {
        Cloud { points: &self.points, weights: &self.weights }
    }

    /// X·Xᵀ about the centre.
    pub fn xx(&self) -> Matrix<4, 4> {
        let [a, b, c] = self.cloud().products(&self.points);
        [a, b, c, [a[3], b[3], c[3], self.weight]]
    }

    /// Replaces the coordinates by orthonormal ones, with zeros along any direction in which the
    /// group is flat. Returns the matrix that takes the old coordinates to the new.
    fn orthonormalise(&mut self) -> Matrix<4, 4> {
        let length = self.weights.len();
        let mut basis: Matrix<4, 4> = diagonal([1.0; 4]);
        let dot = |a: &[f64], b: &[f64]| -> f64 {
            a.iter().zip(b).zip(&self.weights).map(|((a, b), w)| a * b * w).sum()
        };
        let spread: f64 = self.points.chunks(length).map(|row| dot(row, row)).sum();
        let rounding = 16.0 * f64::EPSILON * self.centre.abs().max_element();
        let flat = 1e-24 * spread + rounding * rounding * self.weight;
        for axis in 0..3 {
            let (done, rest) = self.points.split_at_mut(axis * length);
            let row = &mut rest[..length];
            for (earlier, unit) in done.chunks(length).enumerate().cycle().take(2 * axis) {
                let along = dot(row, unit);
                row.iter_mut().zip(unit).for_each(|(x, u)| *x -= along * u);
                (0..3).for_each(|j| basis[axis][j] -= along * basis[earlier][j]);
            }
            let squares = dot(row, row);
            let scale = if squares > flat { 1.0 / squares.sqrt() } else { 0.0 };
            row.iter_mut().chain(&mut basis[axis]).for_each(|x| *x *= scale);
        }
        basis
    }
}

/// The result of fitting every group in every frame.
pub(crate) struct Fits<T> {
    /// By frame, then by group.
    pub frames: Vec<Vec<T>>,
    /// Each face's distances from its predictions, summed over frames; 0 outside the groups.
    pub distances: Vec<f64>,
}

/// Fits each group in each of `frames`. Both callbacks take the place in `frames` and the group's
/// number: `solve` turns Y·Xᵀ into a map, and `keep` picks what to store of the outcome.
pub(crate) fn fit_groups<T: Send>(
    poses: &PoseSet,
    groups: &[Group],
    frames: &[usize],
    solve: impl Fn(usize, usize, &Affine) -> Affine + Sync,
    keep: impl Fn(usize, usize, &Affine, &Residuals) -> T + Sync,
) -> Fits<T> {
    let batch = frames.len().div_ceil(BATCHES).max(1);
    let mut fits = Fits { frames: Vec::new(), distances: vec![0.0; poses.face_count()] };
    fits.frames.resize_with(frames.len(), || Vec::with_capacity(groups.len()));
    let fit_batch = |(number, results): (usize, &mut [Vec<T>])| {
        let mut distances: Vec<_> = groups.iter().map(|g| vec![0.0; g.weights.len()]).collect();
        let mut targets = Vec::new();
        for (place, results) in (number * batch..).zip(results) {
            for (index, group) in groups.iter().enumerate() {
                gather(&poses.frames()[frames[place]], &group.polygons, &mut targets);
                let map = solve(place, index, &group.cloud().products(&targets));
                let residuals = group.cloud().residuals(&targets, &map, &mut distances[index]);
                results.push(keep(place, index, &map, &residuals));
            }
        }
        distances
    };
    let batches: Vec<_> = fits.frames.par_chunks_mut(batch).enumerate().map(fit_batch).collect();
    for (group, distances) in batches.iter().flat_map(|batch| groups.iter().zip(batch)) {
        group.faces.iter().zip(distances).for_each(|(&f, d)| fits.distances[f as usize] += d);
    }
    fits
}

/// Fits each group by least squares, however few or flat its faces. `keep` gets the map for
/// points relative to the group's centre. The groups' coordinates are used up.
pub(crate) fn least_squares<T: Send>(
    poses: &PoseSet,
    mut groups: Vec<Group>,
    frames: &[usize],
    keep: impl Fn(&Affine, &Residuals) -> T + Sync,
) -> Fits<T> {
    let bases: Vec<_> = groups.par_iter_mut().map(Group::orthonormalise).collect();
    let means: Vec<_> = groups.iter().map(|group| group.xx()[3]).collect();
    let solve = |_, group: usize, products: &Affine| {
        // Rounding leaves the rows' means not quite 0, and a distant y would magnify that.
        let [x, y, z, weight] = means[group];
        products.map(|[a, b, c, sum]| {
            let mean = sum / weight;
            [a - mean * x, b - mean * y, c - mean * z, mean]
        })
    };
    let keep =
        |_, group: usize, map: &Affine, left: &Residuals| keep(&multiply(map, &bases[group]), left);
    fit_groups(poses, &groups, frames, solve, keep)
}
