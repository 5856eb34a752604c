use std::collections::HashMap;
use std::hash::Hash;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::labeling::commonest;
use crate::{Bounds, Frame, LabelsPer, MeshError, Polygons};

/// The frames of one individual.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    /// The frame that motion is measured from.
    pub reference: usize,
    /// The subject's other frames, ascending.
    pub poses: Vec<usize>,
}

/// One list of polygons with one or more frames of vertex positions.
///
/// Every frame has the same number of vertices, all finite, and belongs to one subject.
/// Every polygon has at least three corners, all in range. There may be no polygons at all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct PoseSet {
    polygons: Polygons,
    frames: Vec<Frame>,
    subjects: Vec<Subject>,
    /// The box around each subject's reference surface.
    #[serde(skip)]
    bounds: Vec<Bounds>,
}

#[derive(Deserialize)]
struct Unchecked {
    polygons: Polygons,
    frames: Vec<Frame>,
    subjects: Vec<Subject>,
}

impl TryFrom<Unchecked> for PoseSet {
    type Error = MeshError;

    fn try_from(Unchecked { polygons, frames, subjects }: Unchecked) -> Result<Self, MeshError> {
        let poses = Self::new(polygons, frames)?;
        let listed = subjects.iter().flat_map(|own| own.poses.iter().chain([&own.reference]));
        let mut listed: Vec<usize> = listed.copied().collect();
        listed.sort_unstable();
        let sound = listed.into_iter().eq(0..poses.frames.len())
            && subjects.iter().all(|subject| subject.poses.is_sorted());
        sound.then(|| poses.regrouped(subjects)).ok_or(MeshError::Inconsistent("subjects"))
    }
}

