//! What any rig must satisfy, on figures, scenes and awkward meshes, and at any budget.

mod budgets;
mod figures;
mod scenes;

use std::collections::HashSet;

use glam::{DMat3, DVec3};
use meshseg_mesh::{Frame, Labeling, Polygons, PoseSet, Surface};
use meshseg_rig::{BoneCount, ErrorTarget, Rig, RigError, RigSettings};
use meshseg_synth::KnownParts;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn counted(count: BoneCount) -> RigSettings<'static> {
    RigSettings { count, ..RigSettings::DEFAULT }
}

/// The true parts, with each face between two of them given to a neighbour's.
fn parts_of(known: &KnownParts) -> Labeling {
    let (surface, mut labels) = (Surface::new(&known.poses), known.true_parts.clone());
    let mut reached =
        Vec::from_iter((0..).zip(&labels).filter_map(|(face, part)| part.map(|_| face)));
    surface.graph().flood(&mut reached, usize::MAX, |from, to| {
        let given = labels[from as usize];
        labels[to as usize].is_none()
            && std::mem::replace(&mut labels[to as usize], given).is_none()
    });
    Labeling::from_labels(&Vec::from_iter(labels.into_iter().flatten()))
}

fn remapped(poses: &PoseSet, polygons: Polygons, frame: impl Fn(&Frame) -> Vec<DVec3>) -> PoseSet {
    let frames = poses
        .frames()
        .iter()
        .map(|old| Frame::F64(frame(old).iter().map(DVec3::to_array).collect()));
    PoseSet::new(polygons, frames.collect()).unwrap()
}

/// Fits a rig, and checks everything that any rig must satisfy.
fn sound_rig(poses: &PoseSet, parts: &Labeling, settings: RigSettings) -> Result<Rig, RigError> {
    let rig = Rig::fit(poses, &Surface::new(poses), parts, &settings, &|_| true)?;
    let bones = rig.parents.len();
    match settings.count {
        BoneCount::AsParts => assert_eq!(bones, parts.part_count()),
        BoneCount::Exactly(count) => assert_eq!(bones, count),
        BoneCount::AsNeeded => assert!(bones >= parts.part_count()),
        BoneCount::Fewest { most, .. } => assert!(bones <= most),
    }
    assert_sound_weights(&rig, poses, &settings);
    assert_sound_motion(&rig, poses, &settings);
    let ancestors = |bone| std::iter::successors(Some(bone), |&bone| rig.parents[bone]);
    assert!((0..bones).all(|bone| ancestors(bone).nth(bones).is_none()));
    assert_eq!(HashSet::<_>::from_iter(&rig.names).len(), bones, "{:?}", rig.names);
    assert!(rig.pivots.iter().all(|pivot| pivot.is_finite()) && rig.normal_error.is_finite());
    assert!(rig.axes.iter().all(|axes| axes.is_normalized()));
    Ok(rig)
}

fn assert_sound_weights(rig: &Rig, poses: &PoseSet, settings: &RigSettings) {
    for vertex in &rig.influences {
        assert!(vertex.weights.is_sorted_by(|a, b| a >= b) && vertex.weights[7] >= 0.0);
        assert_eq!(vertex.weights.map(f64::from).iter().sum::<f64>(), 1.0);
        assert!(vertex.iter().count() <= settings.influences);
    }
    let counted = if settings.bake || settings.stretch { settings.influences } else { 1 };
    let used = poses.polygons().corners().iter().map(|&vertex| &rig.influences[vertex as usize]);
    let at_work =
        HashSet::<_>::from_iter(used.flat_map(|own| own.iter().take(counted).map(|pair| pair.0)));
    assert_eq!(at_work.len(), rig.parents.len(), "every bone leads, or moves something in a bake");
}

fn assert_sound_motion(rig: &Rig, poses: &PoseSet, settings: &RigSettings) {
    let (mut largest, size) = (0.0_f64, poses.diagonal(0));
    for (maps, frame) in rig.transforms.iter().zip(poses.frames()) {
        for (bone, map) in maps.iter().enumerate() {
            let turned = map.matrix3 * DMat3::from_quat(rig.axes[bone]);
            let squares = turned.transpose() * turned;
            let scales = if settings.stretch { squares.diagonal() } else { DVec3::ONE };
            assert!(
                squares.abs_diff_eq(DMat3::from_diagonal(scales), 1e-8)
                    && turned.determinant() > 0.0
            );
            if let Some(parent) = rig.parents[bone].filter(|_| settings.rotation_only) {
                let [a, b] = [map, &maps[parent]].map(|map| map.transform_point3(rig.pivots[bone]));
                assert!(a.distance(b) < 1e-8 * size);
            }
        }
        for vertex in poses.polygons().corners().iter().map(|&vertex| vertex as usize) {
            let played = rig.influences[vertex].skin(maps, poses.reference(0).point(vertex));
            largest = largest.max(100.0 * played.distance(frame.point(vertex)) / size);
        }
    }
    assert!((largest - rig.max_error).abs() < 1e-6, "{largest} against {}", rig.max_error);
    assert!(rig.rms_error <= rig.max_error + 1e-12);
}

fn any_count() -> impl Strategy<Value = BoneCount> {
    let fewest = |rms, max| BoneCount::Fewest { target: ErrorTarget { rms, max }, most: 12 };
    prop_oneof![
        Just(BoneCount::AsParts),
        Just(BoneCount::AsNeeded),
        (1..16_usize).prop_map(BoneCount::Exactly),
        (0.1..30.0).prop_map(move |rms| fewest(Some(rms), None)),
        (0.1..30.0).prop_map(move |max| fewest(None, Some(max))),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 80, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_small_mesh_in_any_motion_gets_a_sound_rig(
        faces in vec((vec(0u32..16, 3..5), 0u8..5), 1..24), points in vec([0u8..3, 0u8..3, 0u8..2], 48),
        count in any_count(), influences in 1..=8_usize, kind in 0..5,
    ) {
        let frames = points.chunks(16).map(|frame| Frame::F32(frame.iter().map(|p| p.map(f32::from)).collect()));
        let poses = PoseSet::new(faces.iter().map(|face| &face.0).collect(), frames.collect()).unwrap();
        let parts = Labeling::from_labels(&Vec::from_iter(faces.iter().map(|face| face.1)));
        let [rotation_only, bake, stretch] = [1, 2, 3].map(|own| own == kind);
        let keep_parts = kind == 4 && count == BoneCount::AsParts;
        let settings = RigSettings { influences, rotation_only, bake, stretch, keep_parts, ..counted(count) };
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let fault = one_thread.install(|| sound_rig(&poses, &parts, settings)).err();
        prop_assert!(matches!(fault, None | Some(RigError::TooFewVertices { .. } | RigError::NothingToFit)), "{fault:?}");
    }
}
