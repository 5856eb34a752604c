//! The tree of objects, with each instance replaced by what it stands for.

use std::collections::HashMap;

use super::archive::{Archive, Kind};
use super::ogawa::{Block, Group, damaged};
use super::property::Compound;
use crate::error::Fault;

const MOST_OBJECTS: usize = 200_000;
const MOST_DEPTH: usize = 1000;
const MOST_PATH_BYTES: usize = 1 << 26;
/// An object's list of children ends in two hashes.
const HASH_BYTES: u64 = 32;

/// An object as stored.
struct Object {
    name: String,
    kind: Kind,
    group: Group,
    children: std::ops::Range<usize>,
}

/// An object in its place in the scene.
pub(super) struct Node {
    pub path: String,
    /// Always an earlier node.
    pub parent: Option<usize>,
    pub kind: Kind,
    pub group: Group,
    /// Equal for instances of one object.
    pub object: usize,
}

impl Node {
    /// Its name and path, and those of its ancestors.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let ancestors = self.path.match_indices('/').skip(1).map(|(end, _)| &self.path[..end]);
        self.path.split('/').skip(1).chain(ancestors).chain([self.path.as_str()])
    }
}

/// All nodes, depth first. An instance whose source is missing stays a [`Kind::Instance`].
pub(super) fn nodes(archive: &Archive) -> Result<Vec<Node>, Fault> {
    let objects = stored_objects(archive)?;
    let sources = instance_sources(archive, &objects)?;
    let mut nodes: Vec<Node> = Vec::new();
    let mut path_bytes = 0;
    let mut open = vec![(None, objects[0].children.clone())];
    while let Some((parent, children)) = open.last_mut() {
        let parent: Option<usize> = *parent;
        let Some(child) = children.next() else {
            open.pop();
            continue;
        };
        let parent_path = parent.map_or("", |parent| &nodes[parent].path);
        let path = format!("{parent_path}/{}", objects[child].name);
        path_bytes += path.len();
        if nodes.len() == MOST_OBJECTS || open.len() > MOST_DEPTH || path_bytes > MOST_PATH_BYTES {
            return Err(too_large());
        }
        let object = sources.get(&child).copied().unwrap_or(child);
        let Object { kind, group, ref children, .. } = objects[object];
        open.push((Some(nodes.len()), children.clone()));
        nodes.push(Node { path, parent, kind, group, object });
    }
    Ok(nodes)
}

fn too_large() -> Fault {
    let fault = format!(
        "its hierarchy contains itself or exceeds the limits of {MOST_OBJECTS} objects, \
         {MOST_DEPTH} levels and {MOST_PATH_BYTES} bytes of names"
    );
    Fault::unusable(fault, "export only the objects needed")
}

/// Breadth first from the top object, so that siblings are neighbours.
fn stored_objects(archive: &Archive) -> Result<Vec<Object>, Fault> {
    let top = Object { name: String::new(), kind: Kind::Other, group: archive.top, children: 0..0 };
    let mut objects = vec![top];
    let mut parent = 0;
    while let Some(&Object { group, .. }) = objects.get(parent) {
        let first = objects.len();
        // A group holds the properties, then the children, then the children's headers.
        if group.children > 2 {
            let Block { start, size } = archive.ogawa.block(group, group.children - 1)?;
            let mut fields =
                archive.headers(Block { start, size: size.saturating_sub(HASH_BYTES) })?;
            while fields.remain() {
                if objects.len() > MOST_OBJECTS {
                    return Err(too_large());
                }
                let name = fields.text(4)?;
                let kind = archive.metadata(fields.unsigned(1)?, &mut fields, 4)?.kind;
                let group = archive.ogawa.group(group, (objects.len() - first + 1) as u64)?;
                objects.push(Object { name, kind, group, children: 0..0 });
            }
        }
        objects[parent].children = first..objects.len();
        parent += 1;
    }
    Ok(objects)
}

/// The object that each instance stands for, where there is one.
fn instance_sources(archive: &Archive, objects: &[Object]) -> Result<HashMap<usize, usize>, Fault> {
    let mut by_parent_and_name = HashMap::new();
    for (parent, object) in objects.iter().enumerate() {
        for child in object.children.clone() {
            by_parent_and_name.insert((parent, objects[child].name.as_bytes()), child);
        }
    }
    let mut sources = HashMap::new();
    let mut path_bytes = 0;
    for (instance, object) in objects.iter().enumerate() {
        if object.kind != Kind::Instance {
            continue;
        }
        let path = source_path(archive, object.group)
            .map_err(|fault| fault.within(format!("instance {}", object.name)))?;
        path_bytes += path.len();
        if path_bytes > MOST_PATH_BYTES {
            return Err(too_large());
        }
        let source = (path.split(|&byte| byte == b'/').skip(1))
            .try_fold(0, |parent, name| by_parent_and_name.get(&(parent, name)).copied());
        sources.extend(source.map(|source| (instance, source)));
    }
    Ok(sources)
}

fn source_path(archive: &Archive, instance: Group) -> Result<Vec<u8>, Fault> {
    let properties = Compound::of_object(archive, instance)?;
    let mut path = properties.require(".instanceSource")?.bytes(archive, 0)?;
    path.pop_if(|last| *last == 0).ok_or_else(|| damaged("its source's path has no end"))?;
    Ok(path)
}
