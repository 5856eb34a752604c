//! glTF files that are built here, against values worked out by hand.

use std::f32::consts::FRAC_1_SQRT_2;
use std::net::TcpListener;

use meshseg_io::{Input, Loaded, ReadError, Selection, load};
use meshseg_mesh::Frame;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::materials;
use crate::samples::{Folder, assert_fails, seeded, shading};

const I8: u32 = 5120;
pub const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
pub const F32: u32 = 5126;
const CORNERS: [f32; 9] = [1., 0., 0., 0., 1., 0., 0., 0., 1.];
const STILL: [f32; 4] = [0., 0., 0., 1.];
/// A quarter turn about z.
const QUARTER: [f32; 4] = [0., 0., FRAC_1_SQRT_2, FRAC_1_SQRT_2];

#[derive(Clone)]
pub struct Asset {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Asset {
    /// One node, whose triangle has a corner on each axis.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "buffers": [{}],
            "nodes": [{"name": "body", "mesh": 0}],
            "meshes": [{"name": "skin", "primitives": [{"attributes": {}}]}],
            "accessors": [], "bufferViews": [], "animations": [],
        });
        let mut asset = Self { json, bytes: Vec::new() };
        asset.attribute("POSITION", "VEC3", F32, &CORNERS);
        asset
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, component: u32, numbers: &[f32]) -> usize {
        let start = self.bytes.len();
        for &number in numbers {
            match component {
                I8 | U8 => self.bytes.push(number as i32 as u8),
                I16 | U16 => self.bytes.extend((number as i32 as u16).to_le_bytes()),
                _ => self.bytes.extend(number.to_le_bytes()),
            }
        }
        let length = self.bytes.len() - start;
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.bytes.len().into();
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": length}))
    }

    pub fn accessor(&mut self, kind: &str, component: u32, numbers: &[f32]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let accessor = json!({
            "bufferView": self.view(component, numbers), "byteOffset": 0,
            "count": numbers.len() / width, "type": kind, "componentType": component,
        });
        self.push("accessors", accessor)
    }

    /// Three vectors, all zero but one.
    pub fn sparse(&mut self, vertex: f32, vector: [f32; 3]) -> usize {
        let sparse = json!({
            "count": 1, "values": {"bufferView": self.view(F32, &vector), "byteOffset": 0},
            "indices": {"bufferView": self.view(U8, &[vertex]), "componentType": U8},
        });
        let accessor = json!({"count": 3, "type": "VEC3", "componentType": F32, "sparse": sparse});
        self.push("accessors", accessor)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute(&mut self, name: &str, kind: &str, component: u32, numbers: &[f32]) -> usize {
        let accessor = self.accessor(kind, component, numbers);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    /// Adds a clip of one channel.
    fn animate(&mut self, node: usize, path: &str, mode: &str, times: &[f32], values: &[f32]) {
        let kind = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let sampler = json!({
            "input": self.accessor("SCALAR", F32, times),
            "output": self.accessor(kind, F32, values), "interpolation": mode,
        });
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        self.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
    }

    /// Sets the value at a JSON pointer, whose parent exists.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.bytes.len())];
        let json_header = [word(json.len()), *b"JSON"].concat();
        let binary_header = [word(self.bytes.len()), *b"BIN\0"].concat();
        [header.concat(), json_header, json, binary_header, self.bytes.clone()].concat()
    }

    pub fn gltf(&self, uri: &str) -> String {
        self.clone().with("/buffers/0/uri", uri.into()).json.to_string()
    }

    fn select(&self, selection: Selection) -> Result<Loaded, ReadError> {
        let folder = Folder::new();
        folder.put("a.glb", self.glb());
        load(&Input { selection, trust_input: true, ..folder.input(&["a.glb"]) })
    }

    pub fn load(&self) -> Result<Loaded, ReadError> {
        self.select(Selection::default())
    }

    fn at_fps(&self, fps: f64) -> Loaded {
        self.select(Selection { fps: Some(fps), ..Selection::default() }).unwrap()
    }

    fn pick(&self, object: &str) -> Result<Loaded, ReadError> {
        self.select(Selection { objects: vec![object.into()], ..Selection::default() })
    }
}

