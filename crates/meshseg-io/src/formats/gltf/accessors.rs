//! Typed arrays out of buffers, with every offset checked.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, mesh::Primitive};

use super::buffers::Buffers;
use super::document::Document;
use super::draco::{self, Unpacked};
use super::{damaged, extensions, find, meshopt};
use crate::error::Fault;
use crate::formats::scalar::{ByteOrder, Scalar};

/// How many more implied zeros an accessor may have than the buffers have bytes.
const SPARE_ZEROS: u64 = 1 << 16;

pub struct Accessors<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    /// The views that meshopt compressed, and the accessors that Draco did.
    expanded: HashMap<usize, Vec<u8>>,
    unpacked: HashMap<usize, Unpacked>,
}

/// What an accessor's elements are.
#[derive(Clone, Copy)]
struct Shape {
    scalar: Scalar,
    width: usize,
    count: u64,
}

impl Shape {
    fn element_bytes(self) -> usize {
        self.scalar.size() * self.width
    }

    fn numbers(self, element: &[u8]) -> impl Iterator<Item = f64> {
        let numbers = element.chunks_exact(self.scalar.size());
        numbers.map(move |bytes| self.scalar.float(bytes, ByteOrder::Little))
    }
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, buffers: Buffers<'a>) -> Self {
        Self { document, buffers, expanded: HashMap::new(), unpacked: HashMap::new() }
    }

    /// The files that buffers have been read from.
    pub fn files(&self) -> Vec<std::path::PathBuf> {
        self.buffers.files()
    }

    /// Decodes a primitive that Draco compressed. Its accessors then read as any other.
    pub fn unpack(&mut self, primitive: &Primitive) -> Result<(), Fault> {
        let Some(packed) = draco::Packed::of(primitive)? else { return Ok(()) };
        if !packed.accessors().all(|index| self.unpacked.contains_key(&index)) {
            let unpacked = packed.unpack(self.view(Index::new(packed.buffer_view))?.0)?;
            self.unpacked.extend(unpacked);
        }
        Ok(())
    }

    /// How many numbers an element has.
    pub fn width(&mut self, index: Index<Accessor>) -> Result<usize, Fault> {
        self.shape(index).map(|(_, shape)| shape.width)
    }

    /// The number of elements, once the file is seen to hold them. Nothing is decoded.
    pub fn count(&mut self, index: Index<Accessor>) -> Result<usize, Fault> {
        self.shape(index).map(|(_, shape)| shape.count as usize)
    }

    /// The memory that reading the accessor takes.
    pub fn decoded_bytes(&mut self, index: Index<Accessor>) -> Result<f64, Fault> {
        self.shape(index).map(|(_, shape)| shape.count as f64 * shape.width as f64 * 4.0)
    }

    /// Elements of `N` numbers each, which may be NaN or infinite.
    pub fn floats<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[f32; N]>, Fault> {
        let (accessor, shape) = self.shape(index)?;
        let largest = match shape.scalar {
            Scalar::I8 => Some(127.0),
            Scalar::U8 => Some(255.0),
            Scalar::I16 => Some(32767.0),
            Scalar::U16 => Some(65535.0),
            _ => None,
        };
        match largest.filter(|_| accessor.normalized) {
            Some(largest) => self.decode(index, |number| (number / largest).max(-1.0) as f32),
            None => self.decode(index, |number| number as f32),
        }
    }

    pub fn finite<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[f32; N]>, Fault> {
        let elements = self.floats::<N>(index)?;
        match elements.iter().position(|element| !element.iter().all(|number| number.is_finite())) {
            Some(at) => Err(damaged(format!("accessor {index}: element {at} is not finite"))),
            None => Ok(elements),
        }
    }

    pub fn integers<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[u32; N]>, Fault> {
        if !matches!(self.shape(index)?.1.scalar, Scalar::U8 | Scalar::U16 | Scalar::U32) {
            return Err(damaged(format!("accessor {index} should hold unsigned integers")));
        }
        self.decode(index, |number| number as u32)
    }

    fn shape(&mut self, index: Index<Accessor>) -> Result<(&'a Accessor, Shape), Fault> {
        let accessor = find(&self.document.accessors, "accessor", index.value())?;
        let (Valid(GenericComponentType(component)), Valid(kind)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(damaged(format!("accessor {index} has an unknown type")));
        };
        if matches!(kind, Type::Mat2 | Type::Mat3) {
            return Err(damaged(format!("accessor {index} has a type that geometry never has")));
        }
        if let Some(&Unpacked { scalar, width, count, .. }) = self.unpacked.get(&index.value()) {
            return Ok((accessor, Shape { scalar, width, count: count as u64 }));
        }
        let count = accessor.count.0;
        let shape = Shape { scalar: scalar(component), width: kind.multiplicity(), count };
        if let Some(view) = accessor.buffer_view {
            let offset = accessor.byte_offset.unwrap_or_default().0;
            self.elements(view, offset, shape).map(drop).map_err(inside(index))?;
        } else {
            if let Some(sparse) = &accessor.sparse {
                self.view(sparse.values.buffer_view).map_err(inside(index))?;
            }
            let expanded = self
                .expanded
                .values()
                .map(Vec::len)
                .chain(self.unpacked.values().map(|own| own.count));
            let stored = self.buffers.loaded_bytes() as u64 + SPARE_ZEROS;
            if count > stored && count > stored + expanded.sum::<usize>() as u64 {
                let fault = format!("accessor {index} states {count} elements but stores too few");
                return Err(damaged(fault));
            }
        }
        Ok((accessor, shape))
    }

    fn decode<T: Copy + Default, const N: usize>(
        &mut self,
        index: Index<Accessor>,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, Fault> {
        let (accessor, shape) = self.shape(index)?;
        if shape.width != N {
            let fault = format!("has {} numbers an element where {N} are needed", shape.width);
            return Err(damaged(format!("accessor {index} {fault}")));
        }
        let fill = |element: &mut [T; N], bytes: &[u8]| {
            element.iter_mut().zip(shape.numbers(bytes)).for_each(|(to, from)| *to = convert(from));
        };
        let mut decoded = vec![[T::default(); N]; shape.count as usize];
        if let Some(unpacked) = self.unpacked.get(&index.value()) {
            let stored = unpacked.bytes.chunks(shape.element_bytes());
            decoded.iter_mut().zip(stored).for_each(|(element, bytes)| fill(element, bytes));
        } else if let Some(view) = accessor.buffer_view {
            let stored = self.elements(view, accessor.byte_offset.unwrap_or_default().0, shape)?;
            decoded.iter_mut().zip(stored).for_each(|(element, bytes)| fill(element, bytes));
        }
        let Some(sparse) = &accessor.sparse else { return Ok(decoded) };

        let bad_sparse = |fault: &str| damaged(format!("accessor {index} has {fault}"));
        let (indices, values, count) = (&sparse.indices, &sparse.values, sparse.count.0);
        let Valid(IndexComponentType(component)) = indices.component_type else {
            return Err(bad_sparse("sparse indices of an unknown type"));
        };
        if count > shape.count {
            return Err(bad_sparse("more sparse values than elements"));
        }
        let place = Shape { scalar: scalar(component), width: 1, count };
        let places = self.elements(indices.buffer_view, indices.byte_offset.0, place);
        let places: Vec<f64> =
            places.map_err(inside(index))?.flat_map(|bytes| place.numbers(bytes)).collect();
        let stored =
            self.elements(values.buffer_view, values.byte_offset.0, Shape { count, ..shape });
        for (place, bytes) in places.into_iter().zip(stored.map_err(inside(index))?) {
            let element = decoded.get_mut(place as usize);
            fill(element.ok_or_else(|| bad_sparse("a sparse index past its end"))?, bytes);
        }
        Ok(decoded)
    }

    /// The bytes of each element.
    fn elements(
        &mut self,
        view: Index<View>,
        offset: u64,
        shape: Shape,
    ) -> Result<impl Iterator<Item = &[u8]>, Fault> {
        let (bytes, stride) = self.view(view)?;
        let size = shape.element_bytes();
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(damaged(format!("buffer view {view} has a stride below {size} bytes")));
        }
        let length = match shape.count.checked_sub(1) {
            Some(steps) => steps.saturating_mul(stride as u64).saturating_add(size as u64),
            None => 0,
        };
        let bytes = slice(bytes, offset, length).ok_or_else(|| {
            let elements = format!("{} elements from byte {offset}", shape.count);
            damaged(format!("{elements} run past the end of buffer view {view}"))
        })?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }

    /// A view's bytes and stride.
    pub fn view(&mut self, index: Index<View>) -> Result<(&[u8], Option<usize>), Fault> {
        let view = find(&self.document.buffer_views, "buffer view", index.value())?;
        // Some exporters write 0 for tightly packed, as glTF 1 did.
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        let mark = |name: &&str| view.extensions.as_ref()?.others.get(*name);
        if let Some(mark) = extensions::MESHOPT.iter().find_map(mark) {
            let within = |fault: Fault| fault.within(format!("buffer view {index}"));
            let bytes = match self.expanded.entry(index.value()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(meshopt::expand(mark, &mut self.buffers).map_err(within)?)
                }
            };
            return Ok((bytes, stride));
        }
        let buffer = self.buffers.get(view.buffer.value())?;
        let bytes = slice(buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)
            .ok_or_else(|| {
                damaged(format!("buffer view {index} runs past the end of buffer {}", view.buffer))
            })?;
        Ok((bytes, stride))
    }
}

fn inside(index: Index<Accessor>) -> impl Fn(Fault) -> Fault {
    move |fault| fault.within(format!("accessor {index}"))
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn scalar(component: ComponentType) -> Scalar {
    match component {
        ComponentType::I8 => Scalar::I8,
        ComponentType::U8 => Scalar::U8,
        ComponentType::I16 => Scalar::I16,
        ComponentType::U16 => Scalar::U16,
        ComponentType::U32 => Scalar::U32,
        ComponentType::F32 => Scalar::F32,
    }
}
