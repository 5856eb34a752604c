//! What an engine makes of a rig: its lighting, and its motion between keys.

use glam::{DAffine3, DMat3, DVec3};
use meshseg::PoseSet;
use meshseg::mesh::{Frame, Polygons};

use crate::eval::mean;

/// Each bone's parent and joint, in whose terms an engine keeps and blends the keys.
pub struct Joints {
    pub parents: Vec<Option<usize>>,
    pub pivots: Vec<DVec3>,
}

impl Joints {
    /// The bones' motions halfway between two keys.
    pub fn halfway(&self, keys: [&[DAffine3]; 2]) -> Vec<DAffine3> {
        let place = |maps: &[DAffine3], bone: usize| {
            maps[bone] * DAffine3::from_translation(self.pivots[bone])
        };
        let local = |bone: usize| {
            let [a, b] = keys.map(|maps| {
                let above = self.parents[bone].map_or(DAffine3::IDENTITY, |at| place(maps, at));
                (above.inverse() * place(maps, bone)).to_scale_rotation_translation()
            });
            let turn = a.1.slerp(b.1, 0.5);
            DAffine3::from_scale_rotation_translation(a.0.midpoint(b.0), turn, a.2.midpoint(b.2))
        };
        let motion = |bone: usize| {
            let upwards = std::iter::successors(Some(bone), |&bone| self.parents[bone]);
            let unbind = DAffine3::from_translation(-self.pivots[bone]);
            upwards.fold(unbind, |below, bone| local(bone) * below)
        };
        (0..self.parents.len()).map(motion).collect()
    }
}

fn normals(frame: &Frame, polygons: &Polygons) -> Vec<Option<DVec3>> {
    let mut sums = vec![DVec3::ZERO; frame.len()];
    for corners in polygons.iter() {
        let normal = frame.area_normal(corners);
        corners.iter().for_each(|&vertex| sums[vertex as usize] += normal);
    }
    sums.into_iter().map(DVec3::try_normalize).collect()
}

/// The mean angle, in degrees, between the poses' normals and the reference's, after each `turn` of
/// a frame's vertex.
pub fn normal_error(poses: &PoseSet, turn: impl Fn(usize, usize) -> DMat3) -> f64 {
    let rest = normals(poses.reference(0), poses.polygons());
    mean(poses.subjects()[0].poses.iter().map(|&frame| {
        let pairs = rest.iter().zip(normals(&poses.frames()[frame], poses.polygons()));
        let angles = pairs.enumerate().filter_map(|(vertex, (&rest, real))| {
            Some((turn(frame, vertex) * rest?).try_normalize()?.angle_between(real?))
        });
        mean(angles).to_degrees()
    }))
}

/// Each held-out frame with the number of the training frame before it, if the two sets are one
/// animation with every third frame held out.
pub fn between_keys<'a>(train: &PoseSet, test: &'a PoseSet) -> Option<Vec<(&'a Frame, usize)>> {
    let held_out = test.subjects()[0].poses.iter().map(|&frame| &test.frames()[frame]);
    let halves = Vec::from_iter(held_out.zip((2..train.frames().len() - 1).step_by(2)));
    let gap = |shares: [f64; 2]| {
        mean(halves.iter().flat_map(|&(real, key)| {
            let ends = train.frames()[key].points().zip(train.frames()[key + 1].points());
            let guesses = ends.map(move |(before, after)| before * shares[0] + after * shares[1]);
            guesses.zip(real.points()).map(|(guess, real)| guess.distance(real))
        }))
    };
    // Among unrelated poses, the mean of two is hardly a better guess than either.
    (gap([0.5, 0.5]) < 0.6 * gap([1.0, 0.0])).then_some(halves)
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn a_child_swings_about_its_parent_and_a_loose_bone_cuts_the_corner() {
        let turned = |angle: f64| [DAffine3::from_quat(DQuat::from_rotation_z(angle)); 2];
        let tip = |parent| {
            let joints =
                Joints { parents: vec![None, parent], pivots: vec![DVec3::ZERO, DVec3::X] };
            joints.halfway([&turned(0.0), &turned(2.0)])[1].transform_point3(DVec3::X)
        };
        assert!(tip(Some(0)).abs_diff_eq(turned(1.0)[0].transform_point3(DVec3::X), 1e-12));
        assert!((tip(None).length() - 1.0_f64.cos()).abs() < 1e-12);
    }
}
