//! The forest of nodes, walked without recursion, and each node's own transform.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::document::{Document, Node};
use super::{damaged, find};
use crate::error::Fault;

pub struct Hierarchy {
    pub parents: Vec<Option<usize>>,
    /// Every node, parents before children.
    pub downwards: Vec<usize>,
    /// The nodes of the default scene, depth first.
    pub shown: Vec<usize>,
}

impl Hierarchy {
    pub fn new(document: &Document) -> Result<Self, Fault> {
        let nodes = &document.nodes;
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for child in children(node) {
                find(nodes, "node", child)?;
                if parents[child].replace(parent).is_some() {
                    return Err(damaged(format!("node {child} is a child more than once")));
                }
            }
        }
        let roots: Vec<_> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        let (downwards, reached) = depth_first(nodes, &roots);
        if let Some(node) = reached.iter().position(|reached| !reached) {
            return Err(damaged(format!("the ancestors of node {node} form a cycle")));
        }
        let roots = match document.scene {
            None if document.scenes.is_empty() => &roots,
            scene => &find(&document.scenes, "scene", scene.unwrap_or(0))?.nodes,
        };
        roots.iter().try_for_each(|&root| find(nodes, "node", root).map(drop))?;
        Ok(Self { parents, downwards, shown: depth_first(nodes, roots).0 })
    }

    /// For each node, whether it or one of its ancestors passes `test`.
    pub fn inherited(&self, test: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut passes = vec![false; self.parents.len()];
        for &node in &self.downwards {
            passes[node] = self.parents[node].is_some_and(|parent| passes[parent]) || test(node);
        }
        passes
    }

    /// The given nodes and all their ancestors, parents before children.
    pub fn with_ancestors(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut needed = vec![false; self.parents.len()];
        nodes.into_iter().for_each(|node| needed[node] = true);
        for &node in self.downwards.iter().rev() {
            if let Some(parent) = self.parents[node] {
                needed[parent] |= needed[node];
            }
        }
        self.downwards.iter().copied().filter(|&node| needed[node]).collect()
    }
}

fn children(node: &Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().copied()
}

/// The nodes under `roots`, once each, and for every node whether it is among them.
fn depth_first(nodes: &[Node], roots: &[usize]) -> (Vec<usize>, Vec<bool>) {
    let (mut order, mut reached) = (Vec::new(), vec![false; nodes.len()]);
    let mut waiting: Vec<usize> = roots.iter().rev().copied().collect();
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            order.push(node);
            waiting.extend(children(&nodes[node]).rev());
        }
    }
    (order, reached)
}

/// A node's transform relative to its parent.
#[derive(Clone, Copy)]
pub struct Local {
    pub scale: DVec3,
    pub rotation: DQuat,
    pub translation: DVec3,
    /// If the file gives one, it counts until the node is animated, as it may hold a shear.
    pub matrix: Option<DAffine3>,
}

impl Local {
    pub fn of(node: &Node) -> Self {
        if let Some(matrix) = node.matrix.map(affine) {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            return Self { scale, rotation, translation, matrix: Some(matrix) };
        }
        Self {
            scale: node.scale.map_or(DVec3::ONE, DVec3::from),
            rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array).normalize(),
            translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
            matrix: None,
        }
    }

    pub fn transform(&self) -> DAffine3 {
        self.matrix.unwrap_or_else(|| {
            DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
        })
    }
}

pub fn affine(columns: [impl Into<f64>; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns.map(Into::into)))
}

#[inline(always)]
pub fn widen(vector: [f32; 3]) -> DVec3 {
    DVec3::from_array(vector.map(f64::from))
}
