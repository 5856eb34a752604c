use crate::workspace::Workspace;

#[test]
fn bad_input_is_named_and_leaves_earlier_output_alone() {
    let workspace = Workspace::new();
    workspace.json("segment dog -o out");
    let earlier = workspace.snapshot("out");
    let pose = workspace.read("dog/pose1.obj");
    workspace.write("extra.obj", format!("{pose}v 0 0 0\n"));
    workspace.write("nan.obj", pose.replacen("v ", "v nan 0 0 #", 1));
    workspace.write("index.obj", format!("{pose}f 1 2 99999\n"));
    workspace.write("cut.obj", &pose[..pose.len() / 4]);
    workspace.write("same.obj", workspace.read("dog/pose0.obj"));
    workspace.write("short.seg", "0\n1\n");
    let k = "[[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]";
    workspace
        .write("prior.json", format!(r#"{{"n0": 5, "S0": [[1,2,0],[2,1,0],[0,0,1]], "K": {k}}}"#));
    for (arguments, words) in [
        ("dog/pose0.obj extra.obj", &["extra.obj", "vertices"][..]),
        ("dog/pose0.obj nan.obj", &["nan.obj", "NaN"]),
        ("dog/pose0.obj index.obj", &["index.obj", "99999"]),
        ("dog/pose0.obj cut.obj", &["cut.obj"]),
        ("dog/pose0.obj missing.obj", &["missing.obj"]),
        ("dog/pose0.obj", &["pose0.obj", "at least two poses"]),
        ("dog/pose0.obj same.obj", &["same.obj", "identical"]),
        ("dog --prior prior.json", &["prior.json", "S0", "positive definite"]),
        ("dog --labels short.seg", &["short.seg", "2 labels"]),
        ("dog --labels out/labels.seg", &["labels.seg", "input"]),
    ] {
        workspace.assert_fails(&format!("segment {arguments} -o out"), 1, words);
    }
    assert!(workspace.snapshot("out") == earlier);
}

#[test]
fn bad_usage_exits_with_2() {
    let workspace = Workspace::new();
    for options in [
        "--noise 0",
        "--chains 0",
        "--frames a",
        "--parts 3 --sampler gibbs",
        "--samples 9 --sweeps 2",
    ] {
        workspace.assert_fails(&format!("segment dog -o out {options}"), 2, &["error"]);
    }
    workspace.assert_fails("convert dog -o dog.txt", 2, &[".npz"]);
    assert!(!workspace.path("out").exists());
}

#[test]
fn no_command_writes_over_its_input() {
    let workspace = Workspace::new();
    workspace.json("convert dog -o dog.npz");
    workspace.assert_fails("convert dog.npz -o ./dog.npz --frames :3", 1, &["dog.npz", "input"]);
    assert_eq!(workspace.json("inspect dog.npz")["frames"], 9);
}

#[test]
fn faces_that_fit_no_frame_and_a_stray_vertex_are_named() {
    let workspace = Workspace::new();
    for pose in 0..2 {
        let text = workspace.read(&format!("dog/pose{pose}.obj"));
        let (vertices, rest): (Vec<&str>, Vec<&str>) =
            text.lines().partition(|line| line.starts_with("v "));
        let shuffled = (0..vertices.len()).map(|i| vertices[i * 577 % vertices.len()]);
        workspace.write(
            &format!("tangled{pose}.obj"),
            shuffled.chain(rest).collect::<Vec<_>>().join("\n") + "\n",
        );
        workspace.write(
            &format!("stray{pose}.obj"),
            if pose == 0 { text } else { text.replacen("v ", "v 1e6 0 0 #", 1) },
        );
    }
    workspace.assert_fails(
        "segment tangled0.obj tangled1.obj -o out",
        1,
        &["tangled0.obj", "another order"],
    );
    workspace.assert_fails("segment stray0.obj stray1.obj -o out", 1, &["vertex 0 of stray1.obj"]);
}
