//! Writing a rig. Its files appear together, when all are complete, and never over an input.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use glam::{DAffine3, DMat3, DVec3};
use meshseg_io::{
    Animation, Clip, Loaded, NpzWriter, Shading, SkinnedMesh, Staged, check_memory, write_glb,
};
use serde::{Deserialize, Serialize};

use super::{RigOptions, Rigged};
use crate::report::is_our_page;
use crate::{Error, FORMAT_VERSION, Influences, SaveOptions, Seconds};

/// The most bones whose weights are also saved as one full matrix.
const MOST_DENSE: usize = 256;

/// The axis that points up in the input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the axes")]
pub enum UpAxis {
    X,
    /// As in glTF, so nothing turns.
    #[default]
    Y,
    Z,
}

/// How the input's coordinates become glTF's: metres, with Y up.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ExportOptions {
    /// Multiplies all lengths: 0.01 for an input in centimetres.
    pub scale: f64,
    /// The input's up axis.
    pub up: UpAxis,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { scale: 1.0, up: UpAxis::Y }
    }
}

impl ExportOptions {
    /// Checks, ahead of any long work, that these options are sound and a rig can go to `file`.
    pub fn check(&self, input: &Loaded, file: &Path) -> Result<(), Error> {
        if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
            return Err(Error::Usage(format!("{}: the name must end in .glb", file.display())));
        }
        if !(self.scale > 0.0 && self.scale.is_finite()) {
            return Err(Error::Usage(format!(
                "the scale is {}, but it must be above 0",
                self.scale
            )));
        }
        Ok(paths(file).iter().try_for_each(|path| Staged::new(&input.files).check(path))?)
    }

    fn upright(&self) -> DMat3 {
        match self.up {
            UpAxis::X => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
            UpAxis::Y => DMat3::IDENTITY,
            UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }
}

/// The `.glb`, and the arrays and the page that go beside it.
fn paths(file: &Path) -> [PathBuf; 3] {
    [file.into(), file.with_extension("rig.npz"), file.with_extension("rig.html")]
}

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
    pub meets_target: Option<bool>,
    pub worst_frame: WorstFrame,
    pub frame_errors: Vec<f64>,
    pub frame_numbers: Vec<Option<usize>>,
    pub parents: Vec<i32>,
    pub names: Vec<String>,
    pub clips: Vec<String>,
    pub seconds: Seconds,
    pub command: Option<String>,
    pub settings: RigOptions,
    pub warnings: Vec<String>,
}

/// What [`Rigged::save`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SavedRig {
    /// The files.
    pub files: Vec<PathBuf>,
    /// The rig in figures.
    pub summary: RigSummary,
}

pub(super) fn rows(map: &DAffine3) -> [[f64; 4]; 3] {
    let columns = map.to_cols_array_2d();
    [0, 1, 2].map(|row| columns.map(|column| column[row]))
}

