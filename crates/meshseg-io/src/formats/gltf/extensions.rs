//! Which required extensions stand in the way.

use serde_json::{Map, Value};

use super::document::Document;
use crate::error::Fault;

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const ANIMATION_POINTER: &str = "KHR_animation_pointer";
pub const VISIBILITY: &str = "KHR_node_visibility";
pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub const VARIANTS: &str = "KHR_materials_variants";
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Those that we lack, but that mark what they affect, so that other objects can still be read.
const LACKING: [&str; 1] = [INSTANCING];
const HANDLED: [&str; 6] =
    ["KHR_mesh_quantization", VISIBILITY, ANIMATION_POINTER, DRACO, MESHOPT[0], MESHOPT[1]];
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
pub fn refuse_unknown(document: &Document) -> Result<(), Fault> {
    refuse(document, |name| {
        let scope = name.split('_').nth(1).unwrap_or_default();
        !(HARMLESS_SCOPES.contains(&scope) || HANDLED.contains(&name) || LACKING.contains(&name))
    })
}

/// Refuses a file that cannot be read as a whole.
pub fn refuse_lacking(document: &Document) -> Result<(), Fault> {
    refuse(document, |name| LACKING.contains(&name))
}

/// Refuses one item for its `extensions`. Those that are not required come with plain data too.
pub fn refuse_marked(
    document: &Document,
    extensions: Option<&Map<String, Value>>,
) -> Result<(), Fault> {
    let Some(extensions) = extensions else { return Ok(()) };
    let blocks = |name: &&str| {
        extensions.contains_key(*name) && document.extensions_required.contains(*name)
    };
    LACKING.into_iter().find(blocks).map_or(Ok(()), |name| Err(lack(name)))
}

fn refuse(document: &Document, blocks: impl Fn(&str) -> bool) -> Result<(), Fault> {
    document
        .extensions_required
        .iter()
        .find(|name| blocks(name))
        .map_or(Ok(()), |name| Err(lack(name)))
}

fn lack(name: &str) -> Fault {
    Fault::Extension(name.into())
}
