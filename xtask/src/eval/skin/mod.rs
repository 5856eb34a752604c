//! Any tool's weights and bone motions, and how good they are.

mod playback;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use faer::Mat;
use glam::{DAffine3, DMat4, DVec3, DVec4};
use meshseg::mesh::{Frame, Polygons};
use meshseg::{PoseSet, Rigged};
use serde::Serialize;

use super::mean;
use playback::{Joints, between_keys, normal_error};

pub struct Skin {
    bones: usize,
    /// For each vertex, each bone's weight.
    weights: Vec<f64>,
    /// For each training frame, each bone's motion.
    motions: Vec<DAffine3>,
    /// With none, each bone is on its own, at the centre of its weights.
    joints: Option<Joints>,
}

/// Errors are root mean squares over the faces' vertices, as percentages of the diagonal.
#[derive(Serialize)]
pub struct Quality {
    /// The bones that are the strongest at some vertex.
    pub leading_bones: usize,
    /// In the training poses.
    pub rms_error: f64,
    /// The mean angle there, in degrees, between the real normals and the skinned ones.
    pub normal_error: f64,
    /// In an animation's held-out frames, as an engine blends the keys on either side.
    pub between_keys_error: Option<f64>,
    /// In the held-out poses, with these weights and the best affine bones.
    pub held_out_error: f64,
    /// The mean, over the faces' sides, of the summed differences in weight between their ends.
    pub weight_roughness: f64,
}

impl Skin {
    pub fn of(rigged: &Rigged) -> Result<Self> {
        Ok(Self {
            bones: rigged.rig.parents.len(),
            weights: rigged.dense_weights()?.into_iter().map(f64::from).collect(),
            motions: rigged.rig.transforms.concat(),
            joints: Some(Joints {
                parents: rigged.rig.parents.clone(),
                pivots: rigged.rig.pivots.clone(),
            }),
        })
    }

    /// Reads `weights`, `transforms` and any `parents` and `pivots`, as `meshseg rig` writes them.
    pub fn read(path: &Path, train: &PoseSet) -> Result<Self> {
        let name = path.display();
        let array = |key| {
            meshseg::io::read_npz_floats(path, key)?.with_context(|| format!("{name} lacks {key}"))
        };
        let ((weight_shape, weights), (shape, rows)) = (array("weights")?, array("transforms")?);
        let (vertices, frames) = (train.vertex_count(), train.frames().len());
        let bones = weights.len() / vertices;
        if bones == 0 || weight_shape != [vertices, bones] {
            bail!("{name}: weights must have a row for each of the {vertices} vertices");
        }
        let expected = [frames, bones, 3, 4];
        ensure!(shape == expected, "{name}: transforms must have the shape {expected:?}");
        let motion = |rows: &[f64]| {
            DAffine3::from_cols_array(&std::array::from_fn(|k| rows[k % 3 * 4 + k / 3]))
        };
        let joints = |parents: Vec<i64>| {
            let pivots = Vec::from_iter(array("pivots")?.1.chunks_exact(3).map(DVec3::from_slice));
            ensure!(
                pivots.len() == bones && parents.len() == bones,
                "{name}: each bone needs a joint"
            );
            Ok(Joints {
                parents: parents.into_iter().map(|at| at.try_into().ok()).collect(),
                pivots,
            })
        };
        let joints = meshseg::io::read_npz_labels(path, "parents")?.map(joints).transpose()?;
        Ok(Self { bones, weights, motions: rows.chunks(12).map(motion).collect(), joints })
    }

    fn weights_at(&self, vertex: usize) -> &[f64] {
        &self.weights[vertex * self.bones..][..self.bones]
    }

