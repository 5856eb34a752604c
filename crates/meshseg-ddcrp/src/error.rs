/// Why the model cannot be applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ModelError {
    #[error(
        "the prior's {0} is not symmetric positive definite; give a matrix such as a positive multiple of the identity"
    )]
    NotPositiveDefinite(&'static str),
    #[error("the prior's {name} is {value}, but it must be a finite number above {least}")]
    OutOfRange { name: &'static str, value: f64, least: f64 },
    #[error("the prior's M has an entry that is not a finite number")]
    MeanNotFinite,
    #[error("the noise factor is {0}, but it must be between 1e-6 and 1e6")]
    BadNoise(f64),
    #[error(
        "there are no faces; parts are found on a surface, so give a mesh and not a point cloud"
    )]
    NoFaces,
    #[error(
        "there is no pose besides the reference; parts are found from motion, so give the same mesh in at least two poses"
    )]
    NoPoses,
    #[error(
        "every frame is identical to its reference; parts are found from motion, so give poses that differ"
    )]
    NoMotion,
    #[error("all faces of a reference lie at one point; choose another reference frame")]
    NoExtent,
    #[error("{parts} parts are impossible: the mesh has only {faces} faces")]
    TooManyParts { parts: usize, faces: usize },
    #[error(
        "{parts} connected parts are impossible: the mesh is in {pieces} separate pieces, so ask for at least {pieces}, or let shells join"
    )]
    TooFewParts { parts: usize, pieces: usize },
    #[error(
        "no mirror-symmetric set of exactly {0} parts was found; ask for one more or fewer, or do without symmetry"
    )]
    NoSymmetricCount(usize),
    #[error(transparent)]
    Mesh(#[from] meshseg_mesh::MeshError),
    #[error("the prior was made for other subjects or poses; make it from this pose set")]
    OtherPoses,
    #[error("{0}")]
    BadSettings(String),
    #[error(
        "the likelihood overflows; rescale the coordinates, or bring the prior's S0 and K nearer to their units"
    )]
    Overflow,
}
