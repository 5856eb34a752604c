use std::fs;

use meshseg::{Input, load};
use serde_json::Value;

use crate::workspace::Workspace;

#[test]
fn our_reader_finds_in_the_file_the_error_that_was_reported() {
    let workspace = Workspace::new();
    let summary = workspace.json("rig dog --bones 8 -o out/dog.glb");
    let written = ["out/dog.glb", "out/dog.rig.html", "out/dog.rig.npz"];
    assert!(workspace.snapshot("out").into_keys().eq(written.map(|name| workspace.path(name))));
    let parents = summary["parents"].as_array().unwrap();
    assert!(summary["bones"] == 8 && parents.len() == 8 && summary["frames"] == 9);
    assert_eq!(parents.iter().filter(|&parent| parent == -1).count(), 1);
    assert_plays_as_reported(&workspace, "out/dog.glb", &summary);
}

fn assert_plays_as_reported(workspace: &Workspace, file: &str, summary: &Value) {
    workspace.json(&format!("convert {file} --fps 24 -o played.npz"));
    let poses = |name: &str| load(&Input::from_paths([workspace.path(name)])).unwrap().poses;
    let (real, played) = (poses("dog"), poses("played.npz"));
    assert_eq!(played.polygons(), real.polygons());
    assert_eq!(played.frames().len(), 10, "the bind pose, then each key");
    for (frame, (a, b)) in real.frames().iter().zip(&played.frames()[1..]).enumerate() {
        let squares: f64 = a.points().zip(b.points()).map(|(a, b)| a.distance_squared(b)).sum();
        let error = 100.0 * (squares / a.len() as f64).sqrt() / real.diagonal(0);
        let reported = summary["frame_errors"][frame].as_f64().unwrap();
        assert!((error - reported).abs() < 1e-3, "frame {frame}: {error} against {reported}");
    }
}

#[test]
fn labels_give_the_bones_and_no_report_removes_only_our_page() {
    let workspace = Workspace::new();
    let labels = meshseg::io::read_labels(&workspace.path("dog.true.seg")).unwrap();
    let line = "rig dog --labels dog.true.seg -o dog.glb";
    assert_eq!(workspace.json(line)["bones"], meshseg::Labeling::from_labels(&labels).part_count());
    assert!(workspace.path("dog.rig.html").exists());
    workspace.json(&format!("{line} --no-report"));
    assert!(!workspace.path("dog.rig.html").exists());
    workspace.write("dog.rig.html", "the user's own");
    workspace.json(&format!("{line} --no-report"));
    assert_eq!(workspace.read("dog.rig.html"), "the user's own");
}

#[test]
fn one_of_several_subjects_must_be_picked() {
    let workspace = Workspace::new();
    let line = "rig --subject dog/pose[0-3].obj --subject dog/pose[4-8].obj --bones 4 -o dog.glb";
    workspace.assert_fails(line, 1, &["--pick-subject"]);
    workspace.assert_fails(&format!("{line} --pick-subject 2"), 1, &["no subject 2"]);
    assert!(!workspace.path("dog.glb").exists());
    let summary = workspace.json(&format!("{line} --pick-subject 1"));
    assert!(summary["subject"] == 1 && summary["frames"] == 5, "{summary}");
    assert!(summary["worst_frame"]["frame"].as_u64() > Some(4));
}

#[test]
fn bad_options_are_refused() {
    let workspace = Workspace::new();
    workspace.assert_fails("rig dog --bones 0 -o dog.glb", 2, &["1 to", "bones"]);
    workspace.assert_fails("rig dog --influences 9 -o dog.glb", 2, &["1 to 8"]);
    workspace.assert_fails("rig dog --bake --rotation-only -o dog.glb", 2, &["--bake"]);
    workspace.assert_fails("rig dog --scale 0 -o dog.glb", 2, &["scale"]);
    workspace.assert_fails("rig dog -o dog.gltf", 2, &[".glb"]);
}

#[test]
fn no_file_goes_over_an_input() {
    let workspace = Workspace::new();
    workspace.json("rig dog --bones 2 -o out/a.glb");
    workspace.json("convert dog -o out/b.rig.npz");
    fs::copy(workspace.path("dog.true.seg"), workspace.path("out/c.rig.html")).unwrap();
    let before = workspace.snapshot("out");
    workspace.assert_fails("rig out/a.glb -o out/a.glb", 1, &["a.glb", "input"]);
    workspace.assert_fails("rig out/b.rig.npz -o out/b.glb", 1, &["b.rig.npz", "input"]);
    workspace.assert_fails("rig dog --labels out/c.rig.html -o out/c.glb", 1, &["c.rig.html"]);
    assert_eq!(workspace.snapshot("out"), before);
}

