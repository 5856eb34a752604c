//! One object's polygons, and their attributes as layers.

use std::collections::HashMap;

use glam::{DAffine2, Vec2, Vec3};
use meshseg_io::{Layer, Section, to_srgb};

use super::objects::plain;
use super::record::Record;
use crate::model::{Model, Object};

/// A corner, by its section's place in the object, its face, and its place in the section.
#[derive(Clone, Copy)]
struct Corner {
    section: usize,
    face: usize,
    own: usize,
    /// Its place among the object's vertices.
    vertex: i32,
}

pub(super) struct Geometry<'a> {
    model: &'a Model<'a>,
    sections: &'a [&'a Section],
    /// The model's that it has, ascending.
    pub vertices: Vec<u32>,
    /// The look's that it has, ascending.
    pub materials: Vec<Option<usize>>,
    pub uv_names: Vec<String>,
    corners: Vec<Corner>,
}

/// The names of an object's layers of one kind. Those with none get Blender's.
fn names<T>(
    sections: &[&Section],
    layers: fn(&Section) -> &[Layer<T>],
    usual: &str,
) -> Vec<String> {
    let fullest =
        sections.iter().map(|own| layers(own)).max_by_key(|all| all.len()).unwrap_or_default();
    let name = |(number, layer): (usize, &Layer<T>)| match (&layer.name[..], number) {
        ("", 0) => usual.into(),
        ("", _) => format!("{usual}.{number:03}"),
        (name, _) => plain(name),
    };
    fullest.iter().enumerate().map(name).collect()
}

fn element(
    kind: &'static str,
    number: usize,
    name: &str,
    mapping: &str,
    reference: &str,
) -> Record {
    let record = Record::new(kind).value(number as i32).field("Version", 101).field("Name", name);
    record.field("MappingInformationType", mapping).field("ReferenceInformationType", reference)
}

fn vectors(kind: &'static str, field: &'static str, values: impl Iterator<Item = Vec3>) -> Record {
    let values = Vec::from_iter(values.flat_map(|own| own.as_dvec3().to_array()));
    element(kind, 0, "", "ByPolygonVertex", "Direct").field(field, values)
}

impl<'a> Geometry<'a> {
    pub fn new(model: &'a Model, Object { sections, .. }: &'a Object) -> Self {
        let polygons = model.polygons;
        let mut vertices = Vec::from_iter(
            sections.iter().flat_map(|own| &polygons.corners()[model.corners(own)]).copied(),
        );
        let mut materials = Vec::from_iter(
            sections.iter().flat_map(|own| own.faces.clone().map(|face| own.material(face))),
        );
        vertices.sort_unstable();
        vertices.dedup();
        materials.sort_unstable();
        materials.dedup();
        let mut corners = Vec::new();
        for (section, own) in sections.iter().enumerate() {
            let first = model.corners(own).start;
            for face in own.faces.clone() {
                let start = corners.len();
                corners.extend(polygons.corner_range(face).map(|at| {
                    let vertex =
                        vertices.partition_point(|&other| other < polygons.corners()[at]) as i32;
                    Corner { section, face, own: at - first, vertex }
                }));
                if model.is_mirrored() {
                    corners[start + 1..].reverse();
                }
            }
        }
        Self {
            model,
            sections,
            vertices,
            materials,
            uv_names: names(sections, |own| &own.uv_sets, "UVMap"),
            corners,
        }
    }

    fn faces(&self) -> impl Iterator<Item = &[Corner]> {
        self.corners.chunk_by(|a, b| a.face == b.face)
    }

    pub fn fill(&self, record: Record) -> Record {
        let points = self.vertices.iter().flat_map(|&vertex| self.model.point(vertex).to_array());
        // A polygon's last corner is stored inverted.
        let indices = self.faces().flat_map(|face| {
            (1..)
                .zip(face)
                .map(|(count, own)| if count == face.len() { !own.vertex } else { own.vertex })
        });
        let colour_names = names(self.sections, |own| &own.colour_sets, "Color");
        let mut elements = Vec::from_iter(self.shading().into_iter().map(|own| (0, own)));
        elements.extend(
            colour_names.iter().enumerate().map(|(set, name)| (set, self.colours(set, name))),
        );
        elements
            .extend(self.uv_names.iter().enumerate().map(|(set, name)| (set, self.uvs(set, name))));
        let layers =
            Vec::from_iter((0..colour_names.len().max(self.uv_names.len()).max(1)).map(|layer| {
                let own = elements.iter().filter(|own| own.0 == layer);
                let own = own.map(|own| {
                    Record::new("LayerElement")
                        .field("Type", own.1.name)
                        .field("TypedIndex", layer as i32)
                });
                Record::new("Layer").value(layer as i32).field("Version", 100).with(own)
            }));
        let record = record.field("GeometryVersion", 124).field("Vertices", Vec::from_iter(points));
        record
            .field("PolygonVertexIndex", Vec::from_iter(indices))
            .with(elements.into_iter().map(|own| own.1))
            .with(layers)
    }

