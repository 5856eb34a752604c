//! Whether points are inside a surface, by winding numbers in which a distant cluster of triangles
//! counts as one (Barill, Dickson, Schmidt, Levin and Jacobson, 2018).

use glam::DVec3;

use crate::{Bounds, Frame, Polygons};

/// Triangles are clustered on a grid with this many cells along the longest side.
const CELLS: usize = 32;
/// A cluster is distant beyond this many of its radii.
const DISTANT: f64 = 2.5;

#[derive(Debug, Default, Clone)]
struct Cluster {
    triangles: Vec<[u32; 3]>,
    centre: DVec3,
    radius: f64,
    area_normal: DVec3,
}

/// A frame's surface, ready for many questions.
#[derive(Debug)]
pub struct Interior<'a> {
    frame: &'a Frame,
    clusters: Vec<Cluster>,
}

impl<'a> Interior<'a> {
    /// Takes time in proportion to the faces.
    pub fn new(frame: &'a Frame, polygons: &Polygons) -> Self {
        let bounds = frame.surface_bounds(polygons);
        let per_cell = CELLS as f64 / (bounds.max - bounds.min).max_element();
        let point = |vertex: u32| frame.point(vertex as usize);
        let mut clusters = vec![Cluster::default(); CELLS.pow(3)];
        polygons.triangles().for_each(|(_, corners)| {
            let [a, b, c] = corners.map(point);
            let [x, y, z] =
                ((a - bounds.min) * per_cell).to_array().map(|at| (at as usize).min(CELLS - 1));
            let cluster = &mut clusters[(x * CELLS + y) * CELLS + z];
            cluster.triangles.push(corners);
            cluster.area_normal += (b - a).cross(c - a) / 2.0;
        });
        clusters.retain(|cluster| !cluster.triangles.is_empty());
        for cluster in &mut clusters {
            let bounds =
                Bounds::around(cluster.triangles.as_flattened().iter().copied().map(point));
            (cluster.centre, cluster.radius) = (bounds.centre(), bounds.diagonal() / 2.0);
        }
        Self { frame, clusters }
    }

    /// Close to [`Frame::winding_number`].
    pub fn winding_number(&self, point: DVec3) -> f64 {
        let half_angle = |cluster: &Cluster| {
            let (way, distance) = (cluster.centre - point, cluster.centre.distance(point));
            match distance > DISTANT * cluster.radius {
                true => cluster.area_normal.dot(way) / (2.0 * distance.powi(3)),
                false => cluster
                    .triangles
                    .iter()
                    .map(|&corners| self.frame.half_solid_angle(corners, point))
                    .sum(),
            }
        };
        self.clusters.iter().map(half_angle).sum::<f64>() / std::f64::consts::TAU
    }

    /// Whether the surface wraps more than halfway around a point, whichever way it is wound.
    pub fn contains(&self, point: DVec3) -> bool {
        self.winding_number(point).abs() > 0.5
    }
}
