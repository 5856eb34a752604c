//! One pose, turned to the camera and lit.

use glam::{Vec2, Vec3};
use meshseg_mesh::Bounds;

use super::raster::{Corner, band_of};
use crate::Scene;

/// A corner whose smooth normal is further than this cosine from its triangle's is at a hard edge.
const CREASE: f32 = 0.6;

/// The brightness of a surface that faces this way, about 1 at most. The viewer lights alike.
fn light(normal: Vec3) -> f32 {
    const KEY: Vec3 = Vec3::new(-0.42, 0.57, 0.706);
    0.36 + 0.08 * normal.y + 0.24 * normal.z.max(0.0) + 0.5 * normal.dot(KEY).max(0.0)
}

pub(super) struct Sitter<'a> {
    triangles: &'a [[u32; 3]],
    /// From the lower left of the pose, until it is placed.
    points: Vec<Vec3>,
    vertex_normals: Vec<Vec3>,
    triangle_normals: Vec<Vec3>,
    pub size: Vec2,
}

impl<'a> Sitter<'a> {
    pub fn new(scene: &'a Scene, frame: usize) -> Self {
        let rotation = scene.viewpoint.rotation() / scene.unit(frame);
        let turned = scene.mesh.points(&scene.poses.frames()[frame]).map(|point| rotation * point);
        let bounds = Bounds::around(turned.clone());
        let points: Vec<Vec3> = turned.map(|point| (point - bounds.min).as_vec3()).collect();

        let triangles = &scene.mesh.triangles;
        let mut vertex_normals = vec![Vec3::ZERO; points.len()];
        let normal = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| points[corner as usize]);
            let normal = (b - a).cross(c - a);
            corners.iter().for_each(|&corner| vertex_normals[corner as usize] += normal);
            normal.normalize_or_zero()
        };
        let triangle_normals = triangles.iter().map(normal).collect();
        vertex_normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        let size = (bounds.max - bounds.min).as_vec3().truncate().max(Vec2::ZERO);
        Self { triangles, points, vertex_normals, triangle_normals, size }
    }

    /// Moves the pose's lower left to `corner` in the image, whose y points down.
    pub fn place(&mut self, corner: Vec3, scale: f32) {
        let scale = Vec3::new(scale, -scale, scale);
        self.points.iter_mut().for_each(|point| *point = corner + *point * scale);
    }

    /// The triangles that reach into each band of the image.
    pub fn bin(&self, bands: usize) -> Vec<Vec<u32>> {
        let mut bins = vec![Vec::new(); bands];
        let band_of_points: Vec<_> =
            self.points.iter().map(|point| band_of(point.y).min(bands - 1)).collect();
        for (triangle, corners) in (0..).zip(self.triangles) {
            let [a, b, c] = corners.map(|corner| band_of_points[corner as usize]);
            bins[a.min(b).min(c)..=a.max(b).max(c)].iter_mut().for_each(|bin| bin.push(triangle));
        }
        bins
    }

    #[inline]
    pub fn corners(&self, triangle: usize) -> [Corner; 3] {
        let flat = self.triangle_normals[triangle];
        // Lighting whichever side is seen makes the winding irrelevant.
        let side = flat.z.signum();
        self.triangles[triangle].map(|vertex| {
            let smooth = self.vertex_normals[vertex as usize];
            let normal = if smooth.dot(flat) > CREASE { smooth } else { flat };
            self.points[vertex as usize].extend(light(side * normal))
        })
    }
}
