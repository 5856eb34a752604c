//! Which mesh nodes to take.

use super::document::Document;
use super::hierarchy::Hierarchy;
use super::{find, listed};
use crate::formats::scene::Selection;

/// A mesh's name is copied to each unnamed node that uses it, so it must not be huge.
const LONGEST_BORROWED_NAME: usize = 256;

pub struct Object {
    /// The node's name, or else the mesh's, or else `#` and the node's number.
    pub name: String,
    pub node: usize,
    pub mesh: usize,
}

/// The selected mesh nodes of the default scene, depth first.
pub fn pick(
    document: &Document,
    hierarchy: &Hierarchy,
    selection: &Selection,
) -> Result<Vec<Object>, String> {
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
        });
    }
    if objects.is_empty() {
        return Err("the default scene has no meshes; export it with the meshes included".into());
    }
    if selection.objects.is_empty() {
        return Ok(objects);
    }

    let mut taken = vec![false; objects.len()];
    for pattern in &selection.objects {
        let matches = matching(document, hierarchy, &objects, pattern);
        if !matches.contains(&true) {
            let names = listed(objects.iter().map(|object| object.name.as_str()));
            return Err(format!("no object matches \"{pattern}\"; give --object one of {names}"));
        }
        taken.iter_mut().zip(matches).for_each(|(taken, matches)| *taken |= matches);
    }
    Ok(objects
        .into_iter()
        .zip(taken)
        .filter_map(|(object, taken)| taken.then_some(object))
        .collect())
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
    let mut nodes = vec![false; document.nodes.len()];
    for &node in &hierarchy.downwards {
        nodes[node] = hierarchy.parents[node].is_some_and(|parent| nodes[parent])
            || matches(&document.nodes[node].name);
    }
    let object_matches = |Object { name, node, mesh }: &Object| {
        nodes[*node] || meshes[*mesh] || only.takes_object([name.as_str()])
    };
    objects.iter().map(object_matches).collect()
}