    /// The normals, any tangents, the materials, and the smoothing groups that Unreal asks for.
    fn shading(&self) -> Vec<Record> {
        let normals = Vec::from_iter(self.sections.iter().map(|own| self.model.normals(own)));
        let normal = |at: &Corner| normals[at.section][at.own];
        let mut records =
            vec![vectors("LayerElementNormal", "Normals", self.corners.iter().map(normal))];
        if let Some(tangents) =
            self.sections.iter().map(|own| self.model.tangents(own)).collect::<Option<Vec<_>>>()
        {
            let along = |at: &Corner| Vec3::from_slice(&tangents[at.section][at.own]);
            let across =
                |at: &Corner| normal(at).cross(along(at)) * tangents[at.section][at.own][3];
            records.push(vectors(
                "LayerElementBinormal",
                "Binormals",
                self.corners.iter().map(across),
            ));
            records.push(vectors(
                "LayerElementTangent",
                "Tangents",
                self.corners.iter().map(along),
            ));
        }
        let slots = Vec::from_iter(self.faces().map(|face| {
            let material = self.sections[face[0].section].material(face[0].face);
            self.materials.partition_point(|&other| other < material) as i32
        }));
        records.push(
            element("LayerElementSmoothing", 0, "", "ByPolygon", "Direct")
                .field("Smoothing", vec![1; slots.len()]),
        );
        records.push(
            element("LayerElementMaterial", 0, "", "ByPolygon", "IndexToDirect")
                .field("Materials", slots),
        );
        records
    }

    /// Corners of one vertex share a value where they can, which is what joins a UV island.
    fn indexed<const N: usize>(&self, value: impl Fn(&Corner) -> [f32; N]) -> (Vec<f64>, Vec<i32>) {
        let (mut values, mut firsts, mut others) =
            (Vec::<[f32; N]>::new(), vec![None; self.vertices.len()], HashMap::new());
        let index = |corner: &Corner| {
            let own = value(corner);
            let add = |values: &mut Vec<_>| {
                values.push(own);
                values.len() as i32 - 1
            };
            match *firsts[corner.vertex as usize].get_or_insert_with(|| add(&mut values)) {
                first if values[first as usize] == own => first,
                _ => *others
                    .entry((corner.vertex, own.map(f32::to_bits)))
                    .or_insert_with(|| add(&mut values)),
            }
        };
        let indices = self.corners.iter().map(index).collect();
        (values.into_iter().flatten().map(f64::from).collect(), indices)
    }

    fn colours(&self, set: usize, name: &str) -> Record {
        let (values, indices) = self.indexed(|at| {
            self.sections[at.section]
                .colour_sets
                .get(set)
                .map_or([1.0; 4], |own| to_srgb(own.values[at.own]))
        });
        element("LayerElementColor", set, name, "ByPolygonVertex", "IndexToDirect")
            .field("Colors", values)
            .field("ColorIndex", indices)
    }

    /// A glTF's texture transform goes into its UVs. Quantised ones mean nothing without it, and
    /// engines do not take it from an FBX.
    fn uvs(&self, set: usize, name: &str) -> Record {
        let look = self.model.look;
        let (values, indices) = self.indexed(|at| {
            let section = self.sections[at.section];
            let maps = section
                .material(at.face)
                .filter(|_| look.gltf.is_some())
                .map_or(&[][..], |own| &look.materials[own].maps);
            let transform = maps
                .iter()
                .find(|map| map.uv_set == set)
                .map_or(DAffine2::IDENTITY, |map| map.transform);
            let uv = section.uv_sets.get(set).map_or(Vec2::ZERO, |own| own.values[at.own].into());
            transform.transform_point2(uv.as_dvec2()).as_vec2().into()
        });
        element("LayerElementUV", set, name, "ByPolygonVertex", "IndexToDirect")
            .field("UV", values)
            .field("UVIndex", indices)
    }
}
