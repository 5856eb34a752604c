//! From poses to a rig, in one call.

mod arrays;
mod export_options;
mod given;
mod names;
mod options;
mod own_skin;
mod report;
mod save;
mod skinning;
mod summary;
mod tolerance;

use std::time::Instant;

use meshseg_ddcrp::{Monitor, Progress, Settings, check_poses};
use meshseg_mesh::PoseSet;
use meshseg_rig::{BoneCount, MOST_BONES, Rig, RigError, RigSettings, Start};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::segment::Parts;
pub use export_options::ExportOptions;
pub use given::Keep;
pub use options::RigOptions;
use own_skin::GivenJoints;
pub use save::SavedRig;
pub use summary::{RigSummary, WorstFrame};
pub use tolerance::Tolerance;

/// The share of the progress that finding the parts stands for.
const PARTS_SHARE: f64 = 0.4;

/// With this many times more parts than bones, searching again is quicker than removing bones.
const MOST_SURPLUS: usize = 3;

/// Bones move the parts' borders anyway, so a short search will do.
const PARTS_EFFORT: f64 = 0.35;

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
    given: Option<GivenJoints>,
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

fn starting_parts(
    poses: &PoseSet,
    options: &RigOptions,
    count: BoneCount,
    monitor: &dyn Monitor,
) -> Result<Parts, Error> {
    let search = |count: Option<usize>| {
        let options = options.for_parts(count);
        let settings =
            Settings { effort: PARTS_EFFORT, replicates: 0, chains: 1, ..options.settings() };
        Parts::find(poses, &options, settings, monitor)
    };
    let (BoneCount::Exactly(most) | BoneCount::Fewest { most, .. }) = count else {
        return search(None);
    };
    // The fit will add and remove bones anyway.
    let parts = match options.symmetry {
        Some(_) => search(None)?,
        None => Parts::survey(poses, &options.for_parts(None))?,
    };
    match parts.labeling.part_count() > (MOST_SURPLUS * most).clamp(256, MOST_BONES) {
        true => search(Some(most)),
        false => Ok(parts),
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
    let settings = options.settings(subject, poses.diagonal(subject));
    let skeleton = options.locked_skeleton(poses.vertex_count())?;
    let (parts, surface);
    let (surface, mirror, from, bones) = match &skeleton {
        Some(skeleton) => {
            surface = options.surface.surface(poses);
            (&surface, None, Start::Skeleton(skeleton), skeleton.joints())
        }
        None => {
            parts = starting_parts(poses, options, settings.count, &FirstStretch(monitor))?;
            (
                &parts.surface,
                parts.mirror.as_ref(),
                Start::Parts(&parts.labeling),
                parts.labeling.part_count(),
            )
        }
    };
    let progress = |done: f64| {
        monitor.progress(Progress {
            chain: 0,
            done: PARTS_SHARE + (1.0 - PARTS_SHARE) * done,
            parts: bones,
        });
        !monitor.should_stop()
    };
    let asked =
        if let BoneCount::Exactly(count) = settings.count { count.min(MOST_BONES) } else { 0 };
    meshseg_io::check_memory(crate::memory::to_fit_rig(poses, asked.max(bones)))?;
    let rig = Rig::fit(poses, surface, from, &RigSettings { mirror, ..settings }, &progress)?;
    let seconds = start.elapsed().as_secs_f64();
    tracing::info!(rms_error = rig.rms_error, seconds, "fitted the rig");
    // Weights that are kept may be more than were asked for.
    let influences =
        rig.influences.iter().map(|own| own.iter().count()).fold(options.influences, usize::max);
    let options = RigOptions { influences, skeleton: None, lock_vertices: None, ..options.clone() };
    let given = skeleton.map(|own| GivenJoints::of(&own));
    Ok(Rigged { rig, subject, options, seconds, welds: surface.welds().map(Vec::from), given })
}
