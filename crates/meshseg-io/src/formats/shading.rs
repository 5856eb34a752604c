//! Brings the texture coordinates and normals of mesh files into the form of [`Shading`].

use super::{Shading, room_for};

impl Shading {
    /// Whether there is memory for the values of so many corners, and for gathering them.
    pub(super) fn fits(corners: usize) -> bool {
        room_for::<[f32; 16]>(corners).is_ok()
    }

    /// Scales the normals to unit length, zeroes what is not finite, and drops what is all zero.
    pub(super) fn tidied(uvs: Vec<[f32; 2]>, mut normals: Vec<[f32; 3]>, corners: usize) -> Self {
        for normal in &mut normals {
            let length = normal.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
            *normal = normal.map(|x| (f64::from(x) / length) as f32);
        }
        Self { uvs: usable(uvs, corners), normals: usable(normals, corners) }
    }
}

fn usable<const N: usize>(mut values: Vec<[f32; N]>, corners: usize) -> Option<Vec<[f32; N]>> {
    for value in values.iter_mut().filter(|value| !value.iter().all(|x| x.is_finite())) {
        *value = [0.0; N];
    }
    (values.len() == corners && values.iter().any(|value| *value != [0.0; N])).then_some(values)
}