/// Two joints, of which the second turns about (1, 0, 0). The corners follow the first, both, and
/// the second. The mesh's own node is moved, which must not show.
fn skinned() -> Asset {
    let mut asset = Asset::triangle();
    let moved = |x: f32| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., x, 0., 0., 1.];
    let binds = asset.accessor("MAT4", F32, &[moved(0.), moved(-1.)].concat());
    asset.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
    asset.json["nodes"] = json!([
        {"name": "body", "mesh": 0, "skin": 0, "translation": [50, 0, 0]},
        {"children": [2], "matrix": moved(0.)},
        {"translation": [1, 0, 0], "rotation": STILL, "scale": [1, 1, 1]},
    ]);
    asset.attribute("JOINTS_0", "VEC4", U8, &[0., 99., 0., 0., 0., 0., 0., 0., 1., 0., 0., 0.]);
    asset.attribute("WEIGHTS_0", "VEC4", F32, &[2., 0., 0., 0., 0.3, 0., 0., 0., 1., 0., 0., 0.]);
    asset.attribute("JOINTS_1", "VEC4", U16, &[1.; 12]);
    asset.attribute("WEIGHTS_1", "VEC4", F32, &[0., 0., 0., 0., 0., 0., 0.9, 0., 0., 0., 0., 0.]);
    asset.animate(2, "rotation", "LINEAR", &[0., 1.], &[STILL, QUARTER].concat());
    asset
}

pub fn with_everything() -> Asset {
    let mut asset = skinned();
    let target = asset.sparse(2., [1., 0., 0.]);
    asset.primitive()["targets"] = json!([{"POSITION": target, "NORMAL": target}]);
    asset.primitive()["indices"] = asset.accessor("SCALAR", U16, &[0., 1., 2.]).into();
    asset.primitive()["mode"] = 4.into();
    asset.attribute("NORMAL", "VEC3", F32, &CORNERS);
    asset.attribute("TEXCOORD_0", "VEC2", F32, &[0.5; 6]);
    asset.animate(0, "weights", "CUBICSPLINE", &[0., 0.2], &[0., 0., 1., 1., 1., 0.]);
    asset.animate(1, "scale", "STEP", &[0.1], &[1., 2., 1.]);
    let asset = asset.with("/meshes/0/weights", json!([0.5])).with("/scene", 0.into());
    asset.with("/bufferViews/0/byteStride", 12.into())
}

#[track_caller]
fn assert_near(got: impl IntoIterator<Item = [f64; 3]>, expected: &[[f64; 3]]) {
    let got: Vec<_> = got.into_iter().collect();
    let mut pairs = got.as_flattened().iter().zip(expected.as_flattened());
    let near = got.len() == expected.len() && pairs.all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(near, "{got:?} is not {expected:?}");
}

fn path_of(loaded: &Loaded, vertex: usize) -> Vec<[f64; 3]> {
    loaded.poses.frames().iter().map(|frame| frame.point(vertex).to_array()).collect()
}

fn frame(loaded: &Loaded, number: usize) -> Vec<[f64; 3]> {
    loaded.poses.frames()[number].points().map(|point| point.to_array()).collect()
}

fn on_x(xs: &[f64]) -> Vec<[f64; 3]> {
    xs.iter().map(|&x| [x, 0., 0.]).collect()
}

fn sliding(mode: &str, times: &[f32], xs: &[f32]) -> Asset {
    let mut asset = Asset::triangle();
    let values: Vec<f32> = xs.iter().flat_map(|&x| [x, 0., 0.]).collect();
    asset.animate(0, "translation", mode, times, &values);
    asset
}

#[test]
fn steps_hold_until_a_key_is_reached_even_if_it_was_rounded_up() {
    let loaded = sliding("STEP", &[0.1, 0.3, 0.4], &[1., 2., 3.]).at_fps(10.);
    assert_near(path_of(&loaded, 0), &on_x(&[1., 2., 2., 2., 3., 4.]));
}

