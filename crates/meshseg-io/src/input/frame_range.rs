use std::fmt;
use std::num::NonZeroIsize;
use std::str::FromStr;

/// A slice of frames, written `START:END:STEP` as in Python.
///
/// ```
/// let range: meshseg_io::FrameRange = "1:-1:2".parse()?;
/// assert_eq!(range.select(7), [1, 3, 5]);
/// # Ok::<(), meshseg_io::FrameRangeError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FrameRange {
    start: Option<isize>,
    end: Option<isize>,
    step: Option<NonZeroIsize>,
}

/// Text that is not a [`FrameRange`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a range of frames; write START:END or START:END:STEP as in Python, \
     such as 0:50 or ::2, with a step other than 0"
)]
pub struct FrameRangeError(String);

impl FrameRange {
    /// The selected numbers out of `0..len`. They descend if the step is negative.
    pub fn select(&self, len: usize) -> Vec<usize> {
        let stride = self.step.map_or(1, |step| step.get().unsigned_abs());
        // Going down, a slice starts and ends on the far side of each frame.
        let side = usize::from(self.descends());
        let gap = |index: isize| match usize::try_from(index) {
            Ok(index) => (index + side).min(len),
            Err(_) => len.saturating_sub(index.unsigned_abs() - side),
        };
        if self.descends() {
            (self.end.map_or(0, gap)..self.start.map_or(len, gap)).rev().step_by(stride).collect()
        } else {
            (self.start.map_or(0, gap)..self.end.map_or(len, gap)).step_by(stride).collect()
        }
    }

    pub(super) fn descends(&self) -> bool {
        self.step.is_some_and(|step| step.get() < 0)
    }
}

impl FromStr for FrameRange {
    type Err = FrameRangeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fn optional<T: FromStr>(part: &str) -> Result<Option<T>, T::Err> {
            (!part.is_empty()).then(|| part.parse()).transpose()
        }
        let invalid = || FrameRangeError(text.into());
        let (start, end, step) = match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            [start, end] => (start, end, ""),
            [start, end, step] => (start, end, step),
            _ => return Err(invalid()),
        };
        match (optional(start), optional(end), optional(step)) {
            (Ok(start), Ok(end), Ok(step)) => Ok(Self { start, end, step }),
            _ => Err(invalid()),
        }
    }
}

impl fmt::Display for FrameRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |bound: Option<isize>| bound.map(|bound| bound.to_string()).unwrap_or_default();
        write!(f, "{}:{}", text(self.start), text(self.end))?;
        self.step.map_or(Ok(()), |step| write!(f, ":{step}"))
    }
}
