//! One mesh in many poses: polygons, frames, the graph of neighbouring faces, and labelings.
//!
//! ```
//! use meshseg_mesh::{FaceGraph, Frame, Labeling, Polygons, PoseSet};
//!
//! let polygons = Polygons::from_triangles(&[[0, 1, 2], [2, 1, 3]]);
//! let flat = vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]];
//! let mut folded = flat.clone();
//! folded[3] = [0.5, 0.5, 0.7];
//! let poses = PoseSet::new(polygons, vec![Frame::F64(flat), Frame::F64(folded)])?;
//!
//! let graph = FaceGraph::from_polygons(poses.polygons());
//! assert_eq!(graph.neighbours(0), [1]);
//! assert_eq!(graph.pieces(Labeling::from_labels(&[7, 7]).labels()).part_count(), 1);
//! # Ok::<(), meshseg_mesh::MeshError>(())
//! ```

mod axes;
mod bodies;
mod bridges;
mod buckets;
mod contact;
mod correspondence;
mod deformation;
mod edges;
mod error;
mod frame;
mod graph;
mod interior;
mod labeling;
mod mirror;
mod nearest;
mod nodes;
mod patches;
mod polygons;
mod pose_set;
mod smoothing;
mod spread;
mod surface;
mod triangulation;
mod up;
mod weld;

pub use axes::principal_axes;
pub use correspondence::{Correspondence, MatchError, Original, Shape, Source};
pub use error::MeshError;
pub use frame::{Bounds, Frame};
pub use graph::FaceGraph;
pub use interior::Interior;
pub use labeling::{Labeling, LabelsPer};
pub use mirror::{Mirror, Plane, Symmetry};
pub use nodes::Nodes;
pub use polygons::Polygons;
pub use pose_set::{PoseSet, Subject};
pub use smoothing::smooth_borders;
pub use spread::spread;
pub use surface::Surface;
pub use up::UpAxis;
pub use weld::welds;
