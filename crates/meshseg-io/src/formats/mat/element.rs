//! The tagged elements that a Level 5 file is made of, read from a stream.

use std::io::{self, Read};

use crate::error::Fault;
use crate::formats::room_for;
use crate::formats::scalar::{ByteOrder, Scalar};

pub(super) const MATRIX: u32 = 14;
pub(super) const COMPRESSED: u32 = 15;
pub(super) const TAG_BYTES: u64 = 8;

pub(super) struct Tag {
    pub code: u32,
    pub size: u64,
    /// Up to four bytes are packed into the tag itself.
    packed: Option<[u8; 4]>,
}

/// The numbers of one element, as stored.
pub(super) struct Numbers {
    pub bytes: Vec<u8>,
    scalar: Scalar,
    order: ByteOrder,
}

impl Numbers {
    pub fn len(&self) -> usize {
        self.bytes.len() / self.scalar.size()
    }

    pub fn get(&self, index: usize) -> f64 {
        self.scalar.float(&self.bytes[index * self.scalar.size()..], self.order)
    }
}

/// A run of elements that ends after `left` more bytes.
pub(super) struct Elements<'a> {
    source: &'a mut dyn Read,
    order: ByteOrder,
    pub left: u64,
}

pub(super) fn damaged(what: impl ToString) -> Fault {
    Fault::Damaged(what.to_string())
}

impl<'a> Elements<'a> {
    pub fn new(source: &'a mut dyn Read, order: ByteOrder, size: u64) -> Self {
        Self { source, order, left: size }
    }

    pub fn tag(&mut self) -> Result<Tag, Fault> {
        let mut words = [[0; 4]; 2];
        self.claim(TAG_BYTES)?;
        self.source.read_exact(words.as_flattened_mut()).map_err(damaged)?;
        let [first, second] = words.map(|word| Scalar::U32.float(&word, self.order) as u32);
        match first >> 16 {
            0 if u64::from(second) > self.left => {
                Err(Fault::Overpromised { count: second as usize, what: "bytes".into() })
            }
            0 => Ok(Tag { code: first, size: second.into(), packed: None }),
            size @ 1..=4 => {
                Ok(Tag { code: first & 0xffff, size: size.into(), packed: Some(words[1]) })
            }
            _ => Err(damaged("an element has no valid tag")),
        }
    }

    /// The next element's numbers or text, of which there may be `most`.
    pub fn numbers(&mut self, most: usize) -> Result<Numbers, Fault> {
        let tag = self.tag()?;
        let scalar = match tag.code {
            1 => Scalar::I8,
            2 | 16 => Scalar::U8,
            3 => Scalar::I16,
            4 => Scalar::U16,
            5 => Scalar::I32,
            6 => Scalar::U32,
            7 => Scalar::F32,
            9 => Scalar::F64,
            12 => Scalar::I64,
            13 => Scalar::U64,
            code => return Err(damaged(format!("an element of type {code} stands for numbers"))),
        };
        let size = tag.size as usize;
        if size > most.saturating_mul(scalar.size()) {
            return Err(damaged("an element is longer than it should be"));
        }
        if let Some(packed) = tag.packed {
            return Ok(Numbers { bytes: packed[..size].to_vec(), scalar, order: self.order });
        }
        room_for::<u8>(size)?;
        self.claim(tag.size)?;
        // Grows with what really arrives, since a compressed stream's tags can promise anything.
        let mut bytes = Vec::new();
        if self.source.take(tag.size).read_to_end(&mut bytes).map_err(damaged)? < size {
            return Err(Fault::Truncated("the end of an array"));
        }
        self.skip((tag.size.next_multiple_of(TAG_BYTES) - tag.size).min(self.left))?;
        Ok(Numbers { bytes, scalar, order: self.order })
    }

    /// The elements inside the next one, a matrix. Read or skip them all before going on here.
    pub fn matrix(&mut self) -> Result<Elements<'_>, Fault> {
        let tag = self.tag()?;
        if tag.code != MATRIX || tag.packed.is_some() {
            return Err(damaged(format!("an element of type {} stands for an array", tag.code)));
        }
        self.claim(tag.size)?;
        Ok(Elements::new(self.source, self.order, tag.size))
    }

    pub fn skip(&mut self, size: u64) -> Result<(), Fault> {
        self.claim(size)?;
        if io::copy(&mut self.source.take(size), &mut io::sink()).map_err(damaged)? < size {
            return Err(Fault::Truncated("the end of an array"));
        }
        Ok(())
    }

    fn claim(&mut self, size: u64) -> Result<(), Fault> {
        self.left = self.left.checked_sub(size).ok_or(Fault::Truncated("the end of an array"))?;
        Ok(())
    }
}
