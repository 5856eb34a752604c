//! The default prior with one noise scale for the whole surface.

use glam::DVec3;
use meshseg_linalg::diagonal;
use meshseg_mesh::{PoseSet, Surface, spread};

use crate::prior::{Affine, apply, check_poses, default_alpha};
use crate::regression::{Group, least_squares};
use crate::{ModelError, Prior, SubjectPrior};

/// σ² as a share of the squares that one affine map per body leaves in a pose.
const NOISE_SHARE: f64 = 2e-6;
/// K per face, for a centred reference of unit size.
const RIDGE: f64 = 2e-11;
/// How many small patches, and how many poses, the scan's own noise is measured on.
const NOISE_PATCHES: usize = 192;
const NOISE_POSES: usize = 32;
/// Where the noise varies, joints no longer pay for parts, so a body's σ² is only this share of
/// what its squares call for.
const VARYING_SHARE: f64 = 0.5;
/// A body that hardly deforms still has this share of the even σ².
const LEAST_BODY_SHARE: f64 = 1.0 / 16.0;

/// Noise variances, in units of the even prior's.
pub(crate) struct Variances {
    /// What each body's own deformation calls for, at a noise factor of 1.
    pub of_bodies: Vec<f64>,
    /// The least that rounding allows.
    pub least: f64,
}

/// One affine map per body and pose, for one subject.
struct BodyFits {
    centres: Vec<[f64; 3]>,
    weights: Vec<f64>,
    /// The mean squared distance of each body's faces from its centre.
    squared_sizes: Vec<f64>,
    /// By pose, then by body: the map and the squares that it leaves.
    fits: Vec<Vec<(Affine, f64)>>,
}

impl BodyFits {
    fn new(poses: &PoseSet, surface: &Surface, subject: usize, bodies: &[Vec<u32>]) -> Self {
        let groups = Group::all(poses, subject, bodies, surface.weights());
        let least = (1e-6 * poses.diagonal(subject)).powi(2);
        let squared_size = |group: &Group| {
            let xx = group.xx();
            ((xx[0][0] + xx[1][1] + xx[2][2]) / group.weight).max(least)
        };
        let frames = &poses.subjects()[subject].poses;
        Self {
            centres: groups.iter().map(|group| group.centre.to_array()).collect(),
            weights: groups.iter().map(|group| group.weight).collect(),
            squared_sizes: groups.iter().map(squared_size).collect(),
            fits: least_squares(poses, groups, frames, |map, left| (*map, left.squares())).frames,
        }
    }

    fn squares(&self, body: usize) -> f64 {
        self.fits.iter().map(|pose| pose[body].1).sum()
    }

    /// The mean squared distance by which the other bodies stray from the figure's motion.
    fn stray(&self, figure: usize) -> f64 {
        let offset =
            |body: usize| DVec3::from(self.centres[body]) - DVec3::from(self.centres[figure]);
        let strays = self.fits.iter().flat_map(|pose| {
            pose.iter().enumerate().map(move |(body, (map, _))| {
                let own = apply(map, DVec3::ZERO);
                self.weights[body] * own.distance_squared(apply(&pose[figure].0, offset(body)))
            })
        });
        strays.sum::<f64>() / (self.weights.iter().sum::<f64>() * self.fits.len().max(1) as f64)
    }
}

/// Small connected patches spread over `faces`.
fn sample_patches(surface: &Surface, faces: &[u32]) -> Vec<Vec<u32>> {
    let size = (faces.len() / 64).clamp(12, 48);
    let sheets = surface.sheets();
    let shells = sheets.labels();
    let mut last_patch = vec![u32::MAX; shells.len()];
    let patches = spread(faces, NOISE_PATCHES).into_iter().map(|seed| {
        let mut patch = vec![seed];
        last_patch[seed as usize] = seed;
        surface.graph().flood(&mut patch, size, |_, to| {
            shells[to as usize] == shells[seed as usize]
                && std::mem::replace(&mut last_patch[to as usize], seed) != seed
        });
        patch
    });
    patches.filter(|patch| patch.len() >= 8).collect()
}

