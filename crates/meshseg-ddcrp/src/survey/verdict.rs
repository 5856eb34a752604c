//! Whether a part is missed when it is left out of the blends.

use meshseg_linalg::MOST_CHOICES;

use super::blending::Blender;
use super::hearing::Hearing;
use super::{CLEAR_RATIO, FEWEST_NODES, Scales};
use crate::Evidence;

/// The share of a joint's squares that blending leaves anyway, where the skin does not blend
/// linearly.
const NONLINEAR: f64 = 3e-4;
/// The further share that it may leave unseen, as long as that is below half the noise.
const UNSEEN: f64 = 1e-3;

/// A band is a part whose neighbours' blends leave less than this share of what the nearest leaves alone.
const BAND: f64 = 0.05;

/// How a part fares, in squares at a typical node and beyond the scan's noise.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Verdict {
    /// What blending leaves with the part.
    pub with: f64,
    /// What it leaves without.
    pub without: f64,
    /// What it would leave without, even if the part were nothing but a blend.
    pub doubt: f64,
    /// What the part gains in all, in units of a part's price; nothing if it is a band.
    pub worth: f64,
}

impl Verdict {
    /// How many times worse the fit is without the part.
    pub fn ratio(&self) -> f64 {
        self.without / self.doubt
    }

    /// Whether the part's motion is clearly its own.
    pub fn is_clear(&self) -> bool {
        self.ratio() >= CLEAR_RATIO
    }
}

/// A part's probes, each with what its best blend leaves.
pub(super) struct Blended {
    /// The squares, and the place and weight of each motion used.
    blends: Vec<(f64, [(usize, f64); MOST_CHOICES])>,
    /// The residuals, as records.
    lefts: Vec<f64>,
}

impl Hearing {
    /// The squares that a part may gain merely by fitting what its surroundings cannot: a button
    /// is no part for fitting better than the cloth under it. `left` is what blending leaves in
    /// each part. An affine map can follow a handful of nodes anywhere, so those must gain more.
    pub fn misfit_around(&self, left: &[f64]) -> f64 {
        let rivals = self.motions[1..].iter().map(|&part| left[part as usize]);
        let host = rivals.clone().next().unwrap_or(0.0);
        rivals.fold(host, f64::min) / 2.0
            + host * (FEWEST_NODES as f64 / self.nodes).powi(2)
            + self.roughness / 32.0
    }

    /// `fits` are those of the motions, and `around` the [misfit around](Self::misfit_around).
    pub fn judge(
        &self,
        blender: &mut Blender,
        fits: &[&[f64]],
        around: f64,
        scales: Scales,
    ) -> (Verdict, Blended) {
        let length = blender.evidence.record_len();
        let mut blended =
            Blended { blends: Vec::new(), lefts: vec![0.0; self.probes.len() * length] };
        let (mut logs, mut gains) = ([0.0; 4], Vec::with_capacity(self.probes.len()));
        for (&(node, share), left) in self.probes.iter().zip(blended.lefts.chunks_mut(length)) {
            let products = blender.offer(node as usize, fits);
            let blend = blender.with_own(&products, self.is_attached);
            blended.blends.push((blend.squares, blender.write_residual(&blend, left)));
            let (without, doubt) = match blender.nearest_rival() {
                None => (f64::MAX.sqrt(), 0.0),
                Some((single, _)) if !self.is_attached => (single, 0.0),
                Some((single, _)) => {
                    let unseen = (UNSEEN * single).min(scales.noise / 2.0);
                    (blender.without_own(&products), NONLINEAR * single + unseen + around)
                }
            };
            let single = blender.nearest_rival().map_or(without, |(single, _)| single);
            let [with, without, single] =
                [blend.squares, without, single].map(|all| scales.beyond_noise(all));
            for (log, squares) in logs.iter_mut().zip([with, without, with + doubt, single]) {
                *log += share * squares.ln();
            }
            gains.push((without - with, share));
        }
        // One stray vertex is no reason for a part.
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        let gain: f64 = gains.iter().skip(1).map(|(gain, share)| gain * share).sum();
        let [with, without, doubt, single] = logs.map(f64::exp);
        let worth = if without < BAND * single { 0.0 } else { gain * self.stake };
        (Verdict { with, without, doubt, worth }, blended)
    }

    /// The sums of the residuals that pull on each of the motions; empty where there are none.
    /// Probes count by the inverse of their misfit, which leaves the fit to those it can explain.
    pub fn pulls(
        &self,
        evidence: &Evidence,
        mut blended: Blended,
        scales: Scales,
    ) -> Vec<Vec<f64>> {
        let mut sorted = Vec::from_iter(blended.blends.iter().map(|blend| blend.0));
        sorted.sort_by(f64::total_cmp);
        let usual = 0.3 * sorted[3 * sorted.len() / 4] + scales.noise + scales.least;
        let mut pulls = vec![Vec::new(); self.motions.len()];
        let lefts = blended.lefts.chunks_mut(evidence.record_len());
        for ((&(node, share), (squares, used)), left) in
            self.probes.iter().zip(blended.blends).zip(lefts)
        {
            for (place, weight) in used.into_iter().filter(|&(_, weight)| weight > 0.0) {
                pulls[place].resize(evidence.sums_len(), 0.0);
                let times = weight * share / (squares + usual);
                evidence.accumulate_residual(&mut pulls[place], node as usize, left, times);
            }
        }
        pulls
    }
}
