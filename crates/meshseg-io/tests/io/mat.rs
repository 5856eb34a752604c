use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use meshseg_mesh::{Frame, Polygons, PoseSet};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::samples::{Folder, assert_fails, seeded};

const X: [f64; 4] = [0., 1., 0., 0.1];
const Y: [f64; 4] = [0., 0., 2., 0.];
const Z: [f64; 4] = [0., 0., 0., -3.];
/// Two triangles, column by column.
const TRIV: [f64; 6] = [1., 1., 2., 3., 3., 4.];

const TEXT: u32 = 4;
const DOUBLE: u32 = 6;
const SINGLE: u32 = 7;

#[derive(Clone, Copy)]
pub struct Encoder {
    big_endian: bool,
    compressed: bool,
}

pub const PLAIN: Encoder = Encoder { big_endian: false, compressed: false };
pub const COMPRESSED: Encoder = Encoder { big_endian: false, compressed: true };

impl Encoder {
    fn ordered<const N: usize>(self, mut little: [u8; N]) -> [u8; N] {
        if self.big_endian {
            little.reverse();
        }
        little
    }

    fn words(self, words: &[u32]) -> Vec<u8> {
        words.iter().flat_map(|word| self.ordered(word.to_le_bytes())).collect()
    }

    fn element(self, code: u32, bytes: &[u8]) -> Vec<u8> {
        let mut element = match bytes.len() as u32 {
            size @ 1..=4 => self.words(&[size << 16 | code]),
            size => self.words(&[code, size]),
        };
        element.extend(bytes);
        element.resize(element.len().next_multiple_of(8), 0);
        element
    }

    fn matrix(self, class: u32, name: &str, shape: [u32; 2], body: Vec<u8>) -> Vec<u8> {
        let flags = self.element(6, &self.words(&[class, 0]));
        let shape = self.element(5, &self.words(&shape));
        self.element(14, &[flags, shape, self.element(1, name.as_bytes()), body].concat())
    }

    /// Stores small whole numbers as bytes, as MATLAB does.
    fn array(self, class: u32, name: &str, shape: [u32; 2], values: &[f64]) -> Vec<u8> {
        let body = if values.iter().all(|&value| f64::from(value as u8) == value) {
            self.element(2, &values.iter().map(|&value| value as u8).collect::<Vec<_>>())
        } else {
            let bytes = values.iter().flat_map(|value| self.ordered(value.to_le_bytes()));
            self.element(9, &bytes.collect::<Vec<_>>())
        };
        self.matrix(class, name, shape, body)
    }

    fn structure(self, name: &str, fields: &[(&str, Vec<u8>)]) -> Vec<u8> {
        let names: String = fields.iter().map(|(name, _)| format!("{name:\0<8}")).collect();
        let mut body =
            [self.element(5, &self.words(&[8])), self.element(1, names.as_bytes())].concat();
        fields.iter().for_each(|(_, field)| body.extend(field));
        self.matrix(2, name, [1, 1], body)
    }

    fn tosca(self, name: &str, x: &[f64], triv: &[f64]) -> Vec<u8> {
        let column = |values: &[f64]| self.array(DOUBLE, "", [values.len() as u32, 1], values);
        let fields = [
            ("label", self.array(TEXT, "", [1, 2], &[104., 105.])),
            ("unset", self.element(14, &[])),
            ("X", column(x)),
            ("Y", column(&Y)),
            ("Z", column(&Z)),
            ("TRIV", self.array(DOUBLE, "", [2, triv.len() as u32 / 2], triv)),
        ];
        self.structure(name, &fields)
    }

    pub fn file(self, variables: &[Vec<u8>]) -> Vec<u8> {
        let mut bytes = format!("{:124}", "MATLAB 5.0 MAT-file").into_bytes();
        bytes.extend(self.ordered([0, 1]).into_iter().chain(self.ordered(*b"IM")));
        for variable in variables {
            if self.compressed {
                let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
                encoder.write_all(variable).unwrap();
                let stream = encoder.finish().unwrap();
                bytes.extend(self.words(&[15, stream.len() as u32]).into_iter().chain(stream));
            } else {
                bytes.extend(variable);
            }
        }
        bytes
    }

    pub fn sample(self) -> Vec<u8> {
        self.file(&[self.array(DOUBLE, "scale", [1, 1], &[0.5]), self.tosca("cat", &X, &TRIV)])
    }
}

pub fn variable() -> Vec<u8> {
    PLAIN.tosca("cat", &X, &TRIV)
}

fn points() -> Vec<[f64; 3]> {
    (0..4).map(|vertex| [X[vertex], Y[vertex], Z[vertex]]).collect()
}

fn mesh(frame: Frame) -> PoseSet {
    PoseSet::new(Polygons::from_triangles(&[[0, 1, 2], [0, 2, 3]]), vec![frame]).unwrap()
}

