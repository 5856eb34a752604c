//! Each vertex's point, among frames that have no faces.

use std::collections::HashMap;

use rayon::prelude::*;

use super::faces::Faces;
use super::placement::Fit;
use super::shape::{MatchError, Shape, Source};
use crate::{Frame, PoseSet};

/// As shares of the diagonal: how far a vertex may be from its point, and how near two points are
/// that count as one place.
const FURTHEST: f64 = 1e-3;
const SAME_PLACE: f64 = 1e-5;
const MOST_RIVALS: usize = 64;
const PROBES: usize = 8;
const MOST_ROUNDS: usize = 64;

pub(super) fn sources(
    poses: &PoseSet,
    points: &Faces,
    other: &Shape,
    fit: &Fit,
) -> Result<Vec<Source>, MatchError> {
    let (back, diagonal) = (fit.placement.inverse(), points.bounds.diagonal());
    let (rest, near) = (points.shape.points, SAME_PLACE * diagonal);
    let place = |vertex: usize| back.transform_point3(other.points.point(vertex));
    let is_in_place =
        |vertex: usize| rest.point(vertex).distance(place(vertex)) < FURTHEST * diagonal;
    if rest.len() == other.points.len() && (0..rest.len()).all(is_in_place) {
        return Ok((0..rest.len() as u32).map(Source::vertex).collect());
    }
    let probes =
        Vec::from_iter(poses.frames().iter().rev().step_by(poses.frames().len().div_ceil(PROBES)));
    let lengths = |a: u32, b: u32| {
        probes.iter().map(move |at| at.point(a as usize).distance(at.point(b as usize)))
    };
    // The points at each vertex, but for those that stay with an earlier one.
    let mut rivals: Vec<Vec<u32>> =
        Vec::from_par_iter((0..other.points.len()).into_par_iter().map(|vertex| {
            let (mut own, mut reach) = (Vec::new(), FURTHEST * diagonal);
            for (point, squared) in points.around(place(vertex)).take(MOST_RIVALS) {
                if squared.sqrt() > reach {
                    break;
                }
                reach = reach.min(squared.sqrt() + near);
                if own.iter().all(|&earlier| {
                    lengths(earlier, point.vertices[0]).any(|gap| gap > 10.0 * near)
                }) {
                    own.push(point.vertices[0]);
                }
            }
            own
        }));
    let used = || other.polygons.corners().iter().map(|&vertex| vertex as usize);
    if let Some(vertex) = used().find(|&vertex| rivals[vertex].is_empty()) {
        return Err(MatchError::NoSuchPoint(vertex));
    }
    for _ in 0..MOST_ROUNDS {
        if !narrow(&mut rivals, other, rest, &probes, 10.0 * near) {
            break;
        }
    }
    match used().find(|&vertex| rivals[vertex].len() > 1) {
        Some(vertex) => Err(MatchError::SeveralPoints(vertex)),
        None => Ok(rivals.iter().map(|own| Source::vertex(*own.first().unwrap_or(&0))).collect()),
    }
}

/// Where pieces touch, the right point keeps its distance from the vertex's neighbours in its object.
/// Drops the rivals that clearly do not, and says if there were any.
fn narrow(
    rivals: &mut [Vec<u32>],
    other: &Shape,
    rest: &Frame,
    probes: &[&Frame],
    slack: f64,
) -> bool {
    let length =
        |frame: &Frame, a: u32, b: u32| frame.point(a as usize).distance(frame.point(b as usize));
    let strain = |point: u32, neighbour: u32| {
        let change = |&to: &u32| {
            probes.iter().map(|at| (length(at, point, to) - length(rest, point, to)).abs()).sum()
        };
        rivals[neighbour as usize].iter().map(change).fold(f64::INFINITY, f64::min)
    };
    let (mut strains, mut spot_of) = (HashMap::<_, Vec<f64>>::new(), vec![None; rivals.len()]);
    for (face, corners) in other.polygons.iter().enumerate() {
        for vertex in
            corners.iter().map(|&vertex| vertex as usize).filter(|&vertex| rivals[vertex].len() > 1)
        {
            let spot =
                (other.objects.get(face), other.points.point(vertex).to_array().map(f64::to_bits));
            let totals = strains.entry(spot).or_insert_with(|| vec![0.0; rivals[vertex].len()]);
            for (total, &point) in totals.iter_mut().zip(&rivals[vertex]) {
                *total +=
                    corners.iter().take(16).map(|&neighbour| strain(point, neighbour)).sum::<f64>();
            }
            spot_of[vertex] = Some(spot);
        }
    }
    let mut has_narrowed = false;
    for (own, totals) in
        rivals.iter_mut().zip(spot_of).filter_map(|(own, spot)| Some((own, &strains[&spot?])))
    {
        let bar = 4.0 * totals.iter().copied().fold(f64::INFINITY, f64::min) + slack;
        let kept = Vec::from_iter(
            own.iter().zip(totals).filter(|pair| *pair.1 <= bar).map(|pair| *pair.0),
        );
        has_narrowed |= std::mem::replace(own, kept).len() > own.len();
    }
    has_narrowed
}
