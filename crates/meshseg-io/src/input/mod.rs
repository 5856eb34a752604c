//! From paths to a pose set: list the files, plan the frames, read them, and compare the files.

mod agreement;
mod clips;
mod frame_range;
mod listing;
mod natural;
mod options;
mod plan;
mod reading;
mod suspects;

use std::collections::HashSet;
use std::path::PathBuf;

use meshseg_mesh::PoseSet;
use rayon::prelude::*;

pub use clips::Clip;
pub use frame_range::{FrameRange, FrameRangeError};
pub use suspects::{Evidence, check_suspects};

use crate::error::ReadError;
use crate::formats::{Outline, Selection, Shading};
use listing::Source;
use plan::{Plan, Slot};

/// What to read.
///
/// `reference_frame` and `frames` count the frames of all of `subjects` from 0, in order. They do
/// not count `reference`, nor a glTF's unanimated pose.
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
    /// Which objects and animations to take. Its `fps` also times a plain sequence or a cache.
    pub selection: Selection,
    /// Whether to skip [`check_suspects`].
    pub trust_input: bool,
}

/// What was read.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Loaded {
    /// The frames, with the polygons of the first file that has any.
    pub poses: PoseSet,
    /// Every input file, including those whose frames were not selected.
    pub files: Vec<PathBuf>,
    /// Where each frame came from, such as `3.obj` or `a.npz[4]`.
    pub frame_names: Vec<String>,
    /// Where each subject came from.
    pub subject_names: Vec<String>,
    /// The names of the objects taken, in formats that have them.
    pub objects: Vec<String>,
    /// The texture coordinates and normals of the first subject's reference.
    pub shading: Shading,
    /// Every frame is in exactly one clip, except the poses that were put in front.
    pub clips: Vec<Clip>,
    /// Anything odd that did not prevent reading.
    pub warnings: Vec<String>,
    /// For [`check_suspects`].
    #[serde(skip)]
    pub evidence: Evidence,
}

/// Reads the input, several files at a time on rayon's current pool.
///
/// A single frame loads, also if it is a point cloud.
pub fn load(input: &Input) -> Result<Loaded, ReadError> {
    let mut warnings = Vec::new();
    let sources = listing::sources(input, &mut warnings)?;
    options::check_fps(&input.selection)?;
    let outline = |source: &Source| source.format.outline(&source.path, &source.selection);
    let outlines = in_order(sources.par_iter().map(outline))?;
    options::check_timing(&sources, &outlines)?;
    let plan = Plan::new(input, &sources, &outlines)?;
    tracing::debug!(files = sources.len(), frames = plan.slots.len(), "reading");

    let reading::Mesh { polygons, frames, shading, objects, evidence, companions } =
        reading::read(&sources, &plan.slots, &mut warnings)?;
    options::check_objects(&sources, &objects)?;
    let subjects: Vec<usize> = plan.slots.iter().map(|slot| slot.subject).collect();
    let mut poses = PoseSet::new(polygons, frames)?.with_subjects(&subjects)?;
    let firsts: HashSet<usize> = poses.subjects().iter().map(|subject| subject.reference).collect();
    for (frame, slot) in plan.slots.iter().enumerate() {
        if slot.is_reference && !firsts.contains(&frame) {
            poses = poses.with_reference(frame)?;
        }
    }
    let subject_names = (poses.subjects().iter())
        .map(|subject| plan.subject_names[subjects[subject.reference]].clone())
        .collect();
    let loaded = Loaded {
        poses,
        frame_names: frame_names(&sources, &outlines, &plan.slots),
        clips: clips::of_slots(&plan.slots, &outlines, input.selection.fps),
        objects,
        shading,
        files: sources.into_iter().map(|source| source.path).chain(companions).collect(),
        subject_names,
        warnings,
        evidence,
    };
    if !input.trust_input {
        check_suspects(&loaded)?;
    }
    Ok(loaded)
}

/// Collects results so that the error, if any, is the first file's and not the fastest thread's.
fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, ReadError>>,
) -> Result<Vec<T>, ReadError> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// File names where they tell the files apart, and otherwise whole paths.
fn frame_names(sources: &[Source], outlines: &[Outline], slots: &[Slot]) -> Vec<String> {
    let paths: HashSet<_> = sources.iter().map(|source| &source.path).collect();
    let names: HashSet<_> = paths.iter().map(|path| path.file_name()).collect();
    let name = |slot: &Slot| {
        let path = &sources[slot.source].path;
        let name = path.file_name().filter(|_| names.len() == paths.len());
        let name = name.unwrap_or(path.as_os_str()).display();
        if outlines[slot.source].frames > 1 {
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
            objects: Vec::new(),
            shading: Shading::default(),
            clips: clips::of_subjects(&poses),
            warnings: Vec::new(),
            evidence: Evidence::default(),
            poses,
        }
    }
}
