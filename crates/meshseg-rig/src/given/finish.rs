//! What a fit leaves open: the helpers' places in the tree, and the motion of joints with no weight.

use std::collections::HashSet;

use glam::{DAffine3, DVec3};

use super::Given;
use crate::Rig;

/// Up to this many of a helper's vertices tell which joint it follows.
const WITNESSES: usize = 32;

/// A joint that moves nothing keeps its place within its parent, or its given motion there. Under
/// `rotation_only`, one between joints that do has been solved.
pub(crate) fn follow_parents(given: &Given, rig: &mut Rig, is_solved: impl Fn(usize) -> bool) {
    let (skeleton, mut has_weight) = (given.skeleton, vec![false; rig.parents.len()]);
    rig.influences.iter().flat_map(|own| own.iter()).for_each(|(bone, _)| has_weight[bone] = true);
    let order = skeleton.downwards();
    for (frame, maps) in
        rig.transforms.iter_mut().enumerate().filter(|(frame, _)| *frame != given.reference)
    {
        let own =
            |joint: usize| skeleton.motion.get(frame).map_or(DAffine3::IDENTITY, |all| all[joint]);
        for &joint in &order {
            if skeleton.is_locked(joint) {
                maps[joint] = own(joint);
            } else if !has_weight[joint] && !is_solved(joint) {
                let change =
                    skeleton.parents[joint].map(|parent| maps[parent] * own(parent).inverse());
                maps[joint] = change.filter(DAffine3::is_finite).unwrap_or_default() * own(joint);
            }
        }
    }
}

/// Gives a rig the skeleton's joints, and makes each further bone a child of the one that it follows
/// best. `points` are the vertices in the reference.
pub(crate) fn add_helpers_to(given: &Given, rig: &mut Rig, points: impl Iterator<Item = DVec3>) {
    let (skeleton, joints) = (given.skeleton, given.skeleton.joints());
    for joint in 0..joints {
        let (_, axes, pivot) = skeleton.bind[joint].to_scale_rotation_translation();
        (rig.parents[joint], rig.axes[joint], rig.pivots[joint]) =
            (skeleton.parents[joint], axes.normalize(), pivot);
    }
    rig.names[..joints].clone_from_slice(&skeleton.names);
    let mut moved = vec![Vec::new(); rig.parents.len()];
    for (point, own) in points.zip(&rig.influences) {
        own.iter()
            .filter(|pair| pair.0 >= joints)
            .for_each(|(helper, weight)| moved[helper].push((point, weight)));
    }
    let mut taken = HashSet::<_>::from_iter(skeleton.names.iter().cloned());
    for (helper, moved) in moved.iter().enumerate().skip(joints) {
        let (keys, witnesses) = (
            rig.transforms.iter().step_by(rig.transforms.len().div_ceil(64)),
            moved.iter().step_by(moved.len() / WITNESSES + 1),
        );
        let apart = |joint: usize| -> f64 {
            let pairs = keys.clone().flat_map(|maps| witnesses.clone().map(move |own| (maps, own)));
            pairs
                .map(|(maps, &(point, weight))| {
                    weight
                        * maps[helper]
                            .transform_point3(point)
                            .distance_squared(maps[joint].transform_point3(point))
                })
                .sum()
        };
        let rivals =
            (0..joints).filter(|&joint| given.deforms[joint]).map(|joint| (apart(joint), joint));
        let parent = rivals.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
        // Programs look for a side at a name's end.
        let name = &skeleton.names[parent];
        let (stem, side) = name.split_at(if name.ends_with(".L") || name.ends_with(".R") {
            name.len() - 2
        } else {
            name.len()
        });
        let mut names = (1..).map(|number| format!("{stem}_helper{number}{side}"));
        rig.names[helper] = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        (rig.parents[helper], rig.axes[helper]) = (Some(parent), rig.axes[parent]);
    }
}
