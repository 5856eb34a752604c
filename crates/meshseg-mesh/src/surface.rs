use crate::{FaceGraph, Labeling, PoseSet};

/// How a mesh's faces hang together, and how much each one counts.
#[derive(Debug, Clone)]
pub struct Surface {
    graph: FaceGraph,
    shells: Labeling,
    bodies: Labeling,
    weights: Option<Vec<f64>>,
}

impl Surface {
    /// The surface of a pose set.
    pub fn new(poses: &PoseSet) -> Self {
        Self::from_graph(FaceGraph::from_polygons(poses.polygons()))
    }

    /// A surface with any neighbour graph. Each connected piece is a shell and a body.
    pub fn from_graph(graph: FaceGraph) -> Self {
        let shells = graph.shells();
        Self { graph, bodies: shells.clone(), shells, weights: None }
    }

    /// Makes each face count as this many faces. Weights are positive, with a mean near 1.
    ///
    /// # Panics
    /// If there is not one weight for each face.
    pub fn with_weights(self, weights: Vec<f64>) -> Self {
        assert_eq!(weights.len(), self.graph.len(), "one weight for each face");
        Self { weights: Some(weights), ..self }
    }

    /// The surface of some of the faces, which must ascend.
    pub fn subset(&self, faces: &[u32]) -> Self {
        let graph = self.graph.induced(faces, &mut vec![0; self.graph.len()]);
        let labels_of = |all: &Labeling| {
            faces.iter().map(|&face| all.labels()[face as usize]).collect::<Vec<_>>()
        };
        Self {
            shells: graph.pieces(&labels_of(&self.shells)),
            bodies: Labeling::from_labels(&labels_of(&self.bodies)),
            weights: self
                .weights()
                .map(|all| faces.iter().map(|&face| all[face as usize]).collect()),
            graph,
        }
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
