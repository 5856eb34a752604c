//! Words and numbers in line-based text, scanned as bytes and without allocation.

use std::borrow::Cow;
use std::path::Path;

use meshseg_mesh::Polygons;

use super::scalar::whole;
use super::{Ending, corner, push_polygon, read_bytes, room_for};
use crate::error::{Fault, Flaw, Place, ReadError};

/// Reads a text file: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    Ok(decode(&read_bytes(path)?).into_owned())
}

pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A cursor that never passes a line end unless asked to. `#` starts a comment, and a backslash
/// at the end of a line joins the next one to it.
pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

#[inline(always)]
fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Control characters count as space: ZBrush ends its files with a NUL.
#[inline(always)]
fn is_space(byte: u8) -> bool {
    byte <= b' '
}

#[inline(always)]
fn ends_word(byte: u8) -> bool {
    is_space(byte) || byte == b'#' || byte == b'\\'
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn moved_to(&self, offset: usize) -> Self {
        Self { bytes: self.bytes, at: offset }
    }

    /// Checks for the most memory that the rest of the text can take as a mesh: a point for each
    /// line and a corner for each word, in lists that grow by doubling.
    pub fn check_room_to_parse(&self) -> Result<(), Flaw> {
        const MOST_FOR_A_BYTE: usize = 8;
        room_for::<[u8; MOST_FOR_A_BYTE]>(self.rest().len())
            .or_else(|_| {
                let (mut lines, mut words) = (0usize, 0usize);
                for pair in self.rest().windows(2) {
                    lines += usize::from(is_line_end(pair[0]) && !is_line_end(pair[1]));
                    words += usize::from(is_space(pair[0]) && !is_space(pair[1]));
                }
                room_for::<[u8; 2]>(lines * size_of::<[f64; 3]>() + words * size_of::<u32>())
            })
            .map_err(|fault| fault.at(Place::WholeFile))
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// The end of the text reads as a line end.
    #[inline(always)]
    fn byte_at(&self, offset: usize) -> u8 {
        self.bytes.get(offset).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.byte_at(self.at)
    }

    /// Passes `prefix` if it comes next.
    pub fn eat(&mut self, prefix: &[u8]) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    /// Moves to the next word on this line, if there is one.
    #[inline(always)]
    pub fn has_word(&mut self) -> bool {
        loop {
            match self.peek() {
                b' ' => self.at += 1,
                b'\n' | b'\r' | b'#' => return false,
                b'\\' if self.join_lines() => {}
                byte if is_space(byte) => self.at += 1,
                _ => return true,
            }
        }
    }

    #[cold]
    fn join_lines(&mut self) -> bool {
        let after = &self.rest()[1..];
        let spaces = after.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        let line_end = match after[spaces..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return false,
        };
        self.at += 1 + spaces + line_end;
        true
    }

    /// Moves to the next word on this line or a later one, if there is one.
    #[inline(always)]
    pub fn find_word(&mut self) -> bool {
        while !self.has_word() {
            self.skip_line();
            if self.at == self.bytes.len() {
                return false;
            }
            self.at += 1;
        }
        true
    }

    /// Moves up to the end of this line.
    #[inline(always)]
    pub fn skip_line(&mut self) {
        if !is_line_end(self.peek()) {
            self.at += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
        }
    }

    /// Passes whatever is left of the word at the cursor, and returns it.
    #[inline(always)]
    pub fn rest_of_word(&mut self) -> &'a [u8] {
        let start = self.at;
        while !is_space(self.peek()) {
            self.at += 1;
        }
        &self.bytes[start..self.at]
    }

    /// Passes what `separator` attaches to the value just read, such as the `/2/3` of `1/2/3`.
    #[inline(always)]
    pub fn skip_attached(&mut self, separator: u8) {
        if self.peek() == separator {
            while !ends_word(self.peek()) {
                self.at += 1;
            }
        }
    }

    /// The next word; empty at the end of the line.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        if self.has_word() { self.rest_of_word() } else { &[] }
    }

    /// The word at the cursor, up to any comment or line continuation. It is never empty.
    #[inline(always)]
    pub fn bare_word(&mut self) -> &'a [u8] {
        let start = self.at;
        self.at += 1;
        while !ends_word(self.peek()) {
            self.at += 1;
        }
        &self.bytes[start..self.at]
    }

    /// Passes the next word on this line, and returns it if it is a number.
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        self.has_word().then(|| fast_float2::parse(self.bare_word()).ok())?
    }

    /// The meaning of the next word, which must have one.
    pub fn keyword<T>(
        &mut self,
        what: &'static str,
        meaning: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Flaw> {
        let start = self.at;
        meaning(self.word()).ok_or_else(|| {
            self.at = start;
            self.expected(what)
        })
    }

    #[inline(always)]
    fn try_float(&mut self) -> Option<f64> {
        let (value, length) = fast_float2::parse_partial(self.rest()).ok()?;
        let end = self.at + length;
        let next = self.byte_at(end);
        // Microsoft's C library prints NaN as `-1.#IND`, which is not -1 and a comment.
        if !ends_word(next) || (next == b'#' && self.bytes[end - 1] == b'.') {
            return None;
        }
        self.at = end;
        Some(value)
    }

    /// A finite number.
    #[inline(always)]
    pub fn coordinate(&mut self) -> Result<f64, Flaw> {
        self.has_word();
        match self.try_float() {
            Some(value) if value.is_finite() => Ok(value),
            Some(_) => Err(self.flaw(Fault::NotFinite)),
            None => Err(self.expected("a coordinate")),
        }
    }

    #[inline(always)]
    pub fn point(&mut self) -> Result<[f64; 3], Flaw> {
        Ok([self.coordinate()?, self.coordinate()?, self.coordinate()?])
    }

    /// A whole number, also when written as a float. It may be followed directly by `separator`.
    #[inline(always)]
    pub fn integer_before(&mut self, separator: u8, what: &'static str) -> Result<i64, Flaw> {
        const DIGITS_THAT_FIT: usize = 18;
        self.has_word();
        let negative = self.peek() == b'-';
        let start = self.at + usize::from(negative);
        let (mut end, mut value) = (start, 0i64);
        while let digit @ b'0'..=b'9' = self.byte_at(end) {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            end = end.wrapping_add(1);
        }
        let next = self.byte_at(end);
        if (1..=DIGITS_THAT_FIT).contains(&(end - start)) && (ends_word(next) || next == separator)
        {
            self.at = end;
            return Ok(if negative { -value } else { value });
        }
        self.unusual_integer(what)
    }

    #[inline(always)]
    pub fn integer(&mut self, what: &'static str) -> Result<i64, Flaw> {
        self.integer_before(b' ', what)
    }

    #[cold]
    fn unusual_integer(&mut self, what: &'static str) -> Result<i64, Flaw> {
        self.keyword(what, |word| {
            let word = str::from_utf8(word).ok()?;
            word.parse().ok().or_else(|| whole(fast_float2::parse(word).ok()?))
        })
    }

    /// A whole number that is not negative.
    #[inline(always)]
    pub fn count(&mut self, what: &'static str) -> Result<usize, Flaw> {
        let value = self.integer(what)?;
        usize::try_from(value)
            .map_err(|_| self.flaw(Fault::Unexpected { expected: what, found: value.to_string() }))
    }

    /// An index counted from 0.
    #[inline(always)]
    pub fn corner(&mut self, vertices: usize) -> Result<u32, Flaw> {
        let index = self.integer("a vertex index")?;
        corner(index, vertices).map_err(|fault| self.flaw(fault))
    }

    /// Reads a number of corners and that many indices counted from 0, by way of `corners`.
    #[inline(always)]
    pub fn counted_polygon(
        &mut self,
        vertices: usize,
        corners: &mut Vec<u32>,
        polygons: &mut Polygons,
    ) -> Result<(), Flaw> {
        corners.clear();
        for _ in 0..self.count("a number of corners")? {
            corners.push(self.corner(vertices)?);
        }
        push_polygon(polygons, corners).map_err(|fault| self.flaw(fault))
    }

    /// How the text ends, once every row that is wanted has been read.
    pub fn ending(&mut self) -> Ending {
        if self.find_word() && matches!(self.peek(), b'0'..=b'9' | b'-') {
            return Ending::Surplus;
        }
        let last_line = self.bytes.rsplit(|&byte| is_line_end(byte)).next().unwrap_or_default();
        let ends_in_value = last_line.last().is_some_and(|&byte| !is_space(byte));
        if ends_in_value && !last_line.contains(&b'#') { Ending::Abrupt } else { Ending::Clean }
    }

    /// Lines are counted only when something has gone wrong.
    #[cold]
    pub fn line_of(&self, offset: usize) -> Place {
        let ends = memchr::memchr2_iter(b'\n', b'\r', &self.bytes[..offset]);
        let starts_crlf = |at: &usize| self.bytes[*at..].starts_with(b"\r\n");
        Place::Line(1 + ends.filter(|at| !starts_crlf(at)).count())
    }

    #[cold]
    pub fn flaw(&self, fault: Fault) -> Flaw {
        fault.at(self.line_of(self.at))
    }

    /// The flaw that the next word is not what was `expected`.
    #[cold]
    pub fn expected(&mut self, expected: &'static str) -> Flaw {
        const LONGEST_QUOTE: usize = 40;
        let word = self.word();
        let word = decode(&word[..word.len().min(LONGEST_QUOTE)]);
        self.flaw(if word.contains(',') {
            Fault::Comma(word.into())
        } else if self.rest().is_empty() && word.chars().all(|c| "+-.".contains(c)) {
            Fault::Truncated(expected)
        } else if word.is_empty() {
            Fault::Unexpected { expected, found: "the end of the line".into() }
        } else {
            Fault::Unexpected { expected, found: format!("`{}`", word.escape_debug()) }
        })
    }

    /// Moves to the next of the `count` rows of `what` that a header promised.
    #[inline(always)]
    pub fn promised_row(&mut self, count: usize, what: &str) -> Result<(), Flaw> {
        if self.find_word() {
            Ok(())
        } else {
            Err(self.flaw(Fault::Overpromised { count, what: what.into() }))
        }
    }

    /// A capacity for `count` points that a false header cannot inflate.
    pub fn room_for_points(&self, count: usize) -> usize {
        count.min(self.rest().len() / "0 0 0\n".len() + 1)
    }
}
