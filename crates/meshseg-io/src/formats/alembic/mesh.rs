//! One polygon or subdivision mesh, in its own space.

use glam::DVec3;
use meshseg_mesh::Polygons;

use super::archive::Archive;
use super::attribute::Attribute;
use super::ogawa::Group;
use super::property::{Compound, Property};
use super::time::Moment;
use crate::error::Fault;
use crate::formats::push_polygon;

pub(super) struct Mesh {
    pub vertices: usize,
    pub corners: usize,
    pub positions: Property,
    face_sizes: Property,
    face_indices: Property,
    /// Its UVs, normals and other attributes. One that is unreadable does not make the mesh unusable.
    pub attributes: Vec<Result<Attribute, Fault>>,
}

impl Mesh {
    /// Checks that the topology is constant, without reading it. `None` if it is always empty.
    pub fn read(archive: &Archive, object: Group) -> Result<Option<Self>, Fault> {
        let schema = Compound::of_object(archive, object)?.require(".geom")?.members(archive)?;
        let Some(positions) = schema.get("P").cloned() else { return Ok(None) };
        let face_sizes = schema.require(".faceCounts")?.clone();
        let face_indices = schema.require(".faceIndices")?.clone();

        let changes = [
            positions.first_change(archive, Property::count)?,
            face_sizes.first_change(archive, Property::digest)?,
            face_indices.first_change(archive, Property::digest)?,
        ];
        if let Some(sample) = changes.into_iter().flatten().min() {
            return Err(Fault::unusable(
                format!(
                    "its topology changes at sample {sample}, but every frame must be the same mesh"
                ),
                "export it without remeshing, booleans or other steps that change the faces",
            ));
        }
        let coordinates = positions.count(archive, 0)?;
        if positions.extent != 3 || !coordinates.is_multiple_of(3) {
            return Err(positions.invalid("should have three coordinates for each vertex"));
        }

        let read = |property| Attribute::read(archive, property);
        let mut attributes =
            Vec::from_iter(["uv", "N"].iter().flat_map(|name| schema.get(name)).map(read));
        match schema.get(".arbGeomParams").map(|extras| extras.members(archive)) {
            Some(Ok(extras)) => {
                attributes.extend(extras.iter().map(|own| Attribute::read(archive, own)))
            }
            Some(Err(fault)) => attributes.push(Err(fault)),
            None => {}
        }
        Ok((coordinates > 0).then_some(Self {
            vertices: coordinates / 3,
            corners: face_indices.count(archive, 0)?,
            attributes,
            positions,
            face_sizes,
            face_indices,
        }))
    }

    /// The faces as stored, which is clockwise.
    pub fn polygons(&self, archive: &Archive) -> Result<Polygons, Fault> {
        let indices = self.face_indices.integers(archive, 0)?;
        let mismatch = || self.face_sizes.invalid("does not add up to the number of corners");
        let mut rest = &indices[..];
        let (mut polygons, mut corners) = (Polygons::default(), Vec::new());
        for (face, size) in self.face_sizes.integers(archive, 0)?.into_iter().enumerate() {
            let in_face = |fault: Fault| fault.within(format!("face {face}"));
            let own = usize::try_from(size).ok().and_then(|size| rest.split_off(..size));
            corners.clear();
            for &index in own.ok_or_else(mismatch)? {
                if !(0..self.vertices as i64).contains(&index) {
                    let vertices = self.vertices;
                    return Err(in_face(Fault::IndexOutOfRange { index, vertices, first: 0 }));
                }
                corners.push(index as u32);
            }
            push_polygon(&mut polygons, &corners).map_err(in_face)?;
        }
        if rest.is_empty() { Ok(polygons) } else { Err(mismatch()) }
    }

    pub fn points(
        &self,
        archive: &Archive,
        moment: Moment,
    ) -> Result<impl Iterator<Item = DVec3>, Fault> {
        let mut values = self.positions.floats(archive, moment.sample)?;
        if let Some(blend) = moment.blend {
            let next = self.positions.floats(archive, moment.sample + 1)?;
            values.iter_mut().zip(next).for_each(|(value, next)| *value += blend * (next - *value));
        }
        if values.len() != 3 * self.vertices {
            return Err(self.positions.invalid("changed while it was being read"));
        }
        Ok((0..self.vertices).map(move |vertex| DVec3::from_slice(&values[3 * vertex..])))
    }
}
