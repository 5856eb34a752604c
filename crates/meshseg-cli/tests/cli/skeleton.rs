//! Solving on a given skeleton, which here is a rough rig of the fixture.

use meshseg::io::Joint;
use meshseg::{Input, load};
use serde_json::Value;

use crate::npz::read_array;
use crate::workspace::Workspace;

const BONES: usize = 6;
/// With the still root.
const JOINTS: usize = BONES + 1;

/// Writes `own.EXTENSION`, and returns its summary.
fn with_own_rig(extension: &str) -> (Workspace, Value) {
    let workspace = Workspace::new();
    let own = workspace.json(&format!("rig dog --bones {BONES} --influences 2 -o own.{extension}"));
    (workspace, own)
}

fn error(summary: &Value) -> f64 {
    summary["rms_error"].as_f64().unwrap()
}

fn bone_of(summary: &Value, name: &Value) -> usize {
    summary["names"].as_array().unwrap().iter().position(|own| own == name).unwrap()
}

/// How far one of the own rig's bones differs in the new rig, in each row of an array.
fn changes(workspace: &Workspace, [own, new]: [&Value; 2], array: &str, bone: usize) -> Vec<f64> {
    let rows = |file: &str, bone: usize| {
        let array = read_array(&workspace.path(file), array);
        let width: usize = array.shape[2..].iter().product();
        let rows = array.values.chunks(width * array.shape[1]).rev();
        Vec::from_iter(rows.map(|row| row[bone * width..][..width].to_vec()))
    };
    let pairs = rows("own.rig.npz", bone).into_iter();
    let pairs = pairs.zip(rows("new.rig.npz", bone_of(new, &own["names"][bone])));
    let most = |(a, b): (Vec<f64>, Vec<f64>)| {
        a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    };
    pairs.map(most).rev().collect()
}

fn is_kept(workspace: &Workspace, summaries: [&Value; 2], array: &str, bone: usize) -> bool {
    changes(workspace, summaries, array, bone).iter().all(|&change| change < 1e-5)
}

fn joints(workspace: &Workspace, file: &str) -> Vec<Joint> {
    let skeleton = Some(workspace.path(file));
    let input = Input { skeleton, ..Input::from_paths([workspace.path("dog")]) };
    load(&input).unwrap().skeleton.unwrap().joints
}

#[test]
fn the_joints_come_out_as_they_went_in_and_the_error_falls() {
    for extension in ["glb", "fbx"] {
        let (workspace, own) = with_own_rig(extension);
        let new = workspace.json(&format!("rig dog --skeleton own.{extension} -o new.{extension}"));
        // The bind pose is now the reference, so the first of the nine frames counts too.
        let before = error(&own) * (8.0_f64 / 9.0).sqrt();
        assert!((error(&new["before"]) / before - 1.0).abs() < 1e-3, "{new}");
        assert!(error(&new) < 0.9 * error(&own) && new["bones"] == JOINTS, "{new}");
        let [given, written] =
            ["own", "new"].map(|n| joints(&workspace, &format!("{n}.{extension}")));
        assert_eq!(given.len(), written.len());
        for (given, written) in given.iter().zip(written) {
            assert_eq!((&given.name, given.parent), (&written.name, written.parent));
            assert!(given.rest.map().abs_diff_eq(written.rest.map(), 1e-4), "{written:?}");
            assert!(given.inverse_bind.unwrap().abs_diff_eq(written.inverse_bind.unwrap(), 1e-4));
        }
    }
}

#[test]
fn kept_motion_stays_and_helpers_are_named_children_that_help() {
    let (workspace, own) = with_own_rig("glb");
    let line = "rig dog --skeleton own.glb --keep motion -o new.glb";
    let (plain, helped) = (workspace.json(line), workspace.json(&format!("{line} --helpers 4")));
    assert!(error(&plain) < error(&own) && error(&helped) < 0.7 * error(&plain), "{helped}");
    assert!((0..BONES).all(|bone| is_kept(&workspace, [&own, &helped], "transforms", bone)));
    assert_eq!(helped["bones"], JOINTS + 4);
    for helper in JOINTS..JOINTS + 4 {
        let parent = &helped["names"][helped["parents"][helper].as_u64().unwrap() as usize];
        let stem = parent.as_str().unwrap().split('.').next().unwrap();
        assert!(helped["names"][helper].as_str().unwrap().starts_with(&format!("{stem}_helper")));
    }
    let enough = workspace.json(&format!("{line} --rms-error {}%", 0.6 * error(&plain)));
    assert!(enough["meets_target"] == true && enough["bones"].as_u64() > Some(JOINTS as u64));
}

