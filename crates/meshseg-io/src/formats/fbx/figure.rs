//! The selected mesh nodes, and their positions in a pose.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use ufbx::{Mesh, Node, Scene};

use super::{affine, vector};
use crate::error::{Fault, quoted};
use crate::formats::scene::{Candidate, Selection};
use crate::formats::{MOST_ELEMENTS, room_for, within_limit};

#[derive(Default)]
pub struct Figure {
    pub vertices: usize,
    pub instances: Vec<Instance>,
    /// Whether the unanimated pose has the blend shapes' own weights, or none of them.
    pub has_shapes_at_rest: bool,
}

pub struct Instance {
    pub name: String,
    /// Their numbers in the scene.
    pub node: usize,
    pub mesh: usize,
    /// Its place in the bind pose. A skin whose bind pose cannot be trusted has none.
    bound: Option<DAffine3>,
}

/// Every node but the root, depth first.
pub fn nodes(scene: &Scene) -> Vec<&Node> {
    let (mut order, mut waiting) = (Vec::new(), vec![&*scene.root_node]);
    while let Some(node) = waiting.pop() {
        order.push(node);
        waiting.extend(node.children.as_ref().iter().rev().map(|child| &**child));
    }
    order.split_off(1)
}

fn lineage(node: &Node) -> impl Iterator<Item = &Node> {
    std::iter::successors(Some(node), |node| node.parent.as_deref())
}

fn name_of(node: &Node, mesh: &Mesh) -> String {
    let name = [&node.element.name, &mesh.element.name].into_iter().find(|name| !name.is_empty());
    name.map_or(format!("#{}", node.element.typed_id), |name| name.to_string())
}

