//! A primitive has one material, only triangles, and one value of each attribute for each vertex.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, extensions};
use meshseg_io::Section;
use serde_json::json;

use super::buffer::{Buffer, INDICES, VERTICES};
use super::materials::{Materials, VARIANTS};
use crate::error::ExportError;
use crate::model::{Model, Object};

/// Normals closer than this differ only by rounding.
const SAME_NORMAL: f32 = 1.4e-3;

pub(super) struct Primitives<'a> {
    model: &'a Model<'a>,
    /// Each triangle's face and corners, by face.
    triangles: Vec<(u32, [u32; 3])>,
    /// Whether there is one section, which then keeps even the vertices that no face uses.
    is_one_section: bool,
    /// Each vertex's number in the latest primitive that has it.
    numbers: Vec<u32>,
}

/// A section's values, by its own corners.
struct Corners<'a> {
    section: &'a Section,
    first: usize,
    normals: Vec<Vec3>,
    tangents: Option<Vec<[f32; 4]>>,
}

impl Corners<'_> {
    /// All of a corner's values but its normal.
    fn others(&self, corner: usize) -> impl Iterator<Item = &f32> {
        let uvs = self.section.uv_sets.iter().flat_map(move |set| &set.values[corner]);
        let colours = self.section.colour_sets.iter().map(|set| &set.values);
        uvs.chain(colours.chain(&self.tangents).flat_map(move |values| &values[corner]))
    }
}

/// A primitive's vertices: the mesh's that it uses, in order, and then any copies that seams need.
struct Vertices {
    /// The mesh's vertex of each, and the section's corner that it has its values from.
    sources: Vec<(u32, Option<usize>)>,
    indices: Vec<[u32; 1]>,
}

impl<'a> Primitives<'a> {
    pub fn new(model: &'a Model, objects: &[Object]) -> Self {
        let mut triangles = Vec::with_capacity(model.polygons.triangle_count());
        let order = if model.is_mirrored() { [0, 2, 1] } else { [0, 1, 2] };
        model.rest.triangulate(model.polygons, |face, own| {
            triangles.push((face as u32, order.map(|at| own[at] as u32)))
        });
        let is_one_section = objects.len() == 1 && objects[0].sections.len() == 1;
        Self { model, triangles, is_one_section, numbers: vec![0; model.rest.len()] }
    }

    pub fn of(
        &mut self,
        object: &Object,
        materials: &mut Materials,
        buffer: &mut Buffer,
    ) -> Result<Vec<Primitive>, ExportError> {
        let (model, mut primitives) = (self.model, Vec::new());
        for &section in &object.sections {
            let [from, to] = [section.faces.start, section.faces.end]
                .map(|face| self.triangles.partition_point(|own| (own.0 as usize) < face));
            let mut by_material = BTreeMap::<_, Vec<u32>>::new();
            for run in self.triangles[from..to]
                .chunk_by(|a, b| section.material(a.0 as usize) == section.material(b.0 as usize))
            {
                by_material
                    .entry(section.material(run[0].0 as usize))
                    .or_default()
                    .extend(run.iter().flat_map(|own| own.1));
            }
            let (first, keeps_all) =
                (model.corners(section).start, self.is_one_section && by_material.len() == 1);
            let corners = Corners {
                section,
                first,
                normals: model.normals(section),
                tangents: model.tangents(section),
            };
            for (material, used) in by_material {
                let vertices = self.vertices(&corners, &used, keeps_all);
                primitives.push(self.primitive(&corners, vertices, material, materials, buffer)?);
            }
        }
        Ok(primitives)
    }

