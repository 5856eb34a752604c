//! How far each vertex keeps its weights.

use std::path::Path;

use super::Loaded;
use super::listing::source;
use crate::asset::{Look, to_srgb};
use crate::error::{Fault, Place, ReadError};
use crate::formats::{Contents, Format, Selection, extension, read_numbers};

/// Each vertex's grey, as its file stores it. An object with no colours is not locked.
fn greys(Contents { look, polygons, vertices, .. }: &Contents) -> Result<Vec<f64>, Fault> {
    let (Look { sections, gltf, .. }, mut greys) = (look, vec![0.0; *vertices]);
    if sections.iter().all(|own| own.colour_sets.is_empty()) {
        return Err(Fault::unusable(
            "it has no vertex colours",
            "paint white what is to keep its weights, and export it with its colours",
        ));
    }
    for section in sections {
        let corners = section.faces.clone().flat_map(|face| polygons.face(face));
        for (&vertex, &colour) in
            corners.zip(section.colour_sets.iter().take(1).flat_map(|set| &set.values))
        {
            let [r, g, b, _] = if gltf.is_some() { colour } else { to_srgb(colour) };
            greys[vertex as usize] =
                (f64::from(r + g + b) / 3.0 * 255.0).round().clamp(0.0, 255.0) / 255.0;
        }
    }
    Ok(greys)
}

impl Loaded {
    /// Reads a number from 0 to 1 for each of the input's vertices. The file is text, an `.npy` or a
    /// mesh with grey vertex colours, and has the input's vertices or those of the skeleton's file.
    pub fn read_locks(&self, path: &Path) -> Result<Vec<f64>, ReadError> {
        let in_file = |fault: Fault| fault.at(Place::WholeFile).in_file(path);
        let is_mesh = Format::of(path).is_some() && extension(path) != "npy";
        let locks = match is_mesh {
            true => greys(&source(path.into(), None, Selection::default())?.read(&[], true)?)
                .map_err(in_file)?,
            false => read_numbers(path)?,
        };
        if let Some(vertex) = locks.iter().position(|lock| !(0.0..=1.0).contains(lock)) {
            let fault = Fault::Unexpected {
                expected: "a number from 0 to 1",
                found: locks[vertex].to_string(),
            };
            return Err(fault.at(Place::Vertex(vertex)).in_file(path));
        }
        let (vertices, own) = (
            self.poses.vertex_count(),
            self.skeleton.as_ref().filter(|own| own.weights.len() == locks.len()),
        );
        match own.filter(|own| {
            locks.len() != vertices || (is_mesh && Format::of(path) == Format::of(&own.path))
        }) {
            Some(own) => Ok(own
                .sources
                .iter()
                .map(|at| at.iter().map(|(vertex, share)| locks[vertex] * share).sum())
                .collect()),
            None if locks.len() == vertices => Ok(locks),
            None => Err(in_file(Fault::unusable(
                format!("it has {} locks for {vertices} vertices", locks.len()),
                "give one for each vertex of the input, or of the skeleton's file",
            ))),
        }
    }
}
