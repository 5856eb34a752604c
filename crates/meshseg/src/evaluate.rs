use meshseg_ddcrp::{Prediction, PredictionError};
use meshseg_io::Loaded;
use meshseg_mesh::{Labeling, LabelsPer};
use serde::Serialize;

use crate::{Error, SurfaceOptions};

/// The error in one pose.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PoseError {
    /// The pose's number in the input, as in [`Loaded::frame_numbers`].
    pub frame: Option<usize>,
    /// Where the frame came from.
    pub name: String,
    /// The error over all faces.
    #[serde(flatten)]
    pub error: PredictionError,
}

/// The error of one part.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartError {
    /// The part's label, as it was given.
    pub part: i64,
    /// Its number of faces.
    pub size: usize,
    /// The error over all poses.
    #[serde(flatten)]
    pub error: PredictionError,
}

/// How well some labels predict some poses.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The error over all faces and poses.
    #[serde(flatten)]
    pub error: PredictionError,
    /// The number of distinct labels.
    pub parts: usize,
    /// The number of connected pieces that they form.
    pub pieces: usize,
    /// The number of faces.
    pub faces: usize,
    /// The number of frames that are not references.
    pub poses: usize,
    /// The error in each pose, in frame order.
    pub per_pose: Vec<PoseError>,
    /// The error of each part, in order of label.
    pub per_part: Vec<PartError>,
    /// Each face's mean error, as a percentage like the others.
    #[serde(skip)]
    pub face_error: Vec<f64>,
}

/// Scores any labels, one for each face or vertex, by fitting one affine map for each part and
/// pose. To judge a method, evaluate on poses that its labels were not learnt from.
pub fn evaluate(
    input: &Loaded,
    labels: &[i64],
    options: &SurfaceOptions,
) -> Result<Evaluation, Error> {
    evaluate_per(input, labels, None, options)
}

/// Like [`evaluate`], but `per` can say what the labels are for, where their count fits both the
/// faces and the vertices.
pub fn evaluate_per(
    input: &Loaded,
    labels: &[i64],
    per: Option<LabelsPer>,
    options: &SurfaceOptions,
) -> Result<Evaluation, Error> {
    let poses = &input.poses;
    let labels = poses.face_labels(labels, per)?;
    let (labeling, surface) = (Labeling::from_labels(&labels), options.surface(poses));
    let prediction = Prediction::new(poses, &labeling, surface.weights())?;
    let parts = labeling.members().into_iter().zip(prediction.parts);
    let mut per_part: Vec<_> = parts
        .map(|(faces, error)| PartError {
            part: labels[faces[0] as usize],
            size: faces.len(),
            error,
        })
        .collect();
    per_part.sort_by_key(|part| part.part);
    let named = |(frame, error): (usize, _)| PoseError {
        frame: input.frame_numbers[frame],
        name: input.frame_names[frame].clone(),
        error,
    };
    Ok(Evaluation {
        error: prediction.overall,
        parts: labeling.part_count(),
        pieces: surface.graph().pieces(labeling.labels()).part_count(),
        faces: poses.face_count(),
        poses: poses.pose_count(),
        per_pose: prediction.poses.into_iter().map(named).collect(),
        per_part,
        face_error: prediction.faces,
    })
}
