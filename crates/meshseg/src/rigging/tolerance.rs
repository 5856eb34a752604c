//! An error to stay under.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A distance, written as `0.5` or as `0.1%`. In JSON it is a number or such a text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub enum Tolerance {
    /// In the input's units.
    Length(f64),
    /// Of the reference's diagonal.
    Percent(f64),
}

impl Tolerance {
    /// As a percentage of a diagonal.
    pub fn percent_of(self, diagonal: f64) -> f64 {
        match self {
            Self::Length(length) => 100.0 * length / diagonal,
            Self::Percent(percent) => percent,
        }
    }

    pub(super) fn is_sound(self) -> bool {
        let (Self::Length(amount) | Self::Percent(amount)) = self;
        amount > 0.0 && amount.is_finite()
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = match text.trim().strip_suffix('%') {
            Some(number) => number.trim().parse().map(Self::Percent),
            None => text.trim().parse().map(Self::Length),
        };
        parsed.map_err(|_| {
            format!(
                "`{text}` is no error target; give a number in the input's units, such as 0.001, \
                 or a share of its size, such as 0.1%"
            )
        })
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Length(length) => write!(out, "{length}"),
            Self::Percent(percent) => write!(out, "{percent}%"),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Written {
    Number(f64),
    Text(String),
}

impl From<Tolerance> for Written {
    fn from(tolerance: Tolerance) -> Self {
        match tolerance {
            Tolerance::Length(length) => Self::Number(length),
            Tolerance::Percent(_) => Self::Text(tolerance.to_string()),
        }
    }
}

impl TryFrom<Written> for Tolerance {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::Number(length) => Ok(Self::Length(length)),
            Written::Text(text) => text.parse(),
        }
    }
}
