use meshseg_mesh::PoseSet;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::samples::*;

fn all_files() -> Vec<(&'static str, Vec<u8>)> {
    let poses = pyramid(2.0);
    let points = npy("<f8", false, &[5, 3], pyramid_points(2.0).as_flattened());
    let archives = [
        ("stored.npz", pose_set_npz(&poses)),
        ("deflated.npz", deflated_npz(&[("vertices", points)])),
    ];
    single_mesh_files(&poses).into_iter().chain(archives).collect()
}

#[test]
fn every_prefix_of_a_file_that_states_its_size_is_refused() {
    let folder = Folder::new();
    for (name, bytes) in all_files().into_iter().filter(|(name, _)| !name.ends_with(".obj")) {
        let whole = folder.read(name, &bytes).unwrap();
        for length in 0..bytes.len() {
            match folder.read(name, &bytes[..length]) {
                Ok(poses) => assert_eq!((poses, &bytes[length..]), (whole.clone(), &b"\n"[..])),
                refusal => assert_fails(refusal, &[name]),
            }
        }
    }
}

#[test]
fn every_prefix_of_an_obj_is_refused_warned_of_or_harmless_beside_a_whole_one() {
    let folder = Folder::new();
    // Indices of two digits, so that a cut can leave another valid index.
    let text =
        obj(&pyramid(2.25)).replacen("f", &("v 1 2 3.25\n".repeat(7) + "f"), 1) + "f 2 3 12\n";
    let whole = folder.read("whole.obj", &text).unwrap();
    for length in 0..text.len() {
        folder.put("cut.obj", &text[..length]);
        let in_faces = (text.find('f').unwrap() + 1..text.len() - 1).contains(&length);
        for names in [["whole.obj", "cut.obj"], ["cut.obj", "whole.obj"]] {
            match folder.load(&names) {
                Ok(loaded) => {
                    assert!(!in_faces, "{length}");
                    assert_eq!(loaded.poses.polygons(), whole.polygons());
                    let intact =
                        loaded.poses.frames().iter().all(|frame| *frame == whole.frames()[0]);
                    assert!(intact || loaded.warnings[0].contains("cut.obj"), "{length}");
                }
                refusal => assert_fails(refusal, &["cut.obj"]),
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn changed_bytes_give_a_mesh_or_an_error_that_names_the_file(
        changes in proptest::collection::vec(
            (any::<Index>(), prop_oneof![any::<u8>(), select(&b"09-.e#/\\ \n\r"[..])]),
            1..4,
        ),
    ) {
        let folder = Folder::new();
        for (name, mut bytes) in all_files() {
            changes.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
            if let Err(error) = folder.read(name, bytes) {
                prop_assert!(error.to_string().contains(name), "{}", error);
            }
        }
    }
}

#[test]
fn faults_in_text_name_their_line_and_cause() {
    let poses = pyramid(2.0);
    let (obj, off, ply) = (obj(&poses), off(&poses), ascii_ply(&poses));
    for (name, text, phrases) in [
        ("a.obj", obj.replace("-0.25", "nan").replace('\n', "\r\n"), &["a.obj, line 5", "NaN"][..]),
        ("a.obj", obj.replace("2.0", "-1.#IND00"), &["line 5", "`-1.#IND00`"]),
        ("a.obj", obj.replace("0.5", "0,5"), &["line 5", "decimal point"]),
        ("a.obj", obj.replace("v 0.5", "v\u{a0}0.5"), &["line 5", "plain space"]),
        ("a.obj", obj.replace("f 2 3 5", "f 2 3 6"), &["line 8", "index 6", "5 vertices"]),
        ("a.obj", obj.replace("f 2 3 5", "f 0 3 5"), &["line 8", "index 0", "from 1"]),
        ("a.obj", obj.replace("f 2 3 5", "f -6 3 5"), &["line 8", "index -6"]),
        ("a.obj", obj.replace("f 2 3 5", "f 2 3 4294967297"), &["line 8", "4294967297"]),
        ("a.obj", obj.replace("f 2 3 5", "f 2 3"), &["line 8", "2 corners"]),
        ("a.obj", "<html>".into(), &["a.obj", "no vertices"]),
        ("a.off", off.replace("2.0", "1e999"), &["line 7", "infinite"]),
        ("a.off", off.replace("3 0 1 4", "3 0 1 5"), &["line 9", "subtract 1"]),
        ("a.off", "OFF 99999999999999 1 0\n0 0 0\n".into(), &["promises 99999999999999 vertices"]),
        ("a.off", off.replace("OFF", "OFF BINARY"), &["binary OFF"]),
        ("a.off", off.replace("OFF", "4OFF"), &["dimension"]),
        ("a.ply", ply.replace("face 5", "face 99999999999"), &["promises 99999999999 faces"]),
        ("a.ply", ply.replace("vertex 5", "vertex 4"), &["line 14", "`0.5`"]),
        ("a.ply", ply.replace("double z", "double w"), &["`z`"]),
        ("a.ply", ply.replace("double z", "real z"), &["line 6", "`real`"]),
        ("a.ply", ply.replace("element face", "element tristrips"), &["triangle strips"]),
        ("a.ply", obj.clone(), &["a PLY file"]),
        ("a.mesh", "solid".into(), &["a.mesh", "is not a .ply, .obj, .off"]),
    ] {
        assert_fails(Folder::new().read(name, text), phrases);
    }
}

#[test]
fn faults_in_binary_ply_name_their_vertex_or_face() {
    let (folder, bytes) = (Folder::new(), binary_ply(&pyramid(2.0), false));
    let replaced = |old: &[u8], new: &[u8]| -> Result<PoseSet, _> {
        let at = bytes.windows(old.len()).rposition(|window| window == old).unwrap();
        folder.read("a.ply", [&bytes[..at], new, &bytes[at + old.len()..]].concat())
    };
    assert_fails(
        replaced(&2f64.to_le_bytes(), &f64::NAN.to_le_bytes()),
        &["a.ply, vertex 4", "NaN"],
    );
    assert_fails(
        replaced(&4i32.to_le_bytes(), &(-2i32).to_le_bytes()),
        &["a.ply, face 4", "index -2"],
    );
    assert_fails(replaced(b"vertex 5", b"vertex 999999999999"), &["byte", "promises 999999999999"]);
}

#[test]
fn the_odd_files_out_are_blamed_for_their_vertex_count() {
    let folder = Folder::new();
    for frame in 0..5 {
        let extra = if frame % 4 == 0 { "v 0 0 0\n" } else { "" };
        folder.put(&format!("{frame}.obj"), obj(&pyramid(1.0)) + extra);
    }
    assert_fails(folder.load(&[""]), &["0.obj has 6 vertices", "1.obj has 5", "4.obj"]);
}

#[test]
fn missing_input_is_named() {
    let folder = Folder::new();
    assert_fails(folder.load(&[]), &["no input"]);
    assert_fails(folder.load(&["gone.obj"]), &["cannot read", "gone.obj"]);
    assert_fails(folder.load(&["*.obj"]), &["matches", "*.obj"]);
    assert_fails(folder.load(&[""]), &["holds no"]);
}
