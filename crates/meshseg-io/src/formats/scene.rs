//! What the formats that hold whole animated scenes have in common.

use meshseg_mesh::{Frame, Polygons};

use super::skeleton::Skeletal;
use crate::asset::Look;
use crate::error::{Fault, quoted};

/// Which of a scene's objects and animations to take.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Patterns with `*` and `?`. An object is taken if one matches any of its names. With none,
    /// every mesh is taken.
    pub objects: Vec<String>,
    /// The names of the animations to sample. With none, all are.
    pub clips: Vec<String>,
    /// How many frames a second to sample, where the file has curves and not frames.
    pub fps: Option<f64>,
}

impl Selection {
    /// Whether to take an object that goes by these names: its own, its path, its ancestors'.
    pub(crate) fn takes_object<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> bool {
        let is_taken = |name: &str| self.objects.iter().any(|pattern| matches(pattern, name));
        self.objects.is_empty() || names.into_iter().any(is_taken)
    }
}

/// Whether a pattern with `*` and `?` matches a name.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern == name || glob::Pattern::new(pattern).is_ok_and(|glob| glob.matches(name))
}

/// A mesh that a scene could give.
pub(super) struct Candidate {
    pub name: String,
    pub is_hidden: bool,
}

impl Selection {
    /// The places of the meshes to take. Hidden ones are taken only by a pattern that matches nothing
    /// else. `matching` says which of them a selection takes.
    pub(super) fn choose(
        &self,
        meshes: &[Candidate],
        matching: impl Fn(&Self) -> Vec<bool>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<usize>, Fault> {
        let names = |only_hidden: bool| {
            let each = meshes.iter().filter(|mesh| mesh.is_hidden || !only_hidden);
            Vec::from_iter(each.map(|mesh| mesh.name.clone()))
        };
        let mut taken =
            Vec::from_iter(meshes.iter().map(|own| self.objects.is_empty() && !own.is_hidden));
        if meshes.is_empty() {
            return Err(Fault::unusable(
                "the scene has no meshes",
                "export it with the meshes included",
            ));
        } else if self.objects.is_empty() && !taken.contains(&true) {
            return Err(Fault::AllHidden(names(true)));
        } else if self.objects.is_empty() && taken.contains(&false) {
            let hidden = quoted(names(true));
            warnings.push(format!(
                "hidden objects were left out, unless --object names them: {hidden}"
            ));
        }
        for pattern in &self.objects {
            let matches = matching(&Self { objects: vec![pattern.clone()], ..Self::default() });
            if !matches.contains(&true) {
                return Err(Fault::NoSuchMesh { pattern: pattern.clone(), names: names(false) });
            }
            let matched = || (0..meshes.len()).filter(|&mesh| matches[mesh]);
            let are_all_hidden = matched().all(|mesh| meshes[mesh].is_hidden);
            matched().for_each(|mesh| taken[mesh] |= are_all_hidden || !meshes[mesh].is_hidden);
        }
        Ok((0..meshes.len()).filter(|&mesh| taken[mesh]).collect())
    }

    /// Those of a file's named clips that are wanted, in the file's order.
    pub(super) fn choose_clips<T>(
        &self,
        mut clips: Vec<(String, T)>,
    ) -> Result<Vec<(String, T)>, Fault> {
        if let Some(name) = self.clips.iter().find(|&name| clips.iter().all(|clip| clip.0 != *name))
        {
            let names = clips.into_iter().map(|clip| clip.0).collect();
            return Err(Fault::NoSuchClip { name: name.clone(), names });
        }
        clips.retain(|(name, _)| self.clips.is_empty() || self.clips.contains(name));
        Ok(clips)
    }
}

/// What a scene is opened for.
#[derive(Clone, Copy)]
pub(crate) struct Wish<'a> {
    pub selection: &'a Selection,
    /// Whether it is its subject's only file. If it has no animation, its morph targets are then its poses.
    pub is_alone: bool,
    /// Whether its skeleton is wanted. Frame 0 is then its bind pose, and it need have no mesh.
    pub is_for_skeleton: bool,
}

/// Everything in a scene but its moving positions.
pub(crate) struct Scenery {
    pub vertices: usize,
    /// Anticlockwise from outside.
    pub polygons: Polygons,
    pub look: Look,
    /// The names of the objects taken, as `--object` takes them.
    pub objects: Vec<String>,
    pub timetable: Timetable,
    pub warnings: Vec<String>,
    /// Other files that the scene was read from.
    pub companions: Vec<std::path::PathBuf>,
}

