use meshseg_mesh::{Labeling, PoseSet};
use serde::Serialize;

use crate::ModelError;
use crate::prior::{check_labels, check_surface};
use crate::regression::{Group, least_squares};

/// Distances between predicted and real centroids, as percentages of the reference's diagonal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct PredictionError {
    /// Their mean.
    pub mean_error: f64,
    /// Their root mean square.
    pub rms_error: f64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Totals {
    weight: f64,
    distances: f64,
    squares: f64,
}

impl Totals {
    fn error(self) -> PredictionError {
        PredictionError {
            mean_error: self.distances / self.weight,
            rms_error: (self.squares / self.weight).sqrt(),
        }
    }
}

/// How well one least-squares affine map for each part and pose predicts the poses.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// Over all poses and faces.
    pub overall: PredictionError,
    /// For each pose, with its frame number, ascending.
    pub poses: Vec<(usize, PredictionError)>,
    /// For each part.
    pub parts: Vec<PredictionError>,
    /// Each face's mean error.
    pub faces: Vec<f64>,
}

impl Prediction {
    /// Scores any parts, connected or not. A part that is too small or too flat to fix a map is
    /// predicted by the best of the maps that it allows. `weights` has one entry for each face.
    pub fn new(
        poses: &PoseSet,
        labeling: &Labeling,
        weights: Option<&[f64]>,
    ) -> Result<Self, ModelError> {
        check_surface(poses)?;
        check_labels(poses, labeling, weights)?;
        let members = labeling.members();
        let (mut overall, mut parts) = (Totals::default(), vec![Totals::default(); members.len()]);
        let (mut by_pose, mut faces) = (Vec::new(), vec![0.0; poses.face_count()]);
        for (number, subject) in poses.subjects().iter().enumerate() {
            let groups = Group::all(poses, number, &members, weights);
            let part_weights: Vec<f64> = groups.iter().map(|group| group.weight).collect();
            let percent = 100.0 / poses.diagonal(number);
            let fits = least_squares(poses, groups, &subject.poses, |_, left| {
                (left.distance, left.squares())
            });
            for (&frame, left) in subject.poses.iter().zip(&fits.frames) {
                let mut pose = Totals::default();
                for (part, &(distances, squares)) in left.iter().enumerate() {
                    for totals in [&mut overall, &mut pose, &mut parts[part]] {
                        totals.weight += part_weights[part];
                        totals.distances += percent * distances;
                        totals.squares += percent * percent * squares;
                    }
                }
                by_pose.push((frame, pose.error()));
            }
            let share = percent / poses.pose_count() as f64;
            faces
                .iter_mut()
                .zip(fits.distances)
                .for_each(|(error, distances)| *error += share * distances);
        }
        by_pose.sort_by_key(|&(frame, _)| frame);
        let parts = parts.into_iter().map(Totals::error).collect();
        let finite = overall.squares.is_finite();
        finite
            .then_some(Self { overall: overall.error(), poses: by_pose, parts, faces })
            .ok_or(ModelError::Overflow)
    }
}