#[test]
fn linear_keys_clamp_before_the_first_and_end_on_the_last() {
    let loaded = sliding("LINEAR", &[1., 2.25], &[1., 6.]).at_fps(2.);
    assert_near(path_of(&loaded, 0), &on_x(&[1., 2., 2., 2., 4., 6., 7.]));
    assert_eq!(loaded.clips[0].times, Some(vec![0., 0.5, 1., 1.5, 2., 2.25]));
    assert_eq!(loaded.clips[0].frames, [1, 2, 3, 4, 5, 6]);
}

#[test]
fn spline_tangents_are_scaled_by_the_time_between_keys() {
    // x = t³ has slopes 0 and 12 at the ends. The outer tangents are unused.
    let loaded = sliding("CUBICSPLINE", &[0., 2.], &[99., 0., 0., 12., 8., 99.]).at_fps(2.);
    assert_near(path_of(&loaded, 0), &on_x(&[1., 1., 1.125, 2., 4.375, 9.]));
    let loaded = sliding("CUBICSPLINE", &[0., 2.], &[99., 0., 4., 0., 0., 99.]).at_fps(1.);
    assert_near(path_of(&loaded, 0), &on_x(&[1., 1., 2., 1.]));
}

#[test]
fn rotations_take_the_short_way_at_constant_speed_and_splines_are_normalised() {
    let turned = |degrees: f64| [degrees.to_radians().cos(), degrees.to_radians().sin(), 0.];
    let mut asset = Asset::triangle();
    asset.animate(0, "rotation", "LINEAR", &[0., 1.], &[STILL, QUARTER.map(|x| -x)].concat());
    assert_near(path_of(&asset.at_fps(3.), 0), &[0., 0., 30., 60., 90.].map(turned));

    let mut asset = Asset::triangle();
    let keys = [[0.; 4], STILL, [0.; 4], [0.; 4], QUARTER, [0.; 4]].concat();
    asset.animate(0, "rotation", "CUBICSPLINE", &[0., 1.], &keys);
    assert_near(path_of(&asset.at_fps(2.), 0), &[0., 0., 45., 90.].map(turned));
}

#[test]
fn baked_keys_read_back_as_the_same_frames_and_sparse_ones_at_30_a_second() {
    for fps in [12., 24., 29.97, 30., 120.] {
        let times: Vec<f32> = (0..200).map(|key| (f64::from(key) / fps) as f32).collect();
        let xs: Vec<f32> = (0..200u8).map(|key| f32::from(key % 7) / 8.).collect();
        let expected: Vec<_> = [0.].iter().chain(&xs).map(|&x| f64::from(x) + 1.).collect();
        assert_near(path_of(&sliding("LINEAR", &times, &xs).load().unwrap(), 0), &on_x(&expected));
        assert_near(path_of(&sliding("STEP", &times, &xs).at_fps(fps), 0), &on_x(&expected));
    }
    let loaded = sliding("LINEAR", &[0., 0.5, 1.], &[0., 1., 0.]).load().unwrap();
    assert_eq!(loaded.clips[0].frames.len(), 31);
}

#[test]
fn skins_blend_all_sets_with_normalised_weights() {
    let loaded = skinned().at_fps(1.);
    assert_near(frame(&loaded, 0), &[[1., 0., 0.], [0., 1., 0.], [0., 0., 1.]]);
    assert_near(frame(&loaded, 2), &[[1., 0., 0.], [0., -0.5, 0.], [1., -1., 1.]]);
}

#[test]
fn morph_targets_come_before_skinning_and_take_default_or_animated_weights() {
    let loaded = with_everything().at_fps(1.);
    let path = [[0.5, 0., 1.], [0.5, 0., 1.], [1., -0.5, 1.], [0., 0., 1.], [1., 0., 1.]];
    assert_near(path_of(&loaded, 2).into_iter().take(5), &path);
    let loaded = with_everything().with("/nodes/0/weights", json!([2])).at_fps(1.);
    assert_near([frame(&loaded, 0)[2]], &[[2., 0., 1.]]);
}

