//! Rigs of generated figures, whose true skeleton is known, and of awkward meshes.

use glam::{DMat3, DVec3};
use meshseg_mesh::{Frame, Labeling, Polygons, PoseSet, Surface};
use meshseg_rig::{Rig, RigError, RigSettings};
use meshseg_synth::FigureSpec;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ROTATION_ONLY: RigSettings =
    RigSettings { subject: 0, rotation_only: true, keep_parts: true };

/// Fits a rig, and checks everything that any rig must satisfy.
fn sound_rig(poses: &PoseSet, parts: &Labeling, settings: RigSettings) -> Result<Rig, RigError> {
    let rig = Rig::fit(poses, &Surface::new(poses), parts, &settings, &|_| true)?;
    let (bones, corners) = (parts.part_count(), poses.polygons().corners());
    for vertex in &rig.influences {
        assert!(vertex.weights.is_sorted_by(|a, b| a >= b) && vertex.weights[3] >= 0.0);
        assert_eq!(vertex.weights.map(f64::from).iter().sum::<f64>(), 1.0);
    }
    assert!((0..bones).all(|bone| {
        corners.iter().any(|&vertex| rig.influences[vertex as usize].leader() == bone)
    }));
    assert_eq!((rig.parents.len(), rig.parents.iter().flatten().count()), (bones, bones - 1));
    assert!((0..bones).all(|bone| {
        std::iter::successors(Some(bone), |&bone| rig.parents[bone]).nth(bones).is_none()
    }));
    for maps in &rig.transforms {
        for (bone, map) in maps.iter().enumerate() {
            assert!(
                (map.matrix3 * map.matrix3.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-9)
                    && map.matrix3.determinant() > 0.0
            );
            if let Some(parent) = rig.parents[bone].filter(|_| settings.rotation_only) {
                let [a, b] = [map, &maps[parent]].map(|map| map.transform_point3(rig.pivots[bone]));
                assert!(a.distance(b) < 1e-8 * poses.diagonal(0));
            }
        }
    }
    assert!(rig.rms_error.is_finite() && rig.pivots.iter().all(|pivot| pivot.is_finite()));
    Ok(rig)
}

fn remapped(poses: &PoseSet, polygons: Polygons, frame: impl Fn(&Frame) -> Vec<DVec3>) -> PoseSet {
    let frames = poses
        .frames()
        .iter()
        .map(|old| Frame::F64(frame(old).iter().map(DVec3::to_array).collect()));
    PoseSet::new(polygons, frames.collect()).unwrap()
}

#[test]
fn the_figure_gets_its_true_tree_and_its_pivots_inside_the_mesh() {
    let figure = FigureSpec { poses: 12, ..FigureSpec::default() }.generate();
    let (poses, size) = (&figure.poses, figure.poses.diagonal(0));
    for settings in [RigSettings::default(), ROTATION_ONLY] {
        let rig = sound_rig(poses, &figure.labels, settings).unwrap();
        assert!(rig.rms_error < 0.06, "{}", rig.rms_error);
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

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_small_mesh_in_any_motion_gets_a_sound_rig(
        faces in vec((vec(0u32..16, 3..5), 0u8..5), 1..24), points in vec([0u8..3, 0u8..3, 0u8..2], 48), rotation_only: bool,
    ) {
        let frames = points.chunks(16).map(|frame| Frame::F32(frame.iter().map(|p| p.map(f32::from)).collect()));
        let poses = PoseSet::new(faces.iter().map(|face| &face.0).collect(), frames.collect()).unwrap();
        let parts = Labeling::from_labels(&Vec::from_iter(faces.iter().map(|face| face.1)));
        let fault = sound_rig(&poses, &parts, RigSettings { rotation_only, ..RigSettings::default() }).err();
        prop_assert!(matches!(fault, None | Some(RigError::TooFewVertices { .. } | RigError::NothingToFit)), "{fault:?}");
    }
}
