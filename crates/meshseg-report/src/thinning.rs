//! Which frames fit on the page.

use meshseg_mesh::Subject;

/// For each subject shown, its number and its frames, ascending. There are at most `most` frames,
/// or two if that is more. Poses are kept at a steady stride, so that animations play evenly.
pub(crate) fn thin(subjects: &[Subject], most: usize) -> Vec<(usize, Vec<usize>)> {
    let most = most.max(2);
    // Each subject needs room for its reference and a pose.
    let shown = subjects.iter().enumerate().step_by(subjects.len().div_ceil(most / 2));
    let count = |stride: usize| -> usize {
        shown.clone().map(|(_, subject)| 1 + subject.poses.len().div_ceil(stride)).sum()
    };
    let stride = (1..).find(|&stride| count(stride) <= most).unwrap_or(1);
    let frames = |subject: &Subject| {
        let mut frames: Vec<_> = subject.poses.iter().copied().step_by(stride).collect();
        frames.push(subject.reference);
        frames.sort_unstable();
        frames
    };
    shown.map(|(number, subject)| (number, frames(subject))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_stay_and_the_limit_holds() {
        let subject =
            |n: usize| Subject { reference: 10 * n, poses: (10 * n + 1..10 * n + 10).collect() };
        let subjects: Vec<_> = (0..5).map(subject).collect();
        assert_eq!(thin(&subjects[..1], 10), [(0, (0..10).collect())]);
        assert_eq!(thin(&subjects[..1], 9), [(0, vec![0, 1, 3, 5, 7, 9])]);
        assert_eq!(thin(&subjects, 5), [(0, vec![0, 1]), (3, vec![30, 31])]);
        assert_eq!(thin(&subjects, 0), [(0, vec![0, 1])]);
    }
}
