//! What the baselines cluster on: one column for each face.

use anyhow::Result;
use faer::{ColRef, Mat, MatRef};
use glam::DMat3;
use meshseg::PoseSet;
use meshseg::mesh::Frame;

use super::eigen::leading_eigenvectors;

/// Longer features are replaced by this many principal components.
const MOST_ROWS: usize = 48;
const SAMPLE_FACES: usize = 4096;

/// Each face's rotation from its reference in each pose.
pub fn rotations(poses: &PoseSet) -> Result<Mat<f64>> {
    reduced(poses, 9 * poses.pose_count(), |corners, column| {
        for subject in poses.subjects() {
            let undo = orientation(&poses.frames()[subject.reference], corners).transpose();
            for &frame in &subject.poses {
                column
                    .extend((orientation(&poses.frames()[frame], corners) * undo).to_cols_array());
            }
        }
    })
}

/// Each face's centroid in each frame.
pub fn tracks(poses: &PoseSet) -> Result<Mat<f64>> {
    reduced(poses, 3 * poses.frames().len(), |corners, column| {
        column.extend(poses.frames().iter().flat_map(|frame| frame.centroid(corners).to_array()));
    })
}

/// At most `most` columns, evenly spaced.
pub fn sample(features: MatRef<f64>, most: usize) -> Mat<f64> {
    let step = features.ncols().div_ceil(most);
    Mat::from_fn(features.nrows(), features.ncols().div_ceil(step), |i, j| features[(i, j * step)])
}

pub fn squared_distance(a: ColRef<f64>, b: ColRef<f64>) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn orientation(frame: &Frame, corners: &[u32]) -> DMat3 {
    let side = frame.point(corners[1] as usize) - frame.point(corners[0] as usize);
    let normal = frame.area_normal(corners).normalize_or_zero();
    let along = side.reject_from_normalized(normal).normalize_or_zero();
    DMat3::from_cols(along, normal.cross(along), normal)
}

/// The centred columns that `describe` appends for each face's corners, at most `MOST_ROWS` long.
fn reduced(
    poses: &PoseSet,
    rows: usize,
    describe: impl Fn(&[u32], &mut Vec<f64>),
) -> Result<Mat<f64>> {
    let faces = poses.face_count();
    let mut values = Vec::with_capacity(rows * faces);
    poses.polygons().iter().for_each(|corners| describe(corners, &mut values));
    let mut centre = vec![0.0; rows];
    for column in values.chunks(rows) {
        centre.iter_mut().zip(column).for_each(|(mean, value)| *mean += value / faces as f64);
    }
    for column in values.chunks_mut(rows) {
        column.iter_mut().zip(&centre).for_each(|(value, mean)| *value -= mean);
    }
    let features = MatRef::from_column_major_slice(&values, rows, faces);
    if rows <= MOST_ROWS {
        return Ok(features.to_owned());
    }
    let some = sample(features, SAMPLE_FACES);
    let axes =
        leading_eigenvectors(rows, MOST_ROWS, 2, |basis| &some * (some.transpose() * basis))?;
    Ok(axes.transpose() * features)
}