impl Rigged {
    /// The input's clips, as far as they are this subject's.
    pub(crate) fn animations<'a>(&'a self, input: &'a Loaded) -> Vec<Animation<'a>> {
        let key = |frame: &usize| {
            self.rig.frames.binary_search(frame).ok().map(|key| &self.rig.transforms[key][..])
        };
        let animation = |clip: &'a Clip| {
            let keys = clip.frames.iter().zip(clip.key_times());
            let (times, keys): (Vec<f64>, Vec<_>) =
                keys.filter_map(|(frame, time)| Some((time, key(frame)?))).unzip();
            let name = clip.name.as_deref().unwrap_or("sequence");
            (!keys.is_empty()).then_some(Animation { name, times, keys })
        };
        input.clips.iter().filter_map(animation).collect()
    }

    /// Each bone's parent, or -1.
    pub fn parents(&self) -> Vec<i32> {
        self.rig.parents.iter().map(|parent| parent.map_or(-1, |bone| bone as i32)).collect()
    }

    /// Every bone's weight at each vertex, end to end.
    pub fn dense_weights(&self) -> Result<Vec<f32>, Error> {
        let bones = self.rig.parents.len();
        check_memory((4 * bones * self.rig.influences.len()) as u64)?;
        let mut weights = vec![0.0; bones * self.rig.influences.len()];
        for (row, influences) in weights.chunks_mut(bones).zip(&self.rig.influences) {
            influences.iter().for_each(|(bone, weight)| row[bone] = weight as f32);
        }
        Ok(weights)
    }

    /// Each vertex's bones and their weights, strongest first, in as many places as it may have influences.
    pub fn sparse_weights(&self) -> (Vec<i32>, Vec<f32>) {
        let pairs = |own: &Influences| own.bones.map(i32::from).into_iter().zip(own.weights);
        self.rig.influences.iter().flat_map(|own| pairs(own).take(self.options.influences)).unzip()
    }

    /// Each bone's motion in each frame as three rows of four, end to end.
    pub fn transform_rows(&self) -> Vec<f64> {
        self.rig.transforms.iter().flatten().flat_map(rows).flatten().collect()
    }

    /// Each frame's number in the input, or -1 for a pose that was put in front and has none.
    pub fn frame_numbers(&self, input: &Loaded) -> Vec<i32> {
        let number = |&frame: &usize| input.frame_numbers[frame].map_or(-1, |number| number as i32);
        self.rig.frames.iter().map(number).collect()
    }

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
            (true, false) => "allow more bones (--bones), or let them scale (--stretch)",
            (true, true) => "allow more bones (--bones) or weights (--influences)",
            (false, false) => "let bones scale (--stretch), or allow more weights (--influences)",
            (false, true) => "allow more weights (--influences) or a larger error",
        };
        Some(format!("{fault}; {remedy}"))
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
            meets_target,
            worst_frame: WorstFrame {
                frame: input.frame_numbers[frame],
                name: input.frame_names[frame].clone(),
                rms_error,
            },
            frame_errors: rig.frame_errors.clone(),
            frame_numbers: rig.frames.iter().map(|&frame| input.frame_numbers[frame]).collect(),
            parents: self.parents(),
            names: self.names(input),
            clips: self.animations(input).iter().map(|animation| animation.name.into()).collect(),
            seconds: Seconds { solve: self.seconds, ..Seconds::default() },
            command: None,
            settings: RigOptions { labels: None, ..self.options.clone() },
            warnings: input.warnings.iter().cloned().chain(self.warning(meets_target)).collect(),
        }
    }

    /// Writes the rig as binary glTF to `file`, with `.rig.npz` and `.rig.html` beside it. `input`
    /// is what was rigged.
    pub fn save(
        &self,
        input: &Loaded,
        file: &Path,
        export: &ExportOptions,
        options: &SaveOptions,
    ) -> Result<SavedRig, Error> {
        let start = Instant::now();
        export.check(input, file)?;
        let mut summary = RigSummary { command: options.command.clone(), ..self.summary(input) };
        summary.seconds.read = options.read_seconds;

        let ([glb, arrays, page], mut staged) = (paths(file), Staged::new(&input.files));
        let stage_rig = || -> Result<(), Error> {
            staged.write(&glb, |out| self.write_glb(out, input, &summary.names, export))?;
            let is_dense = summary.bones <= MOST_DENSE;
            let weights = is_dense.then(|| self.dense_weights()).transpose()?;
            let write =
                |out: &mut _| self.write_arrays(out, input, &summary.names, weights.as_deref());
            Ok(staged.write(&arrays, write)?)
        };
        let report = || (!options.no_report).then(|| self.report_html(input, &summary));
        let (written, report) = rayon::join(stage_rig, report);
        written?;
        let mut files = vec![glb, arrays];
        if let Some(report) = report {
            staged.write(&page, |out| out.write_all(report.as_bytes()))?;
            files.push(page.clone());
        }
        let mut commit = staged.lock()?;
        if options.no_report && is_our_page(&page) {
            // It shows the rig that is being replaced.
            commit.remove(&page);
        }
        commit.finish()?;
        summary.seconds.write = start.elapsed().as_secs_f64();
        Ok(SavedRig { files, summary })
    }

    fn write_glb(
        &self,
        out: impl Write,
        input: &Loaded,
        names: &[String],
        export: &ExportOptions,
    ) -> io::Result<()> {
        // The normals that were read are those of the first subject.
        let others =
            (self.subject > 0).then(|| Shading { uvs: input.shading.uvs.clone(), normals: None });
        let mesh = SkinnedMesh {
            rest: input.poses.reference(self.subject),
            polygons: input.poses.polygons(),
            shading: others.as_ref().unwrap_or(&input.shading),
            sources: &input.files,
            welds: self.welds.as_deref(),
            influences: self
                .rig
                .influences
                .iter()
                .map(|vertex| (vertex.bones, vertex.weights))
                .collect(),
            parents: &self.rig.parents,
            pivots: &self.rig.pivots,
            axes: &self.rig.axes,
            names,
            bones_scale: self.options.stretch,
            joints_translate: !self.options.rotation_only,
            animations: self.animations(input),
            upright: export.upright(),
            scale: export.scale,
        };
        write_glb(out, &mesh)
    }

    fn write_arrays(
        &self,
        out: impl Write + Seek,
        input: &Loaded,
        names: &[String],
        weights: Option<&[f32]>,
    ) -> io::Result<()> {
        let (bones, frames) = (self.rig.parents.len(), self.rig.frames.len());
        let mut npz = NpzWriter::new(out);
        if let Some(weights) = weights {
            npz.add("weights", &[self.rig.influences.len(), bones], weights)?;
        }
        let (joints, joint_weights) = self.sparse_weights();
        let shape = [self.rig.influences.len(), self.options.influences];
        npz.add("joints", &shape, &joints)?;
        npz.add("joint_weights", &shape, &joint_weights)?;
        npz.add_texts("names", names)?;
        npz.add("parents", &[bones], &self.parents())?;
        npz.add(
            "pivots",
            &[bones, 3],
            &Vec::from_iter(self.rig.pivots.iter().flat_map(DVec3::to_array)),
        )?;
        npz.add("transforms", &[frames, bones, 3, 4], &self.transform_rows())?;
        npz.add("frames", &[frames], &self.frame_numbers(input))?;
        npz.finish()
    }
}
