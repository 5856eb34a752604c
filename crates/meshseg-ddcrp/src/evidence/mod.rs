//! The data as the sampler and the search see it: one record per site, and sums over sites.
//!
//! A site is a face, a patch of faces or a node. Its record holds, for each subject, its centroid x
//! in the reference at unit size, and its centroids y in the poses, less the prior's mean motion and
//! whitened by the prior's noise. So M is 0 and S0 is I here, and no score depends on units.

mod derived;
mod layout;
mod principal;
mod records;

use std::sync::Arc;

use meshseg_linalg::{Moments, Squares, ln_gamma3_ratio};

use layout::{Block, Layout};
pub(crate) use principal::MOST_COLUMNS;

/// The marginal likelihood of any set of sites, from its sums.
#[derive(Debug, Clone)]
pub struct Evidence {
    layout: Arc<Layout>,
    records: Arc<Vec<f64>>,
    /// How many faces each site counts as.
    weights: Vec<f64>,
    /// Each site's weight times its precision, for each side in turn.
    strengths: Vec<f64>,
    /// What turns the total score of a segmentation into its log-likelihood.
    offset: f64,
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

    pub(crate) fn record_len(&self) -> usize {
        self.layout.record_len
    }

    /// Whether the poses were replaced by fewer principal ones.
    pub(crate) fn is_reduced(&self) -> bool {
        self.layout.blocks.iter().any(|block| block.axes.is_some())
    }

    /// Whether the prior fixes the noise. Otherwise each part has its own.
    pub(crate) fn noise_is_known(&self) -> bool {
        self.layout.blocks[0].moments.squares() == Squares::Total
    }

    /// The log-likelihood of a segmentation, in the input's units, from its parts' total score.
    pub fn log_likelihood(&self, total_score: f64) -> f64 {
        total_score + self.offset
    }

    #[inline]
    pub(crate) fn weight(&self, site: usize) -> f64 {
        self.weights[site]
    }

    /// How hard a site pulls on its part's motion.
    #[inline]
    pub(crate) fn strength(&self, site: usize) -> f64 {
        self.strengths[site * self.layout.sides]
    }

    /// The total weight of the sites in a set of sums.
    #[inline]
    pub(crate) fn total_weight(&self, sums: &[f64]) -> f64 {
        sums[self.layout.sums_len - 1]
    }

    pub(crate) fn pose_count(&self) -> f64 {
        self.layout.blocks.iter().map(|block| block.poses).sum()
    }

    /// The number of poses, with a mirror image's not counted again.
    pub(crate) fn poses_per_side(&self) -> usize {
        self.pose_count() as usize / self.layout.sides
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
        self.accumulate_as(sums, site, self.record(site), sign);
    }

    #[inline(always)]
    fn accumulate_as(&self, sums: &mut [f64], site: usize, record: &[f64], times: f64) {
        let strengths = &self.strengths[site * self.layout.sides..];
        for block in &self.layout.blocks {
            let strength = times * strengths[block.side];
            block.moments.accumulate(&mut sums[block.sums..], &record[block.record..], strength);
        }
        sums[self.layout.sums_len - 1] += times * self.weights[site];
    }

    /// The sums of some sites.
    pub(crate) fn sums(&self, sites: impl IntoIterator<Item = u32>) -> Vec<f64> {
        let mut sums = vec![0.0; self.sums_len()];
        sites.into_iter().for_each(|site| self.accumulate(&mut sums, site as usize, 1.0));
        sums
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
        let n = self.total_weight(sums);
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

    /// The total over subjects of `term(poses, squares left by the part's best motion)`.
    #[inline(always)]
    fn sum_squares(&self, sums: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
        let left = |block: &Block| {
            term(block.poses, block.moments.residual_trace(&sums[block.sums..], &block.sxx(sums)))
        };
        self.layout.blocks.iter().map(left).sum()
    }

    /// The squares that a part's best motion leaves, where the noise is known.
    pub(crate) fn squares(&self, sums: &[f64]) -> f64 {
        self.sum_squares(sums, |_, squares| squares)
    }

    /// A bound on a part's total [`distance`](Self::distance) that needs only its sums.
    pub(crate) fn distance_bound(&self, sums: &[f64]) -> f64 {
        let n = self.total_weight(sums).max(0.0);
        self.sum_squares(sums, |poses, squares| (n * poses * squares).sqrt())
    }

    /// Writes a part's best motion.
    pub(crate) fn fit(&self, sums: &[f64], fit: &mut [f64]) {
        let dof = self.total_weight(sums) + self.layout.n0;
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

    /// The total over subjects of `term(block, squared residual)`.
    #[inline(always)]
    fn sum_residuals(&self, fit: &[f64], site: usize, term: impl Fn(&Block, f64) -> f64) -> f64 {
        let (record, mut total) = (self.record(site), 0.0);
        for block in &self.layout.blocks {
            total += term(
                block,
                block.moments.squared_residual(&fit[block.fit..], &record[block.record..]),
            );
        }
        total
    }

    /// The squares that a fit leaves at a site, whatever its weight and precision.
    #[inline]
    pub(crate) fn squared_residual(&self, fit: &[f64], site: usize) -> f64 {
        self.sum_residuals(fit, site, |_, squares| squares)
    }

    /// A site's negative log-density under a fit, up to a constant.
    #[inline(always)]
    pub(crate) fn misfit(&self, fit: &[f64], site: usize) -> f64 {
        let strengths = &self.strengths[site * self.layout.sides..];
        let squares =
            self.sum_residuals(fit, site, |block, squares| strengths[block.side] * squares);
        fit[self.layout.fit_len - 2] * squares + fit[self.layout.fit_len - 1] * self.weights[site]
    }

    /// A site's root-mean-square distance from a fit, times its weight and the number of poses.
    #[inline(always)]
    pub(crate) fn distance(&self, fit: &[f64], site: usize) -> f64 {
        self.weights[site]
            * self.sum_residuals(fit, site, |block, squares| (block.poses * squares).sqrt())
    }

    /// Writes what a fit leaves of a site's y into those places of a record. Returns the squares.
    #[inline]
    pub(crate) fn write_residual(&self, fit: &[f64], site: usize, left: &mut [f64]) -> f64 {
        let (record, mut total) = (self.record(site), 0.0);
        for Block { moments, record: at, fit: from, .. } in &self.layout.blocks {
            total += moments.write_residual(&fit[*from..], &record[*at..], &mut left[at + 4..]);
        }
        total
    }

    /// Adds a site to `sums`, so many times, as if its y were a residual's.
    #[inline]
    pub(crate) fn accumulate_residual(
        &self,
        sums: &mut [f64],
        site: usize,
        left: &mut [f64],
        times: f64,
    ) {
        for block in &self.layout.blocks {
            left[block.record..][..4].copy_from_slice(&self.record(site)[block.record..][..4]);
        }
        self.accumulate_as(sums, site, left, times);
    }
}
