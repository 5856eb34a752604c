//! Finds the parts of a mesh that move together, from the same mesh in several poses.
//!
//! This is the one-call API behind the `meshseg` command. [`load`] reads files, [`segment`] finds
//! the parts, and [`Segmentation::save`] writes them. The crates underneath are re-exported as
//! [`mesh`], [`io`] and [`ddcrp`].
//!
//! ```
//! use meshseg::{Loaded, Options, segment};
//!
//! // From files, this would be `meshseg::load(&Input::from_paths(["poses"]))?`.
//! let input = Loaded::from(meshseg_synth::FigureSpec::default().generate().poses);
//! let found = segment(&input.poses, &Options::default(), &())?;
//! println!("{} parts", found.labeling.part_count());
//!
//! let folder = tempfile::tempdir()?;
//! found.save(&input, folder.path(), &Default::default())?;
//! assert!(folder.path().join("labels.seg").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod colours;
mod error;
mod evaluate;
mod inspect;
mod memory;
mod options;
mod report;
mod rigging;
mod save;
mod segment;
mod summary;
mod threads;

pub use {meshseg_ddcrp as ddcrp, meshseg_io as io, meshseg_mesh as mesh};

pub use ddcrp::{Method, Monitor, PriorParameters, Progress};
pub use error::Error;
pub use evaluate::{Evaluation, PartError, PoseError, evaluate, evaluate_per};
pub use inspect::{Inspection, inspect};
pub use io::{Input, Loaded, load};
pub use mesh::{Labeling, LabelsPer, PoseSet, Symmetry, UpAxis};
pub use meshseg_rig::{Influences, MOST_BONES, MOST_INFLUENCES, Misses, Rig, RigError, Skeleton};
pub use options::{Options, SurfaceOptions, Weight, read_prior};
pub use rigging::{
    ExportOptions, Keep, RigOptions, RigSummary, Rigged, SavedRig, Tolerance, WorstFrame, rig,
};
pub use save::{SaveOptions, Saved, convert};
pub use segment::{Segmentation, segment};
pub use summary::{Agreement, ChainSummary, FORMAT_VERSION, PartSummary, Seconds, Summary};
pub use threads::with_threads;
