//! Which bones are joined, and which of each tree is its root.

use std::collections::HashSet;

use glam::DAffine3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::hinge::Hinge;
use super::regions::{Bond, Regions};
use crate::bones::Freedom;
use crate::draft::Draft;

/// A joint under one skin holds if its gap is below this share of the larger bone's radius.
const SKIN_GAP: f64 = 0.5;
/// Separate pieces must turn by this many radians, about a point whose gap is below this share of
/// the smaller one's radius. Debris does not do that by chance.
const LEAST_BEND: f64 = 0.1;
const PIECE_GAP: f64 = 0.02;
/// How wide the border between separate pieces counts as, for its length over the root of an area.
const LOOSE_WIDTH: f64 = 0.3;
/// A tree with this many joints that hold is a figure.
const FEWEST_JOINTS: usize = 4;
/// A branch with this share of its tree's area is a limb, and not a finger.
const LIMB_SHARE: f64 = 0.03;

/// Two bones that are joined.
#[derive(Clone, Copy)]
struct Joint {
    bones: [usize; 2],
    /// The lower, the likelier that it is a real joint.
    doubt: f64,
    is_firm: bool,
}

/// A figure of separate pieces may have hidden bones, or feet that move on their own. Those stay
/// near the figure, though no joint holds them.
fn candidate(
    regions: &Regions,
    draft: &Draft,
    bones: [usize; 2],
    bond: Bond,
    must_hold: bool,
) -> Option<Joint> {
    // Gaps that the fit's own error could make all count as a true joint.
    let least_gap = (0.5 * (draft.errors.places / draft.poses.len() as f64).sqrt()).max(1e-6);
    let (border, [first, second]) =
        (regions.border(bones[0], bones[1]), bones.map(|bone| regions.of_bones[bone]));
    let hinge = Hinge::new(&[(bones, DAffine3::IDENTITY)], border, &draft.poses);
    let (gap, radii) = (hinge.gap(hinge.best_pivot()), [first.radius(), second.radius()]);
    let (smaller, larger) = (radii[0].min(radii[1]), radii[0].max(radii[1]));
    let width = border.weight / first.weight.min(second.weight).sqrt();
    let (is_firm, is_near, width) = match bond {
        Bond::Loose => {
            let both_move = bones.iter().all(|&bone| draft.roles[bone].freedom != Freedom::Still);
            let is_hinged = hinge.bend() > LEAST_BEND && gap < PIECE_GAP * smaller;
            (is_hinged, both_move && gap < smaller.min(SKIN_GAP * larger), LOOSE_WIDTH)
        }
        Bond::Creased => (must_hold || gap < PIECE_GAP * smaller, false, width),
        Bond::Adjoining => {
            // With few bones a limb's joints open wide, but it still turns more than it slides.
            let reach = (SKIN_GAP + hinge.bend()) * larger.max(border.radius());
            (must_hold || gap < reach, true, width)
        }
    };
    (is_firm || is_near).then_some(Joint { bones, doubt: (gap + least_gap) / width, is_firm })
}

pub(super) struct Forest {
    /// For each bone, those that it is joined to.
    pub joined: Vec<Vec<usize>>,
    /// The pairs among them that only stay near each other.
    pub slack: HashSet<[usize; 2]>,
}

/// The spanning forest of the joints that hold, those that open least and have the widest borders
/// first. A figure then also takes in what stays near it. A skin that `must_hold` is never parted.
pub(super) fn forest(regions: &Regions, draft: &Draft, must_hold: bool) -> Forest {
    let each = regions.borders.par_iter();
    let mut joints: Vec<Joint> = each
        .filter_map(|(&(a, b), &(bond, _))| candidate(regions, draft, [a, b], bond, must_hold))
        .collect();
    joints.sort_by(|a, b| b.is_firm.cmp(&a.is_firm).then(a.doubt.total_cmp(&b.doubt)));
    let (mut trees, mut firm_joints) = (UnionFind::new(draft.bones()), vec![0; draft.bones()]);
    let mut forest = Forest { joined: vec![Vec::new(); draft.bones()], slack: HashSet::new() };
    for Joint { bones, is_firm, .. } in joints {
        let images = bones.map(|bone| draft.roles[bone].image);
        let mut ends = [bones, images].map(|pair| pair.map(|bone| trees.find_mut(bone)));
        ends.iter_mut().for_each(|ends| ends.sort_unstable());
        // A joint between sides would have to be there twice, which closes a loop.
        let closes_loop = bones != images && bones != [images[1], images[0]] && ends[0] == ends[1];
        if closes_loop
            || (!is_firm && ends[0].iter().all(|&tree| firm_joints[tree] < FEWEST_JOINTS))
        {
            continue;
        }
        for [a, b] in [bones, images] {
            let total = firm_joints[trees.find_mut(a)]
                + firm_joints[trees.find_mut(b)]
                + usize::from(is_firm);
            if trees.union(a, b) {
                firm_joints[trees.find_mut(a)] = total;
                forest.joined[a].push(b);
                forest.joined[b].push(a);
                forest.slack.extend([[a, b], [b, a]].into_iter().filter(|_| !is_firm));
            }
        }
    }
    forest
}

