//! A Gauss-Newton step on all bones' rotations and translations together.

use faer::Mat;
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::{BoneSystem, DAMPING, Targets, rows};

fn cross_matrix(v: DVec3) -> DMat3 {
    DMat3::from_cols(v.cross(DVec3::X), v.cross(DVec3::Y), v.cross(DVec3::Z))
}

impl BoneSystem<'_> {
    /// The centre of what a bone moves, in the rest pose.
    fn centre(&self, bone: usize) -> DVec3 {
        self.reaches[bone].w_axis.truncate() / self.reaches[bone].w_axis.w.max(f64::MIN_POSITIVE)
    }

    /// Each bone's turn about its centre and its shift, in one column.
    fn direction(&self, maps: &[DAffine3], residuals: &[DMat4]) -> Option<Mat<f64>> {
        let (size, equations) = (6 * maps.len(), self.equations.as_ref()?);
        let is_still = |bone: usize| self.freedoms[bone].is_fixed();
        // Takes a rest point to its arm from the bone's centre, in the pose.
        let arm = |(bone, map): (usize, &DAffine3)| {
            rows(&DAffine3::from_mat3_translation(map.matrix3, map.matrix3 * -self.centre(bone)))
        };
        let arms: Vec<DMat4> = maps.iter().enumerate().map(arm).collect();
        let mut normal = equations.zeros();
        for &(a, b, ref block) in
            self.blocks.iter().filter(|&&(a, b, _)| !is_still(a) && !is_still(b))
        {
            let mut entries = equations.block(&mut normal, a, b);
            let lever = arms[a] * *block;
            let spread = DMat3::from_mat4(lever * arms[b].transpose());
            let turns = DMat3::IDENTITY * spread.diagonal().element_sum() - spread.transpose();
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
                step[(k, 0)] = if is_still(bone) { 0.0 } else { value };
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
            let rotation = DMat3::from_quat(DQuat::from_scaled_axis(twist(bone)[0])) * map.matrix3;
            DAffine3::from_mat3_translation(
                rotation,
                linearly(bone, self.centre(bone)) - rotation * self.centre(bone),
            )
        };
        let mut moved: Vec<DAffine3> = maps.iter().enumerate().map(turned).collect();
        // A turn opens joints to second order, which a high price on gaps would not forgive.
        if let Some((joints, _)) = self.joints {
            joints.set_gaps(&mut moved, |child, parent, pivot| {
                linearly(child, pivot) - linearly(parent, pivot)
            });
        }
        moved
    }

    /// Steps as far as gains on the present `error`, and returns the new one; `None` if no step does.
    pub(super) fn newton_step(
        &self,
        maps: &mut Vec<DAffine3>,
        targets: &Targets,
        residuals: &[DMat4],
        error: f64,
    ) -> Option<f64> {
        let step = self.direction(maps, residuals)?;
        let tried = [1.0, 0.5, 0.2, 0.05]
            .into_iter()
            .map(|share| self.moved(maps, step.col_as_slice(0), share));
        let (lower, moved) = tried
            .map(|moved| (self.residuals(&moved, targets).1, moved))
            .find(|new| new.0 < error)?;
        *maps = moved;
        Some(lower)
    }
}
