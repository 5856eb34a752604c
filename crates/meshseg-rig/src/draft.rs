//! A rig in the making, and its two steps: weights and bones in turn.

use glam::DAffine3;
use rayon::prelude::*;

use crate::bones::{BoneSystem, Freedom, targets};
use crate::given::Given;
use crate::levels::Level;
use crate::manners::{Errors, Manners, Prices};
use crate::problem::Problem;
use crate::skeleton::Joints;
use crate::stage::{Lesson, Misfit, Stage};
use crate::weights::{WeightsStep, adjacent_bones, nearby_bones, roughness};
use crate::{Influences, RigSettings};

/// The reward for a bone's weight on a part that it must keep, as a share of the mean squared error.
const HOME_REWARD: f64 = 0.5;
const MOST_MOMENTUM: f64 = 0.9;
/// Squares below this, per pose at unit size, are rounding.
const LEAST_ERROR: f64 = 1e-13;
/// Up to this many baked or given bones are moved together.
const MOST_TOGETHER: usize = 64;

/// What is known of a bone besides its weights and motion.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Role {
    pub freedom: Freedom,
    /// Whether it carries a rigid piece, and nothing else.
    pub is_piece: bool,
    /// Whether it is a user's joint, which stays whatever its weights.
    pub is_given: bool,
    /// Whether it may take up weights that it has not.
    pub deforms: bool,
    /// Its mirror image; itself if it has no other.
    pub image: usize,
}

impl Role {
    pub fn rigid(image: usize) -> Self {
        Self { freedom: Freedom::Rigid, is_piece: false, is_given: false, deforms: true, image }
    }
}

#[derive(Clone)]
pub(crate) struct Draft {
    manners: Manners,
    /// Pairs of bones that count as neighbours, whether their regions meet or not.
    links: Vec<[u16; 2]>,
    pub weights: Vec<Influences>,
    /// The nodes whose weights may not change.
    pub is_held: Vec<bool>,
    pub roles: Vec<Role>,
    /// The bones' motions in each pose that is learnt from.
    pub poses: Vec<Vec<DAffine3>>,
    /// Where the motions were heading, for the weights to get there first.
    ahead: Vec<Vec<DAffine3>>,
    momentum: f64,
    turn: usize,
    /// Weights that a node may have for now, beyond those that it may keep.
    pub spare_influences: usize,
    /// Whether the weights came from a coarser level, where they found their bones.
    pub is_refined: bool,
    pub errors: Errors,
    roughness: f64,
    /// The cost after the last bones step and its prices, unless something has changed since.
    cost: Option<(f64, Prices)>,
    /// How much the last turn lowered the objective, if that is known.
    pub gain: Option<f64>,
}

/// The means of some nodes' misfits.
fn mean_errors<'a>(
    stage: &Stage,
    each: impl Iterator<Item = (&'a Misfit, &'a f64)> + Clone,
) -> Errors {
    let total: f64 = each.clone().map(|(_, mass)| mass).sum();
    let mean = |error: fn(&Misfit) -> f64| {
        let sum: f64 = each.clone().map(|(misfit, mass)| error(misfit) * mass).sum();
        (sum / total).max(LEAST_ERROR * stage.poses as f64)
    };
    Errors {
        places: mean(|own| own.place),
        normals: mean(|own| own.normal),
        unblended: mean(|own| own.unblended),
    }
}

impl Draft {
    fn new(problem: &Problem, weights: Vec<Influences>, roles: Vec<Role>) -> Self {
        Self {
            manners: problem.manners,
            links: Vec::new(),
            is_held: vec![false; weights.len()],
            weights,
            roles,
            poses: Vec::new(),
            ahead: Vec::new(),
            momentum: 0.0,
            turn: 0,
            spare_influences: 0,
            is_refined: false,
            errors: Errors { places: 1.0, normals: 1.0, unblended: 1.0 },
            roughness: 1.0,
            cost: None,
            gain: None,
        }
    }

    /// Fits each free bone as if it alone moved its vertices. `given` are the others' motions in each pose.
    fn start_moving(&mut self, stage: &Stage, given: &[Vec<DAffine3>]) {
        let freedoms = self.freedoms();
        let system = BoneSystem::new(stage, &self.weights, &freedoms);
        let (targets, _) = targets(stage, &self.weights, self.bones());
        let each = targets.par_iter().zip(given);
        self.poses = each.map(|(targets, given)| system.separate_fits(targets, given)).collect();
    }

