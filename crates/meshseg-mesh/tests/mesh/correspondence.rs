//! Other meshes of the same shape.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use meshseg_mesh::{Correspondence, Frame, MatchError, Original, Polygons, PoseSet, Shape, UpAxis};
use meshseg_synth::{DebrisSpec, FigureSpec};

/// A mesh that is worked out from any frame.
struct Derived {
    polygons: Polygons,
    /// The vertices that each one is the mean of.
    parents: Vec<Vec<u32>>,
    objects: Vec<u32>,
}

impl Derived {
    /// Every face apart, the last first. If it `is_finer`, each is split about its centre.
    fn soup(poses: &PoseSet, is_finer: bool) -> Self {
        let mut parents = Vec::new();
        for face in (0..poses.face_count()).rev().map(|face| poses.polygons().face(face)) {
            match is_finer {
                true => (0..3).for_each(|at| {
                    parents.extend([vec![face[at]], vec![face[(at + 1) % 3]], face.to_vec()])
                }),
                false => parents.extend(face.iter().map(|&vertex| vec![vertex])),
            }
        }
        let polygons =
            (0..parents.len() as u32 / 3).map(|face| [0, 1, 2].map(|at| 3 * face + at)).collect();
        Self { polygons, parents, objects: Vec::new() }
    }

    fn frame(&self, from: &Frame, map: DAffine3) -> Frame {
        Frame::F32(
            self.parents
                .iter()
                .map(|own| map.transform_point3(from.centroid(own)).as_vec3().into())
                .collect(),
        )
    }

    fn find(&self, poses: &PoseSet, points: &Frame) -> Result<Correspondence, MatchError> {
        let other = Shape { points, polygons: &self.polygons, objects: &self.objects, uvs: &[] };
        Correspondence::find(&Original { poses, subject: 0, uvs: &[], axes: None }, &other)
    }

    /// Matches it as it is in one frame, and checks that it then follows the last.
    #[track_caller]
    fn assert_follows(&self, poses: &PoseSet, frame: &Frame, map: DAffine3) -> Correspondence {
        let (found, last) =
            (self.find(poses, &self.frame(frame, map)).unwrap(), poses.frames().last().unwrap());
        let size = frame.bounds().diagonal() * map.matrix3.x_axis.length();
        for (source, expected) in found.sources.iter().zip(self.frame(last, map).points()) {
            let miss = found.placement.transform_point3(source.place(last)).distance(expected);
            assert!(miss < 1e-4 * size, "{source:?} under {} is off by {miss}", found.placement);
        }
        found
    }
}

fn dog() -> PoseSet {
    FigureSpec { faces: 800, poses: 3, ..FigureSpec::default() }.generate().poses
}

fn without_faces(poses: &PoseSet) -> PoseSet {
    poses.clone().with_polygons(Polygons::default()).unwrap()
}

#[test]
fn split_and_reordered_vertices_are_found_in_any_units_axes_and_place() {
    let poses = dog();
    for map in [
        DAffine3::IDENTITY,
        DAffine3::from_mat3(UpAxis::Z.upright() * 100.0),
        DAffine3::from_mat3_translation(DMat3::from_diagonal(DVec3::splat(1.0 / 2.54)), DVec3::Y),
        DAffine3::from_scale_rotation_translation(
            DVec3::splat(3.7),
            DQuat::from_rotation_y(0.6),
            DVec3::X,
        ),
    ] {
        for poses_given in [&poses, &without_faces(&poses)] {
            assert_eq!(
                Derived::soup(&poses, false)
                    .assert_follows(poses_given, poses.reference(0), map)
                    .frame,
                Some(0)
            );
        }
        if map.matrix3.x_axis.abs().max_element() == map.matrix3.x_axis.length() {
            Derived::soup(&poses, true).assert_follows(&poses, poses.reference(0), map);
        }
    }
}

#[test]
fn pieces_that_touch_do_not_bleed() {
    let debris = DebrisSpec { pieces: 27, gap: 0.0, still: 4, ..Default::default() }.generate();
    let (poses, rest) = (&debris.poses, debris.poses.reference(0));
    for is_finer in [false, true] {
        Derived::soup(poses, is_finer).assert_follows(poses, rest, DAffine3::IDENTITY);
    }
    let mut soup = Derived::soup(poses, false);
    let fault = soup.find(&without_faces(poses), &soup.frame(rest, DAffine3::IDENTITY));
    assert!(matches!(fault, Err(MatchError::SeveralPoints(_))), "{fault:?}");
    soup.objects = (0..poses.face_count() as u32).map(|face| face / 12).collect();
    soup.assert_follows(&without_faces(poses), rest, DAffine3::IDENTITY);
}

#[test]
fn a_coarser_mesh_lies_on_the_surface() {
    let [fine, coarse] = [3000, 500]
        .map(|faces| FigureSpec { faces, poses: 1, ..FigureSpec::default() }.generate().poses);
    let other = Derived::soup(&coarse, false);
    let found = other.find(&fine, &other.frame(coarse.reference(0), DAffine3::IDENTITY)).unwrap();
    assert_eq!(found.placement, DAffine3::IDENTITY);
    for (source, expected) in
        found.sources.iter().zip(other.frame(&coarse.frames()[1], DAffine3::IDENTITY).points())
    {
        assert!(source.place(&fine.frames()[1]).distance(expected) < 0.02 * fine.diagonal(0));
    }
}

#[test]
fn another_pose_is_found_among_the_frames_or_by_its_numbering() {
    let poses = dog();
    let map = DAffine3::from_mat3(UpAxis::Z.upright().transpose() * 100.0);
    assert_eq!(
        Derived::soup(&poses, false).assert_follows(&poses, &poses.frames()[2], map).frame,
        Some(2)
    );
    let parents = (0..poses.vertex_count() as u32).map(|vertex| vec![vertex]).collect();
    let same = Derived { polygons: poses.polygons().clone(), parents, objects: Vec::new() };
    let later = PoseSet::new(poses.polygons().clone(), poses.frames()[1..].into()).unwrap();
    assert_eq!(same.assert_follows(&later, poses.reference(0), map).frame, None);
}

#[test]
fn another_shape_is_refused() {
    let (poses, stretch) = (dog(), DAffine3::from_scale(DVec3::new(1.0, 1.5, 1.0)));
    let other = Derived::soup(&poses, false);
    assert!(matches!(
        other.find(&poses, &other.frame(poses.reference(0), stretch)),
        Err(MatchError::OtherShape(_))
    ));
}
