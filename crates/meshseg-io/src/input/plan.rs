//! Decides, before any geometry is read, which frames are kept and what each one is.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Input;
use super::listing::Source;
use crate::error::ReadError;
use crate::formats::{Outline, Timing};

/// One frame of the result.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub source: usize,
    /// The frame's number within its file.
    pub frame: usize,
    /// Its number in the input, as in [`Loaded::frame_numbers`](super::Loaded::frame_numbers).
    pub number: Option<usize>,
    pub subject: usize,
    pub is_reference: bool,
    /// None for a pose that was put in front.
    pub moment: Option<Moment>,
}

/// Where a frame is in its animation.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// So many frames after the start of its subject's plain sequence.
    InSequence {
        step: f64,
    },
    InClip {
        clip: usize,
        key: usize,
    },
}

pub(super) struct Plan {
    pub slots: Vec<Slot>,
    pub subject_names: Vec<String>,
}

impl Plan {
    pub fn new(input: &Input, sources: &[Source], outlines: &[Outline]) -> Result<Self, ReadError> {
        let mut plan = Self::of_all_frames(input, sources, outlines);
        let mut rests = plan.take_rest_poses();
        let frames = plan.slots.len();
        plan.slots.iter_mut().zip(0..).for_each(|(slot, number)| slot.number = Some(number));

        let mut kept = vec![input.frames.is_none(); frames];
        if let Some(range) = &input.frames {
            range.select(frames).into_iter().for_each(|frame| kept[frame] = true);
            if !kept.contains(&true) {
                return Err(ReadError::NoFramesSelected { range: range.to_string(), frames });
            }
        }

        let mut references = plan.own_references(outlines);
        let mut front = None;
        if let Some(path) = &input.reference {
            if references.len() > 1 {
                return Err(ReadError::SharedReference {
                    path: path.clone(),
                    subjects: references.len(),
                });
            }
            references.clear();
            let frame = outlines[0].references.first().copied().unwrap_or(0);
            front = Some(Slot {
                source: 0,
                frame,
                number: None,
                subject: 0,
                is_reference: true,
                moment: None,
            });
        }
        references
            .retain(|&frame| rests.iter().all(|rest| rest.subject != plan.slots[frame].subject));
        rests.iter_mut().for_each(|rest| rest.is_reference = front.is_none());
        let repeats_front = |slot: &Slot| {
            front.is_some_and(|front| {
                front.frame == slot.frame
                    && same_file::is_same_file(&sources[0].path, &sources[slot.source].path)
                        .unwrap_or(false)
            })
        };
        let moved: Vec<bool> = plan.slots.par_iter().map(repeats_front).collect();
        rests.retain(|rest| !repeats_front(rest));
        front.iter_mut().for_each(|front| front.number = moved.iter().position(|&moved| moved));

        if let Some(frame) = input.reference_frame {
            let chosen = plan.slots.get(frame).ok_or(ReadError::NoSuchFrame { frame, frames })?;
            references.retain(|&reference| plan.slots[reference].subject != chosen.subject);
            references.push(frame);
            rests.iter_mut().for_each(|rest| rest.is_reference &= rest.subject != chosen.subject);
            front.iter_mut().for_each(|front| front.is_reference = moved[frame]);
        }
        for frame in references {
            plan.slots[frame].is_reference = true;
            kept[frame] = true;
        }

        let mut stays = kept.iter().zip(moved).map(|(&kept, moved)| kept && !moved);
        plan.slots.retain(|_| stays.next() == Some(true));
        if input.frames.as_ref().is_some_and(|range| range.descends()) {
            plan.slots.reverse();
        }
        for rest in rests {
            let first = plan.slots.iter().position(|slot| slot.subject == rest.subject);
            plan.slots.insert(first.unwrap_or(plan.slots.len()), rest);
        }
        plan.slots.splice(..0, front);
        Ok(plan)
    }

    /// Removes the scenes' unanimated poses, and returns those that begin their subject.
    fn take_rest_poses(&mut self) -> Vec<Slot> {
        let mut begun = HashSet::new();
        let mut rests = self.slots.clone();
        rests.retain(|slot| begun.insert(slot.subject) && slot.moment.is_none());
        self.slots.retain(|slot| slot.moment.is_some());
        rests
    }

    /// Every frame of the input's lists. Within a list, equal subject numbers are one subject.
    fn of_all_frames(input: &Input, sources: &[Source], outlines: &[Outline]) -> Self {
        let files = || {
            let numbered = sources.iter().zip(outlines).enumerate();
            numbered.filter_map(|(number, (source, outline))| Some((number, source.list?, outline)))
        };
        // Files without subject numbers belong to the first subject that their list names.
        let mut first_numbers = vec![None; input.subjects.len()];
        for (_, list, outline) in files() {
            first_numbers[list] =
                first_numbers[list].or(outline.subjects.as_ref().map(|numbers| numbers[0]));
        }

        let mut plan = Self { slots: Vec::new(), subject_names: Vec::new() };
        let mut subjects = HashMap::new();
        let mut steps = HashMap::new();
        for (source, list, outline) in files() {
            let mut keys = clip_keys(&outline.timing);
            for frame in 0..outline.frames {
                let number =
                    outline.subjects.as_ref().map(|numbers| numbers[frame]).or(first_numbers[list]);
                let subject = *subjects.entry((list, number)).or_insert_with(|| {
                    plan.subject_names.push(subject_name(&input.subjects[list], number));
                    plan.subject_names.len() - 1
                });
                let mut advance = |length: f64| {
                    let next = steps.entry(subject).or_insert(0.0);
                    Some(Moment::InSequence { step: std::mem::replace(next, *next + length) })
                };
                let moment = match outline.timing {
                    Timing::Steps(length) => advance(length),
                    Timing::Seconds(_) => advance(1.0),
                    Timing::Clips(_) if frame == 0 && outline.timing.has_rest_in_front() => None,
                    Timing::Clips(_) => keys.next(),
                };
                plan.slots.push(Slot {
                    source,
                    frame,
                    number: None,
                    subject,
                    is_reference: false,
                    moment,
                });
            }
        }
        plan
    }

    /// Each subject's first frame, unless the file that it is in marks another.
    fn own_references(&self, outlines: &[Outline]) -> Vec<usize> {
        let mut references: Vec<usize> = Vec::new();
        for (number, slot) in self.slots.iter().enumerate() {
            match references.get_mut(slot.subject) {
                None => references.push(number),
                Some(reference) => {
                    let marked =
                        outlines[slot.source].references.binary_search(&slot.frame).is_ok();
                    if marked && self.slots[*reference].source == slot.source {
                        *reference = number;
                    }
                }
            }
        }
        references
    }
}

fn clip_keys(timing: &Timing) -> impl Iterator<Item = Moment> {
    (timing.clips().iter().enumerate()).flat_map(|(clip, (_, times))| {
        (0..times.len()).map(move |key| Moment::InClip { clip, key })
    })
}

fn subject_name(paths: &[PathBuf], number: Option<i64>) -> String {
    let first: &Path = &paths[0];
    let name = if paths.len() > 1 {
        format!("{}, ...", first.display())
    } else {
        first.display().to_string()
    };
    number.map(|number| format!("{name} (subject {number})")).unwrap_or(name)
}
