//! A mesh's primitives: triangles, morph targets and skin weights.

use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};

use super::accessors::Accessors;
use super::damaged;
use crate::error::Fault;

/// What a mesh takes, worked out before anything is decoded.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub vertices: f64,
    pub corners: f64,
    pub bytes: f64,
    /// Primitives that have no triangles.
    pub skipped: usize,
    pub morph_targets: usize,
}

pub struct Primitive {
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// Each morph target's displacements; empty if it moves nothing.
    pub displacements: Vec<Vec<[f32; 3]>>,
    pub influences: Option<Influences>,
    /// Its place among its mesh's, including those that have no triangles.
    pub number: usize,
}

/// For each vertex, the joints that move it, with weights that sum to 1.
pub struct Influences {
    starts: Vec<usize>,
    entries: Vec<(u32, f64)>,
    pub highest_joint: usize,
    pub has_unweighted_vertices: bool,
}

impl Influences {
    #[inline]
    pub fn of(&self, vertex: usize) -> &[(u32, f64)] {
        &self.entries[self.starts[vertex]..self.starts[vertex + 1]]
    }
}

pub fn measure(accessors: &mut Accessors, mesh: &json::Mesh) -> Result<Size, Fault> {
    let mut size = Size::default();
    for primitive in &mesh.primitives {
        size.morph_targets = size.morph_targets.max(targets(primitive).len());
        let Some((mode, positions)) = surface(primitive)? else {
            size.skipped += 1;
            continue;
        };
        accessors.unpack(primitive)?;
        let vertices = accessors.count(positions)?;
        let listed = primitive.indices.map_or(Ok(vertices), |indices| accessors.count(indices))?;
        size.vertices += vertices as f64;
        let corners = listed as f64 * if mode == Mode::Triangles { 1.0 } else { 3.0 };
        size.corners += corners;
        size.bytes += corners * (primitive.attributes.len() * size_of::<[f32; 4]>()) as f64;

        let attributes = primitive.attributes.iter().filter_map(|(semantic, &index)| {
            use Semantic::{Joints, Normals, Positions, TexCoords, Weights};
            matches!(semantic, Valid(Positions | Normals | TexCoords(0) | Joints(_) | Weights(_)))
                .then_some(index)
        });
        let morphs =
            targets(primitive).iter().flat_map(|target| [target.positions, target.normals]);
        for index in attributes.chain(morphs.flatten()) {
            let count = accessors.count(index)?;
            if count != vertices {
                let fault =
                    format!("accessor {index} has {count} elements for {vertices} vertices");
                return Err(damaged(fault));
            }
            size.bytes += accessors.decoded_bytes(index)?;
        }
        size.bytes += (size_of::<Primitive>() + size_of_val(targets(primitive))) as f64;
    }
    Ok(size)
}

/// The primitives that have triangles, of a mesh that has been [`measure`]d.
pub fn read(accessors: &mut Accessors, mesh: &json::Mesh) -> Result<Vec<Primitive>, Fault> {
    let mut primitives = Vec::new();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let Some((mode, positions)) = surface(primitive)? else { continue };
        let positions = accessors.finite(positions)?;
        let displacements = targets(primitive)
            .iter()
            .map(|target| target.positions.map_or(Ok(Vec::new()), |index| accessors.finite(index)));
        primitives.push(Primitive {
            displacements: displacements.collect::<Result<_, _>>()?,
            triangles: triangles(accessors, primitive, mode, positions.len())?,
            influences: influences(accessors, primitive, positions.len())?,
            number,
            positions,
        });
    }
    Ok(primitives)
}

pub fn attribute(primitive: &json::mesh::Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Valid(semantic)).copied()
}

pub fn targets(primitive: &json::mesh::Primitive) -> &[json::mesh::MorphTarget] {
    primitive.targets.as_deref().unwrap_or_default()
}

/// The mode and positions, if the primitive is made of triangles.
fn surface(primitive: &json::mesh::Primitive) -> Result<Option<(Mode, Index<Accessor>)>, Fault> {
    match primitive.mode {
        Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => {
            Ok(attribute(primitive, Semantic::Positions).map(|positions| (mode, positions)))
        }
        Valid(_) => Ok(None),
        _ => Err(damaged("a primitive has an unknown mode")),
    }
}

fn triangles(
    accessors: &mut Accessors,
    primitive: &json::mesh::Primitive,
    mode: Mode,
    vertices: usize,
) -> Result<Vec<[u32; 3]>, Fault> {
    let corners = match primitive.indices {
        None => (0..vertices as u32).collect(),
        Some(index) => {
            let corners = accessors.integers::<1>(index)?.into_flattened();
            if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= vertices) {
                let fault = format!("refers to vertex {corner}, but there are only {vertices}");
                return Err(damaged(format!("accessor {index} {fault}")));
            }
            corners
        }
    };
    let runs = corners.windows(3);
    match (mode, corners.as_chunks()) {
        (Mode::TriangleStrip, _) => {
            Ok(runs.enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect())
        }
        (Mode::TriangleFan, _) => Ok(runs.map(|run| [run[1], run[2], corners[0]]).collect()),
        (_, (triangles, [])) => Ok(triangles.to_vec()),
        _ => Err(damaged(format!("{} corners do not make whole triangles", corners.len()))),
    }
}

fn influences(
    accessors: &mut Accessors,
    primitive: &json::mesh::Primitive,
    vertices: usize,
) -> Result<Option<Influences>, Fault> {
    let mut sets = Vec::new();
    for (semantic, &joints) in &primitive.attributes {
        let &Valid(Semantic::Joints(set)) = semantic else { continue };
        let weights = attribute(primitive, Semantic::Weights(set))
            .ok_or_else(|| damaged(format!("JOINTS_{set} has no WEIGHTS_{set}")))?;
        sets.push((accessors.integers::<4>(joints)?, accessors.finite::<4>(weights)?));
    }
    let Some((first_joints, _)) = sets.first() else { return Ok(None) };

    let (mut starts, mut entries, mut has_unweighted_vertices) = (vec![0], Vec::new(), false);
    for vertex in 0..vertices {
        let pairs = sets.iter().flat_map(|(joints, weights)| {
            joints[vertex].into_iter().zip(weights[vertex].map(f64::from))
        });
        // Unused slots may name any joint.
        let pairs = pairs.filter(|&(_, weight)| weight != 0.0);
        let sum: f64 = pairs.clone().map(|(_, weight)| weight).sum();
        if sum > 0.0 {
            entries.extend(pairs.map(|(joint, weight)| (joint, weight / sum)));
        } else {
            has_unweighted_vertices = true;
            entries.push((first_joints[vertex][0], 1.0));
        }
        starts.push(entries.len());
    }
    let highest_joint = entries.iter().map(|&(joint, _)| joint as usize).max().unwrap_or(0);
    Ok(Some(Influences { starts, entries, highest_joint, has_unweighted_vertices }))
}
