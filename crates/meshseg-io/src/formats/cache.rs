//! Vertex caches, which hold frames of 32-bit floats and no faces.
//!
//! - PC2 (3ds Max's Point Cache 2), little endian: `POINTCACHE2\0`, the version, the number of
//!   points, the first frame, the frames between samples, and the number of samples.
//! - MDD (LightWave's Motion Designer), big endian: the numbers of frames and of points, and each
//!   frame's time in seconds.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use meshseg_mesh::{Frame, Polygons};

use super::scalar::{ByteOrder, Scalar};
use super::{Contents, Ending, Outline, Timing, check_counts, check_finite, room_for, zeros};
use crate::error::{Fault, Flaw, Place};

const POINT_SIZE: u64 = size_of::<[f32; 3]>() as u64;

/// A cache whose header agrees with its size.
pub(super) struct Cache {
    file: BufReader<File>,
    order: ByteOrder,
    frames: usize,
    vertices: usize,
    timing: Timing,
    /// Where the first frame begins, and how many bytes follow the last.
    start: u64,
    surplus: u64,
}

fn unreadable(error: io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Fault::Truncated("its header says"),
        _ => Fault::unreadable(error),
    }
}

impl Cache {
    pub fn pc2(file: File) -> Result<Self, Fault> {
        let mut cache = Self::new(file, ByteOrder::Little);
        if cache.bytes()? != *b"POINTCACHE2\0" {
            return Err(Fault::WrongFormat("a PC2 cache"));
        }
        let _version = cache.bytes::<4>()?;
        cache.vertices = cache.count()?;
        let _first_frame = cache.float()?;
        let step = cache.float()?;
        cache.frames = cache.count()?;
        cache.timing = Timing::Steps(if step.is_normal() { step.abs() } else { 1.0 });
        cache.check_size(32)?;
        Ok(cache)
    }

    pub fn mdd(file: File) -> Result<Self, Fault> {
        let mut cache = Self::new(file, ByteOrder::Big);
        cache.frames = cache.count()?;
        cache.vertices = cache.count()?;
        cache.check_size(8 + 4 * cache.frames as u64)?;
        let times: Result<_, _> = (0..cache.frames).map(|_| cache.float()).collect();
        cache.timing = Timing::Seconds(times?);
        Ok(cache)
    }

    fn new(file: File, order: ByteOrder) -> Self {
        let (file, timing) = (BufReader::new(file), Timing::Steps(1.0));
        Self { file, order, frames: 0, vertices: 0, timing, start: 0, surplus: 0 }
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        self.file.read_exact(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }

    fn float(&mut self) -> Result<f64, Fault> {
        Ok(Scalar::F32.float(&self.bytes::<4>()?, self.order))
    }

    fn count(&mut self) -> Result<usize, Fault> {
        match Scalar::I32.float(&self.bytes::<4>()?, self.order) {
            count @ 0.0.. => Ok(count as usize),
            count => Err(Fault::Unexpected { expected: "a count", found: count.to_string() }),
        }
    }

    fn check_size(&mut self, start: u64) -> Result<(), Fault> {
        let size = self.file.get_ref().metadata().map_err(unreadable)?.len();
        let promised = (self.vertices as u64 * POINT_SIZE).saturating_mul(self.frames as u64);
        self.start = start;
        self.surplus = size.checked_sub(promised.saturating_add(start)).ok_or_else(|| {
            let what = format!("frames of {} vertices", self.vertices);
            Fault::Overpromised { count: self.frames, what }
        })?;
        check_counts(self.frames, self.vertices)
    }

    pub fn outline(self) -> Outline {
        Outline { timing: self.timing, ..Outline::plain(self.frames) }
    }

    pub fn read(mut self, wanted: &[usize]) -> Result<Contents, Flaw> {
        let frames = room_for::<[f32; 3]>(self.vertices.saturating_mul(wanted.len()))
            .and_then(|()| wanted.iter().map(|&frame| self.frame(frame)).collect());
        let frames: Vec<Frame> = frames.map_err(|fault| fault.at(Place::WholeFile))?;
        check_finite(&frames, wanted)?;
        let mut contents = Contents::new(self.vertices, frames, Polygons::default(), Ending::Clean);
        if self.surplus > 0 {
            contents.warnings.push(format!(
                "{} bytes after the {} frames that the header counts were ignored",
                self.surplus, self.frames
            ));
        }
        Ok(contents)
    }

    fn frame(&mut self, number: usize) -> Result<Frame, Fault> {
        let mut points = zeros::<[f32; 3]>(self.vertices)?;
        let offset = self.start + number as u64 * self.vertices as u64 * POINT_SIZE;
        self.file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
        self.file
            .get_mut()
            .read_exact(bytemuck::cast_slice_mut(&mut points))
            .map_err(unreadable)?;
        if self.order != ByteOrder::NATIVE {
            let words: &mut [u32] = bytemuck::cast_slice_mut(&mut points);
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        Ok(Frame::F32(points))
    }
}
