//! What travels together, and which body is the figure.

use glam::{DQuat, DVec3};
use meshseg_mesh::{PoseSet, Surface};
use meshseg_synth::{ChainSpec, DebrisSpec};

use crate::scenes::{moved, together};

fn bending(rings: usize) -> PoseSet {
    ChainSpec { links: 3, rings, poses: 4, ..Default::default() }.generate().poses
}

/// A tube beside the others that turns as a whole, by `radians` in each frame.
fn rigid(rings: usize, radians: f64, height: f64) -> PoseSet {
    let tube = bending(rings);
    let resting = vec![tube.reference(0).clone(); tube.frames().len()];
    moved(&PoseSet::new(tube.polygons().clone(), resting).unwrap(), |frame, point| {
        DQuat::from_rotation_y(radians * frame as f64) * point + height * DVec3::Y
    })
}

fn faces_of_figure(surface: &Surface) -> usize {
    surface.bodies().sizes()[surface.figure()]
}

#[test]
fn the_figure_is_the_body_that_deforms_and_not_a_larger_prop_wherever_the_origin_is() {
    let (figure, prop) = (bending(4), rigid(20, 0.5, 9.0));
    for origin in [0.0, 1e7] {
        let scene = moved(&together(&prop, &figure), |_, point| point + origin);
        let surface = Surface::new(&scene);
        assert_eq!(faces_of_figure(&surface), figure.face_count(), "at {origin}");
        let later_faces = Vec::from_iter(10..scene.face_count() as u32);
        assert_eq!(faces_of_figure(&surface.subset(&later_faces)), figure.face_count());
    }
}

#[test]
fn if_nothing_deforms_the_figure_is_the_largest_body_that_moves() {
    let (still, large, small) = (rigid(20, 0.0, 0.0), rigid(10, 0.1, 9.0), rigid(4, 0.5, 18.0));
    let surface = Surface::new(&together(&together(&still, &small), &large));
    assert_eq!(faces_of_figure(&surface), large.face_count());
}

#[test]
fn pieces_that_fly_apart_are_bodies_of_their_own() {
    let debris = DebrisSpec { pieces: 64, ..Default::default() }.generate();
    assert_eq!(Surface::new(&debris.poses).bodies().part_count(), 64);
}
