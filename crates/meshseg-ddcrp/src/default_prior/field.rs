//! The noise at each face, from the survey.

use std::borrow::Cow;

use meshseg_mesh::{FaceGraph, Labeling, Nodes, Surface};
use rayon::prelude::*;

use super::Variances;
use crate::Evidence;
use crate::prior::NoiseField;
use crate::search::PART_PRICE;
use crate::survey::{CLEAR_RATIO, Survey, Verdict};

/// The squares per pose, in units of the noise, that are left in a part whose motion is clearly its
/// own. That is too little to pay for splitting it.
const LEFT_IN_A_PART: f64 = PART_PRICE;
/// A face is at a joint if blending makes its squares this many times smaller. Blending helps
/// any smooth motion a little, so it takes more where no part is clear.
const JOINT_GAIN: f64 = 16.0;
const JOINT_GAIN_IF_CLEAR: f64 = 2.0;

/// The connected pieces of the faces that follow each motion, and each piece's motion. A crumb that
/// is cut off from a much larger piece joins what is around it.
fn connected(surface: &Surface, motions: &[u32]) -> (Labeling, Vec<u32>) {
    let (graph, bodies) = (surface.graph(), surface.bodies().labels());
    let pieces = graph.pieces(motions);
    let mut largest = vec![0; motions.iter().max().map_or(0, |&last| last as usize + 1)];
    let size_at = |face: usize| pieces.sizes()[pieces.labels()[face] as usize];
    for (face, &motion) in motions.iter().enumerate() {
        largest[motion as usize] = size_at(face).max(largest[motion as usize]);
    }
    let is_crumb = |face: usize| 10 * size_at(face) < largest[motions[face] as usize];
    let mut is_loose = Vec::from_iter((0..motions.len()).map(is_crumb));
    let crumbs = (0..motions.len()).filter(|&face| is_loose[face]);
    let around = crumbs.flat_map(|face| graph.neighbours(face)).copied();
    let mut reached = Vec::from_iter(around.filter(|&face| !is_loose[face as usize]));
    let (mut piece_of, mut motions) = (pieces.labels().to_vec(), motions.to_vec());
    graph.flood(&mut reached, usize::MAX, |from, to| {
        let (from, to) = (from as usize, to as usize);
        let joins = is_loose[to] && bodies[from] == bodies[to];
        if joins {
            (is_loose[to], piece_of[to], motions[to]) = (false, piece_of[from], motions[from]);
        }
        joins
    });
    let parts = Labeling::from_labels(&piece_of);
    let mut of_parts = vec![0; parts.part_count()];
    parts.labels().iter().zip(motions).for_each(|(&part, motion)| of_parts[part as usize] = motion);
    (parts, of_parts)
}

/// `evidence` is that of the faces, and `noise` the user's factor.
pub(super) fn noise_field(
    surface: &Surface,
    nodes: &Nodes,
    evidence: &Evidence,
    Survey { fits, verdicts, nodes: explained, scales }: Survey,
    variances: &Variances,
    noise: f64,
) -> NoiseField {
    let faces = || (0..evidence.site_count()).into_par_iter().with_min_len(1024);
    let corners = |face| nodes.polygons.face(face).iter().map(|&node| explained[node as usize]);
    let nearest = |face: usize| {
        let first = explained[nodes.polygons.face(face)[0] as usize].0;
        let squares = |part: u32| evidence.squared_residual(&fits[part as usize], face);
        let others = corners(face).map(|(part, _)| part).filter(|&part| part != first);
        others.fold(first, |best, part| if squares(part) < squares(best) { part } else { best })
    };
    let (parts, motions) = connected(surface, &faces().map(nearest).collect::<Vec<u32>>());
    let (labels, members) = (parts.labels(), parts.members());
    let weight = |faces: &Vec<u32>| faces.iter().map(|&face| surface.weight(face as usize)).sum();
    let counts: Vec<f64> = members.iter().map(weight).collect();
    let (mut fits, verdicts): (Vec<_>, Vec<_>) = motions
        .iter()
        .map(|&motion| (fits[motion as usize].clone(), verdicts[motion as usize]))
        .unzip();

    let poses = evidence.pose_count();
    let precision = |fits: &[Vec<f64>], face: usize| {
        let part = labels[face] as usize;
        let (verdict, scale) = (verdicts[part], counts[part] / (LEFT_IN_A_PART * poses));
        let misfit = (evidence.squared_residual(&fits[part], face) - scales.noise).max(0.0);
        let blended = corners(face).map(|(_, squares)| squares).fold(f64::INFINITY, f64::min);
        let even = variances.of_bodies[surface.bodies().labels()[face] as usize];
        let floor = scales.noise / (3.0 * poses) + variances.least;
        let local = (scale * (misfit + verdict.without / CLEAR_RATIO)).max(floor);
        let (usual, gain) = match verdict.is_clear() {
            true => (local.min(even), JOINT_GAIN_IF_CLEAR),
            false => (even, JOINT_GAIN),
        };
        let variance = usual + scale * (misfit - gain * blended).max(0.0);
        match noise < 1.0 {
            true => 1.0 / variance + (1.0 / noise - 1.0) / even,
            false => 1.0 / (variance + (noise - 1.0) * even),
        }
    };
    let first: Vec<f64> = faces().map(|face| precision(&fits, face)).collect();
    // A motion that blends well is more extreme than the one that fits the part best on its own.
    fits.par_iter_mut().zip(&members).for_each(|(fit, faces)| {
        let mut sums = vec![0.0; evidence.sums_len()];
        faces
            .iter()
            .for_each(|&face| evidence.accumulate(&mut sums, face as usize, first[face as usize]));
        evidence.fit(&sums, fit);
    });
    let precisions = faces().map(|face| precision(&fits, face)).collect();

    let ratios = verdicts.iter().map(Verdict::ratio).collect();
    let plain = variances.of_bodies.iter().map(|variance| 1.0 / (noise * variance)).collect();
    NoiseField { precisions, parts, ratios, plain }
}

