//! Interpolation between keys, as in appendix C of the glTF 2.0 specification.

use glam::DQuat;
use gltf::json::animation::Interpolation;

/// Key times are single precision, so a time this close below a key has reached it.
const KEY_PRECISION: f64 = 2.0 * f32::EPSILON as f64;

pub struct Curve {
    pub interpolation: Interpolation,
    /// At least one, and none below the one before.
    pub times: Vec<f32>,
    /// `width` numbers a key; for a spline, that many for in-tangent, value and out-tangent each.
    pub values: Vec<f32>,
    pub width: usize,
}

/// Where a time falls.
enum Span {
    At(usize),
    /// After this key, by this fraction of the way to the next.
    Between(usize, f64),
}

impl Curve {
    /// Writes the `width` numbers at `time`.
    pub fn sample(&self, time: f64, out: &mut [f64]) {
        let span = self.span(time);
        for (axis, number) in out.iter_mut().enumerate() {
            *number = match span {
                Span::At(key) => self.value(key, axis),
                Span::Between(key, t) if self.is_spline() => self.hermite(key, t, axis),
                Span::Between(key, t) => {
                    (1.0 - t) * self.value(key, axis) + t * self.value(key + 1, axis)
                }
            };
        }
    }

    pub fn rotation(&self, time: f64) -> DQuat {
        let at =
            |key| DQuat::from_array([0, 1, 2, 3].map(|axis| self.value(key, axis))).normalize();
        match self.span(time) {
            Span::At(key) => at(key),
            Span::Between(key, t) if self.is_spline() => {
                DQuat::from_array([0, 1, 2, 3].map(|axis| self.hermite(key, t, axis))).normalize()
            }
            Span::Between(key, t) => at(key).slerp(at(key + 1), t).normalize(),
        }
    }

    pub fn is_spline(&self) -> bool {
        self.interpolation == Interpolation::CubicSpline
    }

    fn span(&self, time: f64) -> Span {
        let reach = time * (1.0 + KEY_PRECISION);
        let passed = self.times.partition_point(|&key| f64::from(key) <= reach);
        let key = passed.saturating_sub(1);
        if passed == 0 || passed == self.times.len() || self.interpolation == Interpolation::Step {
            return Span::At(key);
        }
        Span::Between(key, ((time - f64::from(self.times[key])) / self.duration(key)).max(0.0))
    }

    fn duration(&self, key: usize) -> f64 {
        f64::from(self.times[key + 1]) - f64::from(self.times[key])
    }

    fn number(&self, row: usize, axis: usize) -> f64 {
        self.values[row * self.width + axis].into()
    }

    fn value(&self, key: usize, axis: usize) -> f64 {
        self.number(if self.is_spline() { 3 * key + 1 } else { key }, axis)
    }

    fn hermite(&self, key: usize, t: f64, axis: usize) -> f64 {
        let [from, leaving, arriving, to] =
            [1, 2, 3, 4].map(|row| self.number(3 * key + row, axis));
        let blend = t * t * (3.0 - 2.0 * t);
        let tangents = t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving);
        (1.0 - blend) * from + blend * to + self.duration(key) * tangents
    }
}