impl PoseSet {
    /// A pose set of one subject, whose reference is the first frame.
    pub fn new(polygons: Polygons, frames: Vec<Frame>) -> Result<Self, MeshError> {
        let vertices = frames.first().ok_or(MeshError::NoFrames)?.len();
        let fault = frames.par_iter().enumerate().find_map_first(|(frame, points)| {
            if points.len() != vertices {
                return Some(MeshError::VertexCount {
                    frame,
                    found: points.len(),
                    expected: vertices,
                });
            }
            points.first_not_finite().map(|vertex| MeshError::NotFinite { frame, vertex })
        });
        if let Some(fault) = fault {
            return Err(fault);
        }
        for (face, corners) in polygons.iter().enumerate() {
            if corners.len() < 3 {
                return Err(MeshError::TooFewCorners { face, corners: corners.len() });
            }
            if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= vertices) {
                return Err(MeshError::IndexOutOfRange { face, vertex, vertices });
            }
        }
        let subjects = vec![Subject { reference: 0, poses: (1..frames.len()).collect() }];
        Ok(Self { polygons, frames, subjects: Vec::new(), bounds: Vec::new() }.regrouped(subjects))
    }

    fn regrouped(self, subjects: Vec<Subject>) -> Self {
        let bounds = |(number, subject): (usize, &Subject)| match self.subjects.get(number) {
            Some(earlier) if earlier.reference == subject.reference => self.bounds[number],
            _ => self.frames[subject.reference].surface_bounds(&self.polygons),
        };
        Self { bounds: subjects.iter().enumerate().map(bounds).collect(), subjects, ..self }
    }

    /// Groups the frames by one key each. Subjects are numbered as they first appear, and each
    /// one's first frame is its reference.
    pub fn with_subjects<K: Hash + Eq>(self, keys: &[K]) -> Result<Self, MeshError> {
        if keys.len() != self.frames.len() {
            return Err(MeshError::SubjectCount { found: keys.len(), frames: self.frames.len() });
        }
        let (mut subjects, mut numbers) = (Vec::<Subject>::new(), HashMap::new());
        for (frame, key) in keys.iter().enumerate() {
            let number = *numbers.entry(key).or_insert(subjects.len());
            match subjects.get_mut(number) {
                Some(subject) => subject.poses.push(frame),
                None => subjects.push(Subject { reference: frame, poses: Vec::new() }),
            }
        }
        Ok(self.regrouped(subjects))
    }

    /// The same frames and subjects with other faces.
    pub fn with_polygons(self, polygons: Polygons) -> Result<Self, MeshError> {
        let plain = Self::new(polygons, self.frames)?;
        Ok(plain.regrouped(self.subjects))
    }

    /// Puts a frame in front of all others, as the first subject's reference.
    pub fn with_new_reference(mut self, frame: Frame) -> Result<Self, MeshError> {
        let keys = [vec![0], self.subject_of_frames()].concat();
        let references = Vec::from_iter(self.subjects.iter().skip(1).map(|own| own.reference + 1));
        self.frames.insert(0, frame);
        let poses = Self::new(self.polygons, self.frames)?.with_subjects(&keys)?;
        references.into_iter().try_fold(poses, Self::with_reference)
    }

    /// Makes `frame` the reference of its subject. The frames keep their order.
    pub fn with_reference(self, frame: usize) -> Result<Self, MeshError> {
        if frame >= self.frames.len() {
            return Err(MeshError::NoSuchFrame { frame, frames: self.frames.len() });
        }
        let mut subjects = self.subjects.clone();
        for subject in &mut subjects {
            if let Ok(place) = subject.poses.binary_search(&frame) {
                std::mem::swap(&mut subject.poses[place], &mut subject.reference);
                subject.poses.sort_unstable();
            }
        }
        Ok(self.regrouped(subjects))
    }

    /// Drops each pose whose frame number `keep` rejects. References always stay.
    pub fn retain_poses(mut self, keep: impl Fn(usize) -> bool) -> Self {
        let mut kept: Vec<bool> = (0..self.frames.len()).map(keep).collect();
        self.subjects.iter().for_each(|subject| kept[subject.reference] = true);
        let old_numbers: Vec<usize> = (0..kept.len()).filter(|&frame| kept[frame]).collect();
        let renumber = |frame: usize| old_numbers.partition_point(|&old| old < frame);
        for subject in &mut self.subjects {
            subject.reference = renumber(subject.reference);
            subject.poses.retain(|&frame| kept[frame]);
            subject.poses.iter_mut().for_each(|frame| *frame = renumber(*frame));
        }
        let mut kept = kept.into_iter();
        self.frames.retain(|_| kept.next() == Some(true));
        self
    }

    /// The polygons that all frames share.
    pub fn polygons(&self) -> &Polygons {
        &self.polygons
    }

    /// All frames, references included.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The subjects; there is at least one.
    pub fn subjects(&self) -> &[Subject] {
        &self.subjects
    }

    /// Each frame's subject number.
    pub fn subject_of_frames(&self) -> Vec<usize> {
        let mut numbers = vec![0; self.frames.len()];
        for (number, subject) in self.subjects.iter().enumerate() {
            numbers[subject.reference] = number;
            subject.poses.iter().for_each(|&frame| numbers[frame] = number);
        }
        numbers
    }

    /// The reference frame of a subject.
    pub fn reference(&self, subject: usize) -> &Frame {
        &self.frames[self.subjects[subject].reference]
    }

    /// The box around a subject's reference surface.
    pub fn bounds(&self, subject: usize) -> Bounds {
        self.bounds[subject]
    }

    /// The diagonal of that box. Errors are shares of it.
    pub fn diagonal(&self, subject: usize) -> f64 {
        self.bounds[subject].diagonal()
    }

    /// The number of polygons.
    pub fn face_count(&self) -> usize {
        self.polygons.len()
    }

    /// The number of vertices in each frame.
    pub fn vertex_count(&self) -> usize {
        self.frames[0].len()
    }

    /// The number of frames that are not references.
    pub fn pose_count(&self) -> usize {
        self.frames.len() - self.subjects.len()
    }

    /// Each face's area in the references, scaled to a mean of 1 and never quite 0.
    pub fn area_weights(&self) -> Vec<f64> {
        const LEAST: f64 = 1e-18;
        let mut weights = vec![0.0; self.face_count()];
        for subject in 0..self.subjects.len() {
            let area = |corners| self.reference(subject).area_normal(corners).length();
            let areas: Vec<f64> = self.polygons.iter().map(area).collect();
            let mean = areas.iter().sum::<f64>() / areas.len() as f64;
            for (weight, area) in weights.iter_mut().zip(areas) {
                let share = if mean > 0.0 { (area / mean).max(LEAST) } else { 1.0 };
                *weight += share / self.subjects.len() as f64;
            }
        }
        weights
    }

    /// Checks that `found` things, such as labels, are one for each face.
    pub fn check_one_per_face(&self, what: &'static str, found: usize) -> Result<(), MeshError> {
        check_count(what, found, "faces", self.face_count())
    }

    /// Each face's label, from one label for each face or for each vertex. `per` says which, and
    /// is needed only if their count fits both.
    pub fn face_labels(
        &self,
        labels: &[i64],
        per: Option<LabelsPer>,
    ) -> Result<Vec<i64>, MeshError> {
        let (found, faces, vertices) = (labels.len(), self.face_count(), self.vertex_count());
        match (per, found == faces, found == vertices) {
            (None, true, true) => return Err(MeshError::AmbiguousLabels(found)),
            (None, false, false) => return Err(MeshError::LabelCount { found, faces, vertices }),
            (Some(LabelsPer::Face), ..) | (None, true, false) => {
                return self.check_one_per_face("labels", found).map(|()| labels.to_vec());
            }
            _ => check_count("labels", found, "vertices", vertices)?,
        }
        let mut votes = Vec::new();
        let by_vote = self.polygons.iter().map(|corners| {
            votes.clear();
            votes.extend(corners.iter().map(|&vertex| labels[vertex as usize]));
            commonest(&mut votes).unwrap_or_default()
        });
        Ok(by_vote.collect())
    }

    /// Takes the set apart into its polygons and frames.
    pub fn into_parts(self) -> (Polygons, Vec<Frame>) {
        (self.polygons, self.frames)
    }
}

fn check_count(
    what: &'static str,
    found: usize,
    of: &'static str,
    expected: usize,
) -> Result<(), MeshError> {
    if found == expected { Ok(()) } else { Err(MeshError::Mismatch { what, found, of, expected }) }
}
