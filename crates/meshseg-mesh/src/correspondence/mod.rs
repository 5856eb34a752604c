//! Where the vertices of another mesh of the same shape lie on a reference. That mesh may be split,
//! reordered, coarser or finer, and in other units and axes.

mod by_index;
mod faces;
mod on_points;
mod on_surface;
mod placement;
mod shape;

use glam::{DAffine3, DMat3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Frame, PoseSet};
use faces::Faces;
pub use shape::{MatchError, Shape, Source};

/// The most frames besides the reference that a mesh is compared with.
const MOST_FRAMES_TRIED: usize = 3;

/// How another mesh lies on a subject.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Correspondence {
    /// From the reference's coordinates to the other's. It scales evenly, and may mirror.
    pub placement: DAffine3,
    /// For each of the other's vertices.
    pub sources: Vec<Source>,
    /// The root-mean-square distance between the two surfaces, as a share of their diagonal.
    pub gap: f64,
    /// The frame whose shape it has. With none, it is the same mesh in a pose of its own.
    pub frame: Option<usize>,
}

/// A subject, with what else is known of it.
#[derive(Debug, Clone, Copy)]
pub struct Original<'a> {
    /// The frames. If they have no faces, they must have a vertex for each of the other mesh's.
    pub poses: &'a PoseSet,
    /// Which of their subjects it is.
    pub subject: usize,
    /// Each corner's UVs, or nothing.
    pub uvs: &'a [[f32; 2]],
    /// The turn from its axes to the other mesh's, if both are stated.
    pub axes: Option<DMat3>,
}

impl Original<'_> {
    fn shape(&self, frame: usize) -> Shape<'_> {
        Shape {
            points: &self.poses.frames()[frame],
            polygons: self.poses.polygons(),
            objects: &[],
            uvs: self.uvs,
        }
    }

    fn in_frame(&self, frame: usize, others: &Faces) -> Result<Correspondence, MatchError> {
        let faces = Faces::new(self.shape(frame));
        let fit = placement::find(&faces, others)?;
        let sources = match self.poses.polygons().is_empty() {
            true => on_points::sources(self.poses, &faces, &others.shape, &fit)?,
            false => on_surface::sources(self.poses, &faces, &others.shape, &fit),
        };
        Ok(Correspondence { placement: fit.placement, sources, gap: fit.gap, frame: Some(frame) })
    }

    /// The poses whose boxes have most nearly the proportions of another's.
    fn likeliest_poses(&self, other: &Shape) -> Vec<usize> {
        let proportions = |frame: &Frame| {
            let bounds = frame.bounds();
            let mut sides = ((bounds.max - bounds.min) / bounds.diagonal()).to_array();
            sides.sort_by(f64::total_cmp);
            glam::DVec3::from(sides)
        };
        let (wanted, poses) =
            (proportions(other.points), &self.poses.subjects()[self.subject].poses);
        let miss =
            |&frame: &usize| (proportions(&self.poses.frames()[frame]).distance(wanted), frame);
        let mut misses = Vec::from_par_iter(poses.par_iter().map(miss).filter(|own| own.0 < 1e-3));
        misses.sort_by(|a, b| a.0.total_cmp(&b.0));
        misses.into_iter().take(MOST_FRAMES_TRIED).map(|own| own.1).collect()
    }
}

impl Correspondence {
    /// The same vertices are sought first: in the reference, in another frame, and by their numbers.
    /// Failing that, each gets the nearest place on the reference.
    pub fn find(original: &Original, other: &Shape) -> Result<Self, MatchError> {
        if other.polygons.is_empty() {
            return Err(MatchError::NoFaces);
        }
        let (reference, others) =
            (original.poses.subjects()[original.subject].reference, Faces::new(*other));
        let at_rest = original.in_frame(reference, &others);
        if at_rest.as_ref().is_ok_and(|found| found.is_of_copies(other)) {
            return at_rest;
        }
        let mut posed = original
            .likeliest_poses(other)
            .into_iter()
            .flat_map(|frame| original.in_frame(frame, &others));
        let numbered = || {
            let (numbers, placement) =
                by_index::find(&original.shape(reference), other, original.axes)?;
            // Where the shapes are near, they tell more of the axes than the numbers can.
            let placement = at_rest.as_ref().map_or(placement, |near| near.placement);
            Some(Self {
                placement,
                sources: numbers.into_iter().map(Source::vertex).collect(),
                gap: 0.0,
                frame: None,
            })
        };
        posed.find(|found| found.is_of_copies(other)).or_else(numbered).map_or(at_rest, Ok)
    }

    /// The nearest place on the reference for each of the other's vertices, under a known placement.
    pub fn under(original: &Original, other: &Shape, placement: DAffine3) -> Vec<Source> {
        let faces =
            Faces::new(original.shape(original.poses.subjects()[original.subject].reference));
        let fit = placement::measure(&faces, &Faces::new(*other), placement, placement::TRIED);
        on_surface::sources(original.poses, &faces, other, &fit)
    }

    /// Whether the other mesh's vertices are copies, but for a few that compression may have moved.
    fn is_of_copies(&self, other: &Shape) -> bool {
        let corners = other.polygons.corners();
        let is_between = |&&vertex: &&u32| self.sources[vertex as usize].shares[0] < 1.0;
        corners.iter().filter(is_between).count() <= corners.len() / 50
    }
}
