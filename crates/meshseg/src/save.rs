//! Writing results. Files appear together, when all are complete, and never over an input.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use meshseg_ddcrp::MotionPosterior;
use meshseg_io::{
    Commit, Loaded, NpzWriter, Staged, read_text, write_coloured_ply, write_labels, write_npy,
    write_pose_set,
};
use meshseg_mesh::PoseSet;

use crate::report::is_our_page;
use crate::{Error, Segmentation, Summary};

const LABELS: &str = "labels.seg";
const VERTEX_LABELS: &str = "vertex_labels.seg";
const TRANSFORMS: &str = "transforms.npz";
const PARTS: &str = "parts.ply";
const SAMPLES: &str = "samples.npy";
const REPORT: &str = "report.html";
const PICTURE: &str = "parts.png";
const SUMMARY: &str = "summary.json";

/// The colour of vertices that no face uses.
const UNUSED: [u8; 3] = [128; 3];

/// What [`Segmentation::save`] writes besides the result itself.
#[derive(Debug, Clone, Default)]
pub struct SaveOptions {
    /// The time that reading took, for the summary.
    pub read_seconds: f64,
    /// A command that repeats the run, for the summary.
    pub command: Option<String>,
    /// Leaves out `report.html` and `parts.png`.
    pub no_report: bool,
}

impl SaveOptions {
    /// Checks, ahead of any long work, that results can go into `folder`.
    pub fn check(&self, input: &Loaded, folder: &Path) -> Result<(), Error> {
        let staged = Staged::new(&input.files);
        let names = [LABELS, VERTEX_LABELS, TRANSFORMS, PARTS, SAMPLES, SUMMARY];
        let shown: &[&str] = if self.no_report { &[] } else { &[REPORT, PICTURE] };
        Ok(names.iter().chain(shown).try_for_each(|name| staged.check(&folder.join(name)))?)
    }
}

/// What [`Segmentation::save`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Saved {
    /// The folder that the files are in.
    pub folder: PathBuf,
    /// Their names.
    pub files: Vec<&'static str>,
    /// The content of `summary.json`.
    pub summary: Summary,
}

fn earlier_summary(folder: &Path) -> Option<serde_json::Value> {
    serde_json::from_str(&read_text(&folder.join(SUMMARY)).ok()?).ok()
}

fn holds_finished_result(folder: &Path) -> bool {
    [LABELS, TRANSFORMS, SUMMARY].iter().any(|name| folder.join(name).exists())
        && earlier_summary(folder).is_none_or(|summary| summary["interrupted"] != true)
}

/// Removes the files that only some results have, if they belong to the one being replaced.
fn remove_earlier_extras(commit: &mut Commit, folder: &Path, options: &SaveOptions) {
    if options.no_report && is_our_page(&folder.join(REPORT)) {
        commit.remove(&folder.join(REPORT));
        commit.remove(&folder.join(PICTURE));
    }
    if earlier_summary(folder).is_some_and(|old| old["settings"]["samples"].as_u64() > Some(0)) {
        commit.remove(&folder.join(SAMPLES));
    }
}

impl Segmentation {
    /// Writes the result into `folder`. An interrupted result never replaces a finished one: it
    /// then goes into the subfolder `interrupted`. `input` is what was segmented.
    pub fn save(
        &self,
        input: &Loaded,
        folder: &Path,
        options: &SaveOptions,
    ) -> Result<Saved, Error> {
        let start = Instant::now();
        let mut folder = folder.to_path_buf();
        while self.is_interrupted() && holds_finished_result(&folder) {
            folder.push("interrupted");
        }
        let mut summary = Summary { command: options.command.clone(), ..self.summary(input) };
        summary.seconds.read = options.read_seconds;

        let mut staged = Staged::new(&input.files);
        let (files, shown) = rayon::join(
            || self.stage_result(input, &folder, &mut staged),
            || (!options.no_report).then(|| self.report_and_picture(input, &summary)),
        );
        let mut files = files?;
        if let Some((report, picture)) = shown {
            staged.write(&folder.join(REPORT), |out| out.write_all(report.as_bytes()))?;
            staged.write(&folder.join(PICTURE), |out| out.write_all(&picture))?;
            files.extend([REPORT, PICTURE]);
        }

        summary.seconds.write = start.elapsed().as_secs_f64();
        staged.write(&folder.join(SUMMARY), |out| {
            serde_json::to_writer_pretty(&mut *out, &summary)?;
            writeln!(out)
        })?;
        files.push(SUMMARY);

        let mut commit = staged.lock()?;
        if self.is_interrupted() && holds_finished_result(&folder) {
            // Another run has finished there meanwhile.
            drop(commit);
            return self.save(input, &folder, options);
        }
        remove_earlier_extras(&mut commit, &folder, options);
        commit.finish()?;
        Ok(Saved { folder, files, summary })
    }

