//! What is to be written.

use std::path::Path;

use glam::DVec3;
use meshseg_io::{Look, Skin, Space, is_far};
use meshseg_mesh::{Frame, Polygons};

/// A surface and its skin, both in the surface's own coordinates.
#[derive(Debug, Clone)]
pub struct Export<'a> {
    /// The bind pose.
    pub rest: &'a Frame,
    /// The faces.
    pub polygons: &'a Polygons,
    /// Their objects, materials and attributes. Missing normals are worked out.
    pub look: &'a Look,
    /// For each vertex, a number that it shares with its copies, if there are any.
    pub welds: Option<&'a [u32]>,
    /// The joints, weights and animations.
    pub skin: Skin,
    /// What the coordinates mean. By default they are metres with Y up.
    pub space: Space,
    /// A further folder that textures may be taken from.
    pub textures: Option<&'a Path>,
}

/// What a surface's positions are measured from. Single precision would shatter one far from the
/// origin, so that is written about its centre, under a node `origin` that holds the offset in full.
pub fn origin_of(rest: &Frame, polygons: &Polygons) -> DVec3 {
    let bounds = rest.surface_bounds(polygons);
    if is_far(bounds) { bounds.centre() } else { DVec3::ZERO }
}
