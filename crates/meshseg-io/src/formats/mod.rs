//! One module per file format, behind [`Format`].
//!
//! A file is read in two steps: its [`Outline`] says cheaply which frames it holds, and then only
//! the wanted ones become [`Contents`].

mod animation;
mod labels;
mod numpy;
mod obj;
mod off;
mod ply;
mod scalar;
mod scene;
mod text;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use meshseg_mesh::{Frame, Polygons};

pub use labels::{read_labels, read_npz_labels, write_labels};
pub use numpy::{NpyElement, NpzWriter, write_npy, write_pose_set};
pub use obj::write_obj;
pub use ply::write_coloured_ply;
pub use scene::{Selection, Shading};
pub use text::read_text;

use crate::error::{Fault, Flaw, Place, ReadError};
use crate::memory::check_memory;
use scene::Scene;

const MOST_FRAMES: usize = 1_000_000;
/// For vertices and for corners, so that either can be numbered by an `i32`.
const MOST_ELEMENTS: usize = i32::MAX as usize;
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Ply,
    Obj,
    Off,
    Npz,
    Scene(SceneFormat),
}

/// The formats that are read through [`Scene`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SceneFormat {}

impl SceneFormat {
    fn open(self, path: &Path, selection: &Selection) -> Result<Box<dyn Scene>, String> {
        // A scene format is a variant above, an arm here, and its extensions in `Format::of`.
        let _ = (path, selection);
        match self {}
    }
}

/// Which frames a file holds.
pub(crate) struct Outline {
    pub frames: usize,
    /// Each frame's subject number, if the file has them.
    pub subjects: Option<Vec<i64>>,
    /// The frames that the file marks as references.
    pub references: Vec<usize>,
    pub timing: Timing,
}

/// When a file's frames are.
pub(crate) enum Timing {
    /// They lie this many frames of the animation apart, at a rate that the file does not give.
    Steps(f64),
    Seconds(Vec<f64>),
    /// As in a scene's [`Stage`](scene::Stage).
    Clips {
        rest_in_front: bool,
        clips: Vec<(String, Vec<f64>)>,
    },
}

/// What to read of a file, besides its polygons.
pub(crate) struct Request<'a> {
    /// Frame numbers, ascending.
    pub frames: &'a [usize],
    pub selection: &'a Selection,
    pub shading: bool,
}

impl Outline {
    fn plain(frames: usize) -> Self {
        Self { frames, subjects: None, references: Vec::new(), timing: Timing::Steps(1.0) }
    }
}

/// What was read from a file. Coordinates are finite, and polygons are valid for `vertices`.
pub(crate) struct Contents {
    pub vertices: usize,
    pub frames: Vec<Frame>,
    pub polygons: Polygons,
    pub ending: Ending,
    pub shading: Shading,
    /// The names of the objects taken.
    pub objects: Vec<String>,
    pub warnings: Vec<String>,
}

/// How a file's text ends, which is the only sign of some damage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Clean,
    /// The last byte belongs to a value, which may have lost digits.
    Abrupt,
    /// More rows follow those that the header counts.
    Surplus,
}

impl Contents {
    fn new(vertices: usize, frames: Vec<Frame>, polygons: Polygons, ending: Ending) -> Self {
        let (shading, objects, warnings) = Default::default();
        Self { vertices, frames, polygons, ending, shading, objects, warnings }
    }

    fn single(frame: Frame, polygons: Polygons, ending: Ending) -> Result<Self, Flaw> {
        if frame.is_empty() {
            return Err(Fault::NoVertices.at(Place::WholeFile));
        }
        within_limit(frame.len(), "vertices", MOST_ELEMENTS)
            .and(within_limit(polygons.corners().len(), "corners", MOST_ELEMENTS))
            .map_err(|fault| fault.at(Place::WholeFile))?;
        Ok(Self::new(frame.len(), vec![frame], polygons, ending))
    }
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "ply" => Some(Self::Ply),
            "obj" => Some(Self::Obj),
            "off" => Some(Self::Off),
            "npz" => Some(Self::Npz),
            _ => None,
        }
    }

    pub fn holds_many_frames(self) -> bool {
        matches!(self, Self::Npz | Self::Scene(_))
    }

    pub fn outline(self, path: &Path, selection: &Selection) -> Result<Outline, ReadError> {
        let outline = match self {
            Self::Ply | Self::Obj | Self::Off => Ok(Outline::plain(1)),
            Self::Npz => numpy::outline(open(path)?),
            Self::Scene(format) => animation::outline(format.open(path, selection)),
        };
        outline.map_err(|flaw| flaw.in_file(path))
    }

    pub fn read(self, path: &Path, request: &Request) -> Result<Contents, ReadError> {
        let contents = match self {
            Self::Ply => ply::read(&read_bytes(path)?),
            Self::Obj => obj::read(&text::decode(&read_bytes(path)?)),
            Self::Off => off::read(&text::decode(&read_bytes(path)?)),
            Self::Npz => numpy::read(open(path)?, request.frames),
            Self::Scene(format) => animation::read(format.open(path, request.selection), request),
        };
        let mut contents = contents.map_err(|flaw| flaw.in_file(path))?;
        contents.frames.truncate(request.frames.len());
        Ok(contents)
    }
}

/// Whether this is a result that meshseg wrote, rather than a pose that merely has such a name.
pub(crate) fn is_own_output(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name == "parts.ply" {
        open(path).is_ok_and(ply::is_coloured_by_us)
    } else if name == "transforms.npz" || name.ends_with(".rig.npz") {
        open(path).is_ok_and(numpy::lacks_vertices)
    } else {
        false
    }
}

/// The extension in lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn open(path: &Path) -> Result<fs::File, ReadError> {
    fs::File::open(path).map_err(ReadError::io(path))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    fs::read(path).map_err(ReadError::io(path))
}

fn within_limit(count: usize, what: &'static str, limit: usize) -> Result<(), Fault> {
    if count <= limit { Ok(()) } else { Err(Fault::OverLimit { count, what, limit }) }
}

/// Checks the size of a file that holds many frames.
fn check_counts(frames: usize, vertices: usize) -> Result<(), Fault> {
    if frames == 0 || vertices == 0 {
        return Err(Fault::NoVertices);
    }
    within_limit(frames, "frames", MOST_FRAMES)?;
    within_limit(vertices, "vertices", MOST_ELEMENTS)
}

/// Comes before allocating `count` values.
fn room_for<T>(count: usize) -> Result<(), Fault> {
    Ok(check_memory((count as u64).saturating_mul(size_of::<T>() as u64))?)
}

/// Checks an index in a format that counts from 0.
#[inline(always)]
fn corner(index: i64, vertices: usize) -> Result<u32, Fault> {
    if (index as u64) < vertices as u64 {
        Ok(index as u32)
    } else {
        Err(Fault::bad_index(index, vertices))
    }
}

#[inline(always)]
fn push_polygon(polygons: &mut Polygons, corners: &[u32]) -> Result<(), Fault> {
    match *corners {
        // A fixed length turns the copy into a few moves.
        [a, b, c] => polygons.push(&[a, b, c]),
        [_, _, _, _, ..] => polygons.push(corners),
        _ => return Err(Fault::TooFewCorners(corners.len())),
    }
    Ok(())
}

/// Gathers many small writes, so that writers are fast on an unbuffered `out` too.
fn buffered<W: Write>(
    out: W,
    write: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    write(&mut out)?;
    out.flush()
}

fn invalid_input(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