#[test]
fn quantised_strided_and_sparse_positions_are_decoded() {
    let mut asset = Asset::triangle();
    let padded = [127., -128., 0., 9., 0., 127., 0., 9., 0., 0., -127., 9.];
    let positions = asset.attribute("POSITION", "VEC3", I8, &padded);
    asset.json["bufferViews"][positions]["byteStride"] = 4.into();
    asset.json["accessors"][positions]["count"] = 3.into();
    asset.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_near([frame(&asset.load().unwrap(), 0)[0]], &[[127., -128., 0.]]);

    asset.json["accessors"][positions]["normalized"] = true.into();
    asset.json["accessors"][positions]["sparse"] = json!({
        "count": 1, "values": {"bufferView": asset.view(I8, &[127.; 3])},
        "indices": {"bufferView": asset.view(U16, &[1.]), "componentType": U16},
    });
    assert_near(frame(&asset.load().unwrap(), 0), &[[1., -1., 0.], [1., 1., 1.], [0., 0., -1.]]);
}

#[test]
fn strips_and_fans_become_triangles_and_lines_are_skipped() {
    let mut asset = Asset::triangle();
    let numbers: Vec<f32> = (0..12u8).map(|i| f32::from(i * i)).collect();
    let attributes = json!({"POSITION": asset.accessor("VEC3", I16, &numbers)});
    let primitives = [5, 1, 6].map(|mode| json!({"mode": mode, "attributes": attributes}));
    let loaded = asset.with("/meshes/0/primitives", json!(primitives)).load().unwrap();
    assert_eq!(loaded.poses.polygons().corners(), [0, 1, 2, 1, 3, 2, 5, 6, 4, 6, 7, 4]);
    assert!(loaded.warnings.iter().any(|text| text.contains("lines") && text.contains("body")));
}

#[test]
fn a_mirrored_node_keeps_its_outside_and_its_shading() {
    let mut asset = Asset::triangle();
    asset.attribute("NORMAL", "VEC3", F32, &[0.6, 0.8, 0., 0., 1., 0., 0., 0., 1.]);
    asset.attribute("TEXCOORD_0", "VEC2", F32, &[0., 0., 1., 0.25, 0.5, 1.]);
    let loaded = asset.with("/nodes/0/scale", json!([-3, 4, 1])).load().unwrap();
    assert_eq!(loaded.poses.polygons().corners(), [0, 2, 1]);
    assert_eq!(shading(&loaded).uvs.unwrap(), [[0., 1.], [0.5, 0.], [1., 0.75]]);
    let normals = shading(&loaded).normals.unwrap().into_iter().map(|normal| normal.map(f64::from));
    let half = f64::from(FRAC_1_SQRT_2);
    assert_near(normals, &[[-half, half, 0.], [0., 0., 1.], [0., 1., 0.]]);
}

