//! Materials and images. Whatever is wrong with one takes its default, since no part depends on it.

use std::path::Path;

use data_url::DataUrl;
use glam::{DAffine2, DVec2};
use gltf::json::Index;
use serde::Deserialize;
use serde_json::Value;

use super::accessors::Accessors;
use super::buffers::path_of;
use super::document::Document;
use super::extensions::TEXTURE_TRANSFORM;
use super::reserve;
use crate::asset::{Channel, GltfMaterials, Image, ImageSource, Look, Map, Material, Space, Wrap};

const CLAMP_TO_EDGE: u64 = 33071;

/// A look with no objects yet.
pub fn read(document: &Document, path: &Path, accessors: &mut Accessors) -> Look {
    let all = &document.verbatim.materials;
    // Many images could name one large view.
    let mut held = 0.0;
    let images =
        Vec::from_iter(list(&document.verbatim.images).iter().enumerate().map(|(number, json)| {
            image(number, json, path, |view| {
                let bytes = accessors.view(Index::new(view)).ok()?.0;
                held += bytes.len() as f64;
                reserve(held).ok().map(|()| bytes.to_vec())
            })
        }));
    let materials =
        list(&all["materials"]).iter().map(|json| material(json, all, images.len())).collect();
    let gltf = Some(GltfMaterials(all.to_string()));
    Look { materials, images, gltf, space: Space::METRES_Y_UP, ..Look::default() }
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn index(json: &Value) -> Option<usize> {
    json.as_f64().map(|number| number as usize)
}

fn image(
    number: usize,
    json: &Value,
    gltf: &Path,
    view: impl FnOnce(u32) -> Option<Vec<u8>>,
) -> Image {
    let bytes = match json["uri"].as_str().map(|uri| (uri, DataUrl::process(uri))) {
        Some((uri, Err(_))) => return Image::in_file(gltf, vec![path_of(uri)]),
        Some((_, Ok(data))) => data.decode_to_vec().ok().map(|decoded| decoded.0),
        None => index(&json["bufferView"]).and_then(|number| view(number as u32)),
    };
    let name = json["name"].as_str().map_or(format!("image{number}"), Into::into);
    Image { name, source: ImageSource::Embedded(bytes.unwrap_or_default()) }
}

fn material(json: &Value, all: &Value, images: usize) -> Material {
    let pbr = &json["pbrMetallicRoughness"];
    let older = &json["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    let base = |key: &str, old_key: &str| pbr.get(key).unwrap_or(&older[old_key]).clone();
    let is_opaque = json["alphaMode"].as_str().is_none_or(|mode| mode == "OPAQUE");
    let mut colour =
        <[f64; 4]>::deserialize(base("baseColorFactor", "diffuseFactor")).unwrap_or([1.0; 4]);
    colour[3] = if is_opaque { 1.0 } else { colour[3] };
    let (texture, packed) =
        (&base("baseColorTexture", "diffuseTexture"), &pbr["metallicRoughnessTexture"]);
    let uses = [
        (Channel::Colour, texture, None),
        (Channel::Opacity, if is_opaque { &Value::Null } else { texture }, Some(3)),
        (Channel::Normal, &json["normalTexture"], None),
        (Channel::Emission, &json["emissiveTexture"], None),
        (Channel::Occlusion, &json["occlusionTexture"], Some(0)),
        (Channel::Roughness, packed, Some(1)),
        (Channel::Metallic, packed, Some(2)),
    ];
    let maps = uses.into_iter().filter_map(|(channel, info, component)| {
        Some(Map { component, ..map(channel, info, all).filter(|map| map.image < images)? })
    });
    let strength =
        json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"].as_f64();
    let emission = <[f64; 3]>::deserialize(&json["emissiveFactor"]).unwrap_or_default();
    Material {
        name: json["name"].as_str().unwrap_or_default().into(),
        colour,
        metallic: pbr["metallicFactor"].as_f64().unwrap_or(older.is_null().into()),
        roughness: pbr["roughnessFactor"].as_f64().unwrap_or(1.0),
        emission: emission.map(|light| light * strength.unwrap_or(1.0)),
        maps: maps.collect(),
    }
}

fn map(channel: Channel, info: &Value, all: &Value) -> Option<Map> {
    let texture = &all["textures"][index(&info["index"])?];
    let others = texture["extensions"].as_object().into_iter().flat_map(|marks| marks.values());
    let image = [texture].into_iter().chain(others).find_map(|own| index(&own["source"]))?;
    let sampler = index(&texture["sampler"]).map_or(&Value::Null, |own| &all["samplers"][own]);
    let wrap = |key: &str| if sampler[key] == CLAMP_TO_EDGE { Wrap::Clamp } else { Wrap::Repeat };
    let stored = &info["extensions"][TEXTURE_TRANSFORM];
    let pair = |key: &str| <[f64; 2]>::deserialize(&stored[key]).map(DVec2::from);
    let downwards = DAffine2::from_scale_angle_translation(
        pair("scale").unwrap_or(DVec2::ONE),
        // The angle is anticlockwise in the image, where v points down.
        -stored["rotation"].as_f64().unwrap_or(0.0),
        pair("offset").unwrap_or(DVec2::ZERO),
    );
    Some(Map {
        uv_set: index(&stored["texCoord"]).or(index(&info["texCoord"])).unwrap_or(0),
        transform: Map::FLIP_V * downwards * Map::FLIP_V,
        wraps: [wrap("wrapS"), wrap("wrapT")],
        ..Map::plain(channel, image)
    })
}
