use meshseg_io::{Input, load};
use meshseg_mesh::Frame;

use crate::samples::*;

fn vertices() -> (&'static str, Vec<u8>) {
    ("vertices", npy("<f4", false, &[2, 4, 3], &[0.0; 24]))
}

#[test]
fn every_number_type_byte_order_and_layout_gives_the_same_poses() {
    let folder = Folder::new();
    let value = |frame: usize, vertex: usize, axis: usize| (frame * 12 + vertex * 3 + axis) as f64;
    for kind in ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"] {
        for (order, fortran) in [('<', false), ('<', true), ('>', false), ('>', true)] {
            let descr = format!("{order}{kind}");
            let stored =
                |at: usize| if fortran { value(at % 3, at / 3 % 4, at / 12) } else { at as f64 };
            let faces = if fortran { [0., 1., 1., 3., 2., 2.] } else { [0., 1., 2., 1., 3., 2.] };
            folder.put(
                "a.npz",
                deflated_npz(&[
                    ("notes", b"not an array".into()),
                    ("faces", npy(&descr, fortran, &[2, 3], &faces)),
                    (
                        "vertices",
                        npy(&descr, fortran, &[3, 4, 3], &Vec::from_iter((0..36).map(stored))),
                    ),
                ]),
            );
            let poses = load(&Input { frames: "::2".parse().ok(), ..folder.input(&["a.npz"]) })
                .unwrap()
                .poses;
            assert_eq!(poses.polygons().corners(), [0, 1, 2, 1, 3, 2], "{descr} {fortran}");
            assert_eq!(poses.frames().len(), 2);
            for (points, frame) in poses.frames().iter().zip([0, 2]) {
                assert_eq!(matches!(points, Frame::F32(_)), ["f2", "f4"].contains(&kind));
                for (vertex, point) in points.points().enumerate() {
                    assert_eq!(point.to_array(), [0, 1, 2].map(|axis| value(frame, vertex, axis)));
                }
            }
        }
    }
}

#[test]
fn wrong_arrays_are_named_with_their_remedy() {
    let faces = |shape: &[usize], values: &[f64]| ("faces", npy("<f8", false, shape, values));
    let points = |shape: &[usize], values: &[f64]| ("vertices", npy("<f8", false, shape, values));
    let mut with_nan = [0.0; 12];
    with_nan[10] = f64::NAN;
    for (arrays, phrases) in [
        (vec![("verts", vertices().1)], &["`vertices`", "[verts]"][..]),
        (vec![points(&[1, 3, 4], &[0.; 12])], &["[1, 3, 4]", "(frames, vertices, 3)"]),
        (vec![points(&[2, 2, 3], &with_nan)], &["frame 1, vertex 1", "NaN"]),
        (vec![points(&[1000, 1_000_000_000, 3], &[])], &["promises 3000000000000"]),
        (vec![points(&[usize::MAX, usize::MAX, 3], &[])], &["promises"]),
        (vec![points(&[usize::MAX, 0, 3], &[])], &["no vertices"]),
        (vec![("vertices", npy("<c16", false, &[0], &[]))], &["`<c16`"]),
        (vec![vertices(), faces(&[2, 3], &[1., 2., 3., 2., 3., 4.])], &["face 1", "subtract 1"]),
        (vec![vertices(), faces(&[1, 4], &[0., -1., 2., 3.])], &["face 0", "index -1"]),
        (vec![vertices(), faces(&[1, 3], &[0., 1., -1.])], &["2 corners"]),
        (vec![vertices(), faces(&[1, 3], &[0., 1., 2.5])], &["array `faces`", "2.5"]),
        (vec![vertices(), faces(&[3, 20], &[0.; 60])], &["[3, 20]", "(faces, corners)"]),
        (
            vec![vertices(), ("subject", npy("<i8", false, &[3], &[0.; 3]))],
            &["array `subject`", "each frame"],
        ),
    ] {
        assert_fails(Folder::new().read("a.npz", deflated_npz(&arrays)), phrases);
    }
}

#[test]
fn a_changed_byte_fails_the_checksum() {
    let mut bytes = pose_set_npz(&pyramid(1234.5));
    let height = bytes.windows(8).position(|value| value == 1234.5f64.to_le_bytes()).unwrap();
    bytes[height] ^= 1;
    assert_fails(Folder::new().read("a.npz", bytes), &["a.npz, array `vertices`", "damaged"]);
}