#[test]
fn objects_come_depth_first_and_are_picked_by_node_mesh_or_ancestor() {
    let mut asset = Asset::triangle().with("/scenes", json!([{}, {"nodes": [2, 0]}]));
    asset.json["scene"] = 1.into();
    asset.json["nodes"] = json!([
        {"name": "prop", "mesh": 0}, {"name": "hand", "mesh": 0, "translation": [1, 0, 0]},
        {"name": "figure", "children": [3, 1], "scale": [2, 2, 2]}, {"name": "head", "mesh": 0},
        {"name": "offstage", "mesh": 0},
    ]);
    let loaded = asset.load().unwrap();
    assert_eq!(loaded.objects, ["head", "hand", "prop"]);
    assert_near(frame(&loaded, 0).into_iter().step_by(3), &on_x(&[2., 4., 1.]));
    assert_eq!(asset.pick("fig*").unwrap().objects, ["head", "hand"]);
    assert_eq!(asset.pick("prop").unwrap().objects, ["prop"]);
    assert_eq!(asset.pick("skin").unwrap().objects.len(), 3);
    assert_fails(asset.pick("offstage"), &["offstage", r#""head", "hand", "prop""#]);
}

#[test]
fn clips_are_picked_by_name() {
    let asset = with_everything().with("/animations/1/name", "Smile".into());
    let pick =
        |name: &str| asset.select(Selection { clips: vec![name.into()], ..Default::default() });
    for name in ["Smile", "#2"] {
        let names: Vec<_> = pick(name).unwrap().clips.into_iter().map(|clip| clip.name).collect();
        assert_eq!(names, [Some(name.to_string())]);
    }
    assert_fails(pick("Run"), &["Run", r##""#0", "Smile", "#2""##]);
}

#[test]
fn extensions_block_only_the_geometry_that_they_affect() {
    let requiring = |name: &str| Asset::triangle().with("/extensionsRequired", json!([name]));
    for name in ["KHR_materials_unlit", "KHR_texture_basisu", "KHR_lights_punctual"] {
        let asset = requiring(name).with("/images", json!([{"uri": "missing.png"}]));
        assert_eq!(asset.load().unwrap().poses.face_count(), 1);
    }
    assert_fails(requiring("ACME_warp").pick("body"), &["ACME_warp", "export"]);
    let meshopt = "EXT_meshopt_compression";
    let asset = requiring(meshopt).with("/bufferViews/0/extensions", json!({meshopt: {}}));
    assert_fails(asset.pick("body"), &["meshopt"]);

    let draco = "KHR_draco_mesh_compression";
    let mut asset = requiring(draco).with("/scenes/0/nodes", json!([0, 1]));
    let packed = json!({"attributes": {"POSITION": 1}, "extensions": {draco: {}}});
    asset.push("accessors", json!({"count": 3, "type": "VEC3", "componentType": F32}));
    asset.push("meshes", json!({"primitives": [packed]}));
    asset.push("nodes", json!({"name": "prop", "mesh": 1}));
    assert_fails(asset.load(), &["Draco", "prop", "--object"]);
    assert_eq!(asset.pick("body").unwrap().objects, ["body"]);
}

#[test]
fn a_pointer_animates_a_node() {
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}});
    let target = json!({"path": "pointer", "extensions": pointer});
    let asset = sliding("LINEAR", &[0., 1.], &[1., 2.]);
    let loaded = asset.with("/animations/0/channels/0/target", target).at_fps(1.);
    assert_near(path_of(&loaded, 0), &on_x(&[1., 2., 3.]));
}

#[test]
fn data_uris_and_encoded_relative_paths_are_read() {
    let (folder, asset) = (Folder::new(), Asset::triangle());
    folder.put("sub/é b.bin", &asset.bytes);
    let base64 = "AACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/";
    let data = format!("data:application/gltf-buffer;base64,{base64}");
    for uri in ["sub/%C3%A9%20b.bin", "./sub/é b.bin", "gone/../sub/é b.bin", &data] {
        let poses = folder.read("a.GLTF", format!("\u{feff}{}", asset.gltf(uri))).unwrap();
        assert_eq!(poses, asset.load().unwrap().poses);
    }
    assert_fails(folder.read("a.gltf", asset.gltf("gone.bin")), &["gone.bin", "folder"]);
    assert_fails(folder.read("a.gltf", asset.gltf("data:;base64,*")), &["buffer 0", "data URI"]);
}

#[test]
fn uris_reach_neither_a_server_nor_a_file_outside_the_folder() {
    let (folder, asset) = (Folder::new(), Asset::triangle());
    let outside = folder.put("outside.bin", &asset.bytes).display().to_string();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    let read = |uri: &str| folder.read("in/a.gltf", asset.gltf(uri));
    for uri in [format!("http://{address}/a.bin"), format!("file://{outside}")] {
        assert_fails(read(&uri), &["never fetched"]);
    }
    for uri in [
        "../outside.bin",
        "sub/../../outside.bin",
        "%2e%2e%2foutside.bin",
        &outside,
        &format!("//{address}/a"),
    ] {
        assert_fails(read(uri), &["the glTF file's folder"]);
    }
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("in/link.bin")).unwrap();
        assert_fails(read("link.bin"), &["a link that leads outside"]);
        let made = std::process::Command::new("mkfifo").arg(folder.path("in/pipe.bin")).status();
        assert!(made.unwrap().success());
        assert_fails(read("pipe.bin"), &["not a regular file"]);
    }
}

