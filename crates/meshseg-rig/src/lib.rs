//! Turns a mesh in many poses into a rig: bones, smooth skin weights, a skeleton and its motion.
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

mod anchors;
mod animate;
mod bones;
mod draft;
mod frames;
mod given;
mod influences;
mod leashes;
mod levels;
mod manners;
mod problem;
mod resize;
mod rig;
mod roles;
mod settings;
mod skeleton;
mod solver;
mod stage;
#[cfg(test)]
mod step_tests;
mod symmetry;
mod weights;

pub use given::Skeleton;
pub use influences::{Influences, MOST_INFLUENCES};
pub use rig::{Misses, Rig, RigError, Start};
pub use settings::{BoneCount, ErrorTarget, MOST_BONES, RigSettings};
