//! FBX keys rotations as three angles, which players blend one by one.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, EulerRot};

/// Beyond this middle angle, the other two swing widely for a small turn.
const NEAR_LOCK: f64 = 1.2;

/// The order that a node's angles are applied in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Order {
    /// FBX's number for it.
    pub code: i32,
    axes: [usize; 3],
    convention: EulerRot,
}

impl Order {
    pub const XYZ: Self = Self { code: 0, axes: [0, 1, 2], convention: EulerRot::XYZEx };
    const ALL: [Self; 6] = [
        Self::XYZ,
        Self { code: 1, axes: [0, 2, 1], convention: EulerRot::XZYEx },
        Self { code: 2, axes: [1, 2, 0], convention: EulerRot::YZXEx },
        Self { code: 3, axes: [1, 0, 2], convention: EulerRot::YXZEx },
        Self { code: 4, axes: [2, 0, 1], convention: EulerRot::ZXYEx },
        Self { code: 5, axes: [2, 1, 0], convention: EulerRot::ZYXEx },
    ];

    /// The usual one, unless another keeps these rotations further from gimbal lock.
    pub fn best_for(rotations: impl Iterator<Item = DQuat> + Clone) -> Self {
        let nearness = |order: Self| {
            rotations
                .clone()
                .map(|own| own.to_euler(order.convention).1.abs())
                .fold(NEAR_LOCK, f64::max)
        };
        if nearness(Self::XYZ) == NEAR_LOCK {
            return Self::XYZ;
        }
        let each = Self::ALL.map(|order| (nearness(order), order));
        each.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self::XYZ, |best| best.1)
    }

    /// The degrees about x, y and z. Of all that give a rotation, each is the nearest to the last.
    pub fn angles(self, rotations: impl Iterator<Item = DQuat>) -> impl Iterator<Item = DVec3> {
        rotations.scan(DVec3::ZERO, move |last, rotation| {
            let (first, middle, third) = rotation.to_euler(self.convention);
            let both =
                [DVec3::new(first, middle, third), DVec3::new(first + PI, PI - middle, third + PI)];
            let [a, b] = both.map(|own| own + ((*last - own) / TAU).round() * TAU);
            *last = if a.distance_squared(*last) <= b.distance_squared(*last) { a } else { b };
            let mut degrees = DVec3::ZERO;
            (0..3).for_each(|at| degrees[self.axes[at]] = last[at].to_degrees());
            Some(degrees)
        })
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
        fn a_spin_is_right_on_its_keys_and_between_them(start in [-3.0..3.0, -3.0..3.0, -3.0..3.0], axis in [-1.0..1.0, -1.0..1.0, 0.1..1.0]) {
            let at = |key: f64| DQuat::from_scaled_axis(start.into()) * DQuat::from_axis_angle(DVec3::from(axis).normalize(), 0.2 * key);
            let rotations = (0..70).map(|key| at(key.into()));
            let order = Order::best_for(rotations.clone());
            let played = |degrees: DVec3| {
                order.axes.iter().fold(DQuat::IDENTITY, |so_far, &axis| DQuat::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians()) * so_far)
            };
            let angles = Vec::from_iter(order.angles(rotations));
            for (key, pair) in (0..).zip(angles.windows(2)) {
                prop_assert!(played(pair[0]).angle_between(at(key.into())) < 1e-6);
                prop_assert!(played(pair[0].midpoint(pair[1])).angle_between(at(f64::from(key) + 0.5)) < 0.05);
            }
        }
    }
}
