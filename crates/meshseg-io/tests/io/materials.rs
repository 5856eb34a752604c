//! Materials, their images, and morph targets as poses.

use meshseg_io::{Channel, Image, Input, Loaded, Wrap, load};
use serde_json::json;

use crate::gltf::{Asset, F32, U8};
use crate::samples::{Folder, assert_fails};

pub const OBJ: &str = "mtllib my stuff.mtl
v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nv 0 0 1 0.5 0.5 0.5
g front\nusemtl Red glass\nf 1 2 3\ng side\nusemtl wood\nf 1 4 2\nusemtl unknown\nf 1 3 4\n";
pub const LIBRARY: &str = "# two materials
newmtl wood\nKd 0 0 0\nNs 250\nmap_Kd -s 2 4 1 -clamp on C:\\art\\maps\\old oak.png\nmap_Bump -bm 0.5 n.png
newmtl Red glass\n  Kd 1 0.25 0\n  d 0.5\n";

pub fn with_image() -> Asset {
    let mut asset = Asset::triangle();
    let view = asset.view(U8, &[1., 2., 3.]);
    asset
        .with("/images", json!([{"bufferView": view}, {"uri": "a%20b.png"}]))
        .with("/textures", json!([{"source": 0}, {"source": 1}]))
}

pub fn textured() -> Asset {
    let pbr = json!({"baseColorTexture": {"index": 0, "texCoord": 1}, "metallicRoughnessTexture": {"index": 1}});
    let mut asset =
        with_image().with("/materials", json!([{"name": "m", "pbrMetallicRoughness": pbr}]));
    asset.attribute("TEXCOORD_0", "VEC2", F32, &[0.; 6]);
    asset.attribute("TEXCOORD_1", "VEC2", F32, &[0.25; 6]);
    asset.attribute("COLOR_0", "VEC3", F32, &[0.5; 9]);
    asset.attribute("TANGENT", "VEC4", F32, &[1., 0., 0., 1.].repeat(3));
    asset.primitive()["material"] = 0.into();
    asset
}

fn with_library(library: impl AsRef<[u8]>) -> (Folder, Loaded) {
    let folder = Folder::new();
    folder.put("asset/a.obj", OBJ);
    folder.put("asset/my stuff.mtl", library);
    let loaded = folder.load(&["asset/a.obj"]).unwrap();
    (folder, loaded)
}

#[test]
fn an_obj_has_its_library_and_its_colours_however_that_is_saved() {
    let look = with_library(LIBRARY).1.look;
    let [glass, wood, unknown] = &look.materials[..] else { panic!("{:?}", look.materials) };
    assert_eq!(
        (&glass.name[..], glass.colour, &unknown.name[..]),
        ("Red glass", [1., 0.25, 0., 0.5], "unknown")
    );
    assert_eq!(
        (wood.colour, wood.roughness, wood.maps[1].channel),
        ([1.; 4], 0.5, Channel::Normal)
    );
    assert_eq!(
        (wood.maps[0].transform.matrix2.to_cols_array(), wood.maps[0].wraps),
        ([2., 0., 0., 4.], [Wrap::Clamp; 2])
    );
    let [section] = &look.sections[..] else { panic!("groups that share vertices are one object") };
    assert_eq!(section.materials, [0, 1, 2].map(Some));
    assert!((section.colour_sets[0].values[4][0] - 0.214).abs() < 1e-3);

    let wide =
        Vec::from_iter(format!("\u{feff}{LIBRARY}").encode_utf16().flat_map(u16::to_le_bytes));
    let texts = ["\r\n", "\r", " \t\n\n"]
        .map(|end| format!("\u{feff}{}", LIBRARY.replace('\n', end)).into_bytes());
    for text in texts.into_iter().chain([wide, LIBRARY.trim_end().into()]) {
        assert_eq!(with_library(text).1.look.materials, look.materials);
    }
}

#[test]
fn an_image_comes_only_from_the_assets_folder_or_the_given_one() {
    let (folder, loaded) =
        with_library("newmtl wood\nmap_Kd C:\\art\\maps\\old oak.png\nnorm ../secret.png\n");
    let [oak, secret]: &[Image; 2] = loaded.look.images[..].try_into().unwrap();
    let given = folder.path("given");
    folder.put("secret.png", "secret");
    folder.put("given/old oak.png", "given");
    assert_eq!((oak.bytes(None), oak.bytes(Some(&given)).unwrap()), (None, b"given".into()));
    folder.put("asset/maps/old oak.png", "own");
    assert_eq!(oak.bytes(Some(&given)).unwrap(), b"own");
    assert_eq!(secret.bytes(Some(&given)), None);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path("secret.png"), folder.path("asset/secret.png"))
            .unwrap();
        assert_eq!(secret.bytes(Some(&given)), None);
    }
}

#[test]
fn a_gltf_keeps_every_set_and_a_mirror_flips_its_tangents() {
    let look = textured().with("/nodes/0/scale", json!([-1, 1, 1])).load().unwrap().look;
    let (section, material) = (&look.sections[0], &look.materials[0]);
    assert_eq!(
        (section.uv_sets[1].values[0], section.colour_sets[0].values[0]),
        ([0.25, 0.75], [0.5, 0.5, 0.5, 1.])
    );
    assert_eq!(section.tangents, Some(vec![[-1., 0., 0., -1.]; 3]));
    assert_eq!(
        (material.maps[0].uv_set, material.map(Channel::Metallic).unwrap().component),
        (1, Some(2))
    );
    assert_eq!(
        (look.images[0].bytes(None).unwrap(), &look.images[1].name[..]),
        (vec![1, 2, 3], "a b.png")
    );
}

#[test]
fn morph_targets_are_the_poses_of_a_lone_file_with_no_animation() {
    let mut asset = Asset::triangle();
    let targets = [asset.sparse(0., [1., 0., 0.]), asset.sparse(1., [0., 2., 0.])];
    asset.primitive()["targets"] = json!(targets.map(|own| json!({"POSITION": own})));
    let asset = asset
        .with("/meshes/0/extras", json!({"targetNames": ["smile"]}))
        .with("/meshes/0/weights", json!([1, 1]));
    let folder = Folder::new();
    let _ = ["a.glb", "b.glb"].map(|name| folder.put(name, asset.glb()));

    let loaded = folder.load(&["a.glb"]).unwrap();
    assert_eq!(loaded.frame_names, ["a.glb (unanimated)", "a.glb (smile)", "a.glb (#1)"]);
    assert_eq!(loaded.clips[0].name.as_deref(), Some("smile"));
    let moved = loaded.poses.frames().iter().map(|frame| [frame.point(0).x, frame.point(1).y]);
    assert_eq!(Vec::from_iter(moved), [[1., 1.], [2., 1.], [1., 3.]]);
    assert_eq!(folder.load(&["a.glb", "b.glb"]).unwrap().frame_names, ["a.glb", "b.glb"]);

    let mut input: Input = folder.input(&["a.glb"]);
    input.selection.clips = vec!["frown".into()];
    assert_fails(load(&input), &["frown", "smile"]);
}
