//! Reads the arrays of a pose set from an `.npz` archive.

use std::fs::File;
use std::io::{BufReader, Read};

use meshseg_mesh::Polygons;
use zip::{CompressionMethod, ZipArchive};

use super::array::{Array, damaged};
use super::frames::{frames_and_vertices, read_wanted};
use super::{FACES, PADDING, REFERENCE_FRAMES, SUBJECT, VERTICES};
use crate::error::{Fault, Flaw, Place};
use crate::formats::{
    Contents, Ending, MOST_ELEMENTS, Outline, check_finite, corner, push_polygon, room_for,
    within_limit,
};

/// Deflate cannot expand its input further than this.
const GREATEST_EXPANSION: u64 = 1032;

struct Archive {
    zip: ZipArchive<BufReader<File>>,
    size: u64,
}

impl Archive {
    fn open(file: File) -> Result<Self, Flaw> {
        let size = file.metadata().map_err(|error| damaged(error).at(Place::WholeFile))?.len();
        let zip = ZipArchive::new(BufReader::new(file));
        Ok(Self { zip: zip.map_err(|error| damaged(error).at(Place::WholeFile))?, size })
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.zip.index_for_name(&format!("{name}.npy"))
    }

    /// What `read` makes of an array, if there is one of that name.
    fn array<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(Array<&mut dyn Read>) -> Result<T, Fault>,
    ) -> Result<Option<T>, Flaw> {
        let Some(index) = self.index_of(name) else { return Ok(None) };
        let value = self.zip.by_index(index).map_err(damaged).and_then(|mut entry| {
            let stored = entry.compression() == CompressionMethod::Stored;
            let expansion = if stored { 1 } else { GREATEST_EXPANSION };
            let size =
                entry.size().min(entry.compressed_size().min(self.size).saturating_mul(expansion));
            read(Array::open(&mut entry as &mut dyn Read, size)?)
        });
        value.map(Some).map_err(|fault| fault.at(Place::Array(name)))
    }

    fn vertices<T>(
        &mut self,
        read: impl FnOnce(Array<&mut dyn Read>) -> Result<T, Fault>,
    ) -> Result<T, Flaw> {
        self.array(VERTICES, read)?.ok_or_else(|| {
            let names = self.zip.file_names().flatten().take(20);
            let names: Vec<_> =
                names.map(|name| name.trim_end_matches(".npy").to_owned()).collect();
            Fault::NoVertexArray(names.join(", ")).at(Place::WholeFile)
        })
    }
}

pub(in crate::formats) fn lacks_vertices(file: File) -> bool {
    Archive::open(file).is_ok_and(|archive| archive.index_of(VERTICES).is_none())
}

pub(in crate::formats) fn read_named_list(
    file: File,
    name: &'static str,
) -> Result<Option<Vec<i64>>, Flaw> {
    Archive::open(file)?.array(name, |array| array.into_list())
}

pub(in crate::formats) fn read_named_floats(
    file: File,
    name: &'static str,
) -> Result<Option<super::FloatArray>, Flaw> {
    Archive::open(file)?.array(name, |array| array.into_floats())
}

pub(in crate::formats) fn outline(file: File) -> Result<Outline, Flaw> {
    let mut archive = Archive::open(file)?;
    let (frames, _) = archive.vertices(|array| frames_and_vertices(&array))?;
    let subjects = archive.array(SUBJECT, |array| {
        let wrong_shape = array.wrong_shape("(frames,): one subject number for each frame");
        if array.len == frames { array.into_list() } else { Err(wrong_shape) }
    })?;
    let references = archive.array(REFERENCE_FRAMES, |array| {
        if array.len > frames {
            return Err(array.wrong_shape("(subjects,): one frame number for each subject"));
        }
        let frame = |number: i64| {
            let frame = usize::try_from(number).ok().filter(|&frame| frame < frames);
            frame.ok_or_else(|| Fault::Unexpected {
                expected: "a frame's number",
                found: number.to_string(),
            })
        };
        array.into_list()?.into_iter().map(frame).collect()
    })?;
    let mut references: Vec<usize> = references.unwrap_or_default();
    references.sort_unstable();
    Ok(Outline { subjects, references, ..Outline::plain(frames) })
}

pub(in crate::formats) fn read(file: File, wanted: &[usize]) -> Result<Contents, Flaw> {
    let mut archive = Archive::open(file)?;
    let (vertices, frames) = archive.vertices(|array| read_wanted(array, wanted))?;
    check_finite(&frames, wanted)?;
    let table = archive.array(FACES, |array| FaceTable::read(array, vertices))?;
    let polygons = table.map(|table| table.polygons(vertices)).transpose()?.unwrap_or_default();
    Ok(Contents::new(vertices, frames, polygons, Ending::Clean))
}

/// One padded row of indices for each face.
struct FaceTable {
    indices: Vec<i64>,
    faces: usize,
    width: usize,
    fortran_order: bool,
}

impl FaceTable {
    fn read(array: Array<impl Read>, vertices: usize) -> Result<Self, Fault> {
        // Three or four polygons that each pass most vertices are really columns of corners.
        let is_transposed = |faces, width| matches!(faces, 3 | 4) && width > 16.max(vertices / 2);
        let (faces, width) = match array.shape[..] {
            [0] | [0, _] => (0, 0),
            [faces, width] if width >= 3 && !is_transposed(faces, width) => (faces, width),
            _ => return Err(array.wrong_shape("(faces, corners), with at least 3 corners")),
        };
        within_limit(faces * width, "corners", MOST_ELEMENTS)?;
        // Each index is held as read, and again among polygons that grow by doubling.
        room_for::<[u8; 20]>(faces * width)?;
        Ok(Self {
            faces,
            width,
            fortran_order: array.fortran_order,
            indices: array.into_integers()?,
        })
    }

    fn polygons(&self, vertices: usize) -> Result<Polygons, Flaw> {
        let (face_step, corner_step) =
            if self.fortran_order { (1, self.faces) } else { (self.width, 1) };
        let mut polygons = Polygons::default();
        let mut corners = Vec::new();
        for face in 0..self.faces {
            let here = |fault: Fault| fault.at(Place::Face(face));
            let index = |place: usize| self.indices[face * face_step + place * corner_step];
            let length = (0..self.width)
                .rfind(|&place| index(place) != i64::from(PADDING))
                .map_or(0, |last| last + 1);
            corners.clear();
            for place in 0..length {
                corners.push(corner(index(place), vertices).map_err(here)?);
            }
            push_polygon(&mut polygons, &corners).map_err(here)?;
        }
        Ok(polygons)
    }
}
