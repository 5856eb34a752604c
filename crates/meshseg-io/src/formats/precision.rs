//! When single precision is too coarse for a mesh.

use meshseg_mesh::Bounds;

/// At this many of its own sizes from the origin, single precision begins to show on a mesh.
const FAR: f64 = 100.0;

pub(super) fn is_far(bounds: Bounds) -> bool {
    bounds.centre().length() > FAR * bounds.diagonal()
}
