//! The bones step: for each pose, Gauss-Newton on all bones' rotations and translations together.
//!
//! With the weights fixed, a pose's squared error is Σₐᵦ tr(Tₐ·Mₐᵦ·Tᵦᵀ) − 2·Σₐ tr(Tₐ·Cₐᵀ) plus a
//! constant. Mₐᵦ = Σ wₐ·wᵦ·x·xᵀ is shared by all poses, and Cₐ = Σ wₐ·y·xᵀ is the pose's own.

use faer::Mat;
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};
use meshseg_linalg::add_scaled;
use rayon::prelude::*;

use crate::Influences;
use crate::levels::{Level, Tracks};
use crate::normal::NormalEquations;
use crate::skeleton::Skeleton;
use crate::weights::{PRODUCTS, Quadratic, products};

/// Nodes are summed in this many runs whatever the thread count, so that sums are repeatable.
const RUNS: usize = 8;
/// Keeps a bone that its weights barely pin down from wandering.
const DAMPING: f64 = 1e-6;

/// What a pose asks of the bones: each one's C, with a last row of zeros.
pub(crate) type Targets = Vec<DMat4>;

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

fn cross_matrix(v: DVec3) -> DMat3 {
    DMat3::from_cols(v.cross(DVec3::X), v.cross(DVec3::Y), v.cross(DVec3::Z))
}

/// Runs `sum` on each run of nodes, and adds up the results.
fn sum_over_nodes(nodes: usize, length: usize, sum: impl Fn(&mut [f64], usize) + Sync) -> Vec<f64> {
    let run = |number: usize| {
        let mut sums = vec![0.0; meshseg_linalg::padded(length)];
        (number * nodes / RUNS..(number + 1) * nodes / RUNS).for_each(|node| sum(&mut sums, node));
        sums
    };
    let mut runs: Vec<Vec<f64>> = (0..RUNS).into_par_iter().map(run).collect();
    let mut total = runs.swap_remove(0);
    runs.iter().for_each(|run| add_scaled(&mut total, run, 1.0));
    total
}

/// Each pose's targets, and the constant in the poses' total squared error.
pub(crate) fn targets(
    level: &Level,
    tracks: &Tracks,
    weights: &[Influences],
    bones: usize,
) -> (Vec<Targets>, f64) {
    let (length, columns) = (tracks.layout.sums_len(), tracks.layout.columns());
    let sums = sum_over_nodes(level.len(), bones * length, |sums, node| {
        for (bone, weight) in weights[node].iter() {
            tracks.layout.accumulate(
                &mut sums[bone * length..],
                tracks.record(node),
                weight * level.masses[node],
            );
        }
    });
    let target = |own: &[f64], pose: usize| {
        let column =
            |row: usize| DVec3::from_slice(&own[16 + row * columns + 3 * pose..]).extend(0.0);
        DMat4::from_cols(column(0), column(1), column(2), column(3))
    };
    let poses =
        (0..tracks.poses).map(|pose| sums.chunks(length).map(|own| target(own, pose)).collect());
    (poses.collect(), sums.chunks(length).flat_map(|own| &own[16 + 4 * columns..]).sum())
}

/// The part of the bones' problem that all poses share.
pub(crate) struct BoneSystem<'a> {
    /// Each Mₐᵦ that is not zero, with a ≥ b.
    blocks: Vec<(usize, usize, DMat4)>,
    /// Σ wₐ·x·xᵀ for each bone.
    reaches: Vec<DMat4>,
    /// The joints that hold bones together, and the price of each one's squared gap.
    joints: Option<(&'a Skeleton, f64)>,
    equations: Option<NormalEquations>,
}

