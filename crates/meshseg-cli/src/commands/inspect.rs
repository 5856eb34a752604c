use clap::Args;
use indicatif::HumanCount;
use meshseg::Inspection;
use meshseg::io::frame_label;

use crate::input::InputArgs;
use crate::show::{Output, abridged, counted, fields};

#[derive(Args)]
#[command(after_help = "Examples:
  meshseg inspect poses/
  meshseg inspect scene.abc --json")]
pub struct Inspect {
    #[command(flatten)]
    input: InputArgs,
}

impl Inspect {
    pub fn run(&self, output: &Output) -> anyhow::Result<u8> {
        // What is only suspected becomes a warning.
        let mut input = self.input.clone();
        input.trust_input = true;
        let found = meshseg::inspect(&input.load(&[])?.0);
        output.result(&found, || describe(&found))?;
        Ok(0)
    }
}

fn describe(found: &Inspection) -> String {
    let corner = |[x, y, z]: [f64; 3]| format!("({}, {}, {})", x as f32, y as f32, z as f32);
    let label = |frame: usize| frame_label(&found.frame_names[frame], found.frame_numbers[frame]);
    let frames = Vec::from_iter((0..found.frames).map(label));
    let references = Vec::from_iter(found.references.iter().copied().map(label));
    let mut rows = vec![
        ("frames", abridged(&frames, 6)),
        ("reference", abridged(&references, 6)),
        ("vertices", HumanCount(found.vertices as u64).to_string()),
        (
            "polygons",
            format!(
                "{} ({})",
                HumanCount(found.polygons as u64),
                counted(found.triangles, "triangle")
            ),
        ),
        ("shells", HumanCount(found.shells as u64).to_string()),
        ("box", format!("{} to {}", corner(found.bbox[0]), corner(found.bbox[1]))),
        ("objects", abridged(&found.objects, 40)),
        ("clips", abridged(&found.clips, 40)),
    ];
    rows.extend(found.warnings.iter().map(|warning| ("warning", warning.clone())));
    format!(
        "{} of {}\n{}",
        counted(found.frames, "frame"),
        counted(found.subjects, "subject"),
        fields(&rows)
    )
}
