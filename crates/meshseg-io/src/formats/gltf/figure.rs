//! The selected objects with the nodes and skins that move them, and their positions in a pose.

use std::collections::btree_map::{BTreeMap, Entry};
use std::collections::{BTreeSet, HashMap};

use glam::{DAffine3, DVec3};
use gltf::json;

use super::accessors::Accessors;
use super::document::Document;
use super::hierarchy::{Hierarchy, Local, affine, widen};
use super::mesh::{self, Primitive, Size};
use super::objects::Object;
use super::{damaged, extensions, find, reserve};
use crate::error::{Fault, quoted};
use crate::formats::MOST_ELEMENTS;
use crate::formats::skeleton::Visitor;

/// Its index in the triangle and in the polygons, and its face's material.
const BYTES_A_CORNER: f64 = 16.0;
/// Its skin influences, and its place in one frame in both precisions.
const BYTES_A_VERTEX: f64 = 108.0;

/// Nodes are numbered by slot: only those that matter have one, and parents come first.
pub struct Figure {
    pub vertices: usize,
    pub instances: Vec<Instance>,
    pub rest: Pose,
    /// By the node's number in the file.
    pub slots: HashMap<usize, usize>,
    pub parents: Vec<Option<usize>>,
    meshes: BTreeMap<usize, Vec<Primitive>>,
    skins: BTreeMap<usize, Vec<Joint>>,
}

pub struct Instance {
    pub name: String,
    pub slot: usize,
    pub mesh: usize,
    skin: Option<usize>,
}

struct Joint {
    slot: usize,
    inverse_bind: DAffine3,
}

/// Everything that can be animated, by slot.
#[derive(Clone)]
pub struct Pose {
    pub locals: Vec<Local>,
    pub morph_weights: Vec<Vec<f64>>,
}

/// The matrices of one pose.
pub struct Placement {
    nodes: Vec<DAffine3>,
    joints: BTreeMap<usize, Vec<DAffine3>>,
}

impl Placement {
    /// Each vertex's way into world space. A skinned mesh ignores its own node.
    pub fn transforms<'a>(
        &'a self,
        instance: &Instance,
        primitive: &'a Primitive,
    ) -> impl Iterator<Item = DAffine3> + use<'a> {
        let rigid = self.nodes[instance.slot];
        let skinning = primitive.influences.as_ref().zip(instance.skin.map(|at| &self.joints[&at]));
        (0..primitive.positions.len()).map(move |vertex| {
            let Some((influences, joints)) = skinning else { return rigid };
            let mut blend = DAffine3::ZERO;
            for &(joint, weight) in influences.of(vertex) {
                blend.matrix3 += joints[joint as usize].matrix3 * weight;
                blend.translation += joints[joint as usize].translation * weight;
            }
            blend
        })
    }
}

