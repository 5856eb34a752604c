//! Marching tetrahedra (Doi and Koide, 1991), which always gives a manifold.

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;

use crate::body;
use crate::half_mesh::HalfMesh;

/// One grid serves all face counts, so they all share its topology. It resolves the ear tips.
const CELL: f64 = 0.036;

/// Keeps vertices off the grid's nodes, where triangles would have no area.
const NODE_MARGIN: f64 = 0.1;

struct Grid {
    size: [usize; 3],
    distances: Vec<f64>,
}

fn place(size: [usize; 3], node: usize) -> [usize; 3] {
    [node % size[0], node / size[0] % size[1], node / (size[0] * size[1])]
}

fn position(size: [usize; 3], node: usize) -> DVec3 {
    body::BOX[0] + DVec3::from_array(place(size, node).map(|steps| steps as f64)) * CELL
}

impl Grid {
    fn sample() -> Self {
        let size = ((body::BOX[1] - body::BOX[0]) / CELL)
            .to_array()
            .map(|cells| cells.ceil() as usize + 1);
        let nodes = (0..size.iter().product()).into_par_iter();
        Self { size, distances: nodes.map(|node| body::distance(position(size, node))).collect() }
    }

    /// Six tetrahedra to a cell, all around its long diagonal.
    fn tetrahedra(&self) -> impl Iterator<Item = [usize; 4]> {
        let (x, y, z) = (1, self.size[0], self.size[0] * self.size[1]);
        let cells = (0..self.distances.len()).filter(|&node| {
            place(self.size, node).iter().zip(self.size).all(|(at, nodes)| at + 1 < nodes)
        });
        cells.flat_map(move |node| {
            [(x, y), (x, z), (y, x), (y, z), (z, x), (z, y)].map(|(first, second)| {
                [0, first, first + second, x + y + z].map(|step| node + step)
            })
        })
    }

    fn crossing(&self, inside: usize, outside: usize) -> DVec3 {
        let along = self.distances[inside] / (self.distances[inside] - self.distances[outside]);
        position(self.size, inside)
            .lerp(position(self.size, outside), along.clamp(NODE_MARGIN, 1.0 - NODE_MARGIN))
    }
}

/// A fine but uneven mesh of the half body.
pub fn contour() -> HalfMesh {
    let grid = Grid::sample();
    let is_outside = |node: &usize| grid.distances[*node] >= 0.0;
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    let mut vertex_on_edge = HashMap::new();
    for mut nodes in grid.tetrahedra() {
        let outside = nodes.into_iter().filter(is_outside).count();
        if outside == 0 || outside == 4 {
            continue;
        }
        nodes.sort_by_key(is_outside);
        let [a, b, c, d] = nodes;
        let cuts: &[[(usize, usize); 3]] = match outside {
            1 => &[[(a, d), (b, d), (c, d)]],
            2 => &[[(a, c), (a, d), (b, d)], [(a, c), (b, d), (b, c)]],
            _ => &[[(a, b), (a, c), (a, d)]],
        };
        for edges in cuts {
            let [i, j, k] = edges.map(|(inside, outside)| {
                *vertex_on_edge.entry((inside, outside)).or_insert_with(|| {
                    points.push(grid.crossing(inside, outside));
                    points.len() - 1
                })
            });
            let normal = (points[j] - points[i]).cross(points[k] - points[i]);
            let outward = position(grid.size, edges[0].1) - position(grid.size, edges[0].0);
            triangles.push(if normal.dot(outward) > 0.0 { [i, j, k] } else { [i, k, j] });
        }
    }
    HalfMesh { points, triangles }
}
