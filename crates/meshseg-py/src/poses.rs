use std::path::PathBuf;

use meshseg::io::{FrameRange, Look, Section, Selection, check_suspects};
use meshseg::mesh::{Frame, Polygons};
use meshseg::{Error, Input, Loaded, PoseSet, SurfaceOptions};
use numpy::{
    IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::work::{self, Reduced, from_json, invalid, to_json};

/// Which frames to take, and how far to trust them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    reference_frame: Option<usize>,
    frames: Option<String>,
    trust_input: bool,
    fps: Option<f64>,
    onto: Option<PathBuf>,
    skeleton: Option<PathBuf>,
    offset: i64,
    /// Each one's name and number of faces.
    objects: Vec<(String, usize)>,
    threads: Option<usize>,
}

impl Choice {
    fn matched(&self, mut loaded: Loaded) -> Result<Loaded, Error> {
        if let Some(file) = &self.skeleton {
            loaded = loaded.with_skeleton(file, self.offset)?;
        }
        if let Some(file) = &self.onto {
            loaded = loaded.with_onto(file)?;
        }
        Ok(loaded)
    }

    fn frames(&self) -> PyResult<Option<FrameRange>> {
        self.frames.as_deref().map(str::parse).transpose().map_err(invalid)
    }
}

#[derive(FromPyObject)]
enum Vertices<'py> {
    Single(PyReadonlyArray3<'py, f32>),
    Double(PyReadonlyArray3<'py, f64>),
}

/// Copies the frames out of an array of shape (frames, vertices, 3).
fn frames_of<T: numpy::Element + Copy>(
    array: &PyReadonlyArray3<T>,
    wrap: fn(Vec<[T; 3]>) -> Frame,
) -> PyResult<Vec<Frame>> {
    let (points, _) = array.as_slice()?.as_chunks::<3>();
    Ok(points.chunks(array.shape()[1].max(1)).map(|frame| wrap(frame.to_vec())).collect())
}

fn polygons_of(faces: &PyReadonlyArray2<i64>) -> PyResult<Polygons> {
    let rows = faces.as_slice()?.chunks(faces.shape()[1].max(1)).enumerate();
    let (mut polygons, mut corners) = (Polygons::default(), Vec::new());
    for (face, row) in rows {
        corners.clear();
        for &index in &row[..row.iter().rposition(|&index| index != -1).map_or(0, |last| last + 1)]
        {
            let message =
                |_| invalid(format!("face {face} uses vertex {index}, which is out of range"));
            corners.push(u32::try_from(index).map_err(message)?);
        }
        polygons.push(&corners);
    }
    Ok(polygons)
}

fn look_of(objects: &[(String, usize)], faces: usize) -> PyResult<Look> {
    let (mut look, mut end) = (Look::default(), 0_usize);
    for (object, (name, count)) in objects.iter().enumerate() {
        let faces = end..end.saturating_add(*count);
        end = faces.end;
        look.objects.push(name.clone());
        look.sections.push(Section { object, faces, ..Section::default() });
    }
    if !objects.is_empty() && end != faces {
        return Err(invalid(format!(
            "the objects have {end} faces in all, but the mesh has {faces}"
        )));
    }
    Ok(look)
}

/// One mesh in many poses.
#[pyclass(frozen, module = "meshseg._native")]
pub struct Poses(pub Loaded);

#[pymethods]
impl Poses {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        subjects: Vec<Vec<PathBuf>>,
        reference: Option<PathBuf>,
        objects: Vec<String>,
        clips: Vec<String>,
        choice: &str,
    ) -> PyResult<Self> {
        let choice: Choice = from_json(choice)?;
        let input = Input {
            subjects,
            reference,
            reference_frame: choice.reference_frame,
            frames: choice.frames()?,
            selection: Selection { objects, clips, fps: choice.fps },
            onto: choice.onto,
            skeleton: choice.skeleton,
            offset: choice.offset,
            trust_input: choice.trust_input,
        };
        work::run(py, choice.threads, |_| Ok(Self(meshseg::load(&input)?)))
    }

    #[staticmethod]
    fn from_arrays(
        py: Python<'_>,
        vertices: Vertices,
        faces: PyReadonlyArray2<i64>,
        subject: Option<Vec<i64>>,
        choice: &str,
    ) -> PyResult<Self> {
        let choice: Choice = from_json(choice)?;
        let frames = match &vertices {
            Vertices::Single(array) => frames_of(array, Frame::F32)?,
            Vertices::Double(array) => frames_of(array, Frame::F64)?,
        };
        let (polygons, range) = (polygons_of(&faces)?, choice.frames()?);
        let look = look_of(&choice.objects, polygons.len())?;
        work::run(py, choice.threads, |_| -> Result<_, Error> {
            let mut poses = PoseSet::new(polygons, frames)?;
            if let Some(subject) = subject {
                poses = poses.with_subjects(&subject)?;
            }
            if let Some(frame) = choice.reference_frame {
                poses = poses.with_reference(frame)?;
            }
            let loaded =
                choice.matched(Loaded { look, ..Loaded::from_range(poses, range.as_ref()) })?;
            if !choice.trust_input {
                check_suspects(&loaded)?;
            }
            Ok(Self(loaded))
        })
    }

    /// A copy, with the skeleton and the asset that `choice` names.
    fn matched(&self, py: Python<'_>, choice: &str) -> PyResult<Self> {
        let choice: Choice = from_json(choice)?;
        work::run(py, choice.threads, |_| choice.matched(self.0.clone()).map(Self))
    }

    fn read_locks(&self, file: PathBuf) -> PyResult<Vec<f64>> {
        self.0.read_locks(&file).map_err(invalid)
    }

    /// All coordinates, end to end, in single precision if every frame is.
    fn vertices<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        let points = || self.0.poses.frames().iter().flat_map(Frame::points);
        if self.0.poses.frames().iter().all(|frame| matches!(frame, Frame::F32(_))) {
            Vec::from_iter(points().flat_map(|point| point.as_vec3().to_array()))
                .into_pyarray(py)
                .into_any()
        } else {
            Vec::from_iter(points().flat_map(|point| point.to_array())).into_pyarray(py).into_any()
        }
    }

    /// All faces' corners, padded with -1, and the width of a row.
    fn faces<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray1<i32>>, usize) {
        let (width, rows) = self.0.poses.polygons().padded();
        (Vec::from_iter(rows).into_pyarray(py), width)
    }

    fn subject(&self) -> Vec<usize> {
        self.0.poses.subject_of_frames()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn inspect(&self, py: Python<'_>) -> PyResult<String> {
        to_json(&work::run(py, None, |_| Ok(meshseg::inspect(&self.0)))?)
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        labels: Labels,
        per: &str,
        options: &str,
        threads: Option<usize>,
    ) -> PyResult<(String, Bound<'py, PyArray1<f64>>)> {
        let (labels, options): (_, SurfaceOptions) = (labels.read()?, from_json(options)?);
        let per = from_json(per)?;
        let found =
            work::run(py, threads, |_| meshseg::evaluate_per(&self.0, &labels, per, &options))?;
        Ok((to_json(&found)?, found.face_error.into_pyarray(py)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        work::reduce::<Self>(py, &self.0)
    }

    #[staticmethod]
    fn restore(py: Python<'_>, version: &str, state: &[u8]) -> PyResult<Self> {
        work::restore(py, version, state).map(Self)
    }
}

/// Labels as an array, or the file that holds them.
#[derive(FromPyObject)]
pub enum Labels<'py> {
    Array(PyReadonlyArray1<'py, i64>),
    File(PathBuf),
}

impl Labels<'_> {
    pub fn read(&self) -> PyResult<Vec<i64>> {
        match self {
            Self::Array(labels) => Ok(labels.as_array().to_vec()),
            Self::File(path) => meshseg::io::read_labels(path).map_err(invalid),
        }
    }
}
