//! A `ZipWriter` that meets an error prints it when dropped, so ours never meets one.

use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{Arc, OnceLock};

/// The first error that a [`Muffled`] writer held back.
#[derive(Clone, Default)]
pub struct HeldError(Arc<OnceLock<io::Error>>);

impl HeldError {
    pub fn check(&self) -> io::Result<()> {
        let Some(error) = self.0.get() else { return Ok(()) };
        Err(match error.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(error.kind(), error.to_string()),
        })
    }
}

/// Passes everything on until the first error. From then on it only keeps count of its position.
pub struct Muffled<W> {
    out: W,
    error: HeldError,
    position: u64,
    end: u64,
}

impl<W> Muffled<W> {
    pub fn new(out: W, error: HeldError) -> Self {
        Self { out, error, position: 0, end: 0 }
    }

    fn attempt<T>(&mut self, step: impl FnOnce(&mut W) -> io::Result<T>) -> Option<T> {
        if self.error.0.get().is_some() {
            return None;
        }
        step(&mut self.out).map_err(|error| self.error.0.set(error)).ok()
    }
}

impl<W: Write> Write for Muffled<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|out| out.write_all(bytes));
        self.position += bytes.len() as u64;
        self.end = self.end.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush);
        Ok(())
    }
}

impl<W: Seek> Seek for Muffled<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.attempt(|out| out.seek(to)).unwrap_or(match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.end.saturating_add_signed(offset),
        });
        Ok(self.position)
    }
}
