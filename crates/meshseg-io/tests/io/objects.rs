use meshseg_io::{Input, Loaded, ReadError, Selection, load};

use crate::samples::*;

pub const SCENE: &str = "\
o Broken prop\nv nan 0 0\nv 9 9 9\nf 1 2\n\
o Figure\nv 0 0 0\nv 1 0 0\nv 7 7 7\nv 0 1 0\nv 0 0 1\nvt 0.5 1\nvt 0.25\nvn 0 0 2\n\
g arm left\nf 3/1/1 4/2/1 6//1\ng leg\nf -5/-2 -1/9 -4\n";

fn pick(input: Input, patterns: &[&str]) -> Result<Loaded, ReadError> {
    let objects = patterns.iter().map(ToString::to_string).collect();
    load(&Input { selection: Selection { objects, ..Selection::default() }, ..input })
}

#[test]
fn picked_objects_keep_the_vertices_they_use_in_file_order() {
    let folder = Folder::new();
    folder.put("a.obj", SCENE);
    let pick = |patterns| pick(folder.input(&["a.obj"]), patterns);
    let figure = pick(&["Fig*"]).unwrap();
    assert_eq!(figure.objects, ["Figure", "arm", "left", "arm left", "leg"]);
    assert_eq!(figure.poses.polygons().corners(), [0, 1, 2, 0, 3, 1]);
    assert_eq!(figure.poses.frames()[0].point(2).to_array(), [0., 1., 0.]);
    assert_eq!(pick(&["left", "leg"]).unwrap().poses, figure.poses);

    let leg = pick(&["leg"]).unwrap();
    assert_eq!(leg.poses.polygons().corners(), [0, 2, 1]);
    assert_eq!(
        shading(&leg),
        Shading { uvs: Some(vec![[0.5, 1.], [0.; 2], [0.; 2]]), normals: None }
    );
    assert_fails(pick(&["leg", "tail"]), &["a.obj", "`tail`", "Broken prop, Figure, arm"]);
    assert_fails(pick(&[]), &["line 2", "NaN"]);
}

#[test]
fn a_cache_of_the_whole_scene_is_cut_down_to_the_picked_objects() {
    let folder = Folder::new();
    let mut points = vec![[0.0; 3]; 7];
    (points[3], points[6]) = ([0., 1., 0.], [0., 0., -1.]);
    folder.put("a.pc2", pc2(&[points], 1.0));
    let input = Input { reference: Some(folder.put("a.obj", SCENE)), ..folder.input(&["a.pc2"]) };
    let poses = pick(input, &["leg"]).unwrap().poses;
    let moved: Vec<_> = poses.frames()[1].points().map(|point| point.to_array()).collect();
    assert_eq!(moved, [[0., 0., 0.], [0., 1., 0.], [0., 0., -1.]]);
}

#[test]
fn normals_come_only_from_the_reference_and_uvs_from_any_file_with_the_faces() {
    let folder = Folder::new();
    let points = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    let mesh = |normal| format!("{points}vt 1 0.5\nvn {normal}\nf 1/1/1 2/1/1 3/1/1\n");
    folder.put("0.obj", mesh("0 0 2"));
    folder.put("1.obj", mesh("0 3 0"));
    folder.put("2.obj", points);
    for (frame, normal) in [Some([0., 0., 1.]), Some([0., 1., 0.]), None].into_iter().enumerate() {
        let loaded = load(&Input { reference_frame: Some(frame), ..folder.input(&[""]) }).unwrap();
        let normals = normal.map(|normal| vec![normal; 3]);
        assert_eq!(shading(&loaded), Shading { uvs: Some(vec![[1., 0.5]; 3]), normals });
    }
}

/// A triangle with normals and `uv_names` on its vertices, and a list on its face.
pub fn shaded_ply(binary: bool, uv_names: [&str; 2], list: &str) -> Vec<u8> {
    let names = ["x", "y", "z", "nx", "ny", "nz", uv_names[0], uv_names[1]];
    let mut bytes = format!(
        "ply\nformat {} 1.0\nelement vertex 3\n{}element face 1\n\
         property list float float vertex_indices\nproperty list float float {list}\nend_header\n",
        if binary { "binary_big_endian" } else { "ascii" },
        names.map(|name| format!("property float {name}\n")).concat()
    )
    .into_bytes();
    let rows = "0 0 0 2 0 0 1 2\n1 0 0 0 2 0 3 4\n0 1 0 0 0 2 5 6\n3 2 0 1 6 9 8 7 6 5 4\n";
    if binary {
        let values = rows.split_whitespace().map(|word| word.parse::<f32>().unwrap());
        bytes.extend(values.flat_map(f32::to_be_bytes));
    } else {
        bytes.extend(rows.bytes());
    }
    bytes
}

#[test]
fn ply_shading_is_given_for_each_corner() {
    let folder = Folder::new();
    let normals = Some(vec![[0., 0., 1.], [1., 0., 0.], [0., 1., 0.]]);
    for (binary, names, list, uvs) in [
        (false, ["s", "t"], "other", [[5., 6.], [1., 2.], [3., 4.]]),
        (true, ["texture_u", "texture_v"], "other", [[5., 6.], [1., 2.], [3., 4.]]),
        (true, ["u", "v"], "texcoord", [[9., 8.], [7., 6.], [5., 4.]]),
        (false, ["a", "b"], "texcoord", [[9., 8.], [7., 6.], [5., 4.]]),
    ] {
        folder.put("a.ply", shaded_ply(binary, names, list));
        let expected = Shading { uvs: Some(uvs.into()), normals: normals.clone() };
        assert_eq!(shading(&folder.load(&["a.ply"]).unwrap()), expected);
    }
}
