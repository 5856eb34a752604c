//! Parts that only look as if they move alone.
//!
//! A face across a hard joint has corners on both sides, so its centroid follows neither. On a
//! coarse mesh the likelihood gives such faces parts of their own. Their vertices show the truth:
//! each one follows a neighbouring part.

use std::collections::BTreeSet;

use glam::DVec3;
use meshseg_mesh::{Labeling, PoseSet, Surface};
use petgraph::graph::NodeIndex;
use rayon::prelude::*;

use crate::regression::{Group, least_squares};
use crate::{Prior, apply};

/// The most faces of a part, and poses of a subject, that are looked at.
const MOST_FACES: usize = 256;
const MOST_POSES: usize = 16;
/// What a part must explain at its vertices beyond its neighbours, per pose and in units of the
/// noise variance. At its centroids it explains over 200, or it would not be a part.
const LEAST_GAIN: f64 = 50.0;

fn spread<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    items.iter().copied().step_by(items.len().div_ceil(most).max(1)).collect()
}

/// The poses that one map fits worst, in which joints show best, and the share of
/// all poses' misfit that they hold.
fn liveliest(poses: &PoseSet, subject: usize, probes: &[Vec<u32>]) -> (Vec<usize>, f64) {
    let (frames, all) =
        (&poses.subjects()[subject].poses, [spread(&probes.concat(), 4 * MOST_FACES)]);
    let misfits =
        least_squares(poses, Group::all(poses, subject, &all, None), frames, |_, left| {
            left.squares()
        })
        .frames;
    let mut order: Vec<usize> = (0..frames.len()).collect();
    order.sort_by(|&a, &b| misfits[b][0].total_cmp(&misfits[a][0]));
    order.truncate(MOST_POSES);
    let share = order.iter().map(|&pose| misfits[pose][0]).sum::<f64>()
        / misfits.iter().map(|pose| pose[0]).sum::<f64>();
    (order.into_iter().map(|pose| frames[pose]).collect(), if share > 0.0 { share } else { 1.0 })
}

/// The parts whose vertices their neighbours explain better than they do themselves.
pub(crate) fn seam_parts(
    poses: &PoseSet,
    surface: &Surface,
    prior: &Prior,
    labeling: &Labeling,
) -> Vec<u32> {
    let probes: Vec<Vec<u32>> =
        labeling.members().iter().map(|faces| spread(faces, MOST_FACES)).collect();
    let graph = surface.graph().part_graph(labeling);
    // For each part: itself and its neighbours, and its corners.
    let rivals: Vec<Vec<usize>> = (0..probes.len())
        .map(|part| {
            [part]
                .into_iter()
                .chain(graph.neighbors(NodeIndex::new(part)).map(NodeIndex::index))
                .collect()
        })
        .collect();
    let corners: Vec<Vec<u32>> = probes
        .iter()
        .map(|faces| {
            faces.iter().flat_map(|&face| poses.polygons().face(face as usize)).copied().collect()
        })
        .collect();

    // For each part, corner and rival, the squared error in units of the noise variance.
    let mut errors: Vec<Vec<f64>> = corners
        .iter()
        .zip(&rivals)
        .map(|(corners, rivals)| vec![0.0; corners.len() * rivals.len()])
        .collect();
    for (subject, own) in prior.subjects.iter().enumerate() {
        let ((frames, share), groups) =
            (liveliest(poses, subject, &probes), Group::all(poses, subject, &probes, None));
        let centres: Vec<DVec3> = groups.iter().map(|group| group.centre).collect();
        let maps = least_squares(poses, groups, &frames, |map, _| *map).frames;
        let scale = prior.n0 / own.s0[0][0] / share;
        errors.par_iter_mut().enumerate().for_each(|(part, errors)| {
            for (&vertex, errors) in corners[part].iter().zip(errors.chunks_mut(rivals[part].len()))
            {
                let rest = poses.reference(subject).point(vertex as usize);
                for (&frame, maps) in frames.iter().zip(&maps) {
                    let posed = poses.frames()[frame].point(vertex as usize);
                    for (error, &rival) in errors.iter_mut().zip(&rivals[part]) {
                        *error += scale
                            * apply(&maps[rival], rest - centres[rival]).distance_squared(posed);
                    }
                }
            }
        });
    }

    let mut seams = BTreeSet::new();
    for part in (0..probes.len()).rev() {
        let elsewhere = |errors: &[f64]| {
            let others = errors
                .iter()
                .zip(&rivals[part])
                .skip(1)
                .filter(|(_, rival)| !seams.contains(*rival));
            others.map(|(error, _)| *error).fold(f64::INFINITY, f64::min)
        };
        let weight = probes[part].iter().map(|&face| surface.weight(face as usize)).sum::<f64>()
            * labeling.sizes()[part] as f64
            / probes[part].len() as f64;
        let total = |term: &dyn Fn(&[f64]) -> f64| {
            errors[part].chunks(rivals[part].len()).map(term).sum::<f64>() * weight
                / corners[part].len() as f64
        };
        let gain = total(&|errors| (elsewhere(errors) - errors[0]).max(0.0));
        // A thin limb's ends follow its neighbours too, but they follow the limb itself better.
        if gain < LEAST_GAIN * poses.pose_count() as f64
            && total(&elsewhere) < total(&|errors| errors[0])
        {
            seams.insert(part);
        }
    }
    seams.into_iter().map(|part| part as u32).collect()
}
