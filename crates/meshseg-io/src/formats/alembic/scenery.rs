//! Joins the chosen meshes' faces, face sets and attributes into one surface.

use std::collections::HashMap;

use glam::{DMat3, Vec3};
use meshseg_mesh::Polygons;

use super::animation::{Animation, Placed};
use super::archive::{Archive, Kind};
use super::attribute::{Attribute, Meaning};
use super::hierarchy::Node;
use super::mesh::Mesh;
use super::ogawa::Group;
use super::property::Compound;
use crate::asset::{Layer, Look, Material, Numbering, Section, turned_normal};
use crate::error::Fault;
use crate::formats::scene::{Scenery, Timetable};
use crate::formats::{MOST_ELEMENTS, room_for, within_limit};

/// A corner's index, and each of its attributes, with room to grow.
const BYTES_PER_VALUE: usize = 20;

pub(super) fn build(
    animation: &Animation,
    nodes: &[Node],
    clip: String,
    mut warnings: Vec<String>,
) -> Result<Scenery, Fault> {
    let Animation { archive, meshes, timeline, .. } = animation;
    let total = |count: fn(&Mesh) -> usize| {
        meshes.iter().fold(0, |total, mesh| count(&mesh.object).saturating_add(total))
    };
    let (vertices, corners) = (total(|mesh| mesh.vertices), total(|mesh| mesh.corners));
    within_limit(vertices, "vertices", MOST_ELEMENTS)?;
    within_limit(corners, "corners", MOST_ELEMENTS)?;
    room_for::<[u8; BYTES_PER_VALUE]>(total(|mesh| mesh.corners * (1 + mesh.attributes.len())))?;

    let (mut polygons, mut look) = (Polygons::default(), Look::default());
    let (mut first_vertex, mut face_sets) = (0, FaceSets::new(archive, nodes));
    for (mesh, placement) in meshes.iter().zip(animation.placements(0)?) {
        let stored = mesh.object.polygons(archive).map_err(|fault| mesh.blame(fault))?;
        let faces = polygons.len()..polygons.len() + stored.len();
        // Alembic's faces are clockwise, unless a mirroring transform has turned them already.
        let mirrored = placement.matrix3.determinant() < 0.0;
        let (mut order, mut face) = (Vec::with_capacity(stored.corners().len()), Vec::new());
        for range in (0..stored.len()).map(|face| stored.corner_range(face)) {
            order.extend(range.clone());
            if !mirrored {
                order[range.clone()].reverse();
            }
            face.clear();
            face.extend(order[range].iter().map(|&corner| first_vertex + stored.corners()[corner]));
            polygons.push(&face);
        }
        first_vertex += mesh.object.vertices as u32;

        let mut warn = |what: &str, fault: Fault| {
            warnings.push(mesh.blame(fault.within(format!("its {what} are left out"))).to_string());
        };
        let mut section = Section { object: look.objects.len(), faces, ..Section::default() };
        let corners = Corners { archive, mesh, stored: &stored, order: &order };
        for attribute in &mesh.object.attributes {
            let added = match attribute {
                Ok(attribute) => corners.add(attribute, placement.matrix3, &mut section),
                Err(fault) => Err(("attributes", fault.clone())),
            };
            added.unwrap_or_else(|(what, fault)| warn(what, fault));
        }
        match face_sets.of_faces(mesh.node, stored.len()) {
            Ok(materials) => section.materials = materials,
            Err(fault) => warn("face sets", fault),
        }
        look.sections.push(section);
        // Programs name the transform after the object, and the shape below it after its data.
        let name = mesh.path.rsplit('/').take(2).filter(|name| !name.is_empty()).last();
        look.objects.push(name.unwrap_or_default().into());
    }
    look.materials = face_sets.names.names.iter().map(|name| Material::plain(name)).collect();
    look.space.upright = archive.is_y_up.then_some(DMat3::IDENTITY);
    let mut timetable = Timetable::default();
    timetable.push(clip, timeline.frames.clone());
    let objects = meshes.iter().map(|mesh| mesh.path.clone()).collect();
    Ok(Scenery { vertices, polygons, look, objects, timetable, companions: Vec::new(), warnings })
}

/// One mesh's corners as they are stored, and the order that they are taken in.
struct Corners<'a> {
    archive: &'a Archive,
    mesh: &'a Placed<Mesh>,
    stored: &'a Polygons,
    order: &'a [usize],
}

impl Corners<'_> {
    fn layer<const N: usize>(&self, attribute: &Attribute) -> Result<Layer<[f32; N]>, Fault> {
        let values = attribute.at_corners(self.archive, self.stored, self.mesh.object.vertices)?;
        Ok(Layer::new(&attribute.name, self.order.iter().map(|&corner| values[corner]).collect()))
    }

    fn add(
        &self,
        attribute: &Attribute,
        turn: DMat3,
        to: &mut Section,
    ) -> Result<(), (&'static str, Fault)> {
        match attribute.meaning {
            Some(Meaning::Uvs) => to.uv_sets.push(self.layer(attribute).map_err(|at| ("UVs", at))?),
            Some(Meaning::Colours) => {
                to.colour_sets.push(self.layer(attribute).map_err(|at| ("colours", at))?);
            }
            Some(Meaning::Normals) if to.normals.is_none() => {
                let normals =
                    self.layer(attribute).map_err(|at| ("normals", at))?.values.into_iter();
                to.set_normals(
                    normals.map(|own| turned_normal(Vec3::from(own).into(), turn)).collect(),
                );
            }
            _ => {}
        }
        Ok(())
    }
}

/// Programs write a face set for each material, under its name.
struct FaceSets<'a> {
    archive: &'a Archive,
    of_meshes: HashMap<usize, Vec<&'a Node>>,
    /// By object, since instances share theirs.
    faces: HashMap<usize, Result<Vec<i64>, Fault>>,
    names: Numbering,
}

impl<'a> FaceSets<'a> {
    fn new(archive: &'a Archive, nodes: &'a [Node]) -> Self {
        let mut of_meshes = HashMap::<_, Vec<_>>::new();
        for node in nodes.iter().filter(|node| node.kind == Kind::FaceSet) {
            node.parent.inspect(|&mesh| of_meshes.entry(mesh).or_default().push(node));
        }
        Self { archive, of_meshes, faces: HashMap::new(), names: Numbering::default() }
    }

    /// Each face's first set.
    fn of_faces(&mut self, mesh: usize, count: usize) -> Result<Vec<Option<u32>>, Fault> {
        let mut materials = Vec::new();
        for set in self.of_meshes.get(&mesh).into_iter().flatten() {
            let number = self.names.number(set.path.rsplit('/').next().unwrap_or_default());
            let faces =
                self.faces.entry(set.object).or_insert_with(|| faces(self.archive, set.group));
            materials.resize(count, None);
            for &face in faces.as_ref().map_err(Fault::clone)? {
                let own = usize::try_from(face).ok().and_then(|face| materials.get_mut(face));
                own.ok_or_else(|| Fault::Invalid(format!("there is no face {face}")))?
                    .get_or_insert(number as u32);
            }
        }
        Ok(materials)
    }
}

fn faces(archive: &Archive, set: Group) -> Result<Vec<i64>, Fault> {
    let schema = Compound::of_object(archive, set)?.require(".faceset")?.members(archive)?;
    schema.get(".faces").map_or(Ok(Vec::new()), |faces| faces.integers(archive, 0))
}
