use std::path::PathBuf;

use clap::Args;
use meshseg::Evaluation;
use meshseg::ddcrp::PredictionError;
use meshseg::io::frame_label;

use crate::input::InputArgs;
use crate::labels::LabelsPerArg;
use crate::show::{Output, counted};
use crate::surface::SurfaceArgs;

/// Longer tables show only their worst rows.
const MOST_ROWS: usize = 30;

#[derive(Args)]
#[command(after_help = "Examples:
  meshseg evaluate poses/ --labels out/labels.seg
  meshseg evaluate poses/ --frames 3::3 --labels other_tool.txt --json")]
pub struct Evaluate {
    /// The labels to score, from any tool: one whole number for each face or for each vertex
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    #[command(flatten)]
    per: LabelsPerArg,
    #[command(flatten)]
    surface: SurfaceArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Evaluate {
    pub fn run(&self, output: &Output) -> anyhow::Result<u8> {
        let labels = meshseg::io::read_labels(&self.labels)?;
        let (input, _) = self.input.load(&[])?;
        output.warnings(&input.warnings);
        let found =
            meshseg::evaluate_per(&input, &labels, self.per.labels_per, &self.surface.options())
                .map_err(|fault| self.input.blame(fault, Some(&self.labels)))?;
        output.result(&found, || describe(&found))?;
        Ok(0)
    }
}

fn table(noun: &str, mut rows: Vec<(PredictionError, String)>) -> String {
    let all = rows.len();
    let mut heading = noun.to_string();
    if all > MOST_ROWS {
        rows.sort_by(|a, b| b.0.mean_error.total_cmp(&a.0.mean_error));
        rows.truncate(MOST_ROWS);
        heading += &format!(" (the worst {MOST_ROWS} of {all}; --json has all)");
    }
    let lines = rows
        .iter()
        .map(|(error, name)| format!("{:8.4} {:8.4}  {name}\n", error.mean_error, error.rms_error));
    format!("\n  mean %    rms %  {heading}\n{}", lines.collect::<String>())
}

fn describe(found: &Evaluation) -> String {
    let poses = found.per_pose.iter().map(|pose| (pose.error, frame_label(&pose.name, pose.frame)));
    let parts = found
        .per_part
        .iter()
        .map(|part| (part.error, format!("{} ({})", part.part, counted(part.size, "face"))));
    format!(
        "Mean error {:.4}% of the diagonal, RMS {:.4}%, over {}\n{} in {}\n{}{}",
        found.error.mean_error,
        found.error.rms_error,
        counted(found.poses, "pose"),
        counted(found.parts, "part"),
        counted(found.pieces, "connected piece"),
        table("pose", poses.collect()),
        table("part", parts.collect()),
    )
}