#[test]
fn a_struct_is_read_in_either_byte_order_compressed_or_not() {
    for big_endian in [false, true] {
        for compressed in [false, true] {
            let bytes = Encoder { big_endian, compressed }.sample();
            assert_eq!(Folder::new().read("a.MAT", bytes).unwrap(), mesh(Frame::F64(points())));
        }
    }
}

#[test]
fn a_vertex_matrix_is_read_from_a_struct_or_loose_either_way_round() {
    let rows = [
        ("VERT", PLAIN.array(DOUBLE, "", [4, 3], &[X, Y, Z].concat())),
        ("TRIV", PLAIN.array(DOUBLE, "", [2, 3], &TRIV)),
    ];
    let bytes = PLAIN.file(&[PLAIN.structure("M", &rows)]);
    assert_eq!(Folder::new().read("a.mat", bytes).unwrap(), mesh(Frame::F64(points())));

    let bytes = COMPRESSED.file(&[
        PLAIN.array(SINGLE, "VERT", [3, 4], points().as_flattened()),
        PLAIN.array(DOUBLE, "TRIV", [3, 2], &[1., 2., 3., 1., 3., 4.]),
    ]);
    let single = points().iter().map(|point| point.map(|value| value as f32)).collect();
    assert_eq!(Folder::new().read("a.mat", bytes).unwrap(), mesh(Frame::F32(single)));
}

#[test]
fn faults_name_their_place_and_cause() {
    let tosca = |x: &[f64], triv: &[f64]| PLAIN.file(&[PLAIN.tosca("cat", x, triv)]);
    let two = [PLAIN.tosca("cat", &X, &TRIV), PLAIN.tosca("dog", &X, &TRIV)];
    let mut bad_checksum = COMPRESSED.sample();
    *bad_checksum.last_mut().unwrap() ^= 1;
    let surplus = [PLAIN.tosca("cat", &X, &TRIV), vec![0; 1 << 16]].concat();
    for (bytes, phrases) in [
        (tosca(&[0., f64::NAN, 0., 0.], &TRIV), &["a.mat", "vertex 2", "NaN"][..]),
        (tosca(&X[..3], &TRIV), &["[3, 4, 4]"]),
        (tosca(&X, &[1., 0., 2., 3., 3., 4.]), &["triangle 2", "index 0", "from 1"]),
        (tosca(&X, &[1., 1., 2., 3., 5., 4.]), &["triangle 1", "index 5"]),
        (tosca(&X, &[1., 1.5, 2., 3., 3., 4.]), &["triangle 2", "1.5"]),
        (tosca(&X, &[1.; 4]), &["TRIV", "[2, 2]"]),
        (PLAIN.file(&two), &["cat and dog", "file of its own"]),
        (PLAIN.file(&[]), &["no mesh", "TRIV"]),
        (PLAIN.file(&[PLAIN.array(DOUBLE, "X", [1 << 30; 2], &X)]), &["byte 128", "promises"]),
        (COMPRESSED.file(&[PLAIN.words(&[14, u32::MAX])]), &["byte 128", "promises"]),
        (COMPRESSED.file(&[surplus]), &["expands"]),
        (bad_checksum, &["damaged"]),
        ([&[b' '; 124][..], b"\x00\x02IM"].concat(), &["7.3", "'-v7'"]),
    ] {
        assert_fails(Folder::new().read("a.mat", bytes), phrases);
    }
}

#[test]
fn a_variable_that_would_expand_past_the_limit_is_refused_unread() {
    let mut variable = PLAIN.tosca("cat", &X, &TRIV);
    variable[4..8].copy_from_slice(&(3u32 << 30).to_le_bytes());
    let mut bytes = COMPRESSED.file(&[variable]);
    // Enough bytes that the promise is not impossible.
    bytes[132..136].copy_from_slice(&(4u32 << 20).to_le_bytes());
    bytes.resize(136 + (4 << 20), 0);
    assert_fails(Folder::new().read("a.mat", bytes), &["3221225472 bytes", "limit"]);
}

#[test]
fn every_prefix_is_refused() {
    let folder = Folder::new();
    for bytes in [PLAIN.sample(), COMPRESSED.sample()] {
        for length in 0..bytes.len() {
            assert_fails(folder.read("cut.mat", &bytes[..length]), &["cut.mat"]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn changed_bytes_give_a_finite_mesh_or_an_error_that_names_the_file(
        changes in proptest::collection::vec(
            (any::<Index>(), prop_oneof![any::<u8>(), select(&[0, 1, 2, 14, 15, 0xff][..])]),
            1..4,
        ),
    ) {
        let changed = |mut bytes: Vec<u8>| {
            changes.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
            bytes
        };
        let variable = [changed(PLAIN.tosca("cat", &X, &TRIV))];
        let folder = Folder::new();
        for bytes in [PLAIN.file(&variable), COMPRESSED.file(&variable), changed(COMPRESSED.sample())] {
            match folder.read("a.mat", bytes) {
                Ok(poses) => prop_assert!(poses.frames()[0].bounds().max.is_finite()),
                Err(error) => prop_assert!(error.to_string().contains("a.mat"), "{}", error),
            }
        }
    }
}