#[test]
#[cfg(unix)]
fn a_file_and_its_buffer_may_be_links_into_one_store() {
    let asset = Asset::triangle();
    let linked = |gltf: &str, buffer: &str, uri: &str| {
        let folder = Folder::new();
        std::fs::create_dir_all(folder.path("views/main")).unwrap();
        let targets = [folder.put(gltf, asset.gltf(uri)), folder.put(buffer, &asset.bytes)];
        for (target, link) in targets.iter().zip(["views/main/a.gltf", "views/main/b.bin"]) {
            std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
        }
        folder.load(&["views/main/a.gltf"]).map(|loaded| loaded.poses)
    };
    for (gltf, buffer) in [("blobs/1", "blobs/2"), ("blobs/aa/1", "blobs/bb/2"), ("1", "2")] {
        assert_eq!(linked(gltf, buffer, "b.bin").unwrap(), asset.load().unwrap().poses);
    }
    assert_fails(linked("blobs/1", "elsewhere/2", "b.bin"), &["a link that leads outside"]);
    for uri in ["../../blobs/2", "../main/b.bin"] {
        assert_fails(linked("blobs/1", "blobs/2", uri), &["leads outside"]);
    }
}

/// The same JSON as other writers may spell it.
fn respelt(value: &Value, extras: &Value) -> String {
    match value {
        Value::Number(number) => format!("{:e}", number.as_f64().unwrap()),
        Value::Array(items) => {
            format!(
                "[{}]",
                Vec::from_iter(items.iter().map(|item| respelt(item, extras))).join(",")
            )
        }
        Value::Object(fields) => {
            let twice =
                |(key, item)| format!(r#""{key}":"old","{key}":{},"#, respelt(item, extras));
            format!(r#"{{{}"extras":{extras}}}"#, String::from_iter(fields.iter().map(twice)))
        }
        other => other.to_string(),
    }
}

#[test]
fn extras_repeated_keys_and_integers_as_decimals_make_no_difference() {
    let (folder, asset) =
        (Folder::new(), with_everything().with("/asset/minVersion", "2.0".into()));
    folder.put("a.bin", &asset.bytes);
    let json = asset.clone().with("/buffers/0/uri", "a.bin".into()).json;
    for extras in [json!("note"), json!([1, 2]), json!(0.5), json!(null), json!({"a": true})] {
        let poses = folder.read("a.gltf", respelt(&json, &extras));
        assert_eq!(poses.unwrap(), asset.load().unwrap().poses, "{extras}");
    }
}

#[test]
fn hidden_nodes_and_their_children_are_taken_only_when_asked_for() {
    let visible = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    let mut asset = Asset::triangle().with("/scenes/0/nodes", json!([0, 1]));
    asset.push("nodes", json!({"name": "bag", "children": [2], "extensions": visible(false)}));
    asset.push("nodes", json!({"name": "bottle", "mesh": 0, "extensions": visible(true)}));
    let loaded = asset.load().unwrap();
    assert_eq!((loaded.poses.vertex_count(), &loaded.objects[..]), (3, &["body".to_string()][..]));
    assert!(loaded.warnings[0].contains("hidden") && loaded.warnings[0].contains("bottle"));
    assert_eq!(asset.pick("b*").unwrap().objects, ["body"]);
    assert_eq!(asset.pick("bag").unwrap().objects, ["bottle"]);
    assert_fails(asset.with("/nodes/0/extensions", visible(false)).load(), &["hidden", "--object"]);

    let hidden_joints = skinned().with("/nodes/1/extensions", visible(false));
    assert_eq!(hidden_joints.load().unwrap().poses, skinned().load().unwrap().poses);
}

#[test]
fn frames_far_from_the_origin_keep_their_shape_and_place() {
    let [x, y, z] = [4_510_023.92, -7_000_000.01, 0.5];
    let matrix = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1]);
    for (pointer, value) in
        [("/nodes/0/translation", json!([x, y, z])), ("/nodes/0/matrix", matrix)]
    {
        let loaded = Asset::triangle().with(pointer, value).load().unwrap();
        assert_near(frame(&loaded, 0), &[[x + 1., y, z], [x, y + 1., z], [x, y, z + 1.]]);
    }
    let loaded = sliding("LINEAR", &[0., 1.], &[0., 1e9]).at_fps(1.);
    assert_near(path_of(&loaded, 0), &on_x(&[1., 1., 1e9 + 1.]));
    assert!(matches!(loaded.poses.frames()[0], Frame::F32(_)));

    let mut asset = Asset::triangle();
    asset.attribute("POSITION", "VEC3", F32, &CORNERS.map(|value| value + 1e7));
    asset.primitive()["targets"] = json!([{"POSITION": asset.sparse(0., [0.25, 0., 0.])}]);
    let morphed = asset.with("/meshes/0/weights", json!([1])).load().unwrap();
    assert_near(path_of(&morphed, 0), &[[1e7 + 1.25, 1e7, 1e7]; 2]);
}

