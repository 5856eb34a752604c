//! A glTF's nodes as a skeleton.

use std::collections::HashMap;

use super::clips::Clip;
use super::document::Document;
use super::figure::{Figure, Pose};
use super::hierarchy::Local;
use crate::asset::Transform;
use crate::formats::skeleton::{SceneNode, Span};

/// What is known of the nodes besides the figure, by slot.
pub struct Nodes {
    pub list: Vec<SceneNode>,
    /// The unanimated pose, which need not be the bind pose.
    pub stored: Pose,
}

/// Puts the figure in its bind pose.
pub fn bind(document: &Document, figure: &mut Figure, clips: &[Clip]) -> Nodes {
    let (mut ranks, bound) = (HashMap::new(), figure.bind_pose());
    for joint in document.skins.iter().flat_map(|skin| &skin.joints) {
        let next = ranks.len();
        ranks.entry(joint.value()).or_insert(next);
    }
    let mut slots = Vec::from_iter(figure.slots.iter().map(|(&node, &slot)| (slot, node)));
    slots.sort_unstable();
    let mut list = Vec::from_iter(slots.into_iter().map(|(slot, node)| {
        let (own, lock) = (&document.nodes[node], &document.verbatim.locks[node]);
        let is_light =
            own.extensions.as_ref().is_some_and(|marks| marks.contains_key("KHR_lights_punctual"));
        SceneNode {
            name: own.name.clone().filter(|name| !name.is_empty()).unwrap_or(format!("#{node}")),
            parent: figure.parents[slot],
            rank: ranks.get(&node).copied(),
            is_thing: own.mesh.is_some() || own.camera.is_some() || is_light,
            is_animated: false,
            is_locked: *lock == true || *lock == 1,
            bound: bound[slot],
        }
    }));
    clips.iter().flat_map(Clip::slots).for_each(|slot| list[slot].is_animated = true);
    let stored = figure.rest.clone();
    for (local, node) in figure.rest.locals.iter_mut().zip(&list) {
        local.matrix =
            Some(node.parent.map_or(node.bound, |parent| bound[parent].inverse() * node.bound));
    }
    Nodes { list, stored }
}

pub fn span(clip: &Clip, (name, times): &(String, Vec<f64>)) -> Span {
    let end = times.last().copied().unwrap_or_default();
    let step =
        times.get(times.len() / 2..times.len() / 2 + 2).map_or(end, |pair| pair[1] - pair[0]);
    Span { name: name.clone(), start: clip.first_key().clamp(0.0, end), end, step }
}

pub fn transform(&Local { scale, rotation, translation, .. }: &Local) -> Transform {
    Transform { scale, rotation, translation }
}
