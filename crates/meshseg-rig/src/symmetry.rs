//! Mirrored nodes, bones and joints.

use glam::DVec3;
use meshseg_mesh::{Labeling, Mirror, Nodes, Plane, PoseSet};

use crate::Influences;
use crate::levels::{Level, NO_IMAGE};

pub(crate) struct Symmetry {
    /// In the rest pose at unit size. Its normal points to the left.
    pub plane: Plane,
    /// Each part's image; its own if it has no other.
    pub parts: Vec<usize>,
}

impl Symmetry {
    /// Also gives the nodes their images.
    pub fn new(
        poses: &PoseSet,
        mirror: &Mirror,
        parts: &Labeling,
        mesh: &Nodes,
        finest: &mut Level,
    ) -> Self {
        // The mirror is that of the first subject.
        let place = |node: u32| poses.reference(0).point(mesh.vertices[node as usize] as usize);
        for (node, &face) in (0..).zip(&mesh.faces) {
            let (wanted, image) =
                (mirror.plane().reflect(place(node)), mirror.images()[face as usize]);
            let gap = |node: &u32| place(*node).distance(wanted);
            let nearest_of =
                |nodes: &[u32]| nodes.iter().copied().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            let mut nearest = mesh.polygons.face(image as usize)[0];
            while let Some(nearer) = nearest_of(finest.graph.neighbours(nearest as usize))
                .filter(|n| gap(n) < gap(&nearest))
            {
                nearest = nearer;
            }
            let edges = finest.graph.neighbours(nearest as usize).iter();
            let reach =
                edges.map(|&other| place(other).distance(place(nearest))).fold(0.0, f64::max);
            finest.nodes[node as usize].image =
                if gap(&nearest) <= reach { nearest } else { NO_IMAGE };
        }

        let pairs = finest
            .nodes
            .iter()
            .filter_map(|node| Some((node, finest.nodes.get(node.image as usize)?)));
        let (mut across, mut middle, mut count) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for (node, image) in pairs {
            let apart = node.point - image.point;
            across += apart * apart.dot(mirror.plane().normal).signum();
            (middle, count) = (middle + node.point.midpoint(image.point), count + 1.0);
        }
        let normal = across.normalize_or(mirror.plane().normal);
        let normal = normal * normal[normal.abs().max_position()].signum();
        let images = mirror.parts(parts).into_iter().enumerate();
        Self {
            plane: Plane { normal, point: middle / f64::max(count, 1.0) },
            parts: images.map(|(part, image)| image.unwrap_or(part)).collect(),
        }
    }

    /// Gives each node on the right its image's weights. `images` are the bones'.
    pub fn mirror_weights(
        &self,
        level: &Level,
        images: &[usize],
        weights: &mut [Influences],
        is_held: &[bool],
    ) {
        for (number, node) in level.nodes.iter().enumerate().filter(|(at, _)| !is_held[*at]) {
            let image = level.nodes.get(node.image as usize);
            if image
                .is_some_and(|image| self.plane.height(node.point) < self.plane.height(image.point))
            {
                weights[number] = weights[node.image as usize].renamed(|bone| images[bone]);
            }
        }
    }
}
