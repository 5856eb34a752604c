use serde_json::Value;

use crate::workspace::Workspace;

fn labels(workspace: &Workspace, name: &str) -> Vec<i64> {
    meshseg::io::read_labels(&workspace.path(name)).unwrap()
}

#[test]
fn the_fixture_gives_its_parts_and_every_file() {
    let workspace = Workspace::new();
    let summary = workspace.json("segment dog -o out --samples 3");
    assert_eq!(
        summary,
        serde_json::from_str::<Value>(&workspace.read("out/summary.json")).unwrap()
    );
    let [found, truth] = ["out/labels.seg", "dog.true.seg"].map(|name| labels(&workspace, name));
    let labeling = meshseg::Labeling::from_labels(&found);
    assert!(labeling.adjusted_rand(&meshseg::Labeling::from_labels(&truth)) > 0.85);
    assert!(
        labeling.labels().iter().zip(&found).all(|(&a, &b)| i64::from(a) == b),
        "largest first"
    );
    assert_eq!((&summary["parts"], &summary["poses"]), (&labeling.part_count().into(), &8.into()));
    assert_eq!(summary["vertices"], labels(&workspace, "out/vertex_labels.seg").len());
    assert_eq!(workspace.json("inspect out/parts.ply")["polygons"], found.len());
    assert!(
        workspace.path("out/transforms.npz").exists() && workspace.path("out/samples.npy").exists()
    );

    workspace.json("segment dog -o out");
    assert!(!workspace.path("out/samples.npy").exists(), "the samples of a replaced result go too");
}

#[test]
fn threads_and_file_format_change_nothing() {
    let workspace = Workspace::new();
    workspace.json("convert dog -o dog.npz");
    workspace.json("segment dog -o a --threads 1");
    workspace.json("segment dog.npz -o b --threads 3");
    for name in ["labels.seg", "transforms.npz", "parts.ply"] {
        let [a, b] =
            ["a", "b"].map(|folder| std::fs::read(workspace.path(folder).join(name)).unwrap());
        assert!(a == b, "{name} differs");
    }
}

#[test]
fn given_labels_are_kept_and_score_as_they_did() {
    let workspace = Workspace::new();
    let found = workspace.json("segment dog -o a");
    let given = workspace.json("segment dog -o b --labels a/labels.seg");
    assert_eq!(workspace.read("a/labels.seg"), workspace.read("b/labels.seg"));
    assert_eq!(found["log_likelihood"], given["log_likelihood"]);
    assert_eq!(
        workspace.json("segment dog -o c --labels a/vertex_labels.seg")["parts"],
        found["parts"]
    );
}

#[test]
fn more_noise_gives_fewer_parts() {
    let workspace = Workspace::new();
    let counts = [0.1, 1.0, 30.0]
        .map(|x| workspace.json(&format!("segment dog -o out --noise {x}"))["parts"].as_u64());
    assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
}

#[test]
fn frames_and_subjects_are_chosen_as_asked() {
    let workspace = Workspace::new();
    assert_eq!(workspace.json("segment dog -o out --frames 1::2")["poses"], 4);
    let both =
        workspace.json("segment --subject dog/pose[0-3].obj --subject dog/pose[4-8].obj -o out");
    assert_eq!((&both["subjects"], &both["poses"]), (&2.into(), &7.into()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_best_so_far_but_never_over_a_finished_result() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let workspace = Workspace::new();
    workspace.json("segment dog -o done");
    let finished = workspace.snapshot("done");
    for (folder, saved_in) in [("new", "new"), ("new", "new"), ("done", "done/interrupted")] {
        let mut command = workspace
            .command(&format!("segment dog -o {folder} --sampler gibbs --sweeps 100000 -vv"));
        let mut child = command.stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.any(|line| line.contains("sweep=3")));
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        log.for_each(drop);
        assert_eq!(child.wait().unwrap().signal(), Some(signal_hook::consts::SIGINT));
        let summary: Value =
            serde_json::from_str(&workspace.read(&format!("{saved_in}/summary.json"))).unwrap();
        assert_eq!(summary["interrupted"], true);
    }
    assert!(workspace.snapshot("done") == finished && !workspace.path("new/interrupted").exists());
}
