//! Joining the vertices that exporters split at UV and normal seams.

use glam::DVec3;
use rayon::prelude::*;

use crate::{FaceGraph, PoseSet};

/// No grid's rows line up with this direction.
const SORT_DIRECTION: DVec3 = DVec3::new(0.531_709, 0.617_283, 0.579_864);

/// How far apart copies of one vertex may be. Skinning can round them differently.
fn tolerance(poses: &PoseSet) -> f64 {
    let (reference, polygons) = (poses.reference(0), poses.polygons());
    let sample = (0..polygons.len())
        .step_by(polygons.len().div_ceil(1000))
        .flat_map(|face| polygons.sides(face));
    let ends = sample.map(|(a, b)| (reference.point(a as usize), reference.point(b as usize)));
    let (mut lengths, mut magnitude) = (Vec::new(), 0.0);
    for (a, b) in ends.filter(|(a, b)| a != b) {
        lengths.push(a.distance(b));
        magnitude = a.abs().max_element().max(magnitude);
    }
    lengths.sort_by(f64::total_cmp);
    let edge = lengths.get(lengths.len() / 2).copied().unwrap_or(0.0);
    // Even double-precision files often hold what was worked out in single.
    (4.0 * f64::from(f32::EPSILON) * magnitude).max(1e-4 * edge).min(1e-2 * edge)
}

/// For each vertex, the lowest-numbered one that it coincides with in every frame; or `None` if
/// there are no such copies. Only vertices at the open edges of `graph` are looked at.
pub(crate) fn weld(poses: &PoseSet, graph: &FaceGraph) -> Option<Vec<u32>> {
    let mut open = vec![false; poses.vertex_count()];
    for (face, corners) in poses.polygons().iter().enumerate() {
        if graph.neighbours(face).len() != corners.len() {
            corners.iter().for_each(|&vertex| open[vertex as usize] = true);
        }
    }
    // Copies have nearly the same mean position, so sorting along a line brings them together.
    let mut keyed: Vec<(f64, u32)> =
        (0..).zip(open).filter(|(_, open)| *open).map(|(vertex, _)| (0.0, vertex)).collect();
    let (frames, origin) = (poses.frames(), keyed.first()?.1 as usize);
    keyed.par_chunks_mut(4096).for_each(|run| {
        for frame in frames {
            let (origin, direction) = (frame.point(origin), SORT_DIRECTION / frames.len() as f64);
            run.iter_mut().for_each(|(key, vertex)| {
                *key += direction.dot(frame.point(*vertex as usize) - origin)
            });
        }
    });
    keyed.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let tolerance = tolerance(poses);
    let coincide = |a: u32, b: u32| {
        frames.iter().all(|frame| {
            frame.point(a as usize).distance_squared(frame.point(b as usize))
                <= tolerance * tolerance
        })
    };
    let copies_in = |run: &[(f64, u32)]| {
        let (mut originals, mut copies) = (Vec::<(f64, u32)>::new(), Vec::new());
        for &(key, vertex) in run {
            let mut near = originals.iter().rev().take_while(|(other, _)| key - other <= tolerance);
            match near.find(|&&(_, original)| coincide(original, vertex)) {
                Some(&(_, original)) => copies.push((vertex, original)),
                None => originals.push((key, vertex)),
            }
        }
        copies
    };
    let runs = keyed.par_chunk_by(|a, b| b.0 - a.0 <= tolerance).filter(|run| run.len() > 1);
    let copies: Vec<(u32, u32)> = runs.flat_map_iter(copies_in).collect();
    let mut lowest: Vec<u32> = (0..poses.vertex_count() as u32).collect();
    copies.iter().for_each(|&(copy, original)| {
        lowest[original as usize] = lowest[original as usize].min(copy)
    });
    copies.iter().for_each(|&(copy, original)| lowest[copy as usize] = lowest[original as usize]);
    (!copies.is_empty()).then_some(lowest)
}
