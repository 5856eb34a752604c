//! Reads any [`Scene`] as an outline and contents.

use meshseg_mesh::Frame;
use rayon::prelude::*;

use super::scene::{Scene, Shading, Stage};
use super::{Contents, Ending, Outline, Request, Timing, check_counts, check_finite, room_for};
use crate::error::{Fault, Flaw, Place};

fn flaw(message: String) -> Flaw {
    Fault::Described(message).at(Place::WholeFile)
}

fn frame_count(stage: &Stage) -> usize {
    usize::from(stage.rest_in_front) + stage.clips.iter().map(|clip| clip.1.len()).sum::<usize>()
}

pub(super) fn outline(scene: Result<Box<dyn Scene>, String>) -> Result<Outline, Flaw> {
    let scene = scene.map_err(flaw)?;
    let stage = scene.stage();
    let frames = frame_count(stage);
    check_counts(frames, stage.vertices).map_err(|fault| fault.at(Place::WholeFile))?;
    // A scene that stands still is one pose of a plain sequence.
    if frames == 1 {
        return Ok(Outline::plain(1));
    }
    let timing = Timing::Clips { rest_in_front: stage.rest_in_front, clips: stage.clips.clone() };
    Ok(Outline { timing, ..Outline::plain(frames) })
}

pub(super) fn read(
    scene: Result<Box<dyn Scene>, String>,
    request: &Request,
) -> Result<Contents, Flaw> {
    let scene = scene.map_err(flaw)?;
    let stage = scene.stage();
    if request.frames.last().is_some_and(|&last| last >= frame_count(stage)) {
        return Err(flaw("it changed while it was read; try again".into()));
    }
    let frame = |&frame: &usize| scene.frame(frame).map_err(flaw);
    let mut frames = Vec::from_iter(request.frames.first().map(frame).transpose()?);
    if let Some(first) = frames.first() {
        // The ends show the precision, and so the memory: a scene may travel far from the origin.
        let last = request.frames[1..].last().and_then(|last| frame(last).ok());
        let is_double =
            [Some(first), last.as_ref()].iter().any(|end| matches!(end, Some(Frame::F64(_))));
        let room = if is_double { room_for::<[f64; 3]> } else { room_for::<[f32; 3]> };
        room(stage.vertices.saturating_mul(request.frames.len() - 1))
            .map_err(|fault| fault.at(Place::WholeFile))?;
        for points in request.frames[1..].par_iter().map(frame).collect::<Vec<_>>() {
            frames.push(points?);
        }
    }
    check_finite(&frames, request.frames)?;
    Ok(Contents {
        shading: if request.shading { stage.shading.clone() } else { Shading::default() },
        objects: stage.objects.clone(),
        owners: stage.owners.clone(),
        warnings: stage.warnings.clone(),
        companions: stage.companions.clone(),
        ..Contents::new(stage.vertices, frames, stage.polygons.clone(), Ending::Clean)
    })
}
