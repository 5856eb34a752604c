//! The same mesh in a pose that the frames lack. Only its numbering can tell which vertex is which.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat3, DVec3};

use super::placement::snapped;
use super::shape::Shape;
use crate::UpAxis;

/// In another pose, this share of the edges keep their lengths to within this logarithm.
const KEPT: (f64, f64) = (0.8, 0.15);

/// The ways that exporters number a mesh, each as the vertex of `own` for each of the other's.
fn numberings(own: &Shape, other: &Shape) -> Vec<Vec<u32>> {
    let (count, mut firsts) = (other.points.len(), HashMap::new());
    let welded = other.points.points().map(|point| {
        let next = firsts.len() as u32;
        *firsts.entry(point.to_array().map(f64::to_bits)).or_insert(next)
    });
    let mut all = vec![Vec::from_iter(0..count as u32), welded.collect()];
    all.retain(|numbers| {
        numbers.iter().max().map(|&last| last as usize + 1) == Some(own.points.len())
    });
    if own.polygons.iter().map(<[u32]>::len).eq(other.polygons.iter().map(<[u32]>::len)) {
        let mut by_corner = vec![0; count];
        other
            .polygons
            .corners()
            .iter()
            .zip(own.polygons.corners())
            .for_each(|(&theirs, &ours)| by_corner[theirs as usize] = ours);
        all.push(by_corner);
    }
    all
}

/// The vertex of `own` for each of the other's, and the map to the other's units and axes.
/// `axes` is that map's turn, if the files state it.
pub(super) fn find(
    own: &Shape,
    other: &Shape,
    axes: Option<DMat3>,
) -> Option<(Vec<u32>, DAffine3)> {
    // A quad may have been split along either diagonal.
    let pairs = own.polygons.iter().flat_map(|face| {
        face.iter().flat_map(move |&a| face.iter().take(64).map(move |&b| (a, b)))
    });
    let neighbours = HashSet::<(u32, u32)>::from_iter(pairs);
    let sides = || (0..other.polygons.len()).flat_map(|face| other.polygons.sides(face));
    numberings(own, other).into_iter().find_map(|numbers| {
        let ours = |vertex: u32| numbers[vertex as usize];
        let strangers = sides().filter(|&(a, b)| !neighbours.contains(&(ours(a), ours(b)))).count();
        if !neighbours.is_empty() && strangers > other.polygons.len() / 100 {
            return None;
        }
        let length = |shape: &Shape, a: u32, b: u32| {
            shape.points.point(a as usize).distance(shape.points.point(b as usize))
        };
        let growths =
            sides().map(|(a, b)| (length(other, a, b) / length(own, ours(a), ours(b))).ln());
        let mut growths = Vec::from_iter(growths.filter(|growth| !growth.is_nan()));
        growths.sort_unstable_by(f64::total_cmp);
        let usual = *growths.get(growths.len() / 2).filter(|usual| usual.is_finite())?;
        let kept = growths.iter().filter(|growth| (*growth - usual).abs() < KEPT.1).count();
        let axes = axes.unwrap_or_else(|| likeliest_axes(own, other, &numbers));
        (kept as f64 >= KEPT.0 * growths.len() as f64)
            .then(|| (numbers, DAffine3::from_mat3(axes * snapped(usual.exp()))))
    })
}

/// The pose may face any way, so only the up axis is sought.
fn likeliest_axes(own: &Shape, other: &Shape, numbers: &[u32]) -> DMat3 {
    let centre = other.points.points().sum::<DVec3>() / numbers.len() as f64;
    let agreement = |turn: &DMat3| -> f64 {
        let pairs = other.points.points().zip(numbers);
        pairs
            .map(|(theirs, &ours)| (theirs - centre).dot(*turn * own.points.point(ours as usize)))
            .sum()
    };
    let turns = [UpAxis::Z.upright().transpose(), UpAxis::Z.upright(), DMat3::IDENTITY];
    turns.into_iter().max_by(|a, b| agreement(a).total_cmp(&agreement(b))).unwrap_or_default()
}
