//! Writing a skinned, animated mesh as binary glTF 2.0.

mod buffer;
mod normals;
mod vertices;

use std::io::{self, Write};
use std::path::PathBuf;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use meshseg_mesh::{Frame, Polygons};
use serde_json::{Value, json};

use super::precision::is_far;
use super::{Shading, invalid_input};
use buffer::{Buffer, Target};
use vertices::Vertices;

/// One animation.
#[derive(Debug, Clone)]
pub struct Animation<'a> {
    /// Its name.
    pub name: &'a str,
    /// Each key's time in seconds, from 0 or later and ascending.
    pub times: Vec<f64>,
    /// For each key, each bone's rigid motion from the bind pose.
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
    /// Each vertex's four bones and weights, strongest first.
    pub influences: Vec<([u16; 4], [f32; 4])>,
    /// Each bone's parent. Exactly one has none.
    pub parents: &'a [Option<usize>],
    /// Each bone's joint in the bind pose.
    pub pivots: &'a [DVec3],
    /// Whether bones other than the root translate.
    pub joints_translate: bool,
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

    /// A bone's rotation and translation within its parent.
    fn local(&self, bone: usize, motions: &[DAffine3], origin: DVec3) -> (DQuat, [f32; 3]) {
        let posed = |bone: usize| motions[bone] * DAffine3::from_translation(self.pivots[bone]);
        let local = self.parents[bone].map_or(DAffine3::from_translation(origin), posed).inverse()
            * posed(bone);
        let rotation = DQuat::from_mat3(&(self.upright * local.matrix3 * self.upright.transpose()));
        (rotation.normalize(), self.turn(local.translation).as_vec3().to_array())
    }

    fn primitive(&self, origin: DVec3, buffer: &mut Buffer) -> io::Result<Value> {
        let Vertices { originals, normals, uvs, indices } = Vertices::new(self);
        let each = || originals.iter().map(|&vertex| vertex as usize);
        let positions: Vec<_> = each()
            .map(|vertex| self.turn(self.rest.point(vertex) - origin).as_vec3().to_array())
            .collect();
        let normals: Vec<_> =
            normals.iter().map(|&normal| (self.upright * normal).as_vec3().to_array()).collect();
        let joints: Vec<_> = each().map(|vertex| self.influences[vertex].0).collect();
        let weights: Vec<_> = each().map(|vertex| self.influences[vertex].1).collect();
        let mut attributes = json!({
            "POSITION": buffer.add_with_range(&positions, Target::Vertices)?,
            "NORMAL": buffer.add(&normals, Target::Vertices)?,
            "JOINTS_0": buffer.add(&joints, Target::Vertices)?,
            "WEIGHTS_0": buffer.add(&weights, Target::Vertices)?,
        });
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
            let (rotations, translations): (Vec<_>, Vec<_>) =
                animation.keys.iter().map(|key| self.local(bone, key, origin)).unzip();
            // q and −q are one rotation; the nearer keeps players from taking the long way round.
            let rotations = rotations.into_iter().scan(DQuat::IDENTITY, |last, rotation| {
                *last = if last.dot(rotation) < 0.0 { -rotation } else { rotation };
                Some(last.as_quat().to_array())
            });
            let mut outputs =
                vec![("rotation", buffer.add(&rotations.collect::<Vec<_>>(), Target::Other)?)];
            if self.joints_translate || self.parents[bone].is_none() {
                outputs.push(("translation", buffer.add(&translations, Target::Other)?));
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

    /// The bones, in order, and then the mesh.
    fn nodes(&self, origin: DVec3) -> Vec<Value> {
        let bones = self.parents.len();
        let bone = |bone: usize| {
            let (_, translation) = self.local(bone, &vec![DAffine3::IDENTITY; bones], origin);
            let mut node = json!({"name": format!("bone_{bone}"), "translation": translation});
            let children: Vec<usize> =
                (0..bones).filter(|&child| self.parents[child] == Some(bone)).collect();
            if !children.is_empty() {
                node["children"] = children.into();
            }
            node
        };
        (0..bones).map(bone).chain([json!({"name": "mesh", "mesh": 0, "skin": 0})]).collect()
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
    let root = mesh
        .parents
        .iter()
        .position(Option::is_none)
        .ok_or_else(|| invalid_input("the skeleton has no root".into()))?;
    let origin = mesh.origin();
    let (mut nodes, mut top) = (mesh.nodes(origin), root);
    if origin != DVec3::ZERO {
        top = nodes.len();
        nodes.push(json!({"name": "origin", "translation": mesh.turn(origin).to_array(), "children": [root]}));
    }
    let binds: Vec<_> = mesh
        .pivots
        .iter()
        .map(|&pivot| DMat4::from_translation(mesh.turn(origin - pivot)).as_mat4().to_cols_array())
        .collect();
    let mut document = json!({
        "asset": {"version": "2.0", "generator": concat!("meshseg ", env!("CARGO_PKG_VERSION"))},
        "scene": 0,
        "scenes": [{"nodes": [top, bones]}],
        "nodes": nodes,
        "meshes": [{"name": "mesh", "primitives": [mesh.primitive(origin, &mut buffer)?]}],
        "skins": [{
            "name": "rig", "joints": Vec::from_iter(0..bones), "skeleton": root,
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
