//! Any tool's weights and bone motions, and how good they are.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use faer::Mat;
use glam::{DAffine3, DVec3};
use meshseg::Rigged;
use meshseg::mesh::Polygons;
use serde::Serialize;

use crate::eval::case::Case;
use crate::eval::mean;

pub struct Skin {
    bones: usize,
    /// For each vertex, each bone's weight.
    weights: Vec<f64>,
    /// For each training frame, each bone's motion.
    motions: Vec<DAffine3>,
}

/// Errors are root mean squares over the faces' vertices, as percentages of the diagonal.
#[derive(Serialize)]
pub struct Quality {
    /// The bones that are the strongest at some vertex.
    pub leading_bones: usize,
    /// In the training poses.
    pub rms_error: f64,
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
        })
    }

    /// Reads `weights` and `transforms`, as `meshseg rig` writes them for this case's training set.
    pub fn read(path: &Path, case: &Case) -> Result<Self> {
        let name = path.display();
        let array = |key| {
            meshseg::io::read_npz_floats(path, key)?.with_context(|| format!("{name} lacks {key}"))
        };
        let ((weight_shape, weights), (shape, rows)) = (array("weights")?, array("transforms")?);
        let (vertices, frames) = (case.train.vertex_count(), case.train.frames().len());
        let bones = weights.len() / vertices;
        if bones == 0 || weight_shape != [vertices, bones] {
            bail!("{name}: weights must have a row for each of the {vertices} vertices");
        }
        let expected = [frames, bones, 3, 4];
        ensure!(shape == expected, "{name}: transforms must have the shape {expected:?}");
        let motion = |rows: &[f64]| {
            DAffine3::from_cols_array(&std::array::from_fn(|k| rows[k % 3 * 4 + k / 3]))
        };
        Ok(Self { bones, weights, motions: rows.chunks(12).map(motion).collect() })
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

    pub fn quality(&self, case: &Case) -> Result<Quality> {
        ensure!(case.has_one_subject(), "a rig is scored on other poses of its one subject");
        let polygons = case.train.polygons();
        let used = sorted_set(polygons.corners().iter().map(|&vertex| vertex as usize));
        let leaders = used.iter().map(|&vertex| self.strongest([vertex].into_iter()));
        let percent = |mean_square: f64| 100.0 * mean_square.sqrt() / case.train.diagonal(0);
        Ok(Quality {
            leading_bones: sorted_set(leaders).len(),
            rms_error: percent(self.replay_mean_square(case, &used)),
            held_out_error: percent(self.held_out_mean_square(case, &used)?),
            weight_roughness: self.roughness(polygons),
        })
    }

    fn replay_mean_square(&self, case: &Case, used: &[usize]) -> f64 {
        let rest = case.train.reference(0);
        let frames = case.train.frames().iter().zip(self.motions.chunks(self.bones));
        let poses =
            frames.enumerate().filter(|&(frame, _)| frame != case.train.subjects()[0].reference);
        mean(poses.flat_map(|(_, (frame, motions))| {
            used.iter().map(move |&vertex| {
                let (weights, point) = (self.weights_at(vertex), rest.point(vertex));
                let pulls = weights.iter().zip(motions).map(|(w, m)| w * m.transform_point3(point));
                // Weights that sum to 1 only roughly would add an error far from the origin.
                let posed = pulls.sum::<DVec3>() / weights.iter().sum::<f64>();
                posed.distance_squared(frame.point(vertex))
            })
        }))
    }

    fn held_out_mean_square(&self, case: &Case, used: &[usize]) -> Result<f64> {
        let (rest, poses) = (case.train.reference(0), &case.test.subjects()[0].poses);
        let centre = used.iter().map(|&at| rest.point(at)).sum::<DVec3>() / used.len() as f64;
        let diagonal = case.train.diagonal(0);
        let design = Mat::from_fn(used.len(), 4 * self.bones, |row, column| {
            let point = (rest.point(used[row]) - centre) / diagonal;
            self.weights_at(used[row])[column / 4] * point.extend(1.0)[column % 4]
        });
        let targets = Mat::from_fn(used.len(), 3 * poses.len(), |row, column| {
            case.test.frames()[poses[column / 3]].point(used[row])[column % 3]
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
