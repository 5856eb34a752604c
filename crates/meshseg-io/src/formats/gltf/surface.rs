//! The polygons, UVs and normals of a figure in its unanimated pose.

use glam::{DMat3, DVec3};
use meshseg_mesh::Polygons;

use super::accessors::Accessors;
use super::figure::{Figure, Instance, Placement, displace};
use super::hierarchy::widen;
use super::mesh::Primitive;
use crate::formats::scene::Shading;

pub fn assemble(figure: &Figure, accessors: &mut Accessors) -> Result<(Polygons, Shading), String> {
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
            let own = uvs(accessors, primitive).map_err(blame)?;
            all.extend(triangles.clone().flatten().map(|vertex| own[vertex as usize]));
        }
        if let Some(all) = &mut shading.normals {
            let own = normals(accessors, figure, &placement, instance, primitive).map_err(blame)?;
            all.extend(triangles.flatten().map(|vertex| own[vertex as usize]));
        }
    }
    Ok((polygons, shading))
}

fn uvs(accessors: &mut Accessors, primitive: &Primitive) -> Result<Vec<[f32; 2]>, String> {
    let Some(index) = primitive.uvs else { return Ok(vec![[0.0; 2]; primitive.positions.len()]) };
    let upwards =
        |[u, v]: [f32; 2]| if u.is_finite() && v.is_finite() { [u, 1.0 - v] } else { [0.0; 2] };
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
    let mut normals = accessors.floats(index)?;
    let weights = &figure.rest.morph_weights[instance.slot];
    for (target, &weight) in primitive.normal_displacements.iter().zip(weights) {
        if let Some(index) = target.filter(|_| weight != 0.0) {
            displace(&mut normals, &accessors.floats(index)?, weight);
        }
    }
    for (normal, transform) in normals.iter_mut().zip(placement.transforms(instance, primitive)) {
        *normal = turn(widen(*normal), transform.matrix3).to_array().map(|x| x as f32);
    }
    Ok(normals)
}

/// The direction of M⁻ᵀn, by cofactors, which exist even where M flattens the mesh.
fn turn(normal: DVec3, matrix: DMat3) -> DVec3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    let turned = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
    if matrix.determinant() < 0.0 { -turned } else { turned }.normalize_or_zero()
}
