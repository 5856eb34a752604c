//! The groups of shells that travel together, and which of them is the figure.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::contact::{Contact, Gauge, Hold};
use crate::deformation::deformation;
use crate::{Labeling, PoseSet, spread};

/// What moves less than this share of what the liveliest does stands still.
const STILL: f64 = 0.01;
/// What stands still belongs to something that it touches only if that is this many times as large.
const OWNER_FACTOR: f64 = 2.0;
const TRAVEL_SAMPLES: usize = 64;

/// Whether each part moves.
fn moving(gauge: &Gauge, members: &[Vec<u32>]) -> Vec<bool> {
    let travel = |faces: &Vec<u32>| {
        let faces = spread(faces, TRAVEL_SAMPLES).into_iter();
        faces.map(|face| gauge.travel(face)).fold(0.0, f64::max)
    };
    let travels: Vec<f64> = members.par_iter().map(travel).collect();
    let least = STILL * travels.iter().copied().fold(0.0, f64::max);
    travels.iter().map(|&travel| travel >= least).collect()
}

/// Shells that adjoin are one object, and moving objects that touch are one body. A still object
/// joins at most one other, and a larger one: a button belongs to a still chest, but a floor not to
/// the feet on it.
pub(crate) fn bodies(gauge: &Gauge, shells: &Labeling, contacts: &[Contact]) -> Labeling {
    let pairs = |parts: &Labeling, hold: Hold| {
        let held = contacts.par_iter().filter(|contact| contact.hold == hold);
        let pairs = held.map(|contact| contact.faces.map(|face| parts.labels()[face as usize]));
        pairs.filter(|[a, b]| a != b).collect::<Vec<_>>()
    };
    let mut sets = UnionFind::new(shells.part_count());
    for [a, b] in pairs(shells, Hold::Adjoining) {
        sets.union(a, b);
    }
    let objects = shells.merged(&sets.into_labeling());

    let members = objects.members();
    let moves = moving(gauge, &members);
    let sizes: Vec<f64> = members.par_iter().map(|faces| gauge.size(faces)).collect();
    let (mut sets, mut owned) = (UnionFind::new(members.len()), vec![false; members.len()]);
    for mut pair in pairs(&objects, Hold::Touching) {
        pair.sort_by(|&a, &b| sizes[a as usize].total_cmp(&sizes[b as usize]));
        let [small, large] = pair.map(|object| object as usize);
        let belongs = match moves[small] {
            true => moves[large],
            false => {
                sizes[large] >= OWNER_FACTOR * sizes[small]
                    && !std::mem::replace(&mut owned[small], true)
            }
        };
        if belongs {
            sets.union(pair[0], pair[1]);
        }
    }
    objects.merged(&sets.into_labeling())
}

/// The largest body that deforms or, if none does, the largest that moves.
pub(crate) fn figure(poses: &PoseSet, gauge: &Gauge, bodies: &Labeling) -> usize {
    if bodies.part_count() == 1 {
        return 0;
    }
    let members = bodies.members();
    let squares: Vec<f64> = members.par_iter().map(|faces| deformation(poses, faces)).collect();
    let (least, moves) =
        (STILL * STILL * squares.iter().copied().fold(0.0, f64::max), moving(gauge, &members));
    let deforms = |&body: &usize| moves[body] && squares[body] > least;
    (0..members.len()).find(deforms).or(moves.iter().position(|&moves| moves)).unwrap_or(0)
}
