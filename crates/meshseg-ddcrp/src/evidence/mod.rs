//! The data as the sampler and the search see it: one record per site, and sums over sites.
//!
//! A site is a face or a patch of faces. Its record holds, for each subject, its centroid x in the
//! reference at unit size, and its centroids y in the poses, less the prior's mean motion and
//! whitened by the prior's noise. So M is 0 and S0 is I here, and no score depends on units.

mod principal;
mod records;

use std::sync::Arc;

use meshseg_linalg::{Ldl, Matrix, Moments, Squares, add, add_scaled, ln_gamma3_ratio};

/// One subject's share of each record, set of sums and fit.
#[derive(Debug, Clone)]
struct Block {
    moments: Moments,
    record: usize,
    sums: usize,
    fit: usize,
    poses: f64,
    k: Matrix<4, 4>,
    log_det_k: f64,
}

impl Block {
    #[inline(always)]
    fn sxx(&self, sums: &[f64]) -> Ldl<4> {
        Ldl::clamped(&add(&Moments::xx(&sums[self.sums..self.sums + 16]), &self.k))
    }
}

/// Everything but the records, so that coarser sites can share it.
#[derive(Debug)]
struct Layout {
    blocks: Vec<Block>,
    record_len: usize,
    sums_len: usize,
    fit_len: usize,
    n0: f64,
    /// log Γ₃((N + n0)/2) − log Γ₃(n0/2) for each whole N, where faces are not weighted.
    gamma_ratios: Vec<f64>,
}

/// The marginal likelihood of any set of sites, from its sums.
#[derive(Debug, Clone)]
pub struct Evidence {
    layout: Arc<Layout>,
    records: Vec<f64>,
    weights: Vec<f64>,
    /// What turns the total score of a segmentation into its log-likelihood.
    offset: f64,
    reduced: bool,
}

impl Evidence {
    /// The number of sites.
    pub fn site_count(&self) -> usize {
        self.weights.len()
    }

    /// The length of a set of sums.
    pub fn sums_len(&self) -> usize {
        self.layout.sums_len
    }

    pub(crate) fn fit_len(&self) -> usize {
        self.layout.fit_len
    }

    /// Whether the poses were replaced by fewer principal ones.
    pub(crate) fn is_reduced(&self) -> bool {
        self.reduced
    }

    /// The log-likelihood of a segmentation, in the input's units, from its parts' total score.
    pub fn log_likelihood(&self, total_score: f64) -> f64 {
        total_score + self.offset
    }

    #[inline]
    pub(crate) fn weight(&self, site: usize) -> f64 {
        self.weights[site]
    }

    /// The total weight of the sites in a set of sums.
    #[inline]
    pub(crate) fn total_weight(sums: &[f64]) -> f64 {
        sums[15]
    }

    pub(crate) fn pose_count(&self) -> f64 {
        self.layout.blocks.iter().map(|block| block.poses).sum()
    }

    /// The root-mean-square distance of a part's sites from their centre, in the first reference.
    pub(crate) fn radius(sums: &[f64]) -> f64 {
        let xx = Moments::xx(sums);
        let spread: f64 =
            (0..3).map(|axis| xx[axis][axis] - xx[axis][3] * xx[axis][3] / xx[3][3]).sum();
        (spread / xx[3][3]).max(0.0).sqrt()
    }

    #[inline]
    fn record(&self, site: usize) -> &[f64] {
        &self.records[site * self.layout.record_len..][..self.layout.record_len]
    }

    /// Adds a site to `sums` if `sign` is 1, or takes it out if `sign` is −1.
    #[inline]
    pub fn accumulate(&self, sums: &mut [f64], site: usize, sign: f64) {
        let (record, weight) = (self.record(site), sign * self.weights[site]);
        for block in &self.layout.blocks {
            block.moments.accumulate(&mut sums[block.sums..], &record[block.record..], weight);
        }
    }

    #[inline]
    fn gamma_ratio(&self, n: f64) -> f64 {
        let tabled = self.layout.gamma_ratios.get((n + 0.5) as usize).copied();
        tabled.unwrap_or_else(|| ln_gamma3_ratio(self.layout.n0 / 2.0, n.max(0.0) / 2.0))
    }

    /// A part's log marginal likelihood, less terms that every segmentation shares:
    /// over poses, the sum of 3/2·log(|K|/|Sxx|) + log(Γ₃((N + n0)/2)/Γ₃(n0/2)) − (N + n0)/2·log|I + Sy|x|.
    /// Where the noise is known, the last two terms are their limit, −trace(Sy|x)/2.
    pub fn score(&self, sums: &[f64]) -> f64 {
        let n = Self::total_weight(sums);
        let score_of = |block: &Block| {
            let (sxx, own) = (block.sxx(sums), &sums[block.sums..]);
            let misfit = match block.moments.squares() {
                Squares::Total => block.moments.residual_trace(own, &sxx) / 2.0,
                Squares::PerPose => {
                    (n + self.layout.n0) / 2.0 * block.moments.residual_log_det(own, &sxx)
                        - block.poses * self.gamma_ratio(n)
                }
            };
            1.5 * block.poses * (block.log_det_k - sxx.log_det()) - misfit
        };
        self.layout.blocks.iter().map(score_of).sum()
    }

