use meshseg_io::{Clip, Input, Loaded, Selection, load};

use crate::samples::*;

/// Three frames in each format, with heights 1, 2 and 3, and a mesh of height 4.
fn caches() -> Folder {
    let (folder, frames) = (Folder::new(), [1., 2., 3.].map(pyramid_points));
    folder.put("rest.obj", obj(&pyramid(4.0)));
    folder.put("a.pc2", pc2(&frames, 0.5));
    folder.put("a.MDD", mdd(&frames, &[1.0, 1.5, 3.0]));
    folder.put("a.npy", frames_npy(&frames));
    folder
}

fn with_mesh(folder: &Folder, name: &str) -> Input {
    Input { reference: Some(folder.path("rest.obj")), ..folder.input(&[name]) }
}

#[test]
fn caches_take_their_faces_from_the_reference() {
    let folder = caches();
    for (name, times) in [("a.pc2", None), ("a.MDD", Some(vec![0.0, 0.5, 2.0])), ("a.npy", None)] {
        let loaded = load(&with_mesh(&folder, name)).unwrap();
        assert_eq!(heights(&loaded.poses), [4., 1., 2., 3.]);
        assert_eq!(loaded.poses.polygons(), &pyramid_polygons());
        let steps = if name == "a.pc2" { vec![0.0, 0.5, 1.0] } else { vec![0.0, 1.0, 2.0] };
        assert_eq!(loaded.clips, [Clip { name: None, frames: vec![1, 2, 3], times, steps }]);
        assert_fails(folder.load(&[name]), &[name, "no faces", "--reference"]);
    }
}

#[test]
fn times_follow_the_frames_that_are_kept() {
    let folder = caches();
    for (name, frames, fps, expected, times) in [
        ("a.pc2", "1:", Some(2.0), [4., 2., 3.], [0.0, 0.25]),
        ("a.npy", "::2", Some(2.0), [4., 1., 3.], [0.0, 1.0]),
        ("a.MDD", "::2", None, [4., 1., 3.], [0.0, 2.0]),
        ("a.MDD", ":2", Some(4.0), [4., 1., 2.], [0.0, 0.25]),
        ("a.MDD", ":0:-1", None, [4., 3., 2.], [0.0, 1.5]),
    ] {
        let selection = Selection { fps, ..Selection::default() };
        let input = Input { frames: frames.parse().ok(), selection, ..with_mesh(&folder, name) };
        let loaded = load(&input).unwrap();
        assert_eq!(heights(&loaded.poses), expected);
        assert_eq!(loaded.clips[0].times, Some(times.into()), "{input:?}");
    }
}

#[test]
fn frames_without_times_keep_their_spacing_at_24_a_second() {
    let folder = caches();
    folder.put("fifths.pc2", pc2(&[1., 2., 3.].map(pyramid_points), 5.0));
    for (name, frames, steps) in [
        ("fifths.pc2", ":", &[0., 5., 10.][..]),
        ("fifths.pc2", "1:", &[0., 5.]),
        ("fifths.pc2", "::-2", &[0., 10.]),
        ("a.npy", "::2", &[0., 2.]),
    ] {
        let loaded = load(&Input { frames: frames.parse().ok(), ..with_mesh(&folder, name) });
        let seconds = Vec::from_iter(steps.iter().map(|step| step / 24.0));
        assert_eq!(loaded.unwrap().clips[0].key_times(), seconds, "{name} {frames}");
    }
}

#[test]
fn poses_from_no_file_keep_their_numbers_and_spacing_in_a_range() {
    let poses = load(&with_mesh(&caches(), "a.npy")).unwrap().poses;
    let loaded = Loaded::from_range(poses, "3:".parse().ok().as_ref());
    assert_eq!(heights(&loaded.poses), [4., 3.]);
    assert_eq!(loaded.frame_numbers, [Some(0), Some(3)]);
    assert_eq!(loaded.frame_names, ["frame 0", "frame 3"]);
    assert_eq!(loaded.clips[0].key_times(), [0.0, 0.125]);
}

#[test]
fn a_fault_in_a_later_file_says_where_its_frames_begin() {
    let folder = caches();
    folder.put("b.pc2", pc2(&[1., f64::NAN].map(pyramid_points), 1.0));
    let input =
        Input { reference: Some(folder.path("rest.obj")), ..folder.input(&["a.pc2", "b.pc2"]) };
    assert_fails(load(&input), &["b.pc2, frame 1, vertex 4", "frame 0 is frame 3 of the input"]);
    assert!(load(&Input { frames: ":4".parse().ok(), ..input }).is_ok());
}

