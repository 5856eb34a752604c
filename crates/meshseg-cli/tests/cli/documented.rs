//! Every field and array that the manual of 0.1.0 promises. More may be added, but none may go.

use serde_json::{Value, json};

use crate::npz::read_array;
use crate::workspace::Workspace;

const FACES: usize = 3000;
const VERTICES: usize = 1502;
const FRAMES: usize = 9;

/// Checks `value` against a pattern: a type's name, with `?` if it may be null; an object of
/// patterns; or a list of the pattern for each entry and the length, by default at least 1.
#[track_caller]
fn assert_matches(value: &Value, pattern: &Value, place: &str) {
    match pattern {
        Value::Object(fields) => {
            for (name, pattern) in fields {
                let place = format!("{place}.{name}");
                assert_matches(value.get(name).expect(&place), pattern, &place);
            }
        }
        Value::Array(list) => {
            let entries = value.as_array().expect(place);
            match list.get(1) {
                Some(length) => assert_eq!(*length, entries.len(), "the length of {place}"),
                None => assert!(!entries.is_empty(), "{place} is empty"),
            }
            entries.iter().for_each(|entry| assert_matches(entry, &list[0], place));
        }
        _ => {
            let kind = pattern.as_str().unwrap();
            let fits = match kind.trim_end_matches('?') {
                _ if value.is_null() => kind.ends_with('?'),
                "count" => value.is_u64(),
                "integer" => value.is_i64(),
                "float" => value.is_f64(),
                "flag" => value.is_boolean(),
                "text" => value.is_string(),
                _ => false,
            };
            assert!(fits, "{place} is {value}, not {kind}");
        }
    }
}

#[track_caller]
fn assert_arrays(workspace: &Workspace, file: &str, arrays: &[(&str, &str, &[usize])]) {
    for &(name, descr, shape) in arrays {
        let array = read_array(&workspace.path(file), name);
        assert_eq!((array.descr.as_str(), &array.shape[..]), (descr, shape), "{name}");
    }
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn seconds() -> Value {
    json!({ "read": "float", "solve": "float", "write": "float" })
}

/// A workspace whose dog gives a warning, so that the lists of warnings have entries to check.
fn workspace_with_warning() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("dog/pose8.obj", workspace.read("dog/pose8.obj").trim_end());
    workspace
}

#[test]
fn segment_writes_every_file_field_and_array() {
    let workspace = workspace_with_warning();
    let printed = workspace.json("segment dog -o out --samples 3 --symmetry auto");
    let summary: Value = serde_json::from_str(&workspace.read("out/summary.json")).unwrap();
    assert_eq!(printed, summary);
    let parts = count(&summary["parts"]);
    let pattern = json!({
        "format_version": "count", "meshseg_version": "text",
        "parts": "count", "faces": "count", "vertices": "count",
        "frames": "count", "poses": "count", "subjects": "count",
        "log_likelihood": "float", "mean_error": "float",
        "agreement": { "adjusted_rand": "float", "confident_faces": "float" },
        "seconds": seconds(),
        "command": "text", "labels_given": "flag",
        "settings": {
            "parts": "count?", "noise": "float", "symmetry": "text", "smooth": "count",
            "weight": "text", "keep_shells": "flag", "sampler": "text", "sweeps": "count",
            "samples": "count", "chains": "count", "seed": "count",
        },
        "shortcuts": { "principal_poses": "flag", "coarse_patches": "flag", "borders_only": "flag" },
        "interrupted": "flag", "warnings": ["text"],
        "part_details": [{
            "size": "count", "weight": "float", "error": "float", "neighbours": ["count"],
            "colour": ["count", 3], "mirror": "count?",
        }, parts],
        "chains": [{
            "parts": "count", "agreement": "float",
            "trace": [{
                "seconds": "float", "sweep": "count", "log_likelihood": "float", "parts": "count",
            }],
        }, summary["settings"]["chains"]],
        "frame_names": ["text", FRAMES], "subject_names": ["text", 1],
    });
    assert_matches(&summary, &pattern, "summary");
    let arrays: &[(_, _, &[_])] = &[
        ("mean", "<f8", &[FRAMES, parts, 3, 4]),
        ("precision", "<f8", &[FRAMES, parts, 4, 4]),
        ("scale", "<f8", &[FRAMES, parts, 3, 3]),
        ("dof", "<f8", &[FRAMES, parts]),
        ("reference", "<i4", &[FRAMES]),
        ("face_error", "<f8", &[FACES]),
        ("face_confidence", "<f4", &[FACES]),
    ];
    assert_arrays(&workspace, "out/transforms.npz", arrays);

    assert_eq!(workspace.read("out/labels.seg").lines().count(), FACES);
    assert_eq!(workspace.read("out/vertex_labels.seg").lines().count(), VERTICES);
    let files = workspace.snapshot("out");
    let content = |name: &str| String::from_utf8_lossy(&files[&workspace.path(name)]);
    assert!(
        content("out/samples.npy").contains("'<i4', 'fortran_order': False, 'shape': (3,3000,)")
    );
    assert!(content("out/parts.ply").starts_with("ply\n"));
    assert!(content("out/parts.png").contains("PNG\r\n"));
    assert!(content("out/report.html").contains("</html>"));
}

