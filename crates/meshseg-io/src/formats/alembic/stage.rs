//! Joins the chosen meshes' faces, UVs and normals into one surface.

use glam::{DMat3, Vec3};
use meshseg_mesh::Polygons;

use super::animation::{Animation, Placed};
use super::archive::Archive;
use super::attribute::Attribute;
use super::mesh::Mesh;
use crate::formats::scene::{Owner, Shading, Stage};
use crate::formats::{MOST_ELEMENTS, room_for, within_limit};

/// A corner's index, UV and normal, with room to grow.
const BYTES_PER_CORNER: usize = 48;

pub(super) fn build(
    animation: &Animation,
    clip: String,
    mut warnings: Vec<String>,
) -> Result<Stage, String> {
    let Animation { archive, meshes, timeline, .. } = animation;
    let total = |count: fn(&Mesh) -> usize| {
        meshes.iter().fold(0, |total, mesh| count(&mesh.object).saturating_add(total))
    };
    let (vertices, corners) = (total(|mesh| mesh.vertices), total(|mesh| mesh.corners));
    within_limit(vertices, "vertices", MOST_ELEMENTS)
        .and(within_limit(corners, "corners", MOST_ELEMENTS))
        .and_then(|()| room_for::<[u8; BYTES_PER_CORNER]>(corners))
        .map_err(|fault| fault.to_string())?;

    let (mut polygons, mut shading) = (Polygons::default(), Shading::default());
    let (mut first_vertex, mut face, mut owners) = (0, Vec::new(), Vec::new());
    for (mesh, placement) in meshes.iter().zip(animation.placements(0)?) {
        let stored = mesh.object.polygons(archive).map_err(|error| mesh.blame(error))?;
        // Programs name the transform after the object, and the shape below it after its data.
        let name = mesh.path.rsplit('/').take(2).filter(|name| !name.is_empty()).last();
        owners.push(Owner { name: name.unwrap_or_default().into(), first_face: polygons.len() });
        let Mesh { uvs, normals, .. } = &*mesh.object;
        let uvs = at_corners(archive, mesh, &stored, uvs, "UVs", &mut warnings);
        let mut normals = at_corners(archive, mesh, &stored, normals, "normals", &mut warnings);
        if let Some(normals) = &mut normals {
            turn_normals(normals, placement.matrix3);
        }

        // Alembic's faces are clockwise, unless a mirroring transform has turned them already.
        let mirrored = placement.matrix3.determinant() < 0.0;
        let first_corner = polygons.corners().len();
        let mut order = Vec::with_capacity(stored.corners().len());
        for range in (0..stored.len()).map(|face| stored.corner_range(face)) {
            order.extend(range.clone());
            if !mirrored {
                order[range.clone()].reverse();
            }
            face.clear();
            face.extend(order[range].iter().map(|&corner| first_vertex + stored.corners()[corner]));
            polygons.push(&face);
        }
        append(&mut shading.uvs, uvs, first_corner, &order);
        append(&mut shading.normals, normals, first_corner, &order);
        first_vertex += mesh.object.vertices as u32;
    }
    Ok(Stage {
        vertices,
        polygons,
        shading,
        objects: meshes.iter().map(|mesh| mesh.path.clone()).collect(),
        owners,
        rest_in_front: false,
        companions: Vec::new(),
        clips: vec![(clip, timeline.frames.clone())],
        warnings,
    })
}

fn at_corners<const N: usize>(
    archive: &Archive,
    mesh: &Placed<Mesh>,
    stored: &Polygons,
    attribute: &Result<Option<Attribute>, String>,
    what: &str,
    warnings: &mut Vec<String>,
) -> Option<Vec<[f32; N]>> {
    let values = match attribute {
        Ok(attribute) => attribute.as_ref()?.at_corners(archive, stored, mesh.object.vertices),
        Err(error) => Err(error.clone()),
    };
    let warn = |error| warnings.push(mesh.blame(format!("its {what} are left out: {error}")));
    values.map_err(warn).ok()
}

fn turn_normals(normals: &mut [[f32; 3]], linear: DMat3) {
    let turn = linear.inverse().transpose();
    for normal in normals {
        *normal = (turn * Vec3::from(*normal).as_dvec3()).normalize_or_zero().as_vec3().into();
    }
}

/// Adds one mesh's corner values in `order`, with zeros for the meshes that have none.
fn append<const N: usize>(
    joined: &mut Option<Vec<[f32; N]>>,
    values: Option<Vec<[f32; N]>>,
    first_corner: usize,
    order: &[usize],
) {
    if let Some(values) = values {
        let joined = joined.get_or_insert_with(|| vec![[0.0; N]; first_corner]);
        joined.extend(order.iter().map(|&corner| values[corner]));
    } else if let Some(joined) = joined {
        joined.resize(first_corner + order.len(), [0.0; N]);
    }
}
