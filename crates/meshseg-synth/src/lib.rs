//! Generated articulated figures with known parts and joints, for fixtures, tests and benches.
//!
//! The figure is a dog of 16 parts: one closed, outward-wound triangle mesh with Y up, facing +Z.
//!
//! ```
//! use meshseg_synth::FigureSpec;
//!
//! let figure = FigureSpec { faces: 1000, poses: 4, subjects: 2, ..Default::default() }.generate();
//! assert_eq!(figure.poses.frames().len(), 2 * (1 + 4));
//! assert_eq!(figure.labels.part_count(), 16);
//!
//! let head = figure.part_names.iter().position(|&name| name == "head").unwrap();
//! assert_eq!(figure.parents[head].map(|part| figure.part_names[part]), Some("neck"));
//! ```

mod body;
mod contour;
mod decimate;
mod figure;
mod half_mesh;
mod motion;
mod parts;
mod physique;
mod skeleton;
mod skin;
mod surface;

pub use figure::{Figure, FigureSpec};
