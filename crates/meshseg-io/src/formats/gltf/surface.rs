//! The polygons and attributes of a figure in its unanimated pose.

use glam::DMat3;
use gltf::json::mesh::Semantic;
use gltf::json::{self, Accessor, Index};
use meshseg_mesh::Polygons;
use serde::Deserialize;

use super::accessors::Accessors;
use super::document::Document;
use super::figure::{Figure, displace};
use super::hierarchy::widen;
use super::mesh::{attribute, targets};
use super::{damaged, extensions};
use crate::asset::{Layer, Section, turned_normal, turned_tangent};
use crate::error::Fault;

/// One section for each primitive.
pub fn assemble(
    document: &Document,
    figure: &Figure,
    accessors: &mut Accessors,
    warnings: &mut Vec<String>,
) -> Result<(Polygons, Vec<Section>), Fault> {
    let placement = figure.place(&figure.rest);
    let (mut polygons, mut sections, mut first_vertex) = (Polygons::default(), Vec::new(), 0);
    let materials = document.verbatim.materials["materials"].as_array().map_or(0, Vec::len);
    for (object, instance) in figure.instances.iter().enumerate() {
        let blame = |fault: Fault| fault.within(format!("object \"{}\"", instance.name));
        for primitive in figure.primitives_of(instance) {
            let turns =
                Vec::from_iter(placement.transforms(instance, primitive).map(|own| own.matrix3));
            // The joints of a skin could disagree, and then most vertices decide.
            let mirrored = turns.iter().filter(|turn| turn.determinant() < 0.0).count();
            let order = if 2 * mirrored > turns.len() { [0, 2, 1] } else { [0, 1, 2] };
            let triangles =
                Vec::from_iter(primitive.triangles.iter().map(|own| order.map(|at| own[at])));
            let faces = polygons.len()..polygons.len() + triangles.len();
            triangles
                .iter()
                .for_each(|corners| polygons.push(&corners.map(|at| first_vertex + at)));
            first_vertex += turns.len() as u32;

            let stored = &document.meshes[instance.mesh].primitives[primitive.number];
            let material = stored
                .material
                .map(|own| own.value() as u32)
                .filter(|&own| (own as usize) < materials);
            let mut attributes =
                Attributes { accessors, stored, corners: triangles.as_flattened(), turns: &turns };
            let normals =
                attributes.normals(&figure.rest.morph_weights[instance.slot]).map_err(blame)?;
            let mut section = Section {
                object,
                materials: vec![material; faces.len()],
                faces,
                is_faceted: normals.is_none() && 3 * triangles.len() == turns.len(),
                variants: variants(stored, materials),
                normals,
                ..Section::default()
            };
            if let Err(fault) = attributes.add_others(&mut section) {
                warnings.push(blame(fault.within("some attributes are left out")).to_string());
            }
            sections.push(section);
        }
    }
    Ok((polygons, sections))
}

/// One primitive's.
struct Attributes<'a, 'b> {
    accessors: &'a mut Accessors<'b>,
    stored: &'a json::mesh::Primitive,
    corners: &'a [u32],
    /// Each vertex's way into world space.
    turns: &'a [DMat3],
}

impl Attributes<'_, '_> {
    fn read<const N: usize>(&mut self, index: Index<Accessor>) -> Result<Vec<[f32; N]>, Fault> {
        match self.accessors.count(index)? == self.turns.len() {
            true => self.accessors.floats(index),
            false => Err(damaged(format!("accessor {index} lacks an element for each vertex"))),
        }
    }

    fn by_corner<T: Copy>(&self, of_vertices: impl Iterator<Item = T>) -> Vec<T> {
        let of_vertices = Vec::from_iter(of_vertices);
        self.corners.iter().map(|&vertex| of_vertices[vertex as usize]).collect()
    }

    fn normals(&mut self, morph_weights: &[f64]) -> Result<Option<Vec<[f32; 3]>>, Fault> {
        let Some(index) = attribute(self.stored, Semantic::Normals) else { return Ok(None) };
        let mut normals = Vec::from_iter(self.read(index)?.into_iter().map(widen));
        for (target, &weight) in targets(self.stored).iter().zip(morph_weights) {
            if let Some(index) = target.normals.filter(|_| weight != 0.0) {
                displace(&mut normals, &self.read(index)?, weight);
            }
        }
        let placed = normals.into_iter().zip(self.turns);
        Ok(Some(self.by_corner(placed.map(|(normal, &turn)| turned_normal(normal, turn)))))
    }

    fn add_others(&mut self, section: &mut Section) -> Result<(), Fault> {
        let stored = self.stored;
        let sets = |semantic: fn(u32) -> Semantic| {
            (0..).map_while(move |set| attribute(stored, semantic(set)))
        };
        for index in sets(Semantic::TexCoords) {
            let upwards = self.read(index)?.into_iter().map(|[u, v]| [u, 1.0 - v]);
            section.uv_sets.push(Layer::new("", self.by_corner(upwards)));
        }
        for index in sets(Semantic::Colors) {
            let colours = match self.accessors.width(index)? {
                3 => self.read(index)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect(),
                _ => self.read(index)?,
            };
            section.colour_sets.push(Layer::new("", self.by_corner(colours.into_iter())));
        }
        if let Some(index) = attribute(stored, Semantic::Tangents) {
            let each = self.read(index)?.into_iter().zip(self.turns);
            let placed = each.map(|([x, y, z, sign], &turn)| {
                turned_tangent(widen([x, y, z]), sign.into(), turn)
            });
            section.tangents = Some(self.by_corner(placed));
        }
        Ok(())
    }
}

fn variants(primitive: &json::mesh::Primitive, materials: usize) -> Vec<(u32, Vec<u32>)> {
    #[derive(Deserialize)]
    struct Mapping {
        material: u32,
        variants: Vec<u32>,
    }
    let mark = primitive.extensions.as_ref().and_then(|all| all.others.get(extensions::VARIANTS));
    let mappings = mark.and_then(|mark| Vec::<Mapping>::deserialize(&mark["mappings"]).ok());
    let sound = mappings.into_iter().flatten().filter(|own| (own.material as usize) < materials);
    sound.map(|own| (own.material, own.variants)).collect()
}