#[test]
fn uvs_go_through_the_transform_of_a_texture_that_uses_them() {
    let texture =
        |transform| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let base = |texture: Value| json!({"pbrMetallicRoughness": {"baseColorTexture": texture}});
    let doubled = texture(json!({"scale": [2, 2]}));
    // The specification's example: the lower left quarter of the image, turned.
    let turned =
        json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    let mut tiled_glow = base(json!({"index": 0}));
    tiled_glow["emissiveTexture"] = doubled.clone();
    let unchanged = [[0., 1.], [1., 1.], [1., 0.]];
    for (material, expected) in [
        (
            base(texture(json!({"scale": [16, 4], "offset": [1, 0]}))),
            [[1., 1.], [17., 1.], [17., -3.]],
        ),
        (json!({"emissiveTexture": texture(turned)}), [[0., 0.], [0., 0.5], [0.5, 0.5]]),
        (json!({"normalTexture": doubled}), [[0., 1.], [2., 1.], [2., -1.]]),
        (base(texture(json!({"scale": [2, 2], "texCoord": 1}))), unchanged),
        (tiled_glow, unchanged),
        (json!("broken"), unchanged),
    ] {
        let mut asset = materials::with_image().with("/materials", json!([material]));
        asset.attribute("TEXCOORD_0", "VEC2", F32, &[0., 0., 1., 0., 1., 1.]);
        asset.primitive()["material"] = 0.into();
        let loaded = asset.load().unwrap();
        let (uvs, mut maps) = (shading(&loaded).uvs.unwrap(), loaded.look.materials[0].maps.iter());
        assert_eq!(uvs, unchanged.map(|uv| uv.map(|along| along as f32)));
        let transform =
            maps.find(|map| map.uv_set == 0).map(|map| map.transform).unwrap_or_default();
        assert_near(
            uvs.iter()
                .map(|uv| transform.transform_point2(uv.map(f64::from).into()).extend(0.).into()),
            &expected.map(|[u, v]| [u, v, 0.]),
        );
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let faults = [
        ("/asset/version", json!("1.0"), "version 1.0"),
        ("/asset/minVersion", json!("2.1"), "minVersion"),
        ("/accessors/1/count", json!(2.5), "accessors[1].count"),
        ("/nodes/2/children", json!([1]), "cycle"),
        ("/nodes/0/children", json!([2]), "node 2 is a child more than once"),
        ("/nodes/0/mesh", json!(7), "mesh 7"),
        ("/nodes/2/rotation", json!([0, 0, 0, 0]), "not finite in the unanimated pose"),
        ("/skins/0/joints", json!([1]), "joint 1"),
        ("/accessors/0/count", json!(u64::MAX), "past the end of buffer view 0"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "accessor 0"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end of buffer 0"),
        (
            "/accessors/0",
            json!({"count": 1 << 30, "type": "VEC3", "componentType": F32}),
            "too few",
        ),
        ("/meshes/0/primitives/0/mode", json!(0), "no triangles"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "for 2 keys"),
    ];
    for (pointer, value, phrase) in faults {
        assert_fails(skinned().with(pointer, value).load(), &["a.glb", phrase, "export"]);
    }
    assert_fails(sliding("STEP", &[0., 3e38], &[0., 1.]).load(), &["#0", "--fps"]);
    assert_fails(sliding("STEP", &[1., 0.], &[0., 1.]).load(), &["#0", "ascending"]);
    assert_fails(sliding("STEP", &[0.], &[f32::NAN]).load(), &["accessor 2", "not finite"]);
    let mut asset = Asset::triangle();
    asset.primitive()["indices"] = asset.accessor("SCALAR", U8, &[0., 1., 3.]).into();
    assert_fails(asset.load(), &["body", "vertex 3"]);
}

#[test]
fn deep_hierarchies_load_and_instances_past_the_limit_do_not() {
    let depth = 30_000;
    let chain = (1..=depth).map(|child| json!({"children": [child], "translation": [1, 0, 0]}));
    let nodes: Value = chain.chain([json!({"mesh": 0})]).collect();
    let mut asset = Asset::triangle().with("/nodes", nodes);
    assert_near(path_of(&asset.load().unwrap(), 0), &on_x(&[30_001.]));

    asset.attribute("POSITION", "VEC3", I8, &vec![0.; 300_000]);
    asset.json["nodes"].as_array_mut().unwrap().iter_mut().for_each(|node| node["mesh"] = 0.into());
    assert_fails(asset.load(), &["3000100000 vertices", "--object"]);
}

#[test]
fn every_prefix_is_refused() {
    let (folder, asset) = (Folder::new(), skinned());
    let files = [("a.bin", asset.bytes.clone()), ("a.gltf", asset.gltf("a.bin").into())];
    folder.put("a.gltf", &files[1].1);
    for (name, bytes) in files.into_iter().chain([("a.glb", asset.glb())]) {
        let opened = if name == "a.bin" { "a.gltf" } else { name };
        for length in 0..bytes.len() {
            folder.put(name, &bytes[..length]);
            assert_fails(folder.load(&[opened]), &[opened]);
        }
        folder.put(name, bytes);
        assert_eq!(folder.load(&[opened]).unwrap().poses.frames().len(), 32);
    }
}

fn pointers_to_numbers(value: &Value, at: String) -> Vec<String> {
    let within = |key: &str, value| pointers_to_numbers(value, format!("{at}/{key}"));
    match value {
        Value::Number(_) => vec![at],
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(i, item)| within(&i.to_string(), item)).collect()
        }
        Value::Object(fields) => fields.iter().flat_map(|(key, item)| within(key, item)).collect(),
        _ => Vec::new(),
    }
}

