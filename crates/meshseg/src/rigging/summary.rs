//! A rig in figures.

use meshseg_io::Loaded;
use serde::Serialize;

use super::{Keep, RigOptions, Rigged};
use crate::{FORMAT_VERSION, Misses, Seconds};

/// The frame that a rig fits worst.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WorstFrame {
    /// Its number in the input, as in [`Loaded::frame_numbers`].
    pub frame: Option<usize>,
    /// Where it came from.
    pub name: String,
    /// Its error.
    pub rms_error: f64,
}

/// A rig in figures. Errors are percentages of the reference's diagonal.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes them, as the fields of `rig --json`")]
pub struct RigSummary {
    pub format_version: u32,
    pub bones: usize,
    pub vertices: usize,
    pub frames: usize,
    pub subject: usize,
    pub rms_error: f64,
    pub max_error: f64,
    pub rms_distance: f64,
    pub max_distance: f64,
    pub normal_error: f64,
    pub before: Option<Misses>,
    pub meets_target: Option<bool>,
    pub worst_frame: WorstFrame,
    pub frame_errors: Vec<f64>,
    pub frame_numbers: Vec<Option<usize>>,
    pub frame_names: Vec<String>,
    pub parents: Vec<i32>,
    pub names: Vec<String>,
    pub clips: Vec<String>,
    pub seconds: Seconds,
    pub command: Option<String>,
    pub settings: RigOptions,
    pub warnings: Vec<String>,
}

impl Rigged {
    fn warning(&self, meets_target: Option<bool>) -> Option<String> {
        /// An error, in percent, that anyone would see.
        const POOR_FIT: f64 = 2.0;
        let RigOptions { bones, stretch, .. } = self.options;
        let fault = match meets_target {
            Some(false) => "the error target is not met, and this is the closest rig found",
            None if self.rig.rms_error > POOR_FIT => "the rig fits poorly",
            _ => return None,
        };
        let remedy = match (bones == Some(self.rig.parents.len()), stretch) {
            _ if self.options.keep == Some(Keep::Weights) => {
                "these weights cannot follow this motion, so leave out --keep weights"
            }
            _ if self.given.is_some() => {
                "add bones (--helpers), allow more weights (--influences), or lock less"
            }
            (true, false) => "allow more bones (--bones), or let them scale (--stretch)",
            (true, true) => "allow more bones (--bones) or weights (--influences)",
            (false, false) => "let bones scale (--stretch), or allow more weights (--influences)",
            (false, true) => "allow more weights (--influences) or a larger error",
        };
        Some(format!("{fault}; {remedy}"))
    }

    /// Whether the skeleton's animation is the input's does not matter to a new clip.
    fn doubts(&self, input: &Loaded) -> Vec<String> {
        let is_new_clip = self.options.keep == Some(Keep::Weights) && self.options.lock.is_empty();
        let bound = input.skeleton.iter().filter(|_| !is_new_clip);
        bound
            .flat_map(|own| {
                own.doubts.iter().map(|doubt| format!("{}: {doubt}", own.path.display()))
            })
            .collect()
    }

    /// The rig in figures. `input` is what was rigged.
    pub fn summary(&self, input: &Loaded) -> RigSummary {
        let (rig, worst) = (&self.rig, self.rig.worst_frame());
        let (frame, rms_error) = (rig.frames[worst], rig.frame_errors[worst]);
        let diagonal = input.poses.diagonal(self.subject);
        let target = self.options.target(diagonal);
        let meets_target = target.map(|target| target.excess(rig.rms_error, rig.max_error) <= 1.0);
        RigSummary {
            format_version: FORMAT_VERSION,
            bones: rig.parents.len(),
            vertices: rig.influences.len(),
            frames: rig.frames.len(),
            subject: self.subject,
            rms_error: rig.rms_error,
            max_error: rig.max_error,
            rms_distance: rig.rms_error * diagonal / 100.0,
            max_distance: rig.max_error * diagonal / 100.0,
            normal_error: rig.normal_error,
            before: rig.before,
            meets_target,
            worst_frame: WorstFrame {
                frame: input.frame_numbers[frame],
                name: input.frame_names[frame].clone(),
                rms_error,
            },
            frame_errors: rig.frame_errors.clone(),
            frame_numbers: rig.frames.iter().map(|&frame| input.frame_numbers[frame]).collect(),
            frame_names: rig.frames.iter().map(|&frame| input.frame_names[frame].clone()).collect(),
            parents: self.parents(),
            names: self.names(input),
            clips: self.clips(input).iter().map(|clip| clip.name.into()).collect(),
            seconds: Seconds { solve: self.seconds, ..Seconds::default() },
            command: None,
            settings: RigOptions { labels: None, ..self.options.clone() },
            warnings: input
                .warnings
                .iter()
                .cloned()
                .chain(self.doubts(input))
                .chain(self.warning(meets_target))
                .collect(),
        }
    }
}
