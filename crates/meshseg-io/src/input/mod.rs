//! From paths to a pose set: list the files, plan the frames, read them, and compare the files.

mod agreement;
mod clips;
mod frame_range;
mod line_up;
mod listing;
mod locks;
mod names;
mod natural;
mod onto;
mod options;
mod plan;
mod reading;
mod skeleton;
mod suspects;

use std::collections::HashSet;
use std::path::PathBuf;

use meshseg_mesh::PoseSet;
use rayon::prelude::*;

pub use clips::Clip;
pub use frame_range::{FrameRange, FrameRangeError};
pub use names::frame_label;
pub use onto::Onto;
pub use skeleton::Bound;
pub use suspects::{Evidence, check_suspects};

use crate::asset::Look;
use crate::error::ReadError;
use crate::formats::{Outline, Selection};
use listing::Source;
use plan::Plan;

const MOST_OPEN: usize = 4;

/// What to read.
///
/// `reference_frame` and `frames` count the frames of all of `subjects` from 0, in order. They do
/// not count `reference`, nor a scene's unanimated pose.
#[derive(Debug, Clone, Default)]
pub struct Input {
    /// One list for each subject: files in order, folders, patterns, or a file with all frames.
    pub subjects: Vec<Vec<PathBuf>>,
    /// A file to put in front as the reference. If it is also among the input, it is moved there.
    pub reference: Option<PathBuf>,
    /// The frame to make its subject's reference. The order of the frames stays.
    pub reference_frame: Option<usize>,
    /// The frames to keep, besides the references. The others are not parsed.
    pub frames: Option<FrameRange>,
    /// Which objects and animations to take. Its `fps` also times a plain sequence or a cache.
    pub selection: Selection,
    /// A static asset of the same shape, that a rig is to be written onto. It also gives the faces
    /// to frames that have none.
    pub onto: Option<PathBuf>,
    /// A glTF or FBX whose joints a rig is to be solved on. Its bind pose becomes the reference.
    pub skeleton: Option<PathBuf>,
    /// The frame of that file's animation that is the input's first.
    pub offset: i64,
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
    /// Where each frame came from, such as `3.obj`, `a.npz[4]` or `a.glb (unanimated)`.
    pub frame_names: Vec<String>,
    /// Each frame's number in the input, as [`Input::frames`] and [`Input::reference_frame`] count.
    /// A pose that was put in front has none, unless it was moved there from among the input.
    pub frame_numbers: Vec<Option<usize>>,
    /// Where each subject came from.
    pub subject_names: Vec<String>,
    /// The names of the objects taken, in formats that have them.
    pub objects: Vec<String>,
    /// The objects, materials and attributes of the first subject's reference.
    pub look: Look,
    /// The asset that a rig is written onto, in place of that reference.
    pub onto: Option<Onto>,
    /// The skeleton that a rig is solved on.
    pub skeleton: Option<Bound>,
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
    let outline = |(number, source): (usize, &Source)| {
        let outline = source.format.outline(&source.path, source.wish())?;
        // A long sequence of scenes is not kept open.
        Ok(Outline { scene: outline.scene.filter(|_| number < MOST_OPEN), ..outline })
    };
    let outlines = in_order(sources.par_iter().enumerate().map(outline))?;
    options::check_timing(&sources, &outlines)?;
    let plan = Plan::new(input, &sources, &outlines)?;
    tracing::debug!(files = sources.len(), frames = plan.slots.len(), "reading");

    let reading::Mesh { polygons, frames, look, objects, evidence, companions } =
        reading::read(&sources, &outlines, &plan.slots, &mut warnings)?;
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
    let mut loaded = Loaded {
        poses,
        frame_names: names::of_slots(&sources, &outlines, &plan.slots),
        frame_numbers: plan.slots.iter().map(|slot| slot.number).collect(),
        clips: clips::of_slots(&plan.slots, &outlines, input.selection.fps),
        objects,
        look,
        onto: None,
        skeleton: None,
        files: sources.into_iter().map(|source| source.path).chain(companions).collect(),
        subject_names,
        warnings,
        evidence,
    };
    if let Some(path) = &input.skeleton {
        loaded = loaded.with_skeleton(path, input.offset)?;
    }
    if let Some(path) = &input.onto {
        loaded = loaded.with_onto(path)?;
    }
    if !input.trust_input {
        check_suspects(&loaded)?;
    }
    loaded.warnings.extend(suspects::mirror_warning(&loaded));
    Ok(loaded)
}

/// Collects results so that the error, if any, is the first file's and not the fastest thread's.
fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, ReadError>>,
) -> Result<Vec<T>, ReadError> {
    results.collect::<Vec<_>>().into_iter().collect()
}

impl Input {
    /// One subject's files in order, folders, patterns, or a file with all frames.
    pub fn from_paths(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { subjects: vec![paths.into_iter().map(Into::into).collect()], ..Self::default() }
    }
}

impl Loaded {
    /// Poses that come from no file, cut down to the references and the frames in `range`. The
    /// frames keep their order, and are named by the numbers that they had.
    pub fn from_range(poses: PoseSet, range: Option<&FrameRange>) -> Self {
        let subjects = poses.subject_of_frames();
        let all = || (0..subjects.len()).collect();
        let mut kept = range.map_or_else(all, |range| range.select(subjects.len()));
        kept.extend(poses.subjects().iter().map(|subject| subject.reference));
        kept.sort_unstable();
        kept.dedup();
        Self {
            files: Vec::new(),
            frame_names: kept.iter().map(|number| format!("frame {number}")).collect(),
            frame_numbers: kept.iter().copied().map(Some).collect(),
            subject_names: (0..poses.subjects().len()).map(|i| format!("subject {i}")).collect(),
            objects: Vec::new(),
            look: Look::default(),
            onto: None,
            skeleton: None,
            clips: clips::of_subjects(&subjects, &kept),
            warnings: Vec::new(),
            evidence: Evidence::default(),
            poses: poses.retain_poses(|frame| kept.binary_search(&frame).is_ok()),
        }
    }
}

impl From<PoseSet> for Loaded {
    /// Poses that come from no file, with their frames and subjects named by number.
    fn from(poses: PoseSet) -> Self {
        Self::from_range(poses, None)
    }
}
