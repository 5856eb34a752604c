//! Loose pieces, cloth and things that grow.

use glam::{DAffine3, DVec3};
use meshseg_mesh::{Bounds, Frame, Labeling, PoseSet};
use meshseg_rig::{BoneCount, RigSettings};
use meshseg_synth::DebrisSpec;

use crate::{counted, parts_of, sound_rig};

const SIDE: u32 = 24;

/// A unit square of quads, and one part for all of it. `moved` takes a point and a time from 0 to 1.
pub fn sheet(moved: impl Fn(DVec3, f64) -> DVec3) -> (PoseSet, Labeling) {
    let rest =
        |at: u32| DVec3::new((at % SIDE).into(), (at / SIDE).into(), 0.0) / f64::from(SIDE - 1);
    let frame = |key: i32| {
        Frame::F64(
            (0..SIDE * SIDE).map(|at| moved(rest(at), f64::from(key) / 12.0).to_array()).collect(),
        )
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1);
    let quads = corners.map(|at| [at, at + 1, at + SIDE + 1, at + SIDE]).collect();
    let poses = PoseSet::new(quads, (0..=12).map(frame).collect()).unwrap();
    let whole = Labeling::from_labels(&vec![0; poses.face_count()]);
    (poses, whole)
}

/// Pinned along x = 0.
pub fn flag() -> (PoseSet, Labeling) {
    sheet(|at, time| at + DVec3::Z * 0.12 * at.x * (9.0 * at.x + 2.0 * at.y - 6.0 * time).sin())
}

#[test]
fn each_loose_piece_has_one_bone_at_its_centre_and_no_parent() {
    let debris = DebrisSpec { pieces: 300, still: 0, toppling: 0, ..Default::default() }.generate();
    let rig = sound_rig(&debris.poses, &parts_of(&debris), counted(BoneCount::AsNeeded)).unwrap();
    assert_eq!((rig.parents, rig.is_piece), (vec![None; 300], vec![true; 300]));
    assert!(rig.max_error < 1e-3 && rig.influences.iter().all(|own| own.weights[0] == 1.0));
    for (bone, pivot) in rig.pivots.iter().enumerate() {
        let points = debris.poses.reference(0).points().zip(&rig.influences);
        let piece =
            Bounds::around(points.filter(|(_, own)| own.leader() == bone).map(|pair| pair.0));
        assert!(pivot.distance(piece.centre()) < 1e-3 * piece.diagonal());
    }
}

#[test]
fn a_flag_keeps_its_shading_and_its_pinned_edge() {
    let (poses, whole) = flag();
    for count in [BoneCount::Exactly(12), BoneCount::AsNeeded] {
        let rig = sound_rig(&poses, &whole, counted(count)).unwrap();
        assert!(
            rig.rms_error < 0.1 && rig.normal_error < 4.0,
            "{} {}",
            rig.rms_error,
            rig.normal_error
        );
        for own in rig.influences.iter().step_by(SIDE as usize) {
            assert!(rig.transforms.iter().all(|maps| own.blend(maps) == DAffine3::IDENTITY));
        }
    }
}

#[test]
fn what_grows_gets_more_rigid_bones_or_one_that_stretches() {
    let (poses, whole) = sheet(|at, time| (at + 1.0) * DVec3::new(1.0 + time, 1.0 + time, 1.0));
    let rigid = sound_rig(&poses, &whole, counted(BoneCount::AsNeeded)).unwrap();
    assert!(rigid.parents.len() > 2 && rigid.rms_error < 0.3, "{}", rigid.rms_error);
    let stretching = RigSettings { stretch: true, ..counted(BoneCount::AsNeeded) };
    let rig = sound_rig(&poses, &whole, stretching).unwrap();
    assert!(rig.parents.len() == 1 && rig.rms_error < 0.01, "{}", rig.rms_error);
}
