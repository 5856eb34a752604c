mod build;

use meshseg_io::{Loaded, ReadError, load};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use self::build::*;
use crate::samples::{Folder, assert_fails, seeded, shading};

const SCALE: u8 = 0x00;
const TRANSLATE: u8 = 0x10;
const ROTATE: u8 = 0x20;
const MATRIX: u8 = 0x30;
const ROTATE_X: u8 = 0x40;
const ROTATE_Y: u8 = 0x50;
const ROTATE_Z: u8 = 0x60;

fn pick(bytes: &[u8], patterns: &[&str]) -> Result<Loaded, ReadError> {
    let folder = Folder::new();
    folder.put("walk.abc", bytes);
    let mut input = folder.input(&["walk.abc"]);
    input.selection.objects = patterns.iter().map(|&pattern| pattern.into()).collect();
    input.trust_input = true;
    load(&input)
}

fn read(objects: &[Object]) -> Result<Loaded, ReadError> {
    pick(&archive(&[], objects), &[])
}

/// A triangle whose first vertex is at (1, 0, 0), under one transform.
fn moved(codes: &[u8], members: Vec<Property>) -> Object {
    xform("mover", codes, members, vec![triangle("mesh", vec![])])
}

/// Positions whose first vertex takes these values of x.
fn sliding(xs: &[f32]) -> Property {
    let samples: Vec<_> = xs.iter().map(|&x| [x, 0., 0., 0., 1., 0., 0., 0., 1.]).collect();
    floats("P", 3, &samples.iter().map(|sample| &sample[..]).collect::<Vec<_>>())
}

#[track_caller]
fn assert_track(loaded: &Loaded, vertex: usize, expected: &[[f64; 3]]) {
    let track: Vec<_> = loaded.poses.frames().iter().map(|frame| frame.point(vertex)).collect();
    assert_eq!(track.len(), expected.len());
    let near = track.iter().zip(expected).all(|(a, &b)| a.abs_diff_eq(b.into(), 1e-6));
    assert!(near, "{track:?}");
}

pub fn rich_archive() -> Vec<u8> {
    let uvs = vec![floats(".vals", 2, &[&[0., 1., 2., 3.]]), integers(".indices", &[&[0, 1, 1]])];
    let body = vec![
        sliding(&[1., 2., 3.]).sampling(1),
        compound("uv", uvs).scope("fvr"),
        floats("N", 3, &[&[0., 0., 1.]]).scope("uni"),
    ];
    let motion = channels(&[&[0., 0., 0., 0.], &[1., 2., 3., 90.]]).sampling(2);
    let body = vec![triangle("body", body).with_face_set("skin", &[0])];
    let rig = xform("rig", &[TRANSLATE, ROTATE_Y], vec![motion, inherits(&[true])], body);
    archive(&[(0.5, &[0.0]), (ACYCLIC, &[0.0, 1.0])], &[rig, instance("twin", "/rig")])
}

#[test]
fn every_operation_applies_and_the_last_comes_first() {
    let matrix = [0., 2., 0., 0., -1., 0., 0., 0., 0., 0., 1., 0., 5., 6., 7., 1.];
    for (codes, values, expected) in [
        (&[SCALE][..], &[2., 3., 4.][..], [2., 0., 0.]),
        (&[TRANSLATE | 3], &[2., 3., 4.], [3., 3., 4.]),
        (&[ROTATE], &[2., 2., 2., 120.], [0., 1., 0.]),
        (&[MATRIX], &matrix, [5., 8., 7.]),
        (&[ROTATE_Y], &[90.], [0., 0., -1.]),
        (&[ROTATE_X, ROTATE_Z], &[90., 90.], [0., 0., 1.]),
        (&[TRANSLATE, SCALE], &[1., 0., 0., 3., 3., 3.], [4., 0., 0.]),
        (&[TRANSLATE], &[1e9, 0., 0.], [1e9 + 1., 0., 0.]),
    ] {
        for values in [channels(&[values]), channels(&[values]).in_arrays()] {
            assert_track(&read(&[moved(codes, vec![values])]).unwrap(), 0, &[expected]);
        }
    }
}

