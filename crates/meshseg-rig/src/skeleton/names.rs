//! Names that say where a bone is: its chain, its place there and its side.

use std::collections::{HashMap, HashSet};

use super::Joints;
use super::chains::Chains;
use super::sides::Side;
use crate::bones::Freedom;
use crate::draft::Draft;

#[derive(Clone, Default)]
struct Place {
    chain: String,
    /// The limb that the chain is, or branches from; empty in a trunk.
    limb: String,
    index: usize,
    side: &'static str,
}

pub(super) fn of_chains(chains: &Chains, joints: &Joints, draft: &Draft) -> Vec<String> {
    let (parents, sides) = (&joints.parents, &chains.sides);
    let starts_chain =
        |&bone: &usize| parents[bone].is_none_or(|parent| chains.heirs[parent] != Some(bone));
    let is_alone = |bone: usize| parents[bone].is_none() && chains.children[bone].is_empty();
    // Two bricks of a wall are not its left and right.
    let images = sides.pairs(
        (0..parents.len())
            .filter(starts_chain)
            .filter(|&bone| sides.is_mirrored() || !is_alone(bone)),
    );
    let (mut places, mut counts) =
        (vec![None::<Place>; parents.len()], HashMap::<String, usize>::new());
    for &bone in &joints.order {
        let above = parents[bone].and_then(|parent| places[parent].clone());
        if let Some(above) = above.clone().filter(|_| !starts_chain(&bone)) {
            places[bone] = Some(Place { index: above.index + 1, ..above });
            continue;
        }
        let mut along = std::iter::successors(Some(bone), |&bone| chains.heirs[bone]);
        let kind = match &above {
            Some(above) if above.limb.is_empty() => "limb".into(),
            Some(above) => format!("{}_branch", above.limb),
            None if along.any(|bone| chains.children[bone].len() > 1) => "spine".into(),
            None if !is_alone(bone) => "chain".into(),
            None if draft.roles[bone].freedom == Freedom::Still => "still".into(),
            None if draft.roles[bone].is_piece => "piece".into(),
            None => "patch".into(),
        };
        let mirrored = images[bone].and_then(|image| places[image].clone());
        let chain = mirrored.map(|place| place.chain).unwrap_or_else(|| {
            let count = counts.entry(kind.clone()).or_default();
            *count += 1;
            if *count == 1 && above.is_none() && !is_alone(bone) {
                kind
            } else {
                format!("{kind}{count}")
            }
        });
        let side = match images[bone].map(|_| sides.of_bones[bone]) {
            Some(Side::Left) => ".L",
            Some(_) => ".R",
            None => above.as_ref().map_or("", |above| above.side),
        };
        let limb =
            above.map(|above| if above.limb.is_empty() { chain.clone() } else { above.limb });
        places[bone] = Some(Place { chain, limb: limb.unwrap_or_default(), index: 0, side });
    }

    let mut taken = HashSet::new();
    let name = |(bone, Place { chain, index, side, .. }): (usize, Place)| {
        let stem = if is_alone(bone) { chain } else { format!("{chain}_{index}") };
        let copies = (2..).map(|copy| format!("{stem}_{copy}{side}"));
        let mut variants = std::iter::once(format!("{stem}{side}")).chain(copies);
        variants.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    places.into_iter().flatten().enumerate().map(name).collect()
}
