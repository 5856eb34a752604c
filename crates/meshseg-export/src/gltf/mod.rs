//! Binary glTF 2.0. Each object is a node with a mesh, and all share one skin.

mod animation;
mod buffer;
mod materials;
mod primitives;

use glam::{DAffine3, DMat4};
use gltf::json::{self, Index, Value};
use meshseg_io::Joint;
use serde::Serialize;
use serde_json::json;

use crate::error::ExportError;
use crate::model::Model;
use crate::pictures::Pictures;
use buffer::Buffer;
use materials::{Library, Materials};
use primitives::Primitives;

/// Unlike the gltf crate's, it keeps double precision, and materials as they were stored.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    asset: json::Asset,
    scene: usize,
    scenes: Value,
    nodes: Vec<Node<'a>>,
    meshes: Vec<json::Mesh>,
    skins: [json::Skin; 1],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    animations: Vec<animation::Animation<'a>>,
    #[serde(flatten)]
    library: Library,
    accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Value,
}

#[derive(Default, Serialize)]
struct Node<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<usize>,
}

impl<'a> Node<'a> {
    fn of(Joint { name, rest, .. }: &'a Joint) -> Self {
        Self {
            name,
            translation: Some(rest.translation.into()).filter(|&own| own != [0.0; 3]),
            rotation: Some(rest.rotation.into())
                .filter(|_| !rest.rotation.xyz().abs_diff_eq(Default::default(), 1e-12)),
            scale: Some(rest.scale.into())
                .filter(|_| !rest.scale.abs_diff_eq([1.0; 3].into(), 1e-12)),
            ..Self::default()
        }
    }
}

pub(crate) fn encode(model: &Model, pictures: &mut Pictures) -> Result<Vec<u8>, ExportError> {
    let (joints, mut buffer) = (&model.skin.joints, Buffer::default());
    let (mut nodes, mut tops) = (Vec::from_iter(joints.iter().map(Node::of)), Vec::new());
    for (number, joint) in joints.iter().enumerate() {
        joint.parent.map_or(&mut tops, |parent| &mut nodes[parent].children).push(number);
    }
    if tops.len() > 1 {
        // A skin's joints must have a common ancestor.
        let children = std::mem::replace(&mut tops, vec![nodes.len()]);
        nodes.push(Node { name: "skeleton", children, ..Node::default() });
    }
    let (objects, mut materials) = (model.objects(), Materials::new(model.look));
    let (mut meshes, mut primitives) = (Vec::new(), Primitives::new(model, &objects));
    for object in &objects {
        tops.push(nodes.len());
        nodes.push(Node {
            name: object.name,
            mesh: Some(meshes.len()),
            skin: Some(0),
            ..Node::default()
        });
        meshes.push(json::Mesh {
            name: Some(object.name.into()),
            primitives: primitives.of(object, &mut materials, &mut buffer)?,
            weights: None,
            extensions: None,
            extras: Default::default(),
        });
    }
    let moving = model.skin.takes.iter().filter(|take| !take.tracks.is_empty());
    let document = Document {
        asset: json::Asset {
            generator: Some(concat!("meshseg ", env!("CARGO_PKG_VERSION")).into()),
            copyright: materials.copyright(),
            ..Default::default()
        },
        scene: 0,
        scenes: json!([{"nodes": tops}]),
        nodes,
        meshes,
        skins: [skin(joints, &mut buffer)?],
        animations: moving
            .map(|take| animation::of(take, &mut buffer))
            .collect::<Result<_, _>>()?,
        library: materials.into_library(pictures, &mut buffer),
        buffers: json!([{"byteLength": buffer.bytes.len()}]),
        accessors: buffer.accessors,
        buffer_views: buffer.views,
    };
    container(serde_json::to_vec(&document)?, &buffer.bytes)
}

fn skin(joints: &[Joint], buffer: &mut Buffer) -> Result<json::Skin, ExportError> {
    let binds = Vec::from_iter(joints.iter().map_while(|joint| joint.inverse_bind));
    let is_top = |&joint: &usize| joints[joint].parent.is_none_or(|parent| parent >= binds.len());
    let tops = Vec::from_iter((0..binds.len()).filter(is_top));
    // Blender takes the bind matrices to be within the parent of a `skeleton`.
    let is_bound_in_parent =
        |top: usize| (binds[top] * joints[top].rest.map()).abs_diff_eq(DAffine3::IDENTITY, 1e-4);
    let matrices = binds.iter().map(|&bind| DMat4::from(bind).as_mat4().to_cols_array());
    Ok(json::Skin {
        name: Some("rig".into()),
        joints: (0..binds.len() as u32).map(Index::new).collect(),
        skeleton: (tops.len() == 1 && is_bound_in_parent(tops[0]))
            .then(|| Index::new(tops[0] as u32)),
        inverse_bind_matrices: Some(buffer.add(matrices, None)?),
        extensions: None,
        extras: Default::default(),
    })
}

fn container(mut text: Vec<u8>, binary: &[u8]) -> Result<Vec<u8>, ExportError> {
    text.resize(text.len().next_multiple_of(4), b' ');
    let length =
        u32::try_from(28 + text.len() + binary.len()).map_err(|_| ExportError::TooLarge)?;
    let header = [
        *b"glTF",
        2u32.to_le_bytes(),
        length.to_le_bytes(),
        (text.len() as u32).to_le_bytes(),
        *b"JSON",
    ];
    let between = [(binary.len() as u32).to_le_bytes(), *b"BIN\0"];
    Ok([header.as_flattened(), &text, between.as_flattened(), binary].concat())
}
