//! Whether faces that are sure of their part keep it on other poses.

use anyhow::Result;
use meshseg::{Options, PoseSet, Segmentation, segment};
use serde::Serialize;

/// Shares of the faces, as means over both halves of the poses.
#[derive(Serialize)]
pub struct Calibration {
    /// Those with a confidence of 0.9 or more.
    pub sure: f64,
    /// Of those, and of all, the ones that keep their part when the other half is segmented.
    pub sure_kept: f64,
    pub all_kept: f64,
}

/// Segments the odd and the even poses; `None` if there is only one.
pub fn calibrate(poses: &PoseSet) -> Result<Option<Calibration>> {
    let halves = [0, 1].map(|half| poses.clone().retain_poses(|frame| frame % 2 == half));
    if halves.iter().any(|half| half.pose_count() == 0) {
        return Ok(None);
    }
    let [even, odd] = halves.map(|half| segment(&half, &Options::default(), &()));
    let (even, odd) = (even?, odd?);
    let judge = |own: &Segmentation, other: &Segmentation| {
        let kept = meshseg::ddcrp::agreement(&own.labeling, &[&other.labeling], |_| 1);
        own.face_confidence
            .iter()
            .map(|&confidence| confidence >= 0.9)
            .zip(kept)
            .collect::<Vec<_>>()
    };
    let faces = [judge(&even, &odd), judge(&odd, &even)].concat();
    let count = |test: fn(&&(bool, f32)) -> bool| faces.iter().filter(test).count() as f64;
    Ok(Some(Calibration {
        sure: count(|face| face.0) / faces.len() as f64,
        sure_kept: count(|face| face.0 && face.1 > 0.0) / count(|face| face.0),
        all_kept: count(|face| face.1 > 0.0) / faces.len() as f64,
    }))
}
