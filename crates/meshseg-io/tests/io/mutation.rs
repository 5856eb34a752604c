//! Damages a sample of every format, and expects a sound result or an error that names the file.
//!
//! Contents are changed before they are compressed or summed, so that changes reach the parsers.
//! For a long run, set `MESHSEG_FUZZ_ROUNDS`.

use std::ops::Range;

use meshseg_io::{Fault, Input, Look, ReadError, check_suspects, load, read_labels};
use meshseg_mesh::Polygons;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::samples::*;
use crate::{alembic, compression, fbx, gltf, limits, mat, materials, objects};

const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "-1",
    "255",
    "65536",
    "2147483647",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "1e308",
    "nan",
];
const WORDS: [u32; 6] = [0, 1, 1 << 28, i32::MAX as u32, 1 << 31, u32::MAX];

/// Puts contents in the folder, and returns the name of the file to open.
type Pack = fn(&Folder, &[u8]) -> &'static str;

macro_rules! saved_as {
    ($name:literal) => {
        saved_as!($name, Vec::from)
    };
    ($name:literal, $wrap:expr) => {
        |folder, bytes| {
            folder.put($name, $wrap(bytes));
            $name
        }
    };
}

fn beside_points(name: &str, array: &[u8]) -> Vec<u8> {
    let points = frames_npy(&[1., 2.].map(pyramid_points));
    deflated_npz(&[("vertices", points), (name, array.into())])
}

fn seeds() -> Vec<(Vec<u8>, Pack)> {
    let (poses, frames) = (pyramid(2.0), [1., 2.].map(pyramid_points));
    let scene = objects::SCENE.replace("nan", "8").replace("f 1 2\n", "f 1 2 \\\n3\n");
    let asset = gltf::with_everything();
    let faces = npy(">i2", true, &[2, 4], &[0., 1., 1., 2., 2., 3., 4., -1.]);
    let pair = || npy("<i8", false, &[2], &[0., 1.]);
    vec![
        (scene.clone().into(), saved_as!("a.obj")),
        (scene.into(), saved_as!("picked.obj")),
        (off(&poses).into(), saved_as!("a.off")),
        (binary_ply(&poses, false), saved_as!("a.ply")),
        (objects::shaded_ply(false, ["s", "t"], "texcoord"), saved_as!("a.ply")),
        (objects::shaded_ply(true, ["s", "t"], "texcoord"), saved_as!("a.ply")),
        (pc2(&frames, 1.0), saved_as!("a.pc2")),
        (mdd(&frames, &[0., 1.]), saved_as!("a.mdd")),
        (npy(">f4", true, &[2, 2, 3], &[1.; 12]), saved_as!("a.npy")),
        (pose_set_npz(&poses), saved_as!("a.npz")),
        (beside_points("faces", &faces), saved_as!("a.npz")),
        (faces, saved_as!("a.npz", |array| beside_points("faces", array))),
        (pair(), saved_as!("a.npz", |array| beside_points("subject", array))),
        (pair(), saved_as!("a.npz", |array| beside_points("reference_frames", array))),
        (pair(), saved_as!("labels.npy")),
        (b"# parts\n3\n-1\n2.000e+00\n".into(), saved_as!("labels.seg")),
        (mat::PLAIN.sample(), saved_as!("a.mat")),
        (mat::COMPRESSED.sample(), saved_as!("a.mat")),
        (
            mat::variable(),
            saved_as!("a.mat", |variable| mat::COMPRESSED.file(&[Vec::from(variable)])),
        ),
        (alembic::rich_archive(), saved_as!("a.abc")),
        (fbx::text(true).into(), saved_as!("a.fbx")),
        (fbx::BINARY.into(), saved_as!("a.fbx")),
        (compression::with_meshopt().glb(), saved_as!("a.glb")),
        (compression::with_draco().glb(), saved_as!("a.glb")),
        (materials::textured().glb(), saved_as!("a.glb")),
        (materials::LIBRARY.into(), |folder, bytes| {
            folder.put("my stuff.mtl", bytes);
            folder.put("b.obj", materials::OBJ);
            "b.obj"
        }),
        (asset.glb(), saved_as!("a.glb")),
        (asset.glb(), saved_as!("bones.glb")),
        (fbx::text(true).into(), saved_as!("bones.fbx")),
        (asset.gltf("a.bin").into(), saved_as!("a.gltf")),
    ]
}

fn assert_fits(look: &Look, polygons: &Polygons) {
    let faces = look.sections.iter().flat_map(|section| section.faces.clone());
    assert!(look.sections.is_empty() || faces.eq(0..polygons.len()));
    for section in &look.sections {
        let corners: usize = section.faces.clone().map(|face| polygons.face(face).len()).sum();
        let layers = section.uv_sets.iter().map(|own| own.values.len());
        let layers = layers.chain(section.colour_sets.iter().map(|own| own.values.len()));
        let mut counts = layers
            .chain(section.normals.iter().map(Vec::len))
            .chain(section.tangents.iter().map(Vec::len));
        assert!(counts.all(|count| count == corners) && section.object < look.objects.len());
        assert!(
            section.materials.iter().flatten().all(|&own| (own as usize) < look.materials.len())
        );
    }
    assert!(
        look.materials.iter().flat_map(|own| &own.maps).all(|map| map.image < look.images.len())
    );
}

