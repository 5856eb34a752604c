//! Generated articulated figures with known parts and joints, for fixtures, tests and benches.
//!
//! [`FigureSpec`] gives a dog of 16 parts: one closed, outward-wound triangle mesh with Y up, facing +Z.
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
//!
//! [`ChainSpec`], [`BodySpec`] and [`DebrisSpec`] give plainer figures, each hard in its own way.
//! All are [`KnownParts`], which can be made messy and can judge a labeling.
//!
//! ```
//! use meshseg_mesh::Labeling;
//! use meshseg_synth::{ChainSpec, true_parts_found};
//!
//! let soup = ChainSpec { links: 3, ..Default::default() }.generate().into_soup(1e-5, 0);
//! let all_in_one = Labeling::from_labels(&vec![0; soup.poses.face_count()]);
//! assert_eq!((soup.part_count(), true_parts_found(&soup.true_parts, &all_in_one)), (3, 0));
//! ```

mod blocky;
mod body;
mod chain;
mod contour;
mod cube;
mod debris;
mod decimate;
mod figure;
mod frames;
mod half_mesh;
mod jointed;
mod known;
mod messy;
mod motion;
mod parts;
mod physique;
mod skeleton;
mod skin;
mod surface;

pub use blocky::BodySpec;
pub use chain::ChainSpec;
pub use debris::DebrisSpec;
pub use figure::{Figure, FigureSpec};
pub use known::{KnownParts, true_parts_found};