#[test]
fn each_subject_of_a_plain_sequence_is_one_clip() {
    let poses = load(&with_mesh(&caches(), "a.npy")).unwrap().poses;
    let poses = poses.with_subjects(&[0, 1, 0, 1]).unwrap();
    let expected = [[0, 2], [1, 3]].map(|own| Clip {
        name: None,
        frames: own.into(),
        times: None,
        steps: vec![0.0, 1.0],
    });
    let folder = Folder::new();
    folder.put("a.npz", pose_set_npz(&poses));
    assert_eq!(folder.load(&["a.npz"]).unwrap().clips, expected);
    assert_eq!(Loaded::from(poses).clips, expected);
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let folder = caches();
    let none = Selection::default;
    for (selection, phrase) in [
        (Selection { clips: vec!["Walk".into()], ..none() }, "--clip cannot apply"),
        (Selection { objects: vec!["Body".into()], ..none() }, "--object cannot apply"),
        (Selection { fps: Some(0.0), ..none() }, "--fps 0"),
        (Selection { fps: Some(f64::NAN), ..none() }, "--fps NaN"),
    ] {
        assert_fails(load(&Input { selection, ..folder.input(&["a.pc2"]) }), &[phrase]);
    }
}

#[test]
fn every_prefix_is_refused_and_a_surplus_is_reported() {
    let folder = caches();
    for name in ["a.pc2", "a.MDD", "a.npy"] {
        let bytes = std::fs::read(folder.path(name)).unwrap();
        for length in 0..bytes.len() {
            folder.put(name, &bytes[..length]);
            assert_fails(load(&with_mesh(&folder, name)), &[name, "truncated"]);
        }
        folder.put(name, [&bytes[..], &[0; 60]].concat());
        match load(&with_mesh(&folder, name)) {
            Ok(loaded) => assert!(loaded.warnings[0].contains("60 bytes after the 3 frames")),
            refusal => assert_fails(refusal, &["a.npy", "more data"]),
        }
    }
}

#[test]
fn arrays_of_labels_and_faces_in_a_folder_are_no_poses() {
    let folder = Folder::new();
    folder.put("poses.npz", pose_set_npz(&pyramid(1.0)));
    folder.put("samples.npy", npy("<i4", false, &[2, 5], &[0.; 10]));
    folder.put("faces.npy", npy("<i4", false, &[5, 3], &[0.; 15]));
    assert_eq!(folder.load(&[""]).unwrap().frame_names, ["poses.npz"]);
}

#[test]
fn alembic_refuses_options_that_it_would_ignore() {
    let folder = Folder::new();
    folder.put("a.abc", crate::alembic::rich_archive());
    let none = Selection::default;
    for (selection, phrase) in [
        (Selection { clips: vec!["Walk".into()], ..none() }, "--clip cannot apply"),
        (
            Selection { objects: vec!["body".into(), "tail".into()], ..none() },
            r#""tail"; give --object"#,
        ),
        (Selection { fps: Some(10.0), ..none() }, "--fps cannot apply"),
    ] {
        assert_fails(load(&Input { selection, ..folder.input(&["a.abc"]) }), &[phrase]);
    }
}

#[test]
fn the_unanimated_pose_stays_in_front_uncounted_and_in_no_clip() {
    let folder = Folder::new();
    let path = folder.put("a.glb", crate::gltf::with_everything().glb());
    let input = Input { frames: "1:3".parse().ok(), ..folder.input(&["a.glb"]) };
    for (input, reference) in [
        (input.clone(), 0),
        (Input { reference: Some(path), ..input.clone() }, 0),
        (Input { reference_frame: Some(2), ..input }, 2),
    ] {
        let loaded = load(&input).unwrap();
        assert_eq!(loaded.frame_names, ["a.glb (unanimated)", "a.glb[1]", "a.glb[2]"]);
        assert_eq!(loaded.frame_numbers, [None, Some(1), Some(2)]);
        assert_eq!(loaded.poses.subjects()[0].reference, reference);
        let (times, steps) = (Some(vec![0.0, 1.0 / 30.0]), vec![0.0, 1.0]);
        assert_eq!(
            loaded.clips,
            [Clip { name: Some("#0".into()), frames: vec![1, 2], times, steps }]
        );
    }
}