    /// `used` has the mesh's corners of each triangle.
    fn vertices(&mut self, corners: &Corners, used: &[u32], keeps_all: bool) -> Vertices {
        let vertex_at = |&corner: &u32| self.model.polygons.corners()[corner as usize];
        let mut originals = match keeps_all {
            true => Vec::from_iter(0..self.numbers.len() as u32),
            false => used.iter().map(vertex_at).collect(),
        };
        originals.sort_unstable();
        originals.dedup();
        originals
            .iter()
            .zip(0..)
            .for_each(|(&vertex, number)| self.numbers[vertex as usize] = number);
        let (mut sources, mut copies) =
            (Vec::from_iter(originals.into_iter().map(|own| (own, None))), HashMap::new());
        let index = |corner: &u32| {
            let (vertex, own) = (vertex_at(corner), *corner as usize - corners.first);
            let number = self.numbers[vertex as usize];
            let first = *sources[number as usize].1.get_or_insert(own);
            if corners.normals[first].abs_diff_eq(corners.normals[own], SAME_NORMAL)
                && corners.others(first).eq(corners.others(own))
            {
                return [number];
            }
            let values = corners.others(own).chain(corners.normals[own].as_ref());
            [*copies
                .entry((vertex, Vec::from_iter(values.map(|value| value.to_bits()))))
                .or_insert_with(|| {
                    sources.push((vertex, Some(own)));
                    sources.len() as u32 - 1
                })]
        };
        Vertices { indices: used.iter().map(index).collect(), sources }
    }

    fn primitive(
        &self,
        Corners { section, normals, tangents, .. }: &Corners,
        Vertices { sources, indices }: Vertices,
        material: Option<usize>,
        materials: &mut Materials,
        buffer: &mut Buffer,
    ) -> Result<Primitive, ExportError> {
        let (model, corners) = (self.model, || sources.iter().map(|own| own.1.unwrap_or(0)));
        let positions =
            Vec::from_iter(sources.iter().map(|own| model.point(own.0).as_vec3().to_array()));
        let mut attributes = vec![
            (Semantic::Positions, buffer.add_with_range(&positions, VERTICES)?),
            (Semantic::Normals, buffer.add(corners().map(|at| normals[at].to_array()), VERTICES)?),
        ];
        if let Some(tangents) = tangents {
            attributes.push((
                Semantic::Tangents,
                buffer.add(corners().map(|at| tangents[at]), VERTICES)?,
            ));
        }
        for set in 0..section.uv_sets.len().max(materials.uv_sets_of(material)) {
            let uvs =
                corners().map(|at| section.uv_sets.get(set).map_or([0.0; 2], |own| own.values[at]));
            attributes.push((
                Semantic::TexCoords(set as u32),
                buffer.add(uvs.map(|[u, v]| [u, 1.0 - v]), VERTICES)?,
            ));
        }
        for (set, layer) in (0..).zip(&section.colour_sets) {
            let colours = corners().map(|at| layer.values[at].map(|value| value.clamp(0.0, 1.0)));
            attributes.push((Semantic::Colors(set), buffer.add(colours, VERTICES)?));
        }
        let weights = || sources.iter().map(|own| &model.skin.weights[own.0 as usize]);
        for set in (0..2).filter(|set| weights().any(|own| own.1[4 * set] > 0.0)) {
            let joints =
                buffer.add(weights().map(|own| own.0.as_chunks::<4>().0[set]), VERTICES)?;
            let shares =
                buffer.add(weights().map(|own| own.1.as_chunks::<4>().0[set]), VERTICES)?;
            attributes.extend([
                (Semantic::Joints(set as u32), joints),
                (Semantic::Weights(set as u32), shares),
            ]);
        }
        let material = Some(Index::new(materials.number(material)));
        let mappings = Vec::from_iter(section.variants.iter().map(|(own, variants)| {
            json!({"material": materials.number_of_variant(*own as usize), "variants": variants})
        }));
        let marks =
            (!mappings.is_empty()).then(|| [(VARIANTS.into(), json!({"mappings": mappings}))]);
        Ok(Primitive {
            attributes: attributes
                .into_iter()
                .map(|(semantic, accessor)| (Valid(semantic), accessor))
                .collect(),
            indices: Some(buffer.add(indices, INDICES)?),
            material,
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: marks
                .map(|marks| extensions::mesh::Primitive { others: marks.into_iter().collect() }),
            extras: Default::default(),
        })
    }
}
