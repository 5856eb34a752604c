use std::path::PathBuf;

use clap::Args;
use meshseg::{
    ExportOptions, Input, Keep, Misses, RigOptions, SaveOptions, SavedRig, Symmetry, Tolerance,
    UpAxis,
};

use super::{choice, file_ending_in};
use crate::input::InputArgs;
use crate::interrupt;
use crate::labels::LabelsPerArg;
use crate::progress::Bar;
use crate::show::{Output, abridged, counted, fields, timing};
use crate::surface::SurfaceArgs;

/// The exit status of a rig that was written, but misses its error target.
const TARGET_MISSED: u8 = 3;

#[derive(Args)]
#[command(after_help = "Examples:
  meshseg rig cache.abc -o figure.glb
  meshseg rig cache.pc2 --reference rest.obj --bones 24 --rotation-only -o figure.glb
  meshseg rig cloth.abc --bake --max-error 0.001 -o cloth.glb
  meshseg rig cloth.abc --onto textured.fbx -o cloth.fbx
  meshseg rig muscles.abc --skeleton hero.fbx --keep motion --helpers 8 -o hero_new.fbx
  meshseg rig scans/ --up z --scale 0.01 -o figure.glb")]
pub struct Rig {
    /// The .glb or .fbx to write; FILE.rig.npz and FILE.rig.html go beside it
    #[arg(short, long, value_name = "FILE", value_parser = file_ending_in(&["glb", "fbx"]))]
    output: PathBuf,
    /// Exactly K bones; with an error target, at most K [default: as many as the motion needs]
    #[arg(long, value_name = "K", conflicts_with_all = ["labels", "noise"])]
    bones: Option<usize>,
    /// Use the fewest bones whose RMS error is within X: a length, or a share of the size, as 0.1%
    #[arg(long, value_name = "X", conflicts_with_all = ["labels", "noise"])]
    rms_error: Option<Tolerance>,
    /// Use the fewest bones that keep every vertex within X, in every frame
    #[arg(long, value_name = "X", conflicts_with_all = ["labels", "noise"])]
    max_error: Option<Tolerance>,
    /// At most N weights for each vertex, from 1 to 8
    #[arg(long, value_name = "N", default_value_t = RigOptions::default().influences)]
    influences: usize,
    /// Let only bones with no parent translate; every other turns about its joint
    #[arg(long, conflicts_with_all = ["bake", "stretch"])]
    rotation_only: bool,
    /// Only replay these frames, more closely: no skeleton, and any bone on any vertex
    #[arg(long)]
    bake: bool,
    /// Let bones also scale along their own axes; implies --bake
    #[arg(long)]
    stretch: bool,
    /// With several subjects, the one to rig, counted from 0
    #[arg(long, value_name = "N")]
    pick_subject: Option<usize>,
    /// Write the rig onto this static asset of the same shape, with its materials and vertices
    #[arg(long, value_name = "FILE")]
    onto: Option<PathBuf>,
    /// A further folder that textures may be taken from
    #[arg(long, value_name = "DIR")]
    textures: Option<PathBuf>,
    /// The input's unit in metres: 0.01 for centimetres [default: as the file states, or 1]
    #[arg(long, value_name = "X")]
    scale: Option<f64>,
    /// The axis that points up in the input [default: as the file states, or y]
    #[arg(long, value_name = "AXIS", value_parser = choice::<UpAxis>(&["x", "y", "z"]))]
    up: Option<UpAxis>,
    /// Do not write the report page
    #[arg(long)]
    no_report: bool,
    /// Solve on the joints of this glTF or FBX, with its skin and motion as the start
    #[arg(long, value_name = "FILE", help_heading = "Skeleton")]
    #[arg(conflicts_with_all = ["bones", "labels", "noise", "bake", "stretch", "symmetry", "seed"])]
    skeleton: Option<PathBuf>,
    /// The input's first frame is this frame of the skeleton's animation [default: 0]
    #[arg(
        long,
        value_name = "N",
        requires = "skeleton",
        allow_hyphen_values = true,
        help_heading = "Skeleton"
    )]
    offset: Option<i32>,
    /// This stays exactly as given, and the other is solved [default: improve both]
    #[arg(long, value_name = "WHAT", requires = "skeleton", value_parser = choice::<Keep>(&["motion", "weights"]), help_heading = "Skeleton")]
    keep: Option<Keep>,
    /// The joints whose names match keep their motion; repeat it for more
    #[arg(long, value_name = "PATTERN", requires = "skeleton", help_heading = "Skeleton")]
    lock: Vec<String>,
    /// How far each vertex keeps its weights: numbers from 0 to 1, or a mesh with grey vertex colours
    #[arg(long, value_name = "FILE", requires = "skeleton", help_heading = "Skeleton")]
    lock_vertices: Option<PathBuf>,
    /// Add N free bones where they help most; with an error target, at most N
    #[arg(long, value_name = "N", requires = "skeleton", help_heading = "Skeleton")]
    helpers: Option<usize>,
    /// Start the bones from these parts, one label for each face or vertex
    #[arg(long, value_name = "FILE", conflicts_with_all = ["noise", "seed"], help_heading = "Parts")]
    labels: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Parts")]
    per: LabelsPerArg,
    /// As for segment: larger gives fewer bones
    #[arg(long, value_name = "X", default_value_t = RigOptions::default().noise, help_heading = "Parts")]
    noise: f64,
    /// Mirror the joints, weights and names across this axis
    #[arg(long, value_name = "AXIS", value_parser = choice::<Symmetry>(&["x", "y", "z", "auto"]), help_heading = "Parts")]
    symmetry: Option<Symmetry>,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = RigOptions::default().seed, help_heading = "Parts")]
    seed: u64,
    #[command(flatten, next_help_heading = "Parts")]
    surface: SurfaceArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Rig {
    pub fn run(&self, output: &Output) -> anyhow::Result<u8> {
        let &Self {
            bones,
            rms_error,
            max_error,
            influences,
            bake,
            stretch,
            rotation_only,
            pick_subject,
            scale,
            up,
            no_report,
            noise,
            symmetry,
            seed,
            ..
        } = self;
        let labels = self.labels.as_deref().map(meshseg::io::read_labels).transpose()?;
        let options = RigOptions {
            bones,
            rms_error,
            max_error,
            influences,
            bake,
            stretch,
            rotation_only,
            labels,
            labels_per: self.per.labels_per,
            pick_subject,
            noise,
            symmetry,
            surface: self.surface.options(),
            seed,
            ..RigOptions::default()
        };
        options.validate()?;
        let (onto, skeleton, offset) =
            (self.onto.clone(), self.skeleton.clone(), self.offset.unwrap_or(0).into());
        let assets = Input { onto, skeleton, offset, ..Input::default() };
        let (input, read_seconds) =
            self.input.load_with(&[&self.labels, &self.lock_vertices], assets)?;
        output.warnings(&input.warnings);
        let lock_vertices =
            self.lock_vertices.as_deref().map(|file| input.read_locks(file)).transpose()?;
        let (keep, lock, helpers) = (self.keep, self.lock.clone(), self.helpers);
        let options = RigOptions { keep, lock, lock_vertices, helpers, ..options }
            .with_skeleton_of(&input)?;
        let export = ExportOptions { scale, up, textures: self.textures.clone() };
        export.check(&input, &self.output)?;

        let rigged = meshseg::rig(&input.poses, &options, &Bar::new("Rigging", 1, output))
            .map_err(|fault| self.input.blame(fault, self.labels.as_deref()))?;
        interrupt::defer();
        let saving = SaveOptions { read_seconds, command: output.command.clone(), no_report };
        let saved = rigged.save(&input, &self.output, &export, &saving)?;
        output.warnings(&saved.summary.warnings[input.warnings.len()..]);
        output.result(&saved.summary, || describe(&saved))?;
        Ok(if saved.summary.meets_target == Some(false) { TARGET_MISSED } else { 0 })
    }
}