/// When a scene's frames are.
#[derive(Clone, Default)]
pub(crate) struct Timetable {
    /// Whether frame 0 is an unanimated pose that belongs to no clip.
    pub rest_in_front: bool,
    /// Each clip's name and the times of its frames, in seconds. Their frames follow one another.
    pub clips: Vec<(String, Vec<f64>)>,
    /// Whether each clip is one morph target.
    pub is_of_targets: bool,
    /// The number of frames in all clips up to each one's end.
    ends: Vec<usize>,
}

impl Timetable {
    pub fn after_rest() -> Self {
        Self { rest_in_front: true, ..Self::default() }
    }

    pub fn of_targets(names: impl Iterator<Item = String>) -> Self {
        let mut timetable = Self { is_of_targets: true, ..Self::after_rest() };
        names.for_each(|name| timetable.push(name, vec![0.0]));
        timetable
    }

    pub fn push(&mut self, name: String, times: Vec<f64>) {
        self.ends.push(self.ends.last().unwrap_or(&0) + times.len());
        self.clips.push((name, times));
    }

    pub fn frames(&self) -> usize {
        usize::from(self.rest_in_front) + self.ends.last().unwrap_or(&0)
    }

    /// A frame's clip and time; none for the unanimated pose.
    pub fn moment(&self, frame: usize) -> Option<(usize, f64)> {
        let frame = frame.checked_sub(self.rest_in_front.into())?;
        let clip = self.ends.partition_point(|&end| end <= frame);
        let times = &self.clips[clip].1;
        Some((clip, times[frame + times.len() - self.ends[clip]]))
    }

    /// The fault of an object that has no finite place in a frame.
    pub fn not_finite(&self, object: &str, frame: usize) -> Fault {
        let when = self.moment(frame).map_or("the unanimated pose".into(), |(clip, time)| {
            format!("clip \"{}\" at {time:.3} s", self.clips[clip].0)
        });
        Fault::Invalid(format!("object \"{object}\" has coordinates that are not finite in {when}"))
    }
}

/// Whether several morph targets are all fully on, as Blender makes new ones. That is nobody's pose,
/// so as poses they start from the base.
pub(super) fn are_all_on(mut weights: impl Iterator<Item = f64> + Clone) -> bool {
    weights.clone().count() > 1 && weights.all(|weight| weight == 1.0)
}

/// The times of a clip's frames, from 0 to its `end`. There may be no more than `most`.
pub(super) fn sample_times(end: f64, fps: f64, most: usize) -> Result<Vec<f64>, Fault> {
    /// An end this few frames after a sample takes its place; and so does one that is rounded.
    const SAME_FRAME: f64 = 1e-3;
    const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;
    let fewest = if end > 0.0 { 1.0 } else { 0.0 };
    let before_end = (end * fps * (1.0 - ROUNDING) - SAME_FRAME).ceil().max(fewest);
    check_room(before_end + 1.0, most)?;
    Ok((0..before_end as usize).map(|frame| frame as f64 / fps).chain([end.max(0.0)]).collect())
}

pub(super) fn check_room(frames: f64, most: usize) -> Result<(), Fault> {
    let fault = || format!("it would have {frames:.3e} frames, and the limit leaves {most}");
    if frames <= most as f64 { Ok(()) } else { Err(Fault::unusable(fault(), "give a lower --fps")) }
}

/// Names the clip that a fault is in, which is one of so many.
pub(super) fn blame_clip(name: &str, clips: usize) -> impl Fn(Fault) -> Fault {
    move |fault| {
        fault.within(format!("clip \"{name}\"")).or_else(clips > 1, "pick other clips with --clip")
    }
}

/// An open scene. Opening is cheap; frames are then worked out in any order, on many threads.
pub(crate) trait Scene: Send + Sync {
    fn scenery(&self) -> &Scenery;

    /// One frame in world space.
    fn frame(&self, number: usize) -> Result<Frame, Fault>;

    /// Its nodes, if it was opened for its skeleton and its format has any.
    fn skeletal(&self) -> Option<&dyn Skeletal> {
        None
    }
}
