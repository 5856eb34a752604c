//! glTF has one UV and one normal for each vertex, and only triangles.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::SkinnedMesh;
use super::normals::{is_meant_faceted, smooth_normals};

/// Normals closer than this, as a cosine, differ only by rounding.
const SAME_NORMAL: f64 = 1.0 - 1e-6;

pub(super) struct Vertices {
    /// The mesh's vertex that each one is, or is a copy of.
    pub originals: Vec<u32>,
    pub normals: Vec<DVec3>,
    pub uvs: Option<Vec<[f32; 2]>>,
    pub indices: Vec<u32>,
}

impl Vertices {
    pub fn new(&SkinnedMesh { rest, polygons, shading, welds, sources, .. }: &SkinnedMesh) -> Self {
        let welds = welds.filter(|_| !is_meant_faceted(rest, polygons, sources));
        let smooth = smooth_normals(rest, polygons, welds);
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
        let mut indices = Vec::with_capacity(3 * polygons.triangle_count());
        rest.triangulate(polygons, |_, places| indices.extend(places.map(|place| corners[place])));
        Self { originals, normals, uvs: shading.uvs.is_some().then_some(uvs), indices }
    }
}
