use std::time::Instant;

use meshseg_ddcrp::{
    Method, Model, ModelError, Monitor, Motions, Prediction, Prior, Settings, Solution, check_poses,
};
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
    /// For each face, how likely it is to keep its part on other poses of the same figure.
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
    pub mirror: Option<Mirror>,
    /// `None` if there was no search.
    solved: Option<(Solution, Prior)>,
}

fn model<'a>(
    poses: &'a PoseSet,
    surface: &'a Surface,
    options: &Options,
) -> Result<Model<'a>, ModelError> {
    match (&options.prior, options.sampler) {
        (Some(parameters), _) => Model::new(poses, surface, Prior::given(parameters, poses)?),
        (None, Method::Gibbs) => {
            Model::new(poses, surface, Prior::even(poses, surface, options.noise)?)
        }
        (None, Method::Search) => Model::scaled(poses, surface, options.noise),
    }
}

fn affordable_surface(poses: &PoseSet, options: &Options) -> Result<Surface, Error> {
    check_memory(crate::memory::to_segment(poses, options))?;
    Ok(options.surface.surface(poses))
}

impl Parts {
    /// The parts that the default search would start from. They are not mirrored.
    pub fn survey(poses: &PoseSet, options: &Options) -> Result<Self, Error> {
        let surface = affordable_surface(poses, options)?;
        let prior = Prior::scaled(poses, &surface, options.noise)?;
        let labeling = prior.surveyed_parts().unwrap_or(surface.shells()).clone();
        Ok(Self { surface, labeling, mirror: None, solved: None })
    }

    /// `settings` are those of the options, with any changes that the caller needs.
    pub fn find(
        poses: &PoseSet,
        options: &Options,
        settings: Settings,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let surface = affordable_surface(poses, options)?;
        let mirror =
            options.symmetry.map(|plane| Mirror::find(poses, &surface, plane)).transpose()?;
        let settings = Settings { mirror, ..settings };
        let (labeling, solved) = match &options.labels {
            Some(labels) => {
                (Labeling::from_labels(&poses.face_labels(labels, options.labels_per)?), None)
            }
            None => {
                let model = model(poses, &surface, options)?;
                let (shells, seconds) =
                    (surface.shells().part_count(), start.elapsed().as_secs_f64());
                tracing::info!(shells, seconds, "set the prior");
                let solution = model.solve(&settings, monitor)?;
                let prior = match settings.parts {
                    Some(_) => model.prior().for_parts(&solution.labeling),
                    None => model.prior().clone(),
                };
                (solution.labeling.clone(), Some((solution, prior)))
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

        Ok(Self { surface, labeling, mirror: settings.mirror, solved })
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
    options.validate()?;
    check_poses(poses)?;
    let Parts { surface, mirror, labeling, solved } =
        Parts::find(poses, options, options.settings(), monitor)?;
    let (mut solution, prior) = match solved {
        Some((solution, prior)) => (Some(solution), prior),
        None => (None, model(poses, &surface, options)?.prior().for_parts(&labeling)),
    };
    let motions_of = |labeling: &Labeling| Motions::new(poses, &prior, labeling, surface.weights());
    let confidence = || match &solution {
        Some(solution) => solution.face_confidence(&labeling),
        None => vec![1.0; poses.face_count()],
    };
    // Where faces differ in precision, the posterior mean is not the least-squares map that errors
    // are compared by.
    let plain = || prior.precisions().map(|_| Prediction::new(poses, &labeling, surface.weights()));
    let ((motions, plain), (vertex_labels, face_confidence)) = rayon::join(
        || rayon::join(|| motions_of(&labeling), plain),
        || rayon::join(|| surface.vertex_labels(poses, &labeling), confidence),
    );
    let (motions, plain) = (motions?, plain.transpose()?);
    if let Some(solution) = &mut solution {
        solution.anchor_traces(match solution.labeling == labeling {
            true => motions.log_likelihood(),
            false => motions_of(&solution.labeling)?.log_likelihood(),
        });
    }
    let face_error = plain.as_ref().map_or(motions.face_error_percent(), |plain| &plain.faces);
    let parts = part_summaries(&surface, &labeling, face_error, mirror.as_ref());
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

    /// What the prior multiplies its part's noise covariance by at each face.
    pub fn face_noise(&self) -> Vec<f64> {
        match self.prior.precisions() {
            Some(precisions) => precisions.iter().map(|precision| 1.0 / precision).collect(),
            None => vec![1.0; self.labeling.labels().len()],
        }
    }

    /// The mean distance of a face from its part's least-squares motion, as a percentage of the diagonal.
    pub fn mean_error(&self) -> f64 {
        let weighted: f64 = self.parts.iter().map(|part| part.error * part.weight).sum();
        weighted / self.parts.iter().map(|part| part.weight).sum::<f64>()
    }
}
