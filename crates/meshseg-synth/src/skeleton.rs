//! The dog's bones: where they turn, how far, and which skin they carry.

use glam::{DAffine3, DMat3, DVec3, dvec3};

pub const BONE_COUNT: usize = 16;

/// What parts a bone and its descendants from the rest of its parent's skin.
#[derive(Clone, Copy)]
pub enum Border {
    /// The plane through the pivot with this normal, which points away from the parent.
    Plane(DVec3),
    /// The crease where a foreleg (0) or a hind leg (1) leaves the trunk.
    Leg(usize),
}

/// Bones that grow together from one subject to another.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Torso,
    Neck,
    Head,
    Tail,
    Legs,
}

#[derive(Clone, Copy)]
pub struct Bone {
    pub name: &'static str,
    pub parent: Option<usize>,
    pub region: Region,
    pub pivot: DVec3,
    pub border: Border,
    /// How far to each side of the border the skin blends, at natural softness.
    pub blend: f64,
    /// The least and greatest angle about x, y and z, in degrees.
    pub ranges: [[f64; 2]; 3],
    /// Where in a stride it swings farthest, in turns.
    pub phase: f64,
}

const fn hinge(least: f64, greatest: f64) -> [[f64; 2]; 3] {
    [[least, greatest], [0.0; 2], [0.0; 2]]
}

/// The bone on the other side. It moves half a stride later.
const fn opposite(left: Bone, name: &'static str, parent: usize) -> Bone {
    let [pitch, yaw, roll] = left.ranges;
    Bone {
        name,
        parent: Some(parent),
        pivot: dvec3(-left.pivot.x, left.pivot.y, left.pivot.z),
        ranges: [pitch, [-yaw[1], -yaw[0]], [-roll[1], -roll[0]]],
        phase: left.phase + 0.5,
        ..left
    }
}

const HIPS: Bone = Bone {
    name: "hips",
    parent: None,
    region: Region::Torso,
    pivot: dvec3(0.0, 0.85, -0.4),
    border: Border::Plane(DVec3::Z),
    blend: 0.0,
    ranges: [[-12.0, 8.0], [-25.0, 25.0], [-8.0, 8.0]],
    phase: 0.1,
};
const THIGH: Bone = Bone {
    name: "left thigh",
    parent: Some(0),
    region: Region::Legs,
    pivot: dvec3(0.14, 0.78, -0.43),
    border: Border::Leg(1),
    blend: 0.065,
    ranges: [[-30.0, 35.0], [-10.0, 10.0], [-3.0, 16.0]],
    phase: 0.0,
};
const SHANK: Bone = Bone {
    name: "left shank",
    parent: Some(1),
    pivot: dvec3(0.19, 0.5, -0.35),
    border: Border::Plane(dvec3(0.0, -0.95, -0.31)),
    ranges: hinge(-30.0, 35.0),
    phase: 0.2,
    ..THIGH
};
const HIND_FOOT: Bone = Bone {
    name: "left hind foot",
    parent: Some(2),
    pivot: dvec3(0.19, 0.28, -0.56),
    blend: 0.055,
    ranges: hinge(-40.0, 30.0),
    phase: 0.65,
    ..SHANK
};
const CHEST: Bone = Bone {
    name: "chest",
    parent: Some(0),
    pivot: dvec3(0.0, 0.85, -0.06),
    blend: 0.12,
    ranges: [[-14.0, 14.0], [-24.0, 24.0], [-12.0, 12.0]],
    phase: 0.6,
    ..HIPS
};
const UPPER_FORELEG: Bone = Bone {
    name: "left upper foreleg",
    parent: Some(7),
    pivot: dvec3(0.155, 0.76, 0.33),
    border: Border::Leg(0),
    blend: 0.055,
    ranges: [[-50.0, 20.0], [-10.0, 10.0], [-3.0, 16.0]],
    phase: 0.5,
    ..THIGH
};
const LOWER_FORELEG: Bone = Bone {
    name: "left lower foreleg",
    parent: Some(8),
    pivot: dvec3(0.18, 0.38, 0.275),
    border: Border::Plane(DVec3::NEG_Y),
    ranges: hinge(-10.0, 70.0),
    phase: 0.3,
    ..SHANK
};
const NECK: Bone = Bone {
    name: "neck",
    parent: Some(7),
    region: Region::Neck,
    pivot: dvec3(0.0, 1.0, 0.42),
    border: Border::Plane(dvec3(0.0, 0.8, 0.6)),
    blend: 0.08,
    ranges: [[-15.0, 35.0], [-22.0, 22.0], [-18.0, 18.0]],
    phase: 0.25,
};
const HEAD: Bone = Bone {
    name: "head",
    parent: Some(12),
    region: Region::Head,
    pivot: dvec3(0.0, 1.21, 0.55),
    border: Border::Plane(dvec3(0.0, 0.87, 0.49)),
    blend: 0.055,
    ranges: [[-28.0, 20.0], [-32.0, 32.0], [-16.0, 16.0]],
    phase: 0.85,
};
const TAIL_BASE: Bone = Bone {
    name: "tail base",
    parent: Some(0),
    region: Region::Tail,
    pivot: dvec3(0.0, 0.97, -0.62),
    border: Border::Plane(dvec3(0.0, 0.57, -0.82)),
    blend: 0.055,
    ranges: [[-40.0, 15.0], [-35.0, 35.0], [-15.0, 15.0]],
    phase: 0.4,
};
const TAIL_TIP: Bone = Bone {
    name: "tail tip",
    parent: Some(14),
    pivot: dvec3(0.0, 1.12, -0.795),
    border: Border::Plane(dvec3(0.0, 0.89, -0.45)),
    ranges: [[-40.0, 25.0], [-10.0, 10.0], [-35.0, 35.0]],
    phase: 0.6,
    ..TAIL_BASE
};

/// Parents come before their children. Legs come before their siblings, so that they claim their
/// skin before a sibling's plane can cut through them.
pub const BONES: [Bone; BONE_COUNT] = [
    HIPS,
    THIGH,
    SHANK,
    HIND_FOOT,
    opposite(THIGH, "right thigh", 0),
    opposite(SHANK, "right shank", 4),
    opposite(HIND_FOOT, "right hind foot", 5),
    CHEST,
    UPPER_FORELEG,
    LOWER_FORELEG,
    opposite(UPPER_FORELEG, "right upper foreleg", 7),
    opposite(LOWER_FORELEG, "right lower foreleg", 10),
    NECK,
    HEAD,
    TAIL_BASE,
    TAIL_TIP,
];

/// The map that applies `linear` around `pivot`, and carries `pivot` to `destination`.
pub fn around(pivot: DVec3, linear: DMat3, destination: DVec3) -> DAffine3 {
    DAffine3::from_mat3_translation(linear, destination - linear * pivot)
}
