//! How far apart two bones take any point, and where that is least.

use glam::{DAffine3, DMat3, DVec3};

use super::regions::Spread;

/// How hard a pivot is drawn to its border's centre, as shares of how firmly the motion holds it.
/// The weakest only settles where on a hinge's axis it lies.
const TETHERS: [f64; 7] = [1e-4, 1e-2, 0.05, 0.2, 1.0, 5.0, 1e6];
/// A pivot stays within this many border radii of the border's centre.
const REACH: f64 = 1.5;

pub(super) struct Hinge {
    border: Spread,
    /// The mean squared gap at an offset d from the border's centre is dᵀ·quadratic·d + 2·linear·d + constant.
    quadratic: DMat3,
    linear: DVec3,
    constant: f64,
}

impl Hinge {
    /// `pairs` are two bones and any others that are to share the pivot; each of those through a
    /// map that takes the first pair's points to its own.
    pub fn new(pairs: &[([usize; 2], DAffine3)], border: Spread, poses: &[Vec<DAffine3>]) -> Self {
        let mut hinge = Self { border, quadratic: DMat3::ZERO, linear: DVec3::ZERO, constant: 0.0 };
        let share = 1.0 / (poses.len() * pairs.len()) as f64;
        for (maps, ([a, b], across)) in
            poses.iter().flat_map(|maps| pairs.iter().map(move |pair| (maps, pair)))
        {
            let turn = (maps[*a].matrix3 - maps[*b].matrix3) * across.matrix3;
            let centre = across.transform_point3(border.centre());
            let gap = maps[*a].transform_point3(centre) - maps[*b].transform_point3(centre);
            hinge.quadratic += turn.transpose() * turn * share;
            hinge.linear += turn.transpose() * gap * share;
            hinge.constant += gap.length_squared() * share;
        }
        hinge
    }

    /// About the root-mean-square angle between the bones, in radians.
    pub fn bend(&self) -> f64 {
        (self.quadratic.diagonal().element_sum() / 2.0).sqrt()
    }

    /// The root-mean-square gap at a point.
    pub fn gap(&self, pivot: DVec3) -> f64 {
        let offset = pivot - self.border.centre();
        (offset.dot(self.quadratic * offset + 2.0 * self.linear) + self.constant).max(0.0).sqrt()
    }

    /// Places for the pivot near the border, from the best for the motion to the border's centre.
    pub fn pivots(&self) -> impl Iterator<Item = DVec3> {
        let firmness = 2.0 * self.bend().powi(2) + 1e-12;
        let offsets = TETHERS.iter().map(move |tether| {
            (self.quadratic / firmness + DMat3::IDENTITY * *tether).inverse() * -self.linear
                / firmness
        });
        let near = offsets.filter(|offset| offset.length() <= REACH * self.border.radius());
        near.chain([DVec3::ZERO]).map(|offset| self.border.centre() + offset)
    }

    pub fn best_pivot(&self) -> DVec3 {
        self.pivots().next().unwrap_or_default()
    }
}
