//! Each vertex's place on a surface. Where pieces touch, nearness cannot tell them apart, but the
//! way that their faces look can, and so can the piece that the rest of a vertex's island lies on.

use std::collections::HashMap;

use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::faces::{Faces, Triangle};
use super::placement::Fit;
use super::shape::{Shape, Source};
use crate::{Polygons, PoseSet, welds};

/// A copy of a vertex lies within this share of the diagonal, and of its face's size.
const SAME_PLACE: (f64, f64) = (1e-3, 0.05);

/// One of the other mesh's faces, or the faces around a vertex, in the reference's coordinates.
#[derive(Clone, Copy, Default)]
struct Patch {
    area_normal: DVec3,
    size: f64,
}

impl Patch {
    /// For a triangle that looks away, as a squared distance.
    fn penalty(&self, triangle: &Triangle) -> f64 {
        let away = (0.3 - self.area_normal.normalize_or_zero().dot(triangle.normal())).max(0.0);
        (away * self.size).powi(2)
    }
}

/// For each vertex, a number that it shares with all that faces and `welds` join it to.
fn pieces(polygons: &Polygons, vertices: usize, welds: &[u32]) -> Vec<u32> {
    let mut pieces = UnionFind::new(vertices);
    let sides =
        polygons.iter().flat_map(|corners| corners.windows(2).map(|pair| (pair[0], pair[1])));
    sides.chain((0..).zip(welds.iter().copied())).for_each(|(a, b)| _ = pieces.union(a, b));
    pieces.into_labeling()
}

pub(super) fn sources(poses: &PoseSet, faces: &Faces, other: &Shape, fit: &Fit) -> Vec<Source> {
    let (back, diagonal) = (fit.placement.inverse(), faces.bounds.diagonal());
    let place = |vertex: u32| back.transform_point3(other.points.point(vertex as usize));
    let matched: Vec<(Patch, &Triangle)> =
        Vec::from_par_iter((0..other.polygons.len()).into_par_iter().map(|face| {
            let corners = other.polygons.face(face);
            let size = other
                .polygons
                .sides(face)
                .map(|(a, b)| place(a).distance(place(b)))
                .fold(0.0, f64::max);
            let area_normal = back.matrix3 * other.points.area_normal(corners) * fit.winding;
            let patch = Patch { area_normal, size: size.max(3.0 * fit.gap * diagonal) };
            (
                patch,
                faces.best(back.transform_point3(other.points.centroid(corners)), |own| {
                    patch.penalty(own)
                }),
            )
        }));

    let mut copies: Vec<Option<(f64, u32)>> = vec![None; other.points.len()];
    for (corners, (patch, triangle)) in other.polygons.iter().zip(&matched) {
        let reach = (SAME_PLACE.0 * diagonal).min(SAME_PLACE.1 * patch.size);
        for (&vertex, &own) in corners.iter().flat_map(|at| {
            poses.polygons().face(triangle.face as usize).iter().take(16).map(move |own| (at, own))
        }) {
            let (distance, best) = (
                faces.shape.points.point(own as usize).distance(place(vertex)),
                &mut copies[vertex as usize],
            );
            if distance <= best.map_or(reach, |best| best.0) {
                *best = Some((distance, own));
            }
        }
    }
    if let Some(all) = copies.iter().map(|&copy| Some(Source::vertex(copy?.1))).collect() {
        return all;
    }

    let shells = pieces(poses.polygons(), poses.vertex_count(), &welds(poses).unwrap_or_default());
    let homes = homes(other, &matched, &shells);
    // A seam's copies must get the same weights, or it would open.
    let (mut spots, mut numbers) = (Vec::<(u32, Patch, Option<u32>)>::new(), HashMap::new());
    let spot_of = Vec::from_iter((0..other.points.len()).map(|vertex| {
        let key = (other.points.point(vertex).to_array().map(f64::to_bits), homes[vertex]);
        *numbers.entry(key).or_insert_with(|| {
            spots.push((vertex as u32, Patch::default(), None));
            spots.len() - 1
        })
    }));
    let at_home = |vertex: usize| {
        Some(copies[vertex]?.1).filter(|&own| Some(shells[own as usize]) == homes[vertex])
    };
    for (corners, (patch, _)) in other.polygons.iter().zip(&matched) {
        for vertex in corners.iter().map(|&vertex| vertex as usize) {
            let (_, around, copy) = &mut spots[spot_of[vertex]];
            *around = Patch {
                area_normal: around.area_normal + patch.area_normal,
                size: around.size.max(patch.size),
            };
            *copy = copy.or(at_home(vertex));
        }
    }
    let found = Vec::from_par_iter(spots.par_iter().map(|&(vertex, around, copy)| {
        let is_away =
            |own: &Triangle| Some(shells[own.vertices[0] as usize]) != homes[vertex as usize];
        let penalty = |own: &Triangle| {
            around.penalty(own) + if is_away(own) { 4.0 * around.size.powi(2) } else { 0.0 }
        };
        copy.map_or_else(
            || faces.best(place(vertex), penalty).source(place(vertex)),
            Source::vertex,
        )
    }));
    spot_of
        .iter()
        .enumerate()
        .map(|(vertex, &spot)| at_home(vertex).map_or(found[spot], Source::vertex))
        .collect()
}

/// For each of the other's vertices that a face uses, the shell that most of its island lies on.
fn homes(other: &Shape, matched: &[(Patch, &Triangle)], shells: &[u32]) -> Vec<Option<u32>> {
    let islands = pieces(other.polygons, other.points.len(), &[]);
    let (mut votes, mut best) = (HashMap::<_, f64>::new(), vec![None; islands.len()]);
    for (corners, (patch, triangle)) in other.polygons.iter().zip(matched) {
        let (island, shell) =
            (islands[corners[0] as usize] as usize, shells[triangle.vertices[0] as usize]);
        let total = votes.entry((island, shell)).or_default();
        *total += patch.area_normal.length();
        if best[island].is_none_or(|(most, _)| *total > most) {
            best[island] = Some((*total, shell));
        }
    }
    islands.iter().map(|&island| Some(best[island as usize]?.1)).collect()
}
