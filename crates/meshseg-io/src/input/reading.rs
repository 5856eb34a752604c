//! Reads the planned frames, several files at a time.

use std::sync::{Mutex, OnceLock, PoisonError};

use meshseg_mesh::{Frame, Polygons};
use rayon::prelude::*;

use super::agreement::{self, Summary};
use super::in_order;
use super::listing::Source;
use super::plan::Slot;
use super::suspects::{Evidence, show_another_order};
use crate::asset::Look;
use crate::error::{Fault, Place, ReadError, list};
use crate::formats::{Contents, Faces, Format, Outline, Request, SceneFormat};
use crate::memory::check_memory;

/// The mesh that the files hold together.
#[derive(Default)]
pub(super) struct Mesh {
    pub polygons: Polygons,
    /// One for each slot.
    pub frames: Vec<Frame>,
    pub look: Look,
    pub objects: Vec<String>,
    pub evidence: Evidence,
    pub companions: Vec<std::path::PathBuf>,
}

/// What is kept of each file.
struct File<'a> {
    number: usize,
    summary: Summary<'a>,
    repeats_faces: bool,
    frames: Vec<Frame>,
    warnings: Vec<String>,
    look: Look,
    objects: Vec<String>,
    companions: Vec<std::path::PathBuf>,
}

/// The first file with polygons: its number, and what is not in its [`File`].
type Home = (usize, Contents);

pub(super) fn read(
    sources: &[Source],
    outlines: &[Outline],
    slots: &[Slot],
    warnings: &mut Vec<String>,
) -> Result<Mesh, ReadError> {
    let mut order: Vec<usize> = (0..slots.len()).collect();
    order.sort_by_key(|&slot| (slots[slot].source, slots[slot].frame));
    let mut wanted = vec![Vec::new(); sources.len()];
    order.iter().for_each(|&slot| wanted[slots[slot].source].push(slots[slot].frame));
    let reference = slots.iter().find(|slot| slot.is_reference).unwrap_or(&slots[0]);

    let (mut files, home) = read_files(sources, outlines, &wanted, reference.source)
        .map_err(|error| with_first_number(error, sources, slots))?;
    if let Some(subset) = home.as_ref().and_then(|(_, contents)| contents.subset.as_ref()) {
        // Poses without faces cover the whole scene, and cannot pick the objects themselves.
        for File { summary, frames, .. } in &mut files {
            if summary.triangles == 0 && summary.vertices == subset.out_of {
                frames.iter_mut().for_each(|frame| *frame = subset.of_frame(frame));
                summary.vertices = subset.len();
            }
        }
    }
    for File { summary, warnings: own, .. } in &files {
        warnings.extend(own.iter().map(|text| format!("{}: {text}", summary.path.display())));
    }
    agreement::check(&Vec::from_iter(files.iter().map(|file| file.summary)), warnings)?;

    let objects = files.iter().map(|file| &file.objects).find(|names| !names.is_empty());
    let mut mesh = Mesh { objects: objects.cloned().unwrap_or_default(), ..Mesh::default() };
    mesh.companions = files.iter().flat_map(|file| file.companions.clone()).collect();
    if let Some((home, Contents { polygons, .. })) = home {
        let renumbered = renumbered_files(sources, &files, home, &polygons, warnings)?;
        let slots_of = |numbers: &[usize]| -> Vec<usize> {
            let is_among = |slot: &usize| numbers.binary_search(&slots[*slot].source).is_ok();
            (0..slots.len()).filter(is_among).collect()
        };
        let own = slots_of(&[home]);
        let evidence = Evidence {
            home: own.first().copied(),
            renumbered: slots_of(&renumbered),
            one_scene: matches!(sources[home].format, Format::Scene(_)) && own.len() == slots.len(),
        };
        let look = look(sources, &mut files, home, reference)?;
        mesh = Mesh { polygons, look, evidence, ..mesh };
    }
    let frames = files.into_iter().flat_map(|file| file.frames);
    let mut frames: Vec<(usize, Frame)> = order.into_iter().zip(frames).collect();
    frames.sort_by_key(|&(slot, _)| slot);
    Ok(Mesh { frames: frames.into_iter().map(|(_, frame)| frame).collect(), ..mesh })
}

/// A reader counts frames within its file, which need not be the first of the input.
fn with_first_number(error: ReadError, sources: &[Source], slots: &[Slot]) -> ReadError {
    let ReadError::Malformed { path, place, .. } = &error else { return error };
    let counts_frames = matches!(place, Place::VertexOfFrame { .. })
        || Format::of(path) == Some(Format::Scene(SceneFormat::Alembic));
    let mut own = slots.iter().filter(|slot| sources[slot.source].path == *path);
    match own.find_map(|slot| slot.number?.checked_sub(slot.frame)) {
        Some(first @ 1..) if counts_frames => ReadError::InLaterFile { error: error.into(), first },
        _ => error,
    }
}

