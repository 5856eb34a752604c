//! Another vertex order, as a file's own faces show it, told apart from another triangulation.

use std::collections::HashSet;

use meshseg_mesh::{Frame, Polygons};

use super::sample::{Edge, length, some_edges};

type Mesh<'a> = (&'a Polygons, &'a Frame);

/// Whether the faces of `own` join other vertices than the `usual` ones do. Both have some.
pub(in crate::input) fn show_another_order(own: Mesh, usual: Mesh) -> bool {
    shares_few_edges(own.0, usual.0) || has_stray_edge(own, usual)
}

fn edges(polygons: &Polygons) -> impl Iterator<Item = Edge> {
    (0..polygons.len()).flat_map(|face| polygons.sides(face))
}

/// Triangulations of the same polygons share their sides, which are a third of the edges or more.
fn shares_few_edges(own: &Polygons, usual: &Polygons) -> bool {
    let undirected = |(a, b): Edge| (a.min(b), a.max(b));
    let mut missing: HashSet<Edge> = some_edges(usual).into_iter().map(undirected).collect();
    let sampled = missing.len();
    // This spares nearly all edges the hashing.
    let mut is_start =
        vec![false; missing.iter().map(|edge| edge.0 as usize + 1).max().unwrap_or(0)];
    missing.iter().for_each(|edge| is_start[edge.0 as usize] = true);
    for edge in edges(own).map(undirected) {
        if is_start.get(edge.0 as usize) == Some(&true) {
            missing.remove(&edge);
        }
    }
    3 * (sampled - missing.len()) < sampled
}

/// Finds even two swapped vertices, by a usual edge that here is too long for a quad's diagonal,
/// and too much longer than usual for that of a larger polygon.
fn has_stray_edge((own, frame): Mesh, (usual, usual_frame): Mesh) -> bool {
    const STRETCH: f64 = 2.0;
    let mut longest = vec![0.0f64; frame.len()];
    let mut total = 0.0;
    for edge in edges(own) {
        let length = length(frame, edge);
        total += length;
        for end in [edge.0 as usize, edge.1 as usize] {
            longest[end] = longest[end].max(length);
        }
    }
    let growth = total / edges(usual).map(|edge| length(usual_frame, edge)).sum::<f64>();
    edges(usual).any(|edge| {
        let length_here = length(frame, edge);
        length_here > 1.001 * (longest[edge.0 as usize] + longest[edge.1 as usize])
            && length_here > STRETCH * growth * length(usual_frame, edge)
    })
}
