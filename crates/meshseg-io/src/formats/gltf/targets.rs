//! Morph targets as poses. Those of one name move together.

use super::clips::Clip;
use super::document::Document;
use super::figure::Figure;
use crate::asset::Numbering;
use crate::error::Fault;
use crate::formats::scene::{Selection, Timetable, are_all_on};

/// One clip of one frame for each target.
pub fn as_clips(
    document: &Document,
    figure: &mut Figure,
    selection: &Selection,
) -> Result<(Vec<Clip>, Timetable), Fault> {
    let (mut names, mut places) = (Numbering::default(), Vec::<Vec<_>>::new());
    for instance in &figure.instances {
        let weights = &mut figure.rest.morph_weights[instance.slot];
        if are_all_on(weights.iter().copied()) {
            weights.fill(0.0);
        }
        for target in 0..weights.len() {
            let name = document.verbatim.target_names[instance.mesh][target].as_str();
            let name =
                name.filter(|name| !name.is_empty()).map_or(format!("#{target}"), Into::into);
            let number = names.number(&name);
            places.resize(names.names.len(), Vec::new());
            places[number].push((instance.slot, target));
        }
    }
    let (names, clips): (Vec<_>, _) = selection
        .choose_clips(names.names.into_iter().zip(places).collect())?
        .into_iter()
        .map(|(name, places)| (name, Clip::Targets(places)))
        .unzip();
    Ok((clips, Timetable::of_targets(names.into_iter())))
}
