//! FBX in text that is written here, against values worked out by hand.

use glam::DVec3;
use meshseg_io::{Input, Loaded, ReadError, Selection, load};
use meshseg_mesh::UpAxis;

use crate::samples::{Folder, assert_fails};

/// What `meshseg rig --bones 1 --frames :2` makes of `text(true)`.
pub const BINARY: &[u8] = include_bytes!("../files/quad.fbx");

/// A quad in inches with Z up, at ten frames a second. A joint at (1, 0, 0) carries its right side,
/// and was left turned by 45°. In the take it turns by 90° in the 0.2 s after 1 s.
pub fn text(has_take: bool) -> String {
    let take = r#"
  AnimationStack: 20, "AnimStack::wave", "" { Properties70: { P: "LocalStart", "KTime", "Time", "",46186158000
    P: "LocalStop", "KTime", "Time", "",55423389600 } }
  AnimationLayer: 21, "AnimLayer::base", "" { }
  AnimationCurveNode: 22, "AnimCurveNode::R", "" { Properties70: { P: "d|Z", "Number", "", "A",0 } }
  AnimationCurve: 23, "AnimCurve::", "" { KeyTime: *2 { a: 46186158000,55423389600 } KeyValueFloat: *2 { a: 0,90 }
    KeyAttrFlags: *1 { a: 4 } KeyAttrDataFloat: *4 { a: 0,0,0,0 } KeyAttrRefCount: *1 { a: 2 } }"#;
    let drives = "C: \"OO\",21,20\nC: \"OO\",22,21\nC: \"OP\",22,3, \"Lcl Rotation\"\nC: \"OP\",23,22, \"d|Z\"";
    let (take, drives) = if has_take { (take, drives) } else { ("", "") };
    let links = [
        (1, 0),
        (2, 1),
        (3, 0),
        (4, 2),
        (5, 4),
        (3, 5),
        (6, 1),
        (7, 2),
        (8, 7),
        (9, 8),
        (10, 0),
        (2, 10),
    ];
    let links =
        String::from_iter(links.map(|(child, parent)| format!("C: \"OO\",{child},{parent}\n")));
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{
  P: "UpAxis", "int", "Integer", "",2
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "CoordAxis", "int", "Integer", "",0
  P: "UnitScaleFactor", "double", "Number", "",2.54
  P: "TimeMode", "enum", "", "",14
  P: "CustomFrameRate", "double", "Number", "",10 }} }}
Objects: {{
  Model: 1, "Model::Tür", "Mesh" {{ }}
  Model: 10, "Model::spare", "Mesh" {{ Properties70: {{ P: "Visibility", "Visibility", "", "A",0 }} }}
  Geometry: 2, "Geometry::", "Mesh" {{ Vertices: *12 {{ a: 0,0,0,2,0,0,2,1,0,0,1,0 }} PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
    LayerElementUV: 0 {{ Name: "map1" MappingInformationType: "ByPolygonVertex" ReferenceInformationType: "Direct"
      UV: *8 {{ a: 0,0,1,0,1,1,0,1 }} }} }}
  Model: 3, "Model::hinge", "LimbNode" {{ Properties70: {{ P: "Lcl Translation", "Lcl Translation", "", "A",1,0,0
    P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,45 }} }}
  Deformer: 4, "Deformer::", "Skin" {{ }}
  Deformer: 5, "SubDeformer::", "Cluster" {{ Indexes: *2 {{ a: 1,2 }} Weights: *2 {{ a: 1,1 }}
    Transform: *16 {{ a: 1,0,0,0,0,1,0,0,0,0,1,0,-1,0,0,1 }} TransformLink: *16 {{ a: 1,0,0,0,0,1,0,0,0,0,1,0,1,0,0,1 }} }}
  Material: 6, "Material::paint", "" {{ ShadingModel: "phong" Properties70: {{ P: "DiffuseColor", "Color", "", "A",1,0.5,0 }} }}
  Deformer: 7, "Deformer::shapes", "BlendShape" {{ }}
  Deformer: 8, "SubDeformer::shapes.lift", "BlendShapeChannel" {{ DeformPercent: 0 FullWeights: *1 {{ a: 100 }} }}
  Geometry: 9, "Geometry::lift", "Shape" {{ Indexes: *1 {{ a: 0 }} Vertices: *3 {{ a: 0,0,3 }} }}{take}
}}
Connections: {{
{links}{drives}
}}
"#
    )
}

