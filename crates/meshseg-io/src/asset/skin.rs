//! Named joints, their weights on a surface, and their animations.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A scale, then a rotation, then a translation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Transform {
    pub scale: DVec3,
    pub rotation: DQuat,
    pub translation: DVec3,
}

impl Transform {
    /// The one that changes nothing.
    pub const IDENTITY: Self =
        Self { scale: DVec3::ONE, rotation: DQuat::IDENTITY, translation: DVec3::ZERO };

    /// That of a map with no shear.
    pub fn of(map: DAffine3) -> Self {
        let (scale, rotation, translation) = map.to_scale_rotation_translation();
        Self { scale, rotation: rotation.normalize(), translation }
    }

    /// The same keys, with each quaternion on the side of the one before.
    pub fn unwound(keys: impl IntoIterator<Item = Self>) -> impl Iterator<Item = Self> {
        keys.into_iter().scan(DQuat::IDENTITY, |last, key| {
            *last = if last.dot(key.rotation) < 0.0 { -key.rotation } else { key.rotation };
            Some(Self { rotation: *last, ..key })
        })
    }

    /// As a map.
    pub fn map(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// A joint, or a plain node above one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// Its name.
    pub name: String,
    /// Its parent.
    pub parent: Option<usize>,
    /// Its place within the parent when it is not animated.
    pub rest: Transform,
    /// From the surface's coordinates to its own, in the bind pose. A plain node has none.
    pub inverse_bind: Option<DAffine3>,
}

/// One joint's motion in a take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// Its number.
    pub joint: usize,
    /// Its place within its parent at each key.
    pub keys: Vec<Transform>,
    /// Whether the keys' translations count, or only that at rest.
    pub translates: bool,
    /// The same for their scales.
    pub scales: bool,
}

/// One animation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Take {
    /// Its name.
    pub name: String,
    /// Each key's time in seconds, from 0 and ascending.
    pub times: Vec<f64>,
    /// What each key was made from; empty if they have no names.
    pub key_names: Vec<String>,
    /// At most one for each joint.
    pub tracks: Vec<Track>,
}

/// A vertex's joints and their weights, strongest first. Unused places hold zeros.
pub type Weights = ([u16; 8], [f32; 8]);

/// A skeleton, bound to a surface.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Skin {
    /// The joints that can carry weight, and then any plain nodes.
    pub joints: Vec<Joint>,
    /// Those of each vertex.
    pub weights: Vec<Weights>,
    /// The animations.
    pub takes: Vec<Take>,
}

impl Skin {
    /// Takes it to other coordinates, by a `map` that scales evenly and may mirror. Joints keep their
    /// own axes: only the topmost turn, and a mirror takes all to their images.
    pub fn carry(&mut self, map: DAffine3) {
        let (scale, handedness) = (map.matrix3.x_axis.length(), map.matrix3.determinant().signum());
        let mirror = DVec3::new(1.0, 1.0, handedness);
        let turn = DQuat::from_mat3(&(map.matrix3 * DMat3::from_diagonal(mirror / scale)));
        let convert = |own: &mut Transform, is_top: bool| {
            own.translation *= mirror * scale;
            own.rotation =
                DQuat::from_vec4((own.rotation.xyz() * mirror * handedness).extend(own.rotation.w));
            if is_top {
                (own.rotation, own.translation) =
                    (turn * own.rotation, turn * own.translation + map.translation);
            }
        };
        for track in self.takes.iter_mut().flat_map(|take| &mut take.tracks) {
            track
                .keys
                .iter_mut()
                .for_each(|key| convert(key, self.joints[track.joint].parent.is_none()));
        }
        for joint in &mut self.joints {
            convert(&mut joint.rest, joint.parent.is_none());
            joint.inverse_bind = joint
                .inverse_bind
                .map(|own| DAffine3::from_scale(mirror * scale) * own * map.inverse());
        }
    }
}

/// Each joint's map to world space, from each one's place within its parent.
pub fn placed(joints: &[Joint], local: impl Fn(usize) -> Transform) -> Vec<DAffine3> {
    let (mut world, mut waiting) = (vec![None::<DAffine3>; joints.len()], Vec::new());
    for first in 0..joints.len() {
        let upwards = std::iter::successors(Some(first), |&joint| joints[joint].parent);
        waiting.extend(upwards.take(joints.len()).take_while(|&joint| world[joint].is_none()));
        while let Some(joint) = waiting.pop() {
            let above = joints[joint].parent.and_then(|parent| world[parent]);
            world[joint] = Some(above.unwrap_or_default() * local(joint).map());
        }
    }
    world.into_iter().flatten().collect()
}

/// The motion from the bind pose of each joint that can carry weight, from each one's place within
/// its parent.
pub fn motions(joints: &[Joint], pose: &[Transform]) -> Vec<DAffine3> {
    let each = joints.iter().zip(placed(joints, |joint| pose[joint]));
    each.map_while(|(joint, place)| Some(place * joint.inverse_bind?)).collect()
}
