//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! Read: the triangles, strips and fans of every mesh node in the default scene, depth first and in
//! world space, with skins, morph targets and node animation in all three interpolation modes.
//! Accessors may be sparse, strided or quantised. Frame 0 is the unanimated pose, which also gives
//! the normals and the first UV set. Each clip follows, from time 0 to its last key, at `--fps`;
//! by default at its own keys if those are evenly baked at 10 or more a second, and otherwise at 30.
//!
//! Skipped: points, lines and hidden nodes, with a warning; materials, textures, cameras and lights.
//!
//! Refused: glTF 1; objects that need Draco, meshopt or GPU instancing, though `--object` can pick
//! others; unknown required extensions; and buffers other than the GLB's own, data URIs and
//! regular files in or below the file's folder, or linked into the same store as the file.

mod accessors;
mod buffers;
mod clips;
mod curve;
mod document;
mod extensions;
mod figure;
mod hierarchy;
mod mesh;
mod objects;
mod surface;
mod timing;
mod uv_transform;

use std::fmt::Display;
use std::path::Path;

use meshseg_mesh::{Bounds, Frame};

use super::precision::is_far;
use super::scene::{Scene, Selection, Stage};
use crate::memory::check_memory;
use accessors::Accessors;
use buffers::Buffers;
use clips::Clip;
use figure::Figure;
use hierarchy::Hierarchy;

struct Gltf {
    stage: Stage,
    figure: Figure,
    clips: Vec<Clip>,
}

pub(super) fn open(path: &Path, selection: &Selection) -> Result<Box<dyn Scene>, String> {
    let bytes = buffers::read_file(path)?;
    let (document, binary) = document::parse(&bytes)?;
    extensions::refuse_unknown(&document)?;
    let mut accessors = Accessors::new(&document, Buffers::new(&document, path, binary));
    let mut warnings = Vec::new();

    let hierarchy = Hierarchy::new(&document)?;
    let objects = objects::pick(&document, &hierarchy, selection, &mut warnings)?;
    let figure = Figure::read(&document, &mut accessors, &hierarchy, &objects, &mut warnings)?;
    if selection.objects.is_empty() {
        extensions::refuse_lacking(&document)?;
    }
    let (clips, timetable) =
        clips::read(&document, &mut accessors, &figure, selection, &mut warnings)?;
    let (polygons, shading) = surface::assemble(&document, &figure, &mut accessors)?;
    let stage = Stage {
        vertices: figure.vertices,
        polygons,
        shading,
        objects: figure.instances.iter().map(|instance| instance.name.clone()).collect(),
        owners: figure.owners(),
        rest_in_front: true,
        clips: timetable,
        companions: accessors.files(),
        warnings,
    };
    Ok(Box::new(Gltf { stage, figure, clips }))
}

impl Scene for Gltf {
    fn stage(&self) -> &Stage {
        &self.stage
    }

    fn frame(&self, number: usize) -> Result<Frame, String> {
        let mut pose = self.figure.rest.clone();
        let started = self.clips.partition_point(|clip| clip.first_frame <= number);
        let moment = started.checked_sub(1).map(|clip| {
            let (name, times) = &self.stage.clips[clip];
            let time = times[number - self.clips[clip].first_frame];
            self.clips[clip].apply(time, &mut pose);
            (name, time)
        });
        let points = self.figure.positions(&pose).map_err(|object| {
            let when = moment.map_or("the unanimated pose".into(), |(clip, time)| {
                format!("clip \"{clip}\" at {time:.3} s")
            });
            damaged(format!("object \"{object}\" has coordinates that are not finite in {when}"))
        })?;
        Ok(if is_far(Bounds::around(points.iter().copied())) {
            Frame::F64(points.into_iter().map(Into::into).collect())
        } else {
            Frame::F32(points.iter().map(|point| point.as_vec3().into()).collect())
        })
    }
}

/// The message for a file that breaks the specification.
fn damaged(fault: impl Display) -> String {
    format!("{fault}; export the file again")
}

/// Comes before allocating. Sizes are summed as floats, which cannot overflow.
fn reserve(bytes: f64) -> Result<(), String> {
    check_memory(bytes as u64).map_err(|error| error.to_string())
}

/// Follows one of the document's indices.
fn find<'a, T>(items: &'a [T], what: &str, index: usize) -> Result<&'a T, String> {
    items.get(index).ok_or_else(|| {
        damaged(format!("{what} {index} is referred to, but there are only {}", items.len()))
    })
}

/// Quoted names for a message.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_NAMES: usize = 50;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST_NAMES).map(|name| format!("\"{name}\"")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