    /// Each bone as the rigid motion of its part.
    pub fn from_parts(problem: &Problem, stage: &Stage, lessons: &[Lesson]) -> Self {
        let image = |part: usize| problem.symmetry.as_ref().map_or(part, |all| all.parts[part]);
        let weights = stage.level.nodes.iter().map(|node| Influences::only(node.part as usize));
        let mut draft = Self::new(
            problem,
            weights.collect(),
            (0..problem.parts).map(image).map(Role::rigid).collect(),
        );
        draft.pin_still_regions(problem, stage.level);
        let still =
            |lesson: &Lesson| vec![lesson.frame.standstill(&problem.frames.rest); draft.bones()];
        draft.start_moving(stage, &Vec::from_iter(lessons.iter().map(still)));
        draft.hold_rigid_pieces(stage);
        draft.measure(stage);
        draft.halt();
        draft
    }

    /// A user's joints, with their own weights and motion as far as they have any.
    pub fn from_given(problem: &Problem, given: &Given, stage: &Stage, lessons: &[Lesson]) -> Self {
        let role = |joint: usize| Role {
            freedom: if given.skeleton.is_locked(joint) { Freedom::Locked } else { Freedom::Rigid },
            is_given: true,
            deforms: given.deforms[joint],
            ..Role::rigid(joint)
        };
        let weights = stage.leashes.iter().map(|leash| leash.start).collect();
        let mut draft = Self::new(problem, weights, (0..problem.parts).map(role).collect());
        for joint in (0..problem.parts).filter(|&joint| given.deforms[joint]) {
            // One that leads nowhere, such as a twist joint, is a neighbour of the region that it lies in.
            let pivot = problem.frames.rest.unit(given.skeleton.bind[joint].translation);
            let distance = |node: &usize| stage.level.nodes[*node].point.distance_squared(pivot);
            let nodes = (0..stage.level.len()).step_by(stage.level.len() / 2000 + 1);
            let around = nodes
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .map(|at| draft.weights[at].leader());
            for other in [given.deforming_parent(joint), around].into_iter().flatten() {
                draft.links.extend([[joint as u16, other as u16], [other as u16, joint as u16]]);
            }
        }
        let motions =
            Vec::from_iter(lessons.iter().filter_map(|lesson| problem.given_motion(lesson.pose)));
        match given.skeleton.motion.is_empty() {
            true => draft.start_moving(stage, &motions),
            false => draft.poses = motions,
        }
        draft.release(stage.level);
        draft.measure(stage);
        draft.halt();
        draft
    }

    pub fn bones(&self) -> usize {
        self.roles.len()
    }

    pub fn freedoms(&self) -> Vec<Freedom> {
        self.roles.iter().map(|role| role.freedom).collect()
    }

    pub fn images(&self) -> Vec<usize> {
        self.roles.iter().map(|role| role.image).collect()
    }

    /// Carries the weights over from a `coarse` level to the next `finer` one.
    pub fn refine(&mut self, coarse: &Level, finer: &Level) {
        self.weights = coarse.node_of.iter().map(|&node| self.weights[node as usize]).collect();
        (self.is_held, self.is_refined) = (vec![false; finer.len()], true);
        self.release(finer);
        self.halt();
    }

    /// Forgets where the motions were heading.
    pub fn halt(&mut self) {
        (self.ahead, self.momentum, self.cost) = (self.poses.clone(), 0.0, None);
    }

    /// Does some work with this turn's weights step, in which only the `offered` bones are looked for.
    pub fn with_step<T>(
        &self,
        stage: &Stage,
        settings: &RigSettings,
        offered: impl Fn(usize) -> bool,
        work: impl FnOnce(WeightsStep) -> T,
    ) -> T {
        let Manners { smoothness, reach, choices, glances, .. } = self.manners;
        let mut adjacent = adjacent_bones(stage.level, &self.weights, self.bones());
        self.links.iter().for_each(|&[own, other]| adjacent[usize::from(own)].push(other));
        let images = settings.mirror.map(|_| self.images());
        work(WeightsStep {
            stage,
            influences: (settings.influences + self.spare_influences).min(crate::MOST_INFLUENCES),
            nearby: &nearby_bones(&adjacent, reach, choices, |bone| {
                offered(bone) && self.roles[bone].deforms
            }),
            glances: if self.is_refined { glances / 4 } else { glances },
            turn: self.turn,
            smoothing: smoothness * self.errors.places / self.roughness,
            home_reward: if settings.keep_parts { HOME_REWARD * self.errors.places } else { 0.0 },
            is_held: &self.is_held,
            images: images.as_deref(),
        })
    }