/// Whether it was read.
fn try_to_read(folder: &Folder, pack: Pack, bytes: &[u8]) -> bool {
    let name = pack(folder, bytes);
    let mut input = Input { trust_input: true, ..folder.input(&[name]) };
    input.selection.objects.extend(name.starts_with("picked").then(|| "Figure".into()));
    let outcome = if name.starts_with("labels") {
        read_labels(&folder.path(name)).map(drop)
    } else if let Some(extension) = name.strip_prefix("bones") {
        let sound = folder.input(&[&format!("sound{extension}")]);
        load(&Input { trust_input: true, skeleton: Some(folder.path(name)), ..sound }).map(drop)
    } else {
        load(&input).map(|loaded| {
            assert_fits(&loaded.look, loaded.poses.polygons());
            let in_clips: usize = loaded.clips.iter().map(|clip| clip.frames.len()).sum();
            assert!(loaded.poses.frames().len() - in_clips <= 1);
            let suspicion = check_suspects(&loaded).err().map(|error| error.to_string());
            assert!(suspicion.is_none_or(|message| message.contains(name)));
        })
    };
    if let Err(error) = &outcome {
        let panicked = matches!(error, ReadError::Malformed { fault: Fault::ReaderFailed, .. });
        assert!(!panicked && error.to_string().contains(name), "{error}: {}", bytes.escape_ascii());
    }
    outcome.is_ok()
}

/// Where the runs of bytes of one `kind` lie.
fn runs(bytes: &[u8], kind: fn(&u8) -> bool) -> Vec<Range<usize>> {
    let mut start = 0;
    let ranges = bytes.chunk_by(|a, b| kind(a) == kind(b)).map(|run| {
        start += run.len();
        start - run.len()..start
    });
    ranges.filter(|run| kind(&bytes[run.start])).collect()
}

fn numbers_in(bytes: &[u8]) -> Vec<Range<usize>> {
    runs(bytes, |byte| byte.is_ascii_digit() || b"-.".contains(byte))
}

fn replaced(bytes: &[u8], range: Range<usize>, new: &[u8]) -> Vec<u8> {
    [&bytes[..range.start], new, &bytes[range.end.min(bytes.len())..]].concat()
}

fn for_each_seed(damage: impl Fn(&[u8], &dyn Fn(&[u8]))) {
    let folder = Folder::new();
    folder.put("a.bin", gltf::with_everything().bytes);
    folder.put("sound.glb", gltf::with_everything().glb());
    folder.put("sound.fbx", fbx::text(true));
    for (bytes, pack) in seeds() {
        assert!(try_to_read(&folder, pack, &bytes), "{}", pack(&folder, &bytes));
        damage(&bytes, &|changed| _ = try_to_read(&folder, pack, changed));
    }
}

#[test]
fn any_prefix_and_extreme_values_in_any_field() {
    if !limits::is_capped() {
        return;
    }
    for_each_seed(|bytes, read| {
        (0..bytes.len()).for_each(|length| read(&bytes[..length]));
        for place in numbers_in(bytes) {
            NUMBERS.iter().for_each(|new| read(&replaced(bytes, place.clone(), new.as_bytes())));
        }
        let texts = runs(bytes, |&byte| byte == b'\n' || (b' '..=b'~').contains(&byte));
        let is_text = |at: &usize| texts.iter().any(|text| text.len() > 16 && text.contains(at));
        for at in (0..bytes.len()).filter(|at| !is_text(at)) {
            let extremes = [&[0; 4][..], &[0x7f, 0xff, 0xff, 0x7f], &[0xff; 8]];
            extremes.iter().for_each(|new| read(&replaced(bytes, at..at + new.len(), new)));
        }
    });
}

fn mutated(bytes: &[u8], random: &mut TestRng) -> Vec<u8> {
    let mut below = |count: usize| random.next_u32() as usize % count.max(1);
    let (at, other) = (below(bytes.len()), below(bytes.len()));
    let piece = &bytes[other..(other + below(48)).min(bytes.len())];
    let (word, numbers) =
        (WORDS[below(WORDS.len())].wrapping_sub(below(2) as u32), numbers_in(bytes));
    match (below(8), numbers.get(below(numbers.len())).cloned()) {
        (0, Some(place)) => replaced(bytes, place, NUMBERS[below(NUMBERS.len())].as_bytes()),
        (1, Some(place)) => replaced(bytes, place, below(10).to_string().as_bytes()),
        (2, _) => replaced(bytes, at..at + 4, &word.to_le_bytes()),
        (3, _) => replaced(bytes, at..at + 4, &word.to_be_bytes()),
        (4, _) => replaced(bytes, at..at + piece.len(), piece),
        (5, _) => replaced(bytes, at..at + below(8), piece),
        (6, _) => replaced(bytes, at..at + 1, &[below(20) as u8]),
        _ => replaced(bytes, at..at + 1, &[below(256) as u8]),
    }
}

#[test]
fn several_random_changes_at_once() {
    if !limits::is_capped() {
        return;
    }
    let rounds = std::env::var("MESHSEG_FUZZ_ROUNDS").map_or(300, |text| text.parse().unwrap());
    for_each_seed(|bytes, read| {
        let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        for round in 0..rounds {
            read(&(0..=round % 4).fold(bytes.to_vec(), |bytes, _| mutated(&bytes, &mut random)));
        }
    });
}
