//! Materials and images, from any of the shaders that ufbx knows.

use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine2, DVec2};
use ufbx::{MaterialMap, Scene, Texture, WrapMode};

use crate::asset::{Channel, Image, ImageSource, Map, Material, Wrap};

pub fn read(scene: &Scene, path: &Path) -> (Vec<Material>, Vec<Image>) {
    let mut uv_sets = HashMap::new();
    for mesh in &scene.meshes {
        for (place, set) in mesh.uv_sets.iter().enumerate() {
            uv_sets.entry(&set.name[..]).or_insert(place);
        }
    }
    let (mut images, mut numbers) = (Vec::new(), HashMap::new());
    let mut map = |channel: Channel, stored: &MaterialMap| {
        let texture: &Texture = stored.texture.as_ref()?.file_textures.iter().next()?;
        let key =
            if texture.has_file { Ok(texture.file_index) } else { Err(texture.element.typed_id) };
        let image = *numbers.entry(key).or_insert_with(|| {
            images.push(image(scene, texture, path));
            images.len() - 1
        });
        let m = &texture.texture_to_uv;
        let columns = [[m.m00, m.m10], [m.m01, m.m11], [m.m03, m.m13]].map(DVec2::from);
        let wrap = |mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        Some(Map {
            uv_set: uv_sets.get(&texture.uv_set[..]).copied().unwrap_or(0),
            transform: DAffine2::from_cols(columns[0], columns[1], columns[2]),
            wraps: [wrap(texture.wrap_u), wrap(texture.wrap_v)],
            ..Map::plain(channel, image)
        })
    };
    (scene.materials.iter().map(|own| material(own, &mut map)).collect(), images)
}

fn image(scene: &Scene, texture: &Texture, fbx: &Path) -> Image {
    let paths = [&texture.relative_filename, &texture.absolute_filename].into_iter();
    let named = Image::in_file(
        fbx,
        paths.filter(|path| !path.is_empty()).map(|path| path.to_string()).collect(),
    );
    let shared = scene.texture_files.get(texture.file_index as usize).map(|file| &file.content);
    match [&texture.content].into_iter().chain(shared).find(|bytes| !bytes.is_empty()) {
        Some(bytes) => Image { source: ImageSource::Embedded(bytes.to_vec()), ..named },
        None => named,
    }
}

fn material(
    stored: &ufbx::Material,
    map: &mut impl FnMut(Channel, &MaterialMap) -> Option<Map>,
) -> Material {
    let (pbr, classic, plain) = (&stored.pbr, &stored.fbx, Material::plain(&stored.element.name));
    let value =
        |own: &MaterialMap, usual: f64| if own.has_value { own.value_vec4.x } else { usual };
    let rgb = |own: &MaterialMap| {
        own.has_value.then_some([own.value_vec4.x, own.value_vec4.y, own.value_vec4.z])
    };
    let [r, g, b] = rgb(&pbr.base_color).unwrap_or([plain.colour[0]; 3]);
    let sources: [(_, &[_]); 7] = [
        (Channel::Colour, &[&pbr.base_color, &classic.diffuse_color]),
        (
            Channel::Opacity,
            &[&pbr.opacity, &classic.transparency_factor, &classic.transparency_color],
        ),
        (Channel::Metallic, &[&pbr.metalness]),
        (Channel::Roughness, &[&pbr.roughness]),
        (Channel::Normal, &[&pbr.normal_map, &classic.normal_map]),
        (Channel::Occlusion, &[&pbr.ambient_occlusion]),
        (Channel::Emission, &[&pbr.emission_color]),
    ];
    let maps = sources
        .into_iter()
        .filter_map(|(channel, all)| all.iter().find_map(|own| map(channel, own)));
    let glow = value(&pbr.emission_factor, 1.0);
    let mut material = Material {
        colour: [r, g, b, opacity(stored).unwrap_or(value(&pbr.opacity, 1.0))],
        metallic: value(&pbr.metalness, 0.0),
        roughness: value(&pbr.roughness, plain.roughness),
        emission: rgb(&pbr.emission_color).unwrap_or_default().map(|light| light * glow),
        maps: maps.collect(),
        ..plain
    };
    material.let_maps_replace_values();
    material
}

/// Programs disagree on what transparency's factor and colour mean, but most also write the result.
fn opacity(stored: &ufbx::Material) -> Option<f64> {
    Some(ufbx::find_prop(&stored.element.props, "Opacity")?.value_vec4.x)
}
