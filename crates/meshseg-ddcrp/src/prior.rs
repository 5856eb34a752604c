use glam::DVec3;
use meshseg_linalg::{Ldl, Matrix, diagonal, multiply, sandwich};
use meshseg_mesh::{Labeling, PoseSet};
use serde::{Deserialize, Serialize};

use crate::ModelError;

/// An affine map, applied to homogeneous points (x, y, z, 1).
pub type Affine = Matrix<3, 4>;

/// The image of a point under an affine map.
#[inline]
pub fn apply(map: &Affine, point: DVec3) -> DVec3 {
    DVec3::from_array(map.map(|[a, b, c, d]| a * point.x + b * point.y + c * point.z + d))
}

/// The matrix that adds `offset` to a homogeneous point.
pub(crate) fn translation(offset: DVec3) -> Matrix<4, 4> {
    let mut matrix = diagonal([1.0; 4]);
    (0..3).for_each(|axis| matrix[axis][3] = offset[axis]);
    matrix
}

/// The paper's prior, for coordinates as they are: Σ ~ IW(n0, S0), A | Σ ~ MN(M, Σ, K).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PriorParameters {
    /// The degrees of freedom of the noise covariance; above 2.
    pub n0: f64,
    /// The scale matrix of the noise covariance.
    #[serde(rename = "S0")]
    pub s0: Matrix<3, 3>,
    /// The mean affine map. In JSON it defaults to no motion.
    #[serde(rename = "M", default = "no_motion")]
    pub m: Affine,
    /// The precision of the affine map's columns.
    #[serde(rename = "K")]
    pub k: Matrix<4, 4>,
    /// The weight of a face's link to itself. In JSON it defaults to 1e-8.
    #[serde(default = "default_alpha")]
    pub alpha: f64,
}

pub(crate) fn no_motion() -> Affine {
    diagonal([1.0; 3])
}

pub(crate) fn default_alpha() -> f64 {
    1e-8
}

fn check_definite<const N: usize>(name: &'static str, m: &Matrix<N, N>) -> Result<(), ModelError> {
    let mirrored =
        |i: usize, j: usize| (m[i][j] - m[j][i]).abs() <= 1e-9 * m[i][i].sqrt() * m[j][j].sqrt();
    let valid = Ldl::new(m).is_some() && (0..N).all(|i| (0..i).all(|j| mirrored(i, j)));
    if valid { Ok(()) } else { Err(ModelError::NotPositiveDefinite(name)) }
}

impl PriorParameters {
    /// Checks that these parameters define a proper prior.
    pub fn validate(&self) -> Result<(), ModelError> {
        for (name, value, least) in [("n0", self.n0, 2.0), ("alpha", self.alpha, 0.0)] {
            if !(value > least && value.is_finite()) {
                return Err(ModelError::OutOfRange { name, value, least });
            }
        }
        if !self.m.as_flattened().iter().all(|entry| entry.is_finite()) {
            return Err(ModelError::MeanNotFinite);
        }
        check_definite("S0", &self.s0)?;
        check_definite("K", &self.k)
    }
}

/// The prior of one subject. K and M act on points taken relative to `centre`, which keeps them
/// accurate far from the origin.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SubjectPrior {
    /// The origin of the reference coordinates that `k` and `m` act on.
    pub centre: [f64; 3],
    /// The scale matrix of the noise covariance.
    #[serde(rename = "S0")]
    pub s0: Matrix<3, 3>,
    /// The precision of the affine map's columns.
    #[serde(rename = "K")]
    pub k: Matrix<4, 4>,
    /// The mean affine map in each of the subject's poses.
    #[serde(rename = "M")]
    pub m: Vec<Affine>,
}

impl SubjectPrior {
    /// K for points taken relative to another centre.
    pub(crate) fn k_about(&self, centre: DVec3) -> Matrix<4, 4> {
        sandwich(&translation(DVec3::from(self.centre) - centre), &self.k)
    }

    /// A pose's M for points taken relative to another centre.
    pub(crate) fn m_about(&self, pose: usize, centre: DVec3) -> Affine {
        multiply(&self.m[pose], &translation(centre - DVec3::from(self.centre)))
    }
}

/// A prior for one pose set: [`given`](Self::given) by the user or [`scaled`](Self::scaled) by
/// the data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    pub(crate) n0: f64,
    pub(crate) alpha: f64,
    pub(crate) subjects: Vec<SubjectPrior>,
    /// Whether n0 is so large, and S0 so shaped, that Σ is in effect the known σ²·I.
    pub(crate) noise_is_known: bool,
    /// How σ² varies over the surface, if it does.
    pub(crate) field: Option<NoiseField>,
}

