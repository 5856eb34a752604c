//! Materials, in the metallic and rough terms that engines share.

use glam::{DAffine2, DVec2};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A material. Colours are linear.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// Its name.
    pub name: String,
    /// Red, green, blue and opacity.
    pub colour: [f64; 4],
    /// From 0 to 1.
    pub metallic: f64,
    /// From 0 to 1.
    pub roughness: f64,
    /// The light that it gives off.
    pub emission: [f64; 3],
    /// At most one for each channel, whose value it multiplies.
    pub maps: Vec<Map>,
}

impl Material {
    /// A matt grey one.
    pub fn plain(name: &str) -> Self {
        let (colour, emission) = ([0.7, 0.7, 0.7, 1.0], [0.0; 3]);
        Self {
            name: name.into(),
            colour,
            metallic: 0.0,
            roughness: 0.7,
            emission,
            maps: Vec::new(),
        }
    }

    /// Outside glTF, a texture takes the place of its channel's value.
    pub(crate) fn let_maps_replace_values(&mut self) {
        for map in &self.maps {
            match map.channel {
                Channel::Colour => self.colour[..3].fill(1.0),
                Channel::Opacity => self.colour[3] = 1.0,
                Channel::Metallic => self.metallic = 1.0,
                Channel::Roughness => self.roughness = 1.0,
                Channel::Emission => self.emission = [1.0; 3],
                Channel::Normal | Channel::Occlusion => {}
            }
        }
    }

    /// The map of a channel.
    pub fn map(&self, channel: Channel) -> Option<&Map> {
        self.maps.iter().find(|map| map.channel == channel)
    }
}

/// What a texture gives a material.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Channel {
    Colour,
    Opacity,
    Metallic,
    Roughness,
    Normal,
    Occlusion,
    Emission,
}

/// What lies beyond an image's edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
}

/// A texture on a material.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// What it gives.
    pub channel: Channel,
    /// Its place in [`Look::images`](super::Look::images).
    pub image: usize,
    /// Which of red, green, blue and alpha holds it, in an image that packs several.
    pub component: Option<usize>,
    /// The place of its UV set.
    pub uv_set: usize,
    /// From those UVs to the image, with v upwards in both.
    pub transform: DAffine2,
    /// Along u and v.
    pub wraps: [Wrap; 2],
}

impl Map {
    /// Between v upwards and v downwards.
    pub const FLIP_V: DAffine2 = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y);

    /// A whole image, repeated over the first UV set.
    pub fn plain(channel: Channel, image: usize) -> Self {
        let (transform, wraps) = (DAffine2::IDENTITY, Default::default());
        Self { channel, image, component: None, uv_set: 0, transform, wraps }
    }
}

/// The JSON of a glTF's `materials`, `textures`, `samplers`, `extensions`, `extensionsUsed`,
/// `extensionsRequired` and `asset`. Its materials and images have the look's numbers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GltfMaterials(pub String);

/// Visits each use of a texture in a glTF material, and removes those that are not to be kept.
/// Extensions add them at any depth, all under names that are alike.
pub fn each_texture_of(material: &mut Value, keep: &mut impl FnMut(&mut Value) -> bool) {
    let Some(fields) = material.as_object_mut() else { return };
    fields.retain(|name, value| {
        if name.to_ascii_lowercase().contains("texture") && value.get("index").is_some() {
            return keep(value);
        }
        if name != "extras" {
            each_texture_of(value, keep);
        }
        true
    });
}
