use meshseg_mesh::{Frame, Polygons};

use super::header::{Header, Kind, Property};
use crate::error::Flaw;
use crate::formats::Contents;
use crate::formats::text::Scanner;

/// Each row is one line, so that a missing value cannot shift those after it unnoticed.
pub(super) fn read(header: &Header, mut scanner: Scanner) -> Result<Contents, Flaw> {
    scanner.check_room_to_parse()?;
    let mut points = Vec::with_capacity(scanner.room_for_points(header.vertices));
    let mut polygons = Polygons::default();
    let mut point = [0.0; 3];
    let mut corners = Vec::new();

    for element in &header.elements {
        for _ in 0..element.count {
            scanner.promised_row(element.count, &element.plural)?;
            for property in &element.properties {
                match *property {
                    Property::Coordinate { axis, .. } => point[axis] = scanner.coordinate()?,
                    Property::Corners { .. } => {
                        scanner.counted_polygon(header.vertices, &mut corners, &mut polygons)?
                    }
                    Property::OtherScalar(_) => skip_value(&mut scanner)?,
                    Property::OtherList { .. } => {
                        for _ in 0..scanner.count("the length of a list")? {
                            skip_value(&mut scanner)?;
                        }
                    }
                }
            }
            if scanner.has_word() {
                return Err(scanner.expected("no more values than the header declares"));
            }
            if element.kind == Kind::Vertex {
                points.push(point);
            }
        }
    }
    Contents::single(Frame::F64(points), polygons, scanner.ending())
}

#[inline(always)]
fn skip_value(scanner: &mut Scanner) -> Result<(), Flaw> {
    match scanner.word() {
        [] => Err(scanner.expected("a value that the header declares")),
        _ => Ok(()),
    }
}
