//! Buffer views under `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use bytemuck::cast_slice_mut;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter as filters;
use serde::Deserialize;
use serde_json::Value;

use super::buffers::Buffers;
use super::{damaged, reserve};
use crate::error::Fault;

/// No stream expands by more than this factor.
const MOST_EXPANSION: usize = 1 << 11;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

pub fn expand(mark: &Value, buffers: &mut Buffers) -> Result<Vec<u8>, Fault> {
    let Packed { buffer, byte_offset, byte_length, byte_stride: stride, count, mode, filter } =
        Packed::deserialize(mark)
            .map_err(|error| damaged(format!("its meshopt settings: {error}")))?;
    let packed = buffers.get(buffer)?.get(byte_offset..).and_then(|rest| rest.get(..byte_length));
    let broken = || damaged("its meshopt data is cut short or does not fit its settings");
    let (packed, length) = (packed.ok_or_else(broken)?, count.saturating_mul(stride));
    if length / MOST_EXPANSION > packed.len() {
        return Err(broken());
    }
    reserve(2.0 * length as f64)?;
    // In words, so that it is aligned for every type.
    let mut words = vec![0_u32; length.div_ceil(4)];
    let bytes = &mut cast_slice_mut::<_, u8>(&mut words)[..length];
    let is_whole = match (&mode[..], stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            decode_vertex_buffer(bytes, count, stride, packed).is_ok()
        }
        ("TRIANGLES", 2) if count % 3 == 0 => {
            decode_index_buffer::<u16>(cast_slice_mut(bytes), packed).is_ok()
        }
        ("TRIANGLES", 4) if count % 3 == 0 => {
            decode_index_buffer::<u32>(cast_slice_mut(bytes), packed).is_ok()
        }
        ("INDICES", 2) => decode_index_sequence::<u16>(cast_slice_mut(bytes), packed).is_ok(),
        ("INDICES", 4) => decode_index_sequence::<u32>(cast_slice_mut(bytes), packed).is_ok(),
        _ => false,
    };
    match (filter.as_deref().unwrap_or("NONE"), stride) {
        _ if !is_whole => return Err(broken()),
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => filters::decode_filter_oct8(cast_slice_mut(bytes)),
        ("OCTAHEDRAL", 8) => filters::decode_filter_oct16(cast_slice_mut(bytes)),
        ("QUATERNION", 8) => filters::decode_filter_quat(cast_slice_mut(bytes)),
        ("COLOR", 4) => filters::decode_filter_color8(bytes),
        ("COLOR", 8) => filters::decode_filter_color16(cast_slice_mut(bytes)),
        ("EXPONENTIAL", _) if stride % 4 == 0 => filters::decode_filter_exp(cast_slice_mut(bytes)),
        _ => return Err(broken()),
    }
    Ok(bytes.to_vec())
}