#[test]
fn parents_apply_only_while_inherited() {
    let child = moved(&[SCALE], vec![channels(&[&[2.; 3]]), inherits(&[true, false])]);
    let parent = xform("parent", &[TRANSLATE], vec![channels(&[&[0., 5., 0.]])], vec![child]);
    assert_track(&read(&[parent]).unwrap(), 0, &[[2., 5., 0.], [2., 0., 0.]]);
}

#[test]
fn samples_outside_the_changed_range_repeat() {
    let loaded = read(&[triangle("mesh", vec![sliding(&[1., 2., 3.]).changing(6, 2, 3)])]).unwrap();
    assert_track(&loaded, 0, &[1., 1., 2., 3., 3., 3.].map(|x| [x, 0., 0.]));
}

#[test]
fn a_shot_that_begins_at_frame_1001_plays_from_zero() {
    let objects = [triangle("mesh", vec![sliding(&[1., 2., 3.]).sampling(1)])];
    let loaded = pick(&archive(&[(0.25, &[250.25])], &objects), &[]).unwrap();
    assert_eq!(loaded.clips[0].key_times(), [0., 0.25, 0.5]);
}

#[test]
fn a_mesh_that_travels_far_keeps_its_shape() {
    let journey = channels(&[&[0., 0., 0.], &[1e9, 0., 0.]]);
    let loaded = read(&[moved(&[TRANSLATE], vec![journey])]).unwrap();
    assert_track(&loaded, 0, &[[1., 0., 0.], [1e9 + 1., 0., 0.]]);
}

#[test]
fn different_samplings_merge_and_are_interpolated() {
    let turning = channels(&[&[170.], &[-170.]]).sampling(3);
    let objects = [
        triangle("uniform", vec![sliding(&[2., 4.]).sampling(1)]),
        triangle("cyclic", vec![sliding(&[1., 2., 3., 4.]).sampling(2)]),
        moved(&[ROTATE_Z], vec![turning]),
    ];
    let samplings = [(1., &[1.][..]), (2., &[0., 1.5]), (ACYCLIC, &[1. + 1e-7, 2.])];
    let loaded = pick(&archive(&samplings, &objects), &[]).unwrap();
    assert_eq!(loaded.clips[0].name.as_deref(), Some("walk"));
    assert_eq!(loaded.clips[0].times, Some(vec![0., 1., 1.5, 2., 3.5]));
    assert_track(&loaded, 0, &[2., 2., 3., 4., 4.].map(|x| [x, 0., 0.]));
    assert_track(&loaded, 3, &[1., 5. / 3., 2., 3., 4.].map(|x| [x, 0., 0.]));
    let angles = [170., 170., 180., 190., 190.].map(f64::to_radians);
    assert_track(&loaded, 6, &angles.map(|angle| [angle.cos(), angle.sin(), 0.]));
}

#[test]
fn faces_are_reversed_unless_mirrored_and_normals_follow() {
    let mesh = triangle("mesh", vec![floats("N", 3, &[&[1., 1., 0.]]).scope("con")]);
    let mirror = xform("mirror", &[SCALE], vec![channels(&[&[-4., 3., 1.]])], vec![mesh]);
    let bare = triangle("bare", vec![]).subdivided();
    let loaded = read(&[bare.clone(), mirror, bare]).unwrap();
    assert_eq!(loaded.poses.polygons().corners(), [2, 1, 0, 3, 4, 5, 8, 7, 6]);
    let normals = Vec::from_iter(loaded.look.sections.iter().map(|own| own.normals.clone()));
    assert_eq!(normals, [None, Some(vec![[-0.6, 0.8, 0.]; 3]), None]);
    assert_eq!(shading(&loaded).uvs, None);
}