impl Figure {
    pub fn new(
        scene: &Scene,
        selection: &Selection,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Fault> {
        let meshes =
            nodes(scene).into_iter().filter_map(|node| Some((node, node.mesh.as_deref()?)));
        let meshes = Vec::from_iter(meshes.filter(|(_, mesh)| mesh.num_triangles > 0));
        let candidates = Vec::from_iter(meshes.iter().map(|&(node, mesh)| Candidate {
            name: name_of(node, mesh),
            // Skeletons are often hidden, while the props that they carry are meant to show.
            is_hidden: lineage(node).any(|node| !node.visible && node.bone.is_none()),
        }));
        let matching = |only: &Selection| {
            Vec::from_iter(meshes.iter().zip(&candidates).map(|(&(node, mesh), own)| {
                let above = lineage(node).map(|node| &node.element.name[..]);
                only.takes_object(above.chain([&mesh.element.name[..], &own.name]))
            }))
        };
        let taken = selection.choose(&candidates, matching, warnings)?;
        let total = |count: fn(&Mesh) -> usize| taken.iter().map(|&at| count(meshes[at].1)).sum();
        let vertices = total(|mesh| mesh.num_vertices);
        within_limit(vertices, "vertices", MOST_ELEMENTS)?;
        within_limit(total(|mesh| mesh.num_indices), "corners", MOST_ELEMENTS)?;
        room_for::<[f32; 8]>(total(|mesh| {
            mesh.num_indices * (2 + mesh.uv_sets.len() + mesh.color_sets.len())
        }))?;
        room_for::<[DVec3; 3]>(vertices)?;

        let cached = taken.iter().filter(|&&at| !meshes[at].1.cache_deformers.is_empty());
        let cached = quoted(cached.map(|&at| &candidates[at].name));
        if !cached.is_empty() {
            warnings.push(format!("geometry caches are not played in {cached}; give a PC2 as the input, with --onto this file"));
        }
        let bind_pose = bind_pose(scene);
        let instance = |&at: &usize| {
            let (node, mesh) = meshes[at];
            let cluster =
                mesh.skin_deformers.iter().next().and_then(|skin| skin.clusters.iter().next());
            let bound = match (cluster, &bind_pose) {
                (Some(own), Some(_)) => {
                    Some(affine(&own.bind_to_world) * affine(&own.geometry_to_bone))
                }
                (None, Some(all)) => {
                    Some(all[&node.element.typed_id] * affine(&node.geometry_to_node))
                }
                (_, None) => None,
            };
            let [node, mesh] = [&node.element, &mesh.element].map(|own| own.typed_id as usize);
            Instance { name: candidates[at].name.clone(), node, mesh, bound }
        };
        Ok(Self {
            vertices,
            instances: taken.iter().map(instance).collect(),
            has_shapes_at_rest: true,
        })
    }

    /// The unanimated pose, with some blend `channels` fully on. The error is the name of an object
    /// whose coordinates are not finite.
    pub fn at_rest(&self, scene: &Scene, channels: &[u32]) -> Result<Vec<DVec3>, &str> {
        self.positions(scene, self.has_shapes_at_rest, channels, true)
    }

    /// The pose of a scene that has been evaluated.
    pub fn as_posed(&self, scene: &Scene) -> Result<Vec<DVec3>, &str> {
        self.positions(scene, true, &[], false)
    }

    fn positions(
        &self,
        scene: &Scene,
        has_shapes: bool,
        channels: &[u32],
        is_bound: bool,
    ) -> Result<Vec<DVec3>, &str> {
        let mut points = Vec::with_capacity(self.vertices);
        for instance in &self.instances {
            let (mesh, start) = (&scene.meshes[instance.mesh], points.len());
            let mut local = mesh.vertices.to_vec();
            for blend in &mesh.blend_deformers {
                if has_shapes {
                    ufbx::add_blend_vertex_offsets(blend, &mut local, 1.0);
                }
                let chosen =
                    blend.channels.iter().filter(|own| channels.contains(&own.element.typed_id));
                for channel in chosen {
                    let rest = 1.0 - if has_shapes { channel.weight } else { 0.0 };
                    let shape = channel.target_shape.as_deref();
                    shape
                        .inspect(|own| ufbx::add_blend_shape_vertex_offsets(own, &mut local, rest));
                }
            }
            let placed = local.into_iter().zip(instance.transforms(scene, is_bound));
            points.extend(placed.map(|(point, map)| map.transform_point3(vector(point))));
            if !points[start..].iter().all(|point| point.as_vec3().is_finite()) {
                return Err(&instance.name);
            }
        }
        Ok(points)
    }
}

impl Instance {
    /// Each vertex's way into world space: in the bind pose if it `is_bound`, or as the scene stands.
    pub fn transforms<'a>(
        &self,
        scene: &'a Scene,
        is_bound: bool,
    ) -> impl Iterator<Item = DAffine3> + use<'a> {
        let (mesh, own) = (&scene.meshes[self.mesh], &scene.nodes[self.node].geometry_to_world);
        let (bound, skin) = (self.bound.filter(|_| is_bound), mesh.skin_deformers.iter().next());
        (0..mesh.num_vertices).map(move |vertex| match (bound, skin) {
            (Some(bound), _) => bound,
            (None, Some(skin)) if vertex < skin.vertices.len() => {
                affine(&ufbx::get_skin_vertex_matrix(skin, vertex, own))
            }
            _ => affine(own),
        })
    }
}

/// Each node's place when its skin was bound. Nodes are stored in whatever pose was on screen, which
/// is a worse start for a rig. None if the scene was scaled since.
pub fn bind_pose(scene: &Scene) -> Option<HashMap<u32, DAffine3>> {
    let mut places = HashMap::from([(scene.root_node.element.typed_id, DAffine3::IDENTITY)]);
    let mut growths = Vec::new();
    for cluster in &scene.skin_clusters {
        if let Some(bone) = &cluster.bone_node {
            let bound = affine(&cluster.bind_to_world);
            growths.push(
                affine(&bone.node_to_world).matrix3.determinant() / bound.matrix3.determinant(),
            );
            places.entry(bone.element.typed_id).or_insert(bound);
        }
    }
    if !growths.is_empty() && !growths.iter().any(|growth| (growth - 1.0).abs() < 0.01) {
        return None;
    }
    for node in nodes(scene) {
        let above = places[&node.parent.as_ref()?.element.typed_id];
        places.entry(node.element.typed_id).or_insert(above * affine(&node.node_to_parent));
    }
    Some(places)
}
