use crate::workspace::Workspace;

/// Flat triangles whose centroids lie on the x axis, at 0, 3, 6 and so on, raised by `heights`.
fn row_of_triangles(heights: &[f64]) -> String {
    let triangle = |(i, z): (usize, &f64)| {
        let x = 3.0 * i as f64;
        format!("v {} -1 {z}\nv {} -1 {z}\nv {x} 2 {z}\nf -3 -2 -1\n", x - 1.0, x + 1.0)
    };
    heights.iter().enumerate().map(triangle).collect()
}

#[test]
fn tiny_and_flat_parts_get_the_error_worked_out_by_hand() {
    let workspace = Workspace::new();
    workspace.write("0.obj", row_of_triangles(&[0.0; 4]));
    workspace.write("1.obj", row_of_triangles(&[0.0, 3.0, 0.0, 2.0]));
    workspace.write("labels.seg", "7\n7\n7\n-1\n");
    let found = workspace.json("evaluate 0.obj 1.obj --labels labels.seg");
    // The best line through heights 0, 3, 0 misses by 1, 2 and 1. A single face fits exactly.
    let percent = 100.0 / 11f64.hypot(3.0);
    let close = |value: &serde_json::Value, distance: f64| {
        (value.as_f64().unwrap() - distance * percent).abs() < 1e-9
    };
    assert!(
        close(&found["mean_error"], 1.0) && close(&found["rms_error"], 1.5f64.sqrt()),
        "{found}"
    );
    assert!(close(&found["per_pose"][0]["mean_error"], 1.0));
    assert!(found["per_part"][0]["part"] == -1 && close(&found["per_part"][0]["mean_error"], 0.0));
    assert!(
        found["per_part"][1]["part"] == 7 && close(&found["per_part"][1]["mean_error"], 4.0 / 3.0)
    );
}

#[test]
fn evaluate_agrees_with_the_error_that_segment_reports() {
    let workspace = Workspace::new();
    for weight in ["uniform", "area"] {
        let reported = workspace.json(&format!("segment dog -o out --weight {weight}"));
        let found =
            workspace.json(&format!("evaluate dog --labels out/labels.seg --weight {weight}"));
        let [a, b] = [&reported, &found].map(|json| json["mean_error"].as_f64().unwrap());
        assert!((a / b - 1.0).abs() < 1e-4, "{a} against {b}");
        assert_eq!(found["pieces"], reported["parts"]);
    }
}

#[test]
fn labels_of_the_wrong_length_are_named() {
    let workspace = Workspace::new();
    workspace.write("short.seg", "0\n1\n2\n");
    workspace.assert_fails(
        "evaluate dog --labels short.seg",
        1,
        &["short.seg", "3 labels", "faces"],
    );
}
