use std::f64::consts::PI;

use glam::DVec3;
use meshseg_linalg::{
    Ldl, Matrix, Residuals, add, ln_gamma3_ratio, log_det_identity_plus, multiply, sandwich,
    subtract,
};
use meshseg_mesh::{Labeling, PoseSet};
use serde::{Deserialize, Serialize};

use crate::prior::{Affine, check_labels, no_motion, translation};
use crate::regression::{Group, fit_groups};
use crate::{ModelError, MotionPosterior, Prior};

/// What a part's posteriors share across one subject's frames.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Shared {
    centre: DVec3,
    precision: Matrix<4, 4>,
    dof: f64,
}

/// How each part moves in each frame, and how well that explains the poses.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Motions {
    subject_of_frames: Vec<usize>,
    /// By subject, then by part.
    shared: Vec<Vec<Shared>>,
    /// By frame, then by part: the mean about the part's centre, and the scale.
    frames: Vec<Vec<(Affine, Matrix<3, 3>)>>,
    log_likelihood: f64,
    face_error: Vec<f64>,
    face_error_percent: Vec<f64>,
}

impl Motions {
    /// The posteriors of the given parts. `weights` has one entry for each face, if any.
    pub fn new(
        poses: &PoseSet,
        prior: &Prior,
        labeling: &Labeling,
        weights: Option<&[f64]>,
    ) -> Result<Self, ModelError> {
        prior.check_fits(poses)?;
        check_labels(poses, labeling, weights)?;
        let members = labeling.members();
        let mut motions = Self {
            subject_of_frames: poses.subject_of_frames(),
            shared: Vec::new(),
            frames: vec![Vec::new(); poses.frames().len()],
            log_likelihood: 0.0,
            face_error: vec![0.0; poses.face_count()],
            face_error_percent: vec![0.0; poses.face_count()],
        };
        let weight = |face: usize| weights.map_or(1.0, |weights| weights[face]);
        let count = |faces: &Vec<u32>| faces.iter().map(|&face| weight(face as usize)).sum();
        let counts: Vec<f64> = members.iter().map(count).collect();
        let strengths = prior.precisions().map(|precisions| {
            let each = || precisions.iter().enumerate();
            let logs: f64 = each().map(|(face, precision)| weight(face) * precision.ln()).sum();
            motions.log_likelihood += 1.5 * poses.pose_count() as f64 * logs;
            Vec::from_iter(each().map(|(face, precision)| weight(face) * precision))
        });
        for subject in 0..poses.subjects().len() {
            let parts = Group::all(poses, subject, &members, strengths.as_deref().or(weights));
            motions.add_subject(poses, prior, subject, &parts, &counts);
        }
        if motions.log_likelihood.is_finite() { Ok(motions) } else { Err(ModelError::Overflow) }
    }

    /// `counts` has each part's N.
    fn add_subject(
        &mut self,
        poses: &PoseSet,
        prior: &Prior,
        subject: usize,
        parts: &[Group],
        counts: &[f64],
    ) {
        let (frames, n0, prior) = (&poses.subjects()[subject], prior.n0, &prior.subjects[subject]);
        let xx: Vec<_> = parts.iter().map(Group::xx).collect();
        let k: Vec<_> = parts.iter().map(|part| prior.k_about(part.centre)).collect();
        let precisions: Vec<_> = xx.iter().zip(&k).map(|(xx, k)| add(xx, k)).collect();
        let factors: Vec<_> = precisions.iter().map(Ldl::clamped).collect();
        let s0 = Ldl::clamped(&prior.s0);
        let whiten = s0.inverse_root();

        let solve = |pose: usize, part: usize, yx: &Affine| {
            let m = prior.m_about(pose, parts[part].centre);
            add(&m, &subtract(yx, &multiply(&m, &xx[part])).map(|row| factors[part].solve(row)))
        };
        let keep = |pose: usize, part: usize, mean: &Affine, left: &Residuals| {
            let offset = subtract(mean, &prior.m_about(pose, parts[part].centre));
            let scatter = add(&left.scatter, &sandwich(&offset, &k[part]));
            (*mean, scatter)
        };
        let fits = fit_groups(poses, parts, &frames.poses, solve, keep);

        let log_det_k = Ldl::clamped(&prior.k).log_det();
        for (part, (&n, sxx)) in counts.iter().zip(&factors).enumerate() {
            let per_pose = 1.5 * (log_det_k - sxx.log_det() - n * PI.ln()) - n / 2.0 * s0.log_det()
                + ln_gamma3_ratio(n0 / 2.0, n / 2.0);
            let scatters = fits.frames.iter().map(|pose| sandwich(&whiten, &pose[part].1));
            let log_dets: f64 = scatters.map(|white| log_det_identity_plus(&white)).sum();
            self.log_likelihood += frames.poses.len() as f64 * per_pose - (n + n0) / 2.0 * log_dets;
        }

        for (&frame, mut fitted) in frames.poses.iter().zip(fits.frames) {
            fitted.iter_mut().for_each(|(_, scatter)| *scatter = add(scatter, &prior.s0));
            self.frames[frame] = fitted;
        }
        let at_rest = |part: &Group| (multiply(&no_motion(), &translation(part.centre)), prior.s0);
        self.frames[frames.reference] = parts.iter().map(at_rest).collect();
        let shared = parts.iter().zip(precisions).zip(counts);
        self.shared.push(
            shared
                .map(|((part, precision), n)| Shared {
                    centre: part.centre,
                    precision,
                    dof: n + n0,
                })
                .collect(),
        );
        let share = 1.0 / poses.pose_count() as f64;
        let percent = 100.0 / poses.diagonal(subject);
        for (face, distance) in fits.distances.into_iter().enumerate() {
            self.face_error[face] += distance * share;
            self.face_error_percent[face] += distance * share * percent;
        }
    }

    /// The posterior of a part's motion in a frame. In a reference frame its mean is no motion.
    pub fn posterior(&self, frame: usize, part: usize) -> MotionPosterior {
        let Shared { centre, precision, dof } = self.shared[self.subject_of_frames[frame]][part];
        let (mean, scale) = self.frames[frame][part];
        MotionPosterior { centre, mean, precision, scale, dof }
    }

    /// The number of frames, references included.
    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// The number of parts.
    pub fn part_count(&self) -> usize {
        self.frames[0].len()
    }

    /// The log marginal likelihood, summed over parts and poses, without the link prior.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// Each face's mean distance from where its part's mean motion puts it, in the input's units.
    pub fn face_error(&self) -> &[f64] {
        &self.face_error
    }

    /// The same distances as percentages of the reference's diagonal.
    pub fn face_error_percent(&self) -> &[f64] {
        &self.face_error_percent
    }
}
