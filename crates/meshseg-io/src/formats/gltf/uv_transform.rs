//! `KHR_texture_transform`: where a material's textures take the first UV set to be.
//!
//! Materials are not kept, so the transform goes into the UVs. Quantised UVs mean nothing without it.

use glam::{DAffine2, DVec2};
use serde::Deserialize;
use serde_json::Value;

use super::extensions::TEXTURE_TRANSFORM;

/// That of the base colour, or else of any other texture that uses the first set.
pub fn of_material(material: &Value) -> DAffine2 {
    let base = Some(&material["pbrMetallicRoughness"]["baseColorTexture"]);
    let texture = base.filter(|base| uses_first_set(base)).or_else(|| any_texture(material));
    let Some(texture) = texture else { return DAffine2::IDENTITY };
    let transform = &texture["extensions"][TEXTURE_TRANSFORM];
    let pair = |key: &str| <[f64; 2]>::deserialize(&transform[key]).map(DVec2::from);
    DAffine2::from_scale_angle_translation(
        pair("scale").unwrap_or(DVec2::ONE),
        // The angle is anticlockwise in the image, where v points down.
        -transform["rotation"].as_f64().unwrap_or(0.0),
        pair("offset").unwrap_or(DVec2::ZERO),
    )
}

fn uses_first_set(texture: &Value) -> bool {
    let set = texture["extensions"][TEXTURE_TRANSFORM].get("texCoord").or(texture.get("texCoord"));
    texture.get("index").is_some() && set.is_none_or(|set| set == 0)
}

/// Extensions add textures at any depth, all under names that end alike.
fn any_texture(within: &Value) -> Option<&Value> {
    within.as_object()?.iter().find_map(|(name, value)| {
        if name.ends_with("Texture") {
            uses_first_set(value).then_some(value)
        } else {
            any_texture(value)
        }
    })
}
