//! What the inferred parts must not depend on.

use glam::{DQuat, DVec3};
use meshseg_mesh::{Frame, Labeling, Mirror, Polygons, PoseSet, Surface, Symmetry};
use meshseg_synth::FigureSpec;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::parts::{figure, mapped, parts_of, rigid_motion, with_frames};

fn blend(from: &Frame, to: &Frame, share: f64) -> Frame {
    Frame::F64(from.points().zip(to.points()).map(|(a, b)| a.lerp(b, share).to_array()).collect())
}

fn noisy(frame: &Frame, spread: f64, rng: &mut Pcg64) -> Frame {
    let mut shake = |c: f64| c + spread * rng.sample::<f64, _>(StandardNormal);
    Frame::F64(frame.points().map(|point| point.to_array().map(&mut shake)).collect())
}

/// The poses with a still, flat floor of many faces under them.
fn on_a_floor(poses: &PoseSet) -> PoseSet {
    let (side, first) = (100, poses.vertex_count() as u32);
    let corner = |i: u32, j: u32| first + i * (side + 1) + j;
    let mut polygons: Polygons = poses.polygons().clone();
    (0..side * side).map(|n| (n / side, n % side)).for_each(|(i, j)| {
        polygons.push(&[corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)]);
    });
    let (low, step) = (poses.reference(0).bounds().min.y, 0.05 * poses.diagonal(0));
    let floor = (0..=side).flat_map(|i| {
        (0..=side).map(move |j| {
            DVec3::new((f64::from(i) - 50.0) * step, low, (f64::from(j) - 50.0) * step)
        })
    });
    let frames = poses.frames().iter().map(|frame| {
        Frame::F64(frame.points().chain(floor.clone()).map(|p| p.to_array()).collect())
    });
    PoseSet::new(polygons, frames.collect()).unwrap()
}

#[test]
fn scaling_by_a_power_of_two_gives_identical_labels() {
    for poses in [8, 30].map(|poses| FigureSpec { poses, ..FigureSpec::default() }.generate().poses)
    {
        let scaled = |factor: f64| {
            parts_of(&with_frames(
                &poses,
                poses.frames().iter().map(|frame| mapped(frame, |p| p * factor)),
            ))
        };
        assert!(scaled(1.0) == scaled(1024.0) && scaled(1.0) == scaled(0.5f64.powi(20)));
    }
}

#[test]
fn other_changes_move_the_count_by_at_most_a_fifth() {
    let poses = figure().poses;
    let (frames, rest, rng) = (poses.frames(), poses.reference(0), &mut Pcg64::seed_from_u64(1));
    let near_rest = (0..72)
        .map(|i| noisy(&blend(rest, &frames[1 + i % 8], 0.01), 2e-4 * poses.diagonal(0), rng));
    let changes = [
        (
            "units",
            with_frames(&poses, frames.iter().map(|frame| mapped(frame, |p| p * 25.4 + 300.0))),
        ),
        (
            "whole poses moved",
            with_frames(
                &poses,
                frames
                    .iter()
                    .enumerate()
                    .map(|(i, frame)| mapped(frame, |p| rigid_motion(i + 1).transform_point3(p))),
            ),
        ),
        ("every pose twice", with_frames(&poses, frames.iter().chain(&frames[1..]).cloned())),
        ("near-rest frames", with_frames(&poses, frames.iter().cloned().chain(near_rest))),
        ("small motion", with_frames(&poses, frames.iter().map(|frame| blend(rest, frame, 0.03)))),
        (
            "four times the faces",
            FigureSpec { faces: 4 * poses.face_count(), ..FigureSpec::default() }.generate().poses,
        ),
    ];
    let count = parts_of(&poses).part_count();
    let on_floor =
        Labeling::from_labels(&parts_of(&on_a_floor(&poses)).labels()[..poses.face_count()]);
    for (change, found) in changes
        .iter()
        .map(|(change, poses)| (*change, parts_of(poses)))
        .chain([("floor", on_floor)])
    {
        assert!(
            5 * found.part_count().abs_diff(count) <= count,
            "{change}: {} for {count}",
            found.part_count()
        );
    }
}

