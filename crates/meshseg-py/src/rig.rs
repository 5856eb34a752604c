use std::path::PathBuf;

use meshseg::{ExportOptions, RigOptions, Rigged, SaveOptions};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::poses::{Labels, Poses};
use crate::skeleton::{Arrays, maps};
use crate::work::{self, Flat, Reduced, from_json, invalid, to_json};

/// A skeleton, skin weights and animation.
#[pyclass(frozen, module = "meshseg._native")]
pub struct Rig(Rigged);

#[pymethods]
impl Rig {
    #[new]
    fn new(
        py: Python<'_>,
        poses: &Poses,
        options: &str,
        labels: Option<Labels>,
        given: (Option<Arrays>, Option<Vec<f64>>),
        threads: Option<usize>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (skeleton, lock_vertices) = given;
        let options = RigOptions {
            labels: labels.as_ref().map(Labels::read).transpose()?,
            skeleton: skeleton.map(Arrays::into_skeleton).transpose()?,
            lock_vertices,
            ..from_json(options)?
        };
        work::run_watched(py, threads, progress, |watch| {
            meshseg::rig(&poses.0.poses, &options.with_skeleton_of(&poses.0)?, watch)
        })
        .map(Self)
    }

    fn weights<'py>(&self, py: Python<'py>) -> PyResult<Flat<'py, f32>> {
        Ok(self.0.dense_weights().map_err(invalid)?.into_pyarray(py))
    }

    fn sparse_weights<'py>(&self, py: Python<'py>) -> (Flat<'py, i32>, Flat<'py, f32>) {
        let (joints, weights) = self.0.sparse_weights();
        (joints.into_pyarray(py), weights.into_pyarray(py))
    }

    /// The parents, and the bones' frames in the reference.
    fn skeleton<'py>(&self, py: Python<'py>) -> (Vec<i32>, Flat<'py, f64>) {
        (self.0.parents(), self.0.bind_rows().into_pyarray(py))
    }

    /// Each one's translation, quaternion and scale.
    fn keys<'py>(&self, py: Python<'py>, bind: PyReadonlyArray3<f64>) -> PyResult<Flat<'py, f64>> {
        let keys = self.0.keys(&maps(bind.as_slice()?)).into_iter().flatten();
        let numbers = keys.flat_map(|key| {
            key.translation
                .to_array()
                .into_iter()
                .chain(key.rotation.to_array())
                .chain(key.scale.to_array())
        });
        Ok(PyArray1::from_iter(py, numbers))
    }

    /// The frames' numbers and the bones' transforms.
    fn motion<'py>(&self, py: Python<'py>, poses: &Poses) -> (Vec<i32>, Flat<'py, f64>) {
        (self.0.frame_numbers(&poses.0), self.0.transform_rows().into_pyarray(py))
    }

    fn summary(&self, poses: &Poses) -> PyResult<String> {
        to_json(&self.0.summary(&poses.0))
    }

    fn save(
        &self,
        py: Python<'_>,
        poses: &Poses,
        file: PathBuf,
        export: &str,
        no_report: bool,
    ) -> PyResult<Vec<String>> {
        let (export, options): (ExportOptions, _) =
            (from_json(export)?, SaveOptions { no_report, ..SaveOptions::default() });
        work::run(py, None, |_| {
            Ok(self.0.save(&poses.0, &file, &export, &options)?.summary.warnings)
        })
    }

    fn report(&self, py: Python<'_>, poses: &Poses) -> PyResult<String> {
        work::run(py, None, |_| Ok(self.0.report_html(&poses.0, &self.0.summary(&poses.0))))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        work::reduce::<Self>(py, &self.0)
    }

    #[staticmethod]
    fn restore(py: Python<'_>, version: &str, state: &[u8]) -> PyResult<Self> {
        work::restore(py, version, state).map(Self)
    }
}
