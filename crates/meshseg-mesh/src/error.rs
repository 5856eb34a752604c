/// Why arrays do not form a pose set or a labeling. Frames, faces and vertices count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum MeshError {
    #[error("there are no frames")]
    NoFrames,
    #[error(
        "frame {frame} has {found} vertices but the first has {expected}; \
         every frame must be the same mesh, with its vertices in the same order"
    )]
    VertexCount { frame: usize, found: usize, expected: usize },
    #[error(
        "vertex {vertex} of frame {frame} is NaN or infinite; repair that frame or leave it out"
    )]
    NotFinite { frame: usize, vertex: usize },
    #[error(
        "face {face} uses vertex {vertex} (counted from 0), but there are only {vertices} vertices"
    )]
    IndexOutOfRange { face: usize, vertex: u32, vertices: usize },
    #[error("face {face} has {corners} corners, but a face needs at least 3")]
    TooFewCorners { face: usize, corners: usize },
    #[error("there are {found} subject numbers for {frames} frames; give one for each frame")]
    SubjectCount { found: usize, frames: usize },
    #[error("frame {frame} cannot be the reference: there are only {frames} frames")]
    NoSuchFrame { frame: usize, frames: usize },
    #[error(
        "there are {found} labels, but the mesh has {faces} faces and {vertices} vertices; \
         give one label for each face or for each vertex"
    )]
    LabelCount { found: usize, faces: usize, vertices: usize },
    #[error(
        "there are {0} labels, and the mesh has {0} faces and {0} vertices; \
         say which they are for with --labels-per face or --labels-per vertex"
    )]
    AmbiguousLabels(usize),
    #[error("there are {found} {what}, but the mesh has {expected} {of}; give one for each")]
    Mismatch { what: &'static str, found: usize, of: &'static str, expected: usize },
    #[error("the stored {0} contradict each other; they are damaged, so make them again")]
    Inconsistent(&'static str),
    #[error("the link between faces {0} and {1} names a missing face or has no positive weight")]
    BadLink(u32, u32),
    #[error(
        "the reference is not mirror-symmetric{}: only {:.0}% of its surface has a mirror image, and {:.0}% must; \
         choose a reference in a symmetric pose, or do without symmetry",
        across, 100.0 * matched, 100.0 * crate::mirror::LEAST_MATCHED
    )]
    NotSymmetric { across: &'static str, matched: f64 },
}
