//! The poses to learn from and the poses to predict.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use meshseg::{Input, Labeling, LabelsPer, PoseSet};
use meshseg_synth::FigureSpec;

use super::skeleton::Skeleton;

/// Frames this close at every vertex, as a share of the diagonal, are the same pose.
const SAME_POSE: f64 = 1e-4;

pub struct Case {
    pub name: String,
    pub train: PoseSet,
    /// The training poses, with any that were held out of the same subjects.
    pub all: PoseSet,
    pub test: PoseSet,
    pub truth: Option<Labeling>,
    pub skeleton: Option<Skeleton>,
    /// The frames of `test` that repeat no earlier one, as those of a looping animation do.
    pub distinct_poses: Vec<usize>,
}

/// The true parts and skeleton, where they are known.
type Known = (Option<Labeling>, Option<Skeleton>);

impl Case {
    fn new(name: String, train: PoseSet, test: PoseSet, (truth, skeleton): Known) -> Result<Self> {
        meshseg::ddcrp::check_poses(&train).with_context(|| name.clone())?;
        ensure!(test.pose_count() > 0, "{name} has no pose to hold out; that takes four frames");
        ensure!(train.polygons() == test.polygons(), "{name}: the two sets have different faces");
        Ok(Self {
            name,
            distinct_poses: distinct_poses(&test),
            all: train.clone(),
            train,
            test,
            truth,
            skeleton,
        })
    }

    /// Whether the poses to learn from and to predict are all of one body.
    pub fn has_one_subject(&self) -> bool {
        [&self.train, &self.test].iter().all(|poses| poses.subjects().len() == 1)
            && self.train.reference(0) == self.test.reference(0)
    }

    fn split(name: String, poses: PoseSet, truth: Known) -> Result<Self> {
        let every_third =
            poses.subjects().iter().flat_map(|own| own.poses.iter().skip(2).step_by(3));
        let held_out: Vec<usize> = every_third.copied().collect();
        let train = poses.clone().retain_poses(|frame| !held_out.contains(&frame));
        let test = poses.clone().retain_poses(|frame| held_out.contains(&frame));
        Ok(Self { all: poses, ..Self::new(name, train, test, truth)? })
    }

    /// Holds out each subject's frames 3, 6, 9 and so on.
    pub fn holding_out(path: &Path) -> Result<Self> {
        let (name, poses, truth) = read(path)?;
        Self::split(name, poses, truth)
    }

    /// The paper's protocol: learn on some subjects, and test on others.
    pub fn across(train: &Path, test: &Path) -> Result<Self> {
        let ((train_name, train, truth), (test_name, test, _)) = (read(train)?, read(test)?);
        Self::new(format!("{train_name}-{test_name}"), train, test, truth)
    }

    /// Unrelated poses, a noisy animation, and the paper's protocol.
    pub fn generated() -> Result<Vec<Self>> {
        let spec = FigureSpec { faces: 8000, poses: 24, ..FigureSpec::default() };
        let split = |name: &str, spec: FigureSpec| {
            let figure = spec.generate();
            let skeleton = Skeleton::of(&figure);
            Self::split(name.into(), figure.poses, (Some(figure.labels), Some(skeleton)))
        };
        let known = FigureSpec { subjects: 2, poses: 12, ..spec }.generate();
        // Every figure's first subject has the same build, so the test leaves out its poses.
        let others = FigureSpec { subjects: 5, poses: 4, seed: 1, ..spec }.generate().poses;
        let subject_of = others.subject_of_frames();
        let others = others.retain_poses(|frame| subject_of[frame] > 0);
        Ok(vec![
            split("dog", spec.clone())?,
            split("noisy_stride", FigureSpec { animated: true, noise: 1e-3, ..spec })?,
            Self::new("other_dogs".into(), known.poses, others, (Some(known.labels), None))?,
        ])
    }
}

/// A set's name, its poses and what is known of it.
fn read(path: &Path) -> Result<(String, PoseSet, Known)> {
    let poses = meshseg::load(&Input::from_paths([path]))?.poses;
    let is_archive = path.is_file() && path.extension().is_some_and(|ending| ending == "npz");
    let labels = if is_archive { meshseg::io::read_npz_labels(path, "true_labels")? } else { None };
    let truth = labels.map(|labels| poses.face_labels(&labels, Some(LabelsPer::Face))).transpose();
    let truth = truth.with_context(|| format!("true_labels in {}", path.display()))?;
    let name = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into();
    let skeleton = truth.as_ref().map(|labels| Skeleton::read(path, labels)).transpose()?;
    Ok((name, poses, (truth.as_deref().map(Labeling::from_labels), skeleton.flatten())))
}

fn distinct_poses(poses: &PoseSet) -> Vec<usize> {
    let points = |frame: usize| poses.frames()[frame].points();
    let mut distinct = Vec::new();
    for (number, subject) in poses.subjects().iter().enumerate() {
        let near = SAME_POSE * poses.diagonal(number);
        let same = |a, b| points(a).zip(points(b)).all(|(a, b)| a.distance(b) <= near);
        let mut seen = vec![subject.reference];
        for &frame in &subject.poses {
            if !seen.iter().any(|&earlier| same(earlier, frame)) {
                seen.push(frame);
            }
        }
        distinct.extend(&seen[1..]);
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_third_frame_is_held_out_and_repeats_count_once() -> Result<()> {
        let figure = FigureSpec { faces: 200, poses: 5, ..FigureSpec::default() }.generate();
        let (polygons, once) = figure.poses.into_parts();
        let twice = PoseSet::new(polygons, [once.clone(), once.clone()].concat())?;
        let case = Case::split("loop".into(), twice, (None, None))?;
        assert_eq!(case.test.frames(), [0, 3, 0, 3].map(|frame| once[frame].clone()));
        assert_eq!(case.train.pose_count(), 8);
        assert_eq!(case.distinct_poses, [1]);
        Ok(())
    }
}
