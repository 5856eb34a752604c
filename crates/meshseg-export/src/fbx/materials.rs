//! Materials as Phong's, which every importer takes. Metal and roughness go where Blender keeps them.

use std::collections::HashMap;

use glam::DAffine2;
use image::ImageFormat::{Bmp, Dds, Jpeg, OpenExr, Png, Tga, Tiff};
use meshseg_io::{Channel, Look, Map, Material, Wrap};

use super::objects::{Id, Objects};
use super::record::{Record, animatable, choice, double, flag, property, text};
use crate::pictures::{Album, Pictures, ingredient};

pub(super) struct Materials<'a, 'b> {
    look: &'a Look,
    pictures: &'a mut Pictures<'b>,
    ids: HashMap<Option<usize>, Id>,
    album: Album,
    /// The object and the file name of each picture in the album.
    videos: Vec<(Id, String)>,
}

fn slot(channel: Channel) -> &'static str {
    match channel {
        Channel::Colour => "DiffuseColor",
        Channel::Opacity => "TransparentColor",
        Channel::Metallic => "ReflectionFactor",
        Channel::Roughness => "ShininessExponent",
        Channel::Normal => "NormalMap",
        Channel::Occlusion => "AmbientColor",
        Channel::Emission => "EmissiveColor",
    }
}

/// `lacks` tells the channels whose maps are missing. Their values stood for no more than those.
fn fill(record: Record, material: &Material, lacks: impl Fn(Channel) -> bool) -> Record {
    let colour = |name, rgb: [f64; 3]| property(name, ["Color", "", "A"], rgb);
    let ([r, g, b, opacity], shininess) =
        (material.colour, (10.0 * (1.0 - material.roughness)).powi(2));
    record.field("Version", 102).field("ShadingModel", "phong").field("MultiLayer", 0).properties([
        colour("DiffuseColor", [r, g, b]),
        animatable("DiffuseFactor", 1.0),
        colour(
            "EmissiveColor",
            if lacks(Channel::Emission) { [0.0; 3] } else { material.emission },
        ),
        animatable("EmissiveFactor", 1.0),
        colour("TransparentColor", [1.0; 3]),
        animatable("TransparencyFactor", 1.0 - opacity),
        double("Opacity", opacity),
        colour("SpecularColor", [1.0; 3]),
        animatable("SpecularFactor", 0.25),
        animatable("ShininessExponent", shininess),
        double("Shininess", shininess),
        animatable(
            "ReflectionFactor",
            if lacks(Channel::Metallic) { 0.0 } else { material.metallic },
        ),
    ])
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(look: &'a Look, pictures: &'a mut Pictures<'b>) -> Self {
        Self { look, pictures, ids: HashMap::new(), album: Album::default(), videos: Vec::new() }
    }

    /// Adds one of the look's materials when it is first used, by an object with these UV sets.
    pub fn id(&mut self, number: Option<usize>, uv_names: &[String], objects: &mut Objects) -> Id {
        if let Some(&id) = self.ids.get(&number) {
            return id;
        }
        let material =
            number.map_or(Material::plain("clay"), |own| self.look.materials[own].clone());
        let textures = material
            .maps
            .iter()
            .filter_map(|map| Some((map.channel, self.add_texture(map, uv_names, objects)?)));
        let textures = Vec::from_iter(textures);
        let lacks = |channel| {
            material.map(channel).is_some() && textures.iter().all(|own| own.0 != channel)
        };
        let name = if material.name.is_empty() {
            format!("material{}", self.ids.len())
        } else {
            material.name.clone()
        };
        let id =
            objects.add(["Material", "Material", ""], &name, |own| fill(own, &material, lacks));
        textures
            .into_iter()
            .for_each(|(channel, texture)| objects.drive(texture, id, slot(channel)));
        *self.ids.entry(number).or_insert(id)
    }

    /// The object that holds a map's picture, and its file's name.
    fn video(&mut self, map: &Map, objects: &mut Objects) -> Option<(Id, String)> {
        let grey = ingredient(Some(map));
        let picture = match map.component {
            Some(..3) => self.pictures.mixed([grey, grey, grey, None]),
            _ => self.pictures.whole(map.image, |own| {
                matches!(own, Some(Png | Jpeg | Tga | Bmp | Tiff | Dds | OpenExr))
            }),
        }?;
        let number = self.album.number(picture.clone());
        if number == self.videos.len() {
            // Importers unpack it under this name, so that must be a plain one, and its own.
            let stem = picture
                .name
                .replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
            let (stem, extension) = (format!("{stem:.100}"), picture.format?.extensions_str()[0]);
            let mut files = [stem.clone()]
                .into_iter()
                .chain((number..).map(|copy| format!("{stem}_{copy}")))
                .map(|own| format!("{own}.{extension}"));
            let file = files
                .find(|file| self.videos.iter().all(|own| !own.1.eq_ignore_ascii_case(file)))?;
            let video = objects.add(["Video", "Video", "Clip"], &file, |own| {
                let own = own.field("Type", "Clip").properties([property(
                    "Path",
                    ["KString", "XRefUrl", ""],
                    [&file[..]],
                )]);
                own.field("UseMipMap", 0)
                    .field("Filename", &file[..])
                    .field("RelativeFilename", &file[..])
                    .field("Content", picture.bytes.clone())
            });
            self.videos.push((video, file));
        }
        Some(self.videos[number].clone())
    }

    fn add_texture(&mut self, map: &Map, uv_names: &[String], objects: &mut Objects) -> Option<Id> {
        let (video, file) = self.video(map, objects)?;
        let transform = if self.look.gltf.is_some() { DAffine2::IDENTITY } else { map.transform };
        let ((scale, angle, offset), vector) =
            (transform.to_scale_angle_translation(), ["Vector", "", "A"]);
        let [wrap_u, wrap_v] = map.wraps.map(|wrap| i32::from(wrap == Wrap::Clamp));
        let texture = objects.add(["Texture", "Texture", ""], &file, |own| {
            own.field("Type", "TextureVideoClip")
                .field("Version", 202)
                .field("TextureName", format!("{file}\0\x01Texture"))
                .properties([
                    text("UVSet", uv_names.get(map.uv_set).map_or("default", |own| own)),
                    flag("UseMaterial"),
                    choice("WrapModeU", wrap_u),
                    choice("WrapModeV", wrap_v),
                    property("Translation", vector, [offset.x, offset.y, 0.0]),
                    property("Rotation", vector, [0.0, 0.0, angle.to_degrees()]),
                    property("Scaling", vector, [scale.x, scale.y, 1.0]),
                ])
                .field("Media", format!("{file}\0\x01Video"))
                .field("FileName", &file[..])
                .field("RelativeFilename", &file[..])
        });
        objects.connect(video, texture);
        Some(texture)
    }
}
