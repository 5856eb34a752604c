//! Takes, as linear curves.

use gltf::json::Index;
use gltf::json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf::json::validation::Checked::Valid;
use meshseg_io::{Take, Transform};
use serde::Serialize;

use super::buffer::Buffer;
use crate::error::ExportError;

#[derive(Serialize)]
pub(super) struct Animation<'a> {
    name: &'a str,
    samplers: Vec<Sampler>,
    channels: Vec<Channel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Extras<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Extras<'a> {
    frame_names: &'a [String],
}

pub(super) fn of<'a>(take: &'a Take, buffer: &mut Buffer) -> Result<Animation<'a>, ExportError> {
    // Times that single precision cannot tell apart must still ascend.
    let ascending = take.times.iter().scan(f32::NEG_INFINITY, |last, &time| {
        *last = (time as f32).max(last.next_up());
        Some([*last])
    });
    let input = buffer.add_with_range(&Vec::from_iter(ascending), None)?;
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for track in &take.tracks {
        // q and −q are one rotation; the nearer keeps players from taking the long way round.
        let keys = Transform::unwound(track.keys.iter().copied());
        let rotations = keys.map(|key| key.rotation.as_quat().to_array());
        let mut outputs = vec![(Property::Rotation, buffer.add(rotations, None)?)];
        if track.translates {
            let translations = track.keys.iter().map(|key| key.translation.as_vec3().to_array());
            outputs.push((Property::Translation, buffer.add(translations, None)?));
        }
        if track.scales {
            let scales = track.keys.iter().map(|key| key.scale.as_vec3().to_array());
            outputs.push((Property::Scale, buffer.add(scales, None)?));
        }
        for (property, output) in outputs {
            let (node, interpolation) =
                (Index::new(track.joint as u32), Valid(Interpolation::Linear));
            let sampler = Sampler {
                input,
                output,
                interpolation,
                extensions: None,
                extras: Default::default(),
            };
            let target = Target {
                node,
                path: Valid(property),
                extensions: None,
                extras: Default::default(),
            };
            let sampler = Index::push(&mut samplers, sampler);
            channels.push(Channel {
                sampler,
                target,
                extensions: None,
                extras: Default::default(),
            });
        }
    }
    let extras = (!take.key_names.is_empty()).then_some(Extras { frame_names: &take.key_names });
    Ok(Animation { name: &take.name, samplers, channels, extras })
}
