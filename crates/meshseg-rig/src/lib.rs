//! Turns the parts of a mesh in many poses into a rig: rigid bones in a tree, with at most four
//! smooth skin weights for each vertex.
//!
//! ```
//! use meshseg_mesh::Surface;
//! use meshseg_rig::{Rig, RigSettings};
//!
//! let figure = meshseg_synth::FigureSpec::default().generate();
//! let surface = Surface::new(&figure.poses);
//! let rig = Rig::fit(&figure.poses, &surface, &figure.labels, &RigSettings::default(), &|_| true)?;
//! assert_eq!(rig.parents.len(), figure.labels.part_count());
//! assert!(rig.rms_error < 0.1);
//! # Ok::<(), meshseg_rig::RigError>(())
//! ```

mod bones;
mod fitting;
mod frames;
mod homes;
mod influences;
mod levels;
mod normal;
mod refine;
mod rig;
mod skeleton;
#[cfg(test)]
mod step_tests;
mod weights;

pub use influences::Influences;
pub use rig::{MOST_BONES, Rig, RigError, RigSettings};
