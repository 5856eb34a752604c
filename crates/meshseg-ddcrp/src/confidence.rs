use std::cmp::Reverse;

use meshseg_mesh::Labeling;
use rayon::prelude::*;

/// For each part of `other`, the part of `reported` that it stands for, if any. Parts are paired
/// one to one, largest overlap first.
fn counterparts(reported: &Labeling, other: &Labeling) -> Vec<Option<u32>> {
    let mut overlaps = reported.overlaps(other);
    overlaps.sort_by_key(|&(_, _, shared)| Reverse(shared));
    let (mut counterparts, mut taken) =
        (vec![None; other.part_count()], vec![false; reported.part_count()]);
    for (ours, theirs, _) in overlaps {
        if counterparts[theirs as usize].is_none() && !taken[ours as usize] {
            (counterparts[theirs as usize], taken[ours as usize]) = (Some(ours), true);
        }
    }
    counterparts
}

/// For each face, the share of `others` that put it in the counterpart of its reported part;
/// 1 if there are none.
pub(crate) fn agreement(reported: &Labeling, others: &[&Labeling]) -> Vec<f32> {
    let matches: Vec<_> = others.par_iter().map(|other| counterparts(reported, other)).collect();
    let confidence = |(face, &part): (usize, &u32)| {
        let agrees = others
            .iter()
            .zip(&matches)
            .filter(|(other, to)| to[other.labels()[face] as usize] == Some(part));
        1.0 - (others.len() - agrees.count()) as f32 / others.len().max(1) as f32
    };
    reported.labels().par_iter().with_min_len(4096).enumerate().map(confidence).collect()
}
