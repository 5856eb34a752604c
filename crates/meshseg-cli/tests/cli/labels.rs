//! Labels that are given to a command.

use std::f64::consts::TAU;

use crate::workspace::Workspace;

const RINGS: usize = 16;
const AROUND: usize = 6;

/// A torus of quads, which has as many faces as vertices. One half rises by `lift`.
fn torus(lift: f64) -> String {
    let vertex = |n: usize| {
        let (a, b) =
            (TAU * (n / AROUND) as f64 / RINGS as f64, TAU * (n % AROUND) as f64 / AROUND as f64);
        let (radius, rise) = (3.0 + b.cos(), lift * (2 * n / (RINGS * AROUND)) as f64);
        format!("v {} {} {}\n", radius * a.cos(), radius * a.sin(), b.sin() + rise)
    };
    // The faces go along the rings first, and the vertices around them.
    let face = |n: usize| {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(i, j)| 1 + (n + i) % RINGS * AROUND + (n / RINGS + j) % AROUND);
        format!("f {a} {b} {c} {d}\n")
    };
    (0..RINGS * AROUND).map(vertex).chain((0..RINGS * AROUND).map(face)).collect()
}

#[test]
fn a_count_that_fits_faces_and_vertices_must_be_told_which() {
    let workspace = Workspace::new();
    workspace.write("0.obj", torus(0.0));
    workspace.write("1.obj", torus(0.5));
    workspace.write(
        "quarters.seg",
        String::from_iter((0..RINGS * AROUND).map(|n| format!("{}\n", n / 24))),
    );
    for command in ["evaluate", "segment -o out", "rig -o out.glb"] {
        let line = format!("{command} 0.obj 1.obj --labels quarters.seg");
        workspace.assert_fails(&line, 1, &["quarters.seg", "--labels-per"]);
        workspace.json(&format!("{line} --labels-per vertex"));
    }
    let first_faces = |per: &str| {
        workspace
            .json(&format!("segment 0.obj 1.obj --labels quarters.seg --labels-per {per} -o out"));
        std::collections::BTreeSet::from_iter(
            workspace.read("out/labels.seg").lines().take(RINGS).map(String::from),
        )
        .len()
    };
    assert_eq!((first_faces("face"), first_faces("vertex")), (1, 4));
}

#[test]
fn labels_that_are_not_what_they_are_said_to_be_are_named() {
    let words = ["dog.true.seg", "vertices"];
    Workspace::new().assert_fails(
        "evaluate dog --labels dog.true.seg --labels-per vertex",
        1,
        &words,
    );
}

#[test]
fn options_that_given_labels_would_ignore_are_refused() {
    let workspace = Workspace::new();
    for (command, option) in [
        ("rig -o dog.glb", "noise 2"),
        ("rig -o dog.glb", "seed 1"),
        ("rig -o dog.glb", "weight area"),
        ("segment -o out", "seed 1"),
    ] {
        let name = option.split(' ').next().unwrap();
        workspace.assert_fails(
            &format!("{command} dog --labels dog.true.seg --{option}"),
            2,
            &[name, "labels"],
        );
    }
    workspace.assert_fails("segment dog --labels-per face -o out", 2, &["--labels"]);
}
