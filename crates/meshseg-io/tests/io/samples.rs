//! Small meshes, and encoders that share no code with the readers.

use std::fmt::Write as _;
use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use meshseg_io::{Input, Loaded, ReadError, load};
use meshseg_mesh::{Frame, Polygons, PoseSet};
use zip::CompressionMethod;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Truncating a file makes ext4 flush it to the disk, which is slow.
        _ = fs::remove_file(&path);
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn input(&self, names: &[&str]) -> Input {
        Input {
            subjects: vec![names.iter().map(|name| self.path(name)).collect()],
            ..Input::default()
        }
    }

    pub fn load(&self, names: &[&str]) -> Result<Loaded, ReadError> {
        load(&self.input(names))
    }

    pub fn read(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PoseSet, ReadError> {
        self.put(name, bytes);
        Ok(load(&Input { trust_input: true, ..self.input(&[name]) })?.poses)
    }
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, impl ToString>, phrases: &[&str]) {
    let Err(error) = result else { panic!("no error with {phrases:?}") };
    let message = error.to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{phrases:?} not in: {message}");
}

/// A square pyramid, whose apex is at `height`.
pub fn pyramid_points(height: f64) -> Vec<[f64; 3]> {
    vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [0.5, -0.25, height]]
}

pub fn pyramid_polygons() -> Polygons {
    [&[3, 2, 1, 0][..], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]].into_iter().collect()
}

pub fn pyramid(height: f64) -> PoseSet {
    PoseSet::new(pyramid_polygons(), vec![Frame::F64(pyramid_points(height))]).unwrap()
}

/// The height of the apex in each frame, which tells the frames apart.
pub fn heights(poses: &PoseSet) -> Vec<f64> {
    poses.frames().iter().map(|frame| frame.point(4).z).collect()
}

pub fn obj(poses: &PoseSet) -> String {
    let mut bytes = Vec::new();
    meshseg_io::write_obj(&mut bytes, &poses.frames()[0], poses.polygons()).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn rows(poses: &PoseSet) -> String {
    let mut text = String::new();
    for point in poses.frames()[0].points() {
        writeln!(text, "{:?} {:?} {:?}", point.x, point.y, point.z).unwrap();
    }
    for corners in poses.polygons().iter() {
        let indices: String = corners.iter().map(|vertex| format!(" {vertex}")).collect();
        writeln!(text, "{}{indices}", corners.len()).unwrap();
    }
    text
}

pub fn off(poses: &PoseSet) -> String {
    format!("OFF\n{} {} 0\n{}", poses.vertex_count(), poses.face_count(), rows(poses))
}

fn ply_header(poses: &PoseSet, encoding: &str) -> String {
    format!(
        "ply\nformat {encoding} 1.0\nelement vertex {}\nproperty double x\nproperty double y\n\
         property double z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
        poses.vertex_count(),
        poses.face_count()
    )
}

pub fn ascii_ply(poses: &PoseSet) -> String {
    ply_header(poses, "ascii") + &rows(poses)
}

pub fn binary_ply(poses: &PoseSet, big_endian: bool) -> Vec<u8> {
    let encoding = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let mut bytes = ply_header(poses, encoding).into_bytes();
    for value in poses.frames()[0].points().flat_map(|point| point.to_array()) {
        bytes.extend(if big_endian { value.to_be_bytes() } else { value.to_le_bytes() });
    }
    for corners in poses.polygons().iter() {
        bytes.push(corners.len() as u8);
        for vertex in corners {
            bytes.extend(if big_endian { vertex.to_be_bytes() } else { vertex.to_le_bytes() });
        }
    }
    bytes
}

/// The first frame in every format that holds one.
pub fn single_mesh_files(poses: &PoseSet) -> [(&'static str, Vec<u8>); 5] {
    [
        ("mesh.obj", obj(poses).into()),
        ("mesh.off", off(poses).into()),
        ("ascii.ply", ascii_ply(poses).into()),
        ("little.ply", binary_ply(poses, false)),
        ("big.ply", binary_ply(poses, true)),
    ]
}

pub fn pose_set_npz(poses: &PoseSet) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    meshseg_io::write_pose_set(&mut out, poses).unwrap();
    out.into_inner()
}

/// An array of type `descr`, with `values` in the order that they are stored in.
pub fn npy(descr: &str, fortran_order: bool, shape: &[usize], values: &[f64]) -> Vec<u8> {
    let order = if fortran_order { "True" } else { "False" };
    let sides: String = shape.iter().map(|side| format!("{side}, ")).collect();
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({sides}), }}\n");
    let mut bytes =
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()]
            .concat();
    for &value in values {
        let mut value = match &descr[1..] {
            "f2" => half::f16::from_f64(value).to_le_bytes().to_vec(),
            "f4" => (value as f32).to_le_bytes().to_vec(),
            "f8" => value.to_le_bytes().to_vec(),
            integer => (value as i64).to_le_bytes()[..integer[1..].parse().unwrap()].to_vec(),
        };
        if descr.starts_with('>') {
            value.reverse();
        }
        bytes.extend(value);
    }
    bytes
}

pub fn deflated_npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for (name, bytes) in arrays {
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// A cache whose samples lie `step` frames apart.
pub fn pc2(frames: &[Vec<[f64; 3]>], step: f32) -> Vec<u8> {
    let (vertices, count) = (frames[0].len() as u32, frames.len() as u32);
    let header = [1, vertices, 40f32.to_bits(), step.to_bits(), count];
    let values = frames.iter().flatten().flatten().map(|&value| (value as f32).to_bits());
    let words = header.into_iter().chain(values).flat_map(u32::to_le_bytes);
    b"POINTCACHE2\0".iter().copied().chain(words).collect()
}

pub fn mdd(frames: &[Vec<[f64; 3]>], times: &[f64]) -> Vec<u8> {
    let header = [frames.len() as u32, frames[0].len() as u32];
    let values = times.iter().chain(frames.iter().flatten().flatten());
    let values = values.map(|&value| (value as f32).to_bits());
    header.into_iter().chain(values).flat_map(u32::to_be_bytes).collect()
}

pub fn frames_npy(frames: &[Vec<[f64; 3]>]) -> Vec<u8> {
    npy("<f8", false, &[frames.len(), frames[0].len(), 3], frames.concat().as_flattened())
}

/// The first UV set and the normals of a look's first section.
#[derive(Debug, PartialEq)]
pub struct Shading {
    pub uvs: Option<Vec<[f32; 2]>>,
    pub normals: Option<Vec<[f32; 3]>>,
}

pub fn shading(loaded: &Loaded) -> Shading {
    let section = loaded.look.sections.first().cloned().unwrap_or_default();
    Shading {
        uvs: section.uv_sets.into_iter().next().map(|own| own.values),
        normals: section.normals,
    }
}
