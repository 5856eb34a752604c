use std::path::{Path, PathBuf};
use std::{fmt, io};

use meshseg_mesh::{MatchError, MeshError};

use crate::memory::NotEnoughMemory;

const FORMATS: &str = ".ply, .obj, .off, .mat, .npz, .npy, .pc2, .mdd, .gltf, .glb, .fbx or .abc";

/// Why the input could not be read. Each message names the file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ReadError {
    #[error("no input was given; name mesh files, a folder of them, or a file with all frames")]
    NoInput,
    #[error("cannot read {path}: {error}; check the path and its permissions")]
    Io { path: PathBuf, error: io::Error },
    #[error("{path} holds no {FORMATS} files; name the folder that the poses are in")]
    EmptyFolder { path: PathBuf },
    #[error("no {FORMATS} file matches {pattern}; check the pattern")]
    NoMatch { pattern: PathBuf },
    #[error("{path} is not a {FORMATS} file; export the poses in one of these formats")]
    UnknownFormat { path: PathBuf },
    #[error("{path}: {reason}")]
    RefusedFormat { path: PathBuf, reason: &'static str },
    #[error("{path}{place}: {fault}")]
    Malformed { path: PathBuf, place: Place, fault: Fault },
    #[error("{error} (this file's frame 0 is frame {first} of the input)")]
    InLaterFile { error: Box<ReadError>, first: usize },
    #[error(
        "{path} has {found} vertices, but {other} has {expected}{}; every pose must be the same \
         mesh with its vertices in the same order, so export it again or leave it out",
        likewise(.also)
    )]
    VertexCount { path: PathBuf, found: usize, other: PathBuf, expected: usize, also: Vec<PathBuf> },
    #[error(
        "{path} has faces for {found} triangles, but {other} for {expected}; it is cut short or \
         is another mesh, so copy or export it again"
    )]
    FaceCount { path: PathBuf, found: usize, other: PathBuf, expected: usize },
    #[error(
        "{path} ends in the middle of its last face, which differs from that of {other}; \
         it is cut short, so copy or export it again"
    )]
    LastFaceCut { path: PathBuf, other: PathBuf },
    #[error("frame {frame} cannot be the reference: the input has {frames} frames, counted from 0")]
    NoSuchFrame { frame: usize, frames: usize },
    #[error("the range {range} selects none of the input's {frames} frames, which count from 0")]
    NoFramesSelected { range: String, frames: usize },
    #[error(
        "{path} cannot be the reference of {subjects} subjects; \
         list each subject's own reference as its first frame"
    )]
    SharedReference { path: PathBuf, subjects: usize },
    #[error(
        "{path} and the other frames have no faces, but parts are connected sets of faces, so a \
         point cloud has none; for a vertex cache, give its mesh with --reference or --onto"
    )]
    NoFaces { path: PathBuf },
    #[error(
        "the vertices of {} seem to be in another order than those of {usual}, so the same faces \
         do not fit both; export every pose from one mesh with the vertex order kept, or pass \
         --trust-input if this is real motion",
        by_file(.frames)
    )]
    OtherOrder { frames: Vec<String>, usual: String },
    #[error(
        "the faces do not fit the vertices of {frame}: they criss-cross the whole model, as if \
         they were numbered in another order; take the faces from the same mesh, or pass --trust-input"
    )]
    Tangled { frame: String },
    #[error(
        "vertex {vertex} of {frame} lies many times the model's size from its neighbours; repair \
         that frame or leave it out, or pass --trust-input if this is real motion"
    )]
    StrayVertex { frame: String, vertex: u32 },
    #[error(
        "the units of {} seem to differ from those of {usual}: {} is {} times its size; rescale or export \
         it again, or pass --trust-input if this is animated scale",
        by_file(.frames), .frames[0], roughly(*.factor)
    )]
    OtherUnits { frames: Vec<String>, usual: String, factor: f64 },
    #[error("{option} cannot apply to {path}: {reason}; leave the option out")]
    IdleOption { option: &'static str, path: PathBuf, reason: &'static str },
    #[error("{asset} does not match {input}: {fault}")]
    Unmatched { asset: PathBuf, input: String, fault: MatchError },
    #[error(
        "{path} cannot be the skeleton of {subjects} subjects; give only the frames of its own"
    )]
    SharedSkeleton { path: PathBuf, subjects: usize },
    #[error("--fps {0} is not a frame rate; give a number above 0")]
    BadFps(f64),
    #[error(transparent)]
    Mesh(#[from] MeshError),
}

