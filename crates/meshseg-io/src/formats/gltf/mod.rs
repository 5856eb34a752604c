//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! Read: the triangles, strips and fans of every mesh node in the default scene, depth first and in
//! world space, with skins, morph targets and node animation in all three interpolation modes.
//! Accessors may be sparse, strided, quantised, or compressed by Draco or meshopt. Frame 0 is the
//! unanimated pose, which also gives the look. Each clip follows, from time 0 to its last key, at
//! `--fps`; by default at its own keys if those are evenly baked at 10 or more a second, and
//! otherwise at 30.
//!
//! Skipped: points, lines and hidden nodes, with a warning; cameras and lights.
//!
//! Refused: glTF 1; objects that need GPU instancing, though `--object` can pick others; unknown
//! required extensions; and buffers other than the GLB's own, data URIs and regular files in or
//! below the file's folder, or linked into the same store as the file.

mod accessors;
mod buffers;
mod clips;
mod curve;
mod document;
mod draco;
mod extensions;
mod figure;
mod hierarchy;
mod materials;
mod mesh;
mod meshopt;
mod objects;
mod skeleton;
mod surface;
mod targets;
mod timing;

use std::fmt::Display;
use std::path::Path;

use meshseg_mesh::Frame;

use super::precision::frame_of;
use super::scene::{Scene, Scenery, Wish};
use super::skeleton::{SceneNode, Skeletal, Span, Visitor};
use crate::asset::{Look, Transform};
use crate::companions::read_whole;
use crate::error::Fault;
use crate::memory::check_memory;
use accessors::Accessors;
use buffers::Buffers;
use clips::Clip;
use figure::Figure;
use hierarchy::Hierarchy;

pub(super) struct Gltf {
    scenery: Scenery,
    figure: Figure,
    clips: Vec<Clip>,
    nodes: Option<skeleton::Nodes>,
}

pub(super) fn open(
    path: &Path,
    Wish { selection, is_alone, is_for_skeleton }: Wish,
) -> Result<Gltf, Fault> {
    let bytes = read_whole(path)?;
    let (document, binary) = document::parse(&bytes)?;
    extensions::refuse_unknown(&document)?;
    let mut accessors = Accessors::new(&document, Buffers::new(&document, path, binary));
    let mut warnings = Vec::new();

    let hierarchy = Hierarchy::new(&document)?;
    let objects = match is_for_skeleton && document.meshes.is_empty() {
        true => Vec::new(),
        false => objects::pick(&document, &hierarchy, selection, &mut warnings)?,
    };
    let mut figure = Figure::read(
        &document,
        &mut accessors,
        &hierarchy,
        &objects,
        is_for_skeleton,
        &mut warnings,
    )?;
    if selection.objects.is_empty() {
        extensions::refuse_lacking(&document)?;
    }
    let (clips, timetable) = match is_alone && document.animations.is_empty() {
        true => targets::as_clips(&document, &mut figure, selection)?,
        false => clips::read(&document, &mut accessors, &figure, selection, &mut warnings)?,
    };
    let nodes = is_for_skeleton.then(|| skeleton::bind(&document, &mut figure, &clips));
    let (polygons, sections) =
        surface::assemble(&document, &figure, &mut accessors, &mut warnings)?;
    let objects = Vec::from_iter(figure.instances.iter().map(|instance| instance.name.clone()));
    let look = Look {
        objects: objects.clone(),
        sections,
        ..materials::read(&document, path, &mut accessors)
    };
    let (vertices, companions) = (figure.vertices, accessors.files());
    let scenery = Scenery { vertices, polygons, look, objects, timetable, companions, warnings };
    Ok(Gltf { scenery, figure, clips, nodes })
}

impl Scene for Gltf {
    fn scenery(&self) -> &Scenery {
        &self.scenery
    }

    fn frame(&self, number: usize) -> Result<Frame, Fault> {
        let (mut pose, timetable) = (self.figure.rest.clone(), &self.scenery.timetable);
        if let Some((clip, time)) = timetable.moment(number) {
            self.clips[clip].apply(time, &mut pose);
        }
        let points = self.figure.positions(&pose);
        points.map(frame_of).map_err(|object| timetable.not_finite(object, number))
    }

    fn skeletal(&self) -> Option<&dyn Skeletal> {
        self.nodes.as_ref().map(|_| self as _)
    }
}

impl Skeletal for Gltf {
    fn nodes(&self) -> Vec<SceneNode> {
        self.nodes.iter().flat_map(|own| own.list.clone()).collect()
    }

    fn spans(&self) -> Vec<Span> {
        self.clips
            .iter()
            .zip(&self.scenery.timetable.clips)
            .map(|(clip, own)| skeleton::span(clip, own))
            .collect()
    }

    fn locals(&self, moment: Option<(usize, f64)>) -> Result<Vec<Transform>, Fault> {
        let mut pose = self.nodes.as_ref().map_or(&self.figure.rest, |own| &own.stored).clone();
        moment.inspect(|&(clip, time)| self.clips[clip].apply(time, &mut pose));
        Ok(pose.locals.iter().map(skeleton::transform).collect())
    }

    fn each_vertex(&self, visit: Visitor) {
        self.figure.each_vertex(visit);
    }
}

/// The fault of a file that breaks the specification.
fn damaged(fault: impl Display) -> Fault {
    Fault::Invalid(fault.to_string())
}

/// Comes before allocating. Sizes are summed as floats, which cannot overflow.
fn reserve(bytes: f64) -> Result<(), Fault> {
    Ok(check_memory(bytes as u64)?)
}

/// Follows one of the document's indices.
fn find<'a, T>(items: &'a [T], what: &str, index: usize) -> Result<&'a T, Fault> {
    items.get(index).ok_or_else(|| {
        damaged(format!("{what} {index} is referred to, but there are only {}", items.len()))
    })
}
