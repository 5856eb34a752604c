//! Links between separate shells, so that eyes, teeth and armour can join the part they move with.

use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::nearest::Nearest;
use crate::{Bounds, Frame, Labeling, PoseSet, spread};

/// The most faces of a shell that look for links, and that others can link to.
const MOST_PROBES: usize = 1024;
const MOST_TARGETS: usize = 16_384;
/// How many of the faces nearest to a probe are considered.
const CANDIDATES: usize = 8;
/// The most frames in which two faces are checked for staying together.
const MOST_FRAMES: usize = 24;
/// A shell that moves less than this share of what the liveliest does stands still.
const STILL: f64 = 0.01;

/// The links between shells, and the bodies that they form.
pub(crate) struct Bridges {
    pub links: Vec<(u32, u32)>,
    pub bodies: Labeling,
    /// The largest body that moves.
    pub figure: usize,
}

#[derive(Clone, Copy)]
struct Candidate {
    link: (u32, u32),
    /// The furthest apart that the two faces get.
    furthest: f64,
    /// Whether they are close in the reference and stay so.
    touches: bool,
}

struct Geometry<'a> {
    poses: &'a PoseSet,
    frames: Vec<&'a Frame>,
}

impl Geometry<'_> {
    fn centroid(&self, frame: &Frame, face: u32) -> DVec3 {
        frame.centroid(self.poses.polygons().face(face as usize))
    }

    fn at_rest(&self, face: u32) -> DVec3 {
        self.centroid(self.poses.reference(0), face)
    }

    fn radius(&self, face: u32) -> f64 {
        let corners = self.poses.polygons().face(face as usize).iter();
        Bounds::around(corners.map(|&vertex| self.poses.reference(0).point(vertex as usize)))
            .diagonal()
            / 2.0
    }

    fn travel(&self, faces: &[u32]) -> f64 {
        let places = spread(faces, 64)
            .into_iter()
            .flat_map(|face| self.frames.iter().map(move |frame| (face, frame)));
        places
            .map(|(face, frame)| self.centroid(frame, face).distance(self.at_rest(face)))
            .fold(0.0, f64::max)
    }

    /// `size` is that of the shell that `from` is on.
    fn candidate(&self, from: u32, to: u32, size: f64) -> Candidate {
        let apart = |frame: &&Frame| self.centroid(frame, from).distance(self.centroid(frame, to));
        let at_rest = apart(&self.poses.reference(0));
        let (furthest, radii) = (
            self.frames.iter().map(apart).fold(at_rest, f64::max),
            self.radius(from) + self.radius(to),
        );
        let touches = at_rest <= 0.1 * size + radii && furthest <= 1.5 * at_rest + 0.5 * radii;
        Candidate { link: (from, to), furthest, touches }
    }
}

/// Links each shell to larger ones: first where they stay closest, then wherever they touch in every
/// frame. Shells that touch form a body, unless one stands still.
pub(crate) fn bridge(poses: &PoseSet, shells: &Labeling) -> Bridges {
    let subject = &poses.subjects()[0];
    let frames =
        spread(&subject.poses, MOST_FRAMES).into_iter().map(|frame| &poses.frames()[frame]);
    let (geometry, members) = (Geometry { poses, frames: frames.collect() }, shells.members());
    let travels: Vec<f64> = members.par_iter().map(|faces| geometry.travel(faces)).collect();
    let least_travel = STILL * travels.iter().copied().fold(0.0, f64::max);
    let shell_of = |face: u32| shells.labels()[face as usize];

    let targets = |faces: &[u32]| {
        spread(faces, MOST_TARGETS).into_iter().map(|face| (face, geometry.at_rest(face)))
    };
    let mut larger = Nearest::new(targets(&members[0]));
    let (mut links, mut bodies) = (Vec::new(), UnionFind::<u32>::new(members.len()));
    for (number, faces) in members.iter().enumerate().skip(1) {
        let probes = spread(faces, MOST_PROBES);
        let size = Bounds::around(probes.iter().map(|&face| geometry.at_rest(face))).diagonal();
        let around = |&probe: &u32| {
            let mut near: Vec<u32> =
                larger.around(geometry.at_rest(probe)).take(CANDIDATES).collect();
            near.sort_by_key(|&face| shell_of(face));
            near.dedup_by_key(|face| shell_of(*face));
            near.into_iter().map(|face| geometry.candidate(probe, face, size)).collect::<Vec<_>>()
        };
        let candidates: Vec<Candidate> =
            probes.par_iter().with_min_len(64).flat_map_iter(around).collect();
        links.extend(
            candidates
                .iter()
                .min_by(|a, b| a.furthest.total_cmp(&b.furthest))
                .map(|best| best.link),
        );
        for (from, to) in
            candidates.iter().filter(|candidate| candidate.touches).map(|candidate| candidate.link)
        {
            links.push((from, to));
            if travels[number].min(travels[shell_of(to) as usize]) >= least_travel {
                bodies.union(shell_of(from), shell_of(to));
            }
        }
        targets(faces).for_each(|(face, place)| larger.insert(face, place));
    }
    let bodies = bodies.into_labeling();
    let labels: Vec<u32> = shells.labels().iter().map(|&shell| bodies[shell as usize]).collect();
    let bodies = Labeling::from_labels(&labels);
    let moving = members.iter().zip(travels).filter(|&(_, travel)| travel >= least_travel);
    let figure =
        moving.map(|(faces, _)| bodies.labels()[faces[0] as usize] as usize).min().unwrap_or(0);
    Bridges { links, bodies, figure }
}