impl Figure {
    /// With `is_for_skeleton` it has every node of the scene, and may have no objects.
    pub fn read(
        document: &Document,
        accessors: &mut Accessors,
        hierarchy: &Hierarchy,
        objects: &[Object],
        is_for_skeleton: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Fault> {
        let sizes = measure(document, accessors, objects)?;
        let mut warn = |fault: &str, applies: &dyn Fn(&Object) -> bool| {
            let names = objects.iter().filter(|object| applies(object));
            let names = quoted(names.map(|object| object.name.as_str()));
            if !names.is_empty() {
                warnings.push(format!("{fault}: {names}"));
            }
        };
        warn("points, lines and primitives without positions were skipped in", &|object| {
            sizes[&object.mesh].skipped > 0
        });
        warn("GPU instances were read as one copy in", &|object| {
            let marks = document.nodes[object.node].extensions.as_ref();
            marks.is_some_and(|marks| marks.contains_key(extensions::INSTANCING))
        });

        let solid: Vec<&Object> =
            objects.iter().filter(|object| sizes[&object.mesh].corners > 0.0).collect();
        let skin_of = |object: &Object| document.nodes[object.node].skin.map(|skin| skin.value());
        let used_skins: BTreeSet<_> = solid.iter().filter_map(|object| skin_of(object)).collect();
        let joints = used_skins.iter().flat_map(|&skin| &document.skins[skin].joints);
        let others = hierarchy.shown.iter().copied().filter(|_| is_for_skeleton);
        let nodes = hierarchy.with_ancestors(
            solid
                .iter()
                .map(|object| object.node)
                .chain(joints.map(|joint| joint.value()))
                .chain(others),
        );
        let mut figure = Self {
            vertices: solid.iter().map(|object| sizes[&object.mesh].vertices as usize).sum(),
            instances: Vec::new(),
            rest: Pose {
                locals: nodes.iter().map(|&node| Local::of(&document.nodes[node])).collect(),
                morph_weights: vec![Vec::new(); nodes.len()],
            },
            slots: nodes.iter().enumerate().map(|(slot, &node)| (node, slot)).collect(),
            parents: Vec::new(),
            meshes: BTreeMap::new(),
            skins: BTreeMap::new(),
        };
        let slot_of_parent = |&node: &usize| hierarchy.parents[node].map(|up| figure.slots[&up]);
        figure.parents = nodes.iter().map(slot_of_parent).collect();
        for object in solid {
            let added = figure.add(document, accessors, object, sizes[&object.mesh].morph_targets);
            added.map_err(blame(object, objects))?;
        }

        if !is_for_skeleton && figure.meshes.values().flatten().all(|own| own.triangles.is_empty())
        {
            return Err(Fault::unusable(
                "the objects have no triangles, and points or lines have no surface to divide",
                "export them with faces",
            ));
        }
        warn("vertices without skin weights follow their first joint in", &|object| {
            let primitives = skin_of(object).and(figure.meshes.get(&object.mesh));
            let mut all = primitives.into_iter().flatten().filter_map(|p| p.influences.as_ref());
            all.any(|influences| influences.has_unweighted_vertices)
        });
        Ok(figure)
    }

    fn add(
        &mut self,
        document: &Document,
        accessors: &mut Accessors,
        object: &Object,
        morph_targets: usize,
    ) -> Result<(), Fault> {
        let (node, mesh) = (&document.nodes[object.node], &document.meshes[object.mesh]);
        if let Entry::Vacant(entry) = self.meshes.entry(object.mesh) {
            entry.insert(mesh::read(accessors, mesh)?);
        }
        let skin = node.skin.map(|skin| skin.value());
        if let Some(skin) = skin {
            if let Entry::Vacant(entry) = self.skins.entry(skin) {
                entry.insert(read_joints(accessors, &document.skins[skin], &self.slots)?);
            }
            let joints = self.skins[&skin].len();
            let influences = self.meshes[&object.mesh].iter().filter_map(|p| p.influences.as_ref());
            let highest = influences.map(|influences| influences.highest_joint).max();
            if let Some(joint) = highest.filter(|&joint| joint >= joints) {
                let fault = format!("a vertex follows joint {joint}, but skin {skin} has {joints}");
                return Err(damaged(fault));
            }
        }
        let slot = self.slots[&object.node];
        let weight = |target: usize| match (&node.weights, &mesh.weights) {
            (Some(own), _) => own.get(target).copied(),
            (None, shared) => shared.as_ref()?.get(target).copied().map(f64::from),
        };
        self.rest.morph_weights[slot] =
            (0..morph_targets).map(|target| weight(target).unwrap_or(0.0)).collect();
        self.instances.push(Instance { name: object.name.clone(), slot, mesh: object.mesh, skin });
        Ok(())
    }

    pub fn primitives_of(&self, instance: &Instance) -> &[Primitive] {
        &self.meshes[&instance.mesh]
    }

    /// Every primitive of every instance, in the order of their vertices.
    fn primitives(&self) -> impl Iterator<Item = (&Instance, &Primitive)> {
        self.instances
            .iter()
            .flat_map(|own| self.primitives_of(own).iter().map(move |one| (own, one)))
    }

    /// How many matrices make up a [`Placement`].
    pub fn matrix_count(&self) -> usize {
        self.parents.len() + self.skins.values().map(Vec::len).sum::<usize>()
    }

    pub fn place(&self, pose: &Pose) -> Placement {
        let mut nodes: Vec<DAffine3> = Vec::with_capacity(self.parents.len());
        for (local, parent) in pose.locals.iter().zip(&self.parents) {
            let local = local.transform();
            nodes.push(parent.map_or(local, |parent| nodes[parent] * local));
        }
        let joints = self.skins.iter().map(|(&skin, joints)| {
            (skin, joints.iter().map(|joint| nodes[joint.slot] * joint.inverse_bind).collect())
        });
        Placement { joints: joints.collect(), nodes }
    }

    /// Each node's place when its skin was bound. Nodes may be stored in any pose.
    pub fn bind_pose(&self) -> Vec<DAffine3> {
        let (stored, mut bound) = (self.place(&self.rest), vec![None; self.parents.len()]);
        for (skin, joints) in &self.skins {
            let (motions, Some(top)) =
                (&stored.joints[skin], (0..joints.len()).min_by_key(|&at| joints[at].slot))
            else {
                continue;
            };
            // From the mesh's own coordinates to the world.
            let shared =
                joints.iter().find_map(|joint| Some(bound[joint.slot]? * joint.inverse_bind));
            let is_unposed = motions.iter().all(|own| {
                own.matrix3
                    .abs_diff_eq(motions[top].matrix3, 1e-3 * motions[top].matrix3.x_axis.length())
            });
            let is_scaled = (motions[top].matrix3.determinant() - 1.0).abs() > 0.01;
            let place: DAffine3 = shared.unwrap_or(if is_unposed || is_scaled {
                motions[top]
            } else {
                DAffine3::IDENTITY
            });
            joints.iter().for_each(|joint| {
                _ = bound[joint.slot].get_or_insert(place * joint.inverse_bind.inverse())
            });
        }
        for slot in 0..bound.len() {
            let above = self.parents[slot].and_then(|parent| bound[parent]).unwrap_or_default();
            bound[slot].get_or_insert(above * self.rest.locals[slot].transform());
        }
        bound.into_iter().flatten().collect()
    }

    /// Visits each vertex with its node's slot, and the slots and weights of any skin.
    pub fn each_vertex(&self, visit: Visitor) {
        for (instance, primitive) in self.primitives() {
            let skinning =
                primitive.influences.as_ref().zip(instance.skin.map(|at| &self.skins[&at]));
            for vertex in 0..primitive.positions.len() {
                let pairs = skinning.iter().flat_map(|(all, joints)| {
                    all.of(vertex).iter().map(|&(at, weight)| (joints[at as usize].slot, weight))
                });
                visit(instance.slot, &Vec::from_iter(pairs));
            }
        }
    }

    /// The error is the name of an object whose coordinates are not finite.
    pub fn positions(&self, pose: &Pose) -> Result<Vec<DVec3>, &str> {
        let placement = self.place(pose);
        let mut points = Vec::with_capacity(self.vertices);
        for (instance, primitive) in self.primitives() {
            let start = points.len();
            points.extend(primitive.positions.iter().copied().map(widen));
            let points = &mut points[start..];
            let weights = &pose.morph_weights[instance.slot];
            for (displacements, &weight) in primitive.displacements.iter().zip(weights) {
                displace(points, displacements, weight);
            }
            for (point, transform) in
                points.iter_mut().zip(placement.transforms(instance, primitive))
            {
                *point = transform.transform_point3(*point);
            }
            // Beyond single precision, no other reader would find them finite.
            if !points.iter().all(|point| point.as_vec3().is_finite()) {
                return Err(&instance.name);
            }
        }
        Ok(points)
    }
}

/// Applies one morph target.
pub fn displace(vectors: &mut [DVec3], displacements: &[[f32; 3]], weight: f64) {
    if weight != 0.0 {
        let pairs = vectors.iter_mut().zip(displacements);
        pairs.for_each(|(vector, &displacement)| *vector += weight * widen(displacement));
    }
}

/// Checks the objects' meshes and skins, and that all their copies fit, before any is decoded.
fn measure(
    document: &Document,
    accessors: &mut Accessors,
    objects: &[Object],
) -> Result<BTreeMap<usize, Size>, Fault> {
    let (mut sizes, mut skins, mut total) = (BTreeMap::new(), BTreeSet::new(), Size::default());
    let mut add = |object: &Object| {
        let node = &document.nodes[object.node];
        extensions::refuse_marked(document, node.extensions.as_ref())?;
        let size = match sizes.entry(object.mesh) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                *entry.insert(mesh::measure(accessors, &document.meshes[object.mesh])?)
            }
        };
        total.vertices += size.vertices;
        total.corners += size.corners;
        // Copies share their mesh, but counting each bounds the work of a frame as well.
        total.bytes += size.bytes + (size.morph_targets * size_of::<f64>()) as f64;
        if let Some(skin) = node.skin.filter(|skin| skins.insert(skin.value())) {
            let skin = find(&document.skins, "skin", skin.value())?;
            for joint in &skin.joints {
                find(&document.nodes, "node", joint.value())?;
            }
            if let Some(matrices) = skin.inverse_bind_matrices {
                total.bytes += accessors.decoded_bytes(matrices)?;
            }
        }
        Ok(())
    };
    objects.iter().try_for_each(|object| add(object).map_err(blame(object, objects)))?;

    for (count, what) in [(total.vertices, "vertices"), (total.corners, "corners")] {
        if count > MOST_ELEMENTS as f64 {
            let fault =
                format!("the objects have {count} {what}, and the limit is {MOST_ELEMENTS}");
            return Err(Fault::unusable(fault, "pick fewer objects with --object"));
        }
    }
    let bytes = total.bytes + total.vertices * BYTES_A_VERTEX + total.corners * BYTES_A_CORNER;
    reserve(bytes)?;
    Ok(sizes)
}

fn read_joints(
    accessors: &mut Accessors,
    skin: &json::Skin,
    slots: &HashMap<usize, usize>,
) -> Result<Vec<Joint>, Fault> {
    let count = skin.joints.len();
    let matrices = match skin.inverse_bind_matrices {
        Some(index) => accessors.finite(index)?.into_iter().take(count).map(affine).collect(),
        None => vec![DAffine3::IDENTITY; count],
    };
    if matrices.len() < count {
        let fault = format!("{} inverse bind matrices for {count} joints", matrices.len());
        return Err(damaged(format!("its skin has {fault}")));
    }
    let joints = skin.joints.iter().zip(matrices);
    Ok(joints
        .map(|(node, inverse_bind)| Joint { slot: slots[&node.value()], inverse_bind })
        .collect())
}

fn blame(object: &Object, among: &[Object]) -> impl Fn(Fault) -> Fault {
    move |fault| {
        let fault = fault.within(format!("object \"{}\"", object.name));
        fault.or_else(among.len() > 1, "pick other objects with --object")
    }
}
