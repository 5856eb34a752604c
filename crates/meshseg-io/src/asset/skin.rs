//! Named joints, their weights on a surface, and their animations.

use glam::{DAffine3, DQuat, DVec3};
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
    /// Every joint after its parent.
    pub fn downwards(&self) -> Vec<usize> {
        let mut children = vec![Vec::new(); self.joints.len() + 1];
        for (number, joint) in self.joints.iter().enumerate() {
            children[joint.parent.unwrap_or(self.joints.len())].push(number);
        }
        let (mut order, mut next) = (children.pop().unwrap_or_default(), 0);
        while let Some(&joint) = order.get(next) {
            order.append(&mut children[joint]);
            next += 1;
        }
        order
    }

    /// Each joint's map to world space, from each one's place within its parent.
    pub fn placed(&self, local: impl Fn(usize) -> Transform) -> Vec<DAffine3> {
        let mut world = vec![DAffine3::IDENTITY; self.joints.len()];
        for joint in self.downwards() {
            let above = self.joints[joint].parent.map_or(DAffine3::IDENTITY, |at| world[at]);
            world[joint] = above * local(joint).map();
        }
        world
    }
}
