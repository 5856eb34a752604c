//! The ddCRP mesh model of Ghosh, Sudderth, Loper and Black, *From Deformations to Parts:
//! Motion-based Segmentation of 3D Objects*, NIPS 2012: its likelihood, its exact Gibbs sampler,
//! a search for its best parts, and the posterior of each part's motion.
//!
//! ```
//! use meshseg_ddcrp::{Motions, Prior, Settings, solve};
//! use meshseg_mesh::Surface;
//!
//! let poses = meshseg_synth::FigureSpec::default().generate().poses;
//! let surface = Surface::new(&poses);
//! let prior = Prior::scaled(&poses, &surface, 1.0)?;
//! let solution = solve(&poses, &surface, &prior, &Settings::default(), &())?;
//! assert!(solution.labeling.part_count() > 8);
//!
//! let motions = Motions::new(&poses, &prior, &solution.labeling, None)?;
//! println!("the largest part in frame 1: {:?}", motions.posterior(1, 0).mean());
//! # Ok::<(), meshseg_ddcrp::ModelError>(())
//! ```

mod chain;
mod confidence;
mod default_prior;
mod error;
mod evidence;
mod merging;
mod monitor;
mod motions;
mod posterior;
mod prediction;
mod prior;
mod regression;
mod sampler;
mod search;
mod settings;
mod solution;
mod solve;
mod survey;

pub use chain::{Chain, TracePoint};
pub use confidence::agreement;
pub use default_prior::check_noise;
pub use error::ModelError;
pub use evidence::Evidence;
pub use monitor::{Monitor, Progress};
pub use motions::Motions;
pub use posterior::{MotionDraw, MotionPosterior};
pub use prediction::{Prediction, PredictionError};
pub use prior::{Affine, Prior, PriorParameters, SubjectPrior, apply, check_poses};
pub use sampler::Sampler;
pub use settings::{Method, Settings};
pub use solution::{Shortcuts, Solution};
pub use solve::{Model, solve};
