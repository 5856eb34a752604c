//! A skeleton from arrays.

use glam::DAffine3;
use meshseg::{Influences, Skeleton};
use numpy::{PyReadonlyArray2, PyReadonlyArray3, PyReadonlyArray4, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// Maps have three rows of four. An array that is not given is empty.
#[derive(FromPyObject)]
pub struct Arrays<'py>(
    Vec<String>,
    Vec<i64>,
    PyReadonlyArray3<'py, f64>,
    PyReadonlyArray2<'py, u16>,
    PyReadonlyArray2<'py, f32>,
    PyReadonlyArray4<'py, f64>,
);

pub fn maps(rows: &[f64]) -> Vec<DAffine3> {
    let map = |rows: &[f64]| {
        DAffine3::from_cols_array(&std::array::from_fn(|at| rows[at % 3 * 4 + at / 3]))
    };
    rows.chunks_exact(12).map(map).collect()
}

impl Arrays<'_> {
    pub fn into_skeleton(self) -> PyResult<Skeleton> {
        let Self(names, parents, bind, joints, weights, motion) = self;
        let (width, key) = (joints.shape()[1].max(1), 12 * motion.shape()[1].max(1));
        let rows = joints.as_slice()?.chunks(width).zip(weights.as_slice()?.chunks(width));
        Ok(Skeleton {
            names,
            parents: parents.into_iter().map(|parent| parent.try_into().ok()).collect(),
            bind: maps(bind.as_slice()?),
            weights: rows
                .map(|(joints, shares)| {
                    Influences::of(joints.iter().copied().zip(shares.iter().copied()))
                })
                .collect(),
            motion: motion.as_slice()?.chunks(key).map(maps).collect(),
            ..Skeleton::default()
        })
    }
}
