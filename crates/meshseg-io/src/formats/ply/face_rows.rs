//! The poses of a sequence nearly always end in the same faces, byte for byte. Comparing those
//! bytes is several times faster than parsing them again.

use std::sync::OnceLock;

use super::header::{Element, Property};
use crate::formats::scalar::ByteOrder;

/// The faces at the end of a binary file, with all that their meaning depends on.
pub(crate) struct FaceRows {
    layout: (Vec<Property>, usize, usize, ByteOrder),
    bytes: Vec<u8>,
}

/// What to do with a file's faces.
#[derive(Clone, Copy)]
pub(crate) enum Faces<'a> {
    Parse,
    ParseAndRemember(&'a OnceLock<FaceRows>),
    SkipIfSame(&'a FaceRows),
}

impl Faces<'_> {
    /// Whether these rows of a file's last element need no parsing.
    pub(super) fn meet(
        self,
        faces: &Element,
        vertices: usize,
        order: ByteOrder,
        bytes: &[u8],
    ) -> bool {
        let layout = (faces.properties.clone(), faces.count, vertices, order);
        match self {
            Self::Parse => false,
            Self::ParseAndRemember(memory) => {
                memory.get_or_init(|| FaceRows { layout, bytes: bytes.into() });
                false
            }
            Self::SkipIfSame(known) => known.layout == layout && known.bytes == bytes,
        }
    }
}
