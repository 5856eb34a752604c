//! Groups the kept frames into animations, and gives them their times.

use std::collections::HashMap;

use super::plan::{Moment, Slot};
use crate::formats::{Outline, Timing};

/// The rate of a sequence that has no times: Blender's default, so that step i falls on frame i.
const PLAIN_FPS: f64 = 24.0;

/// Frames that play one after another.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Clip {
    /// The animation's name; none for a plain sequence.
    pub name: Option<String>,
    /// Indices into [`Loaded::poses`](super::Loaded::poses), ascending.
    pub frames: Vec<usize>,
    /// Each frame's time in seconds, ascending from 0, where the file or `fps` gives them.
    pub times: Option<Vec<f64>>,
    /// How many frames of the animation each one lies after the first. Frames that were left out,
    /// by a range or by a cache's spacing, count too.
    pub steps: Vec<f64>,
}

impl Clip {
    /// When to play each frame, in seconds: at its time, or else at 24 steps a second.
    pub fn key_times(&self) -> Vec<f64> {
        let plain = || self.steps.iter().map(|step| step / PLAIN_FPS).collect();
        self.times.clone().unwrap_or_else(plain)
    }

    fn empty(name: Option<String>) -> Self {
        Self { name, frames: Vec::new(), times: Some(Vec::new()), steps: Vec::new() }
    }

    fn push(&mut self, frame: usize, step: f64, time: Option<f64>) {
        self.frames.push(frame);
        self.steps.push(step);
        match (&mut self.times, time) {
            (Some(times), Some(time)) => times.push(time),
            (times, _) => *times = None,
        }
    }

    /// Times that go both ways are of no use.
    fn started_at_zero(self) -> Self {
        let times = self.times.map(from_zero).filter(|times| {
            times.iter().all(|time| time.is_finite()) && times.is_sorted_by(|a, b| a < b)
        });
        Self { times, steps: from_zero(self.steps), ..self }
    }
}

/// Frames taken backwards play forwards, and keep their spacing.
fn from_zero(mut values: Vec<f64>) -> Vec<f64> {
    if let (Some(&first), Some(&last)) = (values.first(), values.last()) {
        let since = |value: f64| if first > last { first - value } else { value - first };
        values.iter_mut().for_each(|value| *value = since(*value));
    }
    values
}

/// One clip for each animation in a scene, and one for all other frames of each subject.
pub(super) fn of_slots(slots: &[Slot], outlines: &[Outline], fps: Option<f64>) -> Vec<Clip> {
    let mut clips: Vec<Clip> = Vec::new();
    let mut numbers = HashMap::new();
    for (frame, slot) in slots.iter().enumerate() {
        let timing = &outlines[slot.source].timing;
        let (animation, name, step, time) = match (slot.moment, timing) {
            (Some(Moment::InClip { clip, key }), _) => {
                let (name, times) = &timing.clips()[clip];
                (Some((slot.source, clip)), Some(name), key as f64, Some(times[key]))
            }
            (Some(Moment::InSequence { step }), _) => {
                let stored = match timing {
                    Timing::Seconds(times) => Some(times[slot.frame]),
                    _ => None,
                };
                (None, None, step, fps.map(|fps| step / fps).or(stored))
            }
            _ => continue,
        };
        let number = *numbers.entry((slot.subject, animation)).or_insert_with(|| {
            clips.push(Clip::empty(name.cloned()));
            clips.len() - 1
        });
        clips[number].push(frame, step, time);
    }
    clips.into_iter().map(Clip::started_at_zero).collect()
}

/// One clip for each subject. `subjects` has the subject of each frame, and `kept` ascends.
pub(super) fn of_subjects(subjects: &[usize], kept: &[usize]) -> Vec<Clip> {
    let count = subjects.iter().max().map_or(0, |last| last + 1);
    let (mut clips, mut steps) = (vec![Clip::empty(None); count], vec![0.0; count]);
    for (number, &subject) in subjects.iter().enumerate() {
        if let Ok(frame) = kept.binary_search(&number) {
            clips[subject].push(frame, steps[subject], None);
        }
        steps[subject] += 1.0;
    }
    clips.into_iter().map(Clip::started_at_zero).collect()
}
