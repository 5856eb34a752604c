//! Finds input that reads well but is most likely a mistake.

mod faces;
mod order;
mod sample;
mod stray;
mod units;

pub(super) use faces::show_another_order;

use meshseg_mesh::PoseSet;

use super::Loaded;
use crate::error::ReadError;
use sample::Sample;

/// What the files showed, beyond their frames, that [`check_suspects`] needs.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    /// A frame from the file that gave the polygons.
    pub(super) home: Option<usize>,
    /// The frames whose own faces number the vertices in another way than the polygons do.
    pub(super) renumbered: Vec<usize>,
    /// Whether one scene made every frame, so that neither order nor units can differ.
    pub(super) one_scene: bool,
}

/// Looks for frames with another vertex order or in other units, and for poses without any faces.
///
/// It measures a few hundred edges in each frame. [`load`](super::load) calls it unless
/// `trust_input` is set.
pub fn check_suspects(loaded: &Loaded) -> Result<(), ReadError> {
    let Loaded { poses, evidence, .. } = loaded;
    let name = |frame: usize| {
        loaded.frame_names.get(frame).cloned().unwrap_or_else(|| format!("frame {frame}"))
    };
    let names = |frames: Vec<usize>| frames.into_iter().map(name).collect();
    if poses.frames().len() == 1 || evidence.one_scene {
        return Ok(());
    }
    if poses.polygons().is_empty() {
        let path = loaded.files.first().cloned().unwrap_or_else(|| name(0).into());
        return Err(ReadError::NoFaces { path });
    }
    let sample = Sample::of(poses);
    for subject in poses.subjects() {
        if let Some(units::Outliers { frames, usual, factor }) = units::outliers(&sample, subject) {
            return Err(ReadError::OtherUnits {
                frames: names(frames),
                usual: name(usual),
                factor,
            });
        }
    }
    let strays = poses.subjects().iter().find_map(|subject| stray::first(poses, &sample, subject));
    if let Some((frame, vertex)) = strays {
        return Err(ReadError::StrayVertex { frame: name(frame), vertex });
    }
    let home = evidence.home.filter(|&home| home < poses.frames().len());
    let home = home.unwrap_or(poses.subjects()[0].reference);
    let mut frames = evidence.renumbered.clone();
    // If the polygons' own file is the odd one, no other frame can be expected to fit them.
    if !frames.contains(&home) {
        frames.extend(order::misfits(&sample, home));
    }
    frames.sort_unstable();
    frames.dedup();
    if frames.is_empty() {
        return if is_tangled(poses, home) {
            Err(ReadError::Tangled { frame: name(home) })
        } else {
            Ok(())
        };
    }
    let fitting = (0..poses.frames().len()).filter(|frame| frames.binary_search(frame).is_err());
    let usual = fitting.min_by_key(|&frame| frame != home).unwrap_or(home);
    Err(ReadError::OtherOrder { frames: names(frames), usual: name(usual) })
}

/// Whether a typical face is so large that all of them would cover the model many times over.
fn is_tangled(poses: &PoseSet, frame: usize) -> bool {
    // A sphere covers its box's squared diagonal about once, and a stack of cards a few times.
    const MOST_COVER: f64 = 12.0;
    let (frame, polygons) = (&poses.frames()[frame], poses.polygons());
    let sampled = polygons.iter().step_by(polygons.len().div_ceil(255));
    let mut areas: Vec<f64> = sampled.map(|corners| frame.area_normal(corners).length()).collect();
    areas.sort_by(f64::total_cmp);
    let cover = areas[areas.len() / 2] * polygons.len() as f64
        / frame.surface_bounds(polygons).diagonal().powi(2);
    // Separate cards or fragments can overlap that much; a surface has fewer vertices than corners.
    cover > MOST_COVER && 3 * frame.len() < polygons.corners().len()
}
