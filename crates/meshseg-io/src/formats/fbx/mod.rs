//! FBX, binary or text, through ufbx.
//!
//! Read: the polygons of every visible mesh node, depth first and in world space, in the file's own
//! units and axes, with linear and dual-quaternion skins, blend shapes and node animation. Frame 0 is
//! the unanimated pose: the bind pose, if there is one. Each take follows, at the file's frame rate.
//!
//! Skipped: hidden nodes, points, lines and geometry caches, with a warning; NURBS, constraints,
//! cameras and lights.

mod clips;
mod figure;
mod materials;
mod skeleton;
mod surface;

use std::path::Path;

use glam::{DAffine3, DMat3, DVec3};
use meshseg_mesh::Frame;
use ufbx::{CoordinateAxis, ErrorType, WarningType};

use super::precision::frame_of;
use super::scene::{Scene, Scenery, Wish, are_all_on};
use super::skeleton::{SceneNode, Skeletal, Span, Visitor};
use super::text;
use crate::asset::{Space, Transform};
use crate::companions::read_whole;
use crate::error::Fault;
use crate::memory::check_memory;
use clips::Clip;
use figure::Figure;

const MOST_DEPTH: u32 = 1000;
/// A loaded scene's size, over its file's. zlib packs at most 1,032 to 1.
const USUAL_GROWTH: usize = 8;
const MOST_GROWTH: usize = 4096;

pub(super) struct Fbx {
    scenery: Scenery,
    scene: ufbx::SceneRoot,
    figure: Figure,
    clips: Vec<Clip>,
}

pub(super) fn open(path: &Path, wish: Wish) -> Result<Fbx, Fault> {
    let (scene, mut warnings) = (load(&read_whole(path)?)?, Vec::new());
    let mut figure = match wish.is_for_skeleton && scene.meshes.is_empty() {
        true => Figure::default(),
        false => Figure::new(&scene, wish.selection, &mut warnings)?,
    };
    let (clips, timetable) = clips::read(&scene, &figure, wish)?;
    figure.has_shapes_at_rest =
        !(timetable.is_of_targets && are_all_on(scene.blend_channels.iter().map(|own| own.weight)));
    let (polygons, mut look) = surface::assemble(&scene, &figure, &mut warnings);
    (look.materials, look.images) = materials::read(&scene, path);
    look.space = space(&scene.settings);
    let (vertices, objects) = (figure.vertices, look.objects.clone());
    let scenery =
        Scenery { vertices, polygons, look, objects, timetable, warnings, companions: Vec::new() };
    Ok(Fbx { scenery, scene, figure, clips })
}

impl Scene for Fbx {
    fn scenery(&self) -> &Scenery {
        &self.scenery
    }

    fn frame(&self, number: usize) -> Result<Frame, Fault> {
        let (figure, timetable) = (&self.figure, &self.scenery.timetable);
        let points = match timetable.moment(number).map(|(clip, time)| (&self.clips[clip], time)) {
            None => figure.at_rest(&self.scene, &[]),
            Some((Clip::Shapes(channels), _)) => figure.at_rest(&self.scene, channels),
            Some((&Clip::Take { stack, start }, time)) => {
                figure.as_posed(&*self.posed(stack, start + time)?)
            }
        };
        points.map(frame_of).map_err(|object| timetable.not_finite(object, number))
    }

    fn skeletal(&self) -> Option<&dyn Skeletal> {
        Some(self)
    }
}

impl Fbx {
    /// The scene at a time of one of its stacks.
    fn posed(&self, stack: usize, time: f64) -> Result<ufbx::SceneRoot, Fault> {
        let take = &self.scene.anim_stacks[stack].anim;
        ufbx::evaluate_scene(&self.scene, take, time, Default::default()).map_err(fault_of)
    }
}

impl Skeletal for Fbx {
    fn nodes(&self) -> Vec<SceneNode> {
        skeleton::list(&self.scene)
    }

    fn spans(&self) -> Vec<Span> {
        clips::spans(&self.scene).into_iter().map(|own| own.1).collect()
    }

    fn locals(&self, moment: Option<(usize, f64)>) -> Result<Vec<Transform>, Fault> {
        match moment.map(|(clip, time)| (&self.clips[clip], time)) {
            Some((&Clip::Take { stack, .. }, time)) => {
                Ok(skeleton::locals(&*self.posed(stack, time)?))
            }
            _ => Ok(skeleton::locals(&self.scene)),
        }
    }

    fn each_vertex(&self, visit: Visitor) {
        skeleton::each_vertex(&self.scene, &self.figure, visit);
    }
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, Fault> {
    check_memory((USUAL_GROWTH * bytes.len()) as u64)?;
    let text =
        (!bytes.starts_with(b"Kaydara FBX Binary")).then(|| whole_text(bytes)).transpose()?;
    let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
    let limited = || ufbx::AllocatorOpts {
        memory_limit: MOST_GROWTH * bytes.len().max(1 << 12),
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: limited(),
        result_allocator: limited(),
        node_depth_limit: MOST_DEPTH,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        skip_mesh_parts: true,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(fault_of)?;
    let is_loss = |own: &&ufbx::Warning| {
        matches!(own.type_, WarningType::TruncatedArray | WarningType::MissingGeometryData)
    };
    match scene.metadata.warnings.iter().find(is_loss) {
        Some(loss) => Err(Fault::Damaged(loss.description.to_string())),
        None => Ok(scene),
    }
}

/// ufbx takes only UTF-8 with line feeds, and stops quietly where a text does.
fn whole_text(bytes: &[u8]) -> Result<String, Fault> {
    let text = text::decode(bytes).replace('\r', "\n");
    let mut statements =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'));
    if !text.contains("FBXHeaderExtension") {
        return Err(Fault::WrongFormat("an FBX file"));
    }
    match statements.next_back().is_some_and(|last| last.ends_with('}')) {
        true => Ok(text),
        false => Err(Fault::Truncated("its last `}`")),
    }
}

fn fault_of(error: ufbx::Error) -> Fault {
    match error.type_ {
        ErrorType::UnrecognizedFileFormat | ErrorType::EmptyFile => {
            Fault::WrongFormat("an FBX file")
        }
        ErrorType::OutOfMemory => Fault::OutOfMemory,
        ErrorType::NodeDepthLimit => Fault::unusable(
            format!("its hierarchy exceeds the limit of {MOST_DEPTH} levels"),
            "export only the objects needed",
        ),
        ErrorType::UnsupportedVersion => Fault::Unsupported {
            what: "this version of FBX",
            remedy: "export it as FBX 2020 or earlier",
        },
        _ => Fault::Damaged(format!("{} {}", error.description, error.info()).trim().into()),
    }
}

fn space(settings: &ufbx::SceneSettings) -> Space {
    let direction = |axis: CoordinateAxis| {
        let sign = if (axis as usize).is_multiple_of(2) { 1.0 } else { -1.0 };
        DVec3::AXES.get(axis as usize / 2).map_or(DVec3::ZERO, |&along| along * sign)
    };
    let ufbx::CoordinateAxes { right, up, front } = settings.axes;
    let axes = DMat3::from_cols(direction(right), direction(up), direction(front));
    Space {
        metres: Some(settings.unit_meters).filter(|&metres| metres.is_normal() && metres > 0.0),
        upright: (axes.determinant() != 0.0).then(|| axes.transpose()),
    }
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}
