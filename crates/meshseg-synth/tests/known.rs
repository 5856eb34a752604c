//! The plainer figures have the parts that they claim.

use std::collections::HashSet;

use glam::DVec3;
use meshseg_mesh::{FaceGraph, Frame, Labeling};
use meshseg_synth::{BodySpec, ChainSpec, DebrisSpec, FigureSpec, KnownParts, true_parts_found};

fn vertices_of(figure: &KnownParts, part: usize) -> Vec<usize> {
    let faces = figure.poses.polygons().iter().zip(&figure.true_parts);
    let own = faces.filter(|(_, truth)| **truth == Some(part as u32)).flat_map(|(face, _)| face);
    let mut vertices: Vec<usize> = own.map(|&vertex| vertex as usize).collect();
    vertices.sort_unstable();
    vertices.dedup();
    vertices
}

/// The most that any vertex's distance from the first or the last changes in a frame.
fn strain(figure: &KnownParts, vertices: &[usize], frame: &Frame) -> f64 {
    let ends = [vertices[0], vertices[vertices.len() - 1]];
    let change = |a: usize, b: usize| {
        let length = |frame: &Frame| frame.point(a).distance(frame.point(b));
        (length(frame) - length(figure.poses.reference(0))).abs()
    };
    vertices.iter().flat_map(|&a| ends.map(|b| change(a, b))).fold(0.0, f64::max)
}

fn bent_frames(figure: &KnownParts, parts: &[usize]) -> Vec<usize> {
    let vertices: Vec<usize> = parts.iter().flat_map(|&part| vertices_of(figure, part)).collect();
    let frames = figure.poses.frames();
    (0..frames.len()).filter(|&frame| strain(figure, &vertices, &frames[frame]) > 2e-5).collect()
}

fn shell_count(figure: &KnownParts) -> usize {
    FaceGraph::from_polygons(figure.poses.polygons()).shells().part_count()
}

#[test]
fn hard_parts_are_rigid_and_move_against_each_other() {
    let debris = DebrisSpec { pieces: 30, still: 9, toppling: 5, ..Default::default() };
    for (figure, parts, shells) in [
        (ChainSpec::default().generate(), 20, 1),
        (BodySpec::default().generate(), 19, 1),
        (BodySpec { small_parts: false, ..Default::default() }.generate(), 10, 1),
        (debris.generate(), 22, 30),
        (BodySpec::default().generate().with_studs(50, 1), 19, 51),
    ] {
        assert_eq!((figure.part_count(), shell_count(&figure)), (parts, shells));
        assert_eq!(figure.true_parts.len(), figure.poses.face_count());
        for part in 0..parts {
            assert_eq!(bent_frames(&figure, &[part]), [0; 0], "part {part} of {parts}");
            let other = figure.parents[part].unwrap_or((part + 1) % parts);
            assert_eq!(bent_frames(&figure, &[other, part]).len(), figure.poses.pose_count());
        }
    }
}

#[test]
fn a_joint_can_bend_in_one_pose_only() {
    let chain = ChainSpec { links: 4, bends_once: Some(2), ..Default::default() }.generate();
    assert_eq!(bent_frames(&chain, &[1, 2]), [6]);
    let body = BodySpec { poses: 30, bends_once: Some(4), ..Default::default() }.generate();
    assert_eq!(bent_frames(&body, &[2, 4]), [16]);
}

#[test]
fn dual_quaternions_keep_the_girth_of_a_soft_joint() {
    let spec = ChainSpec { links: 2, joint_width: 0.8, bends_once: Some(1), ..Default::default() };
    let [linear, dual] = [false, true].map(|dual_quaternions| {
        ChainSpec { dual_quaternions, ..spec.clone() }.generate().poses.frames()[6].clone()
    });
    let width_at_joint = |frame: &Frame| frame.point(9 * 16).distance(frame.point(9 * 16 + 8));
    assert!((width_at_joint(&dual) - 0.4).abs() < 1e-6);
    assert!((width_at_joint(&linear) - 0.348).abs() < 1e-3);
    assert!(dual.point(319).distance(linear.point(319)) < 1e-6);
}

#[test]
fn the_body_is_closed_and_symmetric_with_small_fingers() {
    let body = BodySpec { softness: 3, ..Default::default() }.generate();
    let (polygons, reference) = (body.poses.polygons(), body.poses.reference(0));
    assert!(reference.len().abs_diff(5000) < 250, "{}", reference.len());
    assert_eq!(2 * reference.len(), polygons.len() + 4);
    assert!((reference.winding_number(polygons, body.pivots[0].into()) - 1.0).abs() < 1e-3);
    let centroids = |flip: DVec3| -> HashSet<_> {
        let on_grid =
            |&centroid: &DVec3| (centroid * flip * 120.0).round().to_array().map(|c| c as i32);
        reference.centroids(polygons).iter().map(on_grid).collect()
    };
    assert!(centroids(DVec3::ONE) == centroids(DVec3::ONE.with_x(-1.0)));
    assert_eq!((body.parents[5], body.parents[18]), (Some(3), Some(12)));
    assert!(DVec3::from(body.pivots[5]).abs_diff_eq(DVec3::new(-0.5, 0.5375, 0.0125), 1e-12));
    assert!((13..19).all(|finger| vertices_of(&body, finger).len() == 20));
    assert_eq!(bent_frames(&body, &[4]).len(), 10);
}

#[test]
fn a_soup_misses_its_corners_by_the_gap_and_keeps_its_subjects() {
    let dog = FigureSpec { faces: 500, poses: 2, subjects: 2, ..Default::default() }.generate();
    let soup = KnownParts::from(dog.clone()).into_soup(1e-3, 0);
    assert_eq!(shell_count(&soup), dog.poses.face_count());
    assert_eq!(soup.poses.subjects(), dog.poses.subjects());
    let corners = soup.poses.frames()[4].points().zip(dog.poses.polygons().corners());
    let squares =
        corners.map(|(p, &v)| p.distance_squared(dog.poses.frames()[4].point(v as usize)));
    let deviation = (squares.sum::<f64>() / (3 * soup.poses.vertex_count()) as f64).sqrt();
    assert!((deviation / 1e-3 - 1.0).abs() < 0.05, "{deviation}");
}

#[test]
fn the_seed_chooses_the_figure() {
    let chain = |seed| ChainSpec { links: 2, noise: 1e-3, seed, ..Default::default() }.generate();
    assert!(chain(1) == chain(1) && chain(1) != chain(2));
}

#[test]
fn a_true_part_is_found_by_over_half_of_the_union() {
    let truth = [Some(0), Some(0), None, None, Some(1), Some(1), Some(1)];
    let found = |labels: [u32; 7]| true_parts_found(&truth, &Labeling::from_labels(&labels));
    assert_eq!(found([5, 5, 5, 5, 2, 2, 2]), 2);
    assert_eq!(found([0, 0, 0, 0, 0, 0, 0]), 1);
    assert_eq!(found([0, 1, 0, 0, 2, 2, 3]), 1);
    assert_eq!(found([0, 0, 1, 1, 0, 0, 2]), 0);
}
