//! Mirrored frames, as from a program with left-handed axes: the surface curves the other way.

use meshseg_mesh::{Frame, Polygons, PoseSet};
use rayon::prelude::*;

use super::sample::{outwards, some_faces};

/// A mirror image gives -1, a pose nearly 1, and an unrelated shape about 0.
const MIRRORED_BELOW: f64 = -0.6;
/// A mean squared bend below this may be noise on a flat sheet, which has no handedness.
const FLAT: f64 = 1e-3;

/// The frames that are mirror images of `home` from one frame to the next.
pub(super) fn mirrored(poses: &PoseSet, home: usize) -> Vec<usize> {
    let (frames, polygons) = (poses.frames(), poses.polygons());
    let pairs = near_pairs(&frames[home], polygons);
    let bends = |frame: usize| Vec::from_iter(pairs.iter().map(|&pair| bend(&frames[frame], pair)));
    let usual = bends(home);
    let opposes_home: Vec<bool> =
        (0..frames.len()).into_par_iter().map(|frame| are_opposed(&bends(frame), &usual)).collect();
    // A wave on a cloth turns its bends over too, but gradually.
    outwards(frames.len(), home, |frame, last_fit| {
        opposes_home[frame] && are_opposed(&bends(frame), &bends(last_fit))
    })
}

/// The corners of two faces.
type Pair<'a> = (&'a [u32], &'a [u32]);

/// Some faces, each with the nearest of the others, which mostly moves with it.
fn near_pairs<'a>(frame: &Frame, polygons: &'a Polygons) -> Vec<Pair<'a>> {
    let faces = some_faces(polygons).map(|face| polygons.face(face));
    let faces: Vec<_> = faces.map(|corners| (corners, frame.centroid(corners))).collect();
    let pairs = faces.iter().filter_map(|&(corners, centre)| {
        let others = faces.iter().map(|other| (other.0, other.1.distance_squared(centre)));
        let nearest = others.filter(|other| other.1 > 0.0).min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((corners, nearest.0))
    });
    pairs.collect()
}

/// The sine of the angle by which the second face lies above the plane of the first.
fn bend(frame: &Frame, (face, other): Pair) -> f64 {
    let towards = frame.centroid(other) - frame.centroid(face);
    frame.area_normal(face).normalize_or_zero().dot(towards.normalize_or_zero())
}

fn are_opposed(a: &[f64], b: &[f64]) -> bool {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(a, b) < MIRRORED_BELOW * ((dot(a, a) * dot(b, b)).sqrt() + FLAT * a.len() as f64)
}
