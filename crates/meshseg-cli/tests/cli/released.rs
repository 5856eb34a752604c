//! Files written by meshseg 0.1.0, which every later version must read and may write over.

use std::fs;
use std::path::Path;

use meshseg::{Input, PoseSet, load};
use serde_json::Value;

use crate::npz::read_array;
use crate::workspace::Workspace;

pub fn with_released_files() -> Workspace {
    let workspace = Workspace::new();
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/v0.1.0");
    for folder in ["", "out"] {
        fs::create_dir_all(workspace.path(folder)).unwrap();
        for entry in fs::read_dir(released.join(folder)).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                fs::copy(entry.path(), workspace.path(folder).join(entry.file_name())).unwrap();
            }
        }
    }
    workspace
}

fn json_file(workspace: &Workspace, name: &str) -> Value {
    serde_json::from_str(&workspace.read(name)).unwrap()
}

fn poses(workspace: &Workspace, name: &str) -> PoseSet {
    load(&Input::from_paths([workspace.path(name)])).unwrap().poses
}

fn coordinates(poses: &PoseSet) -> Vec<f64> {
    poses.frames().iter().flat_map(|frame| frame.points()).flat_map(|p| p.to_array()).collect()
}

#[track_caller]
fn assert_close(found: &[f64], released: &[f64], tolerance: f64) {
    assert_eq!(found.len(), released.len());
    for (a, b) in found.iter().zip(released) {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{a}, but it was {b}");
    }
}

#[test]
fn the_poses_and_the_coloured_mesh_open_whole() {
    let workspace = with_released_files();
    let [vertices, faces] =
        ["vertices", "faces"].map(|name| read_array(&workspace.path("poses.npz"), name));
    let all = poses(&workspace, "poses.npz");
    assert_eq!([all.frames().len(), all.vertex_count(), 3], vertices.shape[..]);
    assert_eq!(coordinates(&all), vertices.values);
    assert!(all.polygons().corners().iter().map(|&corner| f64::from(corner)).eq(faces.values));

    let coloured = poses(&workspace, "out/parts.ply");
    assert_eq!(coloured.polygons(), all.polygons());
    assert_eq!(coordinates(&coloured), vertices.values[..3 * all.vertex_count()]);
}

#[test]
fn face_and_vertex_labels_open_whole_and_score_as_they_did() {
    let workspace = with_released_files();
    for name in ["labels", "vertex_labels"] {
        let file = format!("out/{name}.seg");
        let lines: Vec<i64> = workspace.read(&file).lines().map(|x| x.parse().unwrap()).collect();
        assert_eq!(meshseg::io::read_labels(&workspace.path(&file)).unwrap(), lines);

        let now = workspace.json(&format!("evaluate poses.npz --labels {file}"));
        let then = json_file(&workspace, &format!("{name}.evaluate.json"));
        let figures = |all: &Value| {
            ["mean_error", "rms_error", "parts", "pieces"].map(|name| all[name].as_f64().unwrap())
        };
        assert_close(&figures(&now), &figures(&then), 1e-9);
    }
}

#[test]
fn the_prior_and_the_labels_give_the_motions_that_they_gave() {
    let workspace = with_released_files();
    let now = workspace.json("segment poses.npz --prior prior.json --labels out/labels.seg -o new");
    let then = json_file(&workspace, "out/summary.json");
    assert_eq!(now["settings"]["prior"], then["settings"]["prior"]);
    assert_eq!(workspace.read("new/labels.seg"), workspace.read("out/labels.seg"));
    let figures = |all: &Value| ["log_likelihood", "mean_error"].map(|x| all[x].as_f64().unwrap());
    assert_close(&figures(&now), &figures(&then), 1e-8);
    for name in ["mean", "precision", "scale", "dof", "reference", "face_error"] {
        let [now, then] = ["new/transforms.npz", "out/transforms.npz"]
            .map(|file| read_array(&workspace.path(file), name));
        assert_eq!(now.shape, then.shape);
        assert_close(&now.values, &then.values, 1e-8);
    }
}

#[test]
fn the_glb_plays_as_its_arrays_say() {
    let workspace = with_released_files();
    let [weights, transforms] =
        ["weights", "transforms"].map(|name| read_array(&workspace.path("dog.rig.npz"), name));
    let (input, bones) = (poses(&workspace, "poses.npz"), weights.shape[1]);
    // The bind pose comes first, and then each key.
    let mut expected = coordinates(&input)[..3 * input.vertex_count()].to_vec();
    for frame in transforms.values.chunks(12 * bones) {
        for (point, weights) in input.frames()[0].points().zip(weights.values.chunks(bones)) {
            let moved =
                |row: &[f64]| row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
            expected.extend((0..3).map(|axis| {
                let maps = frame.chunks(12).zip(weights);
                maps.map(|(map, weight)| weight * moved(&map[4 * axis..])).sum::<f64>()
            }));
        }
    }
    workspace.json("convert dog.glb --fps 24 -o played.npz");
    let played = poses(&workspace, "played.npz");
    assert_eq!(played.polygons(), input.polygons());
    assert_close(&coordinates(&played), &expected, 1e-5);
}

#[test]
fn a_new_result_replaces_a_released_one_whole() {
    let workspace = with_released_files();
    let released = workspace.snapshot("out");
    workspace.json("segment dog -o out --no-report");
    let replaced = workspace.snapshot("out");
    assert!(replaced.iter().all(|(file, content)| released.get(file) != Some(content)));
    let samples = workspace.path("out/samples.npy");
    assert!(released.contains_key(&samples) && !replaced.contains_key(&samples));

    let rig = workspace.json("rig dog --bones 2 -o dog.glb");
    assert_eq!(workspace.json("inspect dog.glb")["vertices"], rig["vertices"]);
    assert_eq!(rig["vertices"], read_array(&workspace.path("dog.rig.npz"), "weights").shape[0]);
}
