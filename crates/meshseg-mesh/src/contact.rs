//! The points at which shells can meet, and how two of them keep together.

use glam::DVec3;
use rayon::prelude::*;

use crate::edges::Side;
use crate::{Bounds, Frame, PoseSet, spread};

/// The most poses in which two sites are checked for keeping together.
const MOST_POSES: usize = 24;
/// How far a shell reaches beyond its faces, as a share of its size.
const REACH: f64 = 0.1;
/// By how much the distance between touching sites may vary, as a share of that distance or of the
/// radius of the face touched.
const SWAY: f64 = 0.5;

/// The middle of an open side, or of a face. The neighbours of a thin face are nearest to it by
/// their sides, though not by their middles.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub face: u32,
    pub side: Option<[u32; 2]>,
}

impl Site {
    /// Every open side and every face that has none, by face.
    pub fn all(faces: usize, open: &[Side]) -> Vec<Self> {
        let (mut sites, mut open) =
            (Vec::with_capacity(faces + open.len()), open.iter().peekable());
        for face in 0..faces as u32 {
            if open.peek().is_none_or(|side| side.face != face) {
                sites.push(Self { face, side: None });
            }
            while let Some(side) = open.next_if(|side| side.face == face) {
                sites.push(Self { face, side: Some(side.ends) });
            }
        }
        sites
    }
}

/// How firmly two linked faces hold together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Hold {
    /// They are only as near as any.
    Loose,
    /// They are close in the reference and stay so.
    Touching,
    /// They touch along open sides, as pieces of one surface do.
    Adjoining,
}

/// A link between faces of two shells.
#[derive(Clone, Copy)]
pub(crate) struct Contact {
    pub faces: [u32; 2],
    pub hold: Hold,
}

pub(crate) struct Gauge<'a> {
    poses: &'a PoseSet,
    /// Some poses of the first subject.
    frames: Vec<&'a Frame>,
    radii: Vec<f64>,
}

impl<'a> Gauge<'a> {
    pub fn new(poses: &'a PoseSet) -> Self {
        let frames = spread(&poses.subjects()[0].poses, MOST_POSES);
        let radius = |face: usize| {
            let corners = poses.polygons().face(face).iter();
            Bounds::around(corners.map(|&v| poses.reference(0).point(v as usize))).diagonal() / 2.0
        };
        Self {
            poses,
            // What drifts apart shows soonest in the last frame.
            frames: frames.into_iter().rev().map(|frame| &poses.frames()[frame]).collect(),
            radii: (0..poses.face_count()).into_par_iter().map(radius).collect(),
        }
    }

    #[inline]
    fn place(&self, frame: &Frame, site: Site) -> DVec3 {
        match site.side {
            Some([a, b]) => frame.point(a as usize).midpoint(frame.point(b as usize)),
            None => frame.centroid(self.poses.polygons().face(site.face as usize)),
        }
    }

    pub fn at_rest(&self, site: Site) -> DVec3 {
        self.place(self.poses.reference(0), site)
    }

    fn distances(&self, from: Site, to: Site) -> impl Iterator<Item = f64> {
        self.frames.iter().map(move |frame| self.place(frame, from).distance(self.place(frame, to)))
    }

    /// The furthest apart that two sites get.
    pub fn furthest(&self, from: Site, to: Site) -> f64 {
        self.distances(from, to).fold(self.at_rest(from).distance(self.at_rest(to)), f64::max)
    }

    /// The furthest that a face gets from its place in the reference.
    pub fn travel(&self, face: u32) -> f64 {
        let site = Site { face, side: None };
        let at_rest = self.at_rest(site);
        self.frames
            .iter()
            .map(|frame| self.place(frame, site).distance(at_rest))
            .fold(0.0, f64::max)
    }

    /// The diagonal of the box around some faces in the reference.
    pub fn size(&self, faces: &[u32]) -> f64 {
        let corners = faces.iter().flat_map(|&face| self.poses.polygons().face(face as usize));
        Bounds::around(corners.map(|&v| self.poses.reference(0).point(v as usize))).diagonal()
    }

    /// `size` is that of the shell that `from` is on.
    pub fn contact(&self, from: Site, to: Site, size: f64) -> Contact {
        let faces = [from.face, to.face];
        let [own_radius, radius] = faces.map(|face| self.radii[face as usize]);
        let at_rest = self.at_rest(from).distance(self.at_rest(to));
        let (mut least, mut most) = (at_rest, at_rest);
        let touches = at_rest <= REACH * size + own_radius + radius
            && self.distances(from, to).all(|distance| {
                (least, most) = (least.min(distance), most.max(distance));
                most - least <= SWAY * at_rest.max(radius)
            });
        let hold = match from.side.and(to.side) {
            _ if !touches => Hold::Loose,
            Some(_) if most <= own_radius.min(radius) => Hold::Adjoining,
            _ => Hold::Touching,
        };
        Contact { faces, hold }
    }
}
