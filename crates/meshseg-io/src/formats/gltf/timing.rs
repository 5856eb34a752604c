//! The times at which a clip is sampled.

use crate::error::Fault;
use crate::formats::scene::{check_room, sample_times};

const DEFAULT_FPS: f64 = 30.0;
/// Keys further apart than a tenth of a second outline a curve, and are not frames.
const LONGEST_BAKED_STEP: f32 = 0.101;
const BAKED_STEP_TOLERANCE: f32 = 0.05;

/// What the key times of a clip's channels have in common.
#[derive(Default)]
pub struct Timing {
    /// The earliest and the latest key.
    range: Option<(f32, f32)>,
    densest: Vec<f32>,
}

impl Timing {
    /// Takes in one channel's key times, which ascend.
    pub fn include(&mut self, keys: &[f32]) {
        let (Some(&first), Some(&last)) = (keys.first(), keys.last()) else { return };
        let (start, end) = self.range.unwrap_or((first, last));
        self.range = Some((start.min(first), end.max(last)));
        if keys.len() > self.densest.len() {
            self.densest = keys.to_vec();
        }
    }

    /// The frames' times from 0 to the last key. There may be no more than `most`.
    pub fn frames(&self, fps: Option<f64>, most: usize) -> Result<Vec<f64>, Fault> {
        if fps.is_none() && self.is_baked() {
            let later = self.densest.iter().filter(|&&key| key > 0.0).map(|&key| key.into());
            let times: Vec<f64> = std::iter::once(0.0).chain(later).collect();
            return check_room(times.len() as f64, most).map(|()| times);
        }
        let end = self.range.map_or(0.0, |(_, end)| f64::from(end).max(0.0));
        sample_times(end, fps.unwrap_or(DEFAULT_FPS), most)
    }

    /// Whether one channel spans the clip in short, even steps. The last step may be shorter.
    fn is_baked(&self) -> bool {
        let keys = &self.densest[..];
        let [first, second, ..] = *keys else { return false };
        let step = second - first;
        let excess = |pair: &[f32]| (pair[1] - pair[0]) / step - 1.0;
        let (even, last) = (&keys[..keys.len() - 1], &keys[keys.len() - 2..]);
        self.range == Some((first, last[1]))
            && step <= LONGEST_BAKED_STEP
            && even.windows(2).all(|pair| excess(pair).abs() <= BAKED_STEP_TOLERANCE)
            && last[0] < last[1]
            && excess(last) <= BAKED_STEP_TOLERANCE
    }
}