    /// A bound on a part's total [`distance`](Self::distance) that needs only its sums.
    pub(crate) fn distance_bound(&self, sums: &[f64]) -> f64 {
        let bound = |block: &Block| {
            let squares = block.moments.residual_trace(&sums[block.sums..], &block.sxx(sums));
            (Self::total_weight(sums).max(0.0) * block.poses * squares).sqrt()
        };
        self.layout.blocks.iter().map(bound).sum()
    }

    /// Writes a part's best motion. A fit ends with the scale and offset of its misfits.
    pub(crate) fn fit(&self, sums: &[f64], fit: &mut [f64]) {
        let dof = Self::total_weight(sums) + self.layout.n0;
        let (mut scale, mut offset) = (0.5, 0.0);
        for block in &self.layout.blocks {
            let (sxx, own) = (block.sxx(sums), &sums[block.sums..]);
            block.moments.fit(own, &sxx, &mut fit[block.fit..]);
            if block.moments.squares() == Squares::PerPose {
                scale = dof / 2.0;
                offset += block.moments.residual_log_det(own, &sxx) / 2.0
                    - 1.5 * block.poses * (dof - 2.0).max(1.0).ln();
            }
        }
        fit[self.layout.fit_len - 2..].copy_from_slice(&[scale, offset]);
    }

    /// The total over subjects of `term(poses, squared residual)`.
    #[inline(always)]
    fn sum_residuals(&self, fit: &[f64], site: usize, term: impl Fn(f64, f64) -> f64) -> f64 {
        let (record, mut total) = (self.record(site), 0.0);
        for block in &self.layout.blocks {
            total += term(
                block.poses,
                block.moments.squared_residual(&fit[block.fit..], &record[block.record..]),
            );
        }
        total
    }

    /// A site's negative log-density under a fit, per unit of weight and up to a constant.
    #[inline(always)]
    pub(crate) fn misfit(&self, fit: &[f64], site: usize) -> f64 {
        let squares = self.sum_residuals(fit, site, |_, squares| squares);
        fit[self.layout.fit_len - 2] * squares + fit[self.layout.fit_len - 1]
    }

    /// A site's root-mean-square distance from a fit, times the number of poses.
    #[inline(always)]
    pub(crate) fn distance(&self, fit: &[f64], site: usize) -> f64 {
        self.sum_residuals(fit, site, |poses, squares| (poses * squares).sqrt())
    }

    /// The evidence of pairs of sites that share a part but move on their own, as if the second
    /// of each pair were a further subject.
    pub(crate) fn paired(&self, pairs: &[(u32, u32)]) -> Self {
        let Layout { ref blocks, record_len, sums_len, fit_len, n0, ref gamma_ratios } =
            *self.layout;
        let shifted = |block: &Block| Block {
            record: block.record + record_len,
            sums: block.sums + sums_len,
            fit: block.fit + fit_len,
            ..block.clone()
        };
        let layout = Layout {
            blocks: blocks.iter().cloned().chain(blocks.iter().map(shifted)).collect(),
            record_len: 2 * record_len,
            sums_len: 2 * sums_len,
            fit_len: 2 * fit_len,
            n0,
            gamma_ratios: gamma_ratios.clone(),
        };
        let mut records = Vec::with_capacity(pairs.len() * layout.record_len);
        pairs
            .iter()
            .flat_map(|&(a, b)| [a, b])
            .for_each(|site| records.extend(self.record(site as usize)));
        let weights = pairs.iter().map(|&(site, _)| self.weights[site as usize]).collect();
        Self { layout: Arc::new(layout), records, weights, ..*self }
    }

    /// The evidence of patches, each standing at the weighted mean of its sites.
    pub(crate) fn averaged(&self, patch_of: &[u32], patches: usize) -> Self {
        let length = self.layout.record_len;
        let (mut records, mut weights) = (vec![0.0; patches * length], vec![0.0; patches]);
        for (site, &patch) in patch_of.iter().enumerate() {
            let (patch, weight) = (patch as usize, self.weights[site]);
            add_scaled(&mut records[patch * length..], self.record(site), weight);
            weights[patch] += weight;
        }
        for (record, weight) in records.chunks_mut(length).zip(&weights) {
            record.iter_mut().for_each(|value| *value /= weight);
        }
        Self { layout: self.layout.clone(), records, weights, ..*self }
    }
}
