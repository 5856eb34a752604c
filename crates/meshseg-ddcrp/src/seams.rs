//! Parts that only look as if they move alone.
//!
//! A face across a hard joint has corners on both sides, so its centroid follows neither, and a
//! soft joint is a band that follows both. The likelihood can give such faces parts of their own.
//! Their vertices show the truth: each follows a neighbouring part, or a blend of two.

use glam::DVec3;
use meshseg_mesh::{Labeling, PoseSet, Surface, spread};
use petgraph::graph::NodeIndex;
use rayon::prelude::*;

use crate::regression::{Group, least_squares};
use crate::{Affine, Prior, apply};

/// The most faces of a part, poses of a subject and neighbours of a part that are looked at.
const MOST_FACES: usize = 192;
const MOST_POSES: usize = 16;
const MOST_NEIGHBOURS: usize = 7;
/// What a part must explain at its vertices beyond its neighbours, per pose and in units of the
/// noise variance. At its centroids it explains over 200, or it would not be a part.
const LEAST_GAIN: f64 = 50.0;
/// A band is at most this wide, as a share of its length.
const WIDEST_BAND: f64 = 0.12;

/// Each part's width over its length, taking it for a strip with a border along both sides.
fn slenderness(poses: &PoseSet, surface: &Surface, labeling: &Labeling) -> Vec<f64> {
    let (reference, polygons, labels) = (poses.reference(0), poses.polygons(), labeling.labels());
    let (mut areas, mut borders) =
        (vec![0.0; labeling.part_count()], vec![0.0; labeling.part_count()]);
    for (face, corners) in polygons.iter().enumerate() {
        let (part, area) = (labels[face], reference.area_normal(corners).length());
        let across = surface
            .graph()
            .neighbours(face)
            .iter()
            .filter(|&&other| labels[other as usize] != part);
        // A shared side is about as long as the area over the distance between the two centroids.
        let apart = |&other: &u32| {
            reference.centroid(corners).distance(reference.centroid(polygons.face(other as usize)))
        };
        let side = |other| {
            4.0 / corners.len() as f64 * area
                / apart(other).max(0.1 * area.sqrt()).max(f64::MIN_POSITIVE)
        };
        borders[part as usize] += across.map(side).sum::<f64>();
        areas[part as usize] += area;
    }
    areas.iter().zip(borders).map(|(area, border)| 4.0 * area / (border * border)).collect()
}

/// The parts' motions in those of a subject's poses that one map fits worst, where joints show best.
struct Liveliest {
    subject: usize,
    frames: Vec<usize>,
    centres: Vec<DVec3>,
    maps: Vec<Vec<Affine>>,
    /// Turns squares in these poses into squares in all, in units of the noise variance.
    scale: f64,
}

impl Liveliest {
    fn new(poses: &PoseSet, prior: &Prior, subject: usize, probes: &[Vec<u32>]) -> Self {
        let (frames, all) =
            (&poses.subjects()[subject].poses, [spread(&probes.concat(), 4 * MOST_FACES)]);
        let whole = Group::all(poses, subject, &all, None);
        let misfits = least_squares(poses, whole, frames, |_, left| left.squares()).frames.concat();
        let mut order: Vec<usize> = (0..frames.len()).collect();
        order.sort_by(|&a, &b| misfits[b].total_cmp(&misfits[a]));
        order.truncate(MOST_POSES);
        let share =
            order.iter().map(|&pose| misfits[pose]).sum::<f64>() / misfits.iter().sum::<f64>();
        let (frames, groups) = (
            Vec::from_iter(order.iter().map(|&pose| frames[pose])),
            Group::all(poses, subject, probes, None),
        );
        Self {
            subject,
            centres: groups.iter().map(|group| group.centre).collect(),
            maps: least_squares(poses, groups, &frames, |map, _| *map).frames,
            scale: prior.n0
                / prior.subjects[subject].s0[0][0]
                / if share > 0.0 { share } else { 1.0 },
            frames,
        }
    }
}

/// The products of a vertex's residuals under several parts' motions, in the lower triangle.
type Products = [[f64; MOST_NEIGHBOURS + 1]; MOST_NEIGHBOURS + 1];

