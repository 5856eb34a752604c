use std::borrow::Cow;

use petgraph::unionfind::UnionFind;

use crate::bodies::{bodies, figure};
use crate::bridges::bridge;
use crate::contact::Gauge;
use crate::edges::{Edges, Side};
use crate::weld::weld;
use crate::{FaceGraph, Labeling, MeshError, PoseSet};

/// With more shells than this, they are crumbs of a surface and not things in their own right.
const MOST_SHEETS: usize = 4096;

/// How a mesh's faces hang together, and how much each one counts.
#[derive(Debug, Clone)]
pub struct Surface {
    graph: FaceGraph,
    shells: Labeling,
    bodies: Labeling,
    figure: usize,
    weights: Option<Vec<f64>>,
    welds: Option<Vec<u32>>,
}

impl Surface {
    /// The surface of a pose set. Open sides that lie along each other in every frame are welded,
    /// and each shell is linked to others near it, so the graph is connected.
    pub fn new(poses: &PoseSet) -> Self {
        let (surface, open) = Self::welded(poses);
        surface.bridged(poses, &open, |_, _| {})
    }

    /// Like [`new`](Self::new), but shells stay apart. Only those with no area join another.
    pub fn with_shells_apart(poses: &PoseSet) -> Self {
        let (surface, open) = Self::welded(poses);
        surface.bridged(poses, &open, |links, shells| {
            let mut has_area = vec![false; shells.part_count()];
            for (corners, &shell) in poses.polygons().iter().zip(shells.labels()) {
                has_area[shell as usize] |=
                    poses.reference(0).area_normal(corners) != glam::DVec3::ZERO;
            }
            let mut joined = UnionFind::new(shells.part_count());
            links.retain(|&(a, b)| {
                let [a, b] =
                    [a, b].map(|face| joined.find_mut(shells.labels()[face as usize] as usize));
                let keep = !(has_area[a] && has_area[b]) && joined.union(a, b);
                if keep {
                    has_area[joined.find_mut(a)] = has_area[a] || has_area[b];
                }
                keep
            });
        })
    }

    /// The surface without links between shells, and the sides that welding leaves open.
    fn welded(poses: &PoseSet) -> (Self, Vec<Side>) {
        let mut edges = Edges::of(poses.polygons());
        let welds = weld(poses, &edges.open);
        if let Some(welds) = &welds {
            edges = Edges::of(&poses.polygons().renumbered(welds));
        }
        let graph = FaceGraph::from_links(poses.face_count(), &edges.links);
        (Self { welds, ..Self::from_graph(graph) }, edges.open)
    }

    fn bridged(
        self,
        poses: &PoseSet,
        open: &[Side],
        prune: impl Fn(&mut Vec<(u32, u32)>, &Labeling),
    ) -> Self {
        if self.shells.part_count() < 2 {
            return self;
        }
        let gauge = Gauge::new(poses);
        let contacts = bridge(&gauge, &self.shells, open);
        let bodies = bodies(&gauge, &self.shells, &contacts);
        let figure = figure(poses, &gauge, &bodies);
        let mut links = contacts.iter().map(|contact| contact.faces.into()).collect();
        prune(&mut links, &self.shells);
        links.extend(self.graph.links());
        Self { graph: FaceGraph::from_links(self.graph.len(), &links), bodies, figure, ..self }
    }

    /// A surface with any neighbour graph. Each connected piece is a shell and a body.
    pub fn from_graph(graph: FaceGraph) -> Self {
        let shells = graph.shells();
        Self { graph, bodies: shells.clone(), shells, figure: 0, weights: None, welds: None }
    }

    /// Makes each face count as this many faces. Weights are positive, with a mean near 1.
    ///
    /// # Panics
    /// If there is not one weight for each face.
    pub fn with_weights(self, weights: Vec<f64>) -> Self {
        assert_eq!(weights.len(), self.graph.len(), "one weight for each face");
        Self { weights: Some(weights), ..self }
    }

