//! Alembic archives in the Ogawa container, read by offset.
//!
//! Read: polygon meshes and the control cages of subdivision meshes, also hidden or instanced
//! ones, in depth-first order and in world space, with faces turned anticlockwise and the first
//! sample's face sets, UVs, colours and normals. The one clip is named after the file. It has a frame wherever a
//! chosen mesh or a transform above it is animated and has a sample; objects sampled at other
//! times are interpolated. `--object` matches the name or path of a mesh or of an ancestor.
//!
//! Ignored: cameras, lights, points, curves, NURBS, creases and holes.
//!
//! Refused: the HDF5 container, unfinished archives, a chosen mesh whose topology changes, and
//! hierarchies of more than 200,000 objects or 1,000 levels.

mod animation;
mod archive;
mod attribute;
mod choice;
mod hierarchy;
mod mesh;
mod ogawa;
mod property;
mod scenery;
mod time;
mod xform;

use std::path::Path;

use meshseg_mesh::Frame;

use self::animation::Animation;
use self::archive::Archive;
use super::precision::is_far;
use super::scalar::Scalar;
use super::scene::{Scene, Scenery, Selection};
use crate::error::Fault;

struct AlembicScene {
    animation: Animation,
    scenery: Scenery,
    has_double_points: bool,
}

pub(super) fn open(path: &Path, selection: &Selection) -> Result<impl Scene + use<>, Fault> {
    let archive = Archive::open(path)?;
    let nodes = hierarchy::nodes(&archive)?;
    let mut warnings = Vec::new();
    let chosen = choice::choose(&archive, &nodes, selection, &mut warnings)?;
    let animation = Animation::new(archive, &nodes, chosen)?;
    let clip = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let scenery = scenery::build(&animation, &nodes, clip, warnings)?;
    let mut types = animation.meshes.iter().map(|mesh| mesh.object.positions.number_type);
    let has_double_points = types.any(|number_type| number_type == Some(Scalar::F64));
    Ok(AlembicScene { animation, scenery, has_double_points })
}

impl Scene for AlembicScene {
    fn scenery(&self) -> &Scenery {
        &self.scenery
    }

    fn frame(&self, number: usize) -> Result<Frame, Fault> {
        if !self.has_double_points {
            // Points are nearly always `f32`, but transforms are `f64` and can carry them far away.
            let single = self.animation.frame::<f32>(number, self.scenery.vertices);
            if single.as_ref().is_ok_and(|frame| !is_far(frame.bounds())) {
                return single;
            }
        }
        self.animation.frame::<f64>(number, self.scenery.vertices)
    }
}
