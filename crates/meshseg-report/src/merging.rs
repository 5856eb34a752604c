//! Which vertices of a large mesh to draw as one.

use glam::DVec3;
use meshseg_mesh::Bounds;
use rustc_hash::FxHashMap;

use crate::display_mesh::DisplayMesh;

/// Vertex clustering (Rossignac and Borrel, 1993) into about `count` cells of a grid. Vertices
/// merge only if they touch the same parts, so borders stay where they are. Returns each vertex's
/// stand-in.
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
