//! Wavefront OBJ. Only `v` and `f` matter, so vertices are never split or renumbered.

use std::io::{self, Write};

use meshseg_mesh::{Frame, Polygons};

use super::text::Scanner;
use super::{Contents, buffered, push_polygon};
use crate::error::{Fault, Flaw};

pub(super) fn read(text: &str) -> Result<Contents, Flaw> {
    let mut scanner = Scanner::new(text.as_bytes());
    let mut points = Vec::new();
    let mut polygons = Polygons::default();
    let mut corners = Vec::new();
    // A face may come before its vertices, so the highest index is checked at the end.
    let (mut highest, mut highest_offset) = (0, 0);

    while scanner.find_word() {
        match scanner.rest_of_word() {
            b"v" => points.push(scanner.point()?),
            b"f" => {
                corners.clear();
                while scanner.has_word() {
                    let index = scanner.integer_before(b'/', "a vertex index")?;
                    if index > highest {
                        (highest, highest_offset) = (index, scanner.offset());
                    }
                    let vertex = if index < 0 { points.len() as i64 + index } else { index - 1 };
                    if vertex < 0 {
                        return Err(scanner.flaw(out_of_range(index, points.len())));
                    }
                    corners.push(vertex as u32);
                    scanner.skip_attached(b'/');
                }
                push_polygon(&mut polygons, &corners).map_err(|fault| scanner.flaw(fault))?;
            }
            // Ignoring a vertex like an unknown statement would renumber all that follow.
            [b'v' | b'f', b',' | b';' | b'-' | b'0'..=b'9' | 0x80.., ..] => {
                let found = "another character".into();
                let fault = Fault::Unexpected { expected: "a plain space after `v` or `f`", found };
                return Err(scanner.flaw(fault));
            }
            _ => {}
        }
        scanner.skip_line();
    }
    if highest > points.len() as i64 {
        return Err(out_of_range(highest, points.len()).at(scanner.line_of(highest_offset)));
    }
    points.shrink_to_fit();
    Contents::single(Frame::F64(points), polygons, scanner.ending())
}

fn out_of_range(index: i64, vertices: usize) -> Fault {
    Fault::IndexOutOfRange { index, vertices, first: 1 }
}

/// Writes an OBJ file, each coordinate with the fewest digits that identify it in its precision.
pub fn write_obj(out: impl Write, frame: &Frame, polygons: &Polygons) -> io::Result<()> {
    buffered(out, |out| {
        match frame {
            Frame::F32(points) => write_points(out, points)?,
            Frame::F64(points) => write_points(out, points)?,
        }
        let mut digits = itoa::Buffer::new();
        for corners in polygons.iter() {
            out.write_all(b"f")?;
            for &vertex in corners {
                out.write_all(b" ")?;
                out.write_all(digits.format(u64::from(vertex) + 1).as_bytes())?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    })
}

fn write_points<T: zmij::Float + Copy>(out: &mut impl Write, points: &[[T; 3]]) -> io::Result<()> {
    let mut digits = zmij::Buffer::new();
    for point in points {
        out.write_all(b"v")?;
        for &coordinate in point {
            out.write_all(b" ")?;
            out.write_all(digits.format(coordinate).as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
