//! Files are written, and read back by meshseg-io.

mod looks;
mod skins;

use std::path::Path;

use glam::DAffine3;
use meshseg_export::{Encoded, Export, Format};
use meshseg_io::{Input, Joint, Loaded, Skin, Space, Transform, load};

const FORMATS: [(Format, &str, f64); 2] =
    [(Format::Glb, "out.glb", 1.0), (Format::Fbx, "out.fbx", 100.0)];

fn read(file: &Path) -> Loaded {
    load(&Input::from_paths([file])).unwrap()
}

fn read_back(encoded: &Encoded, name: &str) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), &encoded.bytes).unwrap();
    read(&folder.path().join(name))
}

/// What was read, on one joint that never moves.
fn export_of(input: &Loaded) -> Export<'_> {
    let inverse_bind = Some(DAffine3::IDENTITY);
    let joints =
        vec![Joint { name: "root".into(), parent: None, rest: Transform::IDENTITY, inverse_bind }];
    let weights = vec![([0; 8], [1., 0., 0., 0., 0., 0., 0., 0.]); input.poses.vertex_count()];
    Export {
        rest: input.poses.reference(0),
        polygons: input.poses.polygons(),
        look: &input.look,
        welds: None,
        skin: Skin { joints, weights, takes: Vec::new() },
        space: Space::default(),
        textures: None,
    }
}
