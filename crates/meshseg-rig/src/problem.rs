//! What a rig is fitted to: the data, where its bones start, and what may not change.

use glam::{DVec4, Vec3A};
use meshseg_mesh::{Labeling, Nodes, PoseSet, Surface};

use crate::frames::{UnitFrame, UnitFrames};
use crate::levels::Level;
use crate::symmetry::Symmetry;
use crate::{BoneCount, MOST_BONES, MOST_INFLUENCES, RigError, RigSettings};

pub(crate) struct Problem<'a> {
    pub poses: &'a PoseSet,
    pub settings: &'a RigSettings<'a>,
    pub frames: UnitFrames<'a>,
    /// From fine to coarse.
    pub levels: Vec<Level>,
    /// The number of parts, each of which starts a bone.
    pub parts: usize,
    pub symmetry: Option<Symmetry>,
}

impl<'a> Problem<'a> {
    pub fn new(
        poses: &'a PoseSet,
        surface: &Surface,
        parts: &Labeling,
        settings: &'a RigSettings<'a>,
    ) -> Result<Self, RigError> {
        let (bones, subject, subjects) =
            (parts.part_count(), settings.subject, poses.subjects().len());
        let asked = if let BoneCount::Exactly(count) = settings.count { count } else { bones };
        surface.check_fits(poses)?;
        poses.check_one_per_face("labels", parts.labels().len())?;
        if let Some(mirror) = settings.mirror {
            poses.check_one_per_face("mirror images", mirror.images().len())?;
        }
        if subject >= subjects {
            return Err(RigError::NoSuchSubject { subject, subjects });
        } else if poses.subjects()[subject].poses.is_empty() || !poses.diagonal(subject).is_normal()
        {
            return Err(RigError::NothingToFit);
        } else if bones > MOST_BONES {
            return Err(RigError::TooManyBones(bones));
        } else if !(1..=MOST_BONES).contains(&settings.count.most()) {
            return Err(RigError::BadCount(settings.count.most()));
        } else if !(1..=MOST_INFLUENCES).contains(&settings.influences) {
            return Err(RigError::BadInfluences(settings.influences));
        } else if settings.rotation_only && settings.is_baked() {
            return Err(RigError::NoJoints);
        }
        let mesh = Nodes::new(poses, surface);
        if asked.max(bones) > mesh.vertices.len() {
            return Err(RigError::TooFewVertices {
                bones: asked.max(bones),
                vertices: mesh.vertices.len(),
            });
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
        mark_still_regions(&mut finest, &frames);
        let symmetry =
            settings.mirror.map(|mirror| Symmetry::new(poses, mirror, parts, &mesh, &mut finest));
        let levels = std::iter::successors(Some(finest), |level| level.coarser(bones)).collect();
        Ok(Self { poses, settings, frames, levels, parts: bones, symmetry })
    }

    /// The normal at each of the finest nodes in a pose.
    pub fn normals(&self, pose: &UnitFrame) -> Vec<Vec3A> {
        node_normals(&self.levels[0], &pose.vertex_normals())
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
