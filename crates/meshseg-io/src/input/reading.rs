//! Reads the planned frames, several files at a time.

use std::sync::{Mutex, PoisonError};

use meshseg_mesh::{Frame, Polygons};
use rayon::prelude::*;

use super::agreement::{self, Summary};
use super::in_order;
use super::listing::Source;
use super::plan::Slot;
use crate::error::ReadError;
use crate::formats::{Contents, Request, Shading};

/// The mesh that the files hold together.
pub(super) struct Mesh {
    pub polygons: Polygons,
    /// One for each slot.
    pub frames: Vec<Frame>,
    pub shading: Shading,
    pub objects: Vec<String>,
}

pub(super) fn read(
    sources: &[Source],
    slots: &[Slot],
    warnings: &mut Vec<String>,
) -> Result<Mesh, ReadError> {
    let mut order: Vec<usize> = (0..slots.len()).collect();
    order.sort_by_key(|&slot| (slots[slot].source, slots[slot].frame));
    let mut wanted = vec![Vec::new(); sources.len()];
    order.iter().for_each(|&slot| wanted[slots[slot].source].push(slots[slot].frame));
    let reference = slots.iter().find(|slot| slot.is_reference).unwrap_or(&slots[0]);

    // Only the earliest polygons are kept; a summary stands in for those of every other file.
    let earliest: Mutex<Option<(usize, Contents)>> = Mutex::new(None);
    let read = |number: usize| {
        let is_reference = number == reference.source;
        let mut contents = sources[number].read(&wanted[number], is_reference)?;
        let file = File {
            summary: Summary::of(&sources[number].path, &contents),
            frames: std::mem::take(&mut contents.frames),
            warnings: std::mem::take(&mut contents.warnings),
            shaded: is_reference
                .then(|| (contents.polygons.clone(), std::mem::take(&mut contents.shading))),
        };
        let mut earliest = earliest.lock().unwrap_or_else(PoisonError::into_inner);
        if !contents.polygons.is_empty() && earliest.as_ref().is_none_or(|kept| number < kept.0) {
            *earliest = Some((number, contents));
        }
        Ok(file)
    };
    // The first file may be the only one with faces, so it is read even if its frames are not kept.
    let needed = (0..sources.len())
        .into_par_iter()
        .filter(|&number| number == 0 || !wanted[number].is_empty());
    let mut files = in_order(needed.map(read))?;
    let earliest = earliest.into_inner().unwrap_or_else(PoisonError::into_inner);

    for File { summary, warnings: own, .. } in &files {
        warnings.extend(own.iter().map(|text| format!("{}: {text}", summary.path.display())));
    }
    agreement::check(&Vec::from_iter(files.iter().map(|file| file.summary)), warnings)?;

    let shaded = files.iter_mut().find_map(|file| file.shaded.take());
    let frames = files.into_iter().flat_map(|file| file.frames);
    let mut frames: Vec<(usize, Frame)> = order.into_iter().zip(frames).collect();
    frames.sort_by_key(|&(slot, _)| slot);
    let frames = frames.into_iter().map(|(_, frame)| frame).collect();

    let Some((home, Contents { polygons, objects, .. })) = earliest else {
        let (polygons, shading, objects) = Default::default();
        return Ok(Mesh { polygons, frames, shading, objects });
    };
    // Texture coordinates hold for every pose, but normals only for their own.
    let shading = match shaded.filter(|(own, _)| *own == polygons) {
        Some((_, shading)) if reference.frame == 0 => shading,
        Some((_, shading)) => Shading { normals: None, ..shading },
        None => Shading { normals: None, ..sources[home].read(&[], true)?.shading },
    };
    Ok(Mesh { polygons, frames, shading, objects })
}

/// What is kept of one file.
struct File<'a> {
    summary: Summary<'a>,
    frames: Vec<Frame>,
    warnings: Vec<String>,
    /// The reference's shading, with the polygons whose corners it follows.
    shaded: Option<(Polygons, Shading)>,
}

impl Source {
    pub(super) fn read(&self, frames: &[usize], shading: bool) -> Result<Contents, ReadError> {
        self.format.read(&self.path, &Request { frames, selection: &self.selection, shading })
    }
}
