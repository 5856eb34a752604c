//! Binary FBX 7.4. Each object is a mesh with its own skin, and textures are embedded.

mod euler;
mod geometry;
mod materials;
mod objects;
mod record;
mod skeleton;
mod takes;

use glam::DAffine3;
use meshseg_io::Transform;

use crate::error::ExportError;
use crate::model::Model;
use crate::pictures::Pictures;
use euler::Order;
use geometry::Geometry;
use materials::Materials;
use objects::{Objects, SCENE};
use record::{Record, choice, double, integer, text, time};
use skeleton::Skeleton;
use takes::Rate;

const CREATOR: &str = concat!("meshseg ", env!("CARGO_PKG_VERSION"));

pub(crate) fn encode(model: &Model, pictures: &mut Pictures) -> Result<Vec<u8>, ExportError> {
    let (mut objects, takes) = (Objects::default(), &model.skin.takes);
    // Importers rename the later of two nodes with one name, and a bone's name matters more.
    let mut skeleton = Skeleton::add(model, &mut objects);
    let mut materials = Materials::new(model.look, pictures);
    let place = Transform { translation: model.origin, ..Transform::IDENTITY };
    for object in model.objects() {
        let node = skeleton::add_node(&mut objects, "Mesh", object.name, &place, Order::XYZ);
        objects.connect(node, SCENE);
        let geometry = Geometry::new(model, &object);
        for &material in &geometry.materials {
            let material = materials.id(material, &geometry.uv_names, &mut objects);
            objects.connect(material, node);
        }
        let shape =
            objects.add(["Geometry", "Geometry", "Mesh"], object.name, |own| geometry.fill(own));
        objects.connect(shape, node);
        skeleton.bind(&mut objects, object.name, shape, &geometry.vertices);
        skeleton.bind_pose.push((node, DAffine3::from_translation(model.origin)));
    }
    skeleton.add_bind_pose(&mut objects);
    let rate = Rate::of(takes);
    let listed = takes.iter().map(|take| takes::add(take, rate, &skeleton, &mut objects));
    let listed =
        Record::new("Takes").field("Current", "").with(listed.collect::<Result<Vec<_>, _>>()?);
    let end = takes.first().map_or(0, |take| rate.end(take));
    record::encode(
        header()
            .into_iter()
            .chain(settings(rate, end))
            .chain(objects.into_records())
            .chain([listed]),
    )
}

fn header() -> [Record; 4] {
    let stamp = [
        ("Version", 1000),
        ("Year", 1970),
        ("Month", 1),
        ("Day", 1),
        ("Hour", 10),
        ("Minute", 0),
        ("Second", 0),
        ("Millisecond", 0),
    ];
    let stamp = stamp
        .into_iter()
        .fold(Record::new("CreationTimeStamp"), |all, (name, value)| all.field(name, value));
    let extension =
        Record::new("FBXHeaderExtension").field("FBXHeaderVersion", 1003).field("FBXVersion", 7400);
    [
        extension.field("EncryptionType", 0).with([stamp]).field("Creator", CREATOR),
        Record::new("FileId").value(record::FILE_ID.to_vec()),
        Record::new("CreationTime").value(record::CREATION_TIME),
        Record::new("Creator").value(CREATOR),
    ]
}

/// Centimetres with Y up are Maya's, and Unreal then puts no scale on the root.
fn settings(rate: Rate, end: i64) -> [Record; 3] {
    let axes = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)];
    let axes = axes
        .into_iter()
        .flat_map(|(name, axis)| [integer(name, axis), integer(&format!("{name}Sign"), 1)]);
    let others = [
        double("UnitScaleFactor", 1.0),
        double("OriginalUnitScaleFactor", 1.0),
        choice("TimeMode", rate.mode),
        time("TimeSpanStart", 0),
        time("TimeSpanStop", end),
        double("CustomFrameRate", rate.fps),
    ];
    let document = Record::new("Document").value(1_i64).value("Scene").value("Scene");
    let document = document.properties([text("ActiveAnimStackName", "")]).field("RootNode", SCENE);
    [
        Record::new("GlobalSettings").field("Version", 1000).properties(axes.chain(others)),
        Record::new("Documents").field("Count", 1).with([document]),
        Record::new("References"),
    ]
}
