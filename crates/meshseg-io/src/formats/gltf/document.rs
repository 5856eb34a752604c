//! The JSON of a file, and the GLB container around it.
//!
//! Only the `gltf` crate's schema types are used. Its own loader checks materials too, refuses
//! every extension that it lacks, and panics on some bad lengths and indices.

use std::collections::BTreeSet;
use std::fmt::Display;

use gltf::json::animation::Sampler;
use gltf::json::{Accessor, Buffer, Index, Mesh, Skin, Value, buffer::View};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Map;

use super::{damaged, reserve};
use crate::error::Fault;
use crate::formats::{scalar, text};

/// The parts of a document that bear on geometry. Nothing in it has been checked.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub accessors: Vec<Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<Buffer>,
    pub buffer_views: Vec<View>,
    pub extensions_required: BTreeSet<String>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    pub scene: Option<usize>,
    pub scenes: Vec<Roots>,
    pub skins: Vec<Skin>,
    #[serde(skip)]
    pub verbatim: Verbatim,
}

/// What is left as JSON, so that it passes through whole and a fault in it stops nothing.
#[derive(Default)]
pub struct Verbatim {
    /// The materials, and all that they rest on but the images.
    pub materials: Value,
    pub images: Value,
    /// A list for each mesh.
    pub target_names: Value,
    /// Each node's `demLock`.
    pub locks: Value,
}

impl Verbatim {
    fn take_from(json: &mut Value) -> Self {
        let meshes = json["meshes"].as_array().into_iter().flatten();
        let target_names = meshes.map(|mesh| mesh["extras"]["targetNames"].clone()).collect();
        let nodes = json["nodes"].as_array().into_iter().flatten();
        let locks = nodes.map(|node| node["extras"]["demLock"].clone()).collect();
        let copied = ["asset", "extensions", "extensionsUsed", "extensionsRequired"];
        let copied = copied.map(|key| (key, json[key].clone()));
        let mut take = |key: &str| json.get_mut(key).map(Value::take).unwrap_or_default();
        let taken = ["materials", "textures", "samplers"].map(|key| (key, take(key)));
        Self {
            materials: copied.into_iter().chain(taken).collect(),
            images: take("images"),
            target_names,
            locks,
        }
    }
}

/// Unlike the crate's, it keeps double precision, which a place far from the origin needs.
#[derive(Deserialize)]
pub struct Node {
    pub name: Option<String>,
    pub children: Option<Vec<usize>>,
    pub mesh: Option<Index<Mesh>>,
    pub camera: Option<usize>,
    pub skin: Option<Index<Skin>>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<[f64; 16]>,
    pub scale: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub translation: Option<[f64; 3]>,
    pub extensions: Option<Map<String, Value>>,
}

/// A scene. Unlike the crate's, it may be empty, as the specification allows.
#[derive(Deserialize)]
pub struct Roots {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: Target,
}

/// Unlike the crate's, it may have no node, as the specification allows.
#[derive(Deserialize)]
pub struct Target {
    pub node: Option<usize>,
    pub path: String,
    #[serde(default)]
    pub extensions: Value,
}

#[derive(Deserialize)]
struct Preamble {
    asset: gltf::json::Asset,
}

/// The document and, from a GLB, its binary chunk.
pub fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), Fault> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    reserve(parsed_bytes(json))?;
    // In a `Value` the later of two equal keys wins, as the specification asks.
    let mut json: Value = serde_json::from_str(&text::decode(json)).map_err(invalid)?;
    let verbatim = Verbatim::take_from(&mut json);
    simplify(&mut json);
    let Preamble { asset } = typed(&json)?;
    if !asset.version.starts_with("2.") {
        return Err(other_version(&asset.version));
    }
    if let Some(least) = asset.min_version.filter(|least| least != "2.0") {
        return Err(Fault::unusable(
            format!("its minVersion asks for a reader of glTF {least:.20}"),
            "export it as glTF 2.0",
        ));
    }
    Ok((Document { verbatim, ..typed(json)? }, binary))
}

/// Takes out what glTF allows but the schema types do not: `extras` of any type, and `4.0` for 4.
fn simplify(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.remove("extras");
            fields.values_mut().for_each(simplify);
        }
        Value::Array(items) => items.iter_mut().for_each(simplify),
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().and_then(scalar::whole) {
                *number = whole.into();
            }
        }
        _ => {}
    }
}

/// A fault is named by its path, such as `accessors[2].count`.
fn typed<'a, T: DeserializeOwned>(json: impl Deserializer<'a>) -> Result<T, Fault> {
    serde_path_to_error::deserialize(json).map_err(invalid)
}

fn invalid(error: impl Display) -> Fault {
    damaged(format!("the JSON is not valid glTF: {error}"))
}

/// A generous estimate: `{},` becomes a map and then a whole node, in lists that may be half empty.
fn parsed_bytes(json: &[u8]) -> f64 {
    // A map takes room for this many fields at once, and a list for fewer.
    const FIELDS_AT_ONCE: usize = 12;
    let (value, field) = (size_of::<Value>(), size_of::<(String, Value)>());
    let room = |mark, size: usize| memchr::memchr_iter(mark, json).count() as f64 * size as f64;
    json.len() as f64
        + room(b'{', FIELDS_AT_ONCE * field + 2 * size_of::<Node>())
        + room(b'[', FIELDS_AT_ONCE * value)
        + room(b':', 2 * field)
        + room(b',', 2 * value)
}

fn other_version(version: &str) -> Fault {
    Fault::unusable(format!("this is glTF version {version:.20}"), "export it as glTF 2.0")
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let cut = |part: &str| {
        damaged(format!("the file ends at byte {}, before the end of {part}", bytes.len()))
    };
    let (version, length) =
        word(bytes, 4).zip(word(bytes, 8)).ok_or_else(|| cut("the GLB header"))?;
    if version != 2 {
        return Err(other_version(&version.to_string()));
    }
    let whole = bytes.get(..length).ok_or_else(|| cut(&format!("the {length} that it states")))?;
    let Some((b"JSON", json, rest)) = whole.get(12..).and_then(chunk) else {
        return Err(damaged("there is no whole JSON chunk at byte 12"));
    };
    match chunk(rest) {
        Some((b"BIN\0", binary, _)) => Ok((json, Some(binary))),
        _ => Ok((json, None)),
    }
}

/// The type and content of the first chunk, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (content, rest) = bytes.get(8..)?.split_at_checked(word(bytes, 0)?)?;
    Some((&bytes[4..8], content, rest))
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
