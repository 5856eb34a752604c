//! Seams are welded, and things that merely touch are not.

use glam::DVec3;
use meshseg_mesh::{FaceGraph, Frame, Polygons, PoseSet, Surface, welds};
use meshseg_synth::{ChainSpec, DebrisSpec, KnownParts};

use crate::scenes::{moved, together};

fn tube() -> KnownParts {
    ChainSpec { links: 3, rings: 40, poses: 4, ..Default::default() }.generate()
}

/// Two triangles with vertices of their own, whose shared edge opens by `gaps`, one for each frame.
pub fn lips(gaps: &[f64]) -> PoseSet {
    let frame = |&gap: &f64| {
        let (upper, lower) = (
            [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]],
            [[1., -gap, 0.], [0., -gap, 0.], [0., -1., gap]],
        );
        Frame::F64([upper, lower].concat())
    };
    let polygons = Polygons::from_triangles(&[[0, 1, 2], [3, 4, 5]]);
    PoseSet::new(polygons, gaps.iter().map(frame).collect()).unwrap()
}

#[test]
fn a_gap_is_welded_if_it_is_tiny_or_narrow_and_steady() {
    for seam in [&[0.0, 1e-7, 0.0][..], &[0.03, 0.04, 0.03]] {
        let surface = Surface::new(&lips(seam));
        assert_eq!(surface.welds(), Some(&[0, 1, 2, 1, 0, 5][..]), "{seam:?}");
        assert_eq!(surface.shells().part_count(), 1);
    }
    for mouth in [&[0.0, 0.0, 0.05, 0.0][..], &[0.2, 0.2]] {
        for origin in [0.0, 1e6] {
            assert_eq!(welds(&moved(&lips(mouth), |_, point| point + origin)), None, "{mouth:?}");
        }
    }
}

#[test]
fn a_soup_whose_corners_miss_gets_the_graph_of_the_clean_mesh() {
    let clean = FaceGraph::from_polygons(tube().poses.polygons());
    for gap in [0.0, 1e-5, 1e-4] {
        let soup = tube().into_soup(gap, 1).poses;
        assert!(Surface::new(&soup).graph() == &clean, "gap {gap}");
        assert_eq!(welds(&soup).as_deref(), Surface::new(&soup).welds());
    }
}

#[test]
fn fine_and_coarse_faces_are_each_welded_at_their_own_scale() {
    let soup = tube().into_soup(1e-4, 1).poses;
    let tiny = moved(&soup, |_, point| 1e-3 * point - DVec3::X);
    let surface = Surface::new(&together(&soup, &tiny));
    assert_eq!(surface.shells().sizes(), [soup.face_count(); 2]);
}

#[test]
fn closed_boxes_that_touch_in_every_frame_stay_apart_even_as_soup() {
    let spec = DebrisSpec { pieces: 30, still: 27, gap: 0.0, poses: 3, ..Default::default() };
    let boxes = spec.generate();
    let clean = FaceGraph::from_polygons(boxes.poses.polygons());
    assert_eq!(welds(&boxes.poses), None);
    for (gap, origin) in [(0.0, 0.0), (1e-5, 0.0), (0.0, 1e6)] {
        let soup = moved(&boxes.clone().into_soup(gap, 1).poses, |_, point| point + origin);
        assert!(Surface::with_shells_apart(&soup).graph() == &clean, "gap {gap} at {origin}");
    }
}

#[test]
fn welding_never_collapses_a_face() {
    for gap in [3e-4, 1e-3] {
        let soup = tube().into_soup(gap, 1).poses;
        let welded = soup.polygons().renumbered(&welds(&soup).unwrap());
        assert!((0..welded.len()).all(|face| welded.sides(face).all(|(a, b)| a != b)));
    }
    // Both long sides of the sliver lie along the same side of the other face.
    let points =
        vec![[0., 0., 0.], [1., 0., 0.], [1., 0., 0.], [1., 0., 0.], [0., 0., 0.], [0., -1., 0.]];
    let polygons = Polygons::from_triangles(&[[0, 1, 2], [3, 4, 5]]);
    let sliver = PoseSet::new(polygons, vec![Frame::F64(points); 2]).unwrap();
    let welds = welds(&sliver).unwrap();
    assert!(welds[4] == 0 && welds[1] != welds[2], "{welds:?}");
}
