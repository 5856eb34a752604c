//! The selected takes or, in a file with none, blend shapes.

use ufbx::{AnimStack, Scene};

use super::figure::Figure;
use crate::asset::Numbering;
use crate::error::Fault;
use crate::formats::MOST_FRAMES;
use crate::formats::scene::{Timetable, Wish, blame_clip, sample_times};
use crate::formats::skeleton::Span;

/// Elements over all frames. Unlike vertices, they take time but no memory.
const MOST_EVALUATIONS: usize = 500_000_000;
const DEFAULT_FPS: f64 = 24.0;

pub enum Clip {
    Take {
        stack: usize,
        start: f64,
    },
    /// The blend channels of one name.
    Shapes(Vec<u32>),
}

/// The times of a take's first and last keys, if it has any.
fn keyed(stack: &AnimStack) -> Option<(f64, f64)> {
    let values = stack.layers.iter().flat_map(|layer| &layer.anim_values);
    let curves = values.flat_map(|value| value.curves.iter().flatten());
    let ranges = curves
        .filter_map(|curve| Some((curve.keyframes.first()?.time, curve.keyframes.last()?.time)));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// Each stack that has keys, with the time from its first to its last.
pub fn spans(scene: &Scene) -> Vec<(usize, Span)> {
    let fps = Some(scene.settings.frames_per_second).filter(|&fps| fps.is_finite() && fps > 0.0);
    let span = |(number, stack): (usize, &ufbx::Ref<AnimStack>)| {
        let (name, (first, end)) = (&stack.element.name, keyed(stack)?);
        let name = if name.is_empty() { format!("#{number}") } else { name.to_string() };
        let start = first.max(stack.time_begin).min(end);
        Some((number, Span { name, start, end, step: 1.0 / fps.unwrap_or(DEFAULT_FPS) }))
    };
    scene.anim_stacks.iter().enumerate().filter_map(span).collect()
}

pub fn read(scene: &Scene, figure: &Figure, wish: Wish) -> Result<(Vec<Clip>, Timetable), Fault> {
    let takes = Vec::from_iter(
        spans(scene).into_iter().map(|(stack, span)| (span.name.clone(), (stack, span))),
    );
    if takes.is_empty() && wish.is_alone {
        let (names, clips): (Vec<_>, _) =
            wish.selection.choose_clips(shapes(scene, figure))?.into_iter().unzip();
        return Ok((clips, Timetable::of_targets(names.into_iter())));
    }
    let count = takes.len();
    let most = MOST_FRAMES.min(MOST_EVALUATIONS / scene.elements.len());
    let (mut clips, mut timetable) = (Vec::new(), Timetable::after_rest());
    for (name, (stack, span)) in wish.selection.choose_clips(takes)? {
        let AnimStack { time_begin, time_end, .. } = scene.anim_stacks[stack];
        let has_range = time_end > time_begin
            && keyed(&scene.anim_stacks[stack]).is_some_and(|own| own.1 > own.0);
        let (start, end) = if has_range { (time_begin, time_end) } else { (span.start, span.end) };
        let fps = wish.selection.fps.unwrap_or(1.0 / span.step);
        let room = most.saturating_sub(timetable.frames());
        let times = sample_times(end - start, fps, room).map_err(blame_clip(&name, count))?;
        clips.push(Clip::Take { stack, start });
        timetable.push(name, times);
    }
    Ok((clips, timetable))
}

fn shapes(scene: &Scene, figure: &Figure) -> Vec<(String, Clip)> {
    let (mut names, mut channels) = (Numbering::default(), Vec::<Vec<_>>::new());
    for blend in figure.instances.iter().flat_map(|own| &scene.meshes[own.mesh].blend_deformers) {
        for ufbx::Element { name, typed_id, .. } in blend.channels.iter().map(|own| &own.element) {
            // Maya puts the deformer's name in front.
            let name = name.strip_prefix(&format!("{}.", blend.element.name)).unwrap_or(name);
            let number = names.number(name);
            channels.resize(names.names.len(), Vec::new());
            channels[number].push(*typed_id);
        }
    }
    names.names.into_iter().zip(channels.into_iter().map(Clip::Shapes)).collect()
}
