//! glTF under meshopt and Draco.

use optimesh::{indexcodec, vertexcodec};
use serde_json::json;

use crate::gltf::{Asset, F32};
use crate::samples::{assert_fails, shading};

const CORNERS: [[f64; 3]; 3] = [[1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
/// Those corners with the UVs (0, 0), (1, 0) and (1, 1), from Google's encoder.
const DRACO: &[u8] = include_bytes!("../files/triangle.drc");

fn packed_view(asset: &mut Asset, bytes: &[u8]) -> (usize, usize) {
    let start = asset.bytes.len();
    asset.bytes.extend(bytes);
    asset.bytes.resize(asset.bytes.len().next_multiple_of(4), 0);
    asset.json["buffers"][0]["byteLength"] = asset.bytes.len().into();
    (start, bytes.len())
}

pub fn with_meshopt() -> Asset {
    let (mut asset, mut packed) = (Asset::triangle(), vec![0; 256]);
    let points = std::mem::take(&mut asset.bytes);
    let length = vertexcodec::encode_vertex_buffer(&mut packed, &points, 3, 12);
    let points = (packed_view(&mut asset, &packed[..length]), 12, "ATTRIBUTES");
    let length = indexcodec::encode_index_buffer(&mut packed, &[0_u32, 1, 2]);
    let indices = (packed_view(&mut asset, &packed[..length]), 2, "TRIANGLES");
    let views = [points, indices].map(|((offset, length), stride, mode)| {
        let mark = json!({"buffer": 0, "byteOffset": offset, "byteLength": length, "byteStride": stride, "count": 3, "mode": mode});
        json!({"buffer": 1, "byteLength": 3 * stride, "extensions": {"EXT_meshopt_compression": mark}})
    });
    asset.push("buffers", json!({"byteLength": 36}));
    let indices = asset.push(
        "accessors",
        json!({"bufferView": 1, "count": 3, "type": "SCALAR", "componentType": 5123}),
    );
    asset.primitive()["indices"] = indices.into();
    asset
        .with("/bufferViews", json!(views))
        .with("/extensionsRequired", json!(["EXT_meshopt_compression"]))
}

pub fn with_draco() -> Asset {
    let mut asset = Asset::triangle();
    let (offset, length) = packed_view(&mut asset, DRACO);
    let kinds = [("VEC3", F32), ("VEC2", F32), ("SCALAR", 5123)];
    let mark = json!({"bufferView": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}});
    *asset.primitive() = json!({
        "attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "extensions": {"KHR_draco_mesh_compression": mark},
    });
    asset
        .with(
            "/accessors",
            json!(
                kinds.map(
                    |(kind, number)| json!({"count": 3, "type": kind, "componentType": number})
                )
            ),
        )
        .with("/bufferViews", json!([{"buffer": 0, "byteOffset": offset, "byteLength": length}]))
        .with("/extensionsRequired", json!(["KHR_draco_mesh_compression"]))
}

#[test]
fn meshopt_gives_the_plain_mesh() {
    assert_eq!(with_meshopt().load().unwrap().poses, Asset::triangle().load().unwrap().poses);
    let mark = "/bufferViews/0/extensions/EXT_meshopt_compression";
    for (key, value) in
        [("byteLength", json!(5)), ("count", json!(1 << 30)), ("filter", json!("QUATERNION"))]
    {
        assert_fails(
            with_meshopt().with(&format!("{mark}/{key}"), value).load(),
            &["buffer view 0", "meshopt"],
        );
    }
}

#[test]
fn draco_gives_each_corner_its_place_and_its_uvs() {
    let loaded = with_draco().load().unwrap();
    let (uvs, rest) = (shading(&loaded).uvs.unwrap(), loaded.poses.reference(0));
    for (&vertex, uv) in loaded.poses.polygons().corners().iter().zip(uvs) {
        let corner = CORNERS
            .iter()
            .position(|&own| rest.point(vertex as usize).abs_diff_eq(own.into(), 1e-3));
        assert_eq!(uv, [[0., 1.], [1., 1.], [1., 0.]][corner.unwrap()]);
    }
    assert_fails(
        with_draco().with("/bufferViews/0/byteLength", json!(30)).load(),
        &["Draco", "export"],
    );
}