    /// The bone with the most weight over these vertices; of equals, the first.
    pub fn strongest(&self, vertices: impl Iterator<Item = usize> + Clone) -> usize {
        let total = |bone| vertices.clone().map(|at| self.weights_at(at)[bone]).sum::<f64>();
        let totals = (0..self.bones).rev().map(|bone| (bone, total(bone)));
        totals.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(bone, _)| bone)
    }

    pub fn quality(&self, train: &PoseSet, test: &PoseSet) -> Result<Quality> {
        let polygons = train.polygons();
        let used = sorted_set(polygons.corners().iter().map(|&vertex| vertex as usize));
        let leaders = used.iter().map(|&vertex| self.strongest([vertex].into_iter()));
        let percent = |mean_square: f64| 100.0 * mean_square.sqrt() / train.diagonal(0);
        Ok(Quality {
            leading_bones: sorted_set(leaders).len(),
            rms_error: percent(mean(train.subjects()[0].poses.iter().map(|&frame| {
                self.mean_square(self.key(frame), train.reference(0), &train.frames()[frame], &used)
            }))),
            normal_error: normal_error(train, |frame, at| self.blend(self.key(frame), at).matrix3),
            between_keys_error: self.between_keys_mean_square(train, test, &used).map(percent),
            held_out_error: percent(self.held_out_mean_square(train, test, &used)?),
            weight_roughness: self.roughness(polygons),
        })
    }

    fn key(&self, frame: usize) -> &[DAffine3] {
        &self.motions[frame * self.bones..][..self.bones]
    }

    fn blend(&self, motions: &[DAffine3], vertex: usize) -> DAffine3 {
        let weights = self.weights_at(vertex);
        let pulls = weights.iter().zip(motions).filter(|(weight, _)| **weight != 0.0);
        let sum: DMat4 = pulls.map(|(&weight, &motion)| DMat4::from(motion) * weight).sum();
        // Weights that sum to 1 only roughly would add an error far from the origin.
        DAffine3::from_mat4(sum / sum.w_axis.w)
    }

    fn mean_square(&self, motions: &[DAffine3], rest: &Frame, real: &Frame, used: &[usize]) -> f64 {
        let posed = |at: usize| self.blend(motions, at).transform_point3(rest.point(at));
        mean(used.iter().map(|&at| posed(at).distance_squared(real.point(at))))
    }

    fn between_keys_mean_square(
        &self,
        train: &PoseSet,
        test: &PoseSet,
        used: &[usize],
    ) -> Option<f64> {
        let rest = train.reference(0);
        let centre = |bone: usize| {
            let weighted =
                used.iter().map(|&at| rest.point(at).extend(1.0) * self.weights_at(at)[bone]);
            let total: DVec4 = weighted.sum();
            total.truncate() / total.w.max(f64::MIN_POSITIVE)
        };
        let loose = Joints {
            parents: vec![None; self.bones],
            pivots: (0..self.bones).map(centre).collect(),
        };
        let joints = self.joints.as_ref().unwrap_or(&loose);
        Some(mean(between_keys(train, test)?.into_iter().map(|(real, key)| {
            self.mean_square(&joints.halfway([self.key(key), self.key(key + 1)]), rest, real, used)
        })))
    }

    fn held_out_mean_square(&self, train: &PoseSet, test: &PoseSet, used: &[usize]) -> Result<f64> {
        let (rest, poses) = (train.reference(0), &test.subjects()[0].poses);
        let centre = used.iter().map(|&at| rest.point(at)).sum::<DVec3>() / used.len() as f64;
        let diagonal = train.diagonal(0);
        let design = Mat::from_fn(used.len(), 4 * self.bones, |row, column| {
            let point = (rest.point(used[row]) - centre) / diagonal;
            self.weights_at(used[row])[column / 4] * point.extend(1.0)[column % 4]
        });
        let targets = Mat::from_fn(used.len(), 3 * poses.len(), |row, column| {
            test.frames()[poses[column / 3]].point(used[row])[column % 3]
        });
        // A bone with few vertices, or none, leaves the design short of full rank.
        let svd = design.thin_svd().map_err(|fault| anyhow!("{fault:?}"))?;
        let values = svd.S().column_vector();
        let least = values[0] * f64::EPSILON * used.len() as f64;
        let basis = svd.U().subcols(0, values.iter().filter(|&&value| value > least).count());
        let residual = &targets - basis * (basis.transpose() * &targets);
        Ok(residual.squared_norm_l2() / (used.len() * poses.len()) as f64)
    }

    fn roughness(&self, polygons: &Polygons) -> f64 {
        let sides = (0..polygons.len()).flat_map(|face| polygons.sides(face));
        mean(sides.map(|(a, b)| {
            let pairs = self.weights_at(a as usize).iter().zip(self.weights_at(b as usize));
            pairs.map(|(a, b)| (a - b).abs()).sum()
        }))
    }
}

fn sorted_set(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    numbers.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