impl NoiseField {
    /// Whether there are this many parts, and nearly all are clear.
    pub(crate) fn has_clear_parts(&self, count: usize) -> bool {
        let clear = self.ratios.iter().filter(|&&ratio| ratio >= CLEAR_RATIO).count();
        self.ratios.len() == count && 5 * clear >= 4 * count
    }

    /// The precisions if the survey had missed the parts that it only just found, as it may on
    /// other poses; `None` if there are no such parts.
    pub(crate) fn doubted(&self, surface: &Surface) -> Option<Vec<f64>> {
        let is_firm = |part: u32| self.ratios[part as usize] >= 8.0 * CLEAR_RATIO;
        let each = self.precisions.iter().zip(self.parts.labels()).zip(surface.bodies().labels());
        let doubted = each.map(|((&precision, &part), &body)| match is_firm(part) {
            true => precision,
            false => self.plain[body as usize],
        });
        (!(0..self.ratios.len() as u32).all(is_firm)).then(|| doubted.collect())
    }

    /// Whether no part of a labeling holds most of two clear parts, or most of one and another part.
    pub(super) fn suits(&self, labeling: &Labeling) -> bool {
        if labeling.labels().len() != self.precisions.len() {
            return false;
        }
        let mut held = vec![(0, false); labeling.part_count()];
        for (own, given, shared) in self.parts.overlaps(labeling) {
            if 2 * shared > self.parts.sizes()[own as usize] {
                held[given as usize].0 += 1;
                held[given as usize].1 |= self.ratios[own as usize] >= CLEAR_RATIO;
            }
        }
        held.iter().all(|&(count, any_clear)| count < 2 || !any_clear)
    }

    /// The links that the prior allows. Two bodies stay linked only where one of them moves, as a
    /// whole, with the other.
    pub(crate) fn links<'a>(&self, surface: &'a Surface) -> Cow<'a, FaceGraph> {
        let (bodies, graph) = (surface.bodies(), surface.graph());
        if bodies.part_count() == 1 {
            return Cow::Borrowed(graph);
        }
        let mut is_whole = vec![false; bodies.part_count()];
        for (body, _, shared) in bodies.overlaps(&self.parts) {
            is_whole[body as usize] |= shared == bodies.sizes()[body as usize];
        }
        let allowed = |&(a, b): &(u32, u32)| {
            let [first, second] = [a, b].map(|face| bodies.labels()[face as usize] as usize);
            let together = self.parts.labels()[a as usize] == self.parts.labels()[b as usize];
            first == second || (together && (is_whole[first] || is_whole[second]))
        };
        Cow::Owned(FaceGraph::from_links(
            graph.len(),
            &Vec::from_iter(graph.links().filter(allowed)),
        ))
    }
}
