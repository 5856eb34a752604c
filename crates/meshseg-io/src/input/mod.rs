//! From paths to a pose set: list the files, plan the frames, read them, and compare the files.

mod agreement;
mod frame_range;
mod listing;
mod natural;
mod plan;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use meshseg_mesh::{Frame, Polygons, PoseSet};
use rayon::prelude::*;

pub use frame_range::{FrameRange, FrameRangeError};

use crate::error::ReadError;
use agreement::Summary;
use listing::Source;
use plan::{Plan, Slot};

/// What to read.
///
/// `reference_frame` and `frames` count the frames of all of `subjects` from 0, in order. They do
/// not count `reference`.
#[derive(Debug, Clone, Default)]
pub struct Input {
    /// One list for each subject: files in order, folders, patterns, or a file with all frames.
    pub subjects: Vec<Vec<PathBuf>>,
    /// A file to put in front as frame 0. If it is also among the input, it is moved there.
    pub reference: Option<PathBuf>,
    /// The frame to make its subject's reference. The order of the frames stays.
    pub reference_frame: Option<usize>,
    /// The frames to keep, besides the references. The others are not parsed.
    pub frames: Option<FrameRange>,
}

/// What was read.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The frames, with the polygons of the first file that has any.
    pub poses: PoseSet,
    /// Every input file, including those whose frames were not selected.
    pub files: Vec<PathBuf>,
    /// Where each frame came from, such as `3.obj` or `a.npz[4]`.
    pub frame_names: Vec<String>,
    /// Where each subject came from.
    pub subject_names: Vec<String>,
    /// Anything odd that did not prevent reading.
    pub warnings: Vec<String>,
}

/// Reads the input, several files at a time on rayon's current pool.
///
/// A single frame and a point cloud both load.
pub fn load(input: &Input) -> Result<Loaded, ReadError> {
    let mut warnings = Vec::new();
    let sources = listing::sources(input, &mut warnings)?;
    let plan = Plan::new(input, &sources)?;
    tracing::debug!(files = sources.len(), frames = plan.slots.len(), "reading");

    let (polygons, frames) = read_frames(&sources, &plan.slots, &mut warnings)?;
    let subjects: Vec<usize> = plan.slots.iter().map(|slot| slot.subject).collect();
    let mut poses = PoseSet::new(polygons, frames)?.with_subjects(&subjects)?;
    for (frame, _) in plan.slots.iter().enumerate().filter(|(_, slot)| slot.is_reference) {
        poses = poses.with_reference(frame)?;
    }
    let subject_names = (poses.subjects().iter())
        .map(|subject| plan.subject_names[subjects[subject.reference]].clone())
        .collect();
    Ok(Loaded {
        poses,
        frame_names: frame_names(&sources, &plan.slots),
        files: sources.into_iter().map(|source| source.path).collect(),
        subject_names,
        warnings,
    })
}

fn read_frames(
    sources: &[Source],
    slots: &[Slot],
    warnings: &mut Vec<String>,
) -> Result<(Polygons, Vec<Frame>), ReadError> {
    let mut order: Vec<usize> = (0..slots.len()).collect();
    order.sort_by_key(|&slot| (slots[slot].source, slots[slot].frame));
    let mut wanted = vec![Vec::new(); sources.len()];
    order.iter().for_each(|&slot| wanted[slots[slot].source].push(slots[slot].frame));

    // Only the earliest polygons are kept; a summary stands in for those of every other file.
    let earliest = Mutex::new((usize::MAX, Polygons::default()));
    let read = |number: usize| {
        let Source { path, format, .. } = &sources[number];
        let contents = format.read(path, &wanted[number])?;
        let summary = Summary::of(path, &contents);
        let mut earliest = earliest.lock().unwrap_or_else(PoisonError::into_inner);
        if number < earliest.0 && !contents.polygons.is_empty() {
            *earliest = (number, contents.polygons);
        }
        Ok((summary, contents.frames))
    };
    // The first file may be the only one with faces, so it is read even if its frames are not kept.
    let needed = (0..sources.len())
        .into_par_iter()
        .filter(|&number| number == 0 || !wanted[number].is_empty());
    let (summaries, frames): (Vec<_>, Vec<_>) = in_order(needed.map(read))?.into_iter().unzip();
    agreement::check(&summaries, warnings)?;

    let mut frames: Vec<(usize, Frame)> =
        order.into_iter().zip(frames.into_iter().flatten()).collect();
    frames.sort_by_key(|&(slot, _)| slot);
    let (_, polygons) = earliest.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((polygons, frames.into_iter().map(|(_, frame)| frame).collect()))
}

/// Collects results so that the error, if any, is the first file's and not the fastest thread's.
fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, ReadError>>,
) -> Result<Vec<T>, ReadError> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// File names where they tell the files apart, and otherwise whole paths.
fn frame_names(sources: &[Source], slots: &[Slot]) -> Vec<String> {
    let paths: HashSet<_> = sources.iter().map(|source| &source.path).collect();
    let names: HashSet<_> = paths.iter().map(|path| path.file_name()).collect();
    let name = |slot: &Slot| {
        let Source { path, format, .. } = &sources[slot.source];
        let name = path.file_name().filter(|_| names.len() == paths.len());
        let name = name.unwrap_or(path.as_os_str()).display();
        if format.holds_many_frames() {
            format!("{name}[{}]", slot.frame)
        } else {
            name.to_string()
        }
    };
    slots.iter().map(name).collect()
}

impl Input {
    /// One subject's files in order, folders, patterns, or a file with all frames.
    pub fn from_paths(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { subjects: vec![paths.into_iter().map(Into::into).collect()], ..Self::default() }
    }
}

impl From<PoseSet> for Loaded {
    /// Poses that come from no file, with their frames and subjects named by number.
    fn from(poses: PoseSet) -> Self {
        let names = |noun: &str, count: usize| (0..count).map(|i| format!("{noun} {i}")).collect();
        Self {
            files: Vec::new(),
            frame_names: names("frame", poses.frames().len()),
            subject_names: names("subject", poses.subjects().len()),
            warnings: Vec::new(),
            poses,
        }
    }
}
