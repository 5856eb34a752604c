//! What kind of rig to make.

use meshseg_mesh::{LabelsPer, Symmetry};
use meshseg_rig::{
    BoneCount, ErrorTarget, MOST_BONES, MOST_INFLUENCES, RigError, RigSettings, Skeleton,
};
use serde::{Deserialize, Serialize};

use super::{Keep, Tolerance};
use crate::options::check_conflicts;
use crate::{Error, Options, SurfaceOptions, Weight};

/// How [`rig`](crate::rig) works. Start from `RigOptions::default()`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RigOptions {
    /// Exactly this many bones; with an error target, at most so many. By default there are as many
    /// as rigid bones need.
    pub bones: Option<usize>,
    /// Use the fewest bones whose root-mean-square error is within this.
    pub rms_error: Option<Tolerance>,
    /// Use the fewest bones that keep every vertex within this, in every frame.
    pub max_error: Option<Tolerance>,
    /// The most bones that weigh on a vertex, from 1 to 8.
    pub influences: usize,
    /// Only bones with no parent translate; every other turns about its pivot.
    pub rotation_only: bool,
    /// The rig will only replay these frames: no skeleton, and any bone may weigh on any vertex.
    pub bake: bool,
    /// Bones may also scale along their own axes. It implies `bake`.
    pub stretch: bool,
    /// The joints to solve on. [`with_skeleton_of`](Self::with_skeleton_of) takes them from a file.
    #[serde(skip)]
    pub skeleton: Option<Skeleton>,
    /// What of the skeleton stays exactly as given. By default both are improved.
    pub keep: Option<Keep>,
    /// Patterns with `*` and `?`, for the joints that keep their motion.
    pub lock: Vec<String>,
    /// For each vertex, how far it keeps its weights, from 0 to 1.
    #[serde(skip)]
    pub lock_vertices: Option<Vec<f64>>,
    /// Adds this many free bones to the skeleton; with an error target, at most so many.
    pub helpers: Option<usize>,
    /// The parts to start the bones from, one label for each face or vertex.
    #[serde(skip)]
    pub labels: Option<Vec<i64>>,
    /// As in [`Options`].
    pub labels_per: Option<LabelsPer>,
    /// The subject to rig, which must be given if there are several. All help to find the parts.
    pub pick_subject: Option<usize>,
    /// As in [`Options`]: more gives fewer bones. Unless it is 1, each part is one bone.
    pub noise: f64,
    /// Makes joints, weights and names mirror images across this plane.
    pub symmetry: Option<Symmetry>,
    /// As in [`Options`], for finding the parts.
    #[serde(flatten)]
    pub surface: SurfaceOptions,
    /// The same seed gives the same result.
    pub seed: u64,
}

impl Default for RigOptions {
    fn default() -> Self {
        let Options { noise, symmetry, surface, seed, .. } = Options::default();
        let RigSettings { influences, rotation_only, bake, stretch, .. } = RigSettings::DEFAULT;
        Self {
            bones: None,
            rms_error: None,
            max_error: None,
            influences,
            rotation_only,
            bake,
            stretch,
            skeleton: None,
            keep: None,
            lock: Vec::new(),
            lock_vertices: None,
            helpers: None,
            labels: None,
            labels_per: None,
            pick_subject: None,
            noise,
            symmetry,
            surface,
            seed,
        }
    }
}

impl RigOptions {
    pub(super) fn for_parts(&self, parts: Option<usize>) -> Options {
        let &Self { labels_per, noise, symmetry, surface, seed, .. } = self;
        let labels = self.labels.clone();
        // Samples would only add a confidence, which a rig has no use for.
        let sweeps = labels.is_none().then_some(0);
        let defaults = Options::default();
        Options { parts, noise, symmetry, surface, seed, sweeps, labels, labels_per, ..defaults }
    }

    /// The errors to stay under, for a reference of this size.
    pub(super) fn target(&self, diagonal: f64) -> Option<ErrorTarget> {
        let [rms, max] =
            [self.rms_error, self.max_error].map(|limit| Some(limit?.percent_of(diagonal)));
        rms.or(max).map(|_| ErrorTarget { rms, max })
    }

    pub(super) fn settings(&self, subject: usize, diagonal: f64) -> RigSettings<'static> {
        let &Self { influences, rotation_only, bake, stretch, .. } = self;
        let keep_parts = self.labels.is_some();
        let joints = self.skeleton.as_ref().map(Skeleton::joints);
        let with_helpers =
            joints.zip(self.helpers).map(|(joints, helpers)| joints.saturating_add(helpers));
        let count = match self.target(diagonal) {
            Some(target) => BoneCount::Fewest {
                target,
                most: self.bones.or(with_helpers).unwrap_or(MOST_BONES),
            },
            None if joints.is_some() => with_helpers.map_or(BoneCount::AsParts, BoneCount::Exactly),
            None if keep_parts || self.noise != 1.0 => BoneCount::AsParts,
            None => self.bones.map_or(BoneCount::AsNeeded, BoneCount::Exactly),
        };
        let mirror = None;
        RigSettings { subject, count, influences, rotation_only, bake, stretch, keep_parts, mirror }
    }

    /// Checks that the options make sense together, without looking at any data.
    pub fn validate(&self) -> Result<(), Error> {
        if let Some(bones) = self.bones.filter(|bones| !(1..=MOST_BONES).contains(bones)) {
            return Err(Error::Usage(RigError::BadCount(bones).to_string()));
        }
        if !(1..=MOST_INFLUENCES).contains(&self.influences) {
            return Err(Error::Usage(RigError::BadInfluences(self.influences).to_string()));
        }
        let mut limits = [self.rms_error, self.max_error].into_iter().flatten();
        if let Some(limit) = limits.find(|limit| !limit.is_sound()) {
            return Err(Error::Usage(format!("an error target must be above 0, not {limit}")));
        }
        let (bones, labels) = (("bones", self.bones.is_some()), ("labels", self.labels.is_some()));
        let noise = ("noise", self.noise != 1.0);
        let rms = ("rms_error", self.rms_error.is_some());
        let max = ("max_error", self.max_error.is_some());
        let rotation_only = ("rotation_only", self.rotation_only);
        let (skeleton, keeps) =
            (("skeleton", self.skeleton.is_some()), |what| self.keep == Some(what));
        let (helpers, vertices) =
            (("helpers", self.helpers.is_some()), ("lock_vertices", self.lock_vertices.is_some()));
        let (keep, lock) = (("keep", self.keep.is_some()), ("lock", !self.lock.is_empty()));
        if let Some((name, _)) =
            [keep, lock, vertices, helpers].into_iter().find(|own| own.1 && !skeleton.1)
        {
            return Err(Error::Usage(format!(
                "{name} needs a skeleton; give one, or leave it out"
            )));
        }
        check_conflicts(&[
            (skeleton, bones),
            (skeleton, labels),
            (skeleton, noise),
            (skeleton, ("bake", self.bake)),
            (skeleton, ("stretch", self.stretch)),
            (skeleton, ("symmetry", self.symmetry.is_some())),
            (("keep weights", keeps(Keep::Weights)), helpers),
            (("keep weights", keeps(Keep::Weights)), vertices),
            (bones, labels),
            (bones, noise),
            (labels, noise),
            (labels, ("weight", self.surface.weight != Weight::Uniform)),
            (labels, rms),
            (labels, max),
            (noise, rms),
            (noise, max),
            (rotation_only, ("bake", self.bake)),
            (rotation_only, ("stretch", self.stretch)),
        ])?;
        self.for_parts(self.bones).validate()
    }
}
