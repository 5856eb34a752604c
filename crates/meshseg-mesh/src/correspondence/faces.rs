//! The nearest place on a surface.

use glam::DVec3;
use rstar::{AABB, PointDistance, RTree, RTreeObject};

use super::shape::{Shape, Source};
use crate::Bounds;

/// One of a face's triangles or, in a mesh with no faces, a vertex.
pub(super) struct Triangle {
    pub face: u32,
    pub vertices: [u32; 3],
    /// Their places among the mesh's corners.
    pub corners: [u32; 3],
    points: [DVec3; 3],
}

impl Triangle {
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.points;
        (b - a).cross(c - a).normalize_or_zero()
    }

    /// The shares of its corners in its point that is nearest to a place, and their squared distance.
    fn nearest(&self, place: DVec3) -> ([f64; 3], f64) {
        let spokes = self.points.map(|point| point - place);
        let reach = |shares: [f64; 3]| {
            (0..3).map(|at| spokes[at] * shares[at]).sum::<DVec3>().length_squared()
        };
        let across = (spokes[1] - spokes[0]).cross(spokes[2] - spokes[0]);
        let inside =
            [0, 1, 2].map(|at| spokes[(at + 1) % 3].cross(spokes[(at + 2) % 3]).dot(across));
        let total: f64 = inside.iter().sum();
        let on_side = |from: usize| {
            let (mut shares, side) = ([0.0; 3], spokes[(from + 1) % 3] - spokes[from]);
            let along = (-spokes[from].dot(side) / side.length_squared().max(f64::MIN_POSITIVE))
                .clamp(0.0, 1.0);
            (shares[from], shares[(from + 1) % 3]) = (1.0 - along, along);
            (shares, reach(shares))
        };
        if total > 0.0 && inside.iter().all(|&share| share >= 0.0) {
            let shares = inside.map(|share| share / total);
            return (shares, reach(shares));
        }
        [1, 2].map(on_side).into_iter().fold(on_side(0), |a, b| if b.1 < a.1 { b } else { a })
    }

    pub fn source(&self, place: DVec3) -> Source {
        Source { vertices: self.vertices, shares: self.nearest(place).0 }
    }
}

impl RTreeObject for Triangle {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        let Bounds { min, max } = Bounds::around(self.points);
        AABB::from_corners(min.into(), max.into())
    }
}

impl PointDistance for Triangle {
    fn distance_2(&self, place: &[f64; 3]) -> f64 {
        self.nearest((*place).into()).1
    }
}

pub(super) struct Faces<'a> {
    pub shape: Shape<'a>,
    pub bounds: Bounds,
    tree: RTree<Triangle>,
}

impl<'a> Faces<'a> {
    pub fn new(shape: Shape<'a>) -> Self {
        let (Shape { points, polygons, .. }, mut triangles) = (shape, Vec::new());
        let mut add = |face: usize, vertices: [u32; 3], corners: [u32; 3]| {
            let points = vertices.map(|vertex| points.point(vertex as usize));
            triangles.push(Triangle { face: face as u32, vertices, corners, points });
        };
        match polygons.is_empty() {
            true => (0..points.len() as u32).for_each(|vertex| add(0, [vertex; 3], [0; 3])),
            false => points.triangulate(polygons, |face, corners| {
                add(face, corners.map(|at| polygons.corners()[at]), corners.map(|at| at as u32));
            }),
        }
        let bounds = Bounds::around(triangles.iter().flat_map(|own| own.points));
        Self { shape, bounds, tree: RTree::bulk_load(triangles) }
    }

    /// The triangles and their squared distances from a place, nearest first.
    pub fn around(&self, place: DVec3) -> impl Iterator<Item = (&Triangle, f64)> {
        self.tree.nearest_neighbor_iter_with_distance_2(place.into())
    }

    /// The triangle whose squared distance and `penalty` add up to least.
    pub fn best(&self, place: DVec3, penalty: impl Fn(&Triangle) -> f64) -> &Triangle {
        /// A tangle could otherwise have every search visit it all.
        const MOST_VISITED: usize = 2000;
        let mut best: Option<(f64, &Triangle)> = None;
        for (triangle, squared) in self.around(place).take(MOST_VISITED) {
            let least = best.map_or(f64::INFINITY, |best| best.0);
            if squared >= least {
                break;
            }
            let cost = squared + penalty(triangle);
            best = if best.is_none() || cost < least { Some((cost, triangle)) } else { best };
        }
        best.expect("a shape has a vertex").1
    }

    /// Up to `count` triangles from all over the surface.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = &Triangle> {
        self.tree.iter().step_by(self.tree.size().div_ceil(count).max(1))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_point_of_a_triangle_is_nearer(points in [[-2..3, -2..3, -1..2], [-2..3, -2..3, -1..2], [-2..3, -2..3, -1..2]], place in [-3.0..3.0, -3.0..3.0, -3.0..3.0]) {
            let (points, place) = (points.map(|own| DVec3::from(own.map(|x: i32| f64::from(x)))), DVec3::from(place));
            let (shares, squared) = Triangle { face: 0, vertices: [0; 3], corners: [0; 3], points }.nearest(place);
            prop_assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-12 && shares.iter().all(|&share| share >= 0.0));
            for (i, j) in (0..=20).flat_map(|i| (0..=20 - i).map(move |j| (f64::from(i) / 20.0, f64::from(j) / 20.0))) {
                let point = points[0] * i + points[1] * j + points[2] * (1.0 - i - j);
                prop_assert!(squared <= point.distance_squared(place) + 1e-12);
            }
        }
    }
}
