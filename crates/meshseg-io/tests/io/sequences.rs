use meshseg_io::{Input, Loaded, NpzWriter, load, write_coloured_ply};
use meshseg_mesh::{Frame, Polygons, PoseSet};

use crate::samples::*;

/// `0.obj` to `4.obj` in the folder `poses`, each with its number as its height.
fn five_poses() -> Folder {
    let folder = Folder::new();
    for frame in 0..5 {
        folder.put(&format!("poses/{frame}.obj"), obj(&pyramid(frame.into())));
    }
    folder
}

fn references(loaded: &Loaded) -> Vec<usize> {
    loaded.poses.subjects().iter().map(|subject| subject.reference).collect()
}

#[test]
fn folders_and_patterns_are_in_natural_order_and_lists_as_given() {
    let folder = Folder::new();
    let names =
        ["cat.obj", "cat-1.obj", "Cat-02.OBJ", "cat-10.obj", "cat-100000000000000000000.obj"];
    for (frame, name) in names.iter().enumerate() {
        folder.put(name, obj(&pyramid(frame as f64)));
    }
    for path in ["", "cat*.obj"] {
        let loaded = folder.load(&[path]).unwrap();
        assert_eq!(loaded.frame_names, names);
        assert_eq!(heights(&loaded.poses), [0., 1., 2., 3., 4.]);
    }
    assert_eq!(heights(&folder.load(&["cat-10.obj", "cat.obj"]).unwrap().poses), [3., 0.]);
}

#[test]
fn stray_files_and_our_own_output_make_no_difference() {
    let folder = five_poses();
    let before = folder.load(&["poses"]).unwrap();
    for stray in ["0.mtl", "skin.png", ".DS_Store", "._0.obj", "labels.seg", "old.obj/1.obj"] {
        folder.put(&format!("poses/{stray}"), "junk");
    }
    let mut parts = Vec::new();
    let colours = [[0; 3]; 5];
    write_coloured_ply(
        &mut parts,
        &before.poses.frames()[0],
        &pyramid_polygons(),
        &colours,
        &colours,
    )
    .unwrap();
    folder.put("poses/parts.ply", parts);
    let mut transforms =
        NpzWriter::new(std::fs::File::create(folder.path("poses/transforms.npz")).unwrap());
    transforms.add("dof", &[1], &[3.0]).unwrap();
    transforms.finish().unwrap();

    let after = folder.load(&["poses"]).unwrap();
    assert_eq!(
        (&after.poses, &after.files, after.warnings.len()),
        (&before.poses, &before.files, 0)
    );

    folder.put("poses/all.npz", pose_set_npz(&before.poses));
    let converted = folder.load(&["poses"]).unwrap();
    assert!(converted.poses == before.poses && converted.warnings[0].contains("all.npz"));
    assert_eq!(folder.load(&["poses/0.mtl", "poses/0.obj"]).unwrap().frame_names, ["0.obj"]);

    let namesake = folder.put("poses/parts.ply", ascii_ply(&pyramid(9.0)));
    assert!(folder.load(&["poses"]).unwrap().files.contains(&namesake));
}

#[test]
fn poses_may_have_no_faces_or_another_winding() {
    let folder = Folder::new();
    let with =
        |polygons| obj(&PoseSet::new(polygons, vec![Frame::F64(pyramid_points(1.0))]).unwrap());
    let polygons = pyramid_polygons();
    folder.put("0.obj", with(Polygons::default()));
    folder.put("1.obj", with(polygons.clone()));
    folder.put(
        "2.obj",
        with(polygons.iter().map(|face| Vec::from_iter(face.iter().rev().copied())).collect()),
    );
    folder.put(
        "3.obj",
        with(polygons.iter().map(|face| [&face[1..], &face[..1]].concat()).collect()),
    );
    let loaded = folder.load(&[""]).unwrap();
    assert_eq!((loaded.poses.polygons(), loaded.warnings.len()), (&polygons, 0));

    folder.put("4.obj", with(polygons.triangles().map(|(_, triangle)| triangle).collect()));
    assert!(folder.load(&[""]).unwrap().warnings[0].contains("4.obj: the faces differ"));
}

#[test]
fn references_and_ranges() {
    let folder = five_poses();
    folder.put("rest.obj", obj(&pyramid(9.0)));
    for (reference, reference_frame, frames, expected, place) in [
        (Some("rest.obj"), None, ":", &[9., 0., 1., 2., 3., 4.][..], 0),
        (Some("rest.obj"), None, "1:3", &[9., 1., 2.], 0),
        (Some("rest.obj"), Some(3), ":1", &[9., 0., 3.], 2),
        (Some("poses/../poses/2.obj"), None, ":4", &[2., 0., 1., 3.], 0),
        (Some("poses/2.obj"), Some(2), ":2", &[2., 0., 1.], 0),
        (None, None, "2::2", &[0., 2., 4.], 0),
        (None, Some(3), "1:3", &[1., 2., 3.], 2),
        (None, None, "::-2", &[4., 2., 0.], 2),
    ] {
        let reference = reference.map(|name| folder.path(name));
        let input = Input {
            reference,
            reference_frame,
            frames: frames.parse().ok(),
            ..folder.input(&["poses"])
        };
        let loaded = load(&input).unwrap();
        // A pose's height is its number, and only `rest.obj` is not among them.
        let numbers = expected.iter().map(|&height| (height < 9.0).then_some(height as usize));
        assert_eq!(loaded.frame_numbers, Vec::from_iter(numbers), "{input:?}");
        assert_eq!(
            (heights(&loaded.poses), references(&loaded)),
            (expected.to_vec(), vec![place]),
            "{input:?}"
        );
    }
    assert_fails(
        load(&Input { reference_frame: Some(5), ..folder.input(&["poses"]) }),
        &["5 frames"],
    );
    assert_fails(
        load(&Input { frames: "7:".parse().ok(), ..folder.input(&["poses"]) }),
        &["7:", "none"],
    );
}

#[test]
fn a_broken_frame_can_be_left_out_and_stays_protected() {
    let folder = five_poses();
    let broken = folder.put("poses/3.obj", "v nan 0 0");
    let loaded = load(&Input { frames: "::2".parse().ok(), ..folder.input(&["poses"]) }).unwrap();
    assert_eq!(heights(&loaded.poses), [0., 2., 4.]);
    assert!(loaded.files.contains(&broken));
}

#[test]
fn each_subject_keeps_its_own_reference() {
    let folder = five_poses();
    let pair = folder.load(&["poses"]).unwrap().poses.with_subjects(&[0, 1, 0, 1, 1]).unwrap();
    let subjects =
        vec![vec![folder.path("poses")], vec![folder.put("pair.npz", pose_set_npz(&pair))]];
    let input = Input { subjects, frames: "::4".parse().ok(), ..Input::default() };
    let loaded = load(&input).unwrap();
    assert_eq!(loaded.frame_names, ["0.obj", "4.obj", "pair.npz[0]", "pair.npz[1]", "pair.npz[3]"]);
    assert_eq!(loaded.frame_numbers, [0, 4, 5, 6, 8].map(Some));
    assert_eq!(loaded.poses.subject_of_frames(), [0, 0, 1, 2, 2]);
    assert_eq!(references(&loaded), [0, 2, 3]);
    assert!(loaded.subject_names[2].ends_with("pair.npz (subject 1)"));
    assert_fails(
        load(&Input { reference: Some(folder.path("poses/1.obj")), ..input }),
        &["3 subjects"],
    );
}
