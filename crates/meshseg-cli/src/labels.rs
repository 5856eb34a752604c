//! The argument that goes with `--labels` on every command.

use clap::Args;
use meshseg::LabelsPer;

use crate::commands::choice;

#[derive(Debug, Clone, Args)]
pub struct LabelsPerArg {
    /// What the labels are for; needed only if the mesh has as many faces as vertices
    #[arg(long, value_name = "WHAT", requires = "labels", value_parser = choice::<LabelsPer>(&["face", "vertex"]))]
    pub labels_per: Option<LabelsPer>,
}
