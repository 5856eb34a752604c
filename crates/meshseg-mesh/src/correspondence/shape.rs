//! What is matched, and what comes of it.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::{Frame, Polygons};

/// A mesh in one pose.
#[derive(Debug, Clone, Copy)]
pub struct Shape<'a> {
    /// Its vertices.
    pub points: &'a Frame,
    /// Its faces.
    pub polygons: &'a Polygons,
    /// Each face's object, or nothing. They tell pieces apart that touch.
    pub objects: &'a [u32],
    /// Each corner's UVs, or nothing. They tell which way round a symmetric shape lies.
    pub uvs: &'a [[f32; 2]],
}

/// A point on a mesh, as a mix of its vertices.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// A triangle's vertices, or one of them three times.
    pub vertices: [u32; 3],
    /// Their shares, which sum to 1.
    pub shares: [f64; 3],
}

impl Source {
    /// A vertex itself.
    pub fn vertex(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], shares: [1.0, 0.0, 0.0] }
    }

    /// Each vertex that has a share, with that share.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        let each = self.vertices.into_iter().zip(self.shares);
        each.filter(|pair| pair.1 > 0.0).map(|(vertex, share)| (vertex as usize, share))
    }

    /// Where it is in a frame.
    pub fn place(&self, frame: &Frame) -> DVec3 {
        self.iter().map(|(vertex, share)| frame.point(vertex) * share).sum()
    }
}

/// Why another mesh cannot stand in for a reference.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum MatchError {
    #[error("it has no faces, or no extent; export it as a mesh")]
    NoFaces,
    #[error(
        "their shapes differ by up to {:.1}% of their size, in any units and axes; export the same \
         objects in the same pose, or pick the input's with --object, --reference-frame or --reference",
        100.0 * .0
    )]
    OtherShape(f64),
    #[error(
        "the input has no faces, and no point at vertex {0} of that mesh; give the input's own mesh \
         with --reference"
    )]
    NoSuchPoint(usize),
    #[error(
        "the input has no faces, and several of its points lie at vertex {0} of that mesh but move \
         apart; give the input's own mesh with --reference"
    )]
    SeveralPoints(usize),
}
