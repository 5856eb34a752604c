//! Where each subject's numbers are in a record, a set of sums and a fit.

use std::sync::Arc;

use faer::Mat;
use meshseg_linalg::{LANES, Ldl, Matrix, Moments, add};

/// One subject's share of each record, set of sums and fit.
#[derive(Debug, Clone)]
pub(super) struct Block {
    pub moments: Moments,
    pub record: usize,
    pub sums: usize,
    pub fit: usize,
    /// Which face of a mirrored pair it is about.
    pub side: usize,
    pub poses: f64,
    /// The orthonormal mixtures of the poses' coordinates that the columns are, if they are any.
    pub axes: Option<Arc<Mat<f64>>>,
    pub k: Matrix<4, 4>,
    pub log_det_k: f64,
    /// What each face adds to the log-likelihood, whatever its part.
    pub log_normaliser: f64,
}

impl Block {
    #[inline(always)]
    pub fn sxx(&self, sums: &[f64]) -> Ldl<4> {
        Ldl::clamped(&add(&Moments::xx(&sums[self.sums..self.sums + 16]), &self.k))
    }
}

/// The blocks end to end. Sums end with their number of faces N, and a fit with the scale and
/// offset of its misfits.
#[derive(Debug)]
pub(super) struct Layout {
    pub blocks: Vec<Block>,
    pub sides: usize,
    pub record_len: usize,
    pub sums_len: usize,
    pub fit_len: usize,
    pub n0: f64,
    /// log Γ₃((N + n0)/2) − log Γ₃(n0/2) for each whole N, where faces are not weighted.
    pub gamma_ratios: Vec<f64>,
}

impl Layout {
    /// Gives each block its places.
    pub fn new(mut blocks: Vec<Block>, n0: f64, gamma_ratios: Vec<f64>) -> Arc<Self> {
        let (mut record_len, mut sums_len, mut fit_len) = (0, 0, 0);
        for block in &mut blocks {
            (block.record, block.sums, block.fit) = (record_len, sums_len, fit_len);
            record_len += block.moments.record_len();
            sums_len += block.moments.sums_len();
            fit_len += block.moments.fit_len();
        }
        let sides = blocks.iter().map(|block| block.side + 1).fold(1, usize::max);
        let (sums_len, fit_len) = (sums_len + LANES, fit_len + 2);
        Arc::new(Self { blocks, sides, record_len, sums_len, fit_len, n0, gamma_ratios })
    }

    pub fn with_blocks(&self, blocks: impl Iterator<Item = Block>) -> Arc<Self> {
        Self::new(blocks.collect(), self.n0, self.gamma_ratios.clone())
    }
}
