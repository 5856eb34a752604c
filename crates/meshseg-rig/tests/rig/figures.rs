//! Rigs of generated figures, whose true skeleton is known.

use glam::DVec3;
use meshseg_mesh::{Labeling, Mirror, PoseSet, Surface, Symmetry};
use meshseg_rig::{BoneCount, Rig, RigSettings};
use meshseg_synth::{BodySpec, FigureSpec};

use crate::{counted, parts_of, remapped, sound_rig};

const ROTATION_ONLY: RigSettings =
    RigSettings { rotation_only: true, keep_parts: true, ..RigSettings::DEFAULT };

#[test]
fn the_figure_gets_its_true_tree_and_its_pivots_inside_the_mesh() {
    let figure = FigureSpec { poses: 12, ..FigureSpec::default() }.generate();
    let (poses, size) = (&figure.poses, figure.poses.diagonal(0));
    for settings in [RigSettings { keep_parts: true, ..RigSettings::DEFAULT }, ROTATION_ONLY] {
        let rig = sound_rig(poses, &figure.labels, settings).unwrap();
        assert!(rig.rms_error < 0.06, "{}", rig.rms_error);
        assert_eq!(roots(&rig), 1);
        for (child, parent) in figure
            .parents
            .iter()
            .enumerate()
            .filter_map(|(child, parent)| Some((child, (*parent)?)))
        {
            // The root may be either half of the torso, which turns one joint round.
            let lower = if rig.parents[child] == Some(parent) { child } else { parent };
            assert_eq!(
                rig.parents[lower],
                Some(child + parent - lower),
                "{}",
                figure.part_names[child]
            );
            let off = rig.pivots[lower].distance(figure.pivots[0][child].into()) / size;
            assert!(off < 0.02, "{}: {off}", figure.part_names[child]);
            assert!(poses.reference(0).winding_number(poses.polygons(), rig.pivots[lower]) > 0.5);
        }
        assert!(
            ["hips", "chest"].contains(
                &figure.part_names[rig.parents.iter().position(Option::is_none).unwrap()]
            )
        );
    }
}

#[test]
fn poses_that_were_not_learnt_from_are_animated_as_well() {
    let figure = FigureSpec { faces: 1500, poses: 150, ..FigureSpec::default() }.generate();
    let rig = sound_rig(&figure.poses, &figure.labels, ROTATION_ONLY).unwrap();
    assert!(rig.frame_errors[rig.worst_frame()] < 0.1, "{:?}", rig.frame_errors);
}

#[test]
fn units_origin_seams_and_threads_do_not_matter() {
    let figure = FigureSpec { faces: 9000, poses: 3, ..FigureSpec::default() }.generate();
    let (poses, fit) = (&figure.poses, |poses: &PoseSet| {
        sound_rig(poses, &figure.labels, RigSettings::default()).unwrap()
    });
    let clean = fit(poses);
    assert!(
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| fit(poses))
            == clean
    );

    let corners = poses.polygons().corners();
    let soup =
        (0..poses.face_count() as u32).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect();
    let rig = fit(&remapped(poses, soup, |frame| {
        corners.iter().map(|&v| frame.point(v as usize) * 1e-7 + 1e-4).collect()
    }));
    assert!(
        (rig.rms_error / clean.rms_error - 1.0).abs() < 0.15,
        "{} against {}",
        rig.rms_error,
        clean.rms_error
    );
    let mut of_vertices = vec![None; poses.vertex_count()];
    assert!(
        corners
            .iter()
            .zip(&rig.influences)
            .all(|(&v, own)| *of_vertices[v as usize].get_or_insert(own) == own),
        "seams stay shut"
    );
}

#[test]
fn spare_bones_each_lead_a_region_and_do_no_harm() {
    let figure = FigureSpec::default().generate();
    let graph = Surface::new(&figure.poses);
    let pieces = graph
        .graph()
        .patches(
            0,
            |_| 110,
            |a, b| figure.labels.labels()[a as usize] == figure.labels.labels()[b as usize],
        )
        .0;
    let parts = Labeling::from_labels(&pieces);
    assert!(parts.part_count() > 24);
    assert!(sound_rig(&figure.poses, &parts, RigSettings::default()).unwrap().rms_error < 0.06);
}

#[test]
fn the_error_of_a_single_pose_is_the_whole_error() {
    let figure = FigureSpec { faces: 600, poses: 1, ..FigureSpec::default() }.generate();
    let (poses, whole) =
        (&figure.poses, Labeling::from_labels(&vec![0; figure.poses.face_count()]));
    let rig = sound_rig(poses, &whole, RigSettings::default()).unwrap();
    let pairs = poses.reference(0).points().zip(poses.frames()[1].points());
    let squares = pairs
        .map(|(rest, real)| rig.transforms[1][0].transform_point3(rest).distance_squared(real));
    let expected =
        100.0 * (squares.sum::<f64>() / poses.vertex_count() as f64).sqrt() / poses.diagonal(0);
    assert!((rig.rms_error / expected - 1.0).abs() < 1e-9, "{} against {expected}", rig.rms_error);
}

