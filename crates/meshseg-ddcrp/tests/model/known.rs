//! With no options, every part that moves on its own is found, and no others.

use glam::{DQuat, DVec3};
use meshseg_ddcrp::{Model, Motions, Prediction, Prior, Settings};
use meshseg_mesh::{Frame, Labeling, Mirror, Polygons, PoseSet, Surface, Symmetry};
use meshseg_synth::{BodySpec, ChainSpec, DebrisSpec, FigureSpec, KnownParts, true_parts_found};

use crate::parts::{mapped, parts_of, solve_with, with_frames};

#[track_caller]
fn assert_true_parts(figure: &KnownParts, found: &Labeling, case: impl std::fmt::Debug) {
    let counts = (found.part_count(), true_parts_found(&figure.true_parts, found));
    assert_eq!(counts, (figure.part_count(), figure.part_count()), "{case:?}");
}

#[test]
fn chains_give_their_links() {
    for seed in 0..3 {
        let plain = ChainSpec { seed, ..ChainSpec::default() };
        for spec in [
            ChainSpec { links: 100, rings: 4, around: 8, ..plain },
            ChainSpec { links: 10, rings: 2, around: 8, ..plain },
            ChainSpec { links: 3, rings: 30, joint_width: 0.8, ..plain },
            ChainSpec { links: 6, rings: 14, joint_width: 0.4, dual_quaternions: true, ..plain },
            ChainSpec { joint_width: 0.3, noise: 1e-4, ..plain },
            ChainSpec { links: 6, poses: 60, bends_once: Some(5), ..plain },
            ChainSpec { degrees: 2.0, poses: 2, ..plain },
        ] {
            let figure = spec.generate();
            assert_true_parts(&figure, &parts_of(&figure.poses), spec);
        }
    }
}

#[test]
fn bodies_give_their_fingers_and_rare_bends() {
    for seed in 0..3 {
        let plain = BodySpec { seed, ..BodySpec::default() };
        for spec in [
            plain.clone(),
            BodySpec { softness: 2, ..plain },
            BodySpec { noise: 2e-4, ..plain },
            BodySpec { small_parts: false, poses: 150, bends_once: Some(4), ..plain },
        ] {
            let figure = spec.generate();
            assert_true_parts(&figure, &parts_of(&figure.poses), spec);
        }
    }
}

#[test]
fn pieces_share_a_part_only_if_they_move_as_one() {
    for (seed, gap) in [(0, 0.0), (1, 0.0), (2, 0.0), (3, 0.1)] {
        let spec =
            DebrisSpec { pieces: 64, still: 16, toppling: 16, gap, seed, ..DebrisSpec::default() };
        let figure = spec.generate();
        let found = parts_of(&figure.poses);
        assert_true_parts(&figure, &found, spec);
        assert!(Prediction::new(&figure.poses, &found, None).unwrap().overall.mean_error < 1e-4);
    }
}

#[test]
fn gaps_studs_and_a_stray_vertex_add_no_parts() {
    let tube = ChainSpec { links: 6, rings: 20, ..ChainSpec::default() }.generate();
    let mut glitched = BodySpec::default().generate();
    let frames = glitched.poses.frames().iter().enumerate().map(|(number, frame)| {
        let stray = frame.point(1000);
        mapped(frame, |point| if number == 4 && point == stray { point + 0.3 } else { point })
    });
    glitched.poses = with_frames(&glitched.poses, frames);
    for (case, figure) in [
        ("narrow gaps", tube.clone().into_soup(1e-5, 0)),
        ("wide gaps", tube.into_soup(5e-3, 0)),
        ("studs", BodySpec::default().generate().with_studs(300, 0)),
        ("glitch", glitched),
    ] {
        assert_true_parts(&figure, &parts_of(&figure.poses), case);
    }
}

/// The poses beside a large sheet that waves hard.
fn beside_a_sheet(poses: &PoseSet) -> PoseSet {
    let (side, first, size) = (40, poses.vertex_count() as u32, 2.0 * poses.diagonal(0));
    let mut polygons = poses.polygons().clone();
    for corner in (0..side * (side - 1)).filter(|corner| (corner + 1) % side > 0) {
        polygons.push(&[0, 1, side + 1, side].map(|step| first + corner + step));
    }
    let frames = poses.frames().iter().zip(0..).map(|(frame, number)| {
        let sheet = (0..side * side).map(|corner| {
            let [u, v] = [corner / side, corner % side].map(|at| f64::from(at) / f64::from(side));
            let wave = u * (f64::from(number) * (2.0 * u + v * v)).sin();
            size * DVec3::new(u, v, 0.3 * wave - 1.0)
        });
        Frame::F64(frame.points().chain(sheet).map(|point| point.to_array()).collect())
    });
    PoseSet::new(polygons, frames.collect()).unwrap()
}

