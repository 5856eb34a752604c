//! Which of an archive's meshes are taken.

use std::collections::HashMap;
use std::sync::Arc;

use super::archive::{Archive, Kind};
use super::hierarchy::Node;
use super::mesh::Mesh;
use crate::error::Fault;
use crate::formats::scene::Selection;

const NAMES_SHOWN: usize = 20;

/// The selected meshes that have vertices, each with the number of its node.
pub(super) fn choose(
    archive: &Archive,
    nodes: &[Node],
    selection: &Selection,
    warnings: &mut Vec<String>,
) -> Result<Vec<(usize, Arc<Mesh>)>, Fault> {
    let mut by_object = HashMap::new();
    let mut mesh_of = |node: &Node| {
        let read = || Mesh::read(archive, node.group).map(|mesh| mesh.map(Arc::new));
        by_object.entry(node.object).or_insert_with(read).clone()
    };
    let meshes = || nodes.iter().filter(|node| node.kind == Kind::Mesh);
    if meshes().next().is_none() {
        return Err(Fault::unusable(
            "it holds no polygon or subdivision mesh, and points, curves and NURBS have no faces to segment",
            "export the object as a mesh",
        ));
    }

    for pattern in &selection.objects {
        let alone = Selection { objects: vec![pattern.clone()], ..Selection::default() };
        let can_be_mesh = |node: &&Node| matches!(node.kind, Kind::Mesh | Kind::Instance);
        if !nodes.iter().filter(can_be_mesh).any(|node| alone.takes_object(node.names())) {
            let names = meshes().map(|node| node.path.clone()).collect();
            return Err(Fault::NoSuchMesh { pattern: pattern.clone(), names });
        }
    }
    let (mut chosen, mut left_out) = (Vec::new(), Vec::new());
    for (number, node) in nodes.iter().enumerate() {
        if !matches!(node.kind, Kind::Mesh | Kind::Instance)
            || !selection.takes_object(node.names())
        {
            continue;
        }
        match if node.kind == Kind::Mesh { mesh_of(node) } else { Ok(None) } {
            Ok(Some(mesh)) => chosen.push((number, mesh)),
            Ok(None) => left_out.push(node),
            Err(fault) => {
                let usable: Vec<_> =
                    meshes().filter(|other| matches!(mesh_of(other), Ok(Some(_)))).collect();
                let way_round = format!("pick other meshes with --object: {}", list(&usable));
                let fault = fault.within(format!("object {}", node.path));
                return Err(fault.or_else(!usable.is_empty(), way_round));
            }
        }
    }

    match (chosen.is_empty(), left_out.is_empty()) {
        (true, _) => Err(Fault::Invalid(format!("there are no vertices in {}", list(&left_out)))),
        (false, true) => Ok(chosen),
        (false, false) => {
            warnings.push(format!(
                "left out as empty, or as instances of missing objects: {}",
                list(&left_out)
            ));
            Ok(chosen)
        }
    }
}

fn list(nodes: &[&Node]) -> String {
    let paths: Vec<_> = nodes.iter().take(NAMES_SHOWN).map(|node| node.path.as_str()).collect();
    match nodes.len() - paths.len() {
        0 => paths.join(", "),
        more => format!("{} and {more} more", paths.join(", ")),
    }
}
