//! The selected animations, as curves on a figure's nodes.

use glam::DVec3;
use gltf::json::animation::Sampler;
use gltf::json::validation::Checked::Valid;

use super::accessors::Accessors;
use super::curve::Curve;
use super::document::{Animation, Document, Target};
use super::figure::{Figure, Pose};
use super::timing::Timing;
use super::{damaged, extensions, find, reserve};
use crate::error::Fault;
use crate::formats::MOST_FRAMES;
use crate::formats::scene::{Selection, Timetable, blame_clip};

/// Matrices and curves over all frames. Unlike vertices, they take time but no memory.
const MOST_EVALUATIONS: usize = 2_000_000_000;

pub enum Clip {
    Tracks(Vec<Track>),
    /// The slots and numbers of morph targets that are fully on.
    Targets(Vec<(usize, usize)>),
}

pub struct Track {
    slot: usize,
    property: Property,
    curve: Curve,
}

#[derive(Clone, Copy, PartialEq)]
enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
}

/// A channel, and the slot and property that it drives if it bears on the figure.
struct Binding<'a> {
    sampler: &'a Sampler,
    drives: Option<(usize, Property)>,
}

impl Clip {
    fn tracks(&self) -> &[Track] {
        if let Self::Tracks(tracks) = self { tracks } else { &[] }
    }

    /// Those that it moves.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.tracks().iter().map(|track| track.slot)
    }

    pub fn first_key(&self) -> f64 {
        self.tracks()
            .iter()
            .map(|track| track.curve.times[0].into())
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    pub fn apply(&self, time: f64, pose: &mut Pose) {
        let tracks = match self {
            Self::Tracks(tracks) => tracks,
            Self::Targets(all) => {
                return all.iter().for_each(|&(slot, at)| pose.morph_weights[slot][at] = 1.0);
            }
        };
        for Track { slot, property, curve } in tracks {
            let vector = || {
                let mut numbers = [0.0; 3];
                curve.sample(time, &mut numbers);
                DVec3::from_array(numbers)
            };
            let local = &mut pose.locals[*slot];
            match property {
                Property::Translation => local.translation = vector(),
                Property::Rotation => local.rotation = curve.rotation(time),
                Property::Scale => local.scale = vector(),
                Property::MorphWeights => curve.sample(time, &mut pose.morph_weights[*slot]),
            }
            if *property != Property::MorphWeights {
                local.matrix = None;
            }
        }
    }
}

/// The selected clips, in the file's order.
pub fn read(
    document: &Document,
    accessors: &mut Accessors,
    figure: &Figure,
    selection: &Selection,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Clip>, Timetable), Fault> {
    let count = document.animations.len();
    let (mut bound, mut bytes) = (Vec::new(), 0.0);
    for (name, animation) in selection.choose_clips(named(document))? {
        let bindings = bind(document, figure, animation).map_err(blame_clip(&name, count))?;
        bytes += measure(accessors, &bindings).map_err(blame_clip(&name, count))?;
        if animation.channels.iter().any(|channel| is_beyond_us(&channel.target)) {
            let extension = extensions::ANIMATION_POINTER;
            warnings
                .push(format!("clip \"{name}\": morph weights set by {extension} were skipped"));
        }
        bound.push((name, bindings));
    }
    reserve(bytes)?;

    let (mut clips, mut timetable) = (Vec::new(), Timetable::after_rest());
    let (matrices, mut evaluations) = (figure.matrix_count(), 0);
    for (name, bindings) in bound {
        let (tracks, timing) =
            read_tracks(accessors, figure, &bindings).map_err(blame_clip(&name, count))?;
        let cost = 1 + matrices + tracks.len();
        let room = (MOST_FRAMES - timetable.frames()).min((MOST_EVALUATIONS - evaluations) / cost);
        let times = timing.frames(selection.fps, room).map_err(blame_clip(&name, count))?;
        clips.push(Clip::Tracks(tracks));
        evaluations += times.len() * cost;
        timetable.push(name, times);
    }
    Ok((clips, timetable))
}

fn named(document: &Document) -> Vec<(String, &Animation)> {
    let named = document.animations.iter().enumerate().map(|(number, animation)| {
        let name = animation.name.clone().filter(|name| !name.is_empty());
        (name.unwrap_or_else(|| format!("#{number}")), animation)
    });
    named.collect()
}

