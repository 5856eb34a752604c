//! MATLAB's Level 5 `.mat` files (`-v6` and `-v7`), with one frame each, as in TOSCA.
//!
//! Read: vertices as vectors `X`, `Y` and `Z` or as a matrix `VERT`, and optionally triangles as
//! `TRIV`, counted from 1. They are the fields of a struct of any name, or else variables of their
//! own. Matrices are N × 3 or 3 × N, of any real type, in either byte order, compressed or not.
//! Other variables and fields are ignored.
//!
//! Refused: versions 7.3 (HDF5) and 4, several meshes in one file, a mesh inside a cell, a struct
//! array or a nested struct, and more than 2 GiB of structs and mesh arrays.

mod element;
mod variables;

use meshseg_mesh::{Frame, Polygons};

use self::variables::{Array, Arrays, Variables};
use super::scalar::{Coordinate, whole};
use crate::error::Fault;

pub(super) fn read(bytes: &[u8]) -> Result<(Frame, Polygons), Fault> {
    let arrays = the_mesh(Variables::read(bytes)?)?;
    let frame = if let [Some(x), Some(y), Some(z)] = ["X", "Y", "Z"].map(|name| arrays.get(name)) {
        let counts = [x, y, z].map(|array| array.numbers.len());
        if counts != [counts[0]; 3] {
            return Err(Fault::unusable(
                format!("X, Y and Z have {counts:?} values"),
                "save one for each vertex",
            ));
        }
        let single = [x, y, z].iter().all(|array| array.single_precision);
        frame((0..counts[0]).map(|row| [x, y, z].map(|array| array.numbers.get(row))), single)?
    } else {
        frame(triples(&arrays["VERT"], "VERT")?, arrays["VERT"].single_precision)?
    };
    let polygons = arrays.get("TRIV").map(|array| triangles(array, frame.len())).transpose()?;
    Ok((frame, polygons.unwrap_or_default()))
}

/// The one set of arrays that has vertices, preferring those that have triangles too.
fn the_mesh(Variables { loose, mut structs, .. }: Variables) -> Result<Arrays, Fault> {
    structs.push(("the variables outside any struct".into(), loose));
    structs.retain(|(_, arrays)| {
        arrays.contains_key("VERT") || ["X", "Y", "Z"].iter().all(|name| arrays.contains_key(name))
    });
    if structs.iter().any(|(_, arrays)| arrays.contains_key("TRIV")) {
        structs.retain(|(_, arrays)| arrays.contains_key("TRIV"));
    }
    if let [(first, _), (second, _), ..] = &structs[..] {
        return Err(Fault::unusable(
            format!("it holds {} meshes, such as {first} and {second}", structs.len()),
            "save each pose in a file of its own",
        ));
    }
    structs.pop().map(|(_, arrays)| arrays).ok_or_else(|| {
        Fault::unusable(
            "it holds no mesh",
            "save one struct with the real arrays X, Y and Z (or VERT) and TRIV",
        )
    })
}

/// The rows of an N × 3 matrix, or the columns of a 3 × N one.
fn triples(array: &Array, name: &str) -> Result<impl ExactSizeIterator<Item = [f64; 3]>, Fault> {
    let (count, triple_stride, axis_stride) = match array.shape[..] {
        [rows, 3] => (rows, 1, rows),
        [3, columns] => (columns, 3, 1),
        _ => {
            let fault = Fault::Shape { found: array.shape.clone(), expected: "N × 3" };
            return Err(fault.within(name));
        }
    };
    Ok((0..count).map(move |triple| {
        [0, 1, 2].map(|axis| array.numbers.get(triple * triple_stride + axis * axis_stride))
    }))
}

fn frame(points: impl ExactSizeIterator<Item = [f64; 3]>, single: bool) -> Result<Frame, Fault> {
    if single { narrowed::<f32>(points) } else { narrowed::<f64>(points) }
}

fn narrowed<C: Coordinate + Into<f64>>(
    points: impl ExactSizeIterator<Item = [f64; 3]>,
) -> Result<Frame, Fault> {
    let points: Vec<_> = points.map(|point| point.map(C::narrow)).collect();
    match points.iter().position(|point| point.iter().any(|&value| !value.into().is_finite())) {
        Some(vertex) => Err(Fault::NotFinite.within(format!("vertex {} (from 1)", vertex + 1))),
        None => Ok(C::frame(points)),
    }
}

fn triangles(array: &Array, vertices: usize) -> Result<Polygons, Fault> {
    let corner = |number: f64| match whole(number) {
        Some(index) if (1..=vertices as i64).contains(&index) => Ok(index as u32 - 1),
        Some(index) => Err(Fault::IndexOutOfRange { index, vertices, first: 1 }),
        None => Err(Fault::Unexpected { expected: "a vertex index", found: format!("{number:?}") }),
    };
    let mut polygons = Polygons::default();
    for (row, numbers) in triples(array, "TRIV")?.enumerate() {
        let in_row = |fault: Fault| fault.within(format!("triangle {} of TRIV", row + 1));
        let [a, b, c] = numbers.map(|number| corner(number).map_err(in_row));
        polygons.push(&[a?, b?, c?]);
    }
    Ok(polygons)
}