#[test]
fn rig_writes_every_field_and_array() {
    let workspace = workspace_with_warning();
    let summary = workspace.json("rig dog --bones 5 -o dog.glb");
    let bones = count(&summary["bones"]);
    let pattern = json!({
        "format_version": "count",
        "bones": "count", "vertices": "count", "frames": "count", "subject": "count",
        "rms_error": "float", "max_error": "float", "rms_distance": "float", "max_distance": "float",
        "normal_error": "float", "meets_target": "flag?", "names": ["text", bones],
        "frame_names": ["text", FRAMES],
        "worst_frame": { "frame": "count", "name": "text", "rms_error": "float" },
        "frame_errors": ["float", FRAMES], "parents": ["integer", bones], "clips": ["text", 1],
        "seconds": seconds(), "command": "text", "warnings": ["text"],
        "settings": {
            "bones": "count", "rotation_only": "flag", "pick_subject": "count?", "noise": "float",
            "symmetry": "text?", "weight": "text", "keep_shells": "flag", "seed": "count",
        },
    });
    assert_matches(&summary, &pattern, "rig");
    let arrays: &[(_, _, &[_])] = &[
        ("weights", "<f4", &[VERTICES, bones]),
        ("joints", "<i4", &[VERTICES, 4]),
        ("joint_weights", "<f4", &[VERTICES, 4]),
        ("parents", "<i4", &[bones]),
        ("pivots", "<f8", &[bones, 3]),
        ("transforms", "<f8", &[FRAMES, bones, 3, 4]),
        ("frames", "<i4", &[FRAMES]),
    ];
    assert_arrays(&workspace, "dog.rig.npz", arrays);
}

#[test]
fn evaluate_prints_every_field() {
    let found = Workspace::new().json("evaluate dog --labels dog.true.seg");
    let errors = json!({ "mean_error": "float", "rms_error": "float" });
    let pattern = json!({
        "mean_error": "float", "rms_error": "float",
        "per_pose": [errors, FRAMES - 1], "per_part": [errors, count(&found["parts"])],
        "parts": "count", "pieces": "count", "faces": "count", "poses": "count",
    });
    assert_matches(&found, &pattern, "evaluate");
}

#[test]
fn inspect_prints_every_field() {
    let workspace = workspace_with_warning();
    let pattern = json!({
        "vertices": "count", "polygons": "count", "triangles": "count",
        "frames": "count", "subjects": "count", "shells": "count", "bbox": [["float", 3], 2],
        "warnings": ["text"], "frame_names": ["text", FRAMES], "references": ["count", 1],
    });
    assert_matches(&workspace.json("inspect dog"), &pattern, "inspect");
    let scene = crate::released::with_released_files().json("inspect dog.glb");
    assert_matches(&scene, &json!({ "objects": ["text"], "clips": ["text", 1] }), "inspect");
}
