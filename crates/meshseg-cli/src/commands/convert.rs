use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::input::InputArgs;
use crate::interrupt;
use crate::show::{Output, counted};

#[derive(Args)]
#[command(after_help = "Examples:
  meshseg convert 'scans/*.ply' -o poses.npz
  meshseg convert Fox.glb --clip Run --fps 60 -o run.npz")]
pub struct Convert {
    /// The file to write
    #[arg(short, long, value_name = "FILE.npz", value_parser = super::file_ending_in(&["npz"]))]
    output: PathBuf,
    #[command(flatten)]
    input: InputArgs,
}

impl Convert {
    pub fn run(&self, output: &Output) -> anyhow::Result<u8> {
        let (input, _) = self.input.load(&[])?;
        output.warnings(&input.warnings);
        interrupt::defer();
        meshseg::convert(&input, &self.output)?;
        let (file, poses) = (self.output.to_string_lossy(), &input.poses);
        let (frames, faces) = (poses.frames().len(), poses.face_count());
        let value = json!({
            "output": file, "frames": frames, "vertices": poses.vertex_count(), "polygons": faces,
            "subjects": poses.subjects().len(), "warnings": input.warnings,
        });
        output.result(&value, || {
            format!("Wrote {} of {} to {file}", counted(frames, "frame"), counted(faces, "face"))
        })?;
        Ok(0)
    }
}
