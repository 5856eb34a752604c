//! The fixed-size linear algebra behind meshseg: small symmetric factorisations, the
//! multivariate gamma function, and SIMD kernels for regressions on homogeneous 3D points.
//!
//! The kernels choose AVX2, NEON or plain code at run time.
//!
//! ```
//! use meshseg_linalg::Ldl;
//!
//! let factor = Ldl::new(&[[4.0, 2.0], [2.0, 3.0]]).expect("positive definite");
//! assert!((factor.log_det() - 8f64.ln()).abs() < 1e-12);
//! assert_eq!(factor.solve([6.0, 5.0]), [1.0, 1.0]);
//! ```

mod blend;
mod cloud;
mod gamma;
mod ldl;
mod matrix;
mod moments;
mod simd;

pub use blend::{Blend, MOST_CHOICES, ResidualProducts};
pub use cloud::{Cloud, Residuals};
pub use gamma::{ln_gamma3, ln_gamma3_ratio};
pub use ldl::{Ldl, log_det_identity_plus};
pub use matrix::{Matrix, add, diagonal, multiply, sandwich, subtract, transpose};
pub use moments::{Moments, Squares, add_scaled, combine};
pub use simd::{LANES, padded};
