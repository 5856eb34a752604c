//! Roughly how many bytes of resident memory each job takes, besides the poses.

use meshseg_mesh::PoseSet;

use crate::Options;

/// Finding the parts and saving them. The solver has freed its memory before the output is made.
pub fn to_segment(poses: &PoseSet, options: &Options) -> u64 {
    let solver = options.settings().memory(poses, options.prior.is_none());
    let faces = poses.face_count() as u64;
    let surface = 170 * faces;
    let parts = options.parts.unwrap_or(20).min(poses.face_count());
    let motions = 50 * faces + 300 * poses.frames().len() as u64 * parts as u64;
    // A large mesh is simplified for the report.
    let report = 12_000_000 + (200 * faces).min(20_000_000);
    solver.max(motions + report).saturating_add(surface)
}

/// Fitting a rig of about so many bones to parts that are already found, and saving it.
pub fn to_fit_rig(poses: &PoseSet, bones: usize) -> u64 {
    const USUAL_POSES_LEARNT: usize = 24;
    let learnt = poses.pose_count().min(USUAL_POSES_LEARNT);
    let weights = poses.vertex_count() as u64 * (500 + 64 * learnt) as u64;
    weights + 300 * bones as u64 * (poses.frames().len() + learnt) as u64
}
