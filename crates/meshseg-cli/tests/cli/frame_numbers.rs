//! Every frame number that is shown works when typed back, and clips keep their real time.

use meshseg::io::read_npz_labels;
use meshseg::{Input, load};
use serde_json::{Value, json};

use crate::workspace::Workspace;

/// The name of the frame that `--reference-frame` takes this number for.
fn name_of(workspace: &Workspace, input: &str, number: &Value) -> Value {
    let found = workspace.json(&format!("inspect {input} --reference-frame {number}"));
    found["frame_names"][found["references"][0].as_u64().unwrap() as usize].clone()
}

fn printed(workspace: &Workspace, line: &str) -> String {
    String::from_utf8(workspace.run(line).stdout).unwrap()
}

#[test]
fn numbers_in_results_are_those_that_the_options_take() {
    let workspace = Workspace::new();
    workspace.json("rig dog --bones 6 --no-report -o dog.glb");
    workspace.json("convert dog -o dog.npz");
    for (input, options, numbers) in [
        ("dog", "--frames 3::2", json!([0, 3, 5, 7])),
        ("dog", "--frames 7:2:-2", json!([7, 5, 3, 0])),
        ("dog.glb", "--frames 3::2", json!([null, 3, 5, 7])),
        ("dog.npz", "--frames 6: --reference dog/pose0.obj", json!([null, 6, 7, 8])),
        ("dog.npz dog.glb", "--frames 8:11", json!([0, 8, 9, 10])),
    ] {
        let given = format!("{input} {options} --labels dog.true.seg");
        let inspected = workspace.json(&format!("inspect {input} {options}"));
        assert_eq!(inspected["frame_numbers"], numbers);
        let segmented = workspace.json(&format!("segment {given} --no-report -o out"));
        assert_eq!(segmented["frame_numbers"], numbers);

        let line = format!("rig {given} --no-report -o out/a.glb");
        let rigged = workspace.json(&line);
        assert_eq!(rigged["frame_numbers"], numbers);
        let stored = read_npz_labels(&workspace.path("out/a.rig.npz"), "frames").unwrap();
        let expected =
            numbers.as_array().unwrap().iter().map(|number| number.as_i64().unwrap_or(-1));
        assert_eq!(stored, Some(expected.collect()));
        let worst = &rigged["worst_frame"];
        assert!(printed(&workspace, &line).contains(&format!("(frame {})", worst["frame"])));

        let evaluated = workspace.json(&format!("evaluate {given}"));
        for pose in evaluated["per_pose"].as_array().unwrap().iter().chain([worst]) {
            assert_eq!(name_of(&workspace, input, &pose["frame"]), pose["name"], "{given}");
        }
    }
    for command in ["inspect", "evaluate --labels dog.true.seg"] {
        let text = printed(&workspace, &format!("{command} dog.npz dog.glb --frames 8:11"));
        assert!(text.contains("dog.glb[1] (frame 10)") && !text.contains("(frame 8)"), "{text}");
    }
}

#[test]
fn a_pose_in_front_is_shown_by_name_and_references_still_index_their_arrays() {
    let workspace = Workspace::new();
    workspace.json("rig dog --bones 6 --no-report -o dog.glb");
    let given = "dog.glb --frames 5:7 --reference-frame 6 --labels dog.true.seg";
    let pose = &workspace.json(&format!("evaluate {given}"))["per_pose"][0];
    assert_eq!((&pose["frame"], &pose["name"]), (&json!(null), &json!("dog.glb (unanimated)")));
    workspace.json(&format!("segment {given} --no-report -o out"));
    let references = read_npz_labels(&workspace.path("out/transforms.npz"), "reference");
    assert_eq!(references.unwrap(), Some(vec![2; 3]));
}

#[test]
fn a_rig_of_every_fourth_frame_plays_as_long_as_one_of_all() {
    let workspace = Workspace::new();
    for (options, seconds) in
        [("--frames ::4", 8.0 / 24.0), ("--frames 6: --fps 10 --reference dog/pose0.obj", 0.2)]
    {
        workspace.json(&format!("rig dog {options} --bones 2 --no-report -o a.glb"));
        let played = load(&Input::from_paths([workspace.path("a.glb")])).unwrap();
        let end = played.clips[0].key_times().pop().unwrap();
        assert!((end - seconds).abs() < 1e-6, "{options}: {end}");
    }
}