fn bind<'a>(
    document: &Document,
    figure: &Figure,
    animation: &'a Animation,
) -> Result<Vec<Binding<'a>>, Fault> {
    let mut bindings = Vec::new();
    for channel in &animation.channels {
        let sampler = find(&animation.samplers, "sampler", channel.sampler)?;
        let mut drives = None;
        if let Some((node, property)) = aim(&channel.target) {
            find(&document.nodes, "node", node)?;
            let has_property = |&&slot: &&usize| {
                property != Property::MorphWeights || !figure.rest.morph_weights[slot].is_empty()
            };
            drives = figure.slots.get(&node).filter(has_property).map(|&slot| (slot, property));
        }
        bindings.push(Binding { sampler, drives });
    }
    Ok(bindings)
}

fn pointer(target: &Target) -> Option<&str> {
    target.extensions[extensions::ANIMATION_POINTER]["pointer"].as_str()
}

/// The node and property that a channel animates, directly or through a pointer.
fn aim(target: &Target) -> Option<(usize, Property)> {
    let (node, path) = match target.node {
        Some(node) => (node, target.path.as_str()),
        None => {
            let (node, path) = pointer(target)?.strip_prefix("/nodes/")?.split_once('/')?;
            (node.parse().ok()?, path)
        }
    };
    match path {
        "translation" => Some((node, Property::Translation)),
        "rotation" => Some((node, Property::Rotation)),
        "scale" => Some((node, Property::Scale)),
        "weights" => Some((node, Property::MorphWeights)),
        _ => None,
    }
}

/// Whether a channel points at a single morph weight, or at a mesh's defaults.
fn is_beyond_us(target: &Target) -> bool {
    aim(target).is_none() && pointer(target).is_some_and(|pointer| pointer.contains("/weights"))
}

/// The memory that reading the channels takes.
fn measure(accessors: &mut Accessors, bindings: &[Binding]) -> Result<f64, Fault> {
    let mut bytes = 0.0;
    for Binding { sampler, drives } in bindings {
        bytes += match drives {
            Some(_) => {
                accessors.decoded_bytes(sampler.input)? + accessors.decoded_bytes(sampler.output)?
            }
            None => accessors.decoded_bytes(sampler.input).unwrap_or(0.0),
        };
    }
    Ok(bytes)
}

fn read_tracks(
    accessors: &mut Accessors,
    figure: &Figure,
    bindings: &[Binding],
) -> Result<(Vec<Track>, Timing), Fault> {
    let (mut tracks, mut timing) = (Vec::new(), Timing::default());
    for &Binding { sampler, drives } in bindings {
        let times = key_times(accessors, sampler);
        // Other objects' keys count, so that --object leaves the frames alone; their faults do not.
        timing.include(times.as_deref().unwrap_or_default());
        let Some((slot, property)) = drives else { continue };
        let Valid(interpolation) = sampler.interpolation else {
            return Err(damaged("a sampler has an unknown interpolation"));
        };
        let output = sampler.output;
        let (values, width) = match property {
            Property::Translation | Property::Scale => {
                (accessors.finite::<3>(output)?.into_flattened(), 3)
            }
            Property::Rotation => (accessors.finite::<4>(output)?.into_flattened(), 4),
            Property::MorphWeights => (
                accessors.finite::<1>(output)?.into_flattened(),
                figure.rest.morph_weights[slot].len(),
            ),
        };
        let curve = Curve { interpolation, times: times?, values, width };
        let (keys, numbers) = (curve.times.len(), curve.values.len());
        let per_key = if curve.is_spline() { 3 * width } else { width };
        if keys.checked_mul(per_key) != Some(numbers) {
            let fault = format!("has {numbers} numbers for {keys} keys of {per_key} each");
            return Err(damaged(format!("accessor {output} {fault}")));
        }
        tracks.push(Track { slot, property, curve });
    }
    Ok((tracks, timing))
}

fn key_times(accessors: &mut Accessors, sampler: &Sampler) -> Result<Vec<f32>, Fault> {
    let times = accessors.finite::<1>(sampler.input)?.into_flattened();
    if times.is_empty() || !times.is_sorted() {
        return Err(damaged(format!("accessor {} holds no ascending key times", sampler.input)));
    }
    Ok(times)
}
