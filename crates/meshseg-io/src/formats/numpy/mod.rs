//! NumPy's `.npy` arrays and `.npz` archives, as specified by `numpy.lib.format`.
//!
//! Arrays are streamed, so that the vertices are never held a second time beside the frames.

mod array;
mod frames;
mod pose_set;
mod write;

pub use array::FloatArray;
pub(super) use frames::{is_other_array, outline_array, read_array};
pub(super) use pose_set::{lacks_vertices, outline, read, read_named_floats, read_named_list};
pub use write::{NpyElement, NpzWriter, write_npy, write_pose_set};

use crate::error::{Flaw, Place};
use array::Array;

const MAGIC: &[u8] = b"\x93NUMPY";

const VERTICES: &str = "vertices";
const FACES: &str = "faces";
const SUBJECT: &str = "subject";
const REFERENCE_FRAMES: &str = "reference_frames";
/// Fills the rows of `faces` that are shorter than the longest.
const PADDING: i32 = -1;

/// The integers of an `.npy` file that holds one row or column.
pub(super) fn read_list(bytes: &[u8]) -> Result<Vec<i64>, Flaw> {
    Array::open(bytes, bytes.len() as u64)
        .and_then(Array::into_list)
        .map_err(|fault| fault.at(Place::WholeFile))
}

/// The numbers of an `.npy` file, in order.
pub(super) fn read_float_list(bytes: &[u8]) -> Result<Vec<f64>, Flaw> {
    let array = Array::open(bytes, bytes.len() as u64).and_then(Array::into_floats);
    array.map(|own| own.1).map_err(|fault| fault.at(Place::WholeFile))
}
