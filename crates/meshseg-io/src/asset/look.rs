//! Everything about a surface but its shape.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DMat3, Vec3};
use serde::{Deserialize, Serialize};

use super::image::Image;
use super::material::{GltfMaterials, Material};
use super::space::Space;

/// The objects, materials and attributes of some polygons.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// Each object's name; empty for faces that are in none.
    pub objects: Vec<String>,
    /// They cover the faces in order, or there are none.
    pub sections: Vec<Section>,
    /// The materials, of which some may be unused.
    pub materials: Vec<Material>,
    /// The images of their textures.
    pub images: Vec<Image>,
    /// The material libraries that were named, but not found.
    pub missing: Vec<String>,
    /// The same materials as a glTF stored them.
    pub gltf: Option<GltfMaterials>,
    /// The units and axes, as far as the file states them.
    pub space: Space,
}

/// Faces in a row that are of one object and have the same attributes. An attribute has a value for
/// each of their corners.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Its place in [`Look::objects`].
    pub object: usize,
    /// The faces.
    pub faces: Range<usize>,
    /// Each face's place in [`Look::materials`]; empty if none has one.
    pub materials: Vec<Option<u32>>,
    /// Unit normals, or zeros at corners that have none.
    pub normals: Option<Vec<[f32; 3]>>,
    /// Whether it has no normals because it is meant to look flat.
    pub is_faceted: bool,
    /// Unit tangents along u, then the sign that makes normal × tangent point along v.
    pub tangents: Option<Vec<[f32; 4]>>,
    /// Texture coordinates, with v upwards as in OBJ.
    pub uv_sets: Vec<Layer<[f32; 2]>>,
    /// Linear red, green, blue and alpha.
    pub colour_sets: Vec<Layer<[f32; 4]>>,
    /// Each material that `KHR_materials_variants` may put in, with the variants that do.
    pub variants: Vec<(u32, Vec<u32>)>,
}

/// One of several attributes of a kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layer<T> {
    /// Its name; empty in formats that give none.
    pub name: String,
    /// The value at each corner.
    pub values: Vec<T>,
}

impl<const N: usize> Layer<[f32; N]> {
    /// What is not finite becomes zero.
    pub fn new(name: &str, mut values: Vec<[f32; N]>) -> Self {
        let broken = values.iter_mut().filter(|value| !value.iter().all(|x| x.is_finite()));
        broken.for_each(|value| *value = [0.0; N]);
        Self { name: name.into(), values }
    }
}

impl Section {
    /// The material of one of the mesh's faces, which must be among these.
    pub fn material(&self, face: usize) -> Option<usize> {
        Some((*self.materials.get(face - self.faces.start)?)? as usize)
    }

    /// Takes normals of any length, unless none has a direction.
    pub(crate) fn set_normals(&mut self, mut normals: Vec<[f32; 3]>) {
        let unit = |normal: [f32; 3]| Vec3::from(normal).as_dvec3().normalize_or_zero().as_vec3();
        normals.iter_mut().for_each(|normal| *normal = unit(*normal).into());
        self.normals = normals.iter().any(|normal| *normal != [0.0; 3]).then_some(normals);
    }
}

impl Look {
    /// That of one object with no name.
    pub fn of_section(section: Section) -> Self {
        Self { objects: vec![String::new()], sections: vec![section], ..Self::default() }
    }

    /// What holds in another pose: all but the normals and tangents.
    pub fn in_another_pose(mut self) -> Self {
        self.sections.iter_mut().for_each(|own| (own.normals, own.tangents) = (None, None));
        self
    }
}

/// Numbers names in the order that they are met.
#[derive(Default)]
pub(crate) struct Numbering {
    pub names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Numbering {
    pub fn number(&mut self, name: &str) -> usize {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.into(), self.names.len());
            self.names.push(name.into());
            self.names.len() - 1
        })
    }
}

/// A normal after a map: along M⁻ᵀn, by cofactors, which exist even where M flattens the mesh.
pub(crate) fn turned_normal(normal: glam::DVec3, matrix: DMat3) -> [f32; 3] {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    let turned = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
    if matrix.determinant() < 0.0 { -turned } else { turned }.normalize_or_zero().as_vec3().into()
}

/// A tangent and its sign after a map.
pub(crate) fn turned_tangent(tangent: glam::DVec3, sign: f64, matrix: DMat3) -> [f32; 4] {
    let sign = if (sign < 0.0) == (matrix.determinant() < 0.0) { 1.0 } else { -1.0 };
    (matrix * tangent).normalize_or(glam::DVec3::X).as_vec3().extend(sign).into()
}

/// Makes a colour linear. Its alpha is so already.
pub fn from_srgb([r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    let linear = |x: f32| if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
    [linear(r), linear(g), linear(b), alpha]
}

/// The inverse of [`from_srgb`].
pub fn to_srgb([r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    let coded = |x: f32| if x <= 0.0031308 { x * 12.92 } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    [coded(r), coded(g), coded(b), alpha]
}
