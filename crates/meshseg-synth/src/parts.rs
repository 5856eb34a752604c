//! The true part of each face.

use std::collections::VecDeque;

use glam::DVec3;
use meshseg_mesh::{FaceGraph, Polygons};
use rayon::prelude::*;

use crate::skeleton::BONE_COUNT;
use crate::skin::Influences;

/// Each face's bone: the one that most of its corners follow when the joints are hard. Each
/// bone's faces are connected.
pub fn bone_of_faces(points: &[DVec3], polygons: &Polygons) -> Vec<u32> {
    let owner = |&point: &DVec3| Influences::at(point, 0.0).strongest_bone();
    let owners: Vec<u32> = points.par_iter().map(owner).collect();
    let by_vote = polygons.iter().map(|corners| {
        let mut votes = [0, 1, 2].map(|corner| owners[corners[corner] as usize]);
        votes.sort_unstable();
        votes[1]
    });
    let mut bones: Vec<u32> = by_vote.collect();
    absorb_strays(&mut bones, &FaceGraph::from_polygons(polygons));
    bones
}

/// Keeps each bone's largest piece, and grows those pieces over the others.
fn absorb_strays(bones: &mut [u32], graph: &FaceGraph) {
    let pieces = graph.pieces(bones);
    let mut largest = [u32::MAX; BONE_COUNT];
    for (&bone, &piece) in bones.iter().zip(pieces.labels()) {
        largest[bone as usize] = largest[bone as usize].min(piece);
    }
    let in_largest = |(&bone, &piece): (&u32, &u32)| largest[bone as usize] == piece;
    let mut settled: Vec<bool> = bones.iter().zip(pieces.labels()).map(in_largest).collect();
    let mut strays: VecDeque<usize> = (0..bones.len()).filter(|&face| !settled[face]).collect();
    // The mesh is one shell, so every stray is reached in the end.
    while let Some(face) = strays.pop_front() {
        match graph.neighbours(face).iter().find(|&&other| settled[other as usize]) {
            Some(&other) => (bones[face], settled[face]) = (bones[other as usize], true),
            None => strays.push_back(face),
        }
    }
}