    pub fn move_weights(&mut self, stage: &Stage, settings: &RigSettings) {
        let blends = |bone: usize| !self.roles[bone].is_piece;
        self.weights =
            self.with_step(stage, settings, blends, |step| step.run(&self.ahead, &self.weights));
        for ((own, node), leash) in
            self.weights.iter_mut().zip(&stage.level.nodes).zip(&stage.leashes)
        {
            if node.lock > 0.0 && node.lock < 1.0 {
                *own =
                    leash.restrained(own, node.lock, settings.influences + self.spare_influences);
            }
        }
        self.turn += 1;
    }

    /// The objective but for a constant, measured on every node.
    pub fn objective(&self, stage: &Stage) -> f64 {
        let errors = mean_errors(
            stage,
            stage.misfits(&self.poses, &self.weights, 1).iter().zip(&stage.masses),
        );
        let cost = errors.places + stage.prices.surcharge(&errors);
        cost.ln() + errors.places / cost * self.manners.smoothness * self.roughness.ln()
    }

    /// The bones step for these weights. `joints` holds the bones together, at a price for each squared gap.
    pub fn system<'a>(
        &self,
        stage: &Stage,
        settings: &RigSettings,
        freedoms: &'a [Freedom],
        joints: Option<(&'a Joints, f64)>,
    ) -> BoneSystem<'a> {
        let system = BoneSystem::new(stage, &self.weights, freedoms).tamed(stage.prices.tameness);
        match joints.is_some()
            || ((settings.is_baked() || self.roles[0].is_given) && self.bones() <= MOST_TOGETHER)
        {
            true => system.together(joints),
            false => system,
        }
    }

    /// Estimates the errors from a sample of the nodes, and measures the roughness.
    pub fn measure(&mut self, stage: &Stage) {
        const SAMPLES: usize = 256;
        let stride = (self.weights.len() / SAMPLES.max(4 * self.bones())) | 1;
        let (misfits, roughness) = rayon::join(
            || stage.misfits(&self.poses, &self.weights, stride),
            || roughness(stage.level, &self.weights),
        );
        self.errors = mean_errors(stage, misfits.iter().zip(stage.masses.iter().step_by(stride)));
        self.roughness = roughness.max(1.0);
    }

    pub fn move_bones(
        &mut self,
        stage: &Stage,
        settings: &RigSettings,
        joints: Option<(&Joints, f64)>,
    ) {
        let (earlier, freedoms, prices) = (self.poses.clone(), self.freedoms(), stage.prices);
        let (system, (targets, constant)) = rayon::join(
            || self.system(stage, settings, &freedoms, joints),
            || targets(stage, &self.weights, self.bones()),
        );
        let each = self.poses.par_iter_mut().zip(&targets);
        let costs: Vec<f64> =
            each.map(|(maps, targets)| system.improve(maps, targets, 1, 0.0)).collect();
        let cost = (1.0 + prices.tameness) * (constant + costs.iter().sum::<f64>());

        let repriced = |(cost, then): (f64, Prices)| {
            cost + prices.surcharge(&self.errors) - then.surcharge(&self.errors)
        };
        let (before, roughness) = (self.cost.replace((cost, prices)).map(repriced), self.roughness);
        self.measure(stage);
        // A sample may miss the few nodes that hold most of the error.
        self.errors.places = self.errors.places.max(cost - 1.1 * prices.surcharge(&self.errors));
        let smoother = self.manners.smoothness * (roughness / self.roughness).ln();
        self.gain = before.map(|before| (before - cost) / self.errors.places + smoother);
        self.head_on_from(&earlier);
        let error = (self.errors.places / stage.poses as f64).sqrt();
        tracing::debug!(nodes = stage.level.len(), bones = self.bones(), error, gain = self.gain);
    }

    /// Taking turns creeps along a valley; momentum gathers speed there, and is lost on a climb.
    fn head_on_from(&mut self, earlier: &[Vec<DAffine3>]) {
        let has_gained = self.gain.is_none_or(|gain| gain > 0.0);
        self.momentum =
            if has_gained { self.momentum.midpoint(1.0).min(MOST_MOMENTUM) } else { 0.0 };
        let onward = |(now, then): (&DAffine3, &DAffine3)| DAffine3 {
            matrix3: now.matrix3 + (now.matrix3 - then.matrix3) * self.momentum,
            translation: now.translation + (now.translation - then.translation) * self.momentum,
        };
        let each = self.poses.iter().zip(earlier);
        self.ahead = each.map(|(now, then)| now.iter().zip(then).map(onward).collect()).collect();
    }
}
