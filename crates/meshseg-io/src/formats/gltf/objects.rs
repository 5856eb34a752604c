//! Which mesh nodes to take.

use super::document::Document;
use super::hierarchy::Hierarchy;
use super::{extensions, find, listed};
use crate::formats::scene::Selection;

/// A mesh's name is copied to each unnamed node that uses it, so it must not be huge.
const LONGEST_BORROWED_NAME: usize = 256;

pub struct Object {
    /// The node's name, or else the mesh's, or else `#` and the node's number.
    pub name: String,
    pub node: usize,
    pub mesh: usize,
    is_hidden: bool,
}

/// The selected mesh nodes of the default scene, depth first. Hidden ones are taken only by a
/// pattern that matches nothing else.
pub fn pick(
    document: &Document,
    hierarchy: &Hierarchy,
    selection: &Selection,
    warnings: &mut Vec<String>,
) -> Result<Vec<Object>, String> {
    let hidden = hierarchy.inherited(|node| {
        let marks = document.nodes[node].extensions.as_ref();
        let visibility = marks.and_then(|marks| marks.get(extensions::VISIBILITY));
        visibility.is_some_and(|visibility| visibility["visible"] == false)
    });
    let mut objects = Vec::new();
    for &node in &hierarchy.shown {
        let Some(mesh) = document.nodes[node].mesh.map(|mesh| mesh.value()) else { continue };
        let borrowed = find(&document.meshes, "mesh", mesh)?.name.as_deref();
        let borrowed = borrowed.filter(|name| name.len() <= LONGEST_BORROWED_NAME);
        let names = [document.nodes[node].name.as_deref(), borrowed];
        let name = names.into_iter().flatten().find(|name| !name.is_empty());
        objects.push(Object {
            name: name.map_or_else(|| format!("#{node}"), Into::into),
            node,
            mesh,
            is_hidden: hidden[node],
        });
    }
    if objects.is_empty() {
        return Err("the default scene has no meshes; export it with the meshes included".into());
    }
    if selection.objects.is_empty() {
        return without_hidden(objects, warnings);
    }

    let mut taken = vec![false; objects.len()];
    for pattern in &selection.objects {
        let matches = matching(document, hierarchy, &objects, pattern);
        if !matches.contains(&true) {
            let names = listed(objects.iter().map(|object| object.name.as_str()));
            return Err(format!("no object matches \"{pattern}\"; give --object one of {names}"));
        }
        let matched = || (0..objects.len()).filter(|&object| matches[object]);
        let are_all_hidden = matched().all(|object| objects[object].is_hidden);
        matched().for_each(|object| taken[object] |= are_all_hidden || !objects[object].is_hidden);
    }
    Ok(objects
        .into_iter()
        .zip(taken)
        .filter_map(|(object, taken)| taken.then_some(object))
        .collect())
}

fn without_hidden(objects: Vec<Object>, warnings: &mut Vec<String>) -> Result<Vec<Object>, String> {
    let (hidden, visible): (Vec<_>, Vec<_>) =
        objects.into_iter().partition(|object| object.is_hidden);
    let names = listed(hidden.iter().map(|object| object.name.as_str()));
    if visible.is_empty() {
        return Err(format!("every object is hidden; to take one, give --object one of {names}"));
    }
    if !hidden.is_empty() {
        warnings.push(format!("hidden objects were left out, unless --object names them: {names}"));
    }
    Ok(visible)
}

/// For each object, whether the pattern matches its name, its mesh's or an ancestor's.
fn matching(
    document: &Document,
    hierarchy: &Hierarchy,
    objects: &[Object],
    pattern: &str,
) -> Vec<bool> {
    let only = Selection { objects: vec![pattern.into()], ..Selection::default() };
    let matches = |name: &Option<String>| only.takes_object(name.as_deref());
    let meshes: Vec<bool> = document.meshes.iter().map(|mesh| matches(&mesh.name)).collect();
    let nodes = hierarchy.inherited(|node| matches(&document.nodes[node].name));
    let object_matches = |Object { name, node, mesh, .. }: &Object| {
        nodes[*node] || meshes[*mesh] || only.takes_object([name.as_str()])
    };
    objects.iter().map(object_matches).collect()
}
