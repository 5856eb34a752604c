//! The units, axes and offset under which two shapes coincide.
//!
//! Exporters scale, and swap or negate axes, so all such maps are tried; and so are those that align
//! the shapes' own axes. A symmetric shape fits several, and then the likeliest is taken.

use glam::{DAffine3, DMat3, DVec3, Vec2};
use rayon::prelude::*;

use super::faces::{Faces, Triangle};
use super::shape::{MatchError, Shape};
use crate::{Bounds, principal_axes};

/// The triangles of each shape that a map is tried on, and then checked on.
pub(super) const TRIED: usize = 200;
const CHECKED: usize = 5000;
/// Gaps within this factor of the least, or below this share of the diagonal, all fit.
const ALIKE: f64 = 1.5;
const ROUNDING: f64 = 1e-4;
/// The widest gap: this share of the diagonal, and this share of the coarser shape's edges.
const WIDEST: (f64, f64) = (0.02, 0.4);
/// Between metric units, inches and feet, but for powers of ten.
const UNIT_RATIOS: [f64; 7] = [1.0, 2.54, 1.0 / 2.54, 3.048, 1.0 / 3.048, 1.2, 1.0 / 1.2];

#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub placement: DAffine3,
    /// The root mean square and the largest of the distances, as shares of the diagonal.
    pub gap: f64,
    widest: f64,
    /// 1, or -1 if the other's faces are wound the other way round.
    pub winding: f64,
    shares_uvs: bool,
    shares_order: bool,
}

/// The 48 maps that swap and negate axes, the usual ones first.
fn axis_maps() -> Vec<DMat3> {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1]];
    let signed = |order: [usize; 3], signs: usize| {
        let [x, y, z] = [0, 1, 2].map(|at| DVec3::AXES[order[at]] * [1.0, -1.0][signs >> at & 1]);
        DMat3::from_cols(x, y, z)
    };
    let mut maps = Vec::from_iter(
        orders.into_iter().flat_map(|order| (0..8).map(move |signs| signed(order, signs))),
    );
    maps.sort_by_key(|map| (map.determinant() < 0.0, map.x_axis != DVec3::X, -trace(map) as i32));
    maps
}

fn trace(map: &DMat3) -> f64 {
    map.diagonal().element_sum()
}

/// The nearest ratio of units, if one is near.
pub(super) fn snapped(scale: f64) -> f64 {
    let ratios = UNIT_RATIOS.map(|ratio| ratio * 10_f64.powf((scale / ratio).log10().round()));
    ratios.into_iter().find(|ratio| (ratio / scale).ln().abs() < 0.08).unwrap_or(scale)
}

/// The likeliest first.
fn candidates(own: &Faces, other: &Faces) -> Vec<DAffine3> {
    let (scale, size) = (other.bounds.diagonal() / own.bounds.diagonal(), other.bounds.diagonal());
    let mut all = Vec::new();
    for is_shifted in [false, true] {
        for linear in
            axis_maps().into_iter().flat_map(|axes| [snapped(scale), scale].map(|by| axes * by))
        {
            let moved =
                Bounds::around([own.bounds.min, own.bounds.max].map(|corner| linear * corner));
            let shift =
                if is_shifted { other.bounds.centre() - moved.centre() } else { DVec3::ZERO };
            let misses =
                [moved.min + shift - other.bounds.min, moved.max + shift - other.bounds.max];
            if misses.iter().all(|miss| miss.length() < 0.15 * size) {
                all.push(DAffine3::from_mat3_translation(linear, shift));
            }
        }
    }
    let [from, to] = [own, other].map(|faces| own_frame(&faces.shape));
    let flips = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    all.extend(flips.map(|signs| to * DAffine3::from_scale(signs.into()) * from.inverse()));
    all.retain(DAffine3::is_finite);
    all
}

/// The centre, principal axes and radius of a shape's distinct points.
fn own_frame(shape: &Shape) -> DAffine3 {
    let mut points =
        Vec::from_iter(shape.points.points().map(|point| point.to_array().map(f64::to_bits)));
    points.par_sort_unstable();
    points.dedup();
    let points = points.iter().map(|bits| DVec3::from(bits.map(f64::from_bits)));
    let centre = points.clone().sum::<DVec3>() / points.len() as f64;
    let radius = (points.clone().map(|point| point.distance_squared(centre)).sum::<f64>()
        / points.len() as f64)
        .sqrt();
    let [x, y, z] = principal_axes(points.map(|point| point - centre));
    DAffine3::from_mat3_translation(DMat3::from_cols(x, y, z) * radius, centre)
}

