//! The chosen meshes under their transforms, frame by frame.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use meshseg_mesh::Frame;

use super::archive::{Archive, Kind};
use super::hierarchy::Node;
use super::mesh::Mesh;
use super::time::Timeline;
use super::xform::Xform;
use crate::error::Fault;
use crate::formats::room_for;
use crate::formats::scalar::Coordinate;

/// A transform or mesh in its place.
pub(super) struct Placed<T> {
    pub path: String,
    /// Its number among the archive's nodes.
    pub node: usize,
    /// The nearest transform above it.
    parent: Option<usize>,
    pub object: Arc<T>,
}

impl<T> Placed<T> {
    pub fn blame(&self, fault: Fault) -> Fault {
        fault.within(format!("object {}", self.path))
    }

    fn parent_transform(&self, world: &[DAffine3]) -> DAffine3 {
        self.parent.map_or(DAffine3::IDENTITY, |parent| world[parent])
    }
}

pub(super) struct Animation {
    pub archive: Archive,
    pub timeline: Timeline,
    /// Only those above a chosen mesh, parents first.
    xforms: Vec<Placed<Xform>>,
    pub meshes: Vec<Placed<Mesh>>,
}

impl Animation {
    pub fn new(
        archive: Archive,
        nodes: &[Node],
        chosen: Vec<(usize, Arc<Mesh>)>,
    ) -> Result<Self, Fault> {
        let mut needed = vec![false; nodes.len()];
        chosen.iter().for_each(|&(node, _)| needed[node] = true);
        for (number, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                needed[parent] |= needed[number];
            }
        }

        let (mut xforms, mut by_object) = (Vec::new(), HashMap::new());
        let mut nearest_xform: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
        for (number, (node, needed)) in nodes.iter().zip(needed).enumerate() {
            let parent = node.parent.and_then(|parent| nearest_xform[parent]);
            if !needed || node.kind != Kind::Transform {
                nearest_xform.push(parent);
                continue;
            }
            let xform = match by_object.entry(node.object) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Arc::new(
                    Xform::read(&archive, node.group)
                        .map_err(|fault| fault.within(format!("object {}", node.path)))?,
                )),
            };
            nearest_xform.push(Some(xforms.len()));
            xforms.push(Placed {
                path: node.path.clone(),
                node: number,
                parent,
                object: Arc::clone(xform),
            });
        }

        let place = |(node, object): (usize, Arc<Mesh>)| Placed {
            path: nodes[node].path.clone(),
            node,
            parent: nearest_xform[node],
            object,
        };
        let meshes: Vec<_> = chosen.into_iter().map(place).collect();
        let positions = meshes.iter().map(|mesh| &mesh.object.positions);
        let motions = xforms.iter().flat_map(|xform| xform.object.properties());
        let timeline = Timeline::of(&archive, positions.chain(motions))?;
        Ok(Self { archive, timeline, xforms, meshes })
    }

    /// Each mesh's transform to world space.
    pub fn placements(&self, frame: usize) -> Result<Vec<DAffine3>, Fault> {
        let mut world = Vec::with_capacity(self.xforms.len());
        for xform in &self.xforms {
            let parent = xform.parent_transform(&world);
            let own = xform.object.world(&self.archive, &self.timeline, frame, parent);
            world.push(own.map_err(|error| xform.blame(error))?);
        }
        Ok(self.meshes.iter().map(|mesh| mesh.parent_transform(&world)).collect())
    }

    /// The world positions of all `vertices`, in the precision `C`.
    pub fn frame<C: Coordinate + Into<f64>>(
        &self,
        frame: usize,
        vertices: usize,
    ) -> Result<Frame, Fault> {
        room_for::<[C; 3]>(vertices)?;
        let mut points = Vec::with_capacity(vertices);
        for (mesh, placement) in self.meshes.iter().zip(self.placements(frame)?) {
            let moment = self.timeline.locate(&mesh.object.positions, frame);
            let local = mesh.object.points(&self.archive, moment).map_err(|e| mesh.blame(e))?;
            for (vertex, point) in local.enumerate() {
                let point = placement.transform_point3(point).to_array().map(C::narrow);
                if !DVec3::from(point.map(Into::into)).is_finite() {
                    let place = format!("frame {frame}, vertex {vertex}");
                    return Err(mesh.blame(Fault::NotFinite.within(place)));
                }
                points.push(point);
            }
        }
        Ok(C::frame(points))
    }
}
