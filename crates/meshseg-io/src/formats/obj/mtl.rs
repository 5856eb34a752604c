//! An OBJ's material libraries.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{DAffine2, DVec2};

use super::objects::words;
use crate::asset::{Channel, Image, Look, Map, Material, Numbering, Wrap};
use crate::formats::text::{Scanner, decode};

/// The materials with these `names`, and their images. Those that no library has are grey.
pub(super) fn read(obj: &Path, statements: &[Vec<String>], names: &[String]) -> Look {
    let mut look = Look {
        materials: names.iter().map(|name| Material::plain(name)).collect(),
        ..Look::default()
    };
    let places = HashMap::from_iter(names.iter().map(String::as_str).zip(0..));
    let (mut images, mut seen) = (Numbering::default(), HashSet::new());
    for words in statements.iter().filter(|&words| !names.is_empty() && seen.insert(words)) {
        // By the specification these are several files, but exporters write names with spaces.
        let find = |name: &String| {
            Some((name.clone(), Image::in_file(obj, vec![name.clone()]).bytes(None)?))
        };
        let whole = Vec::from_iter(find(&words.join(" ")));
        let libraries =
            if whole.is_empty() { words.iter().filter_map(find).collect() } else { whole };
        if libraries.is_empty() {
            look.missing.push(words.join(" "));
        }
        for (name, bytes) in libraries {
            let folder = &name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
            let mut image = |path: &str| images.number(&format!("{folder}{path}"));
            read_library(&decode(&bytes), &places, &mut look.materials, &mut image);
        }
    }
    look.images = images.names.into_iter().map(|path| Image::in_file(obj, vec![path])).collect();
    look
}

fn read_library(
    text: &str,
    places: &HashMap<&str, usize>,
    materials: &mut [Material],
    image: &mut impl FnMut(&str) -> usize,
) {
    let (mut scanner, mut current) = (Scanner::new(text.as_bytes()), None);
    while scanner.find_word() {
        let (keyword, words) = (scanner.rest_of_word().to_ascii_lowercase(), words(&mut scanner));
        if keyword == b"newmtl" {
            current = places.get(&words.join(" ")[..]).copied();
        } else if let Some(material) = current.map(|place| &mut materials[place]) {
            match channel(&keyword) {
                Some(channel) if material.map(channel).is_none() => {
                    material.maps.extend(map(channel, &words, image));
                }
                _ => set_value(material, &keyword, &leading_numbers(&words)),
            }
        }
        scanner.skip_line();
    }
    materials.iter_mut().for_each(Material::let_maps_replace_values);
}

fn leading_numbers(words: &[String]) -> Vec<f64> {
    words
        .iter()
        .map_while(|word| word.parse().ok().filter(|number: &f64| number.is_finite()))
        .collect()
}

fn set_value(material: &mut Material, keyword: &[u8], numbers: &[f64]) {
    match (keyword, numbers) {
        (b"kd", &[r, g, b]) | (b"kd", &[r @ g @ b]) => {
            material.colour[..3].copy_from_slice(&[r, g, b])
        }
        (b"ke", &[r, g, b]) => material.emission = [r, g, b],
        (b"d", &[opacity]) => material.colour[3] = opacity,
        // Exponents go up to 1,000.
        (b"ns", &[exponent]) => {
            material.roughness = 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt()
        }
        (b"pr", &[roughness]) => material.roughness = roughness,
        (b"pm", &[metallic]) => material.metallic = metallic,
        _ => {}
    }
}

fn channel(keyword: &[u8]) -> Option<Channel> {
    Some(match keyword {
        b"map_kd" => Channel::Colour,
        b"map_d" => Channel::Opacity,
        b"map_ke" => Channel::Emission,
        // Blender writes its roughness as `map_Ns`, and most programs a normal map as a bump.
        b"map_pr" | b"map_ns" => Channel::Roughness,
        b"map_pm" | b"map_refl" => Channel::Metallic,
        b"norm" | b"map_bump" | b"bump" => Channel::Normal,
        _ => return None,
    })
}

/// Options, and then a path that may have spaces.
fn map(
    channel: Channel,
    mut words: &[String],
    image: &mut impl FnMut(&str) -> usize,
) -> Option<Map> {
    let (mut scale, mut offset, mut wrap) = (DVec2::ONE, DVec2::ZERO, Wrap::Repeat);
    while let [option, values @ .., _] = words
        && option.starts_with('-')
    {
        let numbers = leading_numbers(values);
        let pair =
            |usual: f64| DVec2::from([0, 1].map(|axis| *numbers.get(axis).unwrap_or(&usual)));
        match (&option[..], values.first().map(String::as_str)) {
            ("-s", _) => scale = pair(1.0),
            ("-o", _) => offset = pair(0.0),
            ("-clamp", Some("on")) => wrap = Wrap::Clamp,
            _ => {}
        }
        words = &words[1 + numbers.len().max(1).min(values.len())..];
    }
    let transform = DAffine2::from_scale_angle_translation(scale, 0.0, offset);
    let image = (!words.is_empty()).then(|| image(&words.join(" ")))?;
    Some(Map { transform, wraps: [wrap; 2], ..Map::plain(channel, image) })
}
