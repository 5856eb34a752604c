//! Label files: one integer per line, or a NumPy array.

use std::io::{self, Write};
use std::path::Path;

use super::text::{Scanner, decode};
use super::{buffered, extension, guarded, numpy, open, read_bytes};
use crate::error::{Flaw, ReadError};

/// Reads one integer per line, also in the form `3.000e+00`, or the integers of an `.npy` file.
pub fn read_labels(path: &Path) -> Result<Vec<i64>, ReadError> {
    guarded(path, || {
        let bytes = read_bytes(path)?;
        Ok(if extension(path) == "npy" {
            numpy::read_list(&bytes)
        } else {
            parse(&decode(&bytes), |scanner| scanner.integer("a whole number"))
        })
    })
}

/// Reads one number per line, or those of an `.npy` file.
pub(crate) fn read_numbers(path: &Path) -> Result<Vec<f64>, ReadError> {
    let number = |word: &[u8]| fast_float2::parse(word).ok();
    guarded(path, || {
        let bytes = read_bytes(path)?;
        Ok(match extension(path) == "npy" {
            true => numpy::read_float_list(&bytes),
            false => parse(&decode(&bytes), |scanner| scanner.keyword("a number", number)),
        })
    })
}

/// Reads a list of integers from an `.npz` archive, if it has an array of that name.
pub fn read_npz_labels(path: &Path, name: &'static str) -> Result<Option<Vec<i64>>, ReadError> {
    guarded(path, || Ok(numpy::read_named_list(open(path)?, name)))
}

/// Reads an array of numbers from an `.npz`, if it has one of that name.
pub fn read_npz_floats(
    path: &Path,
    name: &'static str,
) -> Result<Option<numpy::FloatArray>, ReadError> {
    guarded(path, || Ok(numpy::read_named_floats(open(path)?, name)))
}

fn parse<T>(text: &str, value: impl Fn(&mut Scanner) -> Result<T, Flaw>) -> Result<Vec<T>, Flaw> {
    let mut scanner = Scanner::new(text.as_bytes());
    scanner.check_room_to_parse()?;
    let mut labels = Vec::new();
    while scanner.find_word() {
        labels.push(value(&mut scanner)?);
        if scanner.has_word() {
            return Err(scanner.expected("one label or number on each line"));
        }
    }
    Ok(labels)
}

/// Writes one integer per line.
pub fn write_labels(out: impl Write, labels: impl IntoIterator<Item = i64>) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    buffered(out, |out| {
        labels.into_iter().try_for_each(|label| {
            out.write_all(digits.format(label).as_bytes())?;
            out.write_all(b"\n")
        })
    })
}
