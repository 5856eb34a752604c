use std::io::{self, BufReader, Read};

use super::MAGIC;
use crate::error::Fault;
use crate::formats::scalar::{ByteOrder, Coordinate, Scalar};
use crate::formats::text::decode;
use crate::formats::{BUFFER_BYTES, room_for, zeros};

/// One array, whose values are read in the order that they are stored in.
pub(super) struct Array<R> {
    pub shape: Vec<usize>,
    /// Whether the first index varies fastest.
    pub fortran_order: bool,
    pub scalar: Scalar,
    order: ByteOrder,
    pub len: usize,
    source: BufReader<R>,
    scratch: Vec<u8>,
}

/// An array's shape, and its values with the last index varying fastest.
pub type FloatArray = (Vec<usize>, Vec<f64>);

pub(super) fn damaged(error: impl ToString) -> Fault {
    Fault::Damaged(error.to_string())
}

impl<R: Read> Array<R> {
    /// Reads the header and checks it against `size`, the most bytes that `source` can hold.
    pub fn open(source: R, size: u64) -> Result<Self, Fault> {
        let mut source = BufReader::with_capacity(BUFFER_BYTES, source);
        let (header, header_size) = read_header(&mut source)?;
        let unreadable = || Fault::WrongFormat("a NumPy array");
        let field = |key| field(&header, key).ok_or_else(unreadable);

        let (scalar, order) = parse_type(field("descr")?)?;
        let fortran_order = field("fortran_order")?.starts_with("True");
        let shape = parse_shape(field("shape")?).ok_or_else(unreadable)?;
        let len = shape.iter().fold(1usize, |len, &side| len.saturating_mul(side));
        if len as u64 > size.saturating_sub(header_size) / scalar.size() as u64 {
            return Err(Fault::Overpromised { count: len, what: "values".into() });
        }
        Ok(Self { shape, fortran_order, scalar, order, len, source, scratch: Vec::new() })
    }

    pub fn wrong_shape(&self, expected: &'static str) -> Fault {
        Fault::Shape { found: self.shape.clone(), expected }
    }

    fn convert<T>(
        &mut self,
        values: &mut [T],
        convert: impl Fn(&[u8]) -> Result<T, Fault>,
    ) -> Result<(), Fault> {
        let size = self.scalar.size();
        for chunk in values.chunks_mut(BUFFER_BYTES / size) {
            self.scratch.resize(chunk.len() * size, 0);
            self.source.read_exact(&mut self.scratch).map_err(damaged)?;
            for (value, bytes) in chunk.iter_mut().zip(self.scratch.chunks_exact(size)) {
                *value = convert(bytes)?;
            }
        }
        Ok(())
    }

    /// Fills `values` with the next values.
    pub fn read_coordinates<T: Coordinate>(&mut self, values: &mut [T]) -> Result<(), Fault> {
        let (scalar, order) = (self.scalar, self.order);
        if (scalar, order) == (T::SCALAR, ByteOrder::NATIVE) {
            return self.source.read_exact(bytemuck::cast_slice_mut(values)).map_err(damaged);
        }
        self.convert(values, |bytes| Ok(T::narrow(scalar.float(bytes, order))))
    }

    pub fn skip(&mut self, values: usize) -> Result<(), Fault> {
        let size = values as u64 * self.scalar.size() as u64;
        let skipped = io::copy(&mut (&mut self.source).take(size), &mut io::sink());
        if skipped.map_err(damaged)? == size {
            Ok(())
        } else {
            Err(Fault::Truncated("the array does"))
        }
    }

    /// Comes to the end, which is when an archive compares its checksum.
    pub fn finish(mut self) -> Result<(), Fault> {
        match self.source.read(&mut [0]).map_err(damaged)? {
            0 => Ok(()),
            _ => {
                Err(Fault::Unexpected { expected: "one array", found: "more data after it".into() })
            }
        }
    }

