//! Geomview's OFF, as text in three dimensions.

use meshseg_mesh::{Frame, Polygons};

use super::Contents;
use super::text::Scanner;
use crate::error::{Fault, Flaw};

pub(super) fn read(text: &str) -> Result<Contents, Flaw> {
    let mut scanner = Scanner::new(text.as_bytes());
    scanner.check_room_to_parse()?;
    read_keyword(&mut scanner)?;
    let vertices = scanner.count("the number of vertices")?;
    scanner.find_word();
    let faces = scanner.count("the number of faces")?;
    scanner.skip_line();

    // Normals, colours and texture coordinates follow on the same line, and are skipped.
    let mut points = Vec::with_capacity(scanner.room_for_points(vertices));
    for _ in 0..vertices {
        scanner.promised_row(vertices, "vertices")?;
        points.push(scanner.point()?);
        scanner.skip_line();
    }

    let mut polygons = Polygons::default();
    let mut corners = Vec::new();
    for _ in 0..faces {
        scanner.promised_row(faces, "faces")?;
        scanner.counted_polygon(vertices, &mut corners, &mut polygons)?;
        scanner.skip_line();
    }
    Contents::single(Frame::F64(points), polygons, scanner.ending())
}

/// Passes the optional `[ST][C][N]OFF`. ModelNet glues the counts to it.
fn read_keyword(scanner: &mut Scanner) -> Result<(), Flaw> {
    let unsupported = |what| Fault::Unsupported { what, remedy: "export plain OFF, PLY or OBJ" };
    scanner.find_word();
    for prefix in ["ST", "C", "N"] {
        scanner.eat(prefix.as_bytes());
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
    Ok(())
}
