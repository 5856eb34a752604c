use std::path::PathBuf;

use meshseg_ddcrp::ModelError;
use meshseg_io::{NotEnoughMemory, ReadError, WriteError};
use meshseg_mesh::MeshError;

/// Anything that can go wrong. Each message says what, where and how to put it right.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A file cannot be written.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// Arrays do not form a pose set, or labels do not fit it.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// The model cannot be applied to these poses.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// No rig can be made.
    #[error(transparent)]
    Rig(#[from] meshseg_rig::RigError),
    /// A rig is of one subject, and there are this many.
    #[error(
        "there are {0} subjects, and a rig is of one; pick it with --pick-subject, counting from 0"
    )]
    WhichSubject(usize),
    /// The asset that a rig is to go onto has this subject's shape, and the rig is of another.
    #[error("the --onto file has the shape of subject {0}; rig that one with --pick-subject {0}")]
    OntoOtherSubject(usize),
    /// A skeleton's file lacks what it is to keep.
    #[error("{}: {fault}; {remedy}", path.display())]
    Skeleton {
        /// The file.
        path: PathBuf,
        /// What it lacks.
        fault: String,
        /// What to do.
        remedy: &'static str,
    },
    /// A rig does not fit into its file's format.
    #[error(transparent)]
    Export(#[from] meshseg_export::ExportError),
    /// A prior file does not hold a valid prior.
    #[error("{}: {cause}", path.display())]
    Prior {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The job is too large for this machine.
    #[error(transparent)]
    Memory(#[from] NotEnoughMemory),
    /// The options contradict each other, or one is out of range.
    #[error("{0}")]
    Usage(String),
    /// The system refused to start threads.
    #[error("cannot start the threads ({0}); ask for fewer")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}
