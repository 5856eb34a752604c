//! A rig on the user's own joints, which come out as they went in.

use glam::{DAffine3, DVec3};
use meshseg_io::{Bound, Joint, Track, Transform};
use meshseg_rig::{Rig, Skeleton};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Keys within this share of a joint's rest, or of the skeleton's size, are that rest.
const ROUNDING: f64 = 1e-6;

/// What a rig must remember of its skeleton.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct GivenJoints {
    bind: Vec<DAffine3>,
    locked: Vec<bool>,
    /// Whether each of the input's vertices has kept its weights whole.
    pub kept: Vec<bool>,
}

/// A skeleton's nodes in its own coordinates: the rig's bones, and then any plain nodes.
pub(super) struct OwnSkin<'a> {
    rig: &'a Rig,
    given: &'a GivenJoints,
    bound: Option<&'a Bound>,
    pub joints: Vec<Joint>,
    /// Each after its parent.
    order: Vec<usize>,
}

impl GivenJoints {
    pub fn of(skeleton: &Skeleton) -> Self {
        let kept = skeleton
            .vertex_locks
            .iter()
            .zip(&skeleton.weights)
            .map(|(&lock, own)| lock == 1.0 && own.is_some());
        Self { bind: skeleton.bind.clone(), locked: skeleton.locked.clone(), kept: kept.collect() }
    }

    /// Those from arrays, whose unanimated pose is their bind pose.
    fn joints(&self, rig: &Rig) -> Vec<Joint> {
        let joint = |(joint, bind): (usize, &DAffine3)| {
            let parent = rig.parents[joint];
            let rest =
                Transform::of(parent.map_or(*bind, |parent| self.bind[parent].inverse() * *bind));
            Joint {
                name: rig.names[joint].clone(),
                parent,
                rest,
                inverse_bind: Some(bind.inverse()),
            }
        };
        self.bind.iter().enumerate().map(joint).collect()
    }
}

impl<'a> OwnSkin<'a> {
    pub fn new(rig: &'a Rig, given: &'a GivenJoints, bound: Option<&'a Bound>) -> Self {
        let (count, helpers) = (given.bind.len(), rig.parents.len() - given.bind.len());
        let mut joints = bound.map_or_else(|| given.joints(rig), |own| own.joints.clone());
        joints
            .iter_mut()
            .filter_map(|joint| joint.parent.as_mut())
            .filter(|at| **at >= count)
            .for_each(|at| *at += helpers);
        let placement = bound.map_or(DAffine3::IDENTITY, |own| own.placement);
        let added = Vec::from_iter((count..count + helpers).map(|helper| {
            let (parent, pivot) =
                (rig.parents[helper], placement.transform_point3(rig.pivots[helper]));
            let above = parent.and_then(|parent| joints[parent].inverse_bind).unwrap_or_default();
            let rest =
                Transform { translation: above.transform_point3(pivot), ..Transform::IDENTITY };
            Joint {
                name: rig.names[helper].clone(),
                parent,
                rest,
                inverse_bind: Some(rest.map().inverse() * above),
            }
        }));
        joints.splice(count..count, added);
        let mut order = Vec::from_iter(0..joints.len());
        order.sort_by_cached_key(|&joint| {
            std::iter::successors(Some(joint), |&at| joints[at].parent).count()
        });
        Self { rig, given, bound, joints, order }
    }

    /// From the input's coordinates to the skeleton's.
    pub fn placement(&self) -> DAffine3 {
        self.bound.map_or(DAffine3::IDENTITY, |own| own.placement)
    }

    /// Each node's place within its parent, at one of the rig's keys. What is locked, under parents
    /// that are too, keeps its numbers.
    fn pose(&self, key: usize) -> Vec<Transform> {
        let (count, bones, placement) =
            (self.given.bind.len(), self.rig.parents.len(), self.placement());
        let stored = self
            .bound
            .filter(|_| self.given.locked.contains(&true))
            .map(|own| &own.poses[self.rig.frames[key]]);
        let (back, mut locals) =
            (placement.inverse(), Vec::from_iter(self.joints.iter().map(|own| own.rest)));
        let mut world = vec![(DAffine3::IDENTITY, true); locals.len()];
        for &node in &self.order {
            let Joint { parent, inverse_bind, .. } = self.joints[node];
            let (above, is_as_stored) =
                parent.map_or((DAffine3::IDENTITY, true), |parent| world[parent]);
            let is_kept = node >= bones
                || (is_as_stored && stored.is_some() && self.given.locked.get(node) == Some(&true));
            match (inverse_bind.filter(|_| !is_kept), stored) {
                (Some(inverse_bind), _) => {
                    let place =
                        placement * self.rig.transforms[key][node] * back * inverse_bind.inverse();
                    locals[node] = Transform::of(above.inverse() * place);
                }
                (None, Some(pose)) => {
                    locals[node] = pose[if node < count { node } else { node + count - bones }]
                }
                (None, None) => {}
            }
            world[node] = (above * locals[node].map(), is_as_stored && is_kept);
        }
        locals
    }

    /// The tracks of a clip with these of the rig's keys.
    pub fn tracks(&self, keys: &[usize]) -> Vec<Track> {
        let poses = Vec::from_par_iter(keys.par_iter().map(|&key| self.pose(key)));
        let size = self.joints.iter().map(|own| own.rest.translation.length()).fold(0.0, f64::max);
        let track = |(joint, Joint { rest, inverse_bind, .. }): (usize, &Joint)| {
            let keys = Vec::from_iter(poses.iter().map(|pose| pose[joint]));
            let changes = |part: fn(&Transform) -> DVec3, by: f64| {
                keys.iter().any(|key| !part(key).abs_diff_eq(part(rest), ROUNDING * by))
            };
            let (translates, scales) = (
                changes(|own| own.translation, size),
                changes(|own| own.scale, 10.0 * rest.scale.length()),
            );
            let is_still = inverse_bind.is_none() && keys.iter().all(|key| key == rest);
            (!is_still).then_some(Track { joint, keys, translates, scales })
        };
        self.joints.iter().enumerate().filter_map(track).collect()
    }
}
