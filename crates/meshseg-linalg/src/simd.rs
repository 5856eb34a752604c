use std::ops::{Add, Div, Mul, Sub};

use pulp::Simd;

/// Kernels take rows whose length is a multiple of this.
pub const LANES: usize = 4;

/// `length` rounded up to a multiple of [`LANES`].
pub const fn padded(length: usize) -> usize {
    length.next_multiple_of(LANES)
}

/// Calls `kernel(simd, arguments…)` with the best instruction set of at most [`LANES`] lanes.
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),*)) => {{
        #[cfg(target_arch = "x86_64")]
        let vector = pulp::x86::V3::try_new();
        #[cfg(target_arch = "aarch64")]
        let vector = pulp::aarch64::Neon::try_new();
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let vector = None::<pulp::Scalar>;
        match vector {
            Some(simd) => pulp::Simd::vectorize(
                simd,
                #[inline(always)]
                move || $kernel(simd, $($argument),*),
            ),
            None => $kernel(pulp::Scalar::new(), $($argument),*),
        }
    }};
}
pub(crate) use dispatch;

/// One register of `f64`, with operators.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd>(pub S, pub S::f64s);

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(simd, simd.splat_f64s(value))
    }

    #[inline(always)]
    pub fn splat4(simd: S, [a, b, c, d]: [f64; 4]) -> [Self; 4] {
        [Self::splat(simd, a), Self::splat(simd, b), Self::splat(simd, c), Self::splat(simd, d)]
    }

    /// self + a·b
    #[inline(always)]
    pub fn plus(self, a: Self, b: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f64s(a.1, b.1, self.1))
    }

    /// self − a·b
    #[inline(always)]
    pub fn minus(self, a: Self, b: Self) -> Self {
        Self(self.0, self.0.negate_mul_add_e_f64s(a.1, b.1, self.1))
    }

    /// Adds a·b to a register in memory.
    #[inline(always)]
    pub fn add_product(target: &mut S::f64s, a: Self, b: Self) {
        *target = Self(a.0, *target).plus(a, b).1;
    }

    #[inline(always)]
    pub fn at_least_zero(self) -> Self {
        Self(self.0, self.0.max_f64s(self.1, self.0.splat_f64s(0.0)))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0, self.0.sqrt_f64s(self.1))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum_f64s(self.1)
    }

    /// The lanes, padded with zeros.
    #[inline(always)]
    pub fn lanes(self) -> [f64; LANES] {
        let mut lanes = [0.0; LANES];
        S::as_mut_simd_f64s(&mut lanes).0[0] = self.1;
        lanes
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $trait for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$instruction(self.1, other.1))
            }
        }
    };
}
operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);

/// The first `N` rows of `length` registers each.
#[inline(always)]
pub(crate) fn rows<S: Simd, const N: usize>(values: &[f64], length: usize) -> [&[S::f64s]; N] {
    let mut rest = S::as_simd_f64s(values).0;
    let mut rows = [&rest[..0]; N];
    for row in &mut rows {
        (*row, rest) = rest.split_at(length);
    }
    rows
}

/// Like [`rows`], to write to.
#[inline(always)]
pub(crate) fn rows_mut<S: Simd, const N: usize>(
    values: &mut [f64],
    length: usize,
) -> [&mut [S::f64s]; N] {
    let mut rest = S::as_mut_simd_f64s(values).0;
    let mut rows: [&mut [S::f64s]; N] = std::array::from_fn(|_| Default::default());
    for row in &mut rows {
        (*row, rest) = rest.split_at_mut(length);
    }
    rows
}
