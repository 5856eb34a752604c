//! Geomview's OFF, as text in three dimensions.

use meshseg_mesh::{Frame, Polygons};

use super::text::Scanner;
use super::{Contents, Ending, push_polygon};
use crate::error::{Fault, Flaw};

/// What ends the header and each vertex.
#[derive(Clone, Copy)]
enum Layout {
    /// The end of the line, as nearly all programs write it, with whatever columns they like.
    Rows,
    /// The number of values, as the specification has it. A vertex has `extras` after x, y and z.
    Free { extras: usize },
}

pub(super) fn read(text: &str) -> Result<Contents, Flaw> {
    let mut scanner = Scanner::new(text.as_bytes());
    scanner.check_room_to_parse()?;
    let extras = read_keyword(&mut scanner)?;
    let read = |layout| read_mesh(scanner.moved_to(scanner.offset()), layout);
    let fits = |mesh: &Result<Contents, Flaw>| {
        mesh.as_ref().is_ok_and(|mesh| mesh.ending != Ending::Surplus)
    };
    let by_rows = read(Layout::Rows);
    if fits(&by_rows) {
        return by_rows;
    }
    // Only rows can tell which line is at fault.
    Some(read(Layout::Free { extras })).filter(fits).unwrap_or(by_rows)
}

fn read_mesh(mut scanner: Scanner, layout: Layout) -> Result<Contents, Flaw> {
    let vertices = scanner.count("the number of vertices")?;
    scanner.find_word();
    let faces = scanner.count("the number of faces")?;
    let points = match layout {
        Layout::Rows => points_in_rows(&mut scanner, vertices)?,
        Layout::Free { extras } => free_points(&mut scanner, vertices, extras)?,
    };

    let mut polygons = Polygons::default();
    let mut corners = Vec::new();
    for _ in 0..faces {
        scanner.promised_row(faces, "faces")?;
        match layout {
            Layout::Rows => scanner.counted_polygon(vertices, &mut corners, &mut polygons)?,
            Layout::Free { .. } => {
                free_polygon(&mut scanner, vertices, &mut corners, &mut polygons)?
            }
        }
        // In either layout, the rest of the line is the face's colour.
        scanner.skip_line();
    }
    Contents::single(Frame::F64(points), polygons, scanner.ending())
}

fn points_in_rows(scanner: &mut Scanner, count: usize) -> Result<Vec<[f64; 3]>, Flaw> {
    scanner.skip_line();
    let mut points = Vec::with_capacity(scanner.room_for_points(count));
    for _ in 0..count {
        scanner.promised_row(count, "vertices")?;
        points.push(scanner.point()?);
        scanner.skip_line();
    }
    Ok(points)
}

fn free_points(scanner: &mut Scanner, count: usize, extras: usize) -> Result<Vec<[f64; 3]>, Flaw> {
    scanner.find_word();
    scanner.count("the number of edges")?;
    let mut points = Vec::with_capacity(scanner.room_for_points(count));
    let (mut values, mut is_split) = (vec![0.0; 3 + extras], false);
    for _ in 0..count {
        scanner.find_word();
        is_split = false;
        for value in &mut values {
            is_split |= !scanner.has_word();
            scanner.find_word();
            *value = scanner.coordinate()?;
        }
        points.push([values[0], values[1], values[2]]);
    }
    // That is how rows that have lost a value end: by taking one from the first face.
    if is_split && scanner.has_word() {
        return Err(scanner.expected("the end of the line"));
    }
    Ok(points)
}

fn free_polygon(
    scanner: &mut Scanner,
    vertices: usize,
    corners: &mut Vec<u32>,
    polygons: &mut Polygons,
) -> Result<(), Flaw> {
    corners.clear();
    for _ in 0..scanner.count("a number of corners")? {
        scanner.find_word();
        corners.push(scanner.corner(vertices)?);
    }
    push_polygon(polygons, corners).map_err(|fault| scanner.flaw(fault))
}

/// Passes the optional `[ST][C][N]OFF`, and gives the number of values that it adds to a vertex.
/// MeshLab writes the prefixes in another order, and ModelNet glues the counts to the keyword.
fn read_keyword(scanner: &mut Scanner) -> Result<usize, Flaw> {
    let unsupported = |what| Fault::Unsupported { what, remedy: "export plain OFF, PLY or OBJ" };
    scanner.find_word();
    let (mut prefixes, mut extras) = (vec![("ST", 2), ("C", 4), ("N", 3)], 0);
    while let Some(found) = prefixes.iter().position(|prefix| scanner.eat(prefix.0.as_bytes())) {
        extras += prefixes.remove(found).1;
    }
    if ["4OFF", "nOFF", "4nOFF"].iter().any(|keyword| scanner.eat(keyword.as_bytes())) {
        return Err(scanner.flaw(unsupported("OFF with a dimension of its own")));
    }
    if !scanner.eat(b"OFF") && !scanner.rest().first().is_some_and(u8::is_ascii_digit) {
        return Err(scanner.flaw(Fault::WrongFormat("an OFF file")));
    }
    scanner.find_word();
    if scanner.eat(b"BINARY") {
        return Err(scanner.flaw(unsupported("binary OFF")));
    }
    Ok(extras)
}