impl<'a> BoneSystem<'a> {
    pub fn new(
        level: &Level,
        weights: &[Influences],
        bones: usize,
        joints: Option<(&'a Skeleton, f64)>,
    ) -> Self {
        let place = |a: usize, b: usize| 10 * (a * (a + 1) / 2 + b);
        let sums = sum_over_nodes(level.len(), place(bones, 0), |sums, node| {
            let x = products(level.points[node]);
            for (i, (a, first)) in weights[node].iter().enumerate() {
                for (b, second) in weights[node].iter().take(i + 1) {
                    let share = first * second * level.masses[node];
                    sums[place(a.max(b), a.min(b))..][..10]
                        .iter_mut()
                        .zip(x)
                        .for_each(|(sum, x)| *sum += share * x);
                }
            }
        });
        let (mut blocks, mut reaches) = (Vec::new(), vec![DMat4::ZERO; bones]);
        for (a, b) in (0..bones).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let moments: Quadratic = std::array::from_fn(|k| sums[place(a, b) + k]);
            if moments[9] > 0.0 {
                let mut block = DMat4::ZERO;
                PRODUCTS.iter().zip(moments).for_each(|(&(i, j), sum)| {
                    (block.col_mut(i)[j], block.col_mut(j)[i]) = (sum, sum)
                });
                reaches[a] += block;
                reaches[b] += if a == b { DMat4::ZERO } else { block };
                blocks.push((a, b, block));
            }
        }
        // A joint's gap is quadratic in the maps too.
        for (&(skeleton, price), (child, parent)) in
            joints.iter().flat_map(|j| j.0.joints().map(move |joint| (j, joint)))
        {
            let pivot = skeleton.pivots[child].extend(1.0);
            let block = outer(pivot, pivot) * price;
            blocks.extend([
                (child, child, block),
                (parent, parent, block),
                (child.max(parent), child.min(parent), -block),
            ]);
        }
        let equations = NormalEquations::new(bones, blocks.iter().map(|&(a, b, _)| (a, b)));
        Self { blocks, reaches, joints, equations }
    }

    /// The centre of what a bone moves, in the rest pose.
    fn centre(&self, bone: usize) -> DVec3 {
        self.reaches[bone].w_axis.truncate() / self.reaches[bone].w_axis.w.max(f64::MIN_POSITIVE)
    }

    /// Each bone's own best rigid motion, as if it alone moved its vertices (Kabsch, 1976).
    pub fn separate_fits(&self, targets: &Targets) -> Vec<DAffine3> {
        let fit = |(bone, target): (usize, &DMat4)| {
            let (centre, mass) =
                (self.centre(bone), self.reaches[bone].w_axis.w.max(f64::MIN_POSITIVE));
            let covariance = DMat3::from_mat4(*target - outer(target.w_axis, centre.extend(0.0)));
            // Of rotations that fit equally well, this prefers the smallest.
            let covariance = covariance / mass + DMat3::IDENTITY * 1e-14;
            let rotation = Mat::from_fn(3, 3, |i, j| covariance.col(j)[i]).svd().map_or(
                DMat3::IDENTITY,
                |svd| {
                    let [u, v] = [svd.U(), svd.V()].map(|m| {
                        DMat3::from_cols_array(&std::array::from_fn(|k| m[(k % 3, k / 3)]))
                    });
                    u * DMat3::from_diagonal(DVec3::new(1.0, 1.0, (u * v).determinant().signum()))
                        * v.transpose()
                },
            );
            DAffine3::from_mat3_translation(
                rotation,
                target.w_axis.truncate() / mass - rotation * centre,
            )
        };
        targets.iter().enumerate().map(fit).collect()
    }

    /// For each bone, the weighted sum of residual·xᵀ; and the squared error, less its constant.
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

