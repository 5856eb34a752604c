//! One module per file format, behind [`Format`].
//!
//! A file is read in two steps: its [`Outline`] says cheaply which frames it holds, and then only
//! the wanted ones become [`Contents`].

mod alembic;
mod animation;
mod cache;
mod fbx;
mod gltf;
mod labels;
mod mat;
mod numpy;
mod obj;
mod off;
mod ply;
mod precision;
mod refusals;
mod scalar;
mod scene;
mod skeleton;
mod subset;
mod text;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use meshseg_mesh::{Frame, Polygons};

pub(crate) use labels::read_numbers;
pub use labels::{read_labels, read_npz_floats, read_npz_labels, write_labels};
pub use numpy::{FloatArray, NpyElement, NpzWriter, write_npy, write_pose_set};
pub use obj::write_obj;
pub(crate) use ply::Faces;
pub use ply::write_coloured_ply;
pub use precision::is_far;
pub(crate) use refusals::reason as reason_for_refusal;
pub(crate) use scene::{Scene, Timetable, Wish};
pub use scene::{Selection, matches};
pub(crate) use skeleton::{SceneSkeleton, Span};
pub use text::read_text;

use crate::asset::Look;
use crate::error::{Fault, Flaw, Place, ReadError};
use crate::memory::check_memory;
use cache::Cache;
use subset::Subset;

const MOST_FRAMES: usize = 1_000_000;
/// For vertices and for corners, so that either can be numbered by an `i32`.
const MOST_ELEMENTS: usize = i32::MAX as usize;
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Ply,
    Obj,
    Off,
    Mat,
    Npz,
    Npy,
    Pc2,
    Mdd,
    Scene(SceneFormat),
}

/// The formats that are read through [`Scene`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SceneFormat {
    Alembic,
    Fbx,
    Gltf,
}

impl SceneFormat {
    fn open(self, path: &Path, wish: Wish) -> Result<Arc<dyn Scene>, Fault> {
        Ok(match self {
            Self::Alembic => Arc::new(alembic::open(path, wish.selection)?),
            Self::Fbx => Arc::new(fbx::open(path, wish)?),
            Self::Gltf => Arc::new(gltf::open(path, wish)?),
        })
    }
}

/// Which frames a file holds.
pub(crate) struct Outline {
    pub frames: usize,
    /// Each frame's subject number, if the file has them.
    pub subjects: Option<Vec<i64>>,
    /// The frames that the file marks as references, ascending.
    pub references: Vec<usize>,
    pub timing: Timing,
    /// The scene that was opened for it, if the file is one.
    pub scene: Option<Arc<dyn Scene>>,
}

/// When a file's frames are.
pub(crate) enum Timing {
    /// They lie this many frames of the animation apart, at a rate that the file does not give.
    Steps(f64),
    Seconds(Vec<f64>),
    Clips(Timetable),
}

impl Timing {
    /// Each named clip with the times of its frames.
    pub fn clips(&self) -> &[(String, Vec<f64>)] {
        if let Self::Clips(timetable) = self { &timetable.clips } else { &[] }
    }

    pub fn has_rest_in_front(&self) -> bool {
        matches!(self, Self::Clips(timetable) if timetable.rest_in_front)
    }
}

/// What to read of a file, besides its polygons.
pub(crate) struct Request<'a> {
    /// Frame numbers, ascending.
    pub frames: &'a [usize],
    pub wish: Wish<'a>,
    /// The file's scene, if that is still open.
    pub scene: Option<&'a Arc<dyn Scene>>,
    pub look: bool,
    pub faces: Faces<'a>,
}

impl Outline {
    fn plain(frames: usize) -> Self {
        Self {
            frames,
            subjects: None,
            references: Vec::new(),
            timing: Timing::Steps(1.0),
            scene: None,
        }
    }
}