    /// Makes each face count by its area. Between bodies that holds only up to a point, so that a
    /// floor of two triangles cannot drown a figure.
    pub fn with_area_weights(self, poses: &PoseSet) -> Self {
        const MOST_BETWEEN_BODIES: f64 = 30.0;
        const LEAST_WITHIN_A_BODY: f64 = 1e-6;
        let (areas, bodies) = (poses.area_weights(), self.bodies.labels());
        let mut means = vec![0.0; self.bodies.part_count()];
        areas.iter().zip(bodies).for_each(|(area, &body)| {
            means[body as usize] += area / self.bodies.sizes()[body as usize] as f64
        });
        let weight = |(area, &body): (&f64, &u32)| {
            let mean = means[body as usize];
            (area / mean).max(LEAST_WITHIN_A_BODY)
                * (mean / means[self.figure]).clamp(LEAST_WITHIN_A_BODY, MOST_BETWEEN_BODIES)
        };
        let weights = areas.iter().zip(bodies).map(weight).collect();
        self.with_weights(weights)
    }

    /// The surface of some of the faces, which must ascend.
    pub fn subset(&self, faces: &[u32]) -> Self {
        let graph = self.graph.induced(faces, &mut vec![0; self.graph.len()]);
        let labels_of = |all: &Labeling| {
            faces.iter().map(|&face| all.labels()[face as usize]).collect::<Vec<_>>()
        };
        let old_bodies = labels_of(&self.bodies);
        let bodies = Labeling::from_labels(&old_bodies);
        let on_figure = old_bodies.iter().position(|&body| body as usize == self.figure);
        Self {
            figure: on_figure.map_or(0, |face| bodies.labels()[face] as usize),
            shells: graph.pieces(&labels_of(&self.shells)),
            bodies,
            weights: self
                .weights()
                .map(|all| faces.iter().map(|&face| all[face as usize]).collect()),
            graph,
            welds: None,
        }
    }

    /// Checks that this is a surface of as many faces as a pose set has.
    pub fn check_fits(&self, poses: &PoseSet) -> Result<(), MeshError> {
        poses.check_one_per_face("faces in the surface", self.graph.len())
    }

    /// Which faces may link to which. A part is connected in this graph.
    pub fn graph(&self) -> &FaceGraph {
        &self.graph
    }

    /// The pieces whose faces are joined by shared edges.
    pub fn shells(&self) -> &Labeling {
        &self.shells
    }

    /// The groups of shells that travel together, such as a figure as against a prop.
    pub fn bodies(&self) -> &Labeling {
        &self.bodies
    }

    /// The body with the most faces of those that deform or, if none does, of those that move.
    pub fn figure(&self) -> usize {
        self.figure
    }

    /// Connected pieces that a solver can take as continuous: the shells or, where there are
    /// thousands of those, the bodies.
    pub fn sheets(&self) -> Cow<'_, Labeling> {
        match self.shells.part_count() {
            ..=MOST_SHEETS => Cow::Borrowed(&self.shells),
            _ => Cow::Owned(self.graph.pieces(self.bodies.labels())),
        }
    }

    /// For each vertex, the lowest-numbered one that it is welded to; `None` if none are welded.
    pub fn welds(&self) -> Option<&[u32]> {
        self.welds.as_deref()
    }

    /// Each vertex's part: the commonest among the faces around it and its welded copies, or -1
    /// where no face uses it.
    pub fn vertex_labels(&self, poses: &PoseSet, labeling: &Labeling) -> Vec<i32> {
        let Some(welds) = &self.welds else {
            return labeling.vertex_labels(poses.polygons(), poses.vertex_count());
        };
        let labels =
            labeling.vertex_labels(&poses.polygons().renumbered(welds), poses.vertex_count());
        welds.iter().map(|&original| labels[original as usize]).collect()
    }

    /// Each face's weight, unless all count the same.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// One face's weight.
    #[inline]
    pub fn weight(&self, face: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[face])
    }
}
