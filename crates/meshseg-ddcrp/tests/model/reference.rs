//! Random problems, and their likelihood by a route that shares nothing with the crate's.

use std::array::from_fn;
use std::f64::consts::PI;

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Scale};
use meshseg_ddcrp::PriorParameters;
use meshseg_mesh::{Frame, Labeling, Polygons, PoseSet};
use rand::{Rng, RngExt};

pub fn dense<const R: usize, const C: usize>(matrix: &[[f64; C]; R]) -> Mat<f64> {
    Mat::from_fn(R, C, |i, j| matrix[i][j])
}

pub fn inverse(matrix: &Mat<f64>) -> Mat<f64> {
    matrix.partial_piv_lu().inverse()
}

fn definite<const N: usize>(rng: &mut impl Rng, scale: f64) -> [[f64; N]; N] {
    let root = Mat::from_fn(N, N + 2, |_, _| rng.random_range(-1.0..1.0));
    let square = &root * root.transpose();
    from_fn(|i| from_fn(|j| scale * square[(i, j)]))
}

/// A prior with no zero and no symmetry to hide a mistake behind.
pub fn general_prior(rng: &mut impl Rng) -> PriorParameters {
    PriorParameters {
        n0: rng.random_range(3.0..9.0),
        s0: definite(rng, 0.3),
        m: from_fn(|i| from_fn(|j| f64::from(u8::from(i == j)) + rng.random_range(-0.3..0.3))),
        k: definite(rng, 1.0),
        alpha: 0.4,
    }
}

/// Random frames, dealt to the subjects in turn. Poses stay near their references.
pub fn random_poses(
    rng: &mut impl Rng,
    triangles: &[[u32; 3]],
    subjects: usize,
    poses: usize,
) -> PoseSet {
    let vertices = *triangles.as_flattened().iter().max().unwrap() as usize + 1;
    let mut frames: Vec<Vec<[f64; 3]>> = Vec::new();
    for frame in 0..subjects * (poses + 1) {
        let around = |vertex: usize| {
            if frame < subjects { [0.5; 3] } else { frames[frame % subjects][vertex] }
        };
        frames.push(
            (0..vertices)
                .map(|vertex| around(vertex).map(|c| c + rng.random_range(-1.0..1.0)))
                .collect(),
        );
    }
    let keys: Vec<usize> = (0..frames.len()).map(|frame| frame % subjects).collect();
    let poses = PoseSet::new(
        Polygons::from_triangles(triangles),
        frames.into_iter().map(Frame::F64).collect(),
    );
    poses.unwrap().with_subjects(&keys).unwrap()
}

pub fn strip(faces: u32) -> Vec<[u32; 3]> {
    (0..faces).map(|face| [face, face + 1, face + 2]).collect()
}

/// A matrix normal inverse Wishart belief, updated one face at a time.
pub struct Belief {
    pub dof: f64,
    pub scale: Mat<f64>,
    pub mean: Mat<f64>,
    pub precision: Mat<f64>,
    /// The sum of the faces' log predictive densities.
    pub log_evidence: f64,
}

impl Belief {
    pub fn after(
        prior: &PriorParameters,
        poses: &PoseSet,
        reference: usize,
        pose: usize,
        faces: &[u32],
    ) -> Self {
        Self::with_precisions(prior, poses, [reference, pose], faces, |_| 1.0)
    }

    /// A face of precision λ is a face of precision 1 with √λ times its x and y.
    fn with_precisions(
        prior: &PriorParameters,
        poses: &PoseSet,
        [reference, pose]: [usize; 2],
        faces: &[u32],
        precision_of: impl Fn(u32) -> f64,
    ) -> Self {
        let (scale, mean, precision) = (dense(&prior.s0), dense(&prior.m), dense(&prior.k));
        let mut belief = Self { dof: prior.n0, scale, mean, precision, log_evidence: 0.0 };
        for &face in faces {
            let centroid =
                |frame: usize| poses.frames()[frame].centroid(poses.polygons().face(face as usize));
            let root = precision_of(face).sqrt();
            belief.observe(
                dense(&centroid(reference).extend(1.0).to_array().map(|c| [root * c])),
                dense(&centroid(pose).to_array().map(|c| [root * c])),
            );
            belief.log_evidence += 3.0 * root.ln();
        }
        belief
    }

    /// The predictive density of y is a multivariate Student t with dof − 2 degrees of freedom.
    fn observe(&mut self, x: Mat<f64>, y: Mat<f64>) {
        let gain = inverse(&self.precision) * &x;
        let inflation = 1.0 + (x.transpose() * &gain)[(0, 0)];
        let (surprise, nu) = (y - &self.mean * &x, self.dof - 2.0);
        let shape = Scale(inflation / nu) * &self.scale;
        let distance = (surprise.transpose() * inverse(&shape) * &surprise)[(0, 0)];
        self.log_evidence += libm::lgamma((nu + 3.0) / 2.0)
            - libm::lgamma(nu / 2.0)
            - 1.5 * (nu * PI).ln()
            - shape.determinant().ln() / 2.0
            - (nu + 3.0) / 2.0 * (distance / nu).ln_1p();
        self.mean += Scale(1.0 / inflation) * &surprise * gain.transpose();
        self.scale += Scale(1.0 / inflation) * &surprise * surprise.transpose();
        self.precision += &x * x.transpose();
        self.dof += 1.0;
    }
}

pub fn log_likelihood(prior: &PriorParameters, poses: &PoseSet, labeling: &Labeling) -> f64 {
    varying_log_likelihood(prior, poses, labeling, &vec![1.0; poses.face_count()])
}

pub fn varying_log_likelihood(
    prior: &PriorParameters,
    poses: &PoseSet,
    labeling: &Labeling,
    precisions: &[f64],
) -> f64 {
    let precision_of = |face: u32| precisions[face as usize];
    let pairs =
        poses.subjects().iter().flat_map(|s| s.poses.iter().map(|&pose| (s.reference, pose)));
    let members = labeling.members();
    let of_pose = |(reference, pose)| -> f64 {
        members
            .iter()
            .map(|faces| {
                Belief::with_precisions(prior, poses, [reference, pose], faces, precision_of)
                    .log_evidence
            })
            .sum()
    };
    pairs.map(of_pose).sum()
}
