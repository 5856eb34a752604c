//! Splitting polygons into triangles that stay within their outlines.

use glam::DVec3;

use crate::{Frame, Polygons};

/// A polygon's triangles, as places among its corners. A fan would spill out of a concave one.
fn split(frame: &Frame, corners: &[u32], places: &mut Vec<u32>) {
    let fan = (2..corners.len() as u32).map(|i| [0, i - 1, i]);
    places.clear();
    if corners.len() > 3 {
        let normal = frame.area_normal(corners);
        let is_upright = |triangle: [u32; 3]| {
            frame.area_normal(&triangle.map(|i| corners[i as usize])).dot(normal) >= 0.0
        };
        if !fan.clone().all(is_upright) {
            let (u, v) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
            let origin = frame.point(corners[0] as usize);
            let spokes = corners.iter().map(|&vertex| frame.point(vertex as usize) - origin);
            earcut::Earcut::new().earcut(spokes.map(|p| [p.dot(u), p.dot(v)]), &[], places);
            let triangles = places.as_chunks_mut::<3>().0.iter_mut();
            triangles.filter(|triangle| !is_upright(**triangle)).for_each(|t| t.swap(1, 2));
        }
    }
    if places.is_empty() {
        places.extend(fan.flatten());
    }
}

impl Frame {
    /// Splits the polygons as they lie in this frame, concave ones too. `visit` gets each triangle's
    /// polygon, and its corners as places in [`Polygons::corners`].
    pub fn triangulate(&self, polygons: &Polygons, mut visit: impl FnMut(usize, [usize; 3])) {
        let mut places = Vec::new();
        for (face, corners) in polygons.iter().enumerate() {
            split(self, corners, &mut places);
            let first = polygons.corner_range(face).start;
            for triangle in places.as_chunks::<3>().0 {
                visit(face, triangle.map(|place| first + place as usize));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_polygon_is_covered_once_from_any_first_corner() {
        let outline = [[0., 0.], [2., 0.], [2., 1.], [1., 1.], [1., 2.], [0., 2.]];
        let frame = Frame::F64(outline.map(|[x, y]| [x, y, 0.0]).to_vec());
        for first in 0..6 {
            let polygons = Polygons::from_iter([[0, 1, 2, 3, 4, 5].map(|i| (i + first) % 6)]);
            let mut areas = Vec::new();
            frame.triangulate(&polygons, |_, places| {
                areas.push(frame.area_normal(&places.map(|place| polygons.corners()[place])).z);
            });
            assert!(areas.iter().all(|&area| area >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f64>(), 3.0);
        }
    }
}
