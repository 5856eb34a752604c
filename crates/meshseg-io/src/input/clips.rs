//! Groups the kept frames into animations, and gives them their times.

use std::collections::HashMap;

use meshseg_mesh::PoseSet;

use super::plan::{Moment, Slot};
use crate::formats::{Outline, Timing};

/// Frames that play one after another.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Clip {
    /// The animation's name; none for a plain sequence.
    pub name: Option<String>,
    /// Frame numbers in [`Loaded::poses`](super::Loaded::poses), ascending.
    pub frames: Vec<usize>,
    /// Each frame's time in seconds, ascending, where the file or `fps` gives them.
    pub times: Option<Vec<f64>>,
}

/// One clip for each animation in a scene, and one for all other frames of each subject.
pub(super) fn of_slots(slots: &[Slot], outlines: &[Outline], fps: Option<f64>) -> Vec<Clip> {
    let mut clips: Vec<Clip> = Vec::new();
    let mut numbers = HashMap::new();
    for (frame, slot) in slots.iter().enumerate() {
        let timing = &outlines[slot.source].timing;
        let (animation, name, time) = match (slot.moment, timing) {
            (Some(Moment::InClip { clip, key }), Timing::Clips { clips, .. }) => {
                let (name, times) = &clips[clip];
                (Some((slot.source, clip)), Some(name), Some(times[key]))
            }
            (Some(Moment::InSequence { step }), _) => {
                let stored = match timing {
                    Timing::Seconds(times) => Some(times[slot.frame]),
                    _ => None,
                };
                (None, None, fps.map(|fps| step / fps).or(stored))
            }
            _ => continue,
        };
        let number = *numbers.entry((slot.subject, animation)).or_insert_with(|| {
            clips.push(Clip { name: name.cloned(), frames: Vec::new(), times: Some(Vec::new()) });
            clips.len() - 1
        });
        let clip = &mut clips[number];
        clip.frames.push(frame);
        match (&mut clip.times, time) {
            (Some(times), Some(time)) => times.push(time),
            (times, _) => *times = None,
        }
    }
    clips.iter_mut().for_each(|clip| clip.times = clip.times.take().and_then(ascending));
    clips
}

/// Frames taken backwards play forwards in time. Times that go both ways are of no use.
fn ascending(mut times: Vec<f64>) -> Option<Vec<f64>> {
    let (&first, &last) = (times.first()?, times.last()?);
    if first > last {
        times.iter_mut().for_each(|time| *time = first - *time + last);
    }
    (times.iter().all(|time| time.is_finite()) && times.is_sorted_by(|a, b| a < b)).then_some(times)
}

pub(super) fn of_subjects(poses: &PoseSet) -> Vec<Clip> {
    let mut clips =
        vec![Clip { name: None, frames: Vec::new(), times: None }; poses.subjects().len()];
    for (frame, subject) in poses.subject_of_frames().into_iter().enumerate() {
        clips[subject].frames.push(frame);
    }
    clips
}
