use glam::DVec3;
use rayon::prelude::*;

use crate::{FaceGraph, Polygons, PoseSet, Surface};

/// The vertices that faces use, with welded copies taken as one, and how they hang together.
///
/// Nodes are numbered as the faces first use them, so split seams and unused vertices change nothing.
#[derive(Debug, Clone)]
pub struct Nodes {
    /// A vertex for each node.
    pub vertices: Vec<u32>,
    /// A face around each node.
    pub faces: Vec<u32>,
    /// The faces, with nodes for corners.
    pub polygons: Polygons,
    /// The faces' sides, and the nearest corners of faces that are linked between shells.
    pub graph: FaceGraph,
}

impl Nodes {
    /// The nodes of a surface of these poses.
    pub fn new(poses: &PoseSet, surface: &Surface) -> Self {
        let mut node_of = vec![u32::MAX; poses.vertex_count()];
        let (mut vertices, mut faces) = (Vec::new(), Vec::new());
        for (face, corners) in (0..).zip(poses.polygons().iter()) {
            for &vertex in corners {
                let original = surface.welds().map_or(vertex, |welds| welds[vertex as usize]);
                if node_of[original as usize] == u32::MAX {
                    node_of[original as usize] = vertices.len() as u32;
                    vertices.push(original);
                    faces.push(face);
                }
                node_of[vertex as usize] = node_of[original as usize];
            }
        }
        let polygons = poses.polygons().renumbered(&node_of);
        let mut links: Vec<_> = (0..polygons.len()).flat_map(|face| polygons.sides(face)).collect();
        if surface.shells().part_count() > 1 {
            let shell = |face: u32| surface.shells().labels()[face as usize];
            let place = |node: u32| poses.reference(0).point(vertices[node as usize] as usize);
            let bridges = surface.graph().links().filter(|&(a, b)| shell(a) != shell(b));
            let nearest = |(a, b): (u32, u32)| {
                nearest_pairs(polygons.face(a as usize), polygons.face(b as usize), place)
            };
            let bridges: Vec<(u32, u32)> = bridges.collect();
            links.par_extend(bridges.into_par_iter().with_min_len(1024).flat_map_iter(nearest));
        }
        Self { graph: FaceGraph::from_links(vertices.len(), &links), vertices, faces, polygons }
    }
}

/// The two corners of one face that are nearest to the other's, each with its nearest there. Where
/// the faces lie side by side, those are the ends of that side.
fn nearest_pairs(own: &[u32], others: &[u32], place: impl Fn(u32) -> DVec3) -> [(u32, u32); 2] {
    let mut best = [(f64::INFINITY, (own[0], others[0])); 2];
    for &corner in own {
        let each = others
            .iter()
            .map(|&other| (place(corner).distance_squared(place(other)), (corner, other)));
        match each.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(pair) if pair.0 < best[0].0 => best = [pair, best[0]],
            Some(pair) if pair.0 < best[1].0 => best[1] = pair,
            _ => {}
        }
    }
    best.map(|(_, pair)| pair)
}
