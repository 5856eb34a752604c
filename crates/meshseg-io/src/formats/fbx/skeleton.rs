//! An FBX's nodes as a skeleton.

use std::collections::{HashMap, HashSet};

use ufbx::{Node, Scene};

use super::affine;
use super::figure::{Figure, bind_pose, nodes};
use crate::asset::Transform;
use crate::formats::skeleton::{SceneNode, Visitor};

/// Each node's place in the depth-first order, by its id.
fn numbers(scene: &Scene) -> HashMap<u32, usize> {
    nodes(scene).into_iter().map(|node| node.element.typed_id).zip(0..).collect()
}

pub fn list(scene: &Scene) -> Vec<SceneNode> {
    let (numbers, bound) = (numbers(scene), bind_pose(scene));
    let id = |node: &Node| node.element.typed_id;
    let skinned = HashSet::<_>::from_iter(
        scene.skin_clusters.iter().filter_map(|own| own.bone_node.as_deref().map(id)),
    );
    let driven = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let driven = HashSet::<_>::from_iter(driven.map(|own| own.element.element_id));
    let node = |(number, node): (usize, &Node)| SceneNode {
        name: Some(node.element.name.to_string())
            .filter(|name| !name.is_empty())
            .unwrap_or(format!("#{number}")),
        parent: node.parent.as_deref().and_then(|parent| numbers.get(&id(parent)).copied()),
        rank: (node.bone.is_some() || skinned.contains(&id(node))).then_some(number),
        is_thing: node.mesh.is_some() || node.camera.is_some() || node.light.is_some(),
        is_animated: driven.contains(&node.element.element_id),
        is_locked: ufbx::find_prop(&node.element.props, "demLock")
            .is_some_and(|own| own.value_int != 0),
        bound: bound.as_ref().map_or(affine(&node.node_to_world), |all| all[&id(node)]),
    };
    nodes(scene).into_iter().enumerate().map(node).collect()
}

/// From the places in the world, since FBX has several ways to inherit a scale.
pub fn locals(scene: &Scene) -> Vec<Transform> {
    let local = |node: &Node| {
        let above = node.parent.as_ref().map(|parent| affine(&parent.node_to_world).inverse());
        Transform::of(above.unwrap_or_default() * affine(&node.node_to_world))
    };
    nodes(scene).into_iter().map(local).collect()
}

pub fn each_vertex(scene: &Scene, figure: &Figure, visit: Visitor) {
    let (numbers, mut pairs) = (numbers(scene), Vec::new());
    for instance in &figure.instances {
        let mesh = &scene.meshes[instance.mesh];
        let skin = mesh.skin_deformers.iter().next();
        for vertex in 0..mesh.num_vertices {
            pairs.clear();
            if let Some((skin, own)) =
                skin.and_then(|skin| Some((skin, skin.vertices.get(vertex)?)))
            {
                let weights = skin
                    .weights
                    .iter()
                    .skip(own.weight_begin as usize)
                    .take(own.num_weights as usize);
                pairs.extend(weights.filter_map(|own| {
                    let bone = skin.clusters[own.cluster_index as usize].bone_node.as_ref()?;
                    Some((*numbers.get(&bone.element.typed_id)?, own.weight))
                }));
            }
            visit(numbers[&(instance.node as u32)], &pairs);
        }
    }
}
