//! When samples were taken, and the frames that all animated properties make together.

use std::collections::BTreeMap;

use super::archive::Archive;
use super::ogawa::{Fields, damaged};
use super::property::Property;
use crate::error::Fault;
use crate::formats::{MOST_FRAMES, within_limit};

/// The period that marks a plain list of times.
const ACYCLIC: f64 = f64::MAX / 32.0;
/// Times closer than this share of the shortest step differ only by rounding.
const SAME_TIME: f64 = 1e-2;
/// Over all time samplings in use.
const MOST_TIMES: usize = 8 * MOST_FRAMES;

/// Times that repeat with a period. A uniform sampling has one time per period.
pub(super) struct Sampling {
    period: f64,
    times: Vec<f64>,
}

impl Sampling {
    pub fn parse(fields: &mut Fields) -> Result<Self, Fault> {
        let _most_samples = fields.unsigned(4)?;
        let period = fields.double()?;
        let times = (0..fields.unsigned(4)?).map(|_| fields.double()).collect::<Result<_, _>>()?;
        Ok(Self { period, times })
    }

    fn time(&self, sample: usize) -> Option<f64> {
        if self.period == ACYCLIC {
            return self.times.get(sample).copied();
        }
        let cycle = sample.checked_div(self.times.len())?;
        Some(self.times[sample % self.times.len()] + cycle as f64 * self.period)
    }
}

/// A moment in a property's samples: `blend` of the way from `sample` to the next.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moment {
    pub sample: usize,
    pub blend: Option<f64>,
}

pub(super) struct Timeline {
    /// In seconds, ascending.
    pub frames: Vec<f64>,
    sample_times: BTreeMap<usize, Vec<f64>>,
    tolerance: f64,
}

impl Timeline {
    /// A frame wherever an animated property has a sample; a single frame if none is animated.
    pub fn of<'a>(
        archive: &Archive,
        properties: impl Iterator<Item = &'a Property>,
    ) -> Result<Self, Fault> {
        let mut counts = BTreeMap::new();
        for property in properties.filter(|property| property.is_animated()) {
            limit(property.samples, "frames", MOST_FRAMES)?;
            let count = counts.entry(property.sampling).or_insert(0);
            *count = property.samples.max(*count);
        }
        let total = counts.values().fold(0, |total, count| count.saturating_add(total));
        limit(total, "sample times", MOST_TIMES)?;

        let mut sample_times = BTreeMap::new();
        for (sampling, count) in counts {
            let times = ascending_times(archive, sampling, count).ok_or_else(|| {
                damaged(format!("time sampling {sampling} lacks {count} ascending times"))
            })?;
            sample_times.insert(sampling, times);
        }
        let steps = sample_times.values().flat_map(|times| times.windows(2).map(|t| t[1] - t[0]));
        let tolerance = SAME_TIME * steps.fold(f64::MAX, f64::min);

        let mut frames: Vec<f64> = sample_times.values().flatten().copied().collect();
        frames.sort_by(f64::total_cmp);
        frames.dedup_by(|later, earlier| *later - *earlier <= tolerance);
        limit(frames.len(), "frames", MOST_FRAMES)?;
        if frames.is_empty() {
            frames.push(0.0);
        }
        Ok(Self { frames, sample_times, tolerance })
    }

    /// Where a frame falls among the samples of one of the properties that made this timeline.
    /// Before the first sample and after the last, that sample holds.
    pub fn locate(&self, property: &Property, frame: usize) -> Moment {
        if !property.is_animated() {
            return Moment { sample: 0, blend: None };
        }
        let time = self.frames[frame];
        let times = &self.sample_times[&property.sampling][..property.samples];
        let sample = times.partition_point(|&t| t - time <= self.tolerance).saturating_sub(1);
        let elapsed = time - times[sample];
        let next = times.get(sample + 1).filter(|_| elapsed > self.tolerance);
        Moment { sample, blend: next.map(|next| elapsed / (next - times[sample])) }
    }
}

fn ascending_times(archive: &Archive, sampling: usize, count: usize) -> Option<Vec<f64>> {
    let sampling = archive.samplings.get(sampling)?;
    let times: Vec<f64> = (0..count)
        .map(|sample| sampling.time(sample).filter(|time| time.is_finite()))
        .collect::<Option<_>>()?;
    times.is_sorted_by(|a, b| a < b).then_some(times)
}

fn limit(count: usize, what: &'static str, most: usize) -> Result<(), Fault> {
    within_limit(count, what, most)
}
