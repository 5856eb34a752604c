//! How subjects differ in build and size.

use glam::{DAffine3, DMat3, DVec3, dvec3};
use rand::{Rng, RngExt};

use crate::skeleton::{BONE_COUNT, BONES, Region, around};
use crate::skin::Influences;

/// For each bone, the map from the standard dog to one subject.
pub struct Physique([DAffine3; BONE_COUNT]);

impl Physique {
    /// A mirror-symmetric build, with its paws near y = 0.
    pub fn random(rng: &mut impl Rng) -> Self {
        let size = rng.random_range(0.7..1.4);
        let girth = rng.random_range(0.85..1.25);
        let [back, neck, head, tail, legs] = [(); 5].map(|()| rng.random_range(0.8..1.25));
        let mut maps = [DAffine3::IDENTITY; BONE_COUNT];
        for (number, bone) in BONES.iter().enumerate() {
            let stretch = match bone.region {
                Region::Torso => dvec3(girth, girth, back),
                Region::Neck => dvec3(girth, neck, girth),
                Region::Head => DVec3::splat(f64::sqrt(head * girth)),
                Region::Tail => dvec3(girth, tail, tail),
                Region::Legs => dvec3(girth, legs, girth),
            };
            let destination = match bone.parent {
                Some(parent) => maps[parent].transform_point3(bone.pivot),
                None => bone.pivot * dvec3(1.0, legs, back) * size,
            };
            maps[number] = around(bone.pivot, DMat3::from_diagonal(stretch * size), destination);
        }
        Self(maps)
    }

    pub fn standard() -> Self {
        Self([DAffine3::IDENTITY; BONE_COUNT])
    }

    /// Where a point of the standard dog's skin lies on this subject.
    pub fn reshape(&self, point: DVec3) -> DVec3 {
        Influences::at(point, 1.0).carry(point, &self.0)
    }

    pub fn pivots(&self) -> [DVec3; BONE_COUNT] {
        std::array::from_fn(|bone| self.0[bone].transform_point3(BONES[bone].pivot))
    }
}
