//! A GLB's binary chunk, with the views and accessors that describe it.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::formats::invalid_input;

/// What a view's data is for.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Vertices,
    Indices,
    Other,
}

pub(super) trait Component: Copy + Into<f64> {
    const CODE: u32;
    fn append_to(self, bytes: &mut Vec<u8>);
}

macro_rules! component {
    ($type:ty, $code:expr) => {
        impl Component for $type {
            const CODE: u32 = $code;
            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }
    };
}
component!(u16, 5123);
component!(u32, 5125);
component!(f32, 5126);

pub(super) fn out_of_range() -> io::Error {
    invalid_input("glTF holds single-precision numbers, and these are out of their range; set a scale (--scale)".into())
}

/// Every element written is a multiple of four bytes, so nothing needs padding.
#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Adds an accessor, and returns its number.
    pub fn add<T: Component, const N: usize>(
        &mut self,
        elements: &[[T; N]],
        target: Target,
    ) -> io::Result<usize> {
        if !elements.as_flattened().iter().all(|&value| value.into().is_finite()) {
            return Err(out_of_range());
        }
        let mut view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(elements)});
        match target {
            Target::Vertices => view["target"] = 34962.into(),
            Target::Indices => view["target"] = 34963.into(),
            Target::Other => {}
        }
        elements.as_flattened().iter().for_each(|value| value.append_to(&mut self.bytes));
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.accessors.push(json!({"bufferView": self.views.len(), "componentType": T::CODE, "count": elements.len(), "type": shape}));
        self.views.push(view);
        Ok(self.accessors.len() - 1)
    }

    /// Like [`add`](Self::add), with the range that positions and times must state.
    pub fn add_with_range<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
        target: Target,
    ) -> io::Result<usize> {
        let number = self.add(elements, target)?;
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let extreme = |axis: usize| elements.iter().map(|element| element[axis]).reduce(pick);
            self.accessors[number][key] = Value::from_iter((0..N).map(extreme));
        }
        Ok(number)
    }

    pub fn write_glb(self, mut out: impl Write, mut document: Value) -> io::Result<()> {
        document["buffers"] = json!([{"byteLength": self.bytes.len()}]);
        (document["bufferViews"], document["accessors"]) =
            (self.views.into(), self.accessors.into());
        let mut text = serde_json::to_vec(&document)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let too_long = |_| invalid_input("a .glb holds at most 4 GB; use fewer frames".into());
        let length = u32::try_from(28 + text.len() + self.bytes.len()).map_err(too_long)?;
        out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, chunk) in [(b"JSON", &text), (b"BIN\0", &self.bytes)] {
            out.write_all([(chunk.len() as u32).to_le_bytes(), *kind].as_flattened())?;
            out.write_all(chunk)?;
        }
        Ok(())
    }
}
