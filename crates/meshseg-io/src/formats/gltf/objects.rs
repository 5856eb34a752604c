//! Which mesh nodes to take.

use super::document::Document;
use super::hierarchy::Hierarchy;
use super::{extensions, find};
use crate::error::Fault;
use crate::formats::scene::{Candidate, Selection};

/// A mesh's name is copied to each unnamed node that uses it, so it must not be huge.
const LONGEST_BORROWED_NAME: usize = 256;

#[derive(Clone)]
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
    warnings: &mut Vec<String>,
) -> Result<Vec<Object>, Fault> {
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
        });
    }
    let candidate =
        |own: &Object| Candidate { name: own.name.clone(), is_hidden: hidden[own.node] };
    let matching = |only: &Selection| matching(document, hierarchy, &objects, only);
    let taken =
        selection.choose(&Vec::from_iter(objects.iter().map(candidate)), matching, warnings)?;
    Ok(taken.into_iter().map(|place| objects[place].clone()).collect())
}

/// For each object, whether the selection matches its name, its mesh's or an ancestor's.
fn matching(
    document: &Document,
    hierarchy: &Hierarchy,
    objects: &[Object],
    only: &Selection,
) -> Vec<bool> {
    let matches = |name: &Option<String>| only.takes_object(name.as_deref());
    let meshes: Vec<bool> = document.meshes.iter().map(|mesh| matches(&mesh.name)).collect();
    let nodes = hierarchy.inherited(|node| matches(&document.nodes[node].name));
    let object_matches = |Object { name, node, mesh, .. }: &Object| {
        nodes[*node] || meshes[*mesh] || only.takes_object([name.as_str()])
    };
    objects.iter().map(object_matches).collect()
}