    /// Stages the labels, the motions and the coloured mesh, and gives their files' names.
    fn stage_result(
        &self,
        input: &Loaded,
        folder: &Path,
        staged: &mut Staged,
    ) -> Result<Vec<&'static str>, Error> {
        let mut files = Vec::new();
        let mut path = |name: &'static str| {
            files.push(name);
            folder.join(name)
        };
        let (poses, labels) = (&input.poses, self.labeling.labels());
        staged.write(&path(LABELS), |out| {
            write_labels(out, labels.iter().map(|&part| part.into()))
        })?;
        staged.write(&path(VERTEX_LABELS), |out| {
            write_labels(out, self.vertex_labels.iter().map(|&part| part.into()))
        })?;
        staged.write(&path(TRANSFORMS), |out| self.write_transforms(out, poses))?;
        staged.write(&path(PARTS), |out| self.write_parts(out, poses))?;
        if self.options.samples > 0 {
            let samples: Vec<i32> = self
                .samples()
                .iter()
                .flat_map(|sample| sample.labels())
                .map(|&part| part as i32)
                .collect();
            staged.write(&path(SAMPLES), |out| {
                write_npy(out, &[self.samples().len(), labels.len()], &samples)
            })?;
        }
        Ok(files)
    }

    /// One array for each frame and part, end to end.
    pub fn posterior_array<const R: usize, const C: usize>(
        &self,
        value: impl Fn(&MotionPosterior) -> [[f64; C]; R],
    ) -> Vec<f64> {
        let (frames, parts) = (self.motions.frame_count(), self.motions.part_count());
        let mut values = Vec::with_capacity(frames * parts * R * C);
        for frame in 0..frames {
            (0..parts).for_each(|part| {
                values.extend(value(&self.motions.posterior(frame, part)).as_flattened())
            });
        }
        values
    }

    fn write_transforms(&self, out: impl Write + Seek, poses: &PoseSet) -> io::Result<()> {
        let (frames, parts) = (self.motions.frame_count(), self.motions.part_count());
        let mut npz = NpzWriter::new(out);
        npz.add("mean", &[frames, parts, 3, 4], &self.posterior_array(MotionPosterior::mean))?;
        npz.add(
            "precision",
            &[frames, parts, 4, 4],
            &self.posterior_array(MotionPosterior::precision),
        )?;
        npz.add("scale", &[frames, parts, 3, 3], &self.posterior_array(MotionPosterior::scale))?;
        npz.add("dof", &[frames, parts], &self.posterior_array(|posterior| [[posterior.dof()]]))?;
        npz.add("face_error", &[poses.face_count()], self.motions.face_error())?;
        npz.add("face_confidence", &[poses.face_count()], &self.face_confidence)?;
        npz.add("face_noise", &[poses.face_count()], &self.face_noise())?;
        let subjects = poses.subject_of_frames().into_iter();
        let references: Vec<i32> =
            subjects.map(|subject| poses.subjects()[subject].reference as i32).collect();
        npz.add("reference", &[frames], &references)?;
        npz.finish()
    }

    fn write_parts(&self, out: impl Write, poses: &PoseSet) -> io::Result<()> {
        let colour = |part: usize| self.parts.get(part).map_or(UNUSED, |part| part.colour);
        let faces: Vec<_> =
            self.labeling.labels().iter().map(|&part| colour(part as usize)).collect();
        let vertices: Vec<_> =
            self.vertex_labels.iter().map(|&part| colour(part as usize)).collect();
        write_coloured_ply(out, poses.reference(0), poses.polygons(), &faces, &vertices)
    }
}

/// Writes the frames, exactly as they were read, to one `.npz` file.
pub fn convert(input: &Loaded, file: &Path) -> Result<(), Error> {
    let mut staged = Staged::new(&input.files);
    staged.write(file, |out| write_pose_set(out, &input.poses))?;
    Ok(staged.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, segment};

    #[test]
    fn no_report_removes_our_stale_report_and_no_other() {
        let spec = meshseg_synth::FigureSpec { faces: 300, poses: 3, ..Default::default() };
        let input = Loaded::from(spec.generate().poses);
        let found = segment(&input.poses, &Options::default(), &()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let shown = [REPORT, PICTURE].map(|name| folder.path().join(name));
        let present_after = |no_report: bool| {
            let options = SaveOptions { no_report, ..Default::default() };
            found.save(&input, folder.path(), &options).unwrap();
            shown.each_ref().map(|file| file.exists())
        };
        assert_eq!(present_after(false), [true; 2]);
        assert_eq!(present_after(true), [false; 2]);
        shown.iter().for_each(|file| std::fs::write(file, "the user's own").unwrap());
        assert_eq!(present_after(true), [true; 2]);
    }
}