    /// Each bone's turn about its centre and its shift, in one column.
    fn direction(&self, maps: &[DAffine3], residuals: &[DMat4]) -> Option<Mat<f64>> {
        let size = 6 * maps.len();
        // Takes a rest point to its arm from the bone's centre, in the pose.
        let arm = |(bone, map): (usize, &DAffine3)| {
            rows(&DAffine3::from_mat3_translation(map.matrix3, map.matrix3 * -self.centre(bone)))
        };
        let arms: Vec<DMat4> = maps.iter().enumerate().map(arm).collect();
        let equations = self.equations.as_ref()?;
        let mut normal = equations.zeros();
        for &(a, b, ref block) in &self.blocks {
            let mut entries = equations.block(&mut normal, a, b);
            let lever = arms[a] * *block;
            let spread = DMat3::from_mat4(lever * arms[b].transpose());
            let turns = DMat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z)
                - spread.transpose();
            let (turn_shift, shift_turn) = (
                cross_matrix(lever.w_axis.truncate()),
                -cross_matrix((arms[b] * block.w_axis).truncate()),
            );
            for (row, column, quarter) in [
                (0, 0, turns),
                (0, 3, turn_shift),
                (3, 0, shift_turn),
                (3, 3, DMat3::IDENTITY * block.w_axis.w),
            ] {
                for (j, values) in quarter.to_cols_array_2d().iter().enumerate() {
                    (0..3).for_each(|i| entries[(row + i, column + j)] += values[i]);
                }
            }
        }
        let mut step = Mat::<f64>::zeros(size, 1);
        for (bone, left) in residuals.iter().enumerate() {
            let torque = *left * arms[bone].transpose();
            let [x, y, z] = [torque.x_axis, torque.y_axis, torque.z_axis];
            let gradient =
                [y.z - z.y, z.x - x.z, x.y - y.x, left.w_axis.x, left.w_axis.y, left.w_axis.z];
            for (i, value) in gradient.into_iter().enumerate() {
                let (k, arm_squared) = (6 * bone + i, if i < 3 { 1e-3 } else { 1.0 });
                step[(k, 0)] = value;
                equations.block(&mut normal, bone, bone)[(i, i)] +=
                    DAMPING * arm_squared * (self.reaches[bone].w_axis.w + 1e-6);
            }
        }
        equations.solve(&normal, step)
    }

    fn moved(&self, maps: &[DAffine3], step: &[f64], share: f64) -> Vec<DAffine3> {
        let twist = |bone: usize| [0, 3].map(|i| share * DVec3::from_slice(&step[6 * bone + i..]));
        let linearly = |bone: usize, point: DVec3| {
            let [turn, shift] = twist(bone);
            maps[bone].transform_point3(point)
                + turn.cross(maps[bone].matrix3 * (point - self.centre(bone)))
                + shift
        };
        let turned = |(bone, map): (usize, &DAffine3)| {
            let rotation = DMat3::from_quat(
                (DQuat::from_scaled_axis(twist(bone)[0]) * DQuat::from_mat3(&map.matrix3))
                    .normalize(),
            );
            DAffine3::from_mat3_translation(
                rotation,
                linearly(bone, self.centre(bone)) - rotation * self.centre(bone),
            )
        };
        let mut moved: Vec<DAffine3> = maps.iter().enumerate().map(turned).collect();
        // A turn opens joints to second order, which a high price on gaps would not forgive.
        if let Some((skeleton, _)) = self.joints {
            skeleton.set_gaps(&mut moved, |child, parent, pivot| {
                linearly(child, pivot) - linearly(parent, pivot)
            });
        }
        moved
    }

    /// Takes up to `steps` steps, stopping at a gain below `enough`. Returns the squared error,
    /// less its constant.
    pub fn improve(
        &self,
        maps: &mut Vec<DAffine3>,
        targets: &Targets,
        steps: usize,
        enough: f64,
    ) -> f64 {
        let (mut residuals, mut error) = self.residuals(maps, targets);
        for _ in 0..steps {
            let Some(step) = self.direction(maps, &residuals) else { break };
            let tried = [1.0, 0.5, 0.2, 0.05]
                .into_iter()
                .map(|share| self.moved(maps, step.col_as_slice(0), share));
            let Some(((left, lower), moved)) = tried
                .map(|moved| (self.residuals(&moved, targets), moved))
                .find(|((_, new), _)| *new < error)
            else {
                break;
            };
            let gain = error - lower;
            (*maps, residuals, error) = (moved, left, lower);
            if gain < enough {
                break;
            }
        }
        error
    }
}