#[test]
fn a_target_is_a_length_or_a_share_and_one_that_is_missed_exits_3() {
    let workspace = Workspace::new();
    let share = workspace.json("rig dog --rms-error 0.5% -o dog.glb");
    assert!(share["meets_target"] == true && share["rms_error"].as_f64() <= Some(0.5), "{share}");
    let length = 2.0 * share["rms_distance"].as_f64().unwrap();
    let summary = workspace.json(&format!("rig dog --max-error {length} -o dog.glb"));
    assert!(summary["max_distance"].as_f64() <= Some(length), "{summary}");

    let missed = workspace.run("rig dog --bones 3 --max-error 0.01% -o few.glb");
    assert_eq!(missed.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&missed.stderr).contains("target is not met"));
    assert!(workspace.read("few.rig.html").contains("target is not met"));
    workspace.assert_fails("rig dog --rms-error 1mm -o dog.glb", 2, &["1mm", "0.1%"]);
    workspace.assert_fails("rig dog --rms-error 0 -o dog.glb", 2, &["above 0"]);
}

#[test]
fn a_stretching_rig_with_eight_weights_plays_as_reported() {
    let workspace = Workspace::new();
    let summary = workspace.json("rig dog --bones 9 --stretch --influences 8 -o dog.glb");
    assert!(summary["parents"].as_array().unwrap().iter().all(|parent| parent == -1));
    assert_plays_as_reported(&workspace, "dog.glb", &summary);
}

#[test]
fn rigid_pieces_take_their_objects_names() {
    let workspace = Workspace::new();
    for frame in 0..3 {
        let piece = |(number, name): (i32, &str)| {
            let [x, y] = [3 * number, frame * frame * number];
            let points = format!("v {x} {y} 0\nv {} {y} 0\nv {x} {} 0\nv {x} {y} 1", x + 1, y + 1);
            format!("o {name}\n{points}\nf -4 -2 -3\nf -4 -3 -1\nf -4 -1 -2\nf -3 -2 -1\n")
        };
        let text = String::from_iter((0..).zip(["floor", "<lid>", "cup"]).map(piece));
        workspace.write(&format!("scene{frame}.obj"), text);
    }
    let summary = workspace.json("rig scene0.obj scene1.obj scene2.obj -o scene.glb");
    let mut names =
        Vec::from_iter(summary["names"].as_array().unwrap().iter().flat_map(Value::as_str));
    names.sort_unstable();
    assert_eq!(names, ["<lid>", "cup", "floor"]);
    assert!(!workspace.read("scene.rig.html").contains("<lid>"));
}

#[test]
fn an_fbx_plays_as_the_glb_does_and_stands_upright_at_its_size_when_rigged_again() {
    let workspace = Workspace::new();
    let summary = workspace.json("rig dog --bones 8 -o dog.fbx");
    assert_eq!(summary["frame_names"][1], "pose1.obj");
    assert_eq!(workspace.json("inspect dog.fbx")["clips"], serde_json::json!(["sequence"]));
    workspace.json("rig dog.fbx --bones 8 -o again.glb");
    let size =
        |name: &str| load(&Input::from_paths([workspace.path(name)])).unwrap().poses.bounds(0);
    let [real, fbx, again] = ["dog", "dog.fbx", "again.glb"].map(size);
    assert!(real.max.abs_diff_eq(fbx.max / 100.0, 1e-5) && real.max.abs_diff_eq(again.max, 1e-5));
}

#[test]
fn a_cache_with_no_faces_goes_onto_an_asset_in_other_units_and_axes() {
    let workspace = Workspace::new();
    workspace.json("rig dog --bones 2 --up z -o asset.fbx");
    let dog = load(&Input::from_paths([workspace.path("dog")])).unwrap().poses;
    let points = Vec::from_iter(
        dog.frames().iter().flat_map(|frame| frame.points()).flat_map(|own| own.to_array()),
    );
    let cache = fs::File::create(workspace.path("cache.npy")).unwrap();
    meshseg::io::write_npy(cache, &[9, dog.vertex_count(), 3], &points).unwrap();

    let summary = workspace.json("rig cache.npy --onto asset.fbx -o onto.glb");
    let played = load(&Input::from_paths([workspace.path("onto.glb")])).unwrap().poses;
    let (upright, last) = (meshseg::UpAxis::Z.upright(), played.frames().last().unwrap());
    let misses =
        dog.frames()[8].points().zip(last.points()).map(|(real, own)| own.distance(upright * real));
    assert!(misses.fold(0.0, f64::max) <= summary["max_distance"].as_f64().unwrap() + 1e-5);

    workspace.write("other.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    workspace.assert_fails(
        "rig dog --onto other.obj -o x.glb",
        1,
        &["other.obj", "does not match", "pose0.obj"],
    );
    workspace.assert_fails("rig dog --onto asset.fbx -o asset.fbx", 1, &["asset.fbx", "input"]);
    workspace.assert_fails("rig dog --textures nowhere -o x.glb", 2, &["nowhere", "--textures"]);
}
