use meshseg_mesh::Mirror;

/// The most bones in a rig.
pub const MOST_BONES: usize = 16_384;

/// Errors to stay under, as percentages of the reference's diagonal.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ErrorTarget {
    /// Over all vertices and poses.
    pub rms: Option<f64>,
    /// At any vertex in any pose.
    pub max: Option<f64>,
}

impl ErrorTarget {
    /// The larger of the two errors, each over its target. At 1 or less, the target is met.
    pub fn excess(&self, rms: f64, max: f64) -> f64 {
        let over = |error: f64, target: Option<f64>| target.map_or(0.0, |target| error / target);
        over(rms, self.rms).max(over(max, self.max))
    }
}

/// How many bones a rig gets.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum BoneCount {
    /// One for each part.
    #[default]
    AsParts,
    /// So many.
    Exactly(usize),
    /// One for each part, and as many more as rigid bones need to follow the motion.
    AsNeeded,
    /// The fewest that meet a target.
    Fewest {
        /// What to meet.
        target: ErrorTarget,
        /// The most bones that may be used.
        most: usize,
    },
}

impl BoneCount {
    pub(crate) fn most(&self) -> usize {
        match *self {
            Self::Exactly(most) | Self::Fewest { most, .. } => most,
            Self::AsParts | Self::AsNeeded => MOST_BONES,
        }
    }

    pub(crate) fn max_error(&self) -> Option<f64> {
        match self {
            Self::Fewest { target, .. } => target.max,
            _ => None,
        }
    }

    /// About the RMS error, in percent, that would meet the target; infinity if there is none.
    pub(crate) fn aim(&self) -> f64 {
        match self {
            Self::Fewest { target, .. } => 1.0 / target.excess(1.0, 5.0),
            _ => f64::INFINITY,
        }
    }
}

/// What kind of rig to fit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RigSettings<'a> {
    /// The subject to rig.
    pub subject: usize,
    /// How many bones.
    pub count: BoneCount,
    /// The most bones that weigh on a vertex, from 1 to [`MOST_INFLUENCES`](crate::MOST_INFLUENCES).
    pub influences: usize,
    /// Only bones with no parent translate; every other turns about its pivot.
    pub rotation_only: bool,
    /// The rig will only replay these poses: no skeleton, and any bone may weigh on any vertex.
    pub bake: bool,
    /// Bones may also scale along their own axes. It implies `bake`.
    pub stretch: bool,
    /// Every bone stays on its part, even one that would be of more use elsewhere.
    pub keep_parts: bool,
    /// Makes joints, weights and names mirror images. The parts must be so already.
    pub mirror: Option<&'a Mirror>,
}

impl RigSettings<'_> {
    /// The same as `default()`, for constants.
    pub const DEFAULT: Self = Self {
        subject: 0,
        count: BoneCount::AsParts,
        influences: 4,
        rotation_only: false,
        bake: false,
        stretch: false,
        keep_parts: false,
        mirror: None,
    };

    pub(crate) fn is_baked(&self) -> bool {
        self.bake || self.stretch
    }
}

impl Default for RigSettings<'_> {
    fn default() -> Self {
        Self::DEFAULT
    }
}
