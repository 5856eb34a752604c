//! The arguments that say how faces count and hang together.

use clap::Args;
use meshseg::{SurfaceOptions, Weight};

use crate::commands::choice;

#[derive(Debug, Clone, Args)]
pub struct SurfaceArgs {
    /// Count all faces alike, or by area so that finely meshed regions do not dominate
    #[arg(long, default_value = "uniform", value_parser = choice::<Weight>(&["uniform", "area"]))]
    weight: Weight,
    /// Never put separate shells, such as eyes and a head, into one part
    #[arg(long)]
    keep_shells: bool,
}

impl SurfaceArgs {
    pub fn options(&self) -> SurfaceOptions {
        SurfaceOptions { weight: self.weight, keep_shells: self.keep_shells }
    }
}
