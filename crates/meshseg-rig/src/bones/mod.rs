//! The bones step: each pose's best motions, given the weights.
//!
//! A pose's cost is Σₐᵦ tr(Tₐ·Mₐᵦ·Tᵦᵀ) − 2·Σₐ tr(Tₐ·Cₐᵀ) plus a constant. Mₐᵦ = Σ wₐ·wᵦ·x·xᵀ is
//! shared by all poses, and Cₐ = Σ wₐ·y·xᵀ is the pose's own. Normals count as points (ε·n, 0).

mod newton;
mod normal;
mod rotation;
mod sums;

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};

use crate::Influences;
use crate::skeleton::Joints;
use crate::stage::Stage;
use normal::NormalEquations;
use rotation::nearest_rotation;
pub(crate) use sums::{Targets, targets};

/// Keeps a bone that its weights barely pin down from wandering.
const DAMPING: f64 = 1e-6;
/// A bone on its own is moved this much further than is best, since its neighbours will give way.
const OVERSHOOT: f64 = 1.4;
/// How often each bone is moved on its own, in one step.
const SWEEPS: usize = 3;
/// A bone is never squashed or stretched by more than this factor.
const MOST_STRETCH: f64 = 20.0;

/// How a bone may move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Freedom {
    /// Not at all.
    Still,
    /// As it was given.
    Locked,
    Rigid,
    /// Rigidly, after scaling along the columns of this rotation.
    Stretch(DMat3),
}

impl Freedom {
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Still | Self::Locked)
    }
}

/// A map as a 4×4 matrix whose last row is zeros, like a target.
fn rows(map: &DAffine3) -> DMat4 {
    let DMat3 { x_axis, y_axis, z_axis } = map.matrix3;
    DMat4::from_cols(
        x_axis.extend(0.0),
        y_axis.extend(0.0),
        z_axis.extend(0.0),
        map.translation.extend(0.0),
    )
}

fn dot(a: &DMat4, b: &DMat4) -> f64 {
    (0..4).map(|i| a.col(i).dot(b.col(i))).sum()
}

pub(crate) fn outer(a: DVec4, b: DVec4) -> DMat4 {
    DMat4::from_cols(a * b.x, a * b.y, a * b.z, a * b.w)
}

/// The centre of the points with these moments, and their scatter about it.
pub(crate) fn centred(moments: &DMat4) -> (DVec3, DMat3) {
    let centre = moments.w_axis / moments.w_axis.w.max(f64::MIN_POSITIVE);
    (centre.truncate(), DMat3::from_mat4(*moments - outer(moments.w_axis, centre)))
}

/// The part of the bones step that all poses share.
pub(crate) struct BoneSystem<'a> {
    /// Mₐᵦ, with a ≥ b.
    blocks: Vec<(usize, usize, DMat4)>,
    /// For each bone, the other bone and the place of each block that it is in.
    coupled: Vec<Vec<(usize, usize)>>,
    /// Mₐₐ, and Σ wₐ·x·xᵀ, for each bone.
    pub own: Vec<DMat4>,
    pub reaches: Vec<DMat4>,
    freedoms: &'a [Freedom],
    /// The joints that hold bones together, and the price of each one's squared gap.
    joints: Option<(&'a Joints, f64)>,
    /// There if all bones are to be moved together.
    equations: Option<NormalEquations>,
}

impl<'a> BoneSystem<'a> {
    pub fn new(stage: &Stage, weights: &[Influences], freedoms: &'a [Freedom]) -> Self {
        let (blocks, bones) = (sums::blocks(stage, weights, freedoms.len()), freedoms.len());
        let (mut own, mut reaches, mut coupled) =
            (vec![DMat4::ZERO; bones], vec![DMat4::ZERO; bones], vec![Vec::new(); bones]);
        for (place, &(a, b, block)) in blocks.iter().enumerate() {
            reaches[a] += block;
            coupled[a].push((b, place));
            if a == b {
                own[a] = block;
            } else {
                reaches[b] += block;
                coupled[b].push((a, place));
            }
        }
        Self { blocks, coupled, own, reaches, freedoms, joints: None, equations: None }
    }

    /// Adds α times the cost under each bone alone. The whole is divided by 1 + α, so targets stay.
    pub fn tamed(mut self, tameness: f64) -> Self {
        for (a, b, block) in &mut self.blocks {
            if a == b {
                *block += self.reaches[*a] * tameness;
                self.own[*a] = *block / (1.0 + tameness);
            }
            *block /= 1.0 + tameness;
        }
        self
    }

