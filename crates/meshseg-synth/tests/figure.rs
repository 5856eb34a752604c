//! What tests and benches of other crates rely on.

use std::collections::HashSet;

use glam::DVec3;
use meshseg_mesh::{FaceGraph, Frame};
use meshseg_synth::{Figure, FigureSpec};

fn part(figure: &Figure, name: &str) -> usize {
    figure.part_names.iter().position(|&other| other == name).unwrap()
}

fn assert_sound(faces: usize) {
    let figure = FigureSpec { faces, poses: 0, ..Default::default() }.generate();
    let (polygons, reference) = (figure.poses.polygons(), figure.poses.reference(0));
    assert!(polygons.len().abs_diff(faces) * 100 <= faces, "{} for {faces}", polygons.len());

    let sides: HashSet<_> = (0..polygons.len()).flat_map(|face| polygons.sides(face)).collect();
    assert_eq!(sides.len(), 3 * polygons.len(), "a side repeats at {faces}");
    assert!(sides.iter().all(|&(a, b)| sides.contains(&(b, a))), "open at {faces}");
    assert_eq!(reference.len() + polygons.len(), sides.len() / 2 + 2, "no sphere at {faces}");
    let volume = |face| reference.centroid(face).dot(reference.area_normal(face)) / 3.0;
    assert!(polygons.iter().map(volume).sum::<f64>() > 0.15, "not outward at {faces}");

    let graph = FaceGraph::from_polygons(polygons);
    assert_eq!(graph.shells().part_count(), 1, "at {faces}");
    assert_eq!(figure.labels.part_count(), 16, "at {faces}");
    assert_eq!(graph.pieces(figure.labels.labels()), figure.labels, "at {faces}");
}

#[test]
fn every_face_count_gives_one_closed_manifold_with_connected_parts() {
    [200, 257, 300, 500, 1001, 3000, 10_000, 10_001, 70_000].into_iter().for_each(assert_sound);
}

#[test]
#[ignore = "takes about half a minute"]
fn a_sweep_of_face_counts_is_sound() {
    (200..1000)
        .step_by(2)
        .chain((1000..50_000).step_by(499))
        .chain([3_000_000])
        .for_each(assert_sound);
}

#[test]
fn triangles_are_well_shaped() {
    for faces in [3000, 60_000] {
        let poses = FigureSpec { faces, poses: 0, ..Default::default() }.generate().poses;
        for face in poses.polygons().iter() {
            let [a, b, c] = [0, 1, 2].map(|i| poses.reference(0).point(face[i] as usize));
            let angles =
                [(a, b, c), (b, c, a), (c, a, b)].map(|(p, q, r)| (q - p).angle_between(r - p));
            assert!(angles.iter().all(|angle| angle.to_degrees() > 15.0), "{angles:?} at {faces}");
        }
    }
}

#[test]
fn parts_touch_exactly_their_parents_and_children() {
    let figure = FigureSpec::default().generate();
    let graph = FaceGraph::from_polygons(figure.poses.polygons());
    let touching: HashSet<_> = graph.contracted(figure.labels.labels(), 16).links().collect();
    let joint = |(child, parent): (usize, &Option<usize>)| {
        parent.map(|parent| (child.min(parent) as u32, child.max(parent) as u32))
    };
    assert_eq!(touching, figure.parents.iter().enumerate().filter_map(joint).collect());
    assert_eq!(figure.parents[part(&figure, "hips")], None);
}

#[test]
fn subjects_are_symmetric_and_differ_in_build() {
    let figure = FigureSpec { subjects: 3, poses: 2, ..Default::default() }.generate();
    assert_eq!(figure.poses.subject_of_frames(), [0, 0, 0, 1, 1, 1, 2, 2, 2]);
    let proportions = [0, 1, 2].map(|subject| {
        let reference = figure.poses.reference(subject);
        for point in reference.points() {
            assert!(reference.points().any(|twin| twin.distance(point.with_x(-point.x)) < 1e-6));
        }
        let bounds = reference.bounds();
        (bounds.max - bounds.min).normalize()
    });
    assert!((0..3).all(|i| proportions[i].distance(proportions[(i + 1) % 3]) > 0.01));
}

#[test]
fn the_seed_alone_decides_the_figure() {
    let spec = FigureSpec { faces: 12_000, subjects: 2, ..Default::default() };
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| spec.generate())
    };
    let figure = on_threads(1);
    assert!(figure == on_threads(3));
    assert!(figure.poses != FigureSpec { seed: 1, ..spec }.generate().poses);
}

