//! Faces that fit no frame, because they were numbered for another order of the vertices.

use meshseg_mesh::{FaceGraph, Frame, Polygons, PoseSet};
use rayon::prelude::*;

use super::sample::{Sample, some_faces};

/// A sphere covers its box's squared diagonal about once, and a stack of cards a few times.
const MOST_COVER: f64 = 12.0;
/// Even in a solid lattice, a vertex has no more neighbours.
const MOST_NEIGHBOURS: usize = 26;

/// Whether the faces cover the model many times over by reaching for the wrong vertices. Debris
/// and lattices cover it as often, but they fill a volume with faces that join near vertices.
pub(super) fn is_tangled(poses: &PoseSet, sample: &Sample, home: usize) -> bool {
    let (frame, polygons) = (&poses.frames()[home], poses.polygons());
    // Faces with vertices of their own fit in any order; a surface has fewer vertices than corners.
    3 * frame.len() < polygons.corners().len()
        && cover(frame, polygons) > MOST_COVER
        && (sample.measures.iter().all(|measure| measure.edges_span_model())
            || vertices_within_reach(frame, polygons) > MOST_NEIGHBOURS)
}

/// A typical face's area, times their number, over the box's squared diagonal.
fn cover(frame: &Frame, polygons: &Polygons) -> f64 {
    let area = |face| frame.area_normal(polygons.face(face)).length();
    let mut areas: Vec<f64> = some_faces(polygons).map(area).collect();
    areas.sort_by(f64::total_cmp);
    areas[areas.len() / 2] * polygons.len() as f64
        / frame.surface_bounds(polygons).diagonal().powi(2)
}

/// How many other vertices lie within a typical face's width of its first corner. Only those of its
/// own shell count, since separate pieces may overlap.
fn vertices_within_reach(frame: &Frame, polygons: &Polygons) -> usize {
    let shells = FaceGraph::from_polygons(polygons).shells();
    let mut shell_of = vec![None; frame.len()];
    for (corners, &shell) in polygons.iter().zip(shells.labels()) {
        corners.iter().for_each(|&vertex| shell_of[vertex as usize] = Some(shell));
    }
    let count = |face: usize| {
        let corners = polygons.face(face);
        let (corner, shell) = (corners[0] as usize, Some(shells.labels()[face]));
        let squared_width = 2.0 * frame.area_normal(corners).length();
        let own = (0..frame.len()).filter(|&vertex| shell_of[vertex] == shell && vertex != corner);
        let from = frame.point(corner);
        own.filter(|&vertex| frame.point(vertex).distance_squared(from) < squared_width).count()
    };
    let mut counts: Vec<usize> =
        Vec::from_iter(some_faces(polygons)).into_par_iter().map(count).collect();
    counts.sort_unstable();
    counts[counts.len() / 2]
}
