mod muffled;

use std::io::{self, BufWriter, Seek, Write};
use std::iter::repeat;

use meshseg_mesh::{Frame, PoseSet};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::{FACES, MAGIC, REFERENCE_FRAMES, SUBJECT, VERTICES};
use crate::formats::{buffered, invalid_input};
use muffled::{HeldError, Muffled};

/// A number type that arrays can be written in: `f32`, `f64`, `i32`, `i64` or `u8`.
pub trait NpyElement: Copy {
    /// NumPy's name for the type.
    const DESCR: &'static str;

    /// Writes the values end to end, least significant byte first.
    fn write_little_endian(values: &[Self], out: &mut impl Write) -> io::Result<()>;
}

macro_rules! npy_elements {
    ($($number:ty => $descr:literal),*) => {$(
        impl NpyElement for $number {
            const DESCR: &'static str = $descr;

            #[inline]
            fn write_little_endian(values: &[Self], out: &mut impl Write) -> io::Result<()> {
                if cfg!(target_endian = "little") {
                    return out.write_all(bytemuck::cast_slice(values));
                }
                values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))
            }
        }
    )*};
}

npy_elements!(f32 => "<f4", f64 => "<f8", i32 => "<i4", i64 => "<i8", u8 => "|u1");

fn header(descr: &str, shape: &[usize]) -> io::Result<Vec<u8>> {
    const VERSION: [u8; 2] = [1, 0];
    const ALIGNMENT: usize = 64;
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let fields = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({sides})}}");
    let prefix = MAGIC.len() + VERSION.len() + size_of::<u16>();
    let size = (prefix + fields.len() + 1).next_multiple_of(ALIGNMENT);
    let length = u16::try_from(size - prefix).map_err(io::Error::other)?;
    let mut header = [MAGIC, &VERSION, &length.to_le_bytes(), fields.as_bytes()].concat();
    header.resize(size - 1, b' ');
    header.push(b'\n');
    Ok(header)
}

fn check_shape(shape: &[usize], values: usize) -> io::Result<()> {
    if shape.iter().try_fold(1usize, |len, &side| len.checked_mul(side)) == Some(values) {
        return Ok(());
    }
    Err(invalid_input(format!("{values} values do not fill the shape {shape:?}")))
}

/// Writes one `.npy` array. The last index of `data` varies fastest.
pub fn write_npy<T: NpyElement>(out: impl Write, shape: &[usize], data: &[T]) -> io::Result<()> {
    check_shape(shape, data.len())?;
    buffered(out, |out| {
        out.write_all(&header(T::DESCR, shape)?)?;
        T::write_little_endian(data, out)
    })
}

/// Writes an uncompressed `.npz` archive. The same arrays always give the same bytes.
pub struct NpzWriter<W: Write + Seek> {
    zip: ZipWriter<Muffled<W>>,
    error: HeldError,
}

impl<W: Write + Seek> NpzWriter<W> {
    /// Starts an archive without arrays.
    pub fn new(out: W) -> Self {
        let error = HeldError::default();
        Self { zip: ZipWriter::new(Muffled::new(out, error.clone())), error }
    }

    /// Adds an array. The last index of `data` varies fastest.
    pub fn add<T: NpyElement>(
        &mut self,
        name: &str,
        shape: &[usize],
        data: &[T],
    ) -> io::Result<()> {
        check_shape(shape, data.len())?;
        self.stream::<T>(name, shape, |out| T::write_little_endian(data, out))
    }

    /// Adds a list of texts, as NumPy's fixed-width Unicode, which loads without pickle.
    pub fn add_texts(&mut self, name: &str, texts: &[String]) -> io::Result<()> {
        let width = texts.iter().map(|text| text.chars().count()).fold(1, usize::max);
        let header = header(&format!("<U{width}"), &[texts.len()])?;
        self.entry(name, &header, 4 * width * texts.len(), |out| {
            let mut letters =
                texts.iter().flat_map(|text| text.chars().chain(repeat('\0')).take(width));
            letters.try_for_each(|letter| out.write_all(&u32::from(letter).to_le_bytes()))
        })
    }

