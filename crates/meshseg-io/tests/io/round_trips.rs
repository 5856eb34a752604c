use meshseg_io::{FrameRange, read_labels, write_coloured_ply, write_labels, write_npy};
use meshseg_mesh::{Frame, Polygons, PoseSet};
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, Property};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::samples::*;

fn pose_sets(single: bool) -> impl Strategy<Value = PoseSet> {
    use proptest::num::{f32, f64};
    (1..20usize).prop_flat_map(move |vertices| {
        let frame = if single {
            let point =
                proptest::array::uniform3(f32::NORMAL | f32::POSITIVE | f32::NEGATIVE | f32::ZERO);
            vec(point, vertices).prop_map(Frame::F32).boxed()
        } else {
            let point = proptest::array::uniform3(
                f64::NORMAL | f64::POSITIVE | f64::NEGATIVE | f64::SUBNORMAL,
            );
            vec(point, vertices).prop_map(Frame::F64).boxed()
        };
        (vec(vec(0..vertices as u32, 3..7), 0..20), vec(frame, 1..7))
            .prop_map(|(faces, frames)| PoseSet::new(faces.iter().collect(), frames).unwrap())
    })
}

fn first_frame(poses: &PoseSet) -> PoseSet {
    poses.clone().retain_poses(|_| false)
}

fn coloured(poses: &PoseSet) -> Vec<u8> {
    let colours = |count, green| (0..count).map(|red| [red as u8, green, 9]).collect::<Vec<_>>();
    let (faces, vertices) = (colours(poses.face_count(), 1), colours(poses.vertex_count(), 2));
    let mut bytes = Vec::new();
    write_coloured_ply(&mut bytes, &poses.frames()[0], poses.polygons(), &faces, &vertices)
        .unwrap();
    bytes
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn single_meshes_come_back_exactly(poses in pose_sets(false)) {
        let folder = Folder::new();
        for (name, bytes) in single_mesh_files(&poses) {
            prop_assert_eq!(folder.read(name, bytes).unwrap(), first_frame(&poses), "{}", name);
        }
    }

    #[test]
    fn coloured_ply_keeps_its_precision(poses in any::<bool>().prop_flat_map(pose_sets)) {
        let read = Folder::new().read("a.ply", coloured(&poses)).unwrap();
        prop_assert_eq!(read, first_frame(&poses));
    }

    #[test]
    fn npz_keeps_precision_subjects_and_references(
        poses in any::<bool>().prop_flat_map(pose_sets),
        keys in vec(0..3, 6),
        reference in 0..6usize,
    ) {
        let frames = poses.frames().len();
        let poses = poses.with_subjects(&keys[..frames]).unwrap();
        let poses = poses.with_reference(reference % frames).unwrap();
        prop_assert_eq!(Folder::new().read("a.npz", pose_set_npz(&poses)).unwrap(), poses);
    }

    #[test]
    fn labels_come_back_from_text_and_npy(labels in vec(any::<i64>(), 0..30)) {
        let (folder, mut text, mut array) = (Folder::new(), Vec::new(), Vec::new());
        write_labels(&mut text, labels.iter().copied()).unwrap();
        write_npy(&mut array, &[labels.len()], &labels).unwrap();
        prop_assert_eq!(&read_labels(&folder.put("a.seg", text)).unwrap(), &labels);
        prop_assert_eq!(&read_labels(&folder.put("a.npy", array)).unwrap(), &labels);
    }
}

#[test]
fn another_ply_library_sees_the_colours() {
    let ply = Parser::<DefaultElement>::new().read_ply(&mut &coloured(&pyramid(2.0))[..]).unwrap();
    let (vertex, face) = (&ply.payload["vertex"][4], &ply.payload["face"][3]);
    assert_eq!(vertex["z"], Property::Double(2.0));
    assert_eq!([&vertex["red"], &vertex["green"]], [&Property::UChar(4), &Property::UChar(2)]);
    assert_eq!(face["vertex_indices"], Property::ListInt(vec![2, 3, 4]));
    assert_eq!([&face["red"], &face["green"]], [&Property::UChar(3), &Property::UChar(1)]);
}

#[test]
fn a_polygon_may_have_more_corners_than_a_byte_counts() {
    let polygons: Polygons = [Vec::from_iter(0..300)].iter().collect();
    let poses = PoseSet::new(polygons, vec![Frame::F32(vec![[1.0; 3]; 300])]).unwrap();
    assert_eq!(Folder::new().read("a.ply", coloured(&poses)).unwrap(), poses);
}

#[test]
fn one_double_frame_widens_the_others() {
    let frames = vec![Frame::F32(vec![[0.1; 3]]), Frame::F64(vec![[0.1; 3]])];
    let poses = PoseSet::new(Polygons::default(), frames).unwrap();
    let read = Folder::new().read("a.npz", pose_set_npz(&poses)).unwrap();
    assert_eq!(read.frames(), [Frame::F64(vec![[0.1f32.into(); 3]]), Frame::F64(vec![[0.1; 3]])]);
}

#[test]
fn writers_refuse_data_of_the_wrong_length() {
    assert_fails(write_npy(Vec::new(), &[2, 2], &[1u8]), &["[2, 2]"]);
    let frame = Frame::F64(pyramid_points(1.0));
    assert_fails(
        write_coloured_ply(Vec::new(), &frame, &pyramid_polygons(), &[], &[]),
        &["colours"],
    );
}

#[test]
fn frame_ranges_slice_as_python_does() {
    for (text, expected) in [
        (":", &[0, 1, 2, 3, 4][..]),
        ("1:3", &[1, 2]),
        ("::2", &[0, 2, 4]),
        ("-2:", &[3, 4]),
        ("-9:9:3", &[0, 3]),
        ("3:1", &[]),
        ("::-2", &[4, 2, 0]),
        ("3:0:-1", &[3, 2, 1]),
        ("-1:-3:-1", &[4, 3]),
        ("9:-9:-4", &[4, 0]),
        ("-6::-1", &[]),
    ] {
        let range: FrameRange = text.parse().unwrap();
        assert_eq!((range.select(5), range.to_string()), (expected.to_vec(), text.into()));
    }
    for text in ["", "3", "1-5", "::0", "1:2:3:4", "a:b"] {
        assert_fails(text.parse::<FrameRange>(), &["START:END"]);
    }
}
