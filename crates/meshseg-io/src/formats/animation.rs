//! Reads any [`Scene`] as an outline and contents.

use std::sync::Arc;

use meshseg_mesh::Frame;
use rayon::prelude::*;

use super::scene::Scene;
use super::{Contents, Ending, Outline, Request, Timing, check_counts, check_finite, room_for};
use crate::asset::Look;
use crate::error::{Fault, Flaw, Place};

fn flaw(fault: Fault) -> Flaw {
    fault.at(Place::WholeFile)
}

pub(super) fn outline(scene: Result<Arc<dyn Scene>, Fault>) -> Result<Outline, Flaw> {
    let scene = scene.map_err(flaw)?;
    let timetable = scene.scenery().timetable.clone();
    let frames = timetable.frames();
    check_counts(frames, scene.scenery().vertices).map_err(flaw)?;
    // A scene that stands still is one pose of a plain sequence.
    let timing = if frames == 1 { Timing::Steps(1.0) } else { Timing::Clips(timetable) };
    Ok(Outline { timing, scene: Some(scene), ..Outline::plain(frames) })
}

pub(super) fn read(
    scene: Result<Arc<dyn Scene>, Fault>,
    request: &Request,
) -> Result<Contents, Flaw> {
    let scene = scene.map_err(flaw)?;
    let scenery = scene.scenery();
    if request.frames.last().is_some_and(|&last| last >= scenery.timetable.frames()) {
        return Err(flaw(Fault::unusable("it changed while it was read", "try again")));
    }
    let frame = |&frame: &usize| scene.frame(frame).map_err(flaw);
    let mut frames = Vec::from_iter(request.frames.first().map(frame).transpose()?);
    if let Some(first) = frames.first() {
        // The ends show the precision, and so the memory: a scene may travel far from the origin.
        let last = request.frames[1..].last().and_then(|last| frame(last).ok());
        let is_double =
            [Some(first), last.as_ref()].iter().any(|end| matches!(end, Some(Frame::F64(_))));
        let room = if is_double { room_for::<[f64; 3]> } else { room_for::<[f32; 3]> };
        room(scenery.vertices.saturating_mul(request.frames.len() - 1))
            .map_err(|fault| fault.at(Place::WholeFile))?;
        for points in request.frames[1..].par_iter().map(frame).collect::<Vec<_>>() {
            frames.push(points?);
        }
    }
    check_finite(&frames, request.frames)?;
    Ok(Contents {
        look: if request.look { scenery.look.clone() } else { Look::default() },
        objects: scenery.objects.clone(),
        warnings: scenery.warnings.clone(),
        companions: scenery.companions.clone(),
        ..Contents::new(scenery.vertices, frames, scenery.polygons.clone(), Ending::Clean)
    })
}
