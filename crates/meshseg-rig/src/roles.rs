//! Bones that never move, that carry a rigid piece, or that stretch.

use glam::DMat3;
use meshseg_mesh::principal_axes;

use crate::bones::{BoneSystem, Freedom, centred};
use crate::draft::{Draft, Role};
use crate::levels::Level;
use crate::problem::Problem;
use crate::stage::Stage;
use crate::{BoneCount, Influences};

/// A piece is rigid if one bone leaves less than this share of its radius.
const RIGID: f64 = 2e-3;

impl Draft {
    /// Gives the regions that never move to bones that never do.
    pub fn pin_still_regions(&mut self, problem: &Problem, level: &Level) {
        let mut masses = vec![[0.0; 2]; self.bones()];
        level
            .nodes
            .iter()
            .for_each(|node| masses[node.part as usize][usize::from(node.is_still)] += node.mass);
        let stillest = (0..self.bones()).max_by(|&a, &b| masses[a][1].total_cmp(&masses[b][1]));
        let Some(mut pin) = stillest.filter(|&bone| masses[bone][1] > 0.0) else { return };
        let is_mostly_still = |bone: usize| masses[bone][1] > masses[bone][0];
        let count = problem.settings.count;
        if count.most() == 1 && masses.iter().any(|mass| mass[0] > 0.0) {
            return;
        }
        let has_room = count != BoneCount::AsParts && self.bones() < crate::MOST_BONES;
        if !is_mostly_still(pin) && has_room && self.bones() < level.len() {
            pin = self.bones();
            self.roles.push(Role { image: pin, ..self.roles[0] });
        } else if self.bones() == 1 || (!is_mostly_still(pin) && problem.settings.keep_parts) {
            return;
        }
        for bone in (0..masses.len())
            .filter(|&bone| is_mostly_still(bone))
            .chain([pin, self.roles[pin].image])
        {
            self.roles[bone].freedom = Freedom::Still;
        }
        for (number, node) in level.nodes.iter().enumerate().filter(|(_, node)| node.is_still) {
            let own = node.part as usize;
            let bone = if self.roles[own].freedom == Freedom::Still { own } else { pin };
            (self.weights[number], self.is_held[number]) = (Influences::only(bone), true);
        }
    }

    /// Finds the bones that carry whole shells on their own, and well. Those are never blended.
    pub fn hold_rigid_pieces(&mut self, stage: &Stage) {
        if self.roles[0].is_given {
            return;
        }
        let (level, mut is_alone) = (stage.level, vec![true; self.bones()]);
        for pair in
            level.graph.links().map(|(a, b)| [a, b].map(|node| &self.weights[node as usize]))
        {
            if pair[0] != pair[1] || pair[0].weights[1] > 0.0 {
                pair.iter().flat_map(|own| own.iter()).for_each(|(bone, _)| is_alone[bone] = false);
            }
        }
        if is_alone.contains(&true) {
            let freedoms = self.freedoms();
            let moments = BoneSystem::new(stage, &self.weights, &freedoms).own;
            let mut errors = vec![0.0; self.bones()];
            for ((misfit, own), mass) in stage
                .misfits(&self.poses, &self.weights, 1)
                .iter()
                .zip(&self.weights)
                .zip(&stage.masses)
            {
                errors[own.leader()] += mass * misfit.worst;
            }
            for (bone, is_alone) in is_alone.iter_mut().enumerate() {
                let scatter = centred(&moments[bone]).1;
                *is_alone &= errors[bone] < RIGID * RIGID * scatter.diagonal().element_sum();
            }
        }
        self.roles.iter_mut().zip(is_alone).for_each(|(role, is_piece)| role.is_piece = is_piece);
        self.release(level);
    }

    /// Lets each rigid bone scale along the principal axes of what it moves.
    pub fn allow_stretch(&mut self, stage: &Stage) {
        let freedoms = self.freedoms();
        let system = BoneSystem::new(stage, &self.weights, &freedoms);
        for (role, moments) in self.roles.iter_mut().zip(&system.own) {
            if role.freedom == Freedom::Rigid && !role.is_piece {
                let scatter = centred(moments).1;
                let [long, wide, thin] = principal_axes((0..3).map(|axis| scatter.col(axis)));
                role.freedom = Freedom::Stretch(DMat3::from_cols(thin, long, wide));
            }
        }
    }

    /// Lets go of all nodes but those that never move, are locked or are of rigid pieces.
    pub fn release(&mut self, level: &Level) {
        for ((is_held, own), node) in self.is_held.iter_mut().zip(&self.weights).zip(&level.nodes) {
            let role = &self.roles[own.leader()];
            *is_held = role.is_piece
                || node.lock == 1.0
                || (node.is_still && role.freedom == Freedom::Still);
        }
    }
}
