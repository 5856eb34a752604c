//! Any skin plays the same from either format.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use meshseg_export::Export;
use meshseg_io::{Joint, Loaded, Skin, Space, Take, Track, Transform, placed};
use meshseg_mesh::{Frame, Polygons, PoseSet, UpAxis};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{FORMATS, export_of, read_back};

const JOINTS: usize = 6;
const KEYS: usize = 3;
const POINTS: [[f64; 3]; 5] =
    [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [0.5, 0.5, 1.]];

fn any_transform() -> impl Strategy<Value = Transform> {
    let vector =
        |range: std::ops::Range<f64>| [range.clone(), range.clone(), range].prop_map(DVec3::from);
    (vector(0.7..1.4), vector(-3.0..3.0), vector(-1.0..1.0)).prop_map(
        |(scale, turn, translation)| Transform {
            scale,
            rotation: DQuat::from_scaled_axis(turn),
            translation,
        },
    )
}

/// The first of `poses` is the one at rest.
fn skin(parents: &[usize], mut poses: Vec<Vec<Transform>>, offset: DVec3) -> Skin {
    poses.iter_mut().for_each(|pose| pose[0].translation += offset);
    let joint = |at: usize| Joint {
        name: format!("j{at}"),
        parent: parents[at].checked_rem(at),
        rest: poses[0][at],
        inverse_bind: None,
    };
    let track = |joint| Track {
        joint,
        keys: poses[1..].iter().map(|pose| pose[joint]).collect(),
        translates: true,
        scales: true,
    };
    let (times, tracks) =
        ((0..KEYS).map(|key| key as f64 / 30.0).collect(), (0..JOINTS).map(track).collect());
    let mut skin = Skin {
        joints: (0..JOINTS).map(joint).collect(),
        weights: vec![
            ([5, 4, 3, 2, 1, 0, 0, 0], [0.5, 0.125, 0.125, 0.125, 0.0625, 0.0625, 0., 0.]);
            POINTS.len()
        ],
        takes: vec![Take { name: "a \0\x01 take".into(), times, key_names: Vec::new(), tracks }],
    };
    let bound = placed(&skin.joints, |joint| poses[0][joint]);
    skin.joints
        .iter_mut()
        .zip(bound)
        .for_each(|(joint, place)| joint.inverse_bind = Some(place.inverse()));
    skin
}

fn posed(skin: &Skin, key: usize, point: DVec3) -> DVec3 {
    let (places, (joints, weights)) =
        (placed(&skin.joints, |joint| skin.takes[0].tracks[joint].keys[key]), skin.weights[0]);
    let motion =
        |joint: usize| -> DAffine3 { places[joint] * skin.joints[joint].inverse_bind.unwrap() };
    joints
        .iter()
        .zip(weights)
        .map(|(&joint, weight)| motion(joint.into()).transform_point3(point) * f64::from(weight))
        .sum()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn in_any_units_and_axes_and_at_any_distance(
        parents in vec(0..JOINTS, JOINTS), poses in vec(vec(any_transform(), JOINTS), 1 + KEYS), axes in 0..3_usize, is_far: bool,
    ) {
        let offset = DVec3::new(3e6, 0.0, -1e6) * f64::from(is_far);
        let rest = Frame::F64(POINTS.map(|point| (DVec3::from(point) + offset).into()).into());
        let polygons = Polygons::from_iter([&[3, 2, 1, 0][..], &[0, 1, 4]]);
        let input = Loaded::from(PoseSet::new(polygons, vec![rest.clone()]).unwrap());
        let upright = [DMat3::IDENTITY, UpAxis::Z.upright(), DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y)][axes];
        let (skin, space) = (skin(&parents, poses, offset), Space { metres: Some(0.5), upright: Some(upright) });
        for (format, name, units) in FORMATS {
            let export = Export { skin: skin.clone(), space, ..export_of(&input) };
            let played = read_back(&export.encode(format).unwrap(), name);
            prop_assert_eq!(played.poses.frames().len(), 1 + KEYS);
            prop_assert!(played.clips[0].name.as_ref().is_some_and(|name| name.ends_with(" take")));
            let (polygons, frames) = (played.poses.polygons(), played.poses.frames());
            prop_assert!(frames[0].area_normal(polygons.face(0)).dot(upright * DVec3::NEG_Z) > 0.0);
            for (key, frame) in frames[1..].iter().enumerate() {
                for (point, found) in rest.points().zip(frame.points()) {
                    let expected = upright * posed(&skin, key, point) * 0.5;
                    prop_assert!(expected.distance(found / units) < 1e-4, "{name}: {expected} against {found}");
                }
            }
        }
    }
}

#[test]
fn a_skeleton_is_only_named_if_it_is_bound_within_its_parent() {
    let poses =
        PoseSet::new(Polygons::from_triangles(&[[0, 1, 4]]), vec![Frame::F64(POINTS.into())]);
    let input = Loaded::from(poses.unwrap());
    let turned = Transform { rotation: DQuat::from_rotation_x(1.0), ..Transform::IDENTITY };
    for (rest, is_named) in [(Transform::IDENTITY, true), (turned, false)] {
        let mut export = export_of(&input);
        let joints = &mut export.skin.joints;
        (joints[0].parent, joints[0].inverse_bind) = (Some(1), Some(rest.map().inverse()));
        joints.push(Joint { name: "above".into(), parent: None, rest, inverse_bind: None });
        let bytes = export.encode(FORMATS[0].0).unwrap().bytes;
        assert_eq!(String::from_utf8_lossy(&bytes).contains("\"skeleton\":0"), is_named);
    }
}
