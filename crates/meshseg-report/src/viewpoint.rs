//! A guess at which way is up, and which side shows most.

use glam::DMat3;
use meshseg_mesh::{Bounds, UpAxis};
use serde::Serialize;

/// Where the camera starts. Angles are in radians, and 0 is the front: +Z with Y up, −Y with Z up.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Viewpoint {
    up: UpAxis,
    azimuth: f64,
    elevation: f64,
}

impl Viewpoint {
    pub fn guess(reference: &Bounds) -> Self {
        let size = reference.max - reference.min;
        let on_floor = |lowest: f64| lowest.abs() < 0.02 * reference.diagonal();
        let up = match (on_floor(reference.min.y), on_floor(reference.min.z)) {
            (true, false) => UpAxis::Y,
            // A sheet in the XY plane is on the floor too, but is best seen upright.
            (false, true) if size.z > 0.1 * size.y => UpAxis::Z,
            // Few figures are flatter from top to bottom than either other way.
            _ if size.y < size.x.min(size.z) => UpAxis::Z,
            _ => UpAxis::Y,
        };
        Self::with_up(reference, up)
    }

    pub fn with_up(reference: &Bounds, up: UpAxis) -> Self {
        let size = (up.upright() * (reference.max - reference.min)).abs();
        let degrees: f64 = if size.z > 0.75 * size.x { 62.0 } else { 22.0 };
        Self { up, azimuth: degrees.to_radians(), elevation: 10f64.to_radians() }
    }

    /// Turns the input's axes into right, up and towards the camera.
    pub fn rotation(&self) -> DMat3 {
        DMat3::from_rotation_x(self.elevation)
            * DMat3::from_rotation_y(-self.azimuth)
            * self.up.upright()
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn figures_stand_upright() {
        let cases = [
            ("horse on the floor", [-0.1, 0.0, -0.4], [0.1, 0.6, 0.4], UpAxis::Y),
            ("centaur on the floor", [-0.3, -0.1, 0.0], [0.3, 0.4, 0.6], UpAxis::Z),
            ("centred person", [-0.3, -0.4, -0.1], [0.3, 0.4, 0.1], UpAxis::Y),
            ("distant person", [7.0, 7.0, 7.0], [7.6, 7.2, 7.8], UpAxis::Z),
            ("flag", [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], UpAxis::Y),
        ];
        for (name, min, max, up) in cases {
            let viewpoint = Viewpoint::guess(&Bounds { min: min.into(), max: max.into() });
            assert_eq!(viewpoint.up, up, "{name}");
            let axis = if up == UpAxis::Y { DVec3::Y } else { DVec3::Z };
            assert!((viewpoint.rotation() * axis).y > 0.9, "{name}");
        }
    }
}
