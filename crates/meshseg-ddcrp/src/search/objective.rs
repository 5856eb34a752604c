//! What the search minimises: the total of its parts' costs.

use meshseg_mesh::FaceGraph;

use crate::Evidence;

/// About what one more part costs in log-likelihood, for each pose, under the default prior.
pub(crate) const PART_PRICE: f64 = 100.0;

/// A part's cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Objective {
    /// Its negative log marginal likelihood. The number of parts is free.
    Likelihood,
    /// The total distance of its faces from its least-squares motion, times its radius to the power
    /// `caution`. The number of parts is held.
    Distance { caution: f64 },
}

impl Objective {
    /// The objective for a number of parts, if that is given.
    pub fn new(count: Option<usize>, evidence: &Evidence) -> Self {
        // A few poses miss joints, and a long part is the likelier to hide one. Many poses, or
        // many parts, leave fewer hidden.
        let fade = |few: f64, number: f64| (few / number).min(1.0);
        count.map_or(Self::Likelihood, |count| Self::Distance {
            caution: 0.5 * fade(8.0, evidence.pose_count()) * fade(10.0, count as f64),
        })
    }

    pub fn holds_count(self) -> bool {
        self != Self::Likelihood
    }
}

/// Some sites of an [`Evidence`], numbered from 0 as in `graph`, and their objective.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    pub evidence: &'a Evidence,
    pub sites: &'a [u32],
    pub graph: &'a FaceGraph,
    pub objective: Objective,
}

impl Region<'_> {
    #[inline]
    pub fn weight(&self, site: u32) -> f64 {
        self.evidence.weight(self.sites[site as usize] as usize)
    }

    #[inline]
    pub fn strength(&self, site: u32) -> f64 {
        self.evidence.strength(self.sites[site as usize] as usize)
    }

    /// A site's cost in a part with this fit.
    #[inline]
    pub fn site_cost(&self, fit: &[f64], site: u32) -> f64 {
        let site = self.sites[site as usize] as usize;
        match self.objective {
            Objective::Likelihood => self.evidence.misfit(fit, site),
            Objective::Distance { .. } => self.evidence.distance(fit, site),
        }
    }

    /// A part's cost, as far as its sums tell.
    pub fn estimate(&self, sums: &[f64]) -> f64 {
        match self.objective {
            Objective::Likelihood => -self.evidence.score(sums),
            Objective::Distance { .. } => self.evidence.distance_bound(sums) * self.surcharge(sums),
        }
    }

    /// What a part's distances are multiplied by.
    pub fn surcharge(&self, sums: &[f64]) -> f64 {
        match self.objective {
            Objective::Distance { caution } if caution > 0.0 => {
                Evidence::radius(sums).powf(caution)
            }
            _ => 1.0,
        }
    }

    /// Whether a part fits so well that splitting it cannot pay.
    pub fn is_content(&self, sums: &[f64]) -> bool {
        self.objective == Objective::Likelihood
            && self.evidence.noise_is_known()
            && self.evidence.squares(sums) < 1.2 * PART_PRICE * self.evidence.pose_count()
    }
}
