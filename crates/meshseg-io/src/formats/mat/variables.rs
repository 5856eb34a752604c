//! Finds the arrays that can make a mesh among a file's variables and their fields.

use std::collections::BTreeMap;
use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::element::{COMPRESSED, Elements, Numbers, TAG_BYTES, damaged};
use crate::error::Fault;
use crate::formats::scalar::ByteOrder;
use crate::formats::{room_for, within_limit};

const HEADER_BYTES: usize = 128;
const WANTED: [&str; 5] = ["X", "Y", "Z", "VERT", "TRIV"];

/// For all that is read of one file. MATLAB itself saves no larger variable in this format.
const MOST_BYTES: usize = i32::MAX as usize;
/// The most that deflate can shrink anything.
const BEST_COMPRESSION: u64 = 1032;
const MOST_DIMENSIONS: usize = 64;
const MOST_NAME_BYTES: usize = 1 << 20;
/// A number as stored, with room to grow, and as part of the mesh.
const BYTES_PER_NUMBER: usize = 24;

// Array classes and flags.
const STRUCT: u32 = 2;
const SINGLE: u32 = 7;
const NUMERIC: std::ops::RangeInclusive<u32> = 6..=15;
const COMPLEX: u32 = 0x800;

pub(super) struct Array {
    pub shape: Vec<usize>,
    pub single_precision: bool,
    /// Column by column, as many as the shape says.
    pub numbers: Numbers,
}

/// The wanted arrays of one struct, or of the file itself.
pub(super) type Arrays = BTreeMap<&'static str, Array>;

#[derive(Default)]
pub(super) struct Variables {
    pub loose: Arrays,
    pub structs: Vec<(String, Arrays)>,
    bytes_read: usize,
}

struct Header {
    flags: u32,
    shape: Vec<usize>,
    name: String,
}

impl Variables {
    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        let order = byte_order(bytes)?;
        let (mut variables, mut rest) = (Self::default(), &bytes[HEADER_BYTES..]);
        while !rest.is_empty() {
            let start = bytes.len() - rest.len();
            let after = variables.read_element(rest, order);
            rest = after.map_err(|fault| fault.within(format!("the variable at byte {start}")))?;
        }
        Ok(variables)
    }

    /// Reads the element that `bytes` begin with, and returns what follows it.
    fn read_element<'a>(&mut self, bytes: &'a [u8], order: ByteOrder) -> Result<&'a [u8], Fault> {
        let tag = Elements::new(&mut &*bytes, order, bytes.len() as u64).tag()?;
        let (mut element, rest) = (bytes.split_at_checked((TAG_BYTES + tag.size) as usize))
            .ok_or(Fault::Truncated("the end of a variable"))?;
        if tag.code != COMPRESSED {
            let mut elements = Elements::new(&mut element, order, TAG_BYTES + tag.size);
            self.read_variable(elements.matrix()?)?;
            return Ok(rest);
        }
        let mut inflated = ZlibDecoder::new(&element[TAG_BYTES as usize..]);
        let mut elements = Elements::new(&mut inflated, order, tag.size * BEST_COMPRESSION);
        // The checksum is only compared on reaching the end of the stream.
        if self.read_variable(elements.matrix()?)? && inflated.read(&mut [0]).map_err(damaged)? > 0
        {
            return Err(damaged("it expands to more than it states"));
        }
        Ok(rest)
    }

    /// Returns whether the variable was read to its end. Others are not even inflated.
    fn read_variable(&mut self, mut matrix: Elements) -> Result<bool, Fault> {
        let size = matrix.left as usize;
        let header = Header::read(&mut matrix)?;
        let header =
            header.filter(|header| header.is_one_struct() || wanted(&header.name).is_some());
        let to_read = if header.is_some() { size } else { size - matrix.left as usize };
        self.bytes_read = self.bytes_read.saturating_add(to_read);
        within_limit(self.bytes_read, "bytes of variables", MOST_BYTES)?;

        let Some(header) = header else { return Ok(false) };
        if header.is_one_struct() {
            let arrays = read_fields(&mut matrix)?;
            if !arrays.is_empty() {
                self.structs.push((header.name, arrays));
            }
        } else if let Some(name) = wanted(&header.name) {
            self.loose.extend(read_array(header, &mut matrix)?.map(|array| (name, array)));
        }
        matrix.skip(matrix.left)?;
        Ok(true)
    }
}

