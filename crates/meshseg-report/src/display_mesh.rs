//! The triangles that get drawn, and where each came from.

use glam::DVec3;
use meshseg_mesh::{Frame, PoseSet};

#[derive(Debug, Clone)]
pub(crate) struct DisplayMesh {
    /// The input's number for each vertex.
    pub vertices: Vec<u32>,
    /// Corners are places in `vertices`.
    pub triangles: Vec<[u32; 3]>,
    /// The input's polygon for each triangle.
    pub faces: Vec<u32>,
}

impl DisplayMesh {
    pub fn whole(poses: &PoseSet) -> Self {
        let (polygons, mut faces, mut triangles) = (poses.polygons(), Vec::new(), Vec::new());
        poses.reference(0).triangulate(polygons, |face, places| {
            faces.push(face as u32);
            triangles.push(places.map(|place| polygons.corners()[place]));
        });
        Self { vertices: (0..poses.vertex_count() as u32).collect(), triangles, faces }
    }

    /// Replaces each vertex by its entry in `stand_ins`. Collapsed triangles and unused vertices go.
    pub fn merged(&self, stand_ins: &[u32]) -> Self {
        const UNSEEN: u32 = u32::MAX;
        let mut places = vec![UNSEEN; self.vertices.len()];
        let mut merged = Self { vertices: Vec::new(), triangles: Vec::new(), faces: Vec::new() };
        for (corners, &face) in self.triangles.iter().zip(&self.faces) {
            let [a, b, c] = corners.map(|corner| stand_ins[corner as usize] as usize);
            if a == b || b == c || c == a {
                continue;
            }
            merged.faces.push(face);
            merged.triangles.push([a, b, c].map(|vertex| {
                if places[vertex] == UNSEEN {
                    places[vertex] = merged.vertices.len() as u32;
                    merged.vertices.push(self.vertices[vertex]);
                }
                places[vertex]
            }));
        }
        merged
    }

    pub fn points(&self, frame: &Frame) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        self.vertices.iter().map(|&vertex| frame.point(vertex as usize))
    }
}
