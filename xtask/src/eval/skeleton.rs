//! A known skeleton, and how close a rig's comes to it.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::DVec3;
use meshseg::io::{read_npz_floats, read_npz_labels};
use meshseg::{PoseSet, Rig};
use meshseg_synth::Figure;
use serde::Serialize;

use super::mean;
use super::skin::Skin;

/// The first subject's.
pub struct Skeleton {
    part_of_face: Vec<i64>,
    parents: Vec<Option<usize>>,
    pivots: Vec<DVec3>,
}

#[derive(Serialize)]
pub struct Likeness {
    pub true_joints: usize,
    /// The true joints whose two parts the rig joins too, whichever is the parent.
    pub joints_found: usize,
    pub is_true_tree: bool,
    /// The mean over the joints found, as a percentage of the diagonal.
    pub pivot_error: Option<f64>,
}

impl Skeleton {
    pub fn of(figure: &Figure) -> Self {
        Self {
            part_of_face: figure.labels.labels().iter().map(|&part| part.into()).collect(),
            parents: figure.parents.clone(),
            pivots: figure.pivots[0].iter().copied().map(DVec3::from).collect(),
        }
    }

    /// From `true_parents` and `true_pivots`, if the archive has both.
    pub fn read(path: &Path, part_of_face: &[i64]) -> Result<Option<Self>> {
        let arrays =
            read_npz_labels(path, "true_parents")?.zip(read_npz_floats(path, "true_pivots")?);
        let Some((parents, (shape, pivots))) = arrays else { return Ok(None) };
        let count = parents.len();
        ensure!(
            shape.ends_with(&[count, 3])
                && !pivots.is_empty()
                && parents.iter().chain(part_of_face).all(|&part| part < count as i64),
            "{}: true_labels, true_parents and true_pivots must describe the same parts",
            path.display()
        );
        Ok(Some(Self {
            part_of_face: part_of_face.to_vec(),
            parents: parents.into_iter().map(|parent| parent.try_into().ok()).collect(),
            pivots: pivots.chunks(3).take(count).map(DVec3::from_slice).collect(),
        }))
    }

    pub fn bones(&self) -> usize {
        self.parents.len()
    }

    /// Each true part stands for the bone with the most weight on it.
    pub fn likeness(&self, rig: &Rig, skin: &Skin, poses: &PoseSet) -> Likeness {
        let bone_on = |part: usize| {
            let faces = poses.polygons().iter().zip(&self.part_of_face);
            let own = faces.filter(|face| *face.1 == part as i64).flat_map(|face| face.0);
            skin.strongest(own.map(|&vertex| vertex as usize))
        };
        let bones: Vec<usize> = (0..self.bones()).map(bone_on).collect();
        let mut unmatched = rig.parents.clone();
        let mut distances = Vec::new();
        for (part, parent) in self.parents.iter().enumerate() {
            let Some(parent) = *parent else { continue };
            let (a, b) = (bones[part], bones[parent]);
            let joint = [(a, b), (b, a)].into_iter().find(|&(own, up)| unmatched[own] == Some(up));
            if let Some((child, _)) = joint {
                unmatched[child] = None;
                distances.push(rig.pivots[child].distance(self.pivots[part]));
            }
        }
        let true_joints = self.parents.iter().flatten().count();
        Likeness {
            true_joints,
            joints_found: distances.len(),
            is_true_tree: distances.len() == true_joints,
            pivot_error: (!distances.is_empty())
                .then(|| 100.0 * mean(distances) / poses.diagonal(0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use meshseg::RigOptions;
    use meshseg_synth::FigureSpec;

    use super::*;

    #[test]
    fn moved_pivots_and_a_wrong_parent_both_show() -> Result<()> {
        let figure = FigureSpec { faces: 1000, ..FigureSpec::default() }.generate();
        let truth = Skeleton::of(&figure);
        let options = RigOptions { labels: Some(truth.part_of_face.clone()), ..Default::default() };
        let rigged = meshseg::rig(&figure.poses, &options, &())?;
        let (skin, mut rig) = (Skin::of(&rigged)?, rigged.rig);

        let shift = DVec3::X * 0.02 * figure.poses.diagonal(0);
        rig.parents.clone_from(&truth.parents);
        rig.pivots = truth.pivots.iter().map(|pivot| pivot + shift).collect();
        let moved = truth.likeness(&rig, &skin, &figure.poses);
        assert!(moved.is_true_tree);
        assert!((moved.pivot_error.unwrap() - 2.0).abs() < 1e-9);

        let grandparent = |bone: usize| Some((bone, truth.parents[truth.parents[bone]?]?));
        let (bone, grandparent) = (0..truth.bones()).find_map(grandparent).unwrap();
        rig.parents[bone] = Some(grandparent);
        let wrong = truth.likeness(&rig, &skin, &figure.poses);
        assert_eq!((wrong.is_true_tree, wrong.joints_found), (false, wrong.true_joints - 1));
        Ok(())
    }
}