fn likewise(paths: &[PathBuf]) -> String {
    if paths.is_empty() {
        String::new()
    } else {
        format!(" (also at fault: {})", first_of(paths, MOST_NAMED))
    }
}

/// Every file among these names of frames, each with its first few frame numbers if it has many.
pub(crate) fn by_file(frames: &[String]) -> String {
    fn file(name: &str) -> &str {
        let indexed = name.rsplit_once('[').filter(|_| name.ends_with([']', ')']));
        indexed.map_or(name, |parts| parts.0)
    }
    let files: Vec<String> = frames.chunk_by(|a, b| file(a) == file(b)).map(list).collect();
    first_of(&files, MOST_NAMED)
}

/// Two significant digits.
fn roughly(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

/// The first few paths, and how many more there are.
pub(crate) fn list(paths: &[impl AsRef<Path>]) -> String {
    first_of(paths, 5)
}

/// How many names a message gives when the user has to act on each.
const MOST_NAMED: usize = 100;

fn first_of(paths: &[impl AsRef<Path>], shown: usize) -> String {
    let names: Vec<_> =
        paths.iter().take(shown).map(|path| path.as_ref().to_string_lossy()).collect();
    match paths.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn choices(names: &[String]) -> String {
    match names {
        [] => "the file names none, so leave out --object".into(),
        _ => format!("choose among {}", first_of(names, MOST_NAMED)),
    }
}

impl ReadError {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Io { path: path.into(), error }
    }
}

/// Where in a file a fault is. Lines count from 1, everything else from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Place {
    WholeFile,
    Line(usize),
    Byte(usize),
    Face(usize),
    Vertex(usize),
    VertexOfFrame { frame: usize, vertex: usize },
    Array(&'static str),
}

/// Formats as a suffix to the file's name.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::WholeFile => Ok(()),
            Self::Line(line) => write!(f, ", line {line}"),
            Self::Byte(byte) => write!(f, ", byte {byte}"),
            Self::Face(face) => write!(f, ", face {face}"),
            Self::Vertex(vertex) => write!(f, ", vertex {vertex}"),
            Self::VertexOfFrame { frame, vertex } => write!(f, ", frame {frame}, vertex {vertex}"),
            Self::Array(name) => write!(f, ", array `{name}`"),
        }
    }
}

