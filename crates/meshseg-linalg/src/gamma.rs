use std::f64::consts::PI;

const SHIFTS: [f64; 3] = [0.0, 0.5, 1.0];

/// log Γ₃(a) = 3/2 log π + lgamma(a) + lgamma(a − 1/2) + lgamma(a − 1), for a > 1.
pub fn ln_gamma3(a: f64) -> f64 {
    1.5 * PI.ln() + SHIFTS.iter().map(|shift| libm::lgamma(a - shift)).sum::<f64>()
}

/// log Γ₃(a + h) − log Γ₃(a), for a > 1 and h ≥ 0. It stays accurate when a dwarfs h.
pub fn ln_gamma3_ratio(a: f64, h: f64) -> f64 {
    if a < 1000.0 {
        return ln_gamma3(a + h) - ln_gamma3(a);
    }
    // Stirling's series, with the large terms cancelled on paper.
    let tail = |z: f64| (1.0 / 12.0 - 1.0 / (360.0 * z * z)) / z;
    let ratio =
        |z: f64| (z + h - 0.5) * (h / z).ln_1p() + h * (z.ln() - 1.0) + tail(z + h) - tail(z);
    SHIFTS.iter().map(|shift| ratio(a - shift)).sum()
}
