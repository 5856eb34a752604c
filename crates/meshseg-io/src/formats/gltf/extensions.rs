//! Which required extensions stand in the way.

use serde_json::{Map, Value};

use super::document::Document;

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const ANIMATION_POINTER: &str = "KHR_animation_pointer";
pub const VISIBILITY: &str = "KHR_node_visibility";
pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

/// Those that we lack, but that mark what they affect, so that other objects can still be read.
const LACKING: [&str; 4] =
    [DRACO, INSTANCING, "EXT_meshopt_compression", "KHR_meshopt_compression"];
const HANDLED: [&str; 3] = ["KHR_mesh_quantization", VISIBILITY, ANIMATION_POINTER];
/// Extensions are named VENDOR_scope_feature, and these scopes leave geometry alone.
const HARMLESS_SCOPES: [&str; 10] = [
    "audio",
    "blend",
    "image",
    "light",
    "lights",
    "material",
    "materials",
    "techniques",
    "texture",
    "xmp",
];

/// Refuses a file that requires an extension which might change any of its geometry.
pub fn refuse_unknown(document: &Document) -> Result<(), String> {
    refuse(document, |name| {
        let scope = name.split('_').nth(1).unwrap_or_default();
        !(HARMLESS_SCOPES.contains(&scope) || HANDLED.contains(&name) || LACKING.contains(&name))
    })
}

/// Refuses a file that cannot be read as a whole.
pub fn refuse_lacking(document: &Document) -> Result<(), String> {
    refuse(document, |name| LACKING.contains(&name))
}

/// Refuses one item for its `extensions`. Those that are not required come with plain data too.
pub fn refuse_marked(
    document: &Document,
    extensions: Option<&Map<String, Value>>,
) -> Result<(), String> {
    let Some(extensions) = extensions else { return Ok(()) };
    let blocks = |name: &&str| {
        extensions.contains_key(*name) && document.extensions_required.contains(*name)
    };
    LACKING.into_iter().find(blocks).map_or(Ok(()), |name| Err(lack(name)))
}

fn refuse(document: &Document, blocks: impl Fn(&str) -> bool) -> Result<(), String> {
    document
        .extensions_required
        .iter()
        .find(|name| blocks(name))
        .map_or(Ok(()), |name| Err(lack(name)))
}

pub fn lack(name: &str) -> String {
    format!(
        "it needs the extension {name:.80}, which is not supported; export it without, for example \
         by importing it into Blender and exporting with compression and GPU instances off"
    )
}
