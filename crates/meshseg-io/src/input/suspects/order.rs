//! Another vertex order, as edge lengths show it: many edges suddenly cross the figure.

use super::sample::{Sample, outwards};

/// Real poses stay near 1, even a collapsing horse. Another order gives 3 to 30.
const MEAN_STRETCH: f64 = 2.0;
const EDGE_STRETCH: f64 = 3.0;
/// A cut stretches only the edges along it.
const STRETCHED_SHARE: f64 = 0.1;
/// Shorter edges, as a share of the radius, do not cross the figure however much they grew.
const SHORTEST_CROSSING: f64 = 0.1;

/// The frames that do not fit the polygons, which came with the frame `home`.
pub(super) fn misfits(sample: &Sample, home: usize) -> Vec<usize> {
    let frames = sample.measures.len();
    // Whatever comes about gradually is motion.
    let mut misfits = outwards(frames, home, |frame, last_fit| {
        is_tangled(sample, frame, home) && is_tangled(sample, frame, last_fit)
    });
    // The faces of an array may fit all of its frames but the first.
    let is_tangled_beside = |&other: &usize| is_tangled(sample, home, other);
    if sample.measures[home].edges_span_model()
        && is_tangled_beside(&if home + 1 < frames { home + 1 } else { home - 1 })
        && 2 * (0..frames).filter(is_tangled_beside).count() >= frames
    {
        misfits.push(home);
    }
    misfits
}

fn is_tangled(sample: &Sample, frame: usize, beside: usize) -> bool {
    let (own, other) = (sample.measures[frame], sample.measures[beside]);
    // Edges may grow with the figure, and keep their length when it curls up.
    let growth = (own.radius / other.radius).max(1.0);
    let crosses = |&(length, before): &(f64, f64)| {
        length > EDGE_STRETCH * growth * before.max(other.edge)
            && length > SHORTEST_CROSSING * own.radius
    };
    let pairs = sample.lengths(frame).zip(sample.lengths(beside));
    let least = STRETCHED_SHARE * pairs.len() as f64;
    own.edge > MEAN_STRETCH * growth * other.edge && pairs.filter(crosses).count() as f64 > least
}