#[test]
fn labels_of_another_mesh_are_refused() {
    let figure = FigureSpec { faces: 300, poses: 1, ..FigureSpec::default() }.generate();
    for faces in [3, 1000] {
        let fault = sound_rig(
            &figure.poses,
            &Labeling::from_labels(&vec![0; faces]),
            RigSettings::default(),
        );
        assert!(fault.unwrap_err().to_string().contains(&format!("{faces} labels")));
    }
}

fn roots(rig: &Rig) -> usize {
    rig.parents.iter().filter(|parent| parent.is_none()).count()
}

fn named(rig: &Rig, name: &str) -> usize {
    rig.names
        .iter()
        .position(|own| own == name)
        .unwrap_or_else(|| panic!("{name}: {:?}", rig.names))
}

#[test]
fn a_skinned_character_comes_back_with_its_own_bones() {
    let body = BodySpec::default().generate();
    let rig = sound_rig(&body.poses, &parts_of(&body), counted(BoneCount::AsNeeded)).unwrap();
    assert_eq!((rig.parents.len(), roots(&rig)), (body.part_count(), 1));
    assert!(rig.rms_error < 0.03 && rig.max_error < 0.6, "{} {}", rig.rms_error, rig.max_error);
}

#[test]
fn a_joint_that_bends_once_in_a_long_clip_is_followed() {
    let spec =
        BodySpec { small_parts: false, poses: 300, bends_once: Some(3), ..Default::default() };
    let body = spec.generate();
    let rig = sound_rig(&body.poses, &parts_of(&body), counted(BoneCount::AsNeeded)).unwrap();
    assert!(rig.max_error < 0.3, "{}", rig.max_error);
}

#[test]
fn limbs_are_named_by_side_and_their_bones_point_along_them() {
    let figure = FigureSpec { poses: 12, ..FigureSpec::default() }.generate();
    let rig = sound_rig(&figure.poses, &figure.labels, ROTATION_ONLY).unwrap();
    for (bone, part) in figure.part_names.iter().enumerate() {
        let side =
            [("left ", ".L"), ("right ", ".R")].into_iter().find(|side| part.starts_with(side.0));
        let name = &rig.names[bone];
        assert_eq!(
            name.find('.').map(|dot| &name[dot..]),
            side.map(|side| side.1),
            "{part}: {name}"
        );
        if let Some(parent) =
            rig.parents[bone].filter(|&at| side.is_some() && rig.names[at].contains('.'))
        {
            let along = (rig.pivots[bone] - rig.pivots[parent]).normalize();
            assert!((rig.axes[parent] * DVec3::Y).dot(along) > 0.999, "{name}");
            assert!((rig.axes[parent] * DVec3::X).dot(rig.axes[bone] * DVec3::X) > 0.7, "{name}");
        }
    }
}

#[test]
fn a_mirror_gives_mirrored_joints_weights_and_names_at_little_cost() {
    let body = BodySpec { small_parts: false, ..Default::default() }.generate();
    let (poses, parts) = (&body.poses, parts_of(&body));
    let mirror = Mirror::find(poses, &Surface::new(poses), Symmetry::Auto).unwrap();
    let (plane, near) = (mirror.plane(), 1e-6 * poses.diagonal(0));
    let free = counted(BoneCount::Exactly(14));
    let rig = sound_rig(poses, &parts, RigSettings { mirror: Some(&mirror), ..free }).unwrap();
    assert!(rig.rms_error < 0.01 + 1.5 * sound_rig(poses, &parts, free).unwrap().rms_error);

    let image = |bone: usize| match rig.names[bone].rsplit_once('.') {
        Some((stem, side)) => {
            named(&rig, &format!("{stem}.{}", if side == "L" { "R" } else { "L" }))
        }
        None => bone,
    };
    assert!(
        (0..14)
            .all(|bone| plane.reflect(rig.pivots[bone]).distance(rig.pivots[image(bone)]) < near)
    );
    let points = Vec::from_iter(poses.reference(0).points());
    for (&point, own) in points.iter().zip(&rig.influences) {
        let opposite = points.iter().position(|other| other.distance(plane.reflect(point)) < near);
        let opposite = rig.influences[opposite.unwrap()];
        assert!(
            own.iter()
                .all(|(bone, weight)| (opposite.weight_of(image(bone)) - weight).abs() < 1e-5)
        );
    }
}