/// Only the earliest polygons are kept; a summary stands in for those of every other file.
fn read_files<'a>(
    sources: &'a [Source],
    outlines: &[Outline],
    wanted: &[Vec<usize>],
    shaded: usize,
) -> Result<(Vec<File<'a>>, Option<Home>), ReadError> {
    let home: Mutex<Option<Home>> = Mutex::new(None);
    // Files of many frames check their own size. The first single mesh speaks for the others.
    let singles = wanted.iter().filter(|frames| frames.len() == 1).count() as u64;
    let (room, first_faces) = (OnceLock::new(), OnceLock::new());
    let read = |number: usize| {
        let source = &sources[number];
        let too_large = |lack| Fault::Memory(lack).at(Place::WholeFile).in_file(&source.path);
        room.get().copied().transpose().map_err(too_large)?;
        let faces = match first_faces.get() {
            None if number == 0 && sources.len() > 1 => Faces::ParseAndRemember(&first_faces),
            Some(rows) if number != shaded => Faces::SkipIfSame(rows),
            _ => Faces::Parse,
        };
        let mut contents = source.format.read(
            &source.path,
            &Request {
                frames: &wanted[number],
                wish: source.wish(),
                scene: outlines[number].scene.as_ref(),
                look: number == shaded,
                faces,
            },
        )?;
        if let [frame] = &contents.frames[..] {
            let bytes = size_in_memory(frame).saturating_mul(singles.saturating_sub(1));
            room.get_or_init(|| check_memory(bytes)).map_err(too_large)?;
        }
        let file = File {
            number,
            summary: Summary::of(&source.path, &contents),
            repeats_faces: contents.repeats_faces,
            frames: std::mem::take(&mut contents.frames),
            warnings: std::mem::take(&mut contents.warnings),
            look: std::mem::take(&mut contents.look),
            objects: std::mem::take(&mut contents.objects),
            companions: std::mem::take(&mut contents.companions),
        };
        let mut home = home.lock().unwrap_or_else(PoisonError::into_inner);
        if !contents.polygons.is_empty() && home.as_ref().is_none_or(|kept| number < kept.0) {
            *home = Some((number, contents));
        }
        Ok(file)
    };
    // The first file may be the only one with faces, so it is read even if its frames are not kept.
    let needed = (0..sources.len())
        .into_par_iter()
        .filter(|&number| number == 0 || !wanted[number].is_empty());
    let mut files = in_order(needed.map(read))?;
    let first = files[0].summary;
    for file in files.iter_mut().filter(|file| file.repeats_faces) {
        file.summary = first.with_path(file.summary.path);
    }
    Ok((files, home.into_inner().unwrap_or_else(PoisonError::into_inner)))
}

fn size_in_memory(frame: &Frame) -> u64 {
    match frame {
        Frame::F32(points) => size_of_val(&points[..]) as u64,
        Frame::F64(points) => size_of_val(&points[..]) as u64,
    }
}

fn place_of(files: &[File], number: usize) -> usize {
    files.partition_point(|file| file.number < number)
}

/// The files whose faces show another vertex order. Those with other faces are read again for it.
fn renumbered_files(
    sources: &[Source],
    files: &[File],
    home: usize,
    polygons: &Polygons,
    warnings: &mut Vec<String>,
) -> Result<Vec<usize>, ReadError> {
    let home = &files[place_of(files, home)];
    let with_faces = || files.iter().filter(|file| file.summary.triangles > 0);
    let different: Vec<&File> =
        with_faces().filter(|file| file.summary.fingerprint != home.summary.fingerprint).collect();
    let Some(first) = different.first() else { return Ok(Vec::new()) };
    warnings.push(format!(
        "{}: the faces differ from those of {}, which are used; another triangulation does no \
         harm, but another vertex order makes the result meaningless",
        list(&Vec::from_iter(different.iter().map(|file| file.summary.path))),
        home.summary.path.display()
    ));
    let usual = (polygons, home.frames.first().unwrap_or_else(|| &first.frames[0]));
    let verdicts = in_order(different.par_iter().map(|&file| {
        let own = sources[file.number].read(&[], false)?;
        let is_unchanged = own.vertices == file.summary.vertices && !own.polygons.is_empty();
        Ok((is_unchanged && show_another_order((&own.polygons, &file.frames[0]), usual))
            .then_some(file))
    }))?;
    let mut odd: Vec<&File> = verdicts.into_iter().flatten().collect();

    // The first file is as likely to be the odd one as any other.
    let agree = |a: &File, b: &File| a.summary.fingerprint == b.summary.fingerprint;
    if 2 * odd.len() > with_faces().count() && odd.iter().all(|file| agree(file, odd[0])) {
        let majority = odd[0];
        odd = with_faces().filter(|file| !agree(file, majority)).collect();
    }
    Ok(odd.iter().map(|file| file.number).collect())
}

/// Materials and texture coordinates hold for every pose, but normals only for their own.
fn look(
    sources: &[Source],
    files: &mut [File],
    home: usize,
    reference: &Slot,
) -> Result<Look, ReadError> {
    let corner_order = files[place_of(files, home)].summary.corner_order;
    let own = &mut files[place_of(files, reference.source)];
    if own.summary.corner_order != corner_order {
        return Ok(sources[home].read(&[], true)?.look.in_another_pose());
    }
    let look = std::mem::take(&mut own.look);
    Ok(if reference.frame == 0 { look } else { look.in_another_pose() })
}

impl Source {
    /// Opens the file anew.
    pub(super) fn read(&self, frames: &[usize], look: bool) -> Result<Contents, ReadError> {
        let request = Request { frames, wish: self.wish(), scene: None, look, faces: Faces::Parse };
        self.format.read(&self.path, &request)
    }
}
