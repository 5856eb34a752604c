//! Other units: frames whose size lies across a wide gap from that of the rest.

use meshseg_mesh::Subject;

use super::sample::Sample;

/// A little under ten, since edges also stretch with the pose.
const EDGE_GAP: f64 = 8.0;
/// Curling up can halve the radius.
const RADIUS_GAP: f64 = 3.0;
/// Growth from almost nothing begins with a leap too, but then goes on by at least this.
const FURTHER_GROWTH: f64 = 1.25;

pub(super) struct Outliers {
    pub frames: Vec<usize>,
    /// A frame in the usual units.
    pub usual: usize,
    /// The size of the first of `frames` over that of `usual`.
    pub factor: f64,
}

pub(super) fn outliers(sample: &Sample, subject: &Subject) -> Option<Outliers> {
    let edge = |frame: usize| sample.measures[frame].edge;
    let mut frames = [&subject.poses[..], &[subject.reference]].concat();
    // No change of units gives a size of zero.
    frames.retain(|&frame| edge(frame).is_normal());
    frames.sort_unstable();
    let mut by_size = frames.clone();
    by_size.sort_by(|&a, &b| edge(a).total_cmp(&edge(b)));

    let in_time: Vec<f64> = frames.iter().map(|&frame| edge(frame)).collect();
    let are_alike = |&small: &usize, &large: &usize| {
        edge(large) < EDGE_GAP * edge(small) || grows_past(&in_time, edge(small))
    };
    let usual = by_size
        .chunk_by(are_alike)
        .max_by_key(|group| (group.len(), group.contains(&subject.reference)))?;
    let sizes = edge(usual[0])..=edge(usual[usual.len() - 1]);
    let usual = usual[usual.len() / 2];

    // A wrong vertex order lengthens the edges too, but leaves the radius.
    frames.retain(|&frame| {
        let ratio = sample.measures[frame].radius / sample.measures[usual].radius;
        let ratio = if edge(frame) > edge(usual) { ratio } else { ratio.recip() };
        !sizes.contains(&edge(frame)) && ratio > RADIUS_GAP
    });
    let factor = edge(*frames.first()?) / edge(usual);
    Some(Outliers { frames, usual, factor })
}

/// Whether every step across `size` is part of a steady growth or shrinking.
fn grows_past(sizes: &[f64], size: f64) -> bool {
    let goes_on = |large: usize, beyond: Option<usize>| {
        let beyond = beyond.and_then(|frame| sizes.get(frame));
        beyond.is_some_and(|&beyond| beyond > FURTHER_GROWTH * sizes[large])
    };
    (1..sizes.len()).all(|frame| match (sizes[frame - 1] > size, sizes[frame] > size) {
        (false, true) => goes_on(frame, Some(frame + 1)),
        (true, false) => goes_on(frame - 1, frame.checked_sub(2)),
        _ => true,
    })
}
