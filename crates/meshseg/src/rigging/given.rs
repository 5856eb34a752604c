//! The skeleton that a rig is solved on, with what it is to keep.

use glam::DAffine3;
use meshseg_io::{Bound, Loaded, motions};
use meshseg_rig::{Influences, MOST_INFLUENCES, Skeleton};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::RigOptions;
use crate::Error;

/// What stays exactly as a skeleton gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keep {
    /// The weights are solved.
    Motion,
    /// The motion is solved.
    Weights,
}

/// A file's joints in the input's coordinates, with no motion yet.
fn joints_of(bound: &Bound) -> Skeleton {
    let (joints, back) = (&bound.joints[..bound.locked.len()], bound.placement.inverse());
    let parent = |joint: usize| {
        std::iter::successors(bound.joints[joint].parent, |&at| bound.joints[at].parent)
            .find(|&at| at < joints.len())
    };
    let own = Vec::from_iter(
        bound.weights.iter().map(|own| Influences::of(own.0.into_iter().zip(own.1))),
    );
    let weights = bound.sources.iter().map(|source| {
        let parts = Vec::from_iter(
            source.iter().filter_map(|(vertex, share)| Some((own[vertex].as_ref()?, share))),
        );
        match parts[..] {
            [] => None,
            [(only, _)] => Some(*only),
            _ => Some(Influences::mixed(parts, MOST_INFLUENCES)),
        }
    });
    Skeleton {
        names: joints.iter().map(|joint| joint.name.clone()).collect(),
        parents: (0..joints.len()).map(parent).collect(),
        bind: joints
            .iter()
            .filter_map(|joint| Some(back * joint.inverse_bind?.inverse()))
            .collect(),
        weights: weights.collect(),
        locked: bound.locked.clone(),
        ..Skeleton::default()
    }
}

fn motion_of(bound: &Bound) -> Vec<Vec<DAffine3>> {
    let back = bound.placement.inverse();
    let key = |pose: &Vec<_>| {
        motions(&bound.joints, pose).into_iter().map(|own| back * own * bound.placement).collect()
    };
    bound.poses.par_iter().map(key).collect()
}

impl RigOptions {
    /// These options with the skeleton that was loaded with the input, if one was.
    pub fn with_skeleton_of(mut self, input: &Loaded) -> Result<Self, Error> {
        let Some(bound) = &input.skeleton else { return Ok(self) };
        let mut skeleton = joints_of(bound);
        let needs_motion = self.keep == Some(Keep::Motion) || !self.lock.is_empty();
        let unusable = |fault: &str, remedy| Error::Skeleton {
            path: bound.path.clone(),
            fault: fault.into(),
            remedy,
        };
        if let Some(lack) = bound.lack.as_ref().filter(|_| needs_motion) {
            return Err(unusable(
                lack,
                "export it with the input's frames, or leave out --keep motion and --lock",
            ));
        } else if self.keep == Some(Keep::Weights) && skeleton.weights.iter().all(Option::is_none) {
            return Err(unusable(
                "it has no skin",
                "export it with its mesh and weights, or leave out --keep weights",
            ));
        }
        // For a new clip, the file's own animation is no start, and nothing for `demLock` to keep.
        if needs_motion
            || (bound.lack.is_none() && (bound.doubts.is_empty() || self.keep.is_none()))
        {
            skeleton.motion = motion_of(bound);
        } else {
            skeleton.locked.clear();
        }
        self.skeleton = Some(skeleton);
        Ok(self)
    }

    /// The skeleton with every lock that the options ask for.
    pub(super) fn locked_skeleton(&self, vertices: usize) -> Result<Option<Skeleton>, Error> {
        let Some(mut skeleton) = self.skeleton.clone() else { return Ok(None) };
        let given = |joint: usize| {
            skeleton.locked.get(joint) == Some(&true) || self.keep == Some(Keep::Motion)
        };
        let mut locked = Vec::from_iter((0..skeleton.joints()).map(given));
        for pattern in &self.lock {
            let matched = Vec::from_iter(
                skeleton.names.iter().map(|name| meshseg_io::matches(pattern, name)),
            );
            if !matched.contains(&true) {
                let names =
                    Vec::from_iter(skeleton.names.iter().take(50).map(String::as_str)).join(", ");
                return Err(Error::Usage(format!(
                    "no joint matches \"{pattern}\"; give --lock one of {names}"
                )));
            }
            locked.iter_mut().zip(matched).for_each(|(own, is_matched)| *own |= is_matched);
        }
        skeleton.locked = locked;
        match (self.keep, &self.lock_vertices) {
            (Some(Keep::Weights), _) if skeleton.weights.is_empty() => {
                return Err(Error::Usage(
                    "the skeleton has no weights to keep; give it some, or leave out keep".into(),
                ));
            }
            (Some(Keep::Weights), _) => skeleton.vertex_locks = vec![1.0; vertices],
            (_, Some(locks)) => skeleton.vertex_locks.clone_from(locks),
            _ => {}
        }
        Ok(Some(skeleton))
    }
}