#[test]
fn uvs_of_every_scope_reach_their_corners() {
    let values = |name, us: &[f32]| {
        floats(name, 2, &[&us.iter().flat_map(|&u| [u, 0.5]).collect::<Vec<_>>()])
    };
    let indexed = vec![values(".vals", &[7., 8.]), integers(".indices", &[&[1, 0, 0]])];
    let extra = compound(".arbGeomParams", vec![values("st", &[7.])]);
    for (uvs, expected) in [
        (values("uv", &[1., 2., 3.]).scope("fvr"), [3., 2., 1.]),
        (values("uv", &[1., 2., 3.]).scope("vtx"), [1., 3., 2.]),
        (values("uv", &[4.]).scope("uni"), [4.; 3]),
        (compound("uv", indexed).scope("var"), [8., 7., 7.]),
        (extra, [7.; 3]),
    ] {
        let mesh = triangle("mesh", vec![uvs, integers(".faceIndices", &[&[1, 2, 0]])]);
        assert_eq!(shading(&read(&[mesh]).unwrap()).uvs, Some(expected.map(|u| [u, 0.5]).into()));
    }
    let loaded = read(&[triangle("mesh", vec![values("uv", &[1., 2.])])]).unwrap();
    assert_eq!(shading(&loaded).uvs, None);
    assert!(loaded.warnings[0].contains("/mesh: its UVs are left out"));
}

