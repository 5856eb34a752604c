use std::path::PathBuf;

use meshseg::ddcrp::{Affine, MotionPosterior};
use meshseg::{Options, SaveOptions};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray3};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::poses::{Labels, Poses};
use crate::work::{self, Flat, Reduced, from_json, invalid, to_json};

/// A mesh's parts and how each one moves.
#[pyclass(frozen, module = "meshseg._native")]
pub struct Segmentation(meshseg::Segmentation);

impl Segmentation {
    fn posterior(&self, frame: usize, part: usize) -> PyResult<MotionPosterior> {
        let (frames, parts) = (self.0.motions.frame_count(), self.0.motions.part_count());
        if frame >= frames || part >= parts {
            return Err(PyIndexError::new_err(format!(
                "there are only {frames} frames and {parts} parts"
            )));
        }
        Ok(self.0.motions.posterior(frame, part))
    }
}

#[pymethods]
impl Segmentation {
    #[new]
    fn new(
        py: Python<'_>,
        poses: &Poses,
        options: &str,
        labels: Option<Labels>,
        prior: Option<PathBuf>,
        threads: Option<usize>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let mut options: Options = from_json(options)?;
        options.labels = labels.as_ref().map(Labels::read).transpose()?;
        options.prior = prior
            .as_deref()
            .map(meshseg::read_prior)
            .transpose()
            .map_err(invalid)?
            .or(options.prior);
        work::run_watched(py, threads, progress, |watch| {
            meshseg::segment(&poses.0.poses, &options, watch)
        })
        .map(Self)
    }

    /// The labels, then each sample's.
    fn labels<'py>(&self, py: Python<'py>) -> Flat<'py, i32> {
        let all = [&self.0.labeling]
            .into_iter()
            .chain(self.0.samples())
            .flat_map(|labeling| labeling.labels());
        PyArray1::from_iter(py, all.map(|&part| part as i32))
    }

    fn vertex_labels<'py>(&self, py: Python<'py>) -> Flat<'py, i32> {
        PyArray1::from_slice(py, &self.0.vertex_labels)
    }

    fn face_error<'py>(&self, py: Python<'py>) -> Flat<'py, f64> {
        PyArray1::from_slice(py, self.0.motions.face_error())
    }

    fn face_noise<'py>(&self, py: Python<'py>) -> Flat<'py, f64> {
        PyArray1::from_vec(py, self.0.face_noise())
    }

    fn face_confidence<'py>(&self, py: Python<'py>) -> Flat<'py, f32> {
        PyArray1::from_slice(py, &self.0.face_confidence)
    }

    /// The posteriors' means, precisions, scales and degrees of freedom.
    fn posteriors<'py>(&self, py: Python<'py>) -> [Flat<'py, f64>; 4] {
        [
            self.0.posterior_array(MotionPosterior::mean),
            self.0.posterior_array(MotionPosterior::precision),
            self.0.posterior_array(MotionPosterior::scale),
            self.0.posterior_array(|posterior| [[posterior.dof()]]),
        ]
        .map(|values| values.into_pyarray(py))
    }

    /// The maps and covariances of `count` draws for each pair of a frame and a part.
    fn draw<'py>(
        &self,
        py: Python<'py>,
        pairs: Vec<(usize, usize)>,
        count: usize,
        seed: u64,
    ) -> PyResult<[Flat<'py, f64>; 2]> {
        let posteriors: Vec<_> = pairs
            .iter()
            .map(|&(frame, part)| self.posterior(frame, part))
            .collect::<PyResult<_>>()?;
        meshseg::io::check_memory((count as u64).saturating_mul(pairs.len() as u64 * 21 * 8))
            .map_err(invalid)?;
        let (mut maps, mut covariances, rng) =
            (Vec::new(), Vec::new(), &mut Pcg64::seed_from_u64(seed));
        py.detach(|| {
            for draw in (0..count).flat_map(|_| &posteriors).map(|posterior| posterior.draw(rng)) {
                maps.extend(draw.map.as_flattened());
                covariances.extend(draw.covariance.as_flattened());
            }
        });
        Ok([maps, covariances].map(|values: Vec<f64>| values.into_pyarray(py)))
    }

    fn log_density<'py>(
        &self,
        py: Python<'py>,
        frame: usize,
        part: usize,
        maps: PyReadonlyArray3<f64>,
    ) -> PyResult<Flat<'py, f64>> {
        let maps: &[Affine] = maps.as_slice()?.as_chunks::<4>().0.as_chunks::<3>().0;
        let posterior = self.posterior(frame, part)?;
        Ok(PyArray1::from_iter(py, maps.iter().map(|map| posterior.log_density(map))))
    }

    fn summary(&self, poses: &Poses) -> PyResult<String> {
        to_json(&self.0.summary(&poses.0))
    }

    fn save(
        &self,
        py: Python<'_>,
        poses: &Poses,
        folder: PathBuf,
        no_report: bool,
    ) -> PyResult<()> {
        let options = SaveOptions { no_report, ..SaveOptions::default() };
        work::run(py, None, |_| self.0.save(&poses.0, &folder, &options).map(drop))
    }

    fn report(&self, py: Python<'_>, poses: &Poses) -> PyResult<String> {
        work::run(py, None, |_| Ok(self.0.report_html(&poses.0, &self.0.summary(&poses.0))))
    }

    fn picture<'py>(&self, py: Python<'py>, poses: &Poses) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &work::run(py, None, |_| Ok(self.0.picture(&poses.0)))?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        work::reduce::<Self>(py, &self.0)
    }

    #[staticmethod]
    fn restore(py: Python<'_>, version: &str, state: &[u8]) -> PyResult<Self> {
        work::restore(py, version, state).map(Self)
    }
}
