//! The materials in use. Those from a glTF stay as they were stored, but for the numbers of their
//! textures, so they are JSON and not the gltf crate's types.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use glam::DAffine2;
use gltf::json::Image;
use gltf::json::image::MimeType;
use image::ImageFormat::{Avif, Dds, Jpeg, Png, WebP};
use meshseg_io::{Channel, Look, Map, Material, Wrap, each_texture_of};
use serde::Serialize;
use serde_json::{Value, json};

use super::buffer::Buffer;
use crate::pictures::{Album, Picture, Pictures, ingredient};

pub(super) const VARIANTS: &str = "KHR_materials_variants";
/// A material can name no set beyond these.
const MOST_UV_SETS: usize = 8;

/// The document's fields that materials take up.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Library {
    materials: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    textures: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    samplers: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Image>,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    extensions: serde_json::Map<String, Value>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    extensions_used: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    extensions_required: BTreeSet<String>,
}

pub(super) struct Materials<'a> {
    look: &'a Look,
    /// Null unless the look is from a glTF.
    stored: Value,
    /// The look's numbers, in the file's order; none for faces that have no material.
    used: Vec<Option<usize>>,
    numbers: HashMap<Option<usize>, u32>,
    library: Library,
}

impl<'a> Materials<'a> {
    pub fn new(look: &'a Look) -> Self {
        let stored = look
            .gltf
            .as_ref()
            .and_then(|own| serde_json::from_str(&own.0).ok())
            .unwrap_or_default();
        let mut materials = Self {
            look,
            stored,
            used: Vec::new(),
            numbers: HashMap::new(),
            library: Library::default(),
        };
        let used = look
            .sections
            .iter()
            .flat_map(|own| own.materials.chunk_by(PartialEq::eq).filter_map(|run| run[0]));
        BTreeSet::from_iter(used)
            .into_iter()
            .for_each(|own| _ = materials.number(Some(own as usize)));
        materials
    }

    pub fn number(&mut self, material: Option<usize>) -> u32 {
        *self.numbers.entry(material).or_insert_with(|| {
            self.used.push(material);
            self.used.len() as u32 - 1
        })
    }

    pub fn number_of_variant(&mut self, material: usize) -> u32 {
        self.library.extensions_used.insert(VARIANTS.into());
        self.number(Some(material))
    }

    /// How many UV sets a primitive with this material must have.
    pub fn uv_sets_of(&self, material: Option<usize>) -> usize {
        let maps = material.iter().flat_map(|&own| &self.look.materials[own].maps);
        maps.map(|map| map.uv_set.saturating_add(1).min(MOST_UV_SETS)).max().unwrap_or(0)
    }

    pub fn copyright(&self) -> Option<String> {
        self.stored["asset"]["copyright"].as_str().map(Into::into)
    }

    pub fn into_library(self, pictures: &mut Pictures, buffer: &mut Buffer) -> Library {
        let Self { look, stored, used, mut library, .. } = self;
        let mut textures =
            Textures { pictures, album: Album::default(), list: Vec::new(), samplers: Vec::new() };
        let passed = |own: Option<usize>| {
            stored["materials"].get(own?).filter(|own| own.is_object()).cloned()
        };
        // In their stored order, so that their numbers change only if some are left out.
        let mut wanted = BTreeSet::new();
        for mut material in used.iter().filter_map(|&own| passed(own)) {
            each_texture_of(&mut material, &mut |info| {
                index(&info["index"]).is_some_and(|own| wanted.insert(own))
            });
        }
        let numbers =
            HashMap::<_, _>::from_iter(wanted.into_iter().filter_map(|own| {
                Some((own, textures.passed(&stored["textures"][own], &stored)?))
            }));
        let mut renumber = |info: &mut Value| {
            let number = index(&info["index"]).and_then(|own| numbers.get(&own));
            number.map(|&number| info["index"] = number.into()).is_some()
        };
        library.materials = Vec::from_iter(used.iter().map(|&own| match passed(own) {
            Some(mut material) => {
                each_texture_of(&mut material, &mut renumber);
                material
            }
            None => textures.made(own.map_or(&Material::plain("clay"), |own| &look.materials[own])),
        }));
        library.images = Vec::from_iter(textures.album.pictures.iter().map(|picture| Image {
            name: Some(picture.name.clone()),
            buffer_view: Some(buffer.add_view(&picture.bytes, None)),
            mime_type: Some(MimeType(picture.mime_type().into())),
            uri: None,
            extensions: None,
            extras: Default::default(),
        }));
        (library.textures, library.samplers) = (textures.list, textures.samplers);
        for json in [&library.materials, &library.textures, &library.samplers].into_iter().flatten()
        {
            add_extensions(json, &mut library.extensions_used);
        }
        for name in &library.extensions_used {
            library
                .extensions
                .extend(stored["extensions"].get(name).map(|own| (name.clone(), own.clone())));
            let is_required = stored["extensionsRequired"]
                .as_array()
                .is_some_and(|all| all.contains(&json!(name)));
            library.extensions_required.extend(is_required.then(|| name.clone()));
        }
        library
    }
}

fn add_extensions(json: &Value, names: &mut BTreeSet<String>) {
    names.extend(json["extensions"].as_object().into_iter().flat_map(|all| all.keys().cloned()));
    let fields = json.as_object().into_iter().flatten().filter(|(name, _)| *name != "extras");
    fields.for_each(|(_, value)| add_extensions(value, names));
}

