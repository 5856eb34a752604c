//! A GLB's binary chunk, with the views and accessors that describe it.

use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Value};

use crate::error::ExportError;

pub(super) const VERTICES: Option<Target> = Some(Target::ArrayBuffer);
pub(super) const INDICES: Option<Target> = Some(Target::ElementArrayBuffer);

pub(super) trait Component: bytemuck::Pod + Into<f64> {
    const TYPE: ComponentType;
}

impl Component for u16 {
    const TYPE: ComponentType = ComponentType::U16;
}

impl Component for u32 {
    const TYPE: ComponentType = ComponentType::U32;
}

impl Component for f32 {
    const TYPE: ComponentType = ComponentType::F32;
}

#[derive(Default)]
pub(super) struct Buffer {
    pub bytes: Vec<u8>,
    pub views: Vec<View>,
    pub accessors: Vec<Accessor>,
}

impl Buffer {
    pub fn add_view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<View> {
        let view = View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(self.bytes.len().into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: Default::default(),
        };
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        Index::push(&mut self.views, view)
    }

    pub fn add<T: Component, const N: usize>(
        &mut self,
        elements: impl IntoIterator<Item = [T; N]>,
        target: Option<Target>,
    ) -> Result<Index<Accessor>, ExportError> {
        const { assert!(cfg!(target_endian = "little"), "numbers are written as they lie in memory") };
        let values = Vec::from_iter(elements).into_flattened();
        if !values.iter().all(|&value| value.into().is_finite()) {
            return Err(ExportError::OutOfRange);
        }
        let accessor = Accessor {
            buffer_view: Some(self.add_view(bytemuck::cast_slice(&values), target)),
            byte_offset: None,
            count: (values.len() / N).into(),
            component_type: Valid(GenericComponentType(T::TYPE)),
            type_: Valid(
                *[Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4]
                    .get(N - 1)
                    .unwrap_or(&Type::Mat4),
            ),
            min: None,
            max: None,
            name: None,
            normalized: false,
            sparse: None,
            extensions: None,
            extras: Default::default(),
        };
        Ok(Index::push(&mut self.accessors, accessor))
    }

    /// Like [`add`](Self::add), with the range that positions and times must state.
    pub fn add_with_range<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
        target: Option<Target>,
    ) -> Result<Index<Accessor>, ExportError> {
        let index = self.add(elements.iter().copied(), target)?;
        let extremes = |pick: fn(f32, f32) -> f32| {
            Some(Value::from_iter(
                (0..N).map(|axis| elements.iter().map(|own| own[axis]).reduce(pick)),
            ))
        };
        let accessor = &mut self.accessors[index.value()];
        (accessor.min, accessor.max) = (extremes(f32::min), extremes(f32::max));
        Ok(index)
    }
}