#[test]
fn scan_noise_alone_gives_one_part() {
    let rng = &mut Pcg64::seed_from_u64(2);
    for (faces, frames, spread) in [(400, 2, 1e-3), (3000, 3, 1e-5), (3000, 20, 5e-3)] {
        let poses = FigureSpec { faces, ..FigureSpec::default() }.generate().poses;
        let scans = (0..frames).map(|_| noisy(poses.reference(0), spread * poses.diagonal(0), rng));
        assert_eq!(
            parts_of(&with_frames(&poses, scans)).part_count(),
            1,
            "{faces} faces, {frames} frames"
        );
    }
}

#[test]
fn there_are_no_crumbs() {
    for (seed, softness) in [(1, 1.0), (2, 0.0), (3, 2.0)] {
        let parts = parts_of(
            &FigureSpec { seed, softness, noise: 1e-3, ..FigureSpec::default() }.generate().poses,
        );
        assert!(parts.sizes().iter().all(|&size| size >= 12), "{:?}", parts.sizes());
    }
}

#[test]
fn hard_joints_give_no_parts_of_their_own_at_any_resolution() {
    for (rings, around) in [(9u32, 6u32), (15, 8), (30, 8), (60, 12)] {
        let corner = |ring: u32, step: u32| ring * around + step % around;
        let cells = (0..rings).flat_map(|ring| (0..around).map(move |step| (ring, step)));
        let triangles = cells.flat_map(|(i, j)| {
            [
                [corner(i, j), corner(i, j + 1), corner(i + 1, j)],
                [corner(i, j + 1), corner(i + 1, j + 1), corner(i + 1, j)],
            ]
        });
        let frame = |&[first, second]: &[[f64; 3]; 2]| {
            let point = |vertex: u32| {
                let (along, angle) = (
                    3.0 * f64::from(vertex / around) / f64::from(rings),
                    std::f64::consts::TAU * f64::from(vertex % around) / f64::from(around),
                );
                let turn = |point: DVec3, (at, by): (f64, [f64; 3])| {
                    if along > at {
                        DQuat::from_scaled_axis(by.into()) * (point - DVec3::X * at) + DVec3::X * at
                    } else {
                        point
                    }
                };
                [(2.01, second), (1.01, first)]
                    .into_iter()
                    .fold(DVec3::new(along, 0.25 * angle.cos(), 0.25 * angle.sin()), turn)
                    .to_array()
            };
            Frame::F64((0..(rings + 1) * around).map(point).collect())
        };
        let bends = [
            [[0.0; 3]; 2],
            [[0.0, 0.0, 0.8], [0.0, 0.6, 0.0]],
            [[0.3, -0.7, 0.0], [0.0, 0.0, -0.9]],
            [[0.0, 0.4, -0.5], [0.5, -0.6, 0.4]],
        ];
        let parts = parts_of(
            &PoseSet::new(triangles.collect(), bends.iter().map(frame).collect()).unwrap(),
        );
        assert_eq!(parts.part_count(), 3, "{rings} rings: {:?}", parts.sizes());
    }
}

#[test]
fn a_vast_floor_changes_neither_area_weights_nor_symmetry() {
    let (alone, poses) = (figure().poses, on_a_floor(&figure().poses));
    let (surface, faces) = (Surface::new(&poses).with_area_weights(&poses), alone.face_count());
    let weights = Surface::new(&alone).with_area_weights(&alone);
    assert!(
        (0..faces).all(|face| (surface.weight(face) / weights.weight(face) - 1.0).abs() < 1e-9)
    );
    assert!(
        Mirror::find(&poses, &surface, Symmetry::X).is_ok()
            && Mirror::find(&poses, &surface, Symmetry::Z).is_err()
    );
}
