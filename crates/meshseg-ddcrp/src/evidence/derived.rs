//! Evidence made from other evidence: other sites, other precisions or fewer poses.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use meshseg_linalg::{add_scaled, diagonal};
use meshseg_mesh::{Labeling, Polygons, Surface};
use rayon::prelude::*;

use super::{Block, Evidence, Layout};

/// The sites that one thread takes at a time.
const RUN: usize = 1024;

impl Evidence {
    /// Sites that are all of precision 1.
    pub(super) fn new(layout: Arc<Layout>, records: Vec<f64>, weights: Vec<f64>) -> Self {
        let normaliser: f64 = layout.blocks.iter().map(|block| block.log_normaliser).sum();
        let offset = normaliser * weights.iter().sum::<f64>();
        Self { layout, records: Arc::new(records), strengths: weights.clone(), weights, offset }
    }

    /// The evidence of the faces whose corners these sites are.
    pub(crate) fn of_faces(&self, polygons: &Polygons, surface: &Surface) -> Self {
        let length = self.layout.record_len;
        let mut records = vec![0.0; polygons.len() * length];
        let each = records.par_chunks_mut(length).with_min_len(RUN).enumerate();
        each.for_each(|(face, record)| {
            let corners = polygons.face(face);
            // Fresh memory that is read before it is written is mapped twice.
            record.fill(0.0);
            for &corner in corners {
                add_scaled(record, self.record(corner as usize), 1.0 / corners.len() as f64);
            }
        });
        let weights = (0..polygons.len()).map(|face| surface.weight(face)).collect();
        Self::new(self.layout.clone(), records, weights)
    }

    /// The same sites, which must be of precision 1, with these precisions.
    pub(crate) fn with_precisions(&self, precisions: &[f64]) -> Self {
        let each = || self.weights.iter().zip(precisions);
        let log_precision: f64 = each().map(|(weight, precision)| weight * precision.ln()).sum();
        Self {
            layout: self.layout.clone(),
            records: self.records.clone(),
            weights: self.weights.clone(),
            strengths: each().map(|(weight, precision)| weight * precision).collect(),
            offset: self.offset + 1.5 * self.pose_count() * log_precision,
        }
    }

    /// The same sites, with K no more than what keeps a flat part's motion finite.
    pub(crate) fn with_least_ridge(self) -> Self {
        let k = diagonal([1e-13; 4]);
        let blocks = self.layout.blocks.iter().map(|block| Block { k, ..block.clone() });
        Self { layout: self.layout.with_blocks(blocks), ..self }
    }

    /// The evidence of pairs of sites that share a part but move on their own, as if the second
    /// of each pair were a further subject.
    pub(crate) fn paired(&self, pairs: &[[u32; 2]]) -> Self {
        let on = |side| self.layout.blocks.iter().map(move |block| Block { side, ..block.clone() });
        let sites = || pairs.as_flattened().iter().map(|&site| site as usize);
        Self {
            layout: self.layout.with_blocks(on(0).chain(on(1))),
            records: Arc::new(Vec::from_iter(sites().map(|site| self.record(site))).concat()),
            weights: pairs.iter().map(|&[site, _]| self.weights[site as usize]).collect(),
            strengths: (pairs.iter())
                .flat_map(|pair| pair.map(|site| self.strengths[site as usize]))
                .collect(),
            offset: self.offset,
        }
    }

    /// The evidence of patches, each standing at the weighted mean of its sites.
    pub(crate) fn averaged(&self, patch_of: &[u32], patches: usize) -> Self {
        let Layout { ref blocks, sides, record_len, .. } = *self.layout;
        let (mut weights, mut strengths) = (vec![0.0; patches], vec![0.0; patches * sides]);
        for (site, patch) in patch_of.iter().map(|&patch| patch as usize).enumerate() {
            weights[patch] += self.weights[site];
            (0..sides)
                .for_each(|s| strengths[patch * sides + s] += self.strengths[site * sides + s]);
        }
        let mut records = vec![0.0; patches * record_len];
        // Each thread takes some of the patches, and so reads only their records.
        let share = patches.div_ceil(rayon::current_num_threads());
        records.par_chunks_mut(share * record_len).enumerate().for_each(|(number, records)| {
            records.fill(0.0);
            for (site, patch) in patch_of.iter().map(|&patch| patch as usize).enumerate() {
                let Some(place) = patch.checked_sub(number * share).filter(|&at| at < share) else {
                    continue;
                };
                for Block { moments, record, side, .. } in blocks {
                    add_scaled(
                        &mut records[place * record_len + record..],
                        &self.record(site)[*record..][..moments.record_len()],
                        self.strengths[site * sides + side] / strengths[patch * sides + side],
                    );
                }
            }
        });
        Self { layout: self.layout.clone(), records: records.into(), weights, strengths, ..*self }
    }

    /// The evidence that some of the poses would give if they were all that there is. They are
    /// `count` in a row from pose `first`, going round, with all subjects' poses end to end.
    pub(crate) fn of_some_poses(&self, first: usize, count: usize) -> Self {
        let (sites, length) = (self.site_count(), self.layout.record_len);
        let all = self.poses_per_side();
        let (mut records, mut passed) = (Vec::clone(&self.records), 0);
        for block in &self.layout.blocks {
            let scale = |column: usize| match (passed + column / 3 + all - first) % all < count {
                true => (all as f64 / count as f64).sqrt(),
                false => 0.0,
            };
            let mixture = match block.axes.as_deref() {
                None => {
                    let columns = block.moments.columns();
                    Mat::from_fn(columns, columns, |i, j| if i == j { scale(i) } else { 0.0 })
                }
                Some(axes) => {
                    let kept =
                        Mat::from_fn(axes.nrows(), axes.ncols(), |i, j| axes[(i, j)] * scale(i));
                    square_root(kept.transpose() * &kept)
                }
            };
            let (from, columns) = (block.record + 4, mixture.nrows());
            matmul(
                MatMut::from_row_major_slice_mut(&mut records, sites, length)
                    .subcols_mut(from, columns),
                Accum::Replace,
                MatRef::from_row_major_slice(&self.records, sites, length).subcols(from, columns),
                &mixture,
                1.0,
                Par::Seq,
            );
            passed += block.poses as usize;
        }
        Self { records: Arc::new(records), ..self.clone() }
    }

    /// The total score of a labeling's parts.
    pub(crate) fn score_of(&self, labeling: &Labeling) -> f64 {
        let scores = labeling.members().into_par_iter().map(|sites| self.score(&self.sums(sites)));
        scores.collect::<Vec<_>>().iter().sum()
    }
}

/// An R for which R·Rᵀ is this positive semidefinite matrix, but for rounding.
fn square_root(mut square: Mat<f64>) -> Mat<f64> {
    (0..square.nrows()).for_each(|i| square[(i, i)] += 1e-10);
    square.llt(Side::Lower).map_or(square, |factor| factor.L().to_owned())
}
