//! A model in no format's terms. Readers make it, and writers take it.

mod image;
mod look;
mod material;
mod skin;
mod space;

use std::collections::HashMap;

use glam::DVec3;
use meshseg_mesh::{Frame, Polygons};
use serde::{Deserialize, Serialize};

pub use image::{Image, ImageSource};
pub use look::{Layer, Look, Section, from_srgb, to_srgb};
pub(crate) use look::{Numbering, turned_normal, turned_tangent};
pub use material::{Channel, GltfMaterials, Map, Material, Wrap, each_texture_of};
pub use skin::{Joint, Skin, Take, Track, Transform, Weights, motions, placed};
pub use space::Space;

/// A surface at rest, and how it looks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Asset {
    /// The vertices, in world space.
    pub rest: Frame,
    /// The faces, anticlockwise from outside.
    pub polygons: Polygons,
    /// Their objects, materials and attributes.
    pub look: Look,
}

impl Asset {
    /// Moves its vertices. Corners that shared a normal share a new one, so hard edges stay.
    pub(crate) fn repose(&mut self, rest: Frame) {
        let mut sums = HashMap::<_, DVec3>::new();
        let fans = Vec::from_iter(self.look.sections.iter().map(|section| {
            let corners = section.faces.clone().flat_map(|face| {
                self.polygons.face(face).iter().map(move |&vertex| (face, vertex))
            });
            Vec::from_iter(corners.zip(section.normals.iter().flatten()).map(
                |((face, vertex), normal)| {
                    let place = self.rest.point(vertex as usize).to_array().map(f64::to_bits);
                    let fan =
                        (section.object, place, normal.map(|along| (along * 100.0).round() as i32));
                    *sums.entry(fan).or_default() += rest.area_normal(self.polygons.face(face));
                    fan
                },
            ))
        }));
        for (section, fans) in self.look.sections.iter_mut().zip(fans) {
            section.set_normals(
                fans.iter().map(|fan| sums[fan].normalize_or_zero().as_vec3().into()).collect(),
            );
            section.tangents = None;
        }
        self.rest = rest;
    }
}
