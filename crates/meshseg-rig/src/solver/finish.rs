//! Back to the input's units and vertices.

use glam::DAffine3;

use super::Solver;
use crate::animate::{Played, misses, play_given};
use crate::bones::Freedom;
use crate::given::{add_helpers_to, follow_parents};
use crate::skeleton::Armature;
use crate::{Influences, Misses, Rig};

impl Solver<'_> {
    pub(super) fn into_rig(self, played: Vec<Played>) -> Rig {
        let (problem, draft) = (self.problem, &self.draft);
        let (subject, rest) =
            (&problem.poses.subjects()[problem.settings.subject], &problem.frames.rest);
        let Armature { joints, axes, names } = Armature::new(problem, draft, self.joints.clone());
        let root = Influences::only(joints.parents.iter().position(Option::is_none).unwrap_or(0));
        let weights_at = |&node: &u32| *draft.weights.get(node as usize).unwrap_or(&root);
        let restored = played.iter().zip(&problem.frames.poses).map(|(played, pose)| {
            let each = played.maps.iter().zip(&draft.roles);
            Vec::from_iter(each.map(|(map, role)| match role.freedom {
                Freedom::Still => DAffine3::IDENTITY,
                _ => pose.restore_motion(rest, map),
            }))
        });
        let (mut frames, mut transforms) = (subject.poses.clone(), Vec::from_iter(restored));
        let mut frame_errors = Vec::from_iter(played.iter().map(|pose| pose.rms));
        let place = frames.partition_point(|&frame| frame < subject.reference);
        frames.insert(place, subject.reference);
        transforms.insert(place, vec![DAffine3::IDENTITY; draft.bones()]);
        frame_errors.insert(place, 0.0);
        let Misses { rms_error, max_error, normal_error } = misses(&played);
        let mut rig = Rig {
            influences: problem.levels[0].node_of.iter().map(weights_at).collect(),
            pivots: joints.pivots.iter().map(|&pivot| rest.restore(pivot)).collect(),
            parents: joints.parents,
            axes,
            names,
            is_piece: draft.roles.iter().map(|role| role.is_piece).collect(),
            frames,
            transforms,
            frame_errors,
            rms_error,
            max_error,
            normal_error,
            before: problem.given.as_ref().map(|given| misses(&play_given(problem, given))),
        };
        if let Some(given) = &problem.given {
            for (vertex, own) in rig.influences.iter_mut().enumerate() {
                if given.skeleton.lock_at(vertex) == 1.0
                    || problem.levels[0].node_of[vertex] == u32::MAX
                {
                    *own = given.start[vertex];
                }
            }
            follow_parents(given, &mut rig, |joint| {
                self.joints.as_ref().is_some_and(|own| own.parents[joint].is_some())
            });
            add_helpers_to(
                given,
                &mut rig,
                problem.poses.reference(problem.settings.subject).points(),
            );
        }
        rig
    }
}