/// A noise scale for each face, with the parts that it was set from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct NoiseField {
    /// λ: a face's noise covariance is Σ/λ.
    pub precisions: Vec<f64>,
    /// The parts that the survey found.
    pub parts: Labeling,
    /// For each of those, how many times worse the fit is without it.
    pub ratios: Vec<f64>,
    /// For each body, λ where the survey sees nothing special.
    pub plain: Vec<f64>,
}

impl Prior {
    /// The same parameters for every subject and pose.
    pub fn given(parameters: &PriorParameters, poses: &PoseSet) -> Result<Self, ModelError> {
        parameters.validate()?;
        let &PriorParameters { n0, s0, m, k, alpha } = parameters;
        let subjects = poses.subjects().iter().map(|subject| SubjectPrior {
            centre: [0.0; 3],
            s0,
            k,
            m: vec![m; subject.poses.len()],
        });
        Ok(Self { n0, alpha, subjects: subjects.collect(), noise_is_known: false, field: None })
    }

    /// The degrees of freedom of the noise covariance.
    pub fn n0(&self) -> f64 {
        self.n0
    }

    /// The weight of a face's link to itself.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The parameters that differ between subjects.
    pub fn subjects(&self) -> &[SubjectPrior] {
        &self.subjects
    }

    /// The same prior with a precision λ for each face, each a finite number above 0.
    pub fn with_precisions(self, precisions: Vec<f64>) -> Result<Self, ModelError> {
        if let Some(&value) = precisions.iter().find(|value| !(**value > 0.0 && value.is_finite()))
        {
            return Err(ModelError::OutOfRange { name: "precision", value, least: 0.0 });
        }
        // As if a survey had found one part beyond all doubt.
        let (parts, ratios) = (Labeling::from_labels(&vec![0; precisions.len()]), vec![f64::MAX]);
        Ok(Self {
            field: Some(NoiseField { precisions, parts, ratios, plain: Vec::new() }),
            ..self
        })
    }

    /// Each face's precision λ, unless all are 1. Its noise covariance is its part's Σ over λ.
    pub fn precisions(&self) -> Option<&[f64]> {
        self.field.as_ref().map(|field| &field.precisions[..])
    }

    /// Checks that a pose set can be scored, and is of the shape that this prior was made for.
    pub(crate) fn check_fits(&self, poses: &PoseSet) -> Result<(), ModelError> {
        check_surface(poses)?;
        let own = self.subjects.iter().map(|subject| subject.m.len());
        let fits = own.eq(poses.subjects().iter().map(|subject| subject.poses.len()));
        let fits = fits && self.precisions().is_none_or(|each| each.len() == poses.face_count());
        if fits { Ok(()) } else { Err(ModelError::OtherPoses) }
    }
}

/// Checks that a pose set has poses, and a surface with a size to measure errors against.
pub(crate) fn check_surface(poses: &PoseSet) -> Result<(), ModelError> {
    if poses.face_count() == 0 {
        return Err(ModelError::NoFaces);
    }
    if poses.pose_count() == 0 {
        return Err(ModelError::NoPoses);
    }
    (0..poses.subjects().len()).try_for_each(|subject| match poses.diagonal(subject) {
        0.0 => Err(ModelError::NoExtent),
        1e-60..1e60 => Ok(()),
        _ => Err(ModelError::Overflow),
    })
}

/// Checks that there is a label for each face, and a weight if there are any.
pub(crate) fn check_labels(
    poses: &PoseSet,
    labeling: &Labeling,
    weights: Option<&[f64]>,
) -> Result<(), ModelError> {
    poses.check_one_per_face("labels", labeling.labels().len())?;
    Ok(weights.map_or(Ok(()), |weights| poses.check_one_per_face("weights", weights.len()))?)
}

/// Checks that a pose set has a surface and that it moves.
pub fn check_poses(poses: &PoseSet) -> Result<(), ModelError> {
    check_surface(poses)?;
    let (frames, corners) = (poses.frames(), poses.polygons().corners());
    let differ = |a: usize, b: usize| {
        corners.iter().any(|&v| frames[a].point(v as usize) != frames[b].point(v as usize))
    };
    let moves =
        poses.subjects().iter().any(|s| s.poses.iter().any(|&pose| differ(pose, s.reference)));
    if moves { Ok(()) } else { Err(ModelError::NoMotion) }
}
