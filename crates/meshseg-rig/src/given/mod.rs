//! A user's own skeleton, and what a fit may change about it.

mod finish;
mod seeding;

use glam::DAffine3;
use meshseg_mesh::{Labeling, PoseSet};
use serde::{Deserialize, Serialize};

use crate::{Influences, MOST_BONES, RigError};
pub(crate) use finish::{add_helpers_to, follow_parents};

/// Joints to fit a rig to, in the input's coordinates. The reference is their bind pose.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Skeleton {
    /// Each joint's name.
    pub names: Vec<String>,
    /// Each joint's parent.
    pub parents: Vec<Option<usize>>,
    /// Each joint's frame in the reference.
    pub bind: Vec<DAffine3>,
    /// Each vertex's weights to start from, if it has any; empty if none has.
    pub weights: Vec<Option<Influences>>,
    /// For each of the subject's frames, each joint's motion from the reference to start from; empty
    /// if there is none. The reference's own is not used.
    pub motion: Vec<Vec<DAffine3>>,
    /// Whether each joint keeps that motion; empty if none does.
    pub locked: Vec<bool>,
    /// How far each vertex keeps those weights, from 0 to 1; empty if none does.
    pub vertex_locks: Vec<f64>,
}

impl Skeleton {
    /// The number of joints.
    pub fn joints(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn is_locked(&self, joint: usize) -> bool {
        self.locked.get(joint) == Some(&true)
    }

    pub(crate) fn weights_at(&self, vertex: usize) -> Option<&Influences> {
        self.weights.get(vertex)?.as_ref()
    }

    /// A vertex with no weights has none to keep.
    pub(crate) fn lock_at(&self, vertex: usize) -> f64 {
        self.weights_at(vertex).and(self.vertex_locks.get(vertex)).copied().unwrap_or(0.0)
    }

    pub(crate) fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[joint], |&joint| self.parents[joint])
    }

    /// Every joint after its parent. Those in a loop are left out.
    pub(crate) fn downwards(&self) -> Vec<usize> {
        let mut children = vec![Vec::new(); self.joints() + 1];
        self.parents
            .iter()
            .enumerate()
            .for_each(|(joint, parent)| children[parent.unwrap_or(self.joints())].push(joint));
        let (mut order, mut next) = (children.pop().unwrap_or_default(), 0);
        while let Some(&joint) = order.get(next) {
            order.append(&mut children[joint]);
            next += 1;
        }
        order
    }

    fn check(&self, vertices: usize, frames: usize) -> Result<(), RigError> {
        let joints = self.joints();
        let none_or = |found: usize, wanted: usize| found == 0 || found == wanted;
        let require =
            |holds: bool, what| if holds { Ok(()) } else { Err(RigError::BadSkeleton(what)) };
        require((1..=MOST_BONES).contains(&joints), "1 to 16,384 joints")?;
        let is_tree = self.parents.len() == joints
            && self.parents.iter().flatten().all(|&parent| parent < joints);
        require(
            is_tree && self.downwards().len() == joints,
            "a parent or none for each joint, with no loop",
        )?;
        let has_frames =
            self.bind.len() == joints && self.bind.iter().all(|own| own.inverse().is_finite());
        require(has_frames, "a finite frame for each joint")?;
        let is_sound = |own: &Influences| {
            own.iter().all(|pair| pair.0 < joints)
                && (own.weights.iter().sum::<f32>() - 1.0).abs() < 1e-3
        };
        let has_weights =
            none_or(self.weights.len(), vertices) && self.weights.iter().flatten().all(is_sound);
        require(has_weights, "weights on its own joints for each vertex, which sum to 1")?;
        let is_key =
            |maps: &Vec<DAffine3>| maps.len() == joints && maps.iter().all(DAffine3::is_finite);
        require(
            none_or(self.motion.len(), frames) && self.motion.iter().all(is_key),
            "a finite motion for each frame and joint",
        )?;
        require(none_or(self.locked.len(), joints), "a lock or none for each joint")?;
        require(
            !self.motion.is_empty() || !self.locked.contains(&true),
            "a motion for its locked joints to keep",
        )?;
        let are_shares = self.vertex_locks.iter().all(|lock| (0.0..=1.0).contains(lock));
        require(
            none_or(self.vertex_locks.len(), vertices) && are_shares,
            "a lock from 0 to 1 for each vertex",
        )
    }
}

/// A skeleton that has been checked, with weights for every vertex to start from.
pub(crate) struct Given<'a> {
    pub skeleton: &'a Skeleton,
    pub start: Vec<Influences>,
    /// Whether each joint may take up weights.
    pub deforms: Vec<bool>,
    /// The reference's place among the skeleton's frames.
    reference: usize,
}

impl<'a> Given<'a> {
    pub fn new(skeleton: &'a Skeleton, poses: &PoseSet, subject: usize) -> Result<Self, RigError> {
        let own = &poses.subjects()[subject];
        skeleton.check(poses.vertex_count(), own.poses.len() + 1)?;
        let is_skinned =
            poses.polygons().corners().iter().all(|&at| skeleton.weights_at(at as usize).is_some());
        // In a whole skin, a joint with no weight is a root, an end or a handle.
        let mut deforms = vec![!is_skinned; skeleton.joints()];
        skeleton
            .weights
            .iter()
            .flatten()
            .flat_map(Influences::iter)
            .for_each(|(joint, _)| deforms[joint] = true);
        // But where all others are locked, a free end is a helper that waits for its weights.
        let are_locked =
            (0..skeleton.joints()).all(|joint| !deforms[joint] || skeleton.is_locked(joint));
        let is_free_end = |&joint: &usize| {
            !deforms[joint]
                && !skeleton.is_locked(joint)
                && !skeleton.parents.contains(&Some(joint))
        };
        let waiting =
            Vec::from_iter((0..skeleton.joints()).filter(|_| are_locked).filter(is_free_end));
        waiting.iter().for_each(|&joint| deforms[joint] = true);
        let reference = own.poses.partition_point(|&frame| frame < own.reference);
        let mut given = Self { skeleton, start: Vec::new(), deforms, reference };
        given.start = seeding::weights(&given, poses, subject);
        seeding::share_out(&mut given, &waiting, poses.reference(subject));
        Ok(given)
    }

    /// Each joint's in one of the subject's poses, if it has any.
    pub fn motion(&self, pose: usize) -> Option<&'a [DAffine3]> {
        Some(self.skeleton.motion.get(pose + usize::from(pose >= self.reference))?)
    }

    /// The regions that the joints start in the lead of.
    pub fn parts(&self, poses: &PoseSet) -> Labeling {
        Labeling::from_labels(&Vec::from_iter(
            poses.polygons().iter().map(|own| self.start[own[0] as usize].bones[0]),
        ))
    }

    /// The nearest joint above that may take up weights.
    pub fn deforming_parent(&self, joint: usize) -> Option<usize> {
        self.skeleton.ancestors(joint).find(|&above| self.deforms[above])
    }
}
