//! The limbs of a skeleton: which child continues each bone, and which way each bone points.

use glam::{DMat3, DQuat, DVec3};

use super::Joints;
use super::regions::Regions;
use super::sides::{Side, Sides};

/// A child continues a chain if it carries this share of what all children do. A hand goes on in
/// none of its fingers.
const HEIR_SHARE: f64 = 0.6;

pub(super) struct Chains {
    pub children: Vec<Vec<usize>>,
    /// The child that continues each bone's chain.
    pub heirs: Vec<Option<usize>>,
    pub sides: Sides,
}

impl Chains {
    pub fn new(joints: &Joints, sides: Sides) -> Self {
        let mut children = vec![Vec::new(); joints.parents.len()];
        joints.each().for_each(|(child, parent)| children[parent].push(child));
        let area = |bone: usize| sides.carried[bone].weight;
        let heir = |(bone, children): (usize, &Vec<usize>)| {
            let is_trunk = sides.of_bones[bone] == Side::Middle;
            let is_alike = |&child: &usize| {
                children.len() == 1 || sides.of_bones[child] == sides.of_bones[bone]
            };
            let alike = children.iter().copied().filter(is_alike);
            let total: f64 = alike.clone().map(area).sum();
            let heaviest = alike.max_by(|&a, &b| area(a).total_cmp(&area(b)));
            heaviest.filter(|&child| {
                (is_trunk && joints.parents[bone].is_none()) || area(child) > HEIR_SHARE * total
            })
        };
        Self { heirs: children.iter().enumerate().map(heir).collect(), children, sides }
    }

    /// Y points along each bone's limb. X is carried down from the parent with no twist, and at a
    /// root it lies across the mirror. A bone on its own keeps the world's axes.
    pub fn axes(&self, joints: &Joints, regions: &Regions) -> Vec<DQuat> {
        let mut axes = vec![DQuat::IDENTITY; self.heirs.len()];
        for &bone in &joints.order {
            let (children, parent) = (&self.children[bone], joints.parents[bone]);
            let tail = match self.heirs[bone] {
                Some(heir) => joints.pivots[heir],
                None if children.is_empty() => regions.of_bones[bone].centre(),
                None => {
                    children.iter().map(|&child| joints.pivots[child]).sum::<DVec3>()
                        / children.len() as f64
                }
            };
            let above = parent.map_or(DQuat::IDENTITY, |parent| axes[parent]);
            let is_alone = children.is_empty() && parent.is_none();
            axes[bone] = match (tail - joints.pivots[bone]).try_normalize().filter(|_| !is_alone) {
                None => above,
                Some(along) if parent.is_some() => {
                    (DQuat::from_rotation_arc(above * DVec3::Y, along) * above).normalize()
                }
                Some(along) => {
                    let across =
                        self.sides.plane.normal.reject_from_normalized(along).try_normalize();
                    let across = across.unwrap_or(along.any_orthonormal_vector());
                    DQuat::from_mat3(&DMat3::from_cols(across, along, across.cross(along)))
                        .normalize()
                }
            };
        }
        axes
    }
}
