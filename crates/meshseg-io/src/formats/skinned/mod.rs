//! Writing a skinned, animated mesh as binary glTF 2.0.

mod buffer;
mod normals;
mod vertices;

use std::io::{self, Write};
use std::path::PathBuf;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use meshseg_mesh::{Frame, Polygons};
use serde_json::{Value, json};

use super::Shading;
use super::precision::is_far;
use buffer::{Buffer, Target};
use vertices::Vertices;

/// One animation.
#[derive(Debug, Clone)]
pub struct Animation<'a> {
    /// Its name.
    pub name: &'a str,
    /// Each key's time in seconds, from 0 or later and ascending.
    pub times: Vec<f64>,
    /// For each key, each bone's motion from the bind pose.
    pub keys: Vec<&'a [DAffine3]>,
}

/// A mesh with its skin, skeleton and animations, all in the mesh's own coordinates.
#[derive(Debug, Clone)]
pub struct SkinnedMesh<'a> {
    /// The bind pose.
    pub rest: &'a Frame,
    /// The faces, which are split into triangles.
    pub polygons: &'a Polygons,
    /// UVs and normals. Missing normals are worked out.
    pub shading: &'a Shading,
    /// The files that the mesh came from, whose format says what missing normals mean.
    pub sources: &'a [PathBuf],
    /// For each vertex, a number that it shares with its copies, if there are any.
    pub welds: Option<&'a [u32]>,
    /// Each vertex's bones and weights, strongest first.
    pub influences: Vec<([u16; 8], [f32; 8])>,
    /// Each bone's name.
    pub names: &'a [String],
    /// Each bone's parent. Those with none hang on a root that never moves.
    pub parents: &'a [Option<usize>],
    /// Each bone's joint in the bind pose.
    pub pivots: &'a [DVec3],
    /// Each bone's own axes in the bind pose.
    pub axes: &'a [DQuat],
    /// Whether bones that have a parent translate.
    pub joints_translate: bool,
    /// Whether bones scale along their axes.
    pub bones_scale: bool,
    /// The animations.
    pub animations: Vec<Animation<'a>>,
    /// The turn that makes Y point up.
    pub upright: DMat3,
    /// The factor that turns the mesh's units into metres.
    pub scale: f64,
}

impl SkinnedMesh<'_> {
    /// What positions are measured from. Single precision would shatter a mesh far from the origin,
    /// so that one is written about its centre, under a node that holds the offset in full.
    fn origin(&self) -> DVec3 {
        let bounds = self.rest.surface_bounds(self.polygons);
        if is_far(bounds) { bounds.centre() } else { DVec3::ZERO }
    }

    fn turn(&self, vector: DVec3) -> DVec3 {
        self.upright * vector * self.scale
    }

    /// A bone's frame in the file's coordinates, after some motion.
    fn frame(&self, bone: usize, motion: &DAffine3, origin: DVec3) -> DAffine3 {
        DAffine3::from_mat3_translation(
            self.upright * motion.matrix3 * DMat3::from_quat(self.axes[bone]),
            self.turn(motion.transform_point3(self.pivots[bone]) - origin),
        )
    }

    /// A bone's scale, rotation and translation within its parent.
    fn local(
        &self,
        bone: usize,
        motion: impl Fn(usize) -> DAffine3,
        origin: DVec3,
    ) -> (DVec3, DQuat, DVec3) {
        let frame = |bone: usize| self.frame(bone, &motion(bone), origin);
        let local =
            self.parents[bone].map_or(frame(bone), |parent| frame(parent).inverse() * frame(bone));
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        (scale, rotation.normalize(), translation)
    }

    fn primitive(&self, origin: DVec3, buffer: &mut Buffer) -> io::Result<Value> {
        let Vertices { originals, normals, uvs, indices } = Vertices::new(self);
        let each = || originals.iter().map(|&vertex| vertex as usize);
        let positions: Vec<_> = each()
            .map(|vertex| self.turn(self.rest.point(vertex) - origin).as_vec3().to_array())
            .collect();
        let normals: Vec<_> =
            normals.iter().map(|&normal| (self.upright * normal).as_vec3().to_array()).collect();
        let mut attributes = json!({
            "POSITION": buffer.add_with_range(&positions, Target::Vertices)?,
            "NORMAL": buffer.add(&normals, Target::Vertices)?,
        });
        let is_used = |set: &usize| self.influences.iter().any(|own| own.1[4 * set] > 0.0);
        for set in (0..2).filter(is_used) {
            let four = |(joints, weights): &([u16; 8], [f32; 8])| {
                (joints.as_chunks::<4>().0[set], weights.as_chunks::<4>().0[set])
            };
            let (joints, weights): (Vec<_>, Vec<_>) =
                each().map(|vertex| four(&self.influences[vertex])).unzip();
            attributes[format!("JOINTS_{set}")] = buffer.add(&joints, Target::Vertices)?.into();
            attributes[format!("WEIGHTS_{set}")] = buffer.add(&weights, Target::Vertices)?.into();
        }
        if let Some(uvs) = uvs {
            let downwards: Vec<_> = uvs.iter().map(|&[u, v]| [u, 1.0 - v]).collect();
            attributes["TEXCOORD_0"] = buffer.add(&downwards, Target::Vertices)?.into();
        }
        Ok(
            json!({"attributes": attributes, "indices": buffer.add(indices.as_chunks::<1>().0, Target::Indices)?, "material": 0}),
        )
    }

    fn animation(
        &self,
        animation: &Animation,
        origin: DVec3,
        buffer: &mut Buffer,
    ) -> io::Result<Value> {
        // Times that single precision cannot tell apart must still ascend.
        let ascending = animation.times.iter().scan(f32::NEG_INFINITY, |last, &time| {
            *last = (time as f32).max(last.next_up());
            Some([*last])
        });
        let input = buffer.add_with_range(&ascending.collect::<Vec<_>>(), Target::Other)?;
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for bone in 0..self.parents.len() {
            let locals = Vec::from_iter(
                animation.keys.iter().map(|key| self.local(bone, |bone| key[bone], origin)),
            );
            // q and −q are one rotation; the nearer keeps players from taking the long way round.
            let rotations = locals.iter().scan(DQuat::IDENTITY, |last, &(_, rotation, _)| {
                *last = if last.dot(rotation) < 0.0 { -rotation } else { rotation };
                Some(last.as_quat().to_array())
            });
            let mut outputs =
                vec![("rotation", buffer.add(&rotations.collect::<Vec<_>>(), Target::Other)?)];
            if self.joints_translate || self.parents[bone].is_none() {
                let translations =
                    Vec::from_iter(locals.iter().map(|local| local.2.as_vec3().to_array()));
                outputs.push(("translation", buffer.add(&translations, Target::Other)?));
            }
            if self.bones_scale {
                let scales =
                    Vec::from_iter(locals.iter().map(|local| local.0.as_vec3().to_array()));
                outputs.push(("scale", buffer.add(&scales, Target::Other)?));
            }
            for (path, output) in outputs {
                channels.push(
                    json!({"sampler": samplers.len(), "target": {"node": bone, "path": path}}),
                );
                samplers.push(json!({"input": input, "output": output, "interpolation": "LINEAR"}));
            }
        }
        Ok(json!({"name": animation.name, "samplers": samplers, "channels": channels}))
    }

    /// The bones, in order, their root, and then the mesh.
    fn nodes(&self, origin: DVec3) -> Vec<Value> {
        let root = self.parents.len();
        let bone = |bone: usize| {
            let (_, rotation, translation) = self.local(bone, |_| DAffine3::IDENTITY, origin);
            let (rotation, translation) =
                (rotation.as_quat().to_array(), translation.as_vec3().to_array());
            json!({"name": self.names[bone], "rotation": rotation, "translation": translation})
        };
        let mut root_name = String::from("root");
        while self.names.contains(&root_name) {
            root_name.push('_');
        }
        let others = [json!({"name": root_name}), json!({"name": "mesh", "mesh": 0, "skin": 0})];
        let (mut nodes, mut children) =
            (Vec::from_iter((0..root).map(bone).chain(others)), vec![Vec::new(); root + 1]);
        self.parents
            .iter()
            .enumerate()
            .for_each(|(bone, parent)| children[parent.unwrap_or(root)].push(bone));
        for (node, children) in nodes.iter_mut().zip(children).filter(|(_, all)| !all.is_empty()) {
            node["children"] = children.into();
        }
        nodes
    }
}

