//! From a request to a posed figure and its ground truth.

use glam::DVec3;
use meshseg_mesh::{Frame, Labeling, PoseSet};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::frames::{assert_amount, noisy_frames};
use crate::motion;
use crate::parts::bone_of_faces;
use crate::physique::Physique;
use crate::skeleton::{BONE_COUNT, BONES};
use crate::skin::Influences;
use crate::surface::mesh_body;

/// What to generate. Equal specs give equal figures, on any number of threads.
#[derive(Debug, Clone)]
pub struct FigureSpec {
    /// The number of triangles, met to within 1%. Fewer than 200 count as 200.
    pub faces: usize,
    /// The number of poses of each subject, besides its reference.
    pub poses: usize,
    /// The number of individuals, at least 1. The first always has the same build and size.
    pub subjects: usize,
    /// The standard deviation of the Gaussian noise on each coordinate of each pose, as a share of
    /// the subject's diagonal. References have none.
    pub noise: f64,
    /// How widely the skin blends at joints: 1 is natural. At 0 each vertex follows one bone, so
    /// only the faces that straddle a border deform.
    pub softness: f64,
    /// Whether the poses are one smooth, looping stride instead of independent and random.
    pub animated: bool,
    /// Chooses the poses, the noise and the builds, but not the mesh or its parts.
    pub seed: u64,
}

impl Default for FigureSpec {
    fn default() -> Self {
        Self {
            faces: 3000,
            poses: 8,
            subjects: 1,
            noise: 2e-4,
            softness: 1.0,
            animated: false,
            seed: 0,
        }
    }
}

/// A posed figure with its true parts and joints. Lists of parts follow the numbers in `labels`.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    /// Single-precision frames, subject by subject: the reference, then its poses.
    pub poses: PoseSet,
    /// The true parts, each connected.
    pub labels: Labeling,
    /// Each part's parent. Only the hips have none.
    pub parents: Vec<Option<usize>>,
    /// For each subject and part, the point of the reference where it turns against its parent.
    pub pivots: Vec<Vec<[f64; 3]>>,
    /// Each part's name, such as "head" or "left thigh".
    pub part_names: Vec<&'static str>,
}

impl FigureSpec {
    /// Builds the figure.
    ///
    /// # Panics
    /// If there are no subjects, or `noise` or `softness` is negative or not finite.
    pub fn generate(&self) -> Figure {
        assert!(self.subjects > 0, "a figure needs at least one subject");
        assert_amount("softness", self.softness);
        let (points, polygons) = mesh_body(self.faces);
        let bones = bone_of_faces(&points, &polygons);
        let labels = Labeling::from_labels(&bones);
        let mut bone_of_parts = vec![0; labels.part_count()];
        for (&part, &bone) in labels.labels().iter().zip(&bones) {
            bone_of_parts[part as usize] = bone as usize;
        }
        assert_eq!(bone_of_parts.len(), BONE_COUNT, "every bone has faces at every face count");
        let part_of = |bone: usize| bone_of_parts.iter().position(|&other| other == bone);

        let skin: Vec<_> =
            points.par_iter().map(|&point| Influences::at(point, self.softness)).collect();
        let mut seeds = Pcg64Mcg::seed_from_u64(self.seed);
        let (mut frames, mut pivots) = (Vec::new(), Vec::new());
        for subject in 0..self.subjects {
            let mut rng = Pcg64Mcg::seed_from_u64(seeds.random());
            let physique =
                if subject == 0 { Physique::standard() } else { Physique::random(&mut rng) };
            frames.extend(self.frames_of_subject(&points, &skin, &physique, &mut rng));
            let of_bones = physique.pivots();
            pivots.push(bone_of_parts.iter().map(|&bone| of_bones[bone].to_array()).collect());
        }
        let subjects: Vec<_> = (0..frames.len()).map(|frame| frame / (self.poses + 1)).collect();
        let poses = PoseSet::new(polygons, frames).and_then(|poses| poses.with_subjects(&subjects));
        Figure {
            poses: poses.expect("the frames are finite and share one mesh"),
            labels,
            parents: bone_of_parts
                .iter()
                .map(|&bone| BONES[bone].parent.and_then(part_of))
                .collect(),
            pivots,
            part_names: bone_of_parts.iter().map(|&bone| BONES[bone].name).collect(),
        }
    }

    /// One subject's reference, then its poses.
    fn frames_of_subject(
        &self,
        points: &[DVec3],
        skin: &[Influences],
        physique: &Physique,
        rng: &mut Pcg64Mcg,
    ) -> Vec<Frame> {
        let reference: Vec<_> = points.par_iter().map(|&point| physique.reshape(point)).collect();
        let pivots = physique.pivots();
        let poses = if self.animated {
            motion::trot(self.poses, rng)
        } else {
            motion::scattered(self.poses, rng)
        };
        let posed = |pose: usize| {
            let transforms = poses[pose].transforms(&pivots);
            reference.iter().zip(skin).map(move |(&point, skin)| skin.carry(point, &transforms))
        };
        noisy_frames(&reference, self.poses, posed, self.noise, rng)
    }
}
