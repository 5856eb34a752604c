//! From poses to a rig, in one call.

mod report;
mod save;

use std::time::Instant;

use meshseg_ddcrp::{Monitor, Progress, Settings, check_poses};
use meshseg_mesh::{LabelsPer, PoseSet, Symmetry};
use meshseg_rig::{MOST_BONES, Rig, RigError, RigSettings};
use serde::{Deserialize, Serialize};

use crate::options::check_conflicts;
use crate::segment::Parts;
use crate::{Error, Options, SurfaceOptions, Weight};
pub use save::{ExportOptions, RigSummary, SavedRig, UpAxis, WorstFrame};

/// The share of the progress that finding the parts stands for.
const PARTS_SHARE: f64 = 0.4;

/// Bones move the parts' borders anyway, so at a given count a short search will do.
const PARTS_EFFORT: f64 = 0.35;

/// How [`rig`] works. Start from `RigOptions::default()`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RigOptions {
    /// Exactly this many bones. By default there are as many as inferred parts.
    pub bones: Option<usize>,
    /// Only the root translates; every other bone turns about its pivot.
    pub rotation_only: bool,
    /// The parts to start the bones from, one label for each face or vertex.
    #[serde(skip)]
    pub labels: Option<Vec<i64>>,
    /// As in [`Options`].
    pub labels_per: Option<LabelsPer>,
    /// The subject to rig, which must be given if there are several. All help to find the parts.
    pub pick_subject: Option<usize>,
    /// As in [`Options`]: more gives fewer bones.
    pub noise: f64,
    /// As in [`Options`]: the bones start from mirrored parts.
    pub symmetry: Option<Symmetry>,
    /// As in [`Options`], for finding the parts.
    #[serde(flatten)]
    pub surface: SurfaceOptions,
    /// The same seed gives the same result.
    pub seed: u64,
}

impl Default for RigOptions {
    fn default() -> Self {
        let Options { noise, symmetry, surface, seed, .. } = Options::default();
        Self {
            bones: None,
            rotation_only: false,
            labels: None,
            labels_per: None,
            pick_subject: None,
            noise,
            symmetry,
            surface,
            seed,
        }
    }
}

impl RigOptions {
    fn for_parts(&self, parts: Option<usize>) -> Options {
        let &Self { labels_per, noise, symmetry, surface, seed, .. } = self;
        // Samples would only add a confidence, which a rig has no use for.
        let sweeps = parts.map(|_| 0);
        Options {
            parts,
            noise,
            symmetry,
            surface,
            seed,
            sweeps,
            labels: self.labels.clone(),
            labels_per,
            ..Options::default()
        }
    }

    /// Checks that the options make sense together, without looking at any data.
    pub fn validate(&self) -> Result<(), Error> {
        if self.bones.is_some_and(|bones| !(1..=MOST_BONES).contains(&bones)) {
            return Err(Error::Usage(format!("a rig can have 1 to {MOST_BONES} bones")));
        }
        let (bones, labels) = (("bones", self.bones.is_some()), ("labels", self.labels.is_some()));
        let (noise, weight) =
            (("noise", self.noise != 1.0), ("weight", self.surface.weight != Weight::Uniform));
        check_conflicts(&[(bones, labels), (bones, noise), (labels, noise), (labels, weight)])?;
        self.for_parts(self.bones).validate()
    }
}

/// A rig, and how it was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rigged {
    /// The weights, the skeleton, the bones' motions and the errors.
    pub rig: Rig,
    /// The subject that was rigged.
    pub subject: usize,
    /// The options that were used.
    pub options: RigOptions,
    /// How long it took.
    pub seconds: f64,
    /// As in [`meshseg_mesh::Surface::welds`].
    welds: Option<Vec<u32>>,
}

/// Passes on the first chain's progress, as the first stretch of the whole.
struct FirstStretch<'a>(&'a dyn Monitor);

impl Monitor for FirstStretch<'_> {
    fn progress(&self, progress: Progress) {
        if progress.chain == 0 {
            self.0.progress(Progress { done: progress.done * PARTS_SHARE, ..progress });
        }
    }

    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }
}

/// Finds a mesh's parts and turns them into a rig, on the current rayon pool. `monitor` hears of
/// the progress as that of one chain, and can stop the work; pass `&()` for neither.
pub fn rig(poses: &PoseSet, options: &RigOptions, monitor: &dyn Monitor) -> Result<Rigged, Error> {
    let start = Instant::now();
    options.validate()?;
    check_poses(poses)?;
    let subjects = poses.subjects().len();
    let subject = options
        .pick_subject
        .or((subjects == 1).then_some(0))
        .ok_or(Error::WhichSubject(subjects))?;
    if subject >= subjects {
        return Err(RigError::NoSuchSubject { subject, subjects }.into());
    }
    let find = |options: Options| {
        let effort = if options.parts.is_some() { PARTS_EFFORT } else { 1.0 };
        let settings = Settings { effort, replicates: 0, ..options.settings() };
        Parts::find(poses, &options, settings, &FirstStretch(monitor))
    };
    let mut parts = find(options.for_parts(options.bones))?;
    if parts.labeling.part_count() > MOST_BONES && options.labels.is_none() {
        parts = find(Options { noise: 1.0, ..options.for_parts(Some(MOST_BONES)) })?;
    }
    let progress = |done: f64| {
        let done = PARTS_SHARE + (1.0 - PARTS_SHARE) * done;
        monitor.progress(Progress { chain: 0, done, parts: parts.labeling.part_count() });
        !monitor.should_stop()
    };
    let settings = RigSettings {
        subject,
        rotation_only: options.rotation_only,
        keep_parts: options.labels.is_some() || options.symmetry.is_some(),
    };
    meshseg_io::check_memory(crate::memory::to_fit_rig(poses))?;
    let rig = Rig::fit(poses, &parts.surface, &parts.labeling, &settings, &progress)?;
    let seconds = start.elapsed().as_secs_f64();
    tracing::info!(rms_error = rig.rms_error, seconds, "fitted the rig");
    let welds = parts.surface.welds().map(Vec::from);
    Ok(Rigged { rig, subject, options: options.clone(), seconds, welds })
}