    /// Adds the arrays that [`write_pose_set`] writes.
    pub fn add_pose_set(&mut self, poses: &PoseSet) -> io::Result<()> {
        add_pose_set(self, poses)
    }

    /// Completes the archive.
    pub fn finish(self) -> io::Result<()> {
        self.zip.finish()?.flush()?;
        self.error.check()
    }

    fn stream<T: NpyElement>(
        &mut self,
        name: &str,
        shape: &[usize],
        write_values: impl FnOnce(&mut BufWriter<&mut ZipWriter<Muffled<W>>>) -> io::Result<()>,
    ) -> io::Result<()> {
        let bytes = shape.iter().product::<usize>() * size_of::<T>();
        self.entry(name, &header(T::DESCR, shape)?, bytes, write_values)
    }

    fn entry(
        &mut self,
        name: &str,
        header: &[u8],
        bytes: usize,
        write_values: impl FnOnce(&mut BufWriter<&mut ZipWriter<Muffled<W>>>) -> io::Result<()>,
    ) -> io::Result<()> {
        let size = header.len() + bytes;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::DEFAULT)
            .system(System::Unix)
            .large_file(size >= u32::MAX as usize);
        self.zip.start_file(format!("{name}.npy"), options)?;
        buffered(&mut self.zip, |out| {
            out.write_all(header)?;
            write_values(out)
        })?;
        self.error.check()
    }
}

/// Writes an `.npz` that [`load`](crate::load) reads back as the same pose set.
///
/// `vertices` is in single precision only if every frame is. `subject` is written if there are
/// several, and `reference_frames` if some subject's reference is not its first frame.
pub fn write_pose_set(out: impl Write + Seek, poses: &PoseSet) -> io::Result<()> {
    let mut npz = NpzWriter::new(out);
    npz.add_pose_set(poses)?;
    npz.finish()
}

fn add_pose_set(npz: &mut NpzWriter<impl Write + Seek>, poses: &PoseSet) -> io::Result<()> {
    add_vertices(npz, poses)?;

    let (width, mut corners) = poses.polygons().padded();
    npz.stream::<i32>(FACES, &[poses.face_count(), width], |out| {
        corners.try_for_each(|corner| out.write_all(&corner.to_le_bytes()))
    })?;

    let subjects = poses.subjects();
    if subjects.len() > 1 {
        let numbers: Vec<i32> =
            poses.subject_of_frames().iter().map(|&number| number as i32).collect();
        npz.add(SUBJECT, &[numbers.len()], &numbers)?;
    }
    if subjects
        .iter()
        .any(|subject| subject.poses.first().is_some_and(|&pose| pose < subject.reference))
    {
        let references: Vec<i32> =
            subjects.iter().map(|subject| subject.reference as i32).collect();
        npz.add(REFERENCE_FRAMES, &[references.len()], &references)?;
    }
    Ok(())
}

fn add_vertices(npz: &mut NpzWriter<impl Write + Seek>, poses: &PoseSet) -> io::Result<()> {
    let frames = poses.frames();
    let shape = [frames.len(), poses.vertex_count(), 3];
    let single = frames.iter().all(|frame| matches!(frame, Frame::F32(_)));
    let write_frames = |out: &mut BufWriter<&mut ZipWriter<_>>| {
        frames.iter().try_for_each(|frame| match frame {
            Frame::F64(points) => f64::write_little_endian(points.as_flattened(), out),
            Frame::F32(points) if single => f32::write_little_endian(points.as_flattened(), out),
            Frame::F32(points) => points
                .iter()
                .try_for_each(|point| f64::write_little_endian(&point.map(f64::from), out)),
        })
    };
    if single {
        npz.stream::<f32>(VERTICES, &shape, write_frames)
    } else {
        npz.stream::<f64>(VERTICES, &shape, write_frames)
    }
}