    /// Moves all bones together. That costs more than moving each in turn, but it is not slowed by
    /// bones that overlap much, and it can hold `joints` shut.
    pub fn together(mut self, joints: Option<(&'a Joints, f64)>) -> Self {
        // A joint's gap is quadratic in the maps too.
        for (&(joints, price), (child, parent)) in
            joints.iter().flat_map(|all| all.0.each().map(move |joint| (all, joint)))
        {
            let pivot = joints.pivots[child].extend(1.0);
            let block = outer(pivot, pivot) * price;
            self.blocks.extend([
                (child, child, block),
                (parent, parent, block),
                (child.max(parent), child.min(parent), -block),
            ]);
        }
        let equations =
            NormalEquations::new(self.own.len(), self.blocks.iter().map(|&(a, b, _)| (a, b)));
        Self { joints, equations, ..self }
    }

    /// Each bone's own best rigid motion, as if it alone moved its vertices. One that is fixed, or
    /// that moves nothing, has the `given` one.
    pub fn separate_fits(&self, targets: &Targets, given: &[DAffine3]) -> Vec<DAffine3> {
        let fit = |(bone, target): (usize, &DMat4)| match self.freedoms[bone].is_fixed() {
            true => given[bone],
            false => best_map(&self.reaches[bone], target, &given[bone], Freedom::Rigid, 1e-14),
        };
        targets.iter().enumerate().map(fit).collect()
    }

    /// Gives the bones that are fixed their `given` motions.
    pub fn fix(&self, maps: &mut [DAffine3], given: &[DAffine3]) {
        (0..maps.len())
            .filter(|&bone| self.freedoms[bone].is_fixed())
            .for_each(|bone| maps[bone] = given[bone]);
    }

    /// For each bone, the weighted sum of residual·xᵀ; and the cost, less its constant.
    pub fn residuals(&self, maps: &[DAffine3], targets: &Targets) -> (Vec<DMat4>, f64) {
        let (maps, mut left): (Vec<DMat4>, _) = (maps.iter().map(rows).collect(), targets.clone());
        for &(a, b, ref block) in &self.blocks {
            left[a] -= maps[b] * *block;
            if a != b {
                left[b] -= maps[a] * *block;
            }
        }
        let error = -(0..maps.len())
            .map(|bone| dot(&maps[bone], &(left[bone] + targets[bone])))
            .sum::<f64>();
        (left, error)
    }

    /// Moves each bone in turn.
    fn sweep(&self, maps: &mut [DAffine3], targets: &Targets) {
        let mut padded: Vec<DMat4> = maps.iter().map(rows).collect();
        for (bone, &freedom) in
            self.freedoms.iter().enumerate().filter(|(_, freedom)| !freedom.is_fixed())
        {
            let explained: DMat4 = self.coupled[bone]
                .iter()
                .map(|&(other, place)| padded[other] * self.blocks[place].2)
                .sum();
            let wanted = padded[bone] * self.own[bone] + (targets[bone] - explained) * OVERSHOOT;
            maps[bone] = best_map(&self.own[bone], &wanted, &maps[bone], freedom, 1e-3 * DAMPING);
            padded[bone] = rows(&maps[bone]);
        }
    }

    /// Takes up to `steps` steps, stopping at a gain below `enough`. Returns the cost, less its constant.
    pub fn improve(
        &self,
        maps: &mut Vec<DAffine3>,
        targets: &Targets,
        steps: usize,
        enough: f64,
    ) -> f64 {
        let stretches = self.freedoms.iter().any(|freedom| matches!(freedom, Freedom::Stretch(_)));
        let sweeps = if self.equations.is_none() || stretches { SWEEPS } else { 0 };
        let mut error = f64::INFINITY;
        for _ in 0..steps {
            (0..sweeps).for_each(|_| self.sweep(maps, targets));
            let (residuals, before) = self.residuals(maps, targets);
            let after = self.newton_step(maps, targets, &residuals, before).unwrap_or(before);
            let gain = if sweeps > 0 { error } else { before } - after;
            error = after;
            if gain <= enough {
                break;
            }
        }
        error
    }
}

/// The map T with the least tr(T·moments·Tᵀ) − 2·tr(T·targetᵀ), drawn a little towards `near`.
fn best_map(
    moments: &DMat4,
    target: &DMat4,
    near: &DAffine3,
    freedom: Freedom,
    pull: f64,
) -> DAffine3 {
    let mass = moments.w_axis.w;
    if mass < 1e-30 {
        return *near;
    }
    let (centre, scatter) = centred(moments);
    let covariance = DMat3::from_mat4(*target - outer(target.w_axis, centre.extend(0.0)))
        + near.matrix3 * (pull * mass);
    let linear = match freedom {
        Freedom::Stretch(axes) => {
            let scales = |scale: &dyn Fn(DVec3, usize) -> f64| {
                axes * DMat3::from_diagonal([0, 1, 2].map(|i| scale(axes.col(i), i)).into())
                    * axes.transpose()
            };
            let rotation =
                nearest_rotation(covariance * scales(&|axis, _| (near.matrix3 * axis).length()));
            let best = |axis: DVec3, _| {
                (rotation * axis).dot(covariance * axis) / (axis.dot(scatter * axis) + pull * mass)
            };
            rotation * scales(&|axis, i| best(axis, i).clamp(1.0 / MOST_STRETCH, MOST_STRETCH))
        }
        _ => nearest_rotation(covariance),
    };
    DAffine3::from_mat3_translation(linear, target.w_axis.truncate() / mass - linear * centre)
}
