//! The `vt` and `vn` of each corner, in a pass of its own that only one file of a sequence gets.

use super::from_zero;
use super::objects::Objects;
use crate::formats::text::Scanner;
use crate::formats::{Selection, Shading};

/// Values, and which of them each corner uses.
#[derive(Default)]
struct Attribute<T> {
    values: Vec<T>,
    of_corners: Vec<Option<u32>>,
}

impl<T: Copy + Default> Attribute<T> {
    fn add_corner(&mut self, field: Option<&[u8]>) {
        let index = field.and_then(|field| str::from_utf8(field).ok()?.parse().ok());
        let index = index.and_then(|index| from_zero(index, self.values.len()).try_into().ok());
        self.of_corners.push(index);
    }

    fn by_corner(&self) -> Vec<T> {
        let value = |index: &Option<u32>| self.values.get((*index)? as usize).copied();
        self.of_corners.iter().map(|index| value(index).unwrap_or_default()).collect()
    }
}

/// Whatever is missing or unreadable counts as zero, since the parts do not depend on it.
pub(super) fn read(text: &str, selection: &Selection, corners: usize) -> Shading {
    if !(text.contains("vt") || text.contains("vn")) || !Shading::fits(corners) {
        return Shading::default();
    }
    let mut scanner = Scanner::new(text.as_bytes());
    let mut objects = Objects::new(selection);
    let (mut uvs, mut normals) = (Attribute::default(), Attribute::default());
    while scanner.find_word() {
        match scanner.rest_of_word() {
            b"vt" => uvs.values.push(numbers(&mut scanner)),
            b"vn" => normals.values.push(numbers(&mut scanner)),
            b"f" | b"fo" if objects.takes_face() => {
                while scanner.has_word() {
                    let mut fields = scanner.bare_word().split(|&byte| byte == b'/').skip(1);
                    uvs.add_corner(fields.next());
                    normals.add_corner(fields.next());
                }
            }
            b"o" => objects.begin_object(&mut scanner),
            b"g" => objects.begin_groups(&mut scanner),
            _ => {}
        }
        scanner.skip_line();
    }
    Shading::tidied(uvs.by_corner(), normals.by_corner(), corners)
}

fn numbers<const N: usize>(scanner: &mut Scanner) -> [f32; N] {
    std::array::from_fn(|_| scanner.number().unwrap_or_default() as f32)
}
