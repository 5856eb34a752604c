//! A quick estimate of how far some faces are from moving by one affine map.

use glam::DVec3;

use crate::{Frame, PoseSet, spread};

const MOST_SAMPLES: usize = 512;
/// Less than this share of a shape's size is no deformation. Files round rigid motion, and
/// double-precision ones often hold what was worked out in single.
const LEAST_STRAIN: f64 = 1e-4;

/// Takes from `values` all that the orthonormal `basis` explains.
fn remove_explained<T>(values: &mut [T], basis: &[Vec<f64>])
where
    T: Copy + std::iter::Sum + std::ops::SubAssign + std::ops::Mul<f64, Output = T>,
{
    for unit in basis {
        let amount: T = values.iter().zip(unit).map(|(&value, &u)| value * u).sum();
        values.iter_mut().zip(unit).for_each(|(value, &u)| *value -= amount * u);
    }
}

/// The sum of squares that rounding can put into some points of a frame.
fn rounding(frame: &Frame, points: &[DVec3]) -> f64 {
    let middle = points.iter().sum::<DVec3>() / points.len() as f64;
    let error = |point: &DVec3| {
        (4.0 * frame.epsilon() * point.length()).max(LEAST_STRAIN * point.distance(middle))
    };
    points.iter().map(|point| error(point).powi(2)).sum()
}

/// An orthonormal basis of the affine functions on some points. Flat shapes have fewer than four.
fn affine_basis(points: &[DVec3], rounding: f64) -> Vec<Vec<f64>> {
    let mut basis = vec![vec![(points.len() as f64).sqrt().recip(); points.len()]];
    for axis in 0..3 {
        let mut column: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        remove_explained(&mut column, &basis);
        let squares: f64 = column.iter().map(|value| value * value).sum();
        if squares > f64::EPSILON.sqrt() * rounding {
            basis.push(column.iter().map(|value| value / squares.sqrt()).collect());
        }
    }
    basis
}

/// The squared distances that the best affine map of each pose leaves at the faces' centroids, summed
/// over faces and poses. Poses that leave only rounding count as 0.
pub(crate) fn deformation(poses: &PoseSet, faces: &[u32]) -> f64 {
    let sample = spread(faces, MOST_SAMPLES);
    let centroids = |frame: &Frame| -> Vec<DVec3> {
        sample.iter().map(|&face| frame.centroid(poses.polygons().face(face as usize))).collect()
    };
    let mut total = 0.0;
    for subject in poses.subjects() {
        let reference = &poses.frames()[subject.reference];
        let at_rest = centroids(reference);
        let rounding_at_rest = rounding(reference, &at_rest);
        let basis = affine_basis(&at_rest, rounding_at_rest);
        for &pose in &subject.poses {
            let mut points = centroids(&poses.frames()[pose]);
            let floor = rounding_at_rest + rounding(&poses.frames()[pose], &points);
            remove_explained(&mut points, &basis);
            let squares: f64 = points.iter().map(|left| left.length_squared()).sum();
            total += if squares > floor { squares } else { 0.0 };
        }
    }
    total * faces.len() as f64 / sample.len() as f64
}
