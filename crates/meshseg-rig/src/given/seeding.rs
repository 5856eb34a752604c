//! A first joint for each vertex that has no weights: of those whose bones lie nearest, the one
//! that it follows best.

use glam::DVec3;
use meshseg_mesh::{Frame, PoseSet};
use rayon::prelude::*;

use super::Given;
use crate::{Influences, MOST_INFLUENCES};

const RIVALS: usize = 6;
const PROBES: usize = 12;
/// A distance from a bone counts as much as this share of it in error.
const NEARNESS: f64 = 0.1;

/// Each joint with the ends of one of its bones. A joint with no children goes on as its parent came.
fn bones(given: &Given) -> Vec<(usize, [DVec3; 2])> {
    let (skeleton, mut bones) = (given.skeleton, Vec::new());
    let (place, mut has_child) =
        (|joint: usize| skeleton.bind[joint].translation, vec![false; skeleton.joints()]);
    for (child, parent) in
        skeleton.parents.iter().enumerate().filter_map(|(at, own)| Some((at, (*own)?)))
    {
        // A bone yields to its child where the two are equally near.
        bones.push((parent, [place(parent), place(parent).lerp(place(child), 0.9)]));
        has_child[parent] = true;
    }
    for joint in (0..skeleton.joints()).filter(|&joint| !has_child[joint]) {
        let from = skeleton.parents[joint].map_or(place(joint), place);
        bones.push((joint, [place(joint), from.lerp(place(joint), 1.3)]));
    }
    bones
}

pub(super) fn weights(given: &Given, poses: &PoseSet, subject: usize) -> Vec<Influences> {
    let (bones, own) = (bones(given), &poses.subjects()[subject].poses);
    let probes = (0..own.len()).rev().step_by(own.len().div_ceil(PROBES));
    let probes = Vec::from_iter(
        probes.filter_map(|pose| Some((&poses.frames()[own[pose]], given.motion(pose)?))),
    );
    let seed = |rivals: &mut Vec<(f64, usize)>, vertex: usize| {
        let point = poses.reference(subject).point(vertex);
        rivals.clear();
        rivals.extend(bones.iter().filter(|own| given.deforms[own.0]).map(
            |&(joint, [from, to])| {
                let along = (point - from).dot(to - from)
                    / from.distance_squared(to).max(f64::MIN_POSITIVE);
                (from.lerp(to, along.clamp(0.0, 1.0)).distance_squared(point), joint)
            },
        ));
        if rivals.len() > RIVALS {
            rivals.select_nth_unstable_by(RIVALS, |a, b| a.0.total_cmp(&b.0));
        }
        let cost = |&(squared, joint): &(f64, usize)| {
            let misses = probes.iter().map(|(frame, maps)| {
                maps[joint].transform_point3(point).distance_squared(frame.point(vertex))
            });
            (
                misses.sum::<f64>() / probes.len().max(1) as f64 + NEARNESS * NEARNESS * squared,
                joint,
            )
        };
        Influences::only(
            rivals
                .iter()
                .take(RIVALS)
                .map(cost)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(0, |best| best.1),
        )
    };
    let vertices = (0..poses.vertex_count()).into_par_iter().with_min_len(256);
    vertices
        .map_init(Vec::new, |rivals, at| {
            given.skeleton.weights_at(at).copied().unwrap_or_else(|| seed(rivals, at))
        })
        .collect()
}

/// Gives each `waiting` joint a share of the vertices that have no nearer joint.
pub(super) fn share_out(given: &mut Given, waiting: &[usize], rest: &Frame) {
    const SHARE: f64 = 0.2;
    let skeleton = given.skeleton;
    for (vertex, point) in rest.points().enumerate().filter(|_| !waiting.is_empty()) {
        let distance = |joint: &usize| skeleton.bind[*joint].translation.distance_squared(point);
        let others = (0..skeleton.joints()).filter(|&joint| given.deforms[joint]);
        let nearest = waiting
            .iter()
            .copied()
            .chain(others)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(helper) =
            nearest.filter(|joint| waiting.contains(joint) && skeleton.lock_at(vertex) == 0.0)
        {
            let parts = [(&given.start[vertex], 1.0 - SHARE), (&Influences::only(helper), SHARE)];
            given.start[vertex] = Influences::mixed(parts, MOST_INFLUENCES);
        }
    }
}
