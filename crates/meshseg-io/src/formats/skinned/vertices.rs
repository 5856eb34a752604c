//! glTF has one UV and one normal for each vertex, and only triangles.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use meshseg_mesh::{Frame, Polygons};

use crate::formats::Shading;

/// Normals closer than this, as a cosine, differ only by rounding.
const SAME_NORMAL: f64 = 1.0 - 1e-6;

pub(super) struct Vertices {
    /// The mesh's vertex that each one is, or is a copy of.
    pub originals: Vec<u32>,
    pub normals: Vec<DVec3>,
    pub uvs: Option<Vec<[f32; 2]>>,
    pub indices: Vec<u32>,
}

fn smooth_normals(rest: &Frame, polygons: &Polygons) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; rest.len()];
    for corners in polygons.iter() {
        let normal = rest.area_normal(corners);
        corners.iter().for_each(|&vertex| sums[vertex as usize] += normal);
    }
    sums.into_iter().map(|sum| sum.normalize_or(DVec3::Y)).collect()
}

/// A polygon's triangles, as places among its corners. A fan would spill out of a concave one.
fn triangulate(rest: &Frame, corners: &[u32], places: &mut Vec<u32>) {
    let (count, normal) = (corners.len() as u32, rest.area_normal(corners));
    let fan = (2..count).map(|i| [0, i - 1, i]);
    let is_upright = |triangle: [u32; 3]| {
        rest.area_normal(&triangle.map(|i| corners[i as usize])).dot(normal) >= 0.0
    };
    places.clear();
    if !fan.clone().all(is_upright) {
        let ((u, v), origin) =
            (normal.normalize_or(DVec3::Z).any_orthonormal_pair(), rest.point(corners[0] as usize));
        let flat = corners
            .iter()
            .map(|&vertex| rest.point(vertex as usize) - origin)
            .map(|p| [p.dot(u), p.dot(v)]);
        earcut::Earcut::new().earcut(flat, &[] as &[u32], places);
        places
            .as_chunks_mut::<3>()
            .0
            .iter_mut()
            .filter(|triangle| !is_upright(**triangle))
            .for_each(|triangle| triangle.swap(1, 2));
    }
    if places.is_empty() {
        places.extend(fan.flatten());
    }
}

impl Vertices {
    pub fn new(rest: &Frame, polygons: &Polygons, shading: &Shading) -> Self {
        let smooth = smooth_normals(rest, polygons);
        let (mut originals, mut normals) = (Vec::from_iter(0..rest.len() as u32), smooth.clone());
        let (mut uvs, mut taken) = (vec![[0.0; 2]; rest.len()], vec![false; rest.len()]);
        let mut copies = HashMap::new();
        let vertex_at = |(corner, &vertex): (usize, &u32)| {
            let own = vertex as usize;
            let uv = shading
                .uvs
                .as_ref()
                .map(|all| all[corner])
                .filter(|uv| uv.iter().all(|c| c.is_finite()))
                .unwrap_or_default();
            let given = shading
                .normals
                .as_ref()
                .and_then(|all| Vec3::from(all[corner]).as_dvec3().try_normalize());
            let normal = given.unwrap_or(smooth[own]);
            if !std::mem::replace(&mut taken[own], true) {
                (uvs[own], normals[own]) = (uv, normal);
            }
            if uvs[own] == uv && normals[own].dot(normal) > SAME_NORMAL {
                return vertex;
            }
            *copies
                .entry((vertex, uv.map(f32::to_bits), normal.to_array().map(f64::to_bits)))
                .or_insert_with(|| {
                    originals.push(vertex);
                    normals.push(normal);
                    uvs.push(uv);
                    originals.len() as u32 - 1
                })
        };
        let corners: Vec<u32> = polygons.corners().iter().enumerate().map(vertex_at).collect();
        let (mut indices, mut places) =
            (Vec::with_capacity(3 * polygons.triangle_count()), Vec::new());
        for face in 0..polygons.len() {
            triangulate(rest, polygons.face(face), &mut places);
            indices.extend(
                places
                    .iter()
                    .map(|&place| corners[polygons.corner_range(face).start + place as usize]),
            );
        }
        Self { originals, normals, uvs: shading.uvs.is_some().then_some(uvs), indices }
    }
}
