//! What a rig is fitted to: the data, where its bones start, and what may not change.

use std::borrow::Cow;

use glam::{DAffine3, DVec4, Vec3A};
use meshseg_mesh::{Nodes, PoseSet, Surface};

use crate::frames::{UnitFrame, UnitFrames};
use crate::given::Given;
use crate::levels::Level;
use crate::manners::Manners;
use crate::symmetry::Symmetry;
use crate::{BoneCount, MOST_BONES, MOST_INFLUENCES, RigError, RigSettings, Start};

pub(crate) struct Problem<'a> {
    pub poses: &'a PoseSet,
    pub settings: &'a RigSettings<'a>,
    pub frames: UnitFrames<'a>,
    /// From fine to coarse.
    pub levels: Vec<Level>,
    /// The number of parts or joints, each of which starts a bone.
    pub parts: usize,
    pub symmetry: Option<Symmetry>,
    pub given: Option<Given<'a>>,
    pub manners: Manners,
}

impl<'a> Problem<'a> {
    pub fn new(
        poses: &'a PoseSet,
        surface: &Surface,
        start: Start<'a>,
        settings: &'a RigSettings<'a>,
    ) -> Result<Self, RigError> {
        check(poses, surface, settings)?;
        let subject = settings.subject;
        let (given, parts) = match start {
            Start::Parts(parts) => (None, Cow::Borrowed(parts)),
            Start::Skeleton(skeleton) => {
                let given = Given::new(skeleton, poses, subject)?;
                if settings.is_baked()
                    || settings.mirror.is_some()
                    || settings.count.most() < skeleton.joints()
                {
                    return Err(RigError::FixedSkeleton);
                }
                let parts = given.parts(poses);
                (Some(given), Cow::Owned(parts))
            }
        };
        poses.check_one_per_face("labels", parts.labels().len())?;
        let (parts, joints) = (&*parts, given.as_ref().map(|own| own.skeleton.joints()));
        let (bones, mesh) = (joints.unwrap_or(parts.part_count()), Nodes::new(poses, surface));
        let asked =
            if let BoneCount::Exactly(count) = settings.count { count.max(bones) } else { bones };
        if bones > MOST_BONES {
            return Err(RigError::TooManyBones(bones));
        } else if asked - joints.unwrap_or(0) > mesh.vertices.len() {
            return Err(RigError::TooFewVertices { bones: asked, vertices: mesh.vertices.len() });
        }
        let frames = UnitFrames::new(poses, subject, &mesh.vertices);
        let mut finest = Level::finest(poses, surface, parts, &mesh, &frames.rest);
        let normals = node_normals(&finest, &frames.rest.vertex_normals());
        finest
            .nodes
            .iter_mut()
            .zip(normals)
            .for_each(|(node, normal)| node.normal = normal.as_dvec3());
        mark_sheets(&mut finest, surface.shells().part_count());
        match &given {
            Some(own) => finest
                .nodes
                .iter_mut()
                .for_each(|node| node.lock = own.skeleton.lock_at(node.vertex as usize)),
            None => mark_still_regions(&mut finest, &frames),
        }
        let symmetry =
            settings.mirror.map(|mirror| Symmetry::new(poses, mirror, parts, &mesh, &mut finest));
        let levels = std::iter::successors(Some(finest), |level| level.coarser(bones)).collect();
        let manners = Manners::of(settings, given.is_some());
        Ok(Self { poses, settings, frames, levels, parts: bones, symmetry, given, manners })
    }

    /// The bones that no fit may take away.
    pub fn fewest_bones(&self) -> usize {
        self.given.as_ref().map_or(1, |own| own.skeleton.joints())
    }

    /// Whether only weights are sought.
    pub fn is_motion_kept(&self) -> bool {
        let are_locked = |own: &Given| (0..self.parts).all(|joint| own.skeleton.is_locked(joint));
        self.settings.count == BoneCount::AsParts && self.given.as_ref().is_some_and(are_locked)
    }

    /// A given skeleton's motion in a pose, at unit size; or else none at all.
    pub fn given_motion(&self, pose: usize) -> Option<Vec<DAffine3>> {
        let (given, frame, rest) =
            (self.given.as_ref()?, &self.frames.poses[pose], &self.frames.rest);
        Some(match given.motion(pose) {
            Some(maps) => maps.iter().map(|map| frame.unit_motion(rest, map)).collect(),
            None => vec![frame.standstill(rest); self.parts],
        })
    }

    /// The normal at each of the finest nodes in a pose.
    pub fn normals(&self, pose: &UnitFrame) -> Vec<Vec3A> {
        node_normals(&self.levels[0], &pose.vertex_normals())
    }
}

fn check(poses: &PoseSet, surface: &Surface, settings: &RigSettings) -> Result<(), RigError> {
    let (subject, subjects) = (settings.subject, poses.subjects().len());
    surface.check_fits(poses)?;
    if let Some(mirror) = settings.mirror {
        poses.check_one_per_face("mirror images", mirror.images().len())?;
    }
    if subject >= subjects {
        Err(RigError::NoSuchSubject { subject, subjects })
    } else if poses.subjects()[subject].poses.is_empty() || !poses.diagonal(subject).is_normal() {
        Err(RigError::NothingToFit)
    } else if !(1..=MOST_BONES).contains(&settings.count.most()) {
        Err(RigError::BadCount(settings.count.most()))
    } else if !(1..=MOST_INFLUENCES).contains(&settings.influences) {
        Err(RigError::BadInfluences(settings.influences))
    } else if settings.rotation_only && settings.is_baked() {
        Err(RigError::NoJoints)
    } else {
        Ok(())
    }
}

/// The unit normal of each node, or zero, from its vertices' area normals.
pub(crate) fn node_normals(finest: &Level, of_vertices: &[Vec3A]) -> Vec<Vec3A> {
    let mut normals = vec![Vec3A::ZERO; finest.len()];
    for (&node, normal) in finest.node_of.iter().zip(of_vertices) {
        if let Some(sum) = normals.get_mut(node as usize) {
            *sum += normal;
        }
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    normals
}

/// Over a closed shell or a tube, the normals cancel.
fn mark_sheets(finest: &mut Level, shells: usize) {
    let mut totals = vec![DVec4::ZERO; shells];
    finest
        .nodes
        .iter()
        .for_each(|node| totals[node.shell as usize] += node.normal.extend(1.0) * node.area);
    for node in &mut finest.nodes {
        let total = totals[node.shell as usize];
        node.is_on_sheet = total.truncate().length() > 0.4 * total.w;
    }
}

/// A lone vertex, such as one that a bone turns about, is no region.
fn mark_still_regions(finest: &mut Level, frames: &UnitFrames) {
    let is_still: Vec<bool> =
        finest.nodes.iter().map(|node| frames.never_moves(node.vertex)).collect();
    for (number, node) in finest.nodes.iter_mut().enumerate().filter(|(at, _)| is_still[*at]) {
        node.is_still =
            finest.graph.neighbours(number).iter().any(|&other| is_still[other as usize]);
    }
}
