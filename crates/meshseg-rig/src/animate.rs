//! The bones' motion in every pose, and what it leaves, in the input's own vertices.

use glam::{DAffine3, DMat4, Vec3A};
use rayon::prelude::*;

use crate::bones::{BoneSystem, Targets, outer};
use crate::draft::Draft;
use crate::frames::UnitFrame;
use crate::given::Given;
use crate::problem::{Problem, node_normals};
use crate::skeleton::Joints;
use crate::stage::Stage;
use crate::{Influences, Misses, RigError};

/// The most steps that a pose's bones get.
const STEPS: usize = 24;

/// One pose as the rig plays it.
#[derive(Clone)]
pub(crate) struct Played {
    pub maps: Vec<DAffine3>,
    /// The vertices' distances, as percentages of the diagonal.
    pub rms: f64,
    pub max: f64,
    /// The mean angle between normals, in degrees.
    pub normals: f64,
}

/// The root mean square and the largest of the errors of all poses.
pub(crate) fn overall(played: &[Played]) -> (f64, f64) {
    let squares: f64 = played.iter().map(|pose| pose.rms * pose.rms).sum();
    ((squares / played.len() as f64).sqrt(), played.iter().map(|pose| pose.max).fold(0.0, f64::max))
}

/// A draft at the finest level, ready to play any pose.
pub(crate) struct Animator<'a> {
    pub problem: &'a Problem<'a>,
    pub stage: &'a Stage<'a>,
    pub draft: &'a Draft,
    pub system: BoneSystem<'a>,
    pub joints: Option<&'a Joints>,
}

impl Animator<'_> {
    /// `like` gives the learnt pose that each is most like.
    pub fn play_all(
        &self,
        like: &[usize],
        go_on: impl Fn() -> bool,
    ) -> Result<Vec<Played>, RigError> {
        let (rest, numbers) = (rest_normals(self.problem), Vec::from_iter(0..like.len()));
        let mut played = Vec::with_capacity(like.len());
        for poses in numbers.chunks(64) {
            if !go_on() {
                return Err(RigError::Interrupted);
            }
            played.par_extend(poses.par_iter().map(|&pose| {
                let frame = &self.problem.frames.poses[pose];
                let normals = frame.vertex_normals();
                let maps = self.fitted(pose, &normals, like[pose]);
                measured(self.problem, &self.draft.weights, maps, frame, &rest, &normals)
            }));
        }
        Ok(played)
    }

    fn targets(&self, pose: &UnitFrame, normals: &[Vec3A]) -> Targets {
        let (Stage { level, masses, prices, .. }, weights) = (self.stage, &self.draft.weights);
        let mut targets = vec![DMat4::ZERO; self.draft.bones()];
        for (((node, normal), mass), own) in
            level.nodes.iter().zip(node_normals(level, normals)).zip(masses).zip(weights)
        {
            let asked = outer(pose.point(node.vertex).extend(0.0), node.point.extend(1.0))
                + outer(normal.as_dvec3().extend(0.0), (prices.shading * node.normal).extend(0.0));
            own.iter().for_each(|(bone, weight)| targets[bone] += asked * (weight * mass));
        }
        targets
    }

    fn fitted(&self, pose: usize, normals: &[Vec3A], like: usize) -> Vec<DAffine3> {
        let (frame, mut given) =
            (&self.problem.frames.poses[pose], self.problem.given_motion(pose).unwrap_or_default());
        given.resize(self.draft.bones(), frame.standstill(&self.problem.frames.rest));
        if self.draft.roles.iter().all(|role| role.freedom.is_fixed()) {
            return given;
        }
        let (system, targets) = (&self.system, self.targets(frame, normals));
        let close = |mut maps: Vec<DAffine3>| {
            self.joints.inspect(|joints| joints.close(&mut maps));
            maps
        };
        let mut similar = self.draft.poses[like].clone();
        system.fix(&mut similar, &given);
        let starts = [similar, system.separate_fits(&targets, &given)].map(close);
        let [first, second] = starts.each_ref().map(|maps| system.residuals(maps, &targets).1);
        let [similar, fresh] = starts;
        let mut maps = if first <= second { similar } else { fresh };
        system.improve(
            &mut maps,
            &targets,
            STEPS,
            1e-4 * self.draft.errors.places / self.stage.poses as f64,
        );
        close(maps)
    }
}

fn rest_normals(problem: &Problem) -> Vec<Vec3A> {
    problem.frames.rest.vertex_normals().into_iter().map(Vec3A::normalize_or_zero).collect()
}

/// A given skeleton as it came.
pub(crate) fn play_given(problem: &Problem, given: &Given) -> Vec<Played> {
    let weights = Vec::from_iter(
        problem.levels[0].nodes.iter().map(|node| given.start[node.vertex as usize]),
    );
    let (rest, poses) = (rest_normals(problem), problem.frames.poses.par_iter().enumerate());
    let play = |(pose, frame): (usize, &UnitFrame)| {
        Some(measured(
            problem,
            &weights,
            problem.given_motion(pose)?,
            frame,
            &rest,
            &frame.vertex_normals(),
        ))
    };
    poses.filter_map(play).collect()
}

pub(crate) fn misses(played: &[Played]) -> Misses {
    let ((rms_error, max_error), normals) =
        (overall(played), played.iter().map(|pose| pose.normals));
    Misses { rms_error, max_error, normal_error: normals.sum::<f64>() / played.len() as f64 }
}

/// `rest` and `normals` are those of the input's vertices.
fn measured(
    problem: &Problem,
    weights: &[Influences],
    maps: Vec<DAffine3>,
    pose: &UnitFrame,
    rest: &[Vec3A],
    normals: &[Vec3A],
) -> Played {
    let (mut squares, mut most, mut vertices, mut angles, mut lit) = (0.0, 0.0_f64, 0, 0.0, 0);
    for (vertex, &node) in problem.levels[0].node_of.iter().enumerate() {
        let Some(blend) = weights.get(node as usize).map(|own: &Influences| own.blend(&maps))
        else {
            continue;
        };
        let place = blend.transform_point3(problem.frames.rest.point(vertex as u32));
        let squared = place.distance_squared(pose.point(vertex as u32));
        (squares, most, vertices) = (squares + squared, most.max(squared), vertices + 1);
        if let Some(real) = normals[vertex].try_normalize().filter(|_| rest[vertex] != Vec3A::ZERO)
        {
            let turned = (blend.matrix3 * rest[vertex].as_dvec3()).as_vec3a().normalize_or_zero();
            // By the chord, which stays accurate for small angles.
            (angles, lit) =
                (angles + f64::from((turned.distance(real) / 2.0).min(1.0).asin()), lit + 1);
        }
    }
    Played {
        maps,
        rms: 100.0 * (squares / f64::from(vertices)).sqrt(),
        max: 100.0 * most.sqrt(),
        normals: (2.0 * angles / f64::from(lit.max(1))).to_degrees(),
    }
}