fn residual_products(
    poses: &PoseSet,
    motions: &[Liveliest],
    parts: &[usize],
    vertex: usize,
) -> Products {
    let (mut products, mut residuals) = (Products::default(), [DVec3::ZERO; MOST_NEIGHBOURS + 1]);
    for Liveliest { subject, frames, centres, maps, scale } in motions {
        let rest = poses.reference(*subject).point(vertex);
        for (&frame, maps) in frames.iter().zip(maps) {
            let posed = poses.frames()[frame].point(vertex);
            for (a, &part) in parts.iter().enumerate() {
                residuals[a] = apply(&maps[part], rest - centres[part]) - posed;
                (0..=a).for_each(|b| products[a][b] += scale * residuals[a].dot(residuals[b]));
            }
        }
    }
    products
}

/// The least squared error of any blend of two motions.
fn blended(products: &Products, a: usize, b: usize) -> f64 {
    let (first, both, second) = (products[a][a], products[a][b], products[b][b]);
    let apart = (first + second - 2.0 * both).max(f64::MIN_POSITIVE);
    let share = ((first - both) / apart).clamp(0.0, 1.0);
    first - 2.0 * share * (first - both) + share * share * apart
}

/// The parts whose vertices their neighbours explain better than they do themselves, ascending.
pub(crate) fn seam_parts(
    poses: &PoseSet,
    surface: &Surface,
    prior: &Prior,
    labeling: &Labeling,
) -> Vec<u32> {
    let probes: Vec<Vec<u32>> =
        labeling.members().iter().map(|faces| spread(faces, MOST_FACES)).collect();
    let motions = Vec::from_iter(
        (0..prior.subjects.len()).map(|subject| Liveliest::new(poses, prior, subject, &probes)),
    );
    let (graph, slenderness) =
        (surface.graph().part_graph(labeling), slenderness(poses, surface, labeling));
    let is_seam = |part: usize, seams: &[u32]| {
        let beside = |part: usize| graph.neighbors(NodeIndex::new(part)).map(NodeIndex::index);
        let stays = |other: &usize| *other != part && !seams.contains(&(*other as u32));
        // A wide joint can be several bands, which all blend the parts beyond them.
        let bands =
            beside(part).filter(|&other| slenderness[part].max(slenderness[other]) < WIDEST_BAND);
        let mut rivals: Vec<usize> =
            beside(part).chain(bands.flat_map(beside)).filter(stays).collect();
        rivals.sort_unstable();
        rivals.dedup();
        rivals.truncate(MOST_NEIGHBOURS);
        rivals.insert(0, part);
        let corners = probes[part].iter().flat_map(|&face| poses.polygons().face(face as usize));
        let (mut own, mut elsewhere, mut between, mut gain) = (0.0, 0.0, 0.0, 0.0);
        for products in corners
            .clone()
            .map(|&vertex| residual_products(poses, &motions, &rivals, vertex as usize))
        {
            let single = (1..rivals.len()).map(|a| products[a][a]).fold(f64::INFINITY, f64::min);
            let pairs = (1..rivals.len()).flat_map(|a| (1..a).map(move |b| (a, b)));
            between += pairs.map(|(a, b)| blended(&products, a, b)).fold(single, f64::min);
            (own, elsewhere) = (own + products[0][0], elsewhere + single);
            gain += (single - products[0][0]).max(0.0);
        }
        let weight = probes[part].iter().map(|&face| surface.weight(face as usize)).sum::<f64>()
            / probes[part].len() as f64;
        gain *= weight * labeling.sizes()[part] as f64 / corners.count() as f64;
        // A thin limb's ends follow its neighbours too, but they follow the limb itself better.
        let hard = elsewhere < own && gain < LEAST_GAIN * poses.pose_count() as f64;
        hard || (between < own / 2.0 && slenderness[part] < WIDEST_BAND)
    };
    // Seams can explain each other, so each is asked again without those that have gone.
    let suspects: Vec<usize> = (0..probes.len())
        .into_par_iter()
        .filter(|&part| is_seam(part, &[]) || slenderness[part] < WIDEST_BAND)
        .collect();
    let mut seams = Vec::new();
    for &part in suspects.iter().rev() {
        if is_seam(part, &seams) {
            seams.insert(0, part as u32);
        }
    }
    seams
}
