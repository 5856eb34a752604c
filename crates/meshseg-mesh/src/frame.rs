use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Polygons;

/// The vertex positions of one frame, in the precision that they came in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Frame {
    /// Single precision.
    F32(Vec<[f32; 3]>),
    /// Double precision.
    F64(Vec<[f64; 3]>),
}

/// An axis-aligned box.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The smallest box around the points. Around none, `min` is +∞ and `max` is −∞.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
        points.into_iter().fold(empty, |b, p| Self { min: b.min.min(p), max: b.max.max(p) })
    }

    /// The length of the diagonal; 0 for an empty box.
    pub fn diagonal(&self) -> f64 {
        (self.max - self.min).max(DVec3::ZERO).length()
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }
}

#[inline(always)]
fn widen<T: Into<f64>>(point: [T; 3]) -> DVec3 {
    DVec3::from_array(point.map(Into::into))
}

#[inline(always)]
fn mean_of<T: Copy + Into<f64>>(points: &[[T; 3]], corners: &[u32]) -> DVec3 {
    let at = |vertex: u32| widen(points[vertex as usize]);
    match *corners {
        [only] => at(only),
        [a, b, c] => (at(a) + at(b) + at(c)) * (1.0 / 3.0),
        _ => corners.iter().map(|&vertex| at(vertex)).sum::<DVec3>() / corners.len() as f64,
    }
}

impl Frame {
    /// The number of vertices.
    pub fn len(&self) -> usize {
        match self {
            Self::F32(points) => points.len(),
            Self::F64(points) => points.len(),
        }
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One vertex's position.
    #[inline]
    pub fn point(&self, vertex: usize) -> DVec3 {
        match self {
            Self::F32(points) => widen(points[vertex]),
            Self::F64(points) => widen(points[vertex]),
        }
    }

    /// All positions, in order.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        (0..self.len()).map(|vertex| self.point(vertex))
    }

    /// The mean of a face's corners.
    #[inline]
    pub fn centroid(&self, corners: &[u32]) -> DVec3 {
        match self {
            Self::F32(points) => mean_of(points, corners),
            Self::F64(points) => mean_of(points, corners),
        }
    }

    /// Writes the squared distance between each pair of vertices.
    pub fn squared_lengths(&self, edges: &[[u32; 2]], squares: &mut [f64]) {
        let each = squares.iter_mut().zip(edges.iter().map(|ends| ends.map(|end| end as usize)));
        match self {
            Self::F32(points) => each.for_each(|(square, [a, b])| {
                *square = glam::Vec3::from(points[a]).distance_squared(points[b].into()).into();
            }),
            Self::F64(points) => each.for_each(|(square, [a, b])| {
                *square = DVec3::from(points[a]).distance_squared(points[b].into());
            }),
        }
    }

    /// Every face's centroid.
    pub fn centroids(&self, polygons: &Polygons) -> Vec<DVec3> {
        match self {
            Self::F32(points) => polygons.iter().map(|face| mean_of(points, face)).collect(),
            Self::F64(points) => polygons.iter().map(|face| mean_of(points, face)).collect(),
        }
    }

    /// A face's normal, as long as the face's area.
    pub fn area_normal(&self, corners: &[u32]) -> DVec3 {
        let origin = self.point(corners[0] as usize);
        let spoke = |vertex: u32| self.point(vertex as usize) - origin;
        corners[1..].windows(2).map(|side| spoke(side[0]).cross(spoke(side[1]))).sum::<DVec3>()
            / 2.0
    }

    /// How often the surface wraps around a point: ±1 inside a closed mesh and 0 outside (Jacobson,
    /// Kavan and Sorkine-Hornung, 2013).
    pub fn winding_number(&self, polygons: &Polygons, point: DVec3) -> f64 {
        let half_angles =
            polygons.triangles().map(|(_, corners)| self.half_solid_angle(corners, point));
        half_angles.sum::<f64>() / std::f64::consts::TAU
    }

    #[inline]
    pub(crate) fn half_solid_angle(&self, corners: [u32; 3], point: DVec3) -> f64 {
        let [a, b, c] = corners.map(|vertex| self.point(vertex as usize) - point);
        let (la, lb, lc) = (a.length(), b.length(), c.length());
        let (rise, run) =
            (a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb);
        // Most faces are far enough away for the angle to equal its tangent.
        if rise.abs() < 0.02 * run { rise / run } else { rise.atan2(run) }
    }

    /// The box around all vertices, used by a face or not.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points())
    }

    /// The box around the vertices that the polygons use.
    pub fn surface_bounds(&self, polygons: &Polygons) -> Bounds {
        Bounds::around(polygons.corners().iter().map(|&vertex| self.point(vertex as usize)))
    }

    /// The relative rounding error of a stored coordinate.
    pub fn epsilon(&self) -> f64 {
        match self {
            Self::F32(_) => f32::EPSILON.into(),
            Self::F64(_) => f64::EPSILON,
        }
    }

    /// The first vertex with a NaN or infinite coordinate.
    pub fn first_not_finite(&self) -> Option<usize> {
        // Folding without an early exit lets the usual, clean case vectorise.
        let clean = match self {
            Self::F32(points) => {
                points.as_flattened().iter().fold(true, |ok, c| ok & c.is_finite())
            }
            Self::F64(points) => {
                points.as_flattened().iter().fold(true, |ok, c| ok & c.is_finite())
            }
        };
        if clean { None } else { self.points().position(|point| !point.is_finite()) }
    }
}
