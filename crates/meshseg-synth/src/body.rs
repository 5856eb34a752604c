//! The dog's shape, as a signed distance field: negative inside. Only the half with x ≥ 0 is given.

use glam::{DVec3, dvec3};

/// A box around the half body, with room to spare on all sides but the mirror plane.
pub const BOX: [DVec3; 2] = [dvec3(0.0, -0.06, -0.98), dvec3(0.34, 1.7, 1.1)];

/// A centre's x, y and z, and a radius.
type Ball = [f64; 4];

/// A tapered capsule.
struct Lump {
    from: Ball,
    to: Ball,
    /// How many times thinner than round it is along each axis.
    flattening: DVec3,
    /// The width of the fillet where it meets the lumps before it.
    fillet: f64,
}

const fn lump(from: Ball, to: Ball, fillet: f64) -> Lump {
    Lump { from, to, flattening: DVec3::ONE, fillet }
}

const TRUNK: [Lump; 9] = [
    // Rib cage, loins and neck.
    lump([0.0, 0.80, 0.27, 0.255], [0.0, 0.83, 0.0, 0.215], 0.01).flattened(1.15, 1.0),
    lump([0.0, 0.85, -0.1, 0.18], [0.0, 0.85, -0.42, 0.185], 0.06).flattened(1.08, 1.0),
    lump([0.0, 0.90, 0.36, 0.175], [0.0, 1.22, 0.55, 0.12], 0.06),
    // Skull, snout, nose and ear.
    lump([0.0, 1.32, 0.59, 0.16], [0.0, 1.33, 0.66, 0.15], 0.05),
    lump([0.0, 1.265, 0.74, 0.095], [0.0, 1.245, 0.93, 0.066], 0.04),
    lump([0.0, 1.278, 0.975, 0.034], [0.0, 1.278, 0.985, 0.034], 0.02),
    lump([0.095, 1.43, 0.58, 0.075], [0.15, 1.61, 0.57, 0.028], 0.03).flattened(1.0, 1.5),
    // Tail.
    lump([0.0, 0.92, -0.55, 0.058], [0.0, 1.08, -0.78, 0.072], 0.06),
    lump([0.0, 1.10, -0.79, 0.072], [0.0, 1.37, -0.85, 0.032], 0.01),
];

const FORELEG: [Lump; 3] = [
    lump([0.155, 0.78, 0.33, 0.125], [0.18, 0.42, 0.27, 0.075], 0.05).flattened(1.15, 1.0),
    lump([0.18, 0.40, 0.275, 0.068], [0.18, 0.09, 0.31, 0.053], 0.015),
    lump([0.18, 0.055, 0.33, 0.058], [0.18, 0.055, 0.39, 0.06], 0.03).flattened(0.88, 1.0),
];

const HIND_LEG: [Lump; 4] = [
    lump([0.14, 0.78, -0.43, 0.17], [0.19, 0.53, -0.34, 0.098], 0.05).flattened(1.35, 1.0),
    lump([0.19, 0.50, -0.36, 0.078], [0.19, 0.29, -0.56, 0.056], 0.03),
    lump([0.19, 0.27, -0.565, 0.054], [0.19, 0.07, -0.54, 0.05], 0.015),
    lump([0.19, 0.055, -0.52, 0.058], [0.19, 0.055, -0.46, 0.06], 0.03).flattened(0.88, 1.0),
];

impl Lump {
    const fn flattened(self, x: f64, z: f64) -> Self {
        Self { flattening: dvec3(x, 1.0, z), ..self }
    }

    #[inline(always)]
    fn distance(&self, point: DVec3) -> f64 {
        let start = DVec3::from_slice(&self.from);
        let axis = (DVec3::from_slice(&self.to) - start) * self.flattening;
        let offset = (point - start) * self.flattening;
        let along = (offset.dot(axis) / axis.length_squared()).clamp(0.0, 1.0);
        (offset - axis * along).length() - (self.from[3] + (self.to[3] - self.from[3]) * along)
    }
}

/// The smooth union of some lumps with whatever lies at `distance`.
fn united(mut distance: f64, lumps: &[Lump], point: DVec3) -> f64 {
    for lump in lumps {
        let own = lump.distance(point);
        let overlap = lump.fillet - (own - distance).abs();
        distance = distance.min(own);
        if overlap > 0.0 {
            distance -= overlap * overlap / (4.0 * lump.fillet);
        }
    }
    distance
}

/// Roughly the distance to the skin.
pub fn distance(point: DVec3) -> f64 {
    [&TRUNK[..], &FORELEG, &HIND_LEG]
        .iter()
        .fold(f64::INFINITY, |so_far, lumps| united(so_far, lumps, point))
}

/// How much nearer a point is to a foreleg, and to a hind leg, than to the rest of the body.
pub fn leg_depths(point: DVec3) -> [f64; 2] {
    let [trunk, fore, hind] = [&TRUNK[..], &FORELEG, &HIND_LEG]
        .map(|lumps| united(f64::INFINITY, lumps, point.with_x(point.x.abs())));
    [trunk.min(hind) - fore, trunk.min(fore) - hind]
}

/// One Newton step towards the skin, and the outward normal. Points of the mirror plane stay in
/// it, and others stay out of it.
pub fn step_to_skin(point: DVec3) -> (DVec3, DVec3) {
    const NUDGE: f64 = 1e-6;
    const LONGEST_STEP: f64 = 0.05;
    let here = distance(point);
    let slope = |axis: DVec3| (distance(point + axis * NUDGE) - here) / NUDGE;
    let across = if point.x == 0.0 { 0.0 } else { slope(DVec3::X) };
    let gradient = dvec3(across, slope(DVec3::Y), slope(DVec3::Z));
    let normal = gradient.normalize_or_zero();
    let moved =
        point - normal * (here / gradient.length().max(0.1)).clamp(-LONGEST_STEP, LONGEST_STEP);
    (moved.with_x(moved.x.max(point.x / 2.0)), normal)
}

/// The point of the skin that lies by a point near it.
pub fn onto_skin(point: DVec3) -> DVec3 {
    step_to_skin(step_to_skin(point).0).0
}
