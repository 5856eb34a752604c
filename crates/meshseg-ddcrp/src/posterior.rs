use std::array::from_fn;
use std::f64::consts::PI;

use glam::DVec3;
use meshseg_linalg::{
    Ldl, Matrix, add, ln_gamma3_ratio, log_det_identity_plus, multiply, sandwich, subtract,
    transpose,
};
use rand::{Rng, RngExt};
use rand_distr::{ChiSquared, StandardNormal};

use crate::prior::{Affine, translation};

/// The posterior of one part's motion in one pose:
/// Σ ~ IW(dof, scale) and A | Σ ~ MN(mean, Σ, precision).
///
/// With Σ integrated out, A is matrix-t, with the same mean.
#[derive(Debug, Clone, PartialEq)]
pub struct MotionPosterior {
    /// The mean and precision are held about this point, where they are well conditioned.
    pub(crate) centre: DVec3,
    pub(crate) mean: Affine,
    pub(crate) precision: Matrix<4, 4>,
    pub(crate) scale: Matrix<3, 3>,
    pub(crate) dof: f64,
}

/// One draw of a part's motion.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MotionDraw {
    /// The affine map A from the reference to the pose.
    pub map: Affine,
    /// The covariance Σ of what the map leaves.
    pub covariance: Matrix<3, 3>,
}

impl MotionPosterior {
    /// The mean of A: Syx·Sxx⁻¹.
    pub fn mean(&self) -> Affine {
        multiply(&self.mean, &translation(-self.centre))
    }

    /// Sxx = X·Xᵀ + K.
    pub fn precision(&self) -> Matrix<4, 4> {
        sandwich(&translation(self.centre), &self.precision)
    }

    /// S0 + Sy|x.
    pub fn scale(&self) -> Matrix<3, 3> {
        self.scale
    }

    /// N + n0.
    pub fn dof(&self) -> f64 {
        self.dof
    }

    /// Draws Σ, by Bartlett's decomposition, and then A. On its own, A is a matrix-t draw.
    pub fn draw(&self, rng: &mut impl Rng) -> MotionDraw {
        let bartlett: Matrix<3, 3> = from_fn(|i| {
            from_fn(|j| match ChiSquared::new(self.dof - i as f64) {
                Ok(chi_squared) if i == j => rng.sample(chi_squared).sqrt(),
                _ if j < i => rng.sample(StandardNormal),
                _ => 0.0,
            })
        });
        let wishart = Ldl::clamped(&multiply(&bartlett, &transpose(&bartlett)));
        let root = multiply(&Ldl::clamped(&self.scale).root(), &transpose(&wishart.inverse_root()));
        let normal: Affine = from_fn(|_| from_fn(|_| rng.sample(StandardNormal)));
        let spread =
            multiply(&multiply(&root, &normal), &Ldl::clamped(&self.precision).inverse_root());
        MotionDraw {
            map: multiply(&add(&self.mean, &spread), &translation(-self.centre)),
            covariance: multiply(&root, &transpose(&root)),
        }
    }

    /// The matrix-t log-density of A, which is log ∫ MN(A | mean, Σ, precision)·IW(Σ | dof, scale) dΣ.
    pub fn log_density(&self, map: &Affine) -> f64 {
        let offset = subtract(&multiply(map, &translation(self.centre)), &self.mean);
        let scale = Ldl::clamped(&self.scale);
        let spread = sandwich(&multiply(&scale.inverse_root(), &offset), &self.precision);
        1.5 * Ldl::clamped(&self.precision).log_det() - 6.0 * PI.ln() - 2.0 * scale.log_det()
            + ln_gamma3_ratio(self.dof / 2.0, 2.0)
            - (self.dof + 4.0) / 2.0 * log_det_identity_plus(&spread)
    }
}
