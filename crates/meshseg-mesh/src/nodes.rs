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
    /// The faces' sides, and a link for each of the surface's links between shells.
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
            let corner = |face: u32| polygons.face(face as usize)[0];
            let bridges = surface.graph().links().filter(|&(a, b)| shell(a) != shell(b));
            links.extend(bridges.map(|(a, b)| (corner(a), corner(b))));
        }
        Self { graph: FaceGraph::from_links(vertices.len(), &links), vertices, faces, polygons }
    }
}
