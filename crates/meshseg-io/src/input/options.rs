//! Refuses options that would have no effect. Files that can use one check its value themselves.

use super::listing::Source;
use crate::error::ReadError;
use crate::formats::{Format, Outline, SceneFormat, Selection};

fn idle(option: &'static str, source: &Source, reason: &'static str) -> ReadError {
    ReadError::IdleOption { option, path: source.path.clone(), reason }
}

pub(super) fn check_fps(selection: &Selection) -> Result<(), ReadError> {
    let bad = selection.fps.filter(|fps| !(fps.is_finite() && *fps > 0.0));
    bad.map_or(Ok(()), |fps| Err(ReadError::BadFps(fps)))
}

pub(super) fn check_timing(sources: &[Source], outlines: &[Outline]) -> Result<(), ReadError> {
    for (source, outline) in sources.iter().zip(outlines) {
        if matches!(source.format, Format::Scene(SceneFormat::Gltf | SceneFormat::Fbx)) {
            continue;
        }
        let clips = outline.timing.clips();
        if source.selection.clips.iter().any(|name| clips.iter().all(|clip| clip.0 != *name)) {
            return Err(idle("--clip", source, "only glTF and FBX have animations to choose from"));
        }
        if source.selection.fps.is_some() && !clips.is_empty() {
            let reason = "Alembic stores its own frames and times, which --frames can thin out";
            return Err(idle("--fps", source, reason));
        }
    }
    Ok(())
}

pub(super) fn check_objects(sources: &[Source], taken: &[String]) -> Result<(), ReadError> {
    if taken.is_empty() && !sources[0].selection.objects.is_empty() {
        let reason = "only glTF, FBX, Alembic and OBJ files with faces have objects";
        return Err(idle("--object", &sources[0], reason));
    }
    Ok(())
}
