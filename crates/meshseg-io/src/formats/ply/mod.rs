//! Stanford PLY, as text or binary in either byte order.
//!
//! Reading does not go through `ply-rs-bw`, whose grammar refuses what real exporters write:
//! free text and bare CRs in the header, 64-bit types, blank lines, and numbers such as `.5`.

mod ascii;
mod binary;
mod face_rows;
mod header;
mod look;
mod write;

pub(crate) use face_rows::Faces;
pub(super) use write::is_coloured_by_us;
pub use write::write_coloured_ply;

use super::text::Scanner;
use super::{Contents, Request};
use crate::error::Flaw;
use header::{Encoding, Header};

pub(super) fn read(bytes: &[u8], request: &Request) -> Result<Contents, Flaw> {
    let mut scanner = Scanner::new(bytes);
    let header = Header::read(&mut scanner)?;
    let rows = || scanner.moved_to(scanner.offset());
    let mut contents = match header.encoding {
        Encoding::Ascii => ascii::read(&header, rows()),
        Encoding::Binary(order) => {
            binary::read(&header, order, bytes, scanner.offset(), request.faces)
        }
    }?;
    if request.look {
        contents.look = look::read(&header, rows(), &contents.polygons).unwrap_or_default();
    }
    Ok(contents)
}
