//! Fixed counts, symmetry, smoothing and confidence.

use glam::DVec3;
use meshseg_ddcrp::{ModelError, Prediction, Prior, Settings, solve};
use meshseg_mesh::{Labeling, MeshError, Mirror, PoseSet, Surface, Symmetry, smooth_borders};
use meshseg_synth::FigureSpec;

use crate::parts::{figure, mapped, rigid_motion, solve_with, with_frames};

fn error(poses: &PoseSet, labeling: &Labeling) -> f64 {
    Prediction::new(poses, labeling, None).unwrap().overall.mean_error
}

#[test]
fn any_possible_count_is_met_exactly_by_the_result_and_its_samples() {
    let poses = FigureSpec { faces: 300, poses: 3, ..FigureSpec::default() }.generate().poses;
    let faces = poses.face_count();
    for count in [1, 2, 7, 40, faces / 2, faces - 1, faces] {
        let solution = solve_with(
            &poses,
            &Settings { parts: Some(count), samples: 2, ..Settings::default() },
            &(),
        );
        assert!(
            solution
                .samples
                .iter()
                .chain([&solution.labeling])
                .all(|parts| parts.part_count() == count)
        );
    }
    let surface = Surface::new(&poses);
    let (prior, settings) = (
        Prior::scaled(&poses, &surface, 1.0).unwrap(),
        Settings { parts: Some(faces + 1), ..Settings::default() },
    );
    assert!(matches!(
        solve(&poses, &surface, &prior, &settings, &()),
        Err(ModelError::TooManyParts { .. })
    ));
}

#[test]
fn at_the_true_count_the_parts_predict_as_well_as_the_true_ones() {
    let figure = FigureSpec { faces: 8000, poses: 12, ..FigureSpec::default() }.generate();
    let solution = solve_with(
        &figure.poses,
        &Settings { parts: Some(figure.labels.part_count()), ..Settings::default() },
        &(),
    );
    assert!(error(&figure.poses, &solution.labeling) <= error(&figure.poses, &figure.labels));

    let (confidence, graph) =
        (solution.face_confidence(&solution.labeling), Surface::new(&figure.poses));
    let doubt = |rings: usize| {
        let faces = graph.graph().inward_from_borders(solution.labeling.labels(), rings);
        (faces.iter().map(|&face| 1.0 - confidence[face as usize]).sum::<f32>(), faces.len() as f32)
    };
    // Other poses move a border by a few faces, and leave the inside of a part alone.
    let [border, near, all] = [0, 8, usize::MAX].map(doubt);
    let (on_borders, inside) = (border.0 / border.1, (all.0 - near.0) / (all.1 - near.1));
    assert!(on_borders > 20.0 * inside && all.0 < 0.05 * all.1, "{on_borders}, {inside}, {all:?}");
}

#[test]
fn symmetric_parts_pair_up_at_any_count_and_orientation() {
    let upright = figure().poses;
    let turned = with_frames(
        &upright,
        upright.frames().iter().map(|frame| mapped(frame, |p| rigid_motion(2).transform_point3(p))),
    );
    for (poses, plane, parts) in [
        (&upright, Symmetry::X, Some(16)),
        (&upright, Symmetry::X, Some(11)),
        (&turned, Symmetry::Auto, None),
    ] {
        let mirror = Mirror::find(poses, &Surface::new(poses), plane).unwrap();
        let found = solve_with(
            poses,
            &Settings { parts, mirror: Some(mirror.clone()), ..Settings::default() },
            &(),
        )
        .labeling;
        assert!(parts.is_none_or(|count| count == found.part_count()));
        let images: Vec<usize> = mirror.parts(&found).into_iter().map(Option::unwrap).collect();
        assert!(
            images.iter().enumerate().filter(|(part, image)| part != *image).count() >= 6,
            "legs pair up"
        );
        let labels = found.labels();
        let mirrored = labels
            .iter()
            .zip(mirror.images())
            .filter(|&(&part, &image)| images[part as usize] == labels[image as usize] as usize);
        assert!(mirrored.count() as f64 > 0.97 * labels.len() as f64);
    }
}

#[test]
fn a_lopsided_reference_is_refused() {
    let poses = figure().poses;
    let twisted = with_frames(
        &poses,
        poses.frames().iter().map(|frame| mapped(frame, |p| p + DVec3::X * p.y * p.z)),
    );
    for (poses, plane) in [(&poses, Symmetry::Z), (&twisted, Symmetry::Auto)] {
        assert!(matches!(
            Mirror::find(poses, &Surface::new(poses), plane),
            Err(MeshError::NotSymmetric { .. })
        ));
    }
}

#[test]
fn smoothing_shortens_borders_and_keeps_every_part_connected() {
    let poses = figure().poses;
    let (surface, found) = (
        Surface::new(&poses),
        solve_with(&poses, &Settings { parts: Some(40), ..Settings::default() }, &()).labeling,
    );
    let border =
        |labeling: &Labeling| surface.graph().part_graph(labeling).edge_weights().sum::<u32>();
    for rounds in [1, 50] {
        let smooth = smooth_borders(&poses, surface.graph(), found.clone(), None, rounds);
        assert!(f64::from(border(&smooth)) < 0.9 * f64::from(border(&found)));
        assert_eq!((smooth.part_count(), &surface.graph().pieces(smooth.labels())), (40, &smooth));
    }
}

#[test]
fn smoothing_keeps_mirrored_parts_mirrored() {
    let poses = figure().poses;
    let surface = Surface::new(&poses);
    let mirror = Mirror::find(&poses, &surface, Symmetry::X).unwrap();
    let settings =
        Settings { parts: Some(24), mirror: Some(mirror.clone()), ..Settings::default() };
    let found = solve_with(&poses, &settings, &()).labeling;
    let unmirrored = |labeling: &Labeling| {
        let (images, labels) = (mirror.parts(labeling), labeling.labels());
        let differs = |&(&part, &image): &(&u32, &u32)| {
            images[part as usize] != Some(labels[image as usize] as usize)
        };
        labels.iter().zip(mirror.images()).filter(differs).count()
    };
    let smooth = smooth_borders(&poses, surface.graph(), found.clone(), Some(&mirror), 3);
    assert!(smooth != found && surface.graph().pieces(smooth.labels()) == smooth);
    assert_eq!((unmirrored(&found), unmirrored(&smooth)), (0, 0));
}
