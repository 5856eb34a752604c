//! The trees of bones, their pivots, their axes and their names.

mod chains;
mod hinge;
mod names;
mod regions;
mod sides;
mod tree;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use meshseg_mesh::Interior;
use rayon::prelude::*;

use crate::bones::{Freedom, outer};
use crate::draft::Draft;
use crate::given::Given;
use crate::levels::Level;
use crate::problem::Problem;
use chains::Chains;
use hinge::Hinge;
use regions::Regions;
use sides::Sides;

/// Trees of bones. Each bone turns about its pivot; a root's is the centre of its region.
#[derive(Debug, Clone)]
pub(crate) struct Joints {
    pub parents: Vec<Option<usize>>,
    pub pivots: Vec<DVec3>,
    /// Every bone after its parent.
    order: Vec<usize>,
}

impl Joints {
    fn in_order(order: &[(usize, Option<usize>)]) -> Self {
        let mut parents = vec![None; order.len()];
        order.iter().for_each(|&(bone, parent)| parents[bone] = parent);
        Self {
            parents,
            pivots: vec![DVec3::ZERO; order.len()],
            order: order.iter().map(|place| place.0).collect(),
        }
    }

    /// Those of a given skeleton that hold: from each free joint that deforms up to the topmost that does.
    pub fn of_given(problem: &Problem, given: &Given, bones: usize) -> Self {
        let (skeleton, mut leads_on) = (given.skeleton, given.deforms.clone());
        let order = skeleton.downwards();
        for &joint in order.iter().rev() {
            skeleton.parents[joint].inspect(|&parent| leads_on[parent] |= leads_on[joint]);
        }
        let holds = |joint: usize| {
            leads_on[joint] && !skeleton.is_locked(joint) && given.deforming_parent(joint).is_some()
        };
        let joints = order
            .into_iter()
            .map(|joint| (joint, skeleton.parents[joint].filter(|_| holds(joint))));
        let mut joints = Self::in_order(&Vec::from_iter(
            joints.chain((skeleton.joints()..bones).map(|helper| (helper, None))),
        ));
        joints
            .pivots
            .iter_mut()
            .zip(&skeleton.bind)
            .for_each(|(pivot, own)| *pivot = problem.frames.rest.unit(own.translation));
        joints
    }

    /// The trees for these weights and motions, with their pivots yet to be [placed](Self::place_pivots).
    pub fn find(problem: &Problem, level: &Level, draft: &Draft) -> Self {
        let regions = Regions::new(level, &draft.weights, draft.bones());
        let must_hold = problem.settings.rotation_only;
        let tree::Forest { joined, slack } = tree::forest(&regions, draft, must_hold);
        let mut order = tree::rooted(joined, &regions, draft);
        for (bone, parent) in order.iter_mut().filter(|_| must_hold) {
            parent.take_if(|parent| slack.contains(&[*bone, *parent]));
        }
        Self::in_order(&order)
    }