/// The bones of a tree from `root` outwards, each with its parent.
pub(super) fn walk(joined: &[Vec<usize>], root: usize) -> Vec<(usize, Option<usize>)> {
    let (mut order, mut next) = (vec![(root, None)], 0);
    while let Some(&(bone, parent)) = order.get(next) {
        order.extend(
            joined[bone]
                .iter()
                .filter(|&&other| Some(other) != parent)
                .map(|&child| (child, Some(bone))),
        );
        next += 1;
    }
    order
}

/// The trunk of the tree that holds `any` bone: where most limbs meet, and of those the most central.
/// `carried` is scratch space.
fn trunk(
    joined: &[Vec<usize>],
    any: usize,
    regions: &Regions,
    draft: &Draft,
    carried: &mut [f64],
) -> (usize, usize) {
    let order = walk(joined, any);
    order.iter().for_each(|&(bone, _)| carried[bone] = regions.of_bones[bone].weight);
    for &(bone, parent) in order.iter().rev() {
        parent.inspect(|&parent| carried[parent] += carried[bone]);
    }
    let total = carried[any];
    let rank = |&(bone, parent): &(usize, Option<usize>)| {
        let beyond = |&other: &usize| if Some(other) == parent { total - carried[bone] } else { carried[other] } / total;
        let limbs = joined[bone].iter().map(beyond).filter(|&share| share >= LIMB_SHARE).count();
        let largest = joined[bone].iter().map(beyond).fold(0.0, f64::max);
        let is_central = draft.roles[bone].image == bone;
        (
            bone,
            limbs,
            f64::from(is_central) + if limbs > 2 && largest < 0.8 { 1.0 } else { 0.0 } - largest,
        )
    };
    let best = order.iter().map(rank).max_by(|a, b| a.2.total_cmp(&b.2));
    best.map_or((any, 0), |(bone, limbs, _)| (bone, limbs))
}

/// Every bone after its parent. What never moves must have no parent that does: it roots its tree,
/// as a flag's pole does, unless it is a small end of a figure, such as a planted foot.
pub(super) fn rooted(
    mut joined: Vec<Vec<usize>>,
    regions: &Regions,
    draft: &Draft,
) -> Vec<(usize, Option<usize>)> {
    let (mut order, mut is_placed, mut carried) =
        (Vec::new(), vec![false; joined.len()], vec![0.0; joined.len()]);
    let area = |bone: usize| regions.of_bones[bone].weight;
    let is_still = |bone: usize| draft.roles[bone].freedom == Freedom::Still;
    let mut waiting: Vec<usize> = (0..joined.len()).rev().collect();
    while let Some(any) = waiting.pop() {
        if is_placed[any] {
            continue;
        }
        let (mut root, limbs) = trunk(&joined, any, regions, draft, &mut carried);
        let bones = walk(&joined, any).into_iter().map(|(bone, _)| bone);
        if let Some(pin) =
            bones.filter(|&bone| is_still(bone)).max_by(|&a, &b| area(a).total_cmp(&area(b)))
        {
            let is_foot = limbs > 2 && joined[pin].len() == 1 && area(pin) < 0.1 * carried[any];
            root = if is_foot { root } else { pin };
        }

        for (bone, parent) in walk(&joined, root) {
            if let Some(parent) = parent.filter(|&parent| is_still(bone) && !is_still(parent)) {
                joined[bone].retain(|&other| other != parent);
                joined[parent].retain(|&other| other != bone);
                waiting.push(bone);
            }
        }
        for (bone, parent) in walk(&joined, root) {
            is_placed[bone] = true;
            order.push((bone, parent));
        }
    }
    order
}
