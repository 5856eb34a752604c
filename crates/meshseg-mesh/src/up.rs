use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// The axis that points up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the axes")]
pub enum UpAxis {
    X,
    /// As in glTF, so nothing turns.
    #[default]
    Y,
    Z,
}

impl UpAxis {
    /// The usual turn that makes Y point up.
    pub fn upright(self) -> DMat3 {
        match self {
            Self::X => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }
}