/// Whatever loads is finite, and whatever does not comes with a remedy.
fn assert_sound(folder: &Folder, glb: &[u8]) {
    match folder.read("a.glb", glb) {
        Ok(poses) => assert!(poses.frames().iter().all(|frame| frame.first_not_finite().is_none())),
        refusal => assert_fails(refusal, &["a.glb", "; "]),
    }
}

#[test]
fn any_number_in_the_json_may_be_wrong() {
    let (folder, asset) = (Folder::new(), with_everything());
    let wrong =
        json!([0, 1, 2, 3, 5, 13, -1, 0.5, U8, 5125, u32::MAX, 1u64 << 62, u64::MAX, 3e38, 1e300]);
    for pointer in pointers_to_numbers(&asset.json, String::new()) {
        for number in wrong.as_array().unwrap() {
            assert_sound(&folder, &asset.clone().with(&pointer, number.clone()).glb());
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_word_of_the_headers_or_buffer_may_be_wrong(
        places in prop::collection::vec(any::<Index>(), 1..4),
        word in select(vec![0, 4, 11, u32::MAX, 0x7f7f_ffff, 0x7f80_0000, 0xbf80_0000]),
    ) {
        let asset = with_everything();
        let mut glb = asset.glb();
        let binary = glb.len() - asset.bytes.len() - 8;
        let starts: Vec<usize> = (0..20).chain(binary..glb.len()).step_by(4).collect();
        for place in places {
            glb[*place.get(&starts)..][..4].copy_from_slice(&word.to_le_bytes());
        }
        assert_sound(&Folder::new(), &glb);
    }
}
