//! A stray vertex: one that a glitch has thrown far from the faces that it belongs to.

use meshseg_mesh::{PoseSet, Subject};
use rayon::prelude::*;

use super::sample::{Sample, length};

/// No real edge is this many times as long as the whole model.
const LONGEST_EDGE: f64 = 5.0;

/// The first pose with such an edge, and the end of it that lies further out.
pub(super) fn first(poses: &PoseSet, sample: &Sample, subject: &Subject) -> Option<(usize, u32)> {
    let polygons = poses.polygons();
    let size = poses.frames()[subject.reference].surface_bounds(polygons).diagonal();
    subject.poses.par_iter().find_map_first(|&number| {
        let growth = sample.measures[number].radius / sample.measures[subject.reference].radius;
        let (frame, longest) = (&poses.frames()[number], LONGEST_EDGE * size * growth.max(1.0));
        if frame.bounds().diagonal() <= longest || longest == 0.0 {
            return None;
        }
        let mut sides = (0..polygons.len()).flat_map(|face| polygons.sides(face));
        let (a, b) = sides.find(|&side| length(frame, side) > longest)?;
        let centre = frame.points().sum::<glam::DVec3>() / frame.len() as f64;
        let away = |vertex: u32| frame.point(vertex as usize).distance(centre);
        Some((number, if away(a) > away(b) { a } else { b }))
    })
}