#[test]
fn kept_weights_stay_for_a_new_clip_and_only_roots_need_translate() {
    let workspace = Workspace::new();
    let own = workspace.json(&format!("rig dog --frames :5 --bones {BONES} -o own.glb"));
    let line = "rig dog/pose[5-8].obj --skeleton own.glb --keep weights -o new.glb";
    let new = workspace.json(line);
    assert!(error(&new) < 0.3 * error(&new["before"]), "{new}");
    let change = |bone| changes(&workspace, [&own, &new], "weights", bone);
    assert!((0..BONES).flat_map(change).all(|change| change == 0.0));

    workspace.json(&format!("{line} --rotation-only"));
    let [pivots, maps] =
        ["pivots", "transforms"].map(|n| read_array(&workspace.path("new.rig.npz"), n));
    for (key, bone) in
        maps.values.chunks(12 * JOINTS).flat_map(|key| (0..BONES).map(move |b| (key, b)))
    {
        let parent = new["parents"][bone].as_u64().unwrap() as usize;
        let moved = |by: usize, axis: usize| -> f64 {
            let pivot = pivots.values[3 * bone..][..3].iter().chain(&[1.0]);
            key[12 * by + 4 * axis..].iter().zip(pivot).map(|(a, b)| a * b).sum()
        };
        assert!(
            parent == BONES || (0..3).all(|at| (moved(bone, at) - moved(parent, at)).abs() < 1e-6)
        );
    }
}

#[test]
fn locks_hold_just_their_joints_and_vertices() {
    let (workspace, own) = with_own_rig("glb");
    workspace.write("locks.txt", "1\n".repeat(700) + &"0\n".repeat(802));
    let name = own["names"][2].as_str().unwrap();
    let new = workspace.json(&format!(
        "rig dog --skeleton own.glb --lock {name} --lock-vertices locks.txt -o new.glb"
    ));
    assert!(
        (0..BONES).all(|bone| is_kept(&workspace, [&own, &new], "transforms", bone) == (bone == 2))
    );
    let changes =
        Vec::from_iter((0..BONES).map(|bone| changes(&workspace, [&own, &new], "weights", bone)));
    assert!(changes.iter().all(|own| own[..700].iter().all(|&change| change == 0.0)));
    assert!(changes.iter().any(|own| own[700..].iter().any(|&change| change > 0.05)));
}

#[test]
fn a_late_cache_is_told_its_offset_and_misuse_its_remedy() {
    let (workspace, own) = with_own_rig("glb");
    let line = "rig dog/pose[3-8].obj --skeleton own.glb --keep motion -o new.glb";
    assert!(workspace.json(line)["warnings"].to_string().contains("--offset 3"));
    let lined_up = workspace.json(&format!("{line} --offset 3"));
    assert!(
        lined_up["warnings"][0].is_null() && error(&lined_up) < 1.3 * error(&own),
        "{lined_up}"
    );

    workspace.assert_fails(&format!("{line} --offset 5"), 1, &["own.glb", "does not last"]);
    let line = "rig dog --skeleton own.glb -o new.glb";
    workspace.assert_fails(&format!("{line} --lock nothing"), 2, &["nothing", "root"]);
    workspace.write("locks.txt", "1\n0\n");
    workspace.assert_fails(&format!("{line} --lock-vertices locks.txt"), 1, &["locks.txt"]);
    workspace.assert_fails("rig dog --skeleton dog/pose0.obj -o new.glb", 1, &["pose0.obj"]);
    workspace.assert_fails("rig dog --helpers 2 -o new.glb", 2, &["skeleton"]);
}