/// Some triangles of one shape, each with the triangle of the other that is nearest to its centre
/// and with its first corner's distance from that shape.
fn probe<'a>(
    from: &'a Faces,
    to: &'a Faces,
    map: DAffine3,
    count: usize,
) -> Vec<(&'a Triangle, &'a Triangle, f64)> {
    let nearest = |vertices: &[u32]| {
        to.around(map.transform_point3(from.shape.points.centroid(vertices))).next()
    };
    let each = from.sample(count).filter_map(|own| {
        Some((
            own,
            nearest(&own.vertices)?.0,
            nearest(&own.vertices[..1])?.1.sqrt() / to.bounds.diagonal(),
        ))
    });
    each.collect()
}

pub(super) fn measure(own: &Faces, other: &Faces, placement: DAffine3, count: usize) -> Fit {
    let back = placement.inverse();
    let (pairs, reverse) = (probe(other, own, back, count), probe(own, other, placement, count));
    let gaps = || pairs.iter().chain(&reverse).map(|pair| pair.2);
    let facing: f64 = pairs
        .iter()
        .map(|(theirs, ours, _)| (back.matrix3 * theirs.normal()).dot(ours.normal()))
        .sum();
    let have_uvs = !own.shape.uvs.is_empty() && !other.shape.uvs.is_empty();
    let uvs_agree = |(theirs, ours, _): &&(&Triangle, &Triangle, f64)| {
        let uv = |shape: &Shape, triangle: &Triangle, shares: [f64; 3]| -> Vec2 {
            (0..3)
                .map(|at| Vec2::from(shape.uvs[triangle.corners[at] as usize]) * shares[at] as f32)
                .sum()
        };
        let place = back.transform_point3(other.shape.points.centroid(&theirs.vertices));
        uv(&other.shape, theirs, [1.0 / 3.0; 3]).distance(uv(
            &own.shape,
            ours,
            ours.source(place).shares,
        )) < 0.02
    };
    let is_in_place = |(theirs, ..): &(&Triangle, &Triangle, f64)| {
        let [ours, theirs] =
            [own, other].map(|faces| faces.shape.points.point(theirs.vertices[0] as usize));
        placement.transform_point3(ours).distance(theirs)
            < 10.0 * ROUNDING * other.bounds.diagonal()
    };
    Fit {
        placement,
        gap: (gaps().map(|gap| gap * gap).sum::<f64>() / gaps().count() as f64).sqrt(),
        widest: gaps().fold(0.0, f64::max),
        winding: facing.signum(),
        shares_uvs: have_uvs && 2 * pairs.iter().filter(uvs_agree).count() > pairs.len(),
        shares_order: own.shape.points.len() == other.shape.points.len()
            && pairs.iter().all(is_in_place),
    }
}

/// The mean length of a shape's edges, as a share of its diagonal.
fn coarseness(faces: &Faces) -> f64 {
    let side = |own: &Triangle, at: usize| faces.shape.points.point(own.vertices[at] as usize);
    let lengths =
        Vec::from_iter(faces.sample(TRIED).map(|own| side(own, 0).distance(side(own, 1))));
    lengths.iter().sum::<f64>() / (lengths.len() as f64 * faces.bounds.diagonal())
}

pub(super) fn find(own: &Faces, other: &Faces) -> Result<Fit, MatchError> {
    if ![own, other].iter().all(|faces| faces.bounds.diagonal().is_normal()) {
        return Err(MatchError::NoFaces);
    }
    let fits = Vec::from_par_iter(
        candidates(own, other).into_par_iter().map(|map| measure(own, other, map, TRIED)),
    );
    let least = fits.iter().map(|fit| fit.gap).fold(f64::INFINITY, f64::min);
    let doubt = |fit: &Fit| {
        let DAffine3 { matrix3, translation } = fit.placement;
        let is_unmoved =
            translation == DVec3::ZERO && matrix3 == DMat3::IDENTITY * matrix3.x_axis.x.abs();
        [!is_unmoved, !fit.shares_uvs, !fit.shares_order]
    };
    let fitting = fits.into_iter().filter(|fit| fit.gap <= (ALIKE * least).max(ROUNDING));
    let likeliest = fitting.min_by_key(doubt).ok_or(MatchError::NoFaces)?;
    let fit = measure(own, other, likeliest.placement, CHECKED);
    let limit = WIDEST.0 + WIDEST.1 * coarseness(own).max(coarseness(other)).min(0.1);
    if fit.widest <= limit && fit.gap <= limit / 4.0 {
        Ok(fit)
    } else {
        Err(MatchError::OtherShape(fit.widest))
    }
}
