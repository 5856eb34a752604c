//! Joints, skins and the bind pose.

use std::collections::BTreeMap;

use glam::DAffine3;
use meshseg_io::{Transform, placed};

use super::euler::Order;
use super::objects::{Id, Objects, SCENE};
use super::record::{Record, choice, double, flag, integer, property};
use crate::model::Model;

/// Each parent's scale and rotation apply in turn, as in glTF.
const PLAIN_INHERITANCE: i32 = 1;
pub(super) const PROPERTIES: [&str; 3] = ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"];

pub(super) fn add_node(
    objects: &mut Objects,
    kind: &'static str,
    name: &str,
    place: &Transform,
    order: Order,
) -> Id {
    let angles = order.angles([place.rotation].into_iter()).sum();
    let own = PROPERTIES.into_iter().zip([place.translation, angles, place.scale]);
    let own = own.map(|(name, value)| property(name, [name, "", "A"], value.to_array()));
    let turning = (order != Order::XYZ)
        .then(|| [choice("RotationOrder", order.code), flag("RotationActive")]);
    let others = [choice("InheritType", PLAIN_INHERITANCE), integer("DefaultAttributeIndex", 0)];
    objects.add(["Model", "Model", kind], name, |node| {
        let properties = turning.into_iter().flatten().chain(others).chain(own);
        node.field("Version", 232)
            .properties(properties)
            .field("Shading", true)
            .field("Culling", "CullingOff")
    })
}

pub(super) struct Skeleton<'a> {
    model: &'a Model<'a>,
    pub orders: Vec<Order>,
    /// Each joint's node and place in the world, and then each mesh's.
    pub bind_pose: Vec<(Id, DAffine3)>,
}

impl<'a> Skeleton<'a> {
    pub fn add(model: &'a Model, objects: &mut Objects) -> Self {
        let (joints, mut tracks) = (&model.skin.joints, vec![Vec::new(); model.skin.joints.len()]);
        model
            .skin
            .takes
            .iter()
            .flat_map(|take| &take.tracks)
            .for_each(|own| tracks[own.joint].push(&own.keys));
        let orders = tracks
            .iter()
            .map(|own| Order::best_for(own.iter().copied().flatten().map(|key| key.rotation)));
        let mut skeleton = Self { model, orders: orders.collect(), bind_pose: Vec::new() };
        let at_rest = placed(joints, |joint| joints[joint].rest);
        for ((joint, &order), rest) in joints.iter().zip(&skeleton.orders).zip(at_rest) {
            let (kind, flags) = if joint.inverse_bind.is_some() {
                ("LimbNode", "Skeleton")
            } else {
                ("Null", "Null")
            };
            let node = add_node(objects, kind, &joint.name, &joint.rest, order);
            let attribute =
                objects.add(["NodeAttribute", "NodeAttribute", kind], &joint.name, |own| {
                    own.properties([double("Size", 100.0)]).field("TypeFlags", flags)
                });
            objects.connect(attribute, node);
            let bound = joint
                .inverse_bind
                .map(|own| DAffine3::from_translation(model.origin) * own.inverse());
            skeleton.bind_pose.push((node, bound.unwrap_or(rest)));
        }
        for (joint, &(node, _)) in joints.iter().zip(&skeleton.bind_pose) {
            objects
                .connect(node, joint.parent.map_or(SCENE, |parent| skeleton.bind_pose[parent].0));
        }
        skeleton
    }

    /// Skins a geometry that has these of the model's vertices.
    pub fn bind(&self, objects: &mut Objects, name: &str, geometry: Id, vertices: &[u32]) {
        let mut clusters = BTreeMap::<usize, (Vec<i32>, Vec<f64>)>::new();
        for (number, &vertex) in (0..).zip(vertices) {
            let (joints, weights) = self.model.skin.weights[vertex as usize];
            for (joint, weight) in joints.into_iter().zip(weights).filter(|pair| pair.1 > 0.0) {
                clusters.entry(joint.into()).or_default().extend([(number, f64::from(weight))]);
            }
        }
        let skin = objects.add(["Deformer", "Deformer", "Skin"], name, |own| {
            own.field("Version", 101)
                .field("Link_DeformAcuracy", 50.0)
                .field("SkinningType", "Linear")
        });
        objects.connect(skin, geometry);
        for (number, (indices, weights)) in clusters {
            let (joint, (node, bound)) = (&self.model.skin.joints[number], self.bind_pose[number]);
            let cluster = objects.add(["Deformer", "SubDeformer", "Cluster"], &joint.name, |own| {
                let own =
                    own.field("Version", 100).with([Record::new("UserData").value("").value("")]);
                let own = own.field("Indexes", indices).field("Weights", weights);
                own.matrix("Transform", joint.inverse_bind.unwrap_or_default())
                    .matrix("TransformLink", bound)
            });
            objects.connect(cluster, skin);
            objects.connect(node, cluster);
        }
    }

    pub fn add_bind_pose(&self, objects: &mut Objects) {
        let nodes = self.bind_pose.iter().map(|&(node, place)| {
            Record::new("PoseNode").field("Node", node).matrix("Matrix", place)
        });
        objects.add(["Pose", "Pose", "BindPose"], "bind", |own| {
            own.field("Type", "BindPose")
                .field("Version", 100)
                .field("NbPoseNodes", nodes.len() as i32)
                .with(nodes)
        });
    }
}