/// The vertices of each part that no other part shares.
fn inner_vertices(figure: &Figure) -> Vec<Vec<usize>> {
    let mut parts_of = vec![HashSet::new(); figure.poses.vertex_count()];
    for (corners, &part) in figure.poses.polygons().iter().zip(figure.labels.labels()) {
        corners.iter().for_each(|&vertex| parts_of[vertex as usize].extend([part]));
    }
    let only_in =
        |part| (0..parts_of.len()).filter(|&v| parts_of[v] == HashSet::from([part])).collect();
    (0..16).map(only_in).collect()
}

/// The greatest change in distance from a vertex of `these` to one of `those`, in any pose.
fn strain(figure: &Figure, subject: usize, these: &[usize], those: &[usize]) -> f64 {
    let reference = figure.poses.reference(subject);
    let mut greatest: f64 = 0.0;
    for &pose in &figure.poses.subjects()[subject].poses {
        for (&a, &b) in these.iter().flat_map(|a| those.iter().map(move |b| (a, b))) {
            let length = |frame: &Frame| frame.point(a).distance(frame.point(b));
            greatest =
                greatest.max((length(&figure.poses.frames()[pose]) - length(reference)).abs());
        }
    }
    greatest
}

#[test]
fn hard_joints_give_rigid_parts_that_all_move_apart() {
    for animated in [false, true] {
        let spec =
            FigureSpec { softness: 0.0, noise: 0.0, subjects: 2, animated, ..Default::default() };
        let figure = spec.generate();
        let inner = inner_vertices(&figure);
        for (part, subject) in (0..16).flat_map(|part| [(part, 0), (part, 1)]) {
            let name = figure.part_names[part];
            assert!(strain(&figure, subject, &inner[part], &inner[part]) < 1e-5, "{name}");
            if let Some(parent) = figure.parents[part] {
                assert!(strain(&figure, subject, &inner[part], &inner[parent]) > 0.02, "{name}");
            }
        }
    }
}

#[test]
fn a_part_and_its_parent_carry_its_pivot_to_the_same_place() {
    let figure =
        FigureSpec { softness: 0.0, noise: 0.0, subjects: 2, ..Default::default() }.generate();
    let inner = inner_vertices(&figure);
    let subject = &figure.poses.subjects()[1];
    let carried = |point: DVec3, part: usize| {
        let axes = |frame: usize| {
            let at = |third| inner[part][inner[part].len() * third / 3];
            let [a, b, c] = [0, 1, 2].map(|third| figure.poses.frames()[frame].point(at(third)));
            glam::DAffine3::from_cols(b - a, c - a, (b - a).cross(c - a), a)
        };
        (axes(subject.poses[0]) * axes(subject.reference).inverse()).transform_point3(point)
    };
    for (part, parent) in figure.parents.iter().enumerate() {
        let pivot = DVec3::from_array(figure.pivots[1][part]);
        let gap = carried(pivot, part).distance(carried(pivot, parent.unwrap_or(part)));
        assert!(gap < 1e-4, "{}", figure.part_names[part]);
    }
}

#[test]
fn soft_joints_bend_the_skin_but_leave_paws_rigid() {
    let figure = FigureSpec { noise: 0.0, ..Default::default() }.generate();
    let inner = inner_vertices(&figure);
    for name in ["left hind foot", "right hind foot", "left lower foreleg", "right lower foreleg"] {
        let mut vertices = inner[part(&figure, name)].clone();
        assert!(strain(&figure, 0, &vertices, &vertices) > 1e-3, "{name}");
        vertices.retain(|&vertex| figure.poses.reference(0).point(vertex).y < 0.17);
        assert!(vertices.len() > 10 && strain(&figure, 0, &vertices, &vertices) < 1e-5, "{name}");
    }
}

fn rms_distance(a: &Frame, b: &Frame) -> f64 {
    let squares = a.points().zip(b.points()).map(|(p, q)| p.distance_squared(q));
    (squares.sum::<f64>() / a.len() as f64).sqrt()
}

#[test]
fn noise_is_a_share_of_the_diagonal() {
    let [clean, noisy] =
        [0.0, 0.01].map(|noise| FigureSpec { noise, ..Default::default() }.generate().poses);
    let deviation = rms_distance(&clean.frames()[1], &noisy.frames()[1]) / 3f64.sqrt();
    assert!((deviation / clean.diagonal(0) - 0.01).abs() < 5e-4);
}

#[test]
fn an_animation_is_a_smooth_loop() {
    let poses = FigureSpec { animated: true, poses: 60, ..Default::default() }.generate().poses;
    let frames = &poses.frames()[1..];
    let half_a_stride = rms_distance(&frames[0], &frames[30]);
    assert!((0..60).all(|i| rms_distance(&frames[i], &frames[(i + 1) % 60]) < half_a_stride / 5.0));
}

#[test]
#[should_panic(expected = "noise must be finite")]
fn negative_noise_is_refused() {
    FigureSpec { noise: -1.0, ..Default::default() }.generate();
}