/// What is wrong inside one file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    #[error(
        "it does not begin as {0} does; check that the extension is right and the file complete"
    )]
    WrongFormat(&'static str),
    #[error("the file is truncated: it ends before {0}; copy or export it again")]
    Truncated(&'static str),
    #[error(
        "the header promises {count} {what}, more than the file holds; \
         it is truncated or damaged, so copy or export it again"
    )]
    Overpromised { count: usize, what: String },
    #[error("the file is truncated or damaged ({0}); copy or save it again")]
    Damaged(String),
    #[error("expected {expected} but found {found}; correct it or export the file again")]
    Unexpected { expected: &'static str, found: String },
    #[error("`{0}` has a comma; write numbers with a decimal point and put spaces between them")]
    Comma(String),
    #[error("a coordinate is NaN or infinite; repair this pose or leave it out")]
    NotFinite,
    #[error(
        "vertex index {index} is out of range: there are {vertices} vertices, counted from \
         {first}; correct the face or export the file again"
    )]
    IndexOutOfRange { index: i64, vertices: usize, first: u8 },
    #[error(
        "vertex index {0} is out of range by one, so the faces seem to count from 1; \
         subtract 1 from every index"
    )]
    CountsFromOne(usize),
    #[error(
        "a face has {0} corners but needs at least 3; \
         remove it or, if the file is truncated, copy it again"
    )]
    TooFewCorners(usize),
    #[error("it has no vertices; check that it is a mesh and that the export finished")]
    NoVertices,
    #[error("there is no array `vertices` among [{0}]; save the poses under that name")]
    NoVertexArray(String),
    #[error("the shape is {found:?}; save it with the shape {expected}")]
    Shape { found: Vec<usize>, expected: &'static str },
    #[error(
        "the type {0} is not read; save the array as plain integers or floats of up to 64 bits"
    )]
    ElementType(String),
    #[error("{what} cannot be read; {remedy}")]
    Unsupported { what: &'static str, remedy: &'static str },
    #[error("{count} {what} exceed the limit of {limit}; use a smaller mesh or fewer frames")]
    OverLimit { count: usize, what: &'static str, limit: usize },
    #[error("it does not fit in memory; use a smaller mesh or fewer frames")]
    OutOfMemory,
    #[error(transparent)]
    Memory(#[from] NotEnoughMemory),
    #[error("no object or group with faces matches `{pattern}`; {}", choices(.names))]
    NoSuchObject { pattern: String, names: Vec<String> },
    #[error("its reader failed; the file is probably damaged, so copy or export it again")]
    ReaderFailed,
    #[error("it cannot be read: {0}; check the path and its permissions")]
    Unreadable(String),
    #[error("{0}; export the file again")]
    Invalid(String),
    #[error("{fault}; {remedy}")]
    Unusable { fault: String, remedy: &'static str },
    #[error("{part}: {fault}")]
    Within { part: String, fault: Box<Fault> },
    #[error("{fault}, or {way_round}")]
    Avoidable { fault: Box<Fault>, way_round: String },
    #[error("no object matches \"{pattern}\"; give --object one of {}", quoted(.names))]
    NoSuchMesh { pattern: String, names: Vec<String> },
    #[error("every object is hidden; to take one, give --object one of {}", quoted(.0))]
    AllHidden(Vec<String>),
    #[error("there is no clip \"{name}\"; {}", clip_choices(.names))]
    NoSuchClip { name: String, names: Vec<String> },
    #[error(
        "it needs the extension {0:.80}, which is not supported; export it without, for example \
         by importing it into Blender and exporting with GPU instances off"
    )]
    Extension(String),
    #[error(
        "\"{uri:.200}\" {refusal}; put the buffer in the glTF file's folder and give its relative \
         path, or export a .glb"
    )]
    Buffer { uri: String, refusal: Refusal },
}

/// Why a file that another names is not read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Refusal {
    #[error("has a scheme, and such URIs are never fetched")]
    Scheme,
    #[error("leads outside the file's folder")]
    Outside,
    #[error("is a link that leads outside the file's folder")]
    LinksOutside,
    #[error("is not a regular file")]
    NotRegular,
    #[error("cannot be opened: {0}")]
    Missing(String),
}

fn clip_choices(names: &[String]) -> String {
    match names {
        [] => "the file has none, so leave out --clip".into(),
        _ => format!("give --clip one of {}", quoted(names)),
    }
}

/// Names for a message.
pub(crate) fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    first_of(&Vec::from_iter(names.into_iter().map(|name| format!("\"{}\"", name.as_ref()))), 50)
}

/// A fault in a file whose name the parser does not know. Boxed to keep hot results small.
#[derive(Debug)]
pub(crate) struct Flaw(Box<(Place, Fault)>);

impl Fault {
    #[cold]
    pub(crate) fn at(self, place: Place) -> Flaw {
        Flaw(Box::new((place, self)))
    }

    pub(crate) fn unreadable(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }

    pub(crate) fn unusable(fault: impl fmt::Display, remedy: &'static str) -> Self {
        Self::Unusable { fault: fault.to_string(), remedy }
    }

    /// Says which part of the file it is in.
    pub(crate) fn within(self, part: impl fmt::Display) -> Self {
        Self::Within { part: part.to_string(), fault: self.into() }
    }

    /// Adds a second remedy, if it `applies`.
    pub(crate) fn or_else(self, applies: bool, way_round: impl fmt::Display) -> Self {
        match applies {
            true => Self::Avoidable { fault: self.into(), way_round: way_round.to_string() },
            false => self,
        }
    }

    /// The fault of an index in a format that counts from 0.
    pub(crate) fn bad_index(index: i64, vertices: usize) -> Self {
        if index == vertices as i64 {
            Self::CountsFromOne(vertices)
        } else {
            Self::IndexOutOfRange { index, vertices, first: 0 }
        }
    }
}

impl Flaw {
    pub(crate) fn in_file(self, path: &Path) -> ReadError {
        let (place, fault) = *self.0;
        ReadError::Malformed { path: path.into(), place, fault }
    }
}