#[test]
fn what_else_moves_in_the_scene_does_not_matter() {
    let figure = BodySpec::default().generate();
    let found = parts_of(&beside_a_sheet(&figure.poses));
    let (own, sheet) = found.labels().split_at(figure.poses.face_count());
    assert_true_parts(&figure, &Labeling::from_labels(own), "beside a sheet");
    assert!(
        Labeling::from_labels(sheet).part_count() > 3 && !sheet.iter().any(|p| own.contains(p))
    );
}

#[test]
fn samples_symmetry_and_the_true_count_keep_the_fingers() {
    let figure = BodySpec::default().generate();
    let mirror = Mirror::find(&figure.poses, &Surface::new(&figure.poses), Symmetry::X).unwrap();
    for (parts, mirror) in
        [(None, None), (Some(19), None), (None, Some(&mirror)), (Some(19), Some(&mirror))]
    {
        let settings =
            Settings { parts, mirror: mirror.cloned(), samples: 4, ..Settings::default() };
        let solution = solve_with(&figure.poses, &settings, &());
        assert_eq!(solution.samples.len(), 4);
        for found in solution.samples.iter().chain([&solution.labeling]) {
            assert_true_parts(&figure, found, (parts, mirror.is_some()));
        }
    }
}

#[test]
fn the_count_that_the_default_found_fits_no_worse_when_asked_for() {
    let soft = BodySpec { softness: 2, ..BodySpec::default() }.generate().poses;
    for poses in [beside_a_sheet(&soft), soft] {
        let inferred = parts_of(&poses);
        let settings = Settings { parts: Some(inferred.part_count()), ..Settings::default() };
        let [inferred, asked] = [inferred, solve_with(&poses, &settings, &()).labeling]
            .map(|found| Prediction::new(&poses, &found, None).unwrap().overall.mean_error);
        assert!(asked <= inferred, "{asked} against {inferred}");
    }
}

#[test]
fn the_noise_factor_turns_the_count_up_and_down() {
    let poses = FigureSpec::default().generate().poses;
    let surface = Surface::new(&poses);
    let counts = [0.01, 0.1, 1.0, 10.0, 1000.0].map(|noise| {
        let model = Model::scaled(&poses, &surface, noise).unwrap();
        model.solve(&Settings::default(), &()).unwrap().labeling.part_count()
    });
    assert!(counts.is_sorted_by(|a, b| a > b), "{counts:?}");
}

#[test]
fn a_finger_does_not_steer_a_part_that_holds_the_whole_arm() {
    let poses = BodySpec::default().generate().poses;
    let prior = Prior::scaled(&poses, &Surface::new(&poses), 1.0).unwrap();
    assert_eq!(prior.for_parts(&parts_of(&poses)), prior);
    let settings = Settings { parts: Some(8), ..Settings::default() };
    let coarse = solve_with(&poses, &settings, &()).labeling;
    let motions = Motions::new(&poses, &prior.for_parts(&coarse), &coarse, None).unwrap();
    let error = motions.face_error_percent().iter().sum::<f64>() / poses.face_count() as f64;
    let least = Prediction::new(&poses, &coarse, None).unwrap().overall.mean_error;
    assert!((error / least - 1.0).abs() < 1e-3, "{error} against {least}");
}

#[test]
fn a_part_that_only_one_pose_shows_is_not_sure() {
    let spec = ChainSpec { links: 4, poses: 30, bends_once: Some(3), ..ChainSpec::default() };
    let figure = spec.generate();
    let solution = solve_with(&figure.poses, &Settings::default(), &());
    let confidence = solution.face_confidence(&solution.labeling);
    let [first, second, third, last] = [0, 1, 2, 3].map(|link| {
        let own =
            confidence.iter().zip(&figure.true_parts).filter(|(_, part)| **part == Some(link));
        own.clone().map(|(confidence, _)| confidence).sum::<f32>() / own.count() as f32
    });
    // On other poses the last two links are one, and either may lend it its name.
    assert!(
        first > 0.95 && second > 0.95 && third.min(last) < 0.6,
        "{first} {second} {third} {last}"
    );
}

#[test]
fn shards_of_four_corners_that_turn_in_a_heap_are_each_a_part() {
    let shards = 0..64_u32;
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let faces = shards.clone().flat_map(|shard| faces.map(|face| face.map(|at| 4 * shard + at)));
    let frame = |time: u32| {
        let corners = shards.clone().flat_map(|shard| {
            let (home, x) =
                (DVec3::from([1, 4, 16].map(|step| f64::from(shard / step % 4))), f64::from(shard));
            let axis = DVec3::new(x.sin(), (3.0 * x).cos(), (7.0 * x + 1.0).sin()).normalize();
            let turn = DQuat::from_axis_angle(axis, 0.3 * f64::from(time));
            [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]
                .map(|own| (home + turn * own * 0.9).to_array())
        });
        Frame::F64(corners.collect())
    };
    let polygons = Polygons::from_triangles(&Vec::from_iter(faces));
    let poses = PoseSet::new(polygons, (0..5).map(frame).collect()).unwrap();
    assert_eq!(parts_of(&poses).part_count(), 64);
}
