//! The number types of binary files.

use meshseg_mesh::Frame;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };

    /// The first `N` bytes, least significant first.
    #[inline(always)]
    fn little<const N: usize>(self, bytes: &[u8]) -> [u8; N] {
        let mut value = [0; N];
        value.copy_from_slice(&bytes[..N]);
        if self == Self::Big {
            value.reverse();
        }
        value
    }
}

impl Scalar {
    #[inline(always)]
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether coordinates of this type are kept in single precision.
    pub fn is_single(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }

    pub fn is_float(self) -> bool {
        self.is_single() || self == Self::F64
    }

    /// The value that `bytes` begin with.
    #[inline(always)]
    pub fn float(self, bytes: &[u8], order: ByteOrder) -> f64 {
        match self {
            Self::I8 => f64::from(bytes[0] as i8),
            Self::I16 => i16::from_le_bytes(order.little(bytes)).into(),
            Self::I32 => i32::from_le_bytes(order.little(bytes)).into(),
            Self::I64 => i64::from_le_bytes(order.little(bytes)) as f64,
            Self::U8 => bytes[0].into(),
            Self::U16 => u16::from_le_bytes(order.little(bytes)).into(),
            Self::U32 => u32::from_le_bytes(order.little(bytes)).into(),
            Self::U64 => u64::from_le_bytes(order.little(bytes)) as f64,
            Self::F16 => half::f16::from_le_bytes(order.little(bytes)).into(),
            Self::F32 => f32::from_le_bytes(order.little(bytes)).into(),
            Self::F64 => f64::from_le_bytes(order.little(bytes)),
        }
    }

    /// The value that `bytes` begin with, if it is a whole number that fits.
    #[inline(always)]
    pub fn integer(self, bytes: &[u8], order: ByteOrder) -> Option<i64> {
        match self {
            Self::U8 => Some(bytes[0].into()),
            Self::I32 => Some(i32::from_le_bytes(order.little(bytes)).into()),
            Self::U32 => Some(u32::from_le_bytes(order.little(bytes)).into()),
            Self::I64 => Some(i64::from_le_bytes(order.little(bytes))),
            Self::U64 => u64::from_le_bytes(order.little(bytes)).try_into().ok(),
            _ => whole(self.float(bytes, order)),
        }
    }
}

/// A float as an integer, if it is one beyond doubt.
pub(super) fn whole(value: f64) -> Option<i64> {
    const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    (value.abs() < EXACT_BELOW && value as i64 as f64 == value).then_some(value as i64)
}

/// A precision that frames are kept in.
pub(super) trait Coordinate: bytemuck::Pod {
    const SCALAR: Scalar;
    fn narrow(value: f64) -> Self;
    fn frame(points: Vec<[Self; 3]>) -> Frame;
}

impl Coordinate for f32 {
    const SCALAR: Scalar = Scalar::F32;

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }

    fn frame(points: Vec<[Self; 3]>) -> Frame {
        Frame::F32(points)
    }
}

impl Coordinate for f64 {
    const SCALAR: Scalar = Scalar::F64;

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }

    fn frame(points: Vec<[Self; 3]>) -> Frame {
        Frame::F64(points)
    }
}