#[test]
fn objects_are_picked_by_name_path_or_ancestor() {
    let bytes = rich_archive();
    for (pattern, expected) in [
        ("body", &["/rig/body", "/twin/body"][..]),
        ("/twin/body", &["/twin/body"]),
        ("r?g", &["/rig/body"]),
        ("/rig", &["/rig/body"]),
    ] {
        let loaded = pick(&bytes, &[pattern]).unwrap();
        assert_eq!(loaded.objects, expected);
        assert_eq!(loaded.poses.frames()[2].point(0).round().to_array(), [1., 2., 0.]);
    }
    assert_fails(pick(&bytes, &["hat"]), &["hat", r#""/rig/body", "/twin/body""#]);
}

#[test]
fn changing_topology_blocks_only_when_picked() {
    for change in [
        integers(".faceIndices", &[&[0, 1, 2], &[0, 1, 2], &[0, 2, 1]]),
        floats("P", 3, &[&[0.; 9], &[1.; 9], &[0.; 12]]),
    ] {
        let bytes = archive(&[], &[triangle("fluid", vec![change]), triangle("cup", vec![])]);
        assert_fails(pick(&bytes, &[]), &["/fluid", "changes at sample 2", "--object: /cup"]);
        assert_eq!(pick(&bytes, &["cup"]).unwrap().objects, ["/cup"]);
    }
}

#[test]
fn empty_meshes_and_dangling_instances_are_left_out_with_a_warning() {
    let empty = triangle("empty", vec![floats("P", 3, &[&[]])]);
    let loaded = read(&[empty, instance("lost", "/gone"), triangle("cup", vec![])]).unwrap();
    assert_eq!(loaded.objects, ["/cup"]);
    assert!(loaded.warnings[0].contains("/empty, /lost"));
}

#[test]
fn faults_name_their_place_and_cause() {
    let mesh = |member| triangle("mesh", vec![member]);
    for (object, phrases) in [
        (mesh(integers(".faceIndices", &[&[0, 1, 3]])), &["/mesh", "face 0", "index 3"][..]),
        (mesh(integers(".faceCounts", &[&[i32::MAX]])), &["/mesh", "does not add up"]),
        (mesh(integers(".faceCounts", &[&[2, 1]])), &["face 0", "2 corners"]),
        (mesh(sliding(&[1., f32::NAN])), &["/mesh", "frame 1, vertex 0", "NaN"]),
        (mesh(sliding(&[1., 2.]).changing(u32::MAX, 1, 1)), &["4294967295 frames", "limit"]),
        (mesh(sliding(&[1., 2.]).changing(9, 1, 8)), &["/mesh", "lacks a child"]),
        (mesh(sliding(&[1., 2.]).sampling(4)), &["time sampling 4"]),
        (moved(&[0x70], vec![]), &["/mover", "unknown operation"]),
        (moved(&[MATRIX], vec![channels(&[&[1.]])]), &["/mover", "16 values"]),
        (moved(&[ROTATE_X], vec![channels(&[&[f64::INFINITY]])]), &["/mover", "infinite"]),
        (xform("camera", &[], vec![], vec![]), &["no polygon or subdivision mesh"]),
    ] {
        assert_fails(read(&[object]), phrases);
    }
    assert_fails(pick(b"\x89HDF\r\n\x1a\n", &[]), &["walk.abc", "HDF5", "abcconvert"]);
    assert_fails(pick(b"Ogawa\0\0\x01", &[]), &["did not finish"]);
}

#[test]
fn endless_hierarchies_are_refused() {
    let doubling = |inner, _| xform("x", &[], vec![], vec![inner]).shared(2);
    let shared = (0..60).fold(triangle("mesh", vec![]), doubling);
    assert_fails(read(&[shared]), &["contain themselves or one another"]);

    let own_instance = xform("x", &[], vec![], vec![instance("again", "/x")]);
    assert_fails(read(&[own_instance]), &["contains itself"]);

    let mut levels = vec![triangle("0", vec![])];
    for level in 1..60 {
        let below = ["a", "b"].map(|name| instance(name, &format!("/{}", level - 1)));
        levels.push(xform(&level.to_string(), &[], vec![], below.into()));
    }
    assert_fails(read(&levels), &["limits"]);

    // The root's third entry is the top object, whose second is its first child.
    let mut bytes = rich_archive();
    let word = |at: usize| usize::from_le_bytes(bytes[at..at + 8].try_into().unwrap());
    let top = word(word(8) + 24);
    bytes[top + 16..top + 24].copy_from_slice(&top.to_le_bytes());
    assert_fails(pick(&bytes, &[]), &["contain themselves"]);
}

#[test]
fn every_prefix_is_refused() {
    let (folder, bytes) = (Folder::new(), rich_archive());
    for length in 0..bytes.len() {
        assert_fails(folder.read("cut.abc", &bytes[..length]), &["cut.abc"]);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn changed_bytes_give_finite_frames_or_an_error_that_names_the_file(
        changes in proptest::collection::vec(
            (any::<Index>(), prop_oneof![any::<u8>(), select(&[0, 1, 2, 0x7f, 0x80, 0xff][..])]),
            1..4,
        ),
    ) {
        let mut bytes = rich_archive();
        changes.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        match pick(&bytes, &[]) {
            Ok(loaded) => prop_assert!(loaded.poses.frames()[0].bounds().max.is_finite()),
            Err(error) => prop_assert!(error.to_string().contains("walk.abc"), "{}", error),
        }
    }
}

#[test]
fn face_sets_are_materials_and_further_attributes_are_kept() {
    let extras = vec![
        floats("lightmap", 2, &[&[0.25, 0.5]]),
        floats("Cd", 3, &[&[1., 0., 0., 0., 1., 0., 0., 0., 1.]]).colours(),
        floats("velocity", 3, &[&[1., 2., 3.]]),
    ];
    let members = vec![floats("uv", 2, &[&[1., 1.]]), compound(".arbGeomParams", extras)];
    let meshes = [
        triangle("a", members).with_face_set("unused", &[]).with_face_set("brick", &[0]),
        triangle("b", vec![]).with_face_set("brick", &[0]),
        triangle("c", vec![]).with_face_set("brick", &[7]),
    ];
    let Loaded { look, warnings, .. } = read(&meshes).unwrap();
    let material =
        |face: usize| look.sections[face].material(face).map(|own| &look.materials[own].name[..]);
    assert_eq!([0, 1, 2].map(material), [Some("brick"), Some("brick"), None]);
    assert!(warnings[0].contains("/c: its face sets are left out"), "{warnings:?}");
    let (uvs, colours) = (&look.sections[0].uv_sets, &look.sections[0].colour_sets);
    assert_eq!((uvs.len(), &uvs[1].name[..], uvs[1].values[0]), (2, "lightmap", [0.25, 0.5]));
    assert_eq!((colours.len(), colours[0].values[0]), (1, [0., 0., 1., 1.]));
}