    /// All values, which must be whole numbers.
    pub fn into_integers(mut self) -> Result<Vec<i64>, Fault> {
        let (scalar, order) = (self.scalar, self.order);
        room_for::<i64>(self.len)?;
        let mut values = zeros(self.len)?;
        self.convert(&mut values, |bytes| {
            scalar.integer(bytes, order).ok_or_else(|| Fault::Unexpected {
                expected: "a whole number",
                found: format!("{:?}", scalar.float(bytes, order)),
            })
        })?;
        self.finish()?;
        Ok(values)
    }

    /// The shape and all values, which must be in C order.
    pub fn into_floats(mut self) -> Result<FloatArray, Fault> {
        if self.fortran_order {
            return Err(Fault::Unexpected { expected: "C order", found: "Fortran order".into() });
        }
        room_for::<f64>(self.len)?;
        let (shape, mut values) = (self.shape.clone(), zeros(self.len)?);
        self.read_coordinates(&mut values)?;
        self.finish().map(|()| (shape, values))
    }

    /// The whole numbers of one row or column.
    pub fn into_list(self) -> Result<Vec<i64>, Fault> {
        if self.shape.iter().filter(|&&side| side != 1).count() > 1 {
            return Err(self.wrong_shape("of one row"));
        }
        self.into_integers()
    }
}

/// The header's dictionary, and the number of bytes before the values.
fn read_header(source: &mut impl Read) -> Result<(String, u64), Fault> {
    let mut fill = |bytes: &mut [u8]| {
        source.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Fault::Truncated("the end of the array's header"),
            _ => damaged(error),
        })
    };
    let mut start = [0; 8];
    fill(&mut start)?;
    let length_size = match start.strip_prefix(MAGIC) {
        Some([1, _]) => 2,
        Some([2 | 3, _]) => 4,
        _ => return Err(Fault::WrongFormat("a NumPy array")),
    };
    let mut length = [0; 4];
    fill(&mut length[..length_size])?;
    // Only record types, which are refused anyway, need a longer header.
    let length = u16::try_from(u32::from_le_bytes(length))
        .map_err(|_| Fault::WrongFormat("a NumPy array"))?;
    let mut header = vec![0; length.into()];
    fill(&mut header)?;
    Ok((decode(&header).into_owned(), (start.len() + length_size + header.len()) as u64))
}

/// The text from a key's value to the end of the dictionary.
fn field<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let (_, after_key) = header.split_once(key)?;
    Some(after_key.split_once(':')?.1.trim_start())
}

fn parse_type(value: &str) -> Result<(Scalar, ByteOrder), Fault> {
    let quotes = ['\'', '"'];
    let name = value.strip_prefix(quotes).and_then(|value| value.split(quotes).next());
    let name = name.ok_or_else(|| Fault::ElementType("of records".into()))?;
    let order = match name.chars().next() {
        Some('<') => ByteOrder::Little,
        Some('>') => ByteOrder::Big,
        _ => ByteOrder::NATIVE,
    };
    let scalar = match name.trim_start_matches(['<', '>', '|', '=']) {
        "i1" => Scalar::I8,
        "i2" => Scalar::I16,
        "i4" => Scalar::I32,
        "i8" => Scalar::I64,
        "u1" | "b1" => Scalar::U8,
        "u2" => Scalar::U16,
        "u4" => Scalar::U32,
        "u8" => Scalar::U64,
        "f2" => Scalar::F16,
        "f4" => Scalar::F32,
        "f8" => Scalar::F64,
        "O" => {
            return Err(Fault::ElementType("`object`, which rows of unequal length get,".into()));
        }
        _ => return Err(Fault::ElementType(format!("`{}`", name.escape_debug()))),
    };
    Ok((scalar, order))
}

fn parse_shape(value: &str) -> Option<Vec<usize>> {
    let (sides, _) = value.strip_prefix('(')?.split_once(')')?;
    let sides = sides.split(',').map(str::trim).filter(|side| !side.is_empty());
    // Python 2 wrote long integers with an L.
    sides.map(|side| side.trim_end_matches('L').parse().ok()).collect()
}
