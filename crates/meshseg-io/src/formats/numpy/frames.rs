//! Reads frames from an array of vertices, in an `.npy` file or inside an archive.

use std::fs::File;
use std::io::Read;

use meshseg_mesh::{Frame, Polygons};

use super::array::{Array, damaged};
use crate::error::{Fault, Flaw, Place};
use crate::formats::scalar::Coordinate;
use crate::formats::{Contents, Ending, Outline, check_counts, check_finite, room_for, zeros};

fn open(file: File) -> Result<Array<File>, Fault> {
    let size = file.metadata().map_err(damaged)?.len();
    Array::open(file, size)
}

/// Whether this is a sound array of something else, such as labels or faces.
pub(in crate::formats) fn is_other_array(file: File) -> bool {
    open(file).is_ok_and(|array| {
        array.shape.last() != Some(&3) || (array.shape.len() < 3 && !array.scalar.is_float())
    })
}

pub(in crate::formats) fn outline_array(file: File) -> Result<Outline, Flaw> {
    let counts = open(file).and_then(|array| frames_and_vertices(&array));
    Ok(Outline::plain(counts.map_err(|fault| fault.at(Place::WholeFile))?.0))
}

pub(in crate::formats) fn read_array(file: File, wanted: &[usize]) -> Result<Contents, Flaw> {
    let read = open(file).and_then(|array| read_wanted(array, wanted));
    let (vertices, frames) = read.map_err(|fault| fault.at(Place::WholeFile))?;
    check_finite(&frames, wanted)?;
    Ok(Contents::new(vertices, frames, Polygons::default(), Ending::Clean))
}

/// The number of vertices, and the `wanted` frames.
pub(super) fn read_wanted(
    mut array: Array<impl Read>,
    wanted: &[usize],
) -> Result<(usize, Vec<Frame>), Fault> {
    let (frames, vertices) = frames_and_vertices(&array)?;
    if wanted.last().is_some_and(|&last| last >= frames) {
        return Err(damaged("it changed while it was read"));
    }
    let read = if array.scalar.is_single() { read_frames::<f32, _> } else { read_frames::<f64, _> };
    let frames = read(&mut array, frames, vertices, wanted)?;
    array.finish()?;
    Ok((vertices, frames))
}

pub(super) fn frames_and_vertices(array: &Array<impl Read>) -> Result<(usize, usize), Fault> {
    let (frames, vertices) = match array.shape[..] {
        [frames, vertices, 3] => (frames, vertices),
        [vertices, 3] => (1, vertices),
        _ => return Err(array.wrong_shape("(frames, vertices, 3)")),
    };
    check_counts(frames, vertices)?;
    Ok((frames, vertices))
}

fn read_frames<T: Coordinate, R: Read>(
    array: &mut Array<R>,
    frames: usize,
    vertices: usize,
    wanted: &[usize],
) -> Result<Vec<Frame>, Fault> {
    room_for::<[T; 3]>(vertices.saturating_mul(wanted.len()))?;
    let mut kept =
        wanted.iter().map(|_| zeros::<[T; 3]>(vertices)).collect::<Result<Vec<_>, _>>()?;
    if array.fortran_order {
        let mut track = zeros::<T>(frames)?;
        for axis in 0..3 {
            for vertex in 0..vertices {
                array.read_coordinates(&mut track)?;
                for (points, &frame) in kept.iter_mut().zip(wanted) {
                    points[vertex][axis] = track[frame];
                }
            }
        }
    } else {
        let mut next = 0;
        for (points, &frame) in kept.iter_mut().zip(wanted) {
            array.skip((frame - next) * vertices * 3)?;
            array.read_coordinates(points.as_flattened_mut())?;
            next = frame + 1;
        }
        array.skip((frames - next) * vertices * 3)?;
    }
    Ok(kept.into_iter().map(T::frame).collect())
}
