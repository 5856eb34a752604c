//! How often other labelings agree with the reported one.

use std::cmp::Reverse;

use meshseg_mesh::Labeling;
use rayon::prelude::*;

/// For each part of `other`, the part of `reported` that it stands for, if any. Parts are paired
/// one to one, largest overlap first.
fn counterparts(
    reported: &Labeling,
    other: &Labeling,
    members: &[Vec<u32>],
    faces: &(impl Fn(u32) -> usize + Sync),
) -> Vec<Option<u32>> {
    let (mut shared, mut overlaps) = (vec![0; other.part_count()], Vec::new());
    for (ours, sites) in (0..).zip(members) {
        let theirs = |site: u32| other.labels()[site as usize] as usize;
        sites.iter().for_each(|&site| shared[theirs(site)] += faces(site));
        for theirs in sites.iter().map(|&site| theirs(site)) {
            if shared[theirs] > 0 {
                overlaps.push((Reverse(std::mem::take(&mut shared[theirs])), ours, theirs));
            }
        }
    }
    overlaps.sort_unstable();
    let (mut counterparts, mut taken) =
        (vec![None; other.part_count()], vec![false; reported.part_count()]);
    for (_, ours, theirs) in overlaps {
        if counterparts[theirs].is_none() && !taken[ours as usize] {
            (counterparts[theirs], taken[ours as usize]) = (Some(ours), true);
        }
    }
    counterparts
}

/// For each site, the share of `others` that put it in the counterpart of its reported part; 1 if
/// there are none. Parts are paired one to one by their overlap, in which a site is so many `faces`.
pub fn agreement(
    reported: &Labeling,
    others: &[&Labeling],
    faces: impl Fn(u32) -> usize + Sync,
) -> Vec<f32> {
    let members = reported.members();
    let matches: Vec<_> =
        others.par_iter().map(|other| counterparts(reported, other, &members, &faces)).collect();
    let share = |(site, &part): (usize, &u32)| {
        let each = others.iter().zip(&matches);
        let agrees = each.filter(|(other, to)| to[other.labels()[site] as usize] == Some(part));
        if others.is_empty() { 1.0 } else { agrees.count() as f32 / others.len() as f32 }
    };
    reported.labels().par_iter().with_min_len(4096).enumerate().map(share).collect()
}