fn byte_order(bytes: &[u8]) -> Result<ByteOrder, Fault> {
    match bytes.get(HEADER_BYTES - 4..HEADER_BYTES) {
        Some(b"\x00\x01IM") => Ok(ByteOrder::Little),
        Some(b"\x01\x00MI") => Ok(ByteOrder::Big),
        Some(b"\x00\x02IM" | b"\x02\x00MI") => Err(Fault::Unsupported {
            what: "a version 7.3 (HDF5) MAT file",
            remedy: "load it in MATLAB and save it again with `save(FILE, '-v7')`",
        }),
        _ => Err(Fault::WrongFormat("a MAT file saved with `-v6` or `-v7`")),
    }
}

fn wanted(name: &str) -> Option<&'static str> {
    WANTED.into_iter().find(|wanted| *wanted == name)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned()
}

impl Header {
    /// `None` for anything but structs and real, dense arrays.
    fn read(matrix: &mut Elements) -> Result<Option<Self>, Fault> {
        if matrix.left == 0 {
            return Ok(None);
        }
        let flags = first_number(matrix, 2)? as u32;
        let class = flags & 0xff;
        if class != STRUCT && !NUMERIC.contains(&class) || flags & COMPLEX != 0 {
            return Ok(None);
        }
        let sizes = matrix.numbers(MOST_DIMENSIONS)?;
        let shape = (0..sizes.len()).map(|axis| sizes.get(axis) as usize).collect();
        Ok(Some(Self { flags, shape, name: text(&matrix.numbers(MOST_NAME_BYTES)?.bytes) }))
    }

    fn class(&self) -> u32 {
        self.flags & 0xff
    }

    fn is_one_struct(&self) -> bool {
        self.class() == STRUCT && self.shape.iter().all(|&size| size == 1)
    }
}

fn first_number(matrix: &mut Elements, most: usize) -> Result<f64, Fault> {
    let numbers = matrix.numbers(most)?;
    if numbers.len() == 0 { Err(damaged("an array's header is empty")) } else { Ok(numbers.get(0)) }
}

fn read_fields(matrix: &mut Elements) -> Result<Arrays, Fault> {
    let name_length = (first_number(matrix, 1)? as usize).max(1);
    let mut arrays = Arrays::new();
    for name in matrix.numbers(MOST_NAME_BYTES)?.bytes.chunks(name_length) {
        let mut field = matrix.matrix()?;
        if let Some(name) = wanted(&text(name))
            && let Some(header) = Header::read(&mut field)?
        {
            arrays.extend(read_array(header, &mut field)?.map(|array| (name, array)));
        }
        field.skip(field.left)?;
    }
    Ok(arrays)
}

/// `None` if the array is empty or a struct.
fn read_array(header: Header, matrix: &mut Elements) -> Result<Option<Array>, Fault> {
    let count = header.shape.iter().fold(1, |count, size| size.saturating_mul(count));
    if header.class() == STRUCT || count == 0 {
        return Ok(None);
    }
    if count as u64 > matrix.left {
        return Err(Fault::Overpromised { count, what: "numbers".into() });
    }
    room_for::<[u8; BYTES_PER_NUMBER]>(count)?;
    let numbers = matrix.numbers(count)?;
    if numbers.len() < count {
        return Err(Fault::Overpromised { count, what: "numbers".into() });
    }
    Ok(Some(Array { single_precision: header.class() == SINGLE, shape: header.shape, numbers }))
}