    /// Puts each pivot where its two bones stay closest. With the `last` word from the problem, that
    /// is inside the mesh if it has an inside there, and mirrored if it has a mirror.
    pub fn place_pivots(&mut self, level: &Level, draft: &Draft, last: Option<&Problem>) {
        let regions = Regions::new(level, &draft.weights, self.parents.len());
        let plane = last.and_then(|problem| Some(problem.symmetry.as_ref()?.plane));
        let interior = last.filter(|_| self.each().next().is_some()).map(
            |Problem { poses, settings, frames, .. }| {
                (Interior::new(poses.reference(settings.subject), poses.polygons()), &frames.rest)
            },
        );
        let pivot = |(bone, parent): (usize, &Option<usize>)| {
            let centre = regions.of_bones[bone].centre();
            let Some(parent) = *parent else { return centre };
            let mut pairs = vec![([bone, parent], DAffine3::IDENTITY)];
            if let Some(plane) = plane {
                let flip = DMat3::IDENTITY
                    - DMat3::from_mat4(outer(plane.normal.extend(0.0), plane.normal.extend(0.0)))
                        * 2.0;
                let across = DAffine3::from_mat3_translation(flip, plane.reflect(DVec3::ZERO));
                pairs.push(([bone, parent].map(|bone| draft.roles[bone].image), across));
            }
            let hinge = Hinge::new(&pairs, regions.border(bone, parent), &draft.poses);
            let best = hinge.best_pivot();
            let towards = [centre, regions.of_bones[parent].centre()];
            let inwards = [0.1, 0.25, 0.5]
                .into_iter()
                .flat_map(|share| towards.map(|end| best.lerp(end, share)));
            // An open surface has no inside, and pieces may turn about a point between them.
            let is_rigid = draft.roles[bone].is_piece;
            let inside = interior.as_ref().filter(|_| !is_rigid).and_then(|(interior, rest)| {
                let is_inside = |point: &DVec3| interior.contains(rest.restore(*point));
                let has_strayed = !is_inside(&best) && towards.iter().any(is_inside);
                has_strayed.then(|| hinge.pivots().skip(1).chain(inwards).find(is_inside))?
            });
            inside.unwrap_or(best)
        };
        self.pivots = self.parents.par_iter().enumerate().map(pivot).collect();
        if let Some(plane) = plane {
            for (bone, image) in
                draft.images().into_iter().enumerate().filter(|(bone, image)| bone <= image)
            {
                let (own, opposite) = (self.pivots[bone], plane.reflect(self.pivots[image]));
                // A prop has no image, and stays where it is.
                if bone != image || own.distance(opposite) < regions.of_bones[bone].radius() {
                    self.pivots[bone] = own.midpoint(opposite);
                    self.pivots[image] = plane.reflect(self.pivots[bone]);
                }
            }
        }
    }

    /// Each bone that has a parent with that parent, parents first.
    pub fn each(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.order.iter().filter_map(|&bone| Some((bone, self.parents[bone]?)))
    }

    /// Shifts the bones so that each joint opens by `gap(child, parent, pivot)`.
    pub fn set_gaps(&self, maps: &mut [DAffine3], gap: impl Fn(usize, usize, DVec3) -> DVec3) {
        for (child, parent) in self.each() {
            let pivot = self.pivots[child];
            maps[child].translation = maps[parent].transform_point3(pivot)
                + gap(child, parent, pivot)
                - maps[child].matrix3 * pivot;
        }
    }

    pub fn close(&self, maps: &mut [DAffine3]) {
        self.set_gaps(maps, |_, _, _| DVec3::ZERO);
    }
}

pub(crate) struct Armature {
    pub joints: Joints,
    pub axes: Vec<DQuat>,
    pub names: Vec<String>,
}

impl Armature {
    /// The skeleton of a finished draft, with the `joints` that it was fitted under, if any.
    /// A given one's bones are loose here.
    pub fn new(problem: &Problem, draft: &Draft, joints: Option<Joints>) -> Self {
        let (level, bones) = (&problem.levels[0], draft.bones());
        let regions = Regions::apart(level, &draft.weights, bones);
        let is_loose = problem.settings.is_baked() || problem.given.is_some();
        let joints = joints.filter(|_| !is_loose).unwrap_or_else(|| {
            if is_loose {
                let pivots = regions.of_bones.iter().map(|region| region.centre()).collect();
                return Joints {
                    pivots,
                    ..Joints::in_order(&Vec::from_iter((0..bones).map(|bone| (bone, None))))
                };
            }
            let mut joints = Joints::find(problem, level, draft);
            joints.place_pivots(level, draft, Some(problem));
            joints
        });
        let chains = Chains::new(&joints, Sides::new(problem, &joints, &regions, draft));
        let mut axes = chains.axes(&joints, &regions);
        for (axes, role) in axes.iter_mut().zip(&draft.roles) {
            if let Freedom::Stretch(own) = role.freedom {
                *axes = DQuat::from_mat3(&own).normalize();
            }
        }
        Self { names: names::of_chains(&chains, &joints, draft), axes, joints }
    }
}
