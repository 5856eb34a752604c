use glam::{DAffine3, DVec3};
use meshseg_mesh::{Labeling, PoseSet, Surface};
use serde::{Deserialize, Serialize};

use crate::Influences;
use crate::fitting::Fitting;

/// The most bones in a rig. Time and memory grow with the square of their number.
pub const MOST_BONES: usize = 256;

/// Why no rig can be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RigError {
    #[error("a rig can have at most {MOST_BONES} bones, not {0}; ask for fewer")]
    TooManyBones(usize),
    #[error(
        "{bones} bones are impossible: each must lead a vertex, and the mesh has only {vertices} distinct ones"
    )]
    TooFewVertices { bones: usize, vertices: usize },
    #[error("there is no subject {subject}: the {subjects} subjects count from 0")]
    NoSuchSubject { subject: usize, subjects: usize },
    #[error(
        "the subject has no pose besides its reference, or no extent; give the same mesh in at least two poses"
    )]
    NothingToFit,
    #[error(transparent)]
    Mesh(#[from] meshseg_mesh::MeshError),
    #[error("interrupted")]
    Interrupted,
}

/// What kind of rig to fit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RigSettings {
    /// The subject to rig.
    pub subject: usize,
    /// Only the root translates; every other bone turns about its pivot.
    pub rotation_only: bool,
    /// Every bone stays on its part, even one that would be of more use elsewhere.
    pub keep_parts: bool,
}

/// A skinned rig and its motion, in the input's units. Bone i starts from part i.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rig {
    /// Each input vertex's bones and weights. Welded vertices have the same; unused ones follow the root.
    pub influences: Vec<Influences>,
    /// Each bone's parent; the root has none.
    pub parents: Vec<Option<usize>>,
    /// Each bone's joint, in the reference.
    pub pivots: Vec<DVec3>,
    /// The numbers of the subject's frames, its reference included, ascending.
    pub frames: Vec<usize>,
    /// For each of those frames, each bone's rigid motion from the reference.
    pub transforms: Vec<Vec<DAffine3>>,
    /// For each of those frames, the root-mean-square error of its vertices. Like the other
    /// errors, it is a percentage of the reference's diagonal.
    pub frame_errors: Vec<f64>,
    /// The same over the poses: the reference, which any rig fits, is left out.
    pub rms_error: f64,
    /// The furthest that any vertex strays in any frame.
    pub max_error: f64,
}

impl Rig {
    /// Fits one bone to each part, on the current rayon pool. `progress` hears how much is done,
    /// from 0 to 1, and says whether to go on.
    pub fn fit(
        poses: &PoseSet,
        surface: &Surface,
        parts: &Labeling,
        settings: &RigSettings,
        progress: &dyn Fn(f64) -> bool,
    ) -> Result<Self, RigError> {
        let (bones, subject, subjects) =
            (parts.part_count(), settings.subject, poses.subjects().len());
        surface.check_fits(poses)?;
        poses.check_one_per_face("labels", parts.labels().len())?;
        if subject >= subjects {
            return Err(RigError::NoSuchSubject { subject, subjects });
        }
        if poses.subjects()[subject].poses.is_empty() || !poses.diagonal(subject).is_normal() {
            return Err(RigError::NothingToFit);
        }
        if bones > MOST_BONES {
            return Err(RigError::TooManyBones(bones));
        }
        Fitting::new(poses, surface, parts, settings)?.run(progress)
    }

    /// The place in [`frames`](Self::frames) of the frame with the largest error.
    pub fn worst_frame(&self) -> usize {
        (0..self.frames.len())
            .rev()
            .max_by(|&a, &b| self.frame_errors[a].total_cmp(&self.frame_errors[b]))
            .unwrap_or(0)
    }
}