fn read(bytes: impl AsRef<[u8]>, selection: Selection) -> Result<Loaded, ReadError> {
    let folder = Folder::new();
    folder.put("a.fbx", bytes);
    load(&Input { selection, ..folder.input(&["a.fbx"]) })
}

#[track_caller]
fn assert_track(loaded: &Loaded, vertex: usize, expected: &[[f64; 3]]) {
    let track = Vec::from_iter(loaded.poses.frames().iter().map(|frame| frame.point(vertex)));
    let is_near =
        track.iter().zip(expected).all(|(own, &other)| own.abs_diff_eq(other.into(), 1e-5));
    assert!(is_near && track.len() == expected.len(), "{track:?}");
}

#[test]
fn the_bind_pose_goes_in_front_of_each_frame_of_a_take() {
    let (loaded, half) = (read(text(true), Selection::default()).unwrap(), 0.5_f64.sqrt());
    assert_track(&loaded, 1, &[[2., 0., 0.], [2., 0., 0.], [1. + half, half, 0.], [1., 1., 0.]]);
    assert_eq!(
        (loaded.clips[0].name.as_deref(), loaded.clips[0].times.as_ref().unwrap()[1]),
        (Some("wave"), 0.1)
    );
    assert_eq!(
        (loaded.poses.polygons().face(0), &loaded.objects[..]),
        (&[0, 1, 2, 3][..], &["Tür".to_owned()][..])
    );
    assert!(loaded.warnings[0].contains("hidden") && loaded.warnings[0].contains("spare"));

    let look = loaded.look;
    assert!(
        (look.space.metres.unwrap() - 0.0254).abs() < 1e-15 && look.space.up() == Some(UpAxis::Z)
    );
    assert_eq!(look.space.upright.unwrap() * DVec3::NEG_Y, DVec3::Z);
    assert_eq!(
        (&look.sections[0].uv_sets[0].name[..], look.materials[0].colour),
        ("map1", [1., 0.5, 0., 1.])
    );
}

#[test]
fn objects_takes_and_the_rate_can_be_chosen() {
    let named = |name: &str| vec![name.to_owned()];
    let loaded = read(
        text(true),
        Selection { objects: named("sp*"), clips: named("wave"), fps: Some(20.0) },
    )
    .unwrap();
    assert_eq!((loaded.objects, loaded.poses.frames().len()), (named("spare"), 6));
    assert_fails(
        read(text(true), Selection { clips: named("run"), ..Default::default() }),
        &["a.fbx", "run", "wave"],
    );
    assert_fails(
        read(text(true), Selection { fps: Some(1e9), ..Default::default() }),
        &["wave", "--fps"],
    );
}

#[test]
fn blend_shapes_are_the_poses_of_a_file_with_no_take() {
    let loaded = read(text(false), Selection::default()).unwrap();
    assert_eq!(loaded.frame_names[1], "a.fbx (lift)");
    assert_track(&loaded, 0, &[[0., 0., 0.], [0., 0., 3.]]);
}

#[test]
fn text_reads_the_same_however_it_is_saved() {
    let (clean, text) = (read(text(true), Selection::default()).unwrap(), text(true));
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let others = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.trim_end().into(),
    ];
    for bytes in others.map(String::into_bytes).into_iter().chain([wide]) {
        let loaded = read(bytes, Selection::default()).unwrap();
        assert_eq!((&loaded.poses, &loaded.objects), (&clean.poses, &clean.objects));
    }
}

#[test]
fn a_file_that_is_cut_or_wrong_is_refused() {
    let text = text(true);
    for whole in [text.as_bytes(), BINARY] {
        let clean = read(whole, Selection::default()).unwrap();
        for length in (0..whole.len()).step_by(7) {
            match read(&whole[..length], Selection::default()) {
                Ok(cut) => assert!(
                    cut.poses == clean.poses && cut.look.sections == clean.look.sections,
                    "{length}"
                ),
                fault => assert_fails(fault, &["a.fbx"]),
            }
        }
    }
    assert_fails(
        read(text.replace("0,1,2,-4", "0,1,9,-4"), Selection::default()),
        &["a.fbx", "again"],
    );
    assert_fails(read("v 0 0 0\n", Selection::default()), &["a.fbx", "FBX"]);
}
