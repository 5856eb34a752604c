//! Messy meshes give the parts of clean ones.

use glam::DVec3;
use meshseg_ddcrp::{ModelError, Prior, Settings, solve};
use meshseg_mesh::{Frame, Labeling, Polygons, PoseSet, Surface};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::parts::{figure, parts_of, solve_with};

/// The poses with more vertices, worked out from each frame, and more polygons.
fn extended(poses: &PoseSet, points: impl Fn(&Frame) -> Vec<DVec3>, faces: &[Vec<u32>]) -> PoseSet {
    let frame = |frame: &Frame| {
        Frame::F64(frame.points().chain(points(frame)).map(|p| p.to_array()).collect())
    };
    let polygons: Polygons =
        poses.polygons().iter().chain(faces.iter().map(Vec::as_slice)).collect();
    PoseSet::new(polygons, poses.frames().iter().map(frame).collect()).unwrap()
}

#[test]
fn a_triangle_soup_gives_identical_labels() {
    let poses = figure().poses;
    let corners = poses.polygons().corners();
    let frame = |frame: &Frame| {
        Frame::F32(corners.iter().map(|&v| frame.point(v as usize).as_vec3().to_array()).collect())
    };
    let triangles =
        (0..poses.face_count() as u32).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]);
    let soup =
        PoseSet::new(triangles.collect(), poses.frames().iter().map(frame).collect()).unwrap();
    let labeling = parts_of(&poses);
    assert!(parts_of(&soup) == labeling);
    let [clean, split] =
        [&poses, &soup].map(|poses| Surface::new(poses).vertex_labels(poses, &labeling));
    assert!(corners.iter().zip(split).all(|(&vertex, label)| clean[vertex as usize] == label));
}

#[test]
fn studs_join_the_part_under_them_unless_shells_are_kept_apart() {
    let poses = figure().poses;
    let (clean, first) = (parts_of(&poses), poses.vertex_count() as u32);
    let near_borders = Surface::new(&poses).graph().inward_from_borders(clean.labels(), 3);
    let under: Vec<usize> = (0..poses.face_count())
        .step_by(29)
        .filter(|&face| !near_borders.contains(&(face as u32)))
        .collect();
    let studs = |frame: &Frame| {
        let faces = under.iter().map(|&face| poses.polygons().face(face));
        let lift = |corners: &[u32]| frame.area_normal(corners).normalize() * 0.003;
        faces
            .flat_map(|corners| {
                corners.iter().map(move |&v| frame.point(v as usize) + lift(corners))
            })
            .collect()
    };
    let faces: Vec<Vec<u32>> = (0..under.len() as u32)
        .map(|stud| Vec::from_iter((0..3).map(|i| first + 3 * stud + i)))
        .collect();
    let studded = extended(&poses, studs, &faces);
    let settings = Settings { parts: Some(12), ..Settings::default() };
    assert!(under.len() > 12);
    for found in [parts_of(&studded), solve_with(&studded, &settings, &()).labeling] {
        let (body, studs) = found.labels().split_at(poses.face_count());
        assert!(under.iter().zip(studs).filter(|&(&face, &part)| body[face] != part).count() <= 1);
        assert!(found.part_count() <= clean.part_count() + 1);
    }

    let apart = Surface::with_shells_apart(&studded);
    let prior = Prior::scaled(&studded, &apart, 1.0).unwrap();
    assert!(matches!(
        solve(&studded, &apart, &prior, &settings, &()),
        Err(ModelError::TooFewParts { .. })
    ));
    let found = solve(&studded, &apart, &prior, &Settings::default(), &()).unwrap().labeling;
    assert_eq!(found.sizes().iter().filter(|&&size| size == 1).count(), under.len());
}

#[test]
fn degenerate_duplicate_and_non_manifold_faces_and_unused_vertices_do_no_harm() {
    let poses = figure().poses;
    let (clean, fin) = (parts_of(&poses), poses.vertex_count() as u32);
    let junk = poses
        .polygons()
        .iter()
        .step_by(150)
        .flat_map(|c| [c.to_vec(), vec![c[0]; 3], vec![c[0], c[1], c[1]]]);
    let first = poses.polygons().face(0);
    let junk: Vec<Vec<u32>> = junk.chain([vec![first[0], first[1], fin]]).collect();
    let found =
        parts_of(&extended(&poses, |frame| vec![frame.centroid(first), DVec3::splat(1e9)], &junk));
    assert!(found.part_count().abs_diff(clean.part_count()) <= 1, "{:?}", found.sizes());
    assert!(
        Labeling::from_labels(&found.labels()[..poses.face_count()]).adjusted_rand(&clean) > 0.9
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_small_mesh_gives_connected_parts_or_a_reason(
        faces in vec(vec(0u32..16, 3..5), 1..24), points in vec([0u8..3, 0u8..3, 0u8..2], 48), parts in 0usize..8, by_area: bool,
    ) {
        let frames = points.chunks(16).map(|frame| Frame::F32(frame.iter().map(|p| p.map(f32::from)).collect()));
        let poses = PoseSet::new(faces.iter().collect(), frames.collect()).unwrap();
        let surface = if by_area { Surface::new(&poses).with_weights(poses.area_weights()) } else { Surface::new(&poses) };
        let settings = Settings { parts: (parts > 0).then_some(parts), ..Settings::default() };
        match Prior::scaled(&poses, &surface, 1.0).and_then(|prior| solve(&poses, &surface, &prior, &settings, &())) {
            Ok(found) => {
                prop_assert_eq!(&surface.graph().pieces(found.labeling.labels()), &found.labeling);
                prop_assert!(parts == 0 || found.labeling.part_count() == parts);
            }
            Err(fault) => prop_assert!(matches!(fault, ModelError::TooManyParts { .. } | ModelError::NoExtent), "{fault}"),
        }
    }
}
