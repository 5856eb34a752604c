//! The x ≥ 0 half of a mirror-symmetric mesh.

use std::collections::HashMap;

use glam::DVec3;
use meshseg_mesh::Polygons;

/// Its rim, the seam, is the vertices with x exactly 0. Only edges of the rim may join two of
/// them: any other would have four faces once mirrored.
pub struct HalfMesh {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[usize; 3]>,
}

/// A triangle's normal, twice as long as its area.
pub fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

impl HalfMesh {
    pub fn on_seam(&self, vertex: usize) -> bool {
        self.points[vertex].x == 0.0
    }

    pub fn corners(&self, face: usize) -> [DVec3; 3] {
        self.triangles[face].map(|vertex| self.points[vertex])
    }

    /// The faces around each vertex.
    pub fn fans(&self) -> Vec<Vec<usize>> {
        let mut fans: Vec<_> = self.points.iter().map(|_| Vec::with_capacity(8)).collect();
        for (face, corners) in self.triangles.iter().enumerate() {
            corners.iter().for_each(|&vertex| fans[vertex].push(face));
        }
        fans
    }

    /// Splits each triangle in four. The new vertices come after the old.
    pub fn subdivide(&mut self) {
        let mut midpoints = HashMap::with_capacity(self.triangles.len() * 2);
        let mut midpoint = |a: usize, b: usize| {
            *midpoints.entry((a.min(b) as u32, a.max(b) as u32)).or_insert_with(|| {
                self.points.push(self.points[a].midpoint(self.points[b]));
                self.points.len() - 1
            })
        };
        let quarters = self.triangles.iter().flat_map(|&[a, b, c]| {
            let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        });
        self.triangles = quarters.collect();
    }

    /// The whole, closed mesh.
    pub fn mirrored(self) -> (Vec<DVec3>, Polygons) {
        let mut points = self.points;
        let mut twins: Vec<usize> = (0..points.len()).collect();
        for twin in &mut twins {
            let point = points[*twin];
            if point.x != 0.0 {
                *twin = points.len();
                points.push(point.with_x(-point.x));
            }
        }
        let reflections = self.triangles.iter().map(|&[a, b, c]| [twins[a], twins[c], twins[b]]);
        let faces = self.triangles.iter().copied().chain(reflections);
        (points, faces.map(|corners| corners.map(|vertex| vertex as u32)).collect())
    }
}
