use glam::{DAffine3, DQuat, DVec3};
use meshseg_mesh::{Labeling, PoseSet, Surface};
use serde::{Deserialize, Serialize};

use crate::problem::Problem;
use crate::solver::Solver;
use crate::{Influences, MOST_BONES, MOST_INFLUENCES, RigSettings, Skeleton};

/// Why no rig can be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RigError {
    #[error(
        "there are {0} parts, and a rig can have at most {MOST_BONES} bones; take fewer objects, or ask for that many bones or fewer"
    )]
    TooManyBones(usize),
    #[error(
        "{bones} bones are impossible: each must lead a vertex, and the mesh has only {vertices} distinct ones"
    )]
    TooFewVertices { bones: usize, vertices: usize },
    #[error(
        "{bones} bones are too few for {pieces} separate pieces; ask for more, or leave out --keep-shells"
    )]
    TooFewBones { bones: usize, pieces: usize },
    #[error("a rig can have 1 to {MOST_BONES} bones, not {0}")]
    BadCount(usize),
    #[error("a vertex can have 1 to {MOST_INFLUENCES} influences, not {0}")]
    BadInfluences(usize),
    #[error("a baked or stretching rig has no joints to turn about; leave out one of the two")]
    NoJoints,
    #[error("a skeleton needs {0}")]
    BadSkeleton(&'static str),
    #[error(
        "a given skeleton stays as it is, so it cannot be baked, stretched, mirrored or cut to fewer bones"
    )]
    FixedSkeleton,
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

/// What a rig's bones start from.
#[derive(Debug, Clone, Copy)]
pub enum Start<'a> {
    /// One on each part.
    Parts(&'a Labeling),
    /// These joints, which come out as they go in. Any further bones are helpers.
    Skeleton(&'a Skeleton),
}

impl<'a> From<&'a Labeling> for Start<'a> {
    fn from(parts: &'a Labeling) -> Self {
        Self::Parts(parts)
    }
}

impl<'a> From<&'a Skeleton> for Start<'a> {
    fn from(skeleton: &'a Skeleton) -> Self {
        Self::Skeleton(skeleton)
    }
}

/// A rig's errors, as in [`Rig`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "those of the rig describe them")]
pub struct Misses {
    pub rms_error: f64,
    pub max_error: f64,
    pub normal_error: f64,
}

/// A skinned rig and its motion, in the input's units. Under `keep_parts`, bone i stays on part i.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rig {
    /// Each input vertex's bones and weights. Welded vertices have the same; unused ones follow the
    /// first bone that has no parent.
    pub influences: Vec<Influences>,
    /// Each bone's parent. One with none hangs on a root that never moves.
    pub parents: Vec<Option<usize>>,
    /// Each bone's joint in the reference; for one with no parent, the centre of its region.
    pub pivots: Vec<DVec3>,
    /// Each bone's own axes in the reference. Y points along its limb, and any stretch is along these.
    pub axes: Vec<DQuat>,
    /// Each bone's name, which says where it is.
    pub names: Vec<String>,
    /// Whether each bone carries whole rigid shells, and nothing else.
    pub is_piece: Vec<bool>,
    /// The numbers of the subject's frames, its reference included, ascending.
    pub frames: Vec<usize>,
    /// For each of those frames, each bone's motion from the reference. It is rigid unless bones stretch.
    pub transforms: Vec<Vec<DAffine3>>,
    /// For each of those frames, the root-mean-square error of its vertices. Like the next two, it
    /// is a percentage of the reference's diagonal.
    pub frame_errors: Vec<f64>,
    /// The same over the poses: the reference, which any rig fits, is left out.
    pub rms_error: f64,
    /// The furthest that any vertex strays in any frame.
    pub max_error: f64,
    /// The mean angle, in degrees, between the poses' normals and those that an engine's skinning gives.
    pub normal_error: f64,
    /// The errors of a given skeleton's own weights and motion.
    pub before: Option<Misses>,
}

impl Rig {
    /// Fits a rig to parts or to a skeleton, on the current rayon pool. `progress` hears
    /// how much is done, from 0 to 1, and says whether to go on.
    pub fn fit<'a>(
        poses: &PoseSet,
        surface: &Surface,
        start: impl Into<Start<'a>>,
        settings: &RigSettings,
        progress: &(dyn Fn(f64) -> bool + Sync),
    ) -> Result<Self, RigError> {
        let start = start.into();
        // The steps are many and short, and from outside the pool each would wait for it to wake.
        rayon::scope(|_| {
            Solver::new(&Problem::new(poses, surface, start, settings)?, progress).solve()
        })
    }

    /// The place in [`frames`](Self::frames) of the frame with the largest error.
    pub fn worst_frame(&self) -> usize {
        (0..self.frames.len())
            .rev()
            .max_by(|&a, &b| self.frame_errors[a].total_cmp(&self.frame_errors[b]))
            .unwrap_or(0)
    }
}
