//! Finds input that reads well but is most likely a mistake.

mod faces;
mod mirror;
mod order;
mod sample;
mod stray;
mod tangle;
mod units;

pub(super) use faces::show_another_order;

use super::{Loaded, frame_label};
use crate::error::{ReadError, by_file};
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
    let name = |frame: usize| label(loaded, frame);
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
    let home = home(loaded);
    let mut frames = evidence.renumbered.clone();
    // If the polygons' own file is the odd one, no other frame can be expected to fit them.
    if !frames.contains(&home) {
        frames.extend(order::misfits(&sample, home));
    }
    frames.sort_unstable();
    frames.dedup();
    if frames.is_empty() {
        return if tangle::is_tangled(poses, &sample, home) {
            Err(ReadError::Tangled { frame: name(home) })
        } else {
            Ok(())
        };
    }
    let fitting = (0..poses.frames().len()).filter(|frame| frames.binary_search(frame).is_err());
    let usual = fitting.min_by_key(|&frame| frame != home).unwrap_or(home);
    Err(ReadError::OtherOrder { frames: names(frames), usual: name(usual) })
}

/// Mirrored frames only get a warning, since their parts are still found.
pub(super) fn mirror_warning(loaded: &Loaded) -> Option<String> {
    if loaded.evidence.one_scene {
        return None;
    }
    let home = home(loaded);
    let frames = mirror::mirrored(&loaded.poses, home);
    let names = Vec::from_iter(frames.into_iter().map(|frame| label(loaded, frame)));
    (!names.is_empty()).then(|| {
        format!(
            "{}: mirrored, it seems, against {}, and bones cannot follow that; export both with \
             the same axes, or negate one axis of either (z for LightWave's left-handed MDD)",
            by_file(&names),
            label(loaded, home)
        )
    })
}

/// A frame that the polygons are known to belong to.
fn home(Loaded { poses, evidence, .. }: &Loaded) -> usize {
    let home = evidence.home.filter(|&home| home < poses.frames().len());
    home.unwrap_or(poses.subjects()[0].reference)
}

fn label(loaded: &Loaded, frame: usize) -> String {
    match loaded.frame_names.get(frame) {
        Some(name) => frame_label(name, loaded.frame_numbers.get(frame).copied().flatten()),
        None => format!("frame {frame}"),
    }
}
