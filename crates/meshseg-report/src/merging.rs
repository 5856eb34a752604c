//! Which vertices to draw as one. Each function gives every vertex its stand-in.

use glam::DVec3;
use meshseg_mesh::{Bounds, PoseSet};
use rustc_hash::FxHashMap;

use crate::display_mesh::DisplayMesh;

/// Joins exact copies, so that UV seams do not show in the shading.
pub(crate) fn copies(mesh: &DisplayMesh, poses: &PoseSet) -> Vec<u32> {
    let together = |a: u32, b: u32| {
        let [a, b] = [a, b].map(|place| mesh.vertices[place as usize] as usize);
        poses.frames().iter().all(|frame| frame.point(a) == frame.point(b))
    };
    let mut firsts = FxHashMap::with_capacity_and_hasher(mesh.vertices.len(), Default::default());
    let stand_in = |(vertex, point): (u32, DVec3)| {
        let first = *firsts.entry(point.to_array().map(f64::to_bits)).or_insert(vertex);
        if first == vertex || together(first, vertex) { first } else { vertex }
    };
    (0..).zip(mesh.points(poses.reference(0))).map(stand_in).collect()
}

/// Vertex clustering (Rossignac and Borrel, 1993) into about `count` cells of a grid. Vertices
/// merge only if they touch the same parts, so borders stay where they are.
pub(crate) fn clusters(
    mesh: &DisplayMesh,
    points: &[DVec3],
    labels: &[u32],
    count: usize,
) -> Vec<u32> {
    /// A surface crosses this many cells for each cell's side squared, on average over its slopes.
    const CELLS_PER_AREA: f64 = 1.5;
    let mut part_ranges = vec![(u32::MAX, 0); points.len()];
    let mut area = 0.0;
    for (corners, &face) in mesh.triangles.iter().zip(&mesh.faces) {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        area += (b - a).cross(c - a).length() / 2.0;
        let part = labels[face as usize];
        for &corner in corners {
            let (lowest, highest) = part_ranges[corner as usize];
            part_ranges[corner as usize] = (lowest.min(part), highest.max(part));
        }
    }
    let side = (CELLS_PER_AREA * area / count as f64).sqrt();
    let origin = Bounds::around(points.iter().copied()).min;

    let (mut numbers, mut members) = (FxHashMap::default(), Vec::<Vec<u32>>::new());
    for (vertex, (&point, parts)) in (0..).zip(points.iter().zip(part_ranges)) {
        let cell = ((point - origin) / side).to_array().map(|steps| steps as u32);
        let number = *numbers.entry((cell, parts)).or_insert(members.len());
        members.resize_with(numbers.len(), Vec::new);
        members[number].push(vertex);
    }
    // A real vertex stands in, and not the mean, so that each frame is only sampled.
    let mut stand_ins = vec![0; points.len()];
    for cluster in &members {
        let at = |vertex: &u32| points[*vertex as usize];
        let mean = cluster.iter().map(at).sum::<DVec3>() / cluster.len() as f64;
        let offset = |vertex: &u32| at(vertex).distance_squared(mean);
        if let Some(&middle) = cluster.iter().min_by(|a, b| offset(a).total_cmp(&offset(b))) {
            cluster.iter().for_each(|&vertex| stand_ins[vertex as usize] = middle);
        }
    }
    stand_ins
}
