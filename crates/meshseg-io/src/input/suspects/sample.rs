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
    /// About the mean distance from the centre, which the vertex order hardly changes.
    pub radius: f64,
}

impl Measure {
    /// Whether a typical edge reaches across the model, as one between any two vertices would.
    pub fn edges_span_model(self) -> bool {
        self.edge > self.radius / 2.0
    }
}

pub(super) fn length(frame: &Frame, (a, b): Edge) -> f64 {
    frame.point(a as usize).distance(frame.point(b as usize))
}

/// The mean without the largest few, so that a stray vertex does not count.
fn trimmed_mean(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let kept = values.len() - values.len() / 25;
    values.select_nth_unstable_by(kept - 1, f64::total_cmp);
    values[..kept].iter().sum::<f64>() / kept as f64
}

/// Faces from all over the list, at steps that no regular grid keeps time with.
pub(super) fn some_faces(polygons: &Polygons) -> impl Iterator<Item = usize> + Clone {
    const FACES: usize = 256;
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    let count = polygons.len();
    (0..count.min(FACES)).map(move |step| match count {
        ..=FACES => step,
        _ => ((step as f64 * GOLDEN_RATIO).fract() * count as f64) as usize,
    })
}

pub(super) fn some_edges(polygons: &Polygons) -> Vec<Edge> {
    some_faces(polygons).flat_map(|face| polygons.sides(face).take(4)).collect()
}

impl<'a> Sample<'a> {
    pub fn of(poses: &'a PoseSet) -> Self {
        let edges = some_edges(poses.polygons());
        let measure = |frame: &Frame| {
            let starts = edges.iter().map(|edge| frame.point(edge.0 as usize));
            // Distances between points need no centre, which one stray vertex would drag away.
            let across = starts.clone().zip(starts.cycle().skip(edges.len() / 2));
            Measure {
                edge: trimmed_mean(edges.iter().map(|&edge| length(frame, edge))),
                radius: trimmed_mean(across.map(|(a, b)| a.distance(b))) / 2f64.sqrt(),
            }
        };
        let measures = poses.frames().par_iter().map(measure).collect();
        Self { frames: poses.frames(), edges, measures }
    }

    pub fn lengths(&self, frame: usize) -> impl ExactSizeIterator<Item = f64> {
        self.edges.iter().map(move |&edge| length(&self.frames[frame], edge))
    }
}

/// The frames that are odd, ascending. They are met going outwards from `home`, and
/// `is_odd(frame, last_fit)` is also told the nearest frame on the way that was not.
pub(super) fn outwards(
    frames: usize,
    home: usize,
    is_odd: impl Fn(usize, usize) -> bool,
) -> Vec<usize> {
    let mut odd = Vec::new();
    for way in [Vec::from_iter(home + 1..frames), Vec::from_iter((0..home).rev())] {
        let mut last_fit = home;
        for frame in way {
            if is_odd(frame, last_fit) {
                odd.push(frame);
            } else {
                last_fit = frame;
            }
        }
    }
    odd.sort_unstable();
    odd
}
