//! A few hundred edges, measured in every frame.

use meshseg_mesh::{Frame, Polygons, PoseSet};
use rayon::prelude::*;

pub(super) type Edge = (u32, u32);

pub(super) struct Sample<'a> {
    frames: &'a [Frame],
    edges: Vec<Edge>,
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy)]
pub(super) struct Measure {
    /// The mean edge length, which posing hardly changes and a wrong vertex order does.
    pub edge: f64,
    /// The mean distance from the centre, which the vertex order hardly changes.
    pub radius: f64,
}

pub(super) fn length(frame: &Frame, (a, b): Edge) -> f64 {
    frame.point(a as usize).distance(frame.point(b as usize))
}

/// Sides of faces from all over the list, at steps that no regular grid keeps time with.
pub(super) fn some_edges(polygons: &Polygons) -> Vec<Edge> {
    const FACES: usize = 256;
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    let count = polygons.len();
    let face = |step: usize| match count {
        ..=FACES => step,
        _ => ((step as f64 * GOLDEN_RATIO).fract() * count as f64) as usize,
    };
    (0..count.min(FACES)).flat_map(|step| polygons.sides(face(step)).take(4)).collect()
}

impl<'a> Sample<'a> {
    pub fn of(poses: &'a PoseSet) -> Self {
        let edges = some_edges(poses.polygons());
        let count = edges.len() as f64;
        let measure = |frame: &Frame| {
            let starts = edges.iter().map(|edge| frame.point(edge.0 as usize));
            let centre =
                starts.clone().reduce(|sum, point| sum + point).unwrap_or_default() / count;
            Measure {
                edge: edges.iter().map(|&edge| length(frame, edge)).sum::<f64>() / count,
                radius: starts.map(|point| point.distance(centre)).sum::<f64>() / count,
            }
        };
        let measures = poses.frames().par_iter().map(measure).collect();
        Self { frames: poses.frames(), edges, measures }
    }

    pub fn lengths(&self, frame: usize) -> impl ExactSizeIterator<Item = f64> {
        self.edges.iter().map(move |&edge| length(&self.frames[frame], edge))
    }
}
