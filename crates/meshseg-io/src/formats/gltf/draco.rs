//! Primitives under `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use serde::Deserialize;

use super::{damaged, extensions};
use crate::error::Fault;
use crate::formats::room_for;
use crate::formats::scalar::Scalar;

/// A regular grid packs a few hundred faces into a byte, and real meshes about one.
const MOST_FACES_A_BYTE: u64 = 1 << 10;

/// An accessor's elements, tightly packed.
pub struct Unpacked {
    pub scalar: Scalar,
    pub width: usize,
    pub count: usize,
    pub bytes: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mark {
    buffer_view: u32,
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

pub struct Packed {
    pub buffer_view: u32,
    indices: usize,
    /// Each accessor, with the number that Draco has for it.
    attributes: Vec<(usize, u32)>,
}

impl Packed {
    pub fn of(primitive: &Primitive) -> Result<Option<Self>, Fault> {
        let mark = primitive.extensions.as_ref().and_then(|all| all.others.get(extensions::DRACO));
        let Some(mark) = mark else { return Ok(None) };
        let Mark { buffer_view, attributes } = Mark::deserialize(mark)
            .map_err(|error| damaged(format!("its Draco settings: {error}")))?;
        let indices =
            primitive.indices.ok_or_else(|| damaged("a Draco primitive has no indices"))?;
        let known = attributes.into_iter().filter(|(semantic, _)| *semantic != Checked::Invalid);
        let attributes = known
            .filter_map(|(semantic, id)| Some((primitive.attributes.get(&semantic)?.value(), id)));
        Ok(Some(Self { buffer_view, indices: indices.value(), attributes: attributes.collect() }))
    }

    pub fn accessors(&self) -> impl Iterator<Item = usize> {
        self.attributes.iter().map(|pair| pair.0).chain([self.indices])
    }

    pub fn unpack(&self, bytes: &[u8]) -> Result<Vec<(usize, Unpacked)>, Fault> {
        let (mut limits, mut mesh) = (DecodeLimits::default(), Mesh::new());
        limits.max_faces = MOST_FACES_A_BYTE * bytes.len() as u64;
        limits.max_points = 3 * limits.max_faces;
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| damaged(format!("its Draco data cannot be decoded ({error})")))?;
        room_for::<[f32; 4]>(mesh.num_points() * self.attributes.len() + mesh.num_faces())?;
        let corners = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes());
        let indices = Unpacked {
            scalar: Scalar::U32,
            width: 1,
            count: 3 * mesh.num_faces(),
            bytes: corners.collect(),
        };
        let attributes = self.attributes.iter().map(|&(accessor, id)| {
            let values =
                mesh.attribute_by_unique_id(id).and_then(|own| by_point(own, mesh.num_points()));
            Ok((
                accessor,
                values.ok_or_else(|| damaged(format!("its Draco data lacks attribute {id}")))?,
            ))
        });
        attributes.chain([Ok((self.indices, indices))]).collect()
    }
}

fn by_point(attribute: &PointAttribute, count: usize) -> Option<Unpacked> {
    let scalar = match attribute.data_type() {
        DataType::Int8 => Scalar::I8,
        DataType::Uint8 => Scalar::U8,
        DataType::Int16 => Scalar::I16,
        DataType::Uint16 => Scalar::U16,
        DataType::Uint32 => Scalar::U32,
        DataType::Float32 => Scalar::F32,
        _ => return None,
    };
    let (width, stride) =
        (usize::from(attribute.num_components()), usize::try_from(attribute.byte_stride()).ok()?);
    let mut bytes = Vec::new();
    for point in 0..count as u32 {
        let start = attribute.mapped_index(PointIndex(point)).0 as usize * stride;
        bytes.extend(attribute.buffer().data().get(start..)?.get(..width * scalar.size())?);
    }
    (width > 0).then_some(Unpacked { scalar, width, count, bytes })
}