/// The least σ² at which a subject's own noise makes no parts. `overall` is the variance that one
/// affine map of the figure leaves, and `ceiling` the most that can be taken for noise.
fn noise_floor(
    poses: &PoseSet,
    subject: usize,
    patches: &[Vec<u32>],
    overall: f64,
    ceiling: f64,
) -> f64 {
    let all = &poses.subjects()[subject].poses;
    if all.is_empty() || patches.is_empty() || overall == 0.0 {
        return 0.0;
    }
    let frames = spread(all, NOISE_POSES);
    let groups = Group::all(poses, subject, patches, None);
    let squares = least_squares(poses, groups, &frames, |_, left| left.squares()).frames;
    let variance = |(patch, faces): (usize, &Vec<u32>)| {
        let freedom = 3 * (faces.len() - 4) * frames.len();
        (squares.iter().map(|pose| pose[patch]).sum::<f64>() / freedom as f64).min(ceiling)
    };
    let mut local: Vec<f64> = patches.iter().enumerate().map(variance).collect();
    local.sort_by(f64::total_cmp);
    // Even noise shows in the quietest patches. Uneven noise does not, but where it is all there
    // is, small patches fit hardly better than the whole figure.
    let mean = local.iter().sum::<f64>() / local.len() as f64;
    (3.0 * local[local.len() / 4]).max(32.0 * mean * (mean / overall).min(1.0).powi(2))
}

/// Checks the range of the noise factor of [`Prior::scaled`].
pub fn check_noise(noise: f64) -> Result<(), ModelError> {
    if (1e-6..=1e6).contains(&noise) { Ok(()) } else { Err(ModelError::BadNoise(noise)) }
}

impl Prior {
    /// The [`scaled`](Self::scaled) prior with one noise scale everywhere, as in the paper. It
    /// finds the parts that matter to the figure as a whole.
    pub fn even(poses: &PoseSet, surface: &Surface, noise: f64) -> Result<Self, ModelError> {
        Ok(Self::even_with_variances(poses, surface, noise)?.0)
    }

    pub(crate) fn even_with_variances(
        poses: &PoseSet,
        surface: &Surface,
        noise: f64,
    ) -> Result<(Self, Variances), ModelError> {
        check_noise(noise)?;
        check_poses(poses)?;
        surface.check_fits(poses)?;
        let bodies = surface.bodies().members();
        let fits: Vec<BodyFits> = (0..poses.subjects().len())
            .map(|s| BodyFits::new(poses, surface, s, &bodies))
            .collect();
        // Sizes and mean motion come from the figure, so props do not count.
        let figure = surface.figure();
        let per_pose_of = |body: usize| {
            let relative = fits.iter().map(|s| s.squares(body) / s.squared_sizes[figure]);
            relative.sum::<f64>() / poses.pose_count() as f64
        };
        let per_pose: f64 = (0..bodies.len()).map(per_pose_of).sum();

        let patches = sample_patches(surface, &bodies[figure]);
        let faces = poses.face_count() as f64;
        let n0 = (1e3 * faces * (faces + 100.0)).min(1e15);
        let (mut least, mut floor) = (0.0_f64, LEAST_BODY_SHARE);
        let subjects = fits.iter().enumerate().map(|(subject, fits)| {
            let (weight, squared_size) = (fits.weights[figure], fits.squared_sizes[figure]);
            let overall = fits.squares(figure) / (3.0 * weight * fits.fits.len().max(1) as f64);
            // A few faces cannot tell noise from motion, so there only tiny residuals are noise.
            let ceiling = squared_size * (1e-4 * bodies[figure].len() as f64).powi(2);
            let (reference, bounds) = (poses.reference(subject), poses.bounds(subject));
            let rounding =
                reference.epsilon() * bounds.min.abs().max(bounds.max.abs()).max_element();
            // Below the last two, the running sums' own rounding would look like motion.
            let rounded =
                (rounding * rounding).max(1e-11 * squared_size).max(1e-9 * fits.stray(figure));
            let scanned = noise_floor(poses, subject, &patches, overall, ceiling).max(rounded);
            let variance = scanned.max(NOISE_SHARE * per_pose * squared_size);
            (least, floor) = (least.max(rounded / variance), floor.max(scanned / variance));
            let ridge = RIDGE * weight;
            SubjectPrior {
                centre: fits.centres[figure],
                s0: diagonal([n0 * noise * variance; 3]),
                k: diagonal([squared_size, squared_size, squared_size, 1.0].map(|s| ridge * s)),
                m: fits.fits.iter().map(|pose| pose[figure].0).collect(),
            }
        });
        let subjects: Vec<SubjectPrior> = subjects.collect();
        if !subjects.iter().all(|subject| subject.s0[0][0].is_normal()) {
            return Err(ModelError::Overflow);
        }
        let of_body =
            |body: usize| (VARYING_SHARE * per_pose_of(body) / per_pose).max(floor) / noise;
        let variances =
            Variances { of_bodies: (0..bodies.len()).map(of_body).collect(), least: least / noise };
        Ok((
            Self { n0, alpha: default_alpha(), subjects, noise_is_known: true, field: None },
            variances,
        ))
    }
}
