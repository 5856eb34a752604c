//! When single precision is too coarse for a mesh.

use glam::DVec3;
use meshseg_mesh::{Bounds, Frame};

/// At this many of its own sizes from the origin, single precision begins to show on a mesh.
const FAR: f64 = 100.0;

/// Whether what lies in this box is too far from the origin for single precision.
pub fn is_far(bounds: Bounds) -> bool {
    bounds.centre().length() > FAR * bounds.diagonal()
}

/// Points in single precision, unless they are too far away for it.
pub(super) fn frame_of(points: Vec<DVec3>) -> Frame {
    if is_far(Bounds::around(points.iter().copied())) {
        Frame::F64(points.into_iter().map(Into::into).collect())
    } else {
        Frame::F32(points.iter().map(|point| point.as_vec3().into()).collect())
    }
}
