//! Which frames are worth a place in the picture.

use glam::DVec3;

use crate::Scene;

const PROBES: usize = 48;

/// The first reference, then up to `count - 1` other frames, ascending. Each in turn is the one
/// whose shape is least like any chosen so far.
pub(super) fn varied_frames(scene: &Scene, count: usize) -> Vec<usize> {
    let vertices = &scene.mesh.vertices;
    let probes: Vec<_> = vertices.iter().step_by(vertices.len().div_ceil(PROBES).max(1)).collect();
    // Distances between vertices ignore where the figure stands and which way it faces.
    let shape = |(number, frame): (usize, &meshseg_mesh::Frame)| -> Vec<f64> {
        let points: Vec<DVec3> =
            probes.iter().map(|&&vertex| frame.point(vertex as usize)).collect();
        let opposite = points.iter().cycle().skip(points.len() / 3);
        points.iter().zip(opposite).map(|(a, b)| a.distance(*b) / scene.unit(number)).collect()
    };
    let shapes: Vec<_> = scene.poses.frames().iter().enumerate().map(shape).collect();
    let difference = |a: usize, b: usize| -> f64 {
        shapes[a].iter().zip(&shapes[b]).map(|(a, b)| (a - b).powi(2)).sum()
    };

    let mut chosen = vec![scene.poses.subjects()[0].reference];
    while chosen.len() < count {
        let novelty =
            |frame| chosen.iter().map(|&old| difference(frame, old)).fold(f64::MAX, f64::min);
        let others = (0..shapes.len()).filter(|frame| !chosen.contains(frame));
        let scored = others.map(|frame| (frame, novelty(frame)));
        let Some((next, _)) = scored.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        chosen.push(next);
    }
    chosen[1..].sort_unstable();
    chosen
}
