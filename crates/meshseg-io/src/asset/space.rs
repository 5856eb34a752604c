//! Units and axes.

use glam::DMat3;
use meshseg_mesh::UpAxis;
use serde::{Deserialize, Serialize};

/// What a file states about its coordinates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Space {
    /// The length of one unit.
    pub metres: Option<f64>,
    /// The map to glTF's axes: Y up, and the front towards Z. It mirrors left-handed axes.
    pub upright: Option<DMat3>,
}

impl Space {
    /// glTF's.
    pub const METRES_Y_UP: Self = Self { metres: Some(1.0), upright: Some(DMat3::IDENTITY) };

    /// The axis that is vertical.
    pub fn up(&self) -> Option<UpAxis> {
        Some([UpAxis::X, UpAxis::Y, UpAxis::Z][self.upright?.row(1).abs().max_position()])
    }

    /// The map from these axes to another's, if both are stated.
    pub fn turn_to(&self, other: &Self) -> Option<DMat3> {
        Some(other.upright?.transpose() * self.upright?)
    }

    /// This, with what it does not state taken from another.
    pub fn or(self, other: Self) -> Self {
        Self { metres: self.metres.or(other.metres), upright: self.upright.or(other.upright) }
    }
}
