use std::time::Instant;

use meshseg_ddcrp::{Monitor, Motions, Prior, Settings, Solution, check_poses, solve};
use meshseg_io::check_memory;
use meshseg_mesh::{Labeling, Mirror, PoseSet, Surface, smooth_borders};
use serde::{Deserialize, Serialize};

use crate::summary::part_summaries;
use crate::{Error, Options, PartSummary};

/// A mesh's parts and how each one moves.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Segmentation {
    /// Each face's part. Part 0 is the largest.
    pub labeling: Labeling,
    /// Each vertex's part, or -1 where no face uses it.
    pub vertex_labels: Vec<i32>,
    /// Each part's size, error, neighbours and colour.
    pub parts: Vec<PartSummary>,
    /// The posterior of each part's motion in each frame, the log-likelihood and the faces' errors.
    pub motions: Motions,
    /// For each face, the share of the chains' results and samples that agree with its part.
    /// It is 1 throughout if the labels were given.
    pub face_confidence: Vec<f32>,
    /// The chains, their samples and their agreement; `None` if the labels were given.
    pub solution: Option<Solution>,
    /// The prior that was used.
    pub prior: Prior,
    /// The options that were used.
    pub options: Options,
    /// How long all this took.
    pub seconds: f64,
}

/// A mesh's parts, and what went into finding them.
pub(crate) struct Parts {
    pub surface: Surface,
    pub labeling: Labeling,
    prior: Prior,
    mirror: Option<Mirror>,
    solution: Option<Solution>,
}

impl Parts {
    /// `effort` multiplies the length of the search.
    pub fn find(
        poses: &PoseSet,
        options: &Options,
        effort: f64,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        options.validate()?;
        check_poses(poses)?;
        check_memory(crate::memory::to_segment(poses, options))?;
        let surface = options.surface.surface(poses);
        let prior = match &options.prior {
            Some(parameters) => Prior::given(parameters, poses)?,
            None => Prior::scaled(poses, &surface, options.noise)?,
        };
        tracing::info!(
            shells = surface.shells().part_count(),
            seconds = start.elapsed().as_secs_f64(),
            "set the prior"
        );

        let mirror =
            options.symmetry.map(|plane| Mirror::find(poses, &surface, plane)).transpose()?;
        let settings = Settings { mirror, effort, ..options.settings() };
        let (labeling, solution) = match &options.labels {
            Some(labels) => {
                (Labeling::from_labels(&poses.face_labels(labels, options.labels_per)?), None)
            }
            None => {
                let solution = solve(poses, &surface, &prior, &settings, monitor)?;
                (solution.labeling.clone(), Some(solution))
            }
        };
        let labeling = smooth_borders(
            poses,
            surface.graph(),
            labeling,
            settings.mirror.as_ref(),
            options.smooth,
        );
        tracing::info!(
            parts = labeling.part_count(),
            seconds = start.elapsed().as_secs_f64(),
            "found the parts"
        );

        Ok(Self { surface, labeling, prior, mirror: settings.mirror, solution })
    }
}

/// Finds the parts of a mesh, on the current rayon pool. `monitor` can watch and stop the work;
/// pass `&()` for neither.
pub fn segment(
    poses: &PoseSet,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Segmentation, Error> {
    let start = Instant::now();
    let Parts { surface, prior, mirror, labeling, solution } =
        Parts::find(poses, options, 1.0, monitor)?;
    let motions = Motions::new(poses, &prior, &labeling, surface.weights())?;
    let (vertex_labels, parts) = rayon::join(
        || surface.vertex_labels(poses, &labeling),
        || part_summaries(&surface, &labeling, motions.face_error_percent(), mirror.as_ref()),
    );
    let face_confidence = match &solution {
        Some(solution) => solution.face_confidence(&labeling),
        None => vec![1.0; poses.face_count()],
    };
    let (options, seconds) = (options.clone(), start.elapsed().as_secs_f64());
    tracing::info!(log_likelihood = motions.log_likelihood(), seconds, "fitted the motions");
    Ok(Segmentation {
        labeling,
        vertex_labels,
        parts,
        motions,
        face_confidence,
        solution,
        prior,
        options,
        seconds,
    })
}

impl Segmentation {
    /// Whether the monitor stopped the work early.
    pub fn is_interrupted(&self) -> bool {
        self.solution.as_ref().is_some_and(|solution| solution.interrupted)
    }

    /// The posterior segmentations that were asked for.
    pub fn samples(&self) -> &[Labeling] {
        self.solution.as_ref().map_or(&[], |solution| &solution.samples)
    }

    /// The mean distance of a face from its part's motion, as a percentage of the diagonal.
    pub fn mean_error(&self) -> f64 {
        let weighted: f64 = self.parts.iter().map(|part| part.error * part.weight).sum();
        weighted / self.parts.iter().map(|part| part.weight).sum::<f64>()
    }
}
