//! Pose sets made from others.

use glam::DVec3;
use meshseg_mesh::{Frame, PoseSet};

/// The same mesh in double precision, with each point put where `place(frame, point)` says.
pub fn moved(poses: &PoseSet, place: impl Fn(usize, DVec3) -> DVec3) -> PoseSet {
    let frame = |(number, frame): (usize, &Frame)| {
        Frame::F64(frame.points().map(|point| place(number, point).to_array()).collect())
    };
    let frames = poses.frames().iter().enumerate().map(frame).collect();
    PoseSet::new(poses.polygons().clone(), frames).unwrap()
}

/// Both in one mesh, with the faces of `first` first.
pub fn together(first: &PoseSet, second: &PoseSet) -> PoseSet {
    let mut polygons = first.polygons().clone();
    for corners in second.polygons().iter() {
        polygons.push(&Vec::from_iter(corners.iter().map(|v| v + first.vertex_count() as u32)));
    }
    let frames = first.frames().iter().zip(second.frames());
    let both = |(a, b): (&Frame, &Frame)| {
        Frame::F64(a.points().chain(b.points()).map(|point| point.to_array()).collect())
    };
    PoseSet::new(polygons, frames.map(both).collect()).unwrap()
}