fn describe(SavedRig { files, summary, .. }: &SavedRig) -> String {
    let (worst, files) =
        (&summary.worst_frame, Vec::from_iter(files.iter().map(|file| file.to_string_lossy())));
    let number = worst.frame.map(|number| format!(" (frame {number})")).unwrap_or_default();
    let mut rows = vec![
        (
            "error",
            format!(
                "{:.3}% of the model's size (RMS); no vertex is off by more than {:.2}%",
                summary.rms_error, summary.max_error
            ),
        ),
        (
            "distance",
            format!(
                "{:.3e} in the input's units (RMS); at most {:.3e}",
                summary.rms_distance, summary.max_distance
            ),
        ),
        ("normals", format!("{:.1}° off on average", summary.normal_error)),
        ("worst frame", format!("{}{number}, at {:.3}%", worst.name, worst.rms_error)),
        ("animations", abridged(&summary.clips, 16)),
        ("time", timing(&summary.seconds)),
        ("written to", files.join(", ")),
    ];
    if let Some(Misses { rms_error, max_error, normal_error }) = summary.before {
        rows.insert(
            3,
            (
                "before",
                format!("{rms_error:.3}% (RMS), at most {max_error:.2}%, and {normal_error:.1}°"),
            ),
        );
    }
    format!(
        "Rigged {} with {}\n{}",
        counted(summary.frames, "frame"),
        counted(summary.bones, "bone"),
        fields(&rows)
    )
}