fn place_in(list: &mut Vec<Value>, item: Value) -> usize {
    list.iter().position(|own| *own == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

fn index(json: &Value) -> Option<usize> {
    json.as_f64().map(|number| number as usize)
}

struct Textures<'a, 'b> {
    pictures: &'a mut Pictures<'b>,
    album: Album,
    list: Vec<Value>,
    samplers: Vec<Value>,
}

impl Textures<'_, '_> {
    fn passed(&mut self, texture: &Value, stored: &Value) -> Option<usize> {
        let (mut texture, mut has_image) = (texture.as_object()?.clone(), false);
        let mut renumber = |source: &mut Value| {
            let can_hold = |format| matches!(format, None | Some(Png | Jpeg | WebP | Avif | Dds));
            let picture = index(source).and_then(|own| self.pictures.whole(own, can_hold));
            has_image |= picture.is_some();
            picture.map(|picture| *source = self.album.number(picture).into()).is_some()
        };
        texture.retain(|name, value| match (&name[..], value) {
            ("source", source) => renumber(source),
            ("extensions", Value::Object(marks)) => {
                marks.retain(|_, mark| mark.get_mut("source").is_none_or(&mut renumber));
                !marks.is_empty()
            }
            _ => true,
        });
        let sampler = texture
            .remove("sampler")
            .and_then(|own| stored["samplers"].get(index(&own)?))
            .filter(|_| has_image);
        texture.extend(
            sampler.map(|own| ("sampler".into(), place_in(&mut self.samplers, own.clone()).into())),
        );
        self.list.extend(has_image.then_some(texture.into()));
        has_image.then(|| self.list.len() - 1)
    }

    /// Other formats do not say which sides are drawn, and cloth needs both.
    fn made(&mut self, material: &Material) -> Value {
        let unit = |value: f64| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let [colour, opacity, metallic, roughness, normal, occlusion, emission] = {
            use Channel::{Colour, Emission, Metallic, Normal, Occlusion, Opacity, Roughness};
            [Colour, Opacity, Metallic, Roughness, Normal, Occlusion, Emission]
                .map(|channel| material.map(channel).filter(|map| self.whole(map).is_some()))
        };
        // A value stands for no more than its map, where that is missing.
        let lacks =
            |channel, found: Option<&Map>| material.map(channel).is_some() && found.is_none();
        let mut pbr = json!({
            "baseColorFactor": material.colour.map(unit),
            "metallicFactor": if lacks(Channel::Metallic, metallic) { 0.0 } else { unit(material.metallic) },
            "roughnessFactor": unit(material.roughness),
        });
        if let Some(map) = colour.or(opacity) {
            let part = |component| colour.map(|own| (own.image, Some(component)));
            let picture =
                match opacity.filter(|own| colour.is_none_or(|colour| colour.image != own.image)) {
                    None => self.whole(map),
                    apart => self.pictures.mixed([part(0), part(1), part(2), ingredient(apart)]),
                };
            self.set(&mut pbr, "baseColorTexture", map, picture);
        }
        if let Some(map) = roughness.or(metallic) {
            let picture =
                self.pictures.mixed([None, ingredient(roughness), ingredient(metallic), None]);
            self.set(&mut pbr, "metallicRoughnessTexture", map, picture);
        }
        let mut json =
            json!({"name": material.name, "doubleSided": true, "pbrMetallicRoughness": pbr});
        if opacity.is_some() || material.colour[3] < 1.0 {
            json["alphaMode"] = "BLEND".into();
        }
        if material.emission != [0.0; 3] && !lacks(Channel::Emission, emission) {
            json["emissiveFactor"] = material.emission.map(unit).into();
        }
        for (key, map) in [
            ("normalTexture", normal),
            ("occlusionTexture", occlusion),
            ("emissiveTexture", emission),
        ] {
            if let Some(map) = map {
                let picture = self.whole(map);
                self.set(&mut json, key, map, picture);
            }
        }
        json
    }

    fn whole(&mut self, map: &Map) -> Option<Rc<Picture>> {
        self.pictures.whole(map.image, |format| matches!(format, Some(Png | Jpeg)))
    }

    fn set(&mut self, json: &mut Value, key: &str, map: &Map, picture: Option<Rc<Picture>>) {
        let Some(picture) = picture else { return };
        let [wrap_s, wrap_t] =
            map.wraps.map(|wrap| if wrap == Wrap::Clamp { 33071 } else { 10497 });
        let sampler = place_in(&mut self.samplers, json!({"wrapS": wrap_s, "wrapT": wrap_t}));
        let texture = json!({"source": self.album.number(picture), "sampler": sampler});
        json[key] = json!({"index": place_in(&mut self.list, texture), "texCoord": map.uv_set.min(MOST_UV_SETS - 1)});
        if map.transform != DAffine2::IDENTITY && map.transform.is_finite() {
            let (scale, angle, offset) =
                (Map::FLIP_V * map.transform * Map::FLIP_V).to_scale_angle_translation();
            let transform =
                json!({"scale": scale.to_array(), "rotation": -angle, "offset": offset.to_array()});
            json[key]["extensions"] = json!({"KHR_texture_transform": transform});
        }
    }
}
