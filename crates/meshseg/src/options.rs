use std::path::Path;

use meshseg_ddcrp::{Method, PriorParameters, Settings};
use meshseg_mesh::{LabelsPer, PoseSet, Surface, Symmetry};
use serde::{Deserialize, Serialize};

use crate::Error;

/// How much each face counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    /// All alike.
    #[default]
    Uniform,
    /// By its area in the reference.
    Area,
}

/// How faces count and hang together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SurfaceOptions {
    /// How much each face counts.
    pub weight: Weight,
    /// Never put separate shells into one part.
    pub keep_shells: bool,
}

impl SurfaceOptions {
    pub(crate) fn surface(&self, poses: &PoseSet) -> Surface {
        let surface =
            if self.keep_shells { Surface::with_shells_apart(poses) } else { Surface::new(poses) };
        match self.weight {
            Weight::Uniform => surface,
            Weight::Area => surface.with_area_weights(poses),
        }
    }
}

/// How [`segment`](crate::segment) works. Start from `Options::default()`, which needs no tuning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Exactly this many parts, in place of an inferred number.
    pub parts: Option<usize>,
    /// Scales the default prior's noise. More gives fewer parts.
    pub noise: f64,
    /// A prior to use in place of the default one.
    pub prior: Option<PriorParameters>,
    /// Parts to keep as they are, one label for each face or vertex. Only their motion is found.
    #[serde(skip)]
    pub labels: Option<Vec<i64>>,
    /// What the labels are for; needed only if their count fits both the faces and the vertices.
    pub labels_per: Option<LabelsPer>,
    /// Makes the parts mirror images of each other across this plane of the reference.
    pub symmetry: Option<Symmetry>,
    /// Rounds of smoothing of ragged borders, for presentation.
    pub smooth: usize,
    /// How faces count and hang together.
    #[serde(flatten)]
    pub surface: SurfaceOptions,
    /// How the parts are found.
    pub sampler: Method,
    /// Sweeps of the sampler in each chain; by default, enough for the method and the samples.
    pub sweeps: Option<usize>,
    /// How many posterior segmentations to keep.
    pub samples: usize,
    /// The number of independent runs.
    pub chains: usize,
    /// The same seed gives the same result.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        let Settings { method, parts, sweeps, samples, chains, seed, .. } = Settings::default();
        Self {
            parts,
            noise: 1.0,
            prior: None,
            labels: None,
            labels_per: None,
            symmetry: None,
            smooth: 0,
            surface: SurfaceOptions::default(),
            sampler: method,
            sweeps,
            samples,
            chains,
            seed,
        }
    }
}

impl Options {
    pub(crate) fn settings(&self) -> Settings {
        let &Self { parts, sampler, sweeps, samples, chains, seed, .. } = self;
        Settings { method: sampler, parts, sweeps, samples, chains, seed, ..Settings::default() }
    }

    /// Checks that the options make sense together, without looking at any data.
    pub fn validate(&self) -> Result<(), Error> {
        let parts = ("parts", self.parts.is_some());
        let noise = ("noise", self.noise != 1.0);
        let prior = ("prior", self.prior.is_some());
        let labels = ("labels", self.labels.is_some());
        let gibbs = ("sampler gibbs", self.sampler == Method::Gibbs);
        let conflicts = [
            (parts, noise),
            (parts, prior),
            (parts, gibbs),
            (noise, prior),
            (labels, parts),
            (labels, gibbs),
            (labels, ("chains", self.chains != Self::default().chains)),
            (labels, ("symmetry", self.symmetry.is_some())),
            (labels, ("sweeps", self.sweeps.is_some())),
            (labels, ("seed", self.seed != Self::default().seed)),
            (labels, ("samples", self.samples > 0)),
        ];
        check_conflicts(&conflicts)?;
        if self.labels_per.is_some() && self.labels.is_none() {
            return Err(Error::Usage(
                "`labels_per` needs `labels`; give them, or leave it out".into(),
            ));
        }
        let in_range = meshseg_ddcrp::check_noise(self.noise).and(self.settings().validate());
        in_range.map_err(|fault| Error::Usage(fault.to_string()))
    }
}

/// An option's name, and whether it was set.
type Choice = (&'static str, bool);

/// Refuses the first pair of options that are both set.
pub(crate) fn check_conflicts(pairs: &[(Choice, Choice)]) -> Result<(), Error> {
    match pairs.iter().find(|((_, a), (_, b))| *a && *b) {
        Some(((a, _), (b, _))) => {
            Err(Error::Usage(format!("`{a}` cannot be used with `{b}`; leave one out")))
        }
        None => Ok(()),
    }
}

/// Reads a prior from a JSON object with `n0`, `S0` and `K`, and optionally `M` and `alpha`.
pub fn read_prior(path: &Path) -> Result<PriorParameters, Error> {
    let invalid = |cause: String| Error::Prior { path: path.into(), cause };
    let parameters: PriorParameters =
        serde_json::from_str(&meshseg_io::read_text(path)?).map_err(|fault| {
            invalid(format!(
                "{fault}; a prior is a JSON object with n0, S0 (3×3), M (3×4), K (4×4) and alpha"
            ))
        })?;
    parameters.validate().map_err(|fault| invalid(fault.to_string()))?;
    Ok(parameters)
}
