//! Wavefront OBJ. Vertices are never split, so that they correspond from one pose to the next.

mod look;
mod mtl;
mod objects;
mod write;

use std::path::Path;

use meshseg_mesh::{Frame, Polygons};

pub use write::write_obj;

use super::text::Scanner;
use super::{Contents, Request, Subset, push_polygon};
use crate::error::{Fault, Flaw, Place};
use objects::Objects;

pub(super) fn read(text: &str, path: &Path, request: &Request) -> Result<Contents, Flaw> {
    let mut scanner = Scanner::new(text.as_bytes());
    scanner.check_room_to_parse()?;
    let mut objects = Objects::new(request.wish.selection);
    let picking = !request.wish.selection.objects.is_empty();
    // When picking, vertices are parsed later, so that those of other objects may be broken.
    let (mut points, mut offsets) = (Vec::new(), Vec::new());
    let mut polygons = Polygons::default();
    let mut corners = Vec::new();
    // A face may come before its vertices, so the highest index is checked at the end.
    let (mut highest, mut highest_offset) = (0, 0);

    while scanner.find_word() {
        match scanner.rest_of_word() {
            b"v" if picking => offsets.push(scanner.offset()),
            b"v" => points.push(scanner.point()?),
            // `fo` is the old name of `f`.
            b"f" | b"fo" if objects.takes_face() => {
                let vertices = points.len() + offsets.len();
                corners.clear();
                while scanner.has_word() {
                    let index = scanner.integer_before(b'/', "a vertex index")?;
                    if index > highest {
                        (highest, highest_offset) = (index, scanner.offset());
                    }
                    let vertex = from_zero(index, vertices);
                    if vertex < 0 {
                        return Err(scanner.flaw(out_of_range(index, vertices)));
                    }
                    corners.push(vertex as u32);
                    scanner.skip_attached(b'/');
                }
                push_polygon(&mut polygons, &corners).map_err(|fault| scanner.flaw(fault))?;
            }
            b"o" => objects.begin_object(&mut scanner),
            b"g" => objects.begin_groups(&mut scanner),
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
    let vertices = points.len() + offsets.len();
    if highest > vertices as i64 {
        return Err(out_of_range(highest, vertices).at(scanner.line_of(highest_offset)));
    }
    let objects = objects.into_names().map_err(|fault| fault.at(Place::WholeFile))?;

    let mut subset = None;
    if picking && !polygons.is_empty() {
        let (used, renumbered) = Subset::used_by(&polygons, vertices);
        offsets = used.pick(&offsets);
        (subset, polygons) = (Some(used), renumbered);
    }
    for offset in offsets {
        points.push(scanner.moved_to(offset).point()?);
    }
    points.shrink_to_fit();
    let mut contents = Contents::single(Frame::F64(points), polygons, scanner.ending())?;
    if request.look {
        contents.look = look::read(text, path, request.wish.selection, &contents.polygons);
    }
    Ok(Contents { objects, subset, ..contents })
}

/// Indices count from 1, or back from the last of the `listed` items.
#[inline(always)]
fn from_zero(index: i64, listed: usize) -> i64 {
    if index < 0 { listed as i64 + index } else { index - 1 }
}

fn out_of_range(index: i64, vertices: usize) -> Fault {
    Fault::IndexOutOfRange { index, vertices, first: 1 }
}