/// What was read from a file. Coordinates are finite, and polygons are valid for `vertices`.
pub(crate) struct Contents {
    pub vertices: usize,
    pub frames: Vec<Frame>,
    pub polygons: Polygons,
    /// Whether `polygons` were left empty because of [`Faces::SkipIfSame`].
    pub repeats_faces: bool,
    pub ending: Ending,
    pub look: Look,
    /// The names of the objects taken.
    pub objects: Vec<String>,
    /// Which of the file's vertices those objects use, if that is how they were picked.
    pub subset: Option<Subset>,
    pub warnings: Vec<String>,
    /// Other files that were read with this one.
    pub companions: Vec<std::path::PathBuf>,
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
        let (repeats_faces, look, objects, subset, warnings, companions) = Default::default();
        Self {
            vertices,
            frames,
            polygons,
            repeats_faces,
            ending,
            look,
            objects,
            subset,
            warnings,
            companions,
        }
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
            "mat" => Some(Self::Mat),
            "abc" => Some(Self::Scene(SceneFormat::Alembic)),
            "fbx" => Some(Self::Scene(SceneFormat::Fbx)),
            "gltf" | "glb" => Some(Self::Scene(SceneFormat::Gltf)),
            "npz" => Some(Self::Npz),
            "npy" => Some(Self::Npy),
            "pc2" => Some(Self::Pc2),
            "mdd" => Some(Self::Mdd),
            _ => None,
        }
    }

    pub fn holds_many_frames(self) -> bool {
        matches!(self, Self::Npz | Self::Npy | Self::Pc2 | Self::Mdd | Self::Scene(_))
    }

    pub fn outline(self, path: &Path, wish: Wish) -> Result<Outline, ReadError> {
        guarded(path, || {
            Ok(match self {
                Self::Ply | Self::Obj | Self::Off | Self::Mat => Ok(Outline::plain(1)),
                Self::Npz => numpy::outline(open(path)?),
                Self::Npy => numpy::outline_array(open(path)?),
                Self::Pc2 | Self::Mdd => self.cache(open(path)?).map(Cache::outline),
                Self::Scene(format) => animation::outline(format.open(path, wish)),
            })
        })
    }

    pub fn read(self, path: &Path, request: &Request) -> Result<Contents, ReadError> {
        let mut contents = guarded(path, || {
            Ok(match self {
                Self::Ply => ply::read(&read_bytes(path)?, request),
                Self::Obj => obj::read(&text::decode(&read_bytes(path)?), path, request),
                Self::Off => off::read(&text::decode(&read_bytes(path)?)),
                Self::Mat => mat::read(&read_bytes(path)?)
                    .map_err(|fault| fault.at(Place::WholeFile))
                    .and_then(|(frame, polygons)| Contents::single(frame, polygons, Ending::Clean)),
                Self::Npz => numpy::read(open(path)?, request.frames),
                Self::Npy => numpy::read_array(open(path)?, request.frames),
                Self::Pc2 | Self::Mdd => {
                    self.cache(open(path)?).and_then(|cache| cache.read(request.frames))
                }
                Self::Scene(format) => {
                    let open = request.scene.cloned().map(Ok);
                    animation::read(
                        open.unwrap_or_else(|| format.open(path, request.wish)),
                        request,
                    )
                }
            })
        })?;
        contents.frames.truncate(request.frames.len());
        Ok(contents)
    }

    fn cache(self, file: fs::File) -> Result<Cache, Flaw> {
        let cache = if self == Self::Pc2 { Cache::pc2(file) } else { Cache::mdd(file) };
        cache.map_err(|fault| fault.at(Place::WholeFile))
    }
}

/// Does some work with a file's skeleton, its takes, and its meshes in the bind pose.
pub(crate) fn with_skeleton<T>(
    path: &Path,
    work: impl FnOnce(SceneSkeleton, Vec<Span>, Contents) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    let in_file = |fault: Fault| fault.at(Place::WholeFile);
    let no_joints = || {
        in_file(Fault::Unsupported {
            what: "a skeleton in this format",
            remedy: "export it as glTF or FBX",
        })
    };
    let Some(format @ Format::Scene(kind)) = Format::of(path) else {
        return Err(no_joints().in_file(path));
    };
    let wish = Wish { selection: &Selection::default(), is_alone: false, is_for_skeleton: true };
    let scene = guarded(path, || Ok(kind.open(path, wish).map_err(in_file)))?;
    let skeletal = scene.skeletal().ok_or_else(|| no_joints().in_file(path))?;
    let skeleton = guarded(path, || Ok(SceneSkeleton::of(skeletal).map_err(in_file)))?;
    let request =
        Request { frames: &[0], wish, scene: Some(&scene), look: true, faces: Faces::Parse };
    work(skeleton, skeletal.spans(), format.read(path, &request)?)
}

/// Runs a parser. Its flaw gets the file's name, and so does a panic in it or in a library.
fn guarded<T>(
    path: &Path,
    parse: impl FnOnce() -> Result<Result<T, Flaw>, ReadError>,
) -> Result<T, ReadError> {
    let outcome = catch_unwind(AssertUnwindSafe(parse))
        .unwrap_or_else(|_| Ok(Err(Fault::ReaderFailed.at(Place::WholeFile))));
    outcome?.map_err(|flaw| flaw.in_file(path))
}

/// Whether this is a result that meshseg wrote, or an array that holds no vertices.
pub(crate) fn is_no_pose(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name == "parts.ply" {
        open(path).is_ok_and(ply::is_coloured_by_us)
    } else if name == "transforms.npz" || name.ends_with(".rig.npz") {
        open(path).is_ok_and(numpy::lacks_vertices)
    } else if extension(path) == "npy" {
        open(path).is_ok_and(numpy::is_other_array)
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
    let size = fs::metadata(path).map_err(ReadError::io(path))?.len();
    check_memory(size).map_err(|lack| Fault::Memory(lack).at(Place::WholeFile).in_file(path))?;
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

/// Whether there is memory for the attributes of so many corners, and for gathering them.
fn look_fits(corners: usize) -> bool {
    room_for::<[f32; 20]>(corners).is_ok()
}

/// Fails where `vec!` would abort.
fn zeros<T: bytemuck::Pod>(len: usize) -> Result<Vec<T>, Fault> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Fault::OutOfMemory)
}

/// `numbers` are those of the frames within their file.
fn check_finite(frames: &[Frame], numbers: &[usize]) -> Result<(), Flaw> {
    frames.iter().zip(numbers).try_for_each(|(points, &frame)| match points.first_not_finite() {
        Some(vertex) => Err(Fault::NotFinite.at(Place::VertexOfFrame { frame, vertex })),
        None => Ok(()),
    })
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