/// Writes one skinned primitive. Its vertices are in the mesh's order, followed by any copies that
/// UV seams and hard edges need. Node i is bone i.
pub fn write_glb(out: impl Write, mesh: &SkinnedMesh) -> io::Result<()> {
    let (bones, mut buffer) = (mesh.parents.len(), Buffer::default());
    if !((mesh.rest.surface_bounds(mesh.polygons).diagonal() * mesh.scale * 1e-7) as f32)
        .is_normal()
    {
        return Err(buffer::out_of_range());
    }
    let root = bones;
    let origin = mesh.origin();
    let (mut nodes, mut top) = (mesh.nodes(origin), root);
    if origin != DVec3::ZERO {
        top = nodes.len();
        nodes.push(json!({"name": "origin", "translation": mesh.turn(origin).to_array(), "children": [root]}));
    }
    let frames = (0..bones).map(|bone| mesh.frame(bone, &DAffine3::IDENTITY, origin));
    let unbind = |frame: DAffine3| DMat4::from(frame.inverse()).as_mat4().to_cols_array();
    let binds = Vec::from_iter(frames.chain([DAffine3::IDENTITY]).map(unbind));
    let mut document = json!({
        "asset": {"version": "2.0", "generator": concat!("meshseg ", env!("CARGO_PKG_VERSION"))},
        "scene": 0,
        "scenes": [{"nodes": [top, root + 1]}],
        "nodes": nodes,
        "meshes": [{"name": "mesh", "primitives": [mesh.primitive(origin, &mut buffer)?]}],
        "skins": [{
            "name": "rig", "joints": Vec::from_iter(0..=root), "skeleton": root,
            "inverseBindMatrices": buffer.add(&binds, Target::Other)?,
        }],
        "materials": [{
            "name": "clay", "doubleSided": true,
            "pbrMetallicRoughness": {"baseColorFactor": [0.7, 0.7, 0.7, 1], "metallicFactor": 0, "roughnessFactor": 0.7},
        }],
    });
    if !mesh.animations.is_empty() {
        let animations =
            mesh.animations.iter().map(|animation| mesh.animation(animation, origin, &mut buffer));
        document["animations"] = animations.collect::<io::Result<Vec<_>>>()?.into();
    }
    buffer.write_glb(out, document)
}
