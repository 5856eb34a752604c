//! Objects, materials, textures and attributes.

use std::fs;

use image::{Rgb, RgbImage};
use meshseg_export::{Encoded, Export, Format};
use meshseg_io::{Channel, Layer, Loaded};
use serde_json::{Value, json};

use crate::{FORMATS, export_of, read, read_back};

const OBJ: &str = "mtllib a.mtl
o <door>\nv 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\nv 1 1 0 0 0 1\nv 0 1 0 1 1 1\nv 2 0 0 1 1 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0.25 1
usemtl wood\nf 1/1 2/2 3/3 4/4\nusemtl lost\nf 2/1 5/2 3/3
o knob\nv 0 0 1\nv 1 0 1\nv 0 1 1\nusemtl wood\nf 6 7 8\n";
const MTL: &str = "newmtl wood\nmap_Kd -s 2 3 1 oak.tga\nmap_Pr rough.png\nnewmtl lost\nmap_Kd gone.png\nnorm a.mtl\n";

fn door() -> (tempfile::TempDir, Loaded) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.obj", OBJ), ("a.mtl", MTL)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (name, colour) in [("oak.tga", [9, 8, 7]), ("rough.png", [60; 3])] {
        RgbImage::from_pixel(2, 2, Rgb(colour)).save(folder.path().join(name)).unwrap();
    }
    let door = read(&folder.path().join("a.obj"));
    (folder, door)
}

fn json_of(encoded: &Encoded) -> Value {
    serde_json::Deserializer::from_slice(&encoded.bytes[20..]).into_iter().next().unwrap().unwrap()
}

#[test]
fn objects_materials_and_textures_come_back_and_what_is_missing_is_named() {
    let (_folder, door) = door();
    for (format, name, _) in FORMATS {
        let encoded = export_of(&door).encode(format).unwrap();
        assert!(
            matches!(&encoded.warnings[..], [a, b] if a.contains("gone.png") && b.contains("a.mtl")),
            "{:?}",
            encoded.warnings
        );
        let Loaded { look, poses, .. } = read_back(&encoded, name);
        assert_eq!(look.objects, ["<door>", "knob"]);
        assert_eq!(poses.polygons().face(0).len(), if format == Format::Fbx { 4 } else { 3 });
        assert_eq!(
            Vec::from_iter(look.materials.iter().map(|own| (&own.name[..], own.maps.is_empty()))),
            [("wood", false), ("lost", true)]
        );
        let last = look.sections.last().unwrap();
        assert!(last.material(last.faces.start) == Some(0) && last.colour_sets.is_empty());
        for (channel, green) in [(Channel::Colour, 8), (Channel::Roughness, 60)] {
            let bytes =
                look.images[look.materials[0].map(channel).unwrap().image].bytes(None).unwrap();
            let picture = image::load_from_memory(&bytes)
                .or_else(|_| image::load_from_memory_with_format(&bytes, image::ImageFormat::Tga));
            assert_eq!(picture.unwrap().into_rgb8()[(1, 1)][1], green, "{name}");
        }
        assert!(
            look.materials[0].maps[0]
                .transform
                .abs_diff_eq(door.look.materials[0].maps[0].transform, 1e-9)
        );
    }
}

#[test]
fn every_attribute_comes_back_at_its_corner() {
    let (_folder, mut door) = door();
    let section = &mut door.look.sections[0];
    section.uv_sets.push(Layer::new(
        "lightmap",
        (0..7_u8).map(|corner| [f32::from(corner) / 8.0, 0.5]).collect(),
    ));
    section.tangents = Some(vec![[1., 0., 0., -1.]; 7]);
    let corners_of = |loaded: &Loaded, units: f64| {
        let mut all = Vec::new();
        for section in loaded.look.sections.iter().filter(|own| own.object == 0) {
            for (corner, &vertex) in section
                .faces
                .clone()
                .flat_map(|face| loaded.poses.polygons().face(face))
                .enumerate()
            {
                let place =
                    (loaded.poses.reference(0).point(vertex as usize) / units).as_vec3().to_array();
                let values = section.uv_sets.iter().flat_map(|own| own.values[corner]).chain(place);
                let values = values
                    .chain(section.colour_sets[0].values[corner])
                    .chain(section.tangents.as_ref().unwrap()[corner]);
                all.push(Vec::from_iter(values.map(|value| (value * 1e4).round() as i32)));
            }
        }
        std::collections::BTreeSet::from_iter(all)
    };
    for (format, name, units) in FORMATS {
        assert_eq!(
            corners_of(&read_back(&export_of(&door).encode(format).unwrap(), name), units),
            corners_of(&door, 1.0),
            "{name}"
        );
    }
}

#[test]
fn a_gltf_material_passes_through_and_an_fbx_gets_its_transform_in_the_uvs() {
    let (_folder, door) = door();
    let mut input = read_back(&export_of(&door).encode(Format::Glb).unwrap(), "out.glb");
    let mut stored: Value = serde_json::from_str(&input.look.gltf.as_ref().unwrap().0).unwrap();
    let coat = json!({"clearcoatFactor": 1.0, "clearcoatTexture": {"index": 1, "texCoord": 0}});
    stored["materials"][0]["extensions"] =
        json!({"KHR_materials_clearcoat": coat, "ACME_materials_glitter": {"flakes": [1, 2]}});
    stored["materials"][0]["extras"] = json!({"note": "kept"});
    stored["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "worn"}]}, "KHR_lights_punctual": {}});
    input.look.gltf.as_mut().unwrap().0 = stored.to_string();
    input.look.sections[0].variants = vec![(1, vec![0])];

    let encoded = export_of(&input).encode(Format::Glb).unwrap();
    let json = json_of(&encoded);
    assert!(
        ["materials", "textures", "samplers"].iter().all(|key| json[key] == stored[key]),
        "{json}"
    );
    let used = [
        "ACME_materials_glitter",
        "KHR_materials_clearcoat",
        "KHR_materials_variants",
        "KHR_texture_transform",
    ];
    assert_eq!(
        (&json["extensionsUsed"], json["extensions"].as_object().unwrap().len()),
        (&json!(used), 1)
    );
    assert_eq!(read_back(&encoded, "out.glb").look.sections[0].variants, [(1, vec![0])]);

    let look = read_back(&export_of(&input).encode(Format::Fbx).unwrap(), "out.fbx").look;
    assert!(look.sections[0].uv_sets[0].values.contains(&[2.0, 3.0]));
    assert_eq!(look.materials[0].maps[0].transform, glam::DAffine2::IDENTITY);
}

#[test]
fn a_texture_may_lie_in_a_further_folder() {
    let ((_folder, door), further) = (door(), tempfile::tempdir().unwrap());
    RgbImage::new(1, 1).save(further.path().join("gone.png")).unwrap();
    let encoded =
        Export { textures: Some(further.path()), ..export_of(&door) }.encode(Format::Glb).unwrap();
    assert!(encoded.warnings.iter().all(|warning| !warning.contains("gone.png")));
    assert!(
        json_of(&encoded)["images"].as_array().unwrap().iter().any(|image| image["name"] == "gone")
    );
}
