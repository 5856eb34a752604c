//! The polygons, UVs and normals of a figure in its unanimated pose.

use glam::{DAffine2, DMat3, DVec3, Vec2};
use meshseg_mesh::Polygons;

use super::accessors::Accessors;
use super::document::Document;
use super::figure::{Figure, Instance, Placement, displace};
use super::hierarchy::widen;
use super::mesh::Primitive;
use super::uv_transform;
use crate::formats::scene::Shading;

pub fn assemble(
    document: &Document,
    figure: &Figure,
    accessors: &mut Accessors,
) -> Result<(Polygons, Shading), String> {
    let placement = figure.place(&figure.rest);
    let mut polygons = Polygons::default();
    let mut shading = Shading {
        uvs: figure.primitives().any(|(_, primitive)| primitive.uvs.is_some()).then(Vec::new),
        normals: figure
            .primitives()
            .any(|(_, primitive)| primitive.normals.is_some())
            .then(Vec::new),
    };
    let mut first_vertex = 0;
    for (instance, primitive) in figure.primitives() {
        let blame = |error| format!("object \"{}\": {error}", instance.name);
        // The joints of a skin could disagree, and then most vertices decide.
        let transforms = placement.transforms(instance, primitive);
        let mirrored = transforms.filter(|transform| transform.matrix3.determinant() < 0.0).count();
        let order = if 2 * mirrored > primitive.positions.len() { [0, 2, 1] } else { [0, 1, 2] };
        let triangles = primitive.triangles.iter().map(|corners| order.map(|at| corners[at]));

        triangles.clone().for_each(|corners| polygons.push(&corners.map(|at| first_vertex + at)));
        first_vertex += primitive.positions.len() as u32;
        if let Some(all) = &mut shading.uvs {
            let transform = primitive.material.map_or(DAffine2::IDENTITY, |material| {
                uv_transform::of_material(&document.materials[material])
            });
            let own = uvs(accessors, primitive, transform).map_err(blame)?;
            all.extend(triangles.clone().flatten().map(|vertex| own[vertex as usize]));
        }
        if let Some(all) = &mut shading.normals {
            let own = normals(accessors, figure, &placement, instance, primitive).map_err(blame)?;
            all.extend(triangles.flatten().map(|vertex| own[vertex as usize]));
        }
    }
    Ok((polygons, shading))
}

fn uvs(
    accessors: &mut Accessors,
    primitive: &Primitive,
    transform: DAffine2,
) -> Result<Vec<[f32; 2]>, String> {
    let Some(index) = primitive.uvs else { return Ok(vec![[0.0; 2]; primitive.positions.len()]) };
    let upwards = |stored: [f32; 2]| {
        let uv = transform.transform_point2(Vec2::from(stored).as_dvec2()).as_vec2();
        if uv.is_finite() { [uv.x, 1.0 - uv.y] } else { [0.0; 2] }
    };
    Ok(accessors.floats(index)?.into_iter().map(upwards).collect())
}

fn normals(
    accessors: &mut Accessors,
    figure: &Figure,
    placement: &Placement,
    instance: &Instance,
    primitive: &Primitive,
) -> Result<Vec<[f32; 3]>, String> {
    let Some(index) = primitive.normals else {
        return Ok(vec![[0.0; 3]; primitive.positions.len()]);
    };
    let mut normals = Vec::from_iter(accessors.floats(index)?.into_iter().map(widen));
    let weights = &figure.rest.morph_weights[instance.slot];
    for (target, &weight) in primitive.normal_displacements.iter().zip(weights) {
        if let Some(index) = target.filter(|_| weight != 0.0) {
            displace(&mut normals, &accessors.floats(index)?, weight);
        }
    }
    let placed = normals.into_iter().zip(placement.transforms(instance, primitive));
    Ok(placed.map(|(normal, transform)| turn(normal, transform.matrix3).as_vec3().into()).collect())
}

/// The direction of M⁻ᵀn, by cofactors, which exist even where M flattens the mesh.
fn turn(normal: DVec3, matrix: DMat3) -> DVec3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    let turned = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
    if matrix.determinant() < 0.0 { -turned } else { turned }.normalize_or_zero()
}
