//! The arguments that say what to read.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, value_parser};
use meshseg::io::{FrameRange, Selection};
use meshseg::mesh::MeshError;
use meshseg::{Error, Input, Loaded};

use crate::show::abridged;

/// Each `--subject` with its own inputs. The derive macro would run them together.
#[derive(Debug, Clone)]
struct Subjects(Vec<Vec<PathBuf>>);

impl FromArgMatches for Subjects {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let groups = matches.get_occurrences::<PathBuf>("subject").into_iter().flatten();
        Ok(Self(groups.map(|paths| paths.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|subjects| *self = subjects)
    }
}

impl Args for Subjects {
    fn augment_args(command: clap::Command) -> clap::Command {
        let subject = Arg::new("subject").long("subject").value_name("INPUT").num_args(1..);
        let help = "One subject's frames, with its reference first; repeat it for each subject";
        command
            .arg(subject.action(ArgAction::Append).value_parser(value_parser!(PathBuf)).help(help))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (1e-6..=1e6).contains(rate))
        .ok_or("give a number between 1e-6 and 1e6")
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Mesh files in order, a folder of them, a pattern, or one file with all frames. The first
    /// frame is the reference
    #[arg(value_name = "INPUT", required_unless_present = "subject")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    subjects: Subjects,
    /// Put FILE in front as the reference; it also gives the faces for inputs that have none
    #[arg(long, value_name = "FILE", conflicts_with = "reference_frame")]
    reference: Option<PathBuf>,
    /// Make frame N of the input, counted from 0 and before --frames, the reference
    #[arg(long, value_name = "N")]
    reference_frame: Option<usize>,
    /// Keep only these frames, as in a Python slice, and the reference
    #[arg(long, value_name = "START:END:STEP", allow_hyphen_values = true)]
    frames: Option<FrameRange>,
    /// Take only the objects of a scene whose names match; repeat it for more [default: all meshes]
    #[arg(long = "object", value_name = "PATTERN")]
    objects: Vec<String>,
    /// Sample only this glTF or FBX animation; repeat it for more [default: all]
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// Frames a second at which to sample glTF and FBX animations, or at which a plain sequence plays
    #[arg(long, value_name = "N", value_parser = rate)]
    fps: Option<f64>,
    /// Skip the checks that only suspect a mistake, such as another vertex order or other units
    #[arg(long)]
    pub trust_input: bool,
}

impl InputArgs {
    fn subjects(&self) -> Vec<Vec<PathBuf>> {
        let lists = [&self.inputs].into_iter().chain(&self.subjects.0);
        lists.filter(|paths| !paths.is_empty()).cloned().collect()
    }

    /// Reads the input, and says how many seconds that took. `also_read` are the command's other
    /// input files, which no output may replace either.
    pub fn load(&self, also_read: &[&Option<PathBuf>]) -> Result<(Loaded, f64), Error> {
        self.load_with(also_read, Input::default())
    }

    /// The same, with the `assets` that are to be matched to it.
    pub fn load_with(
        &self,
        also_read: &[&Option<PathBuf>],
        assets: Input,
    ) -> Result<(Loaded, f64), Error> {
        let start = Instant::now();
        let mut loaded = meshseg::load(&Input {
            subjects: self.subjects(),
            reference: self.reference.clone(),
            reference_frame: self.reference_frame,
            frames: self.frames.clone(),
            selection: Selection {
                objects: self.objects.clone(),
                clips: self.clips.clone(),
                fps: self.fps,
            },
            trust_input: self.trust_input,
            ..assets
        })?;
        loaded.files.extend(also_read.iter().copied().flatten().cloned());
        let (poses, seconds) = (&loaded.poses, start.elapsed().as_secs_f64());
        tracing::info!(
            frames = poses.frames().len(),
            faces = poses.face_count(),
            seconds,
            "read the input"
        );
        Ok((loaded, seconds))
    }

    /// Puts the name of the file at fault in front of an error about the data.
    pub fn blame(&self, fault: Error, labels: Option<&Path>) -> anyhow::Error {
        let paths = match (&fault, labels) {
            (
                Error::Mesh(
                    MeshError::LabelCount { .. }
                    | MeshError::AmbiguousLabels(_)
                    | MeshError::Mismatch { .. },
                ),
                Some(labels),
            ) => vec![labels.into()],
            (
                Error::Mesh(_)
                | Error::Model(_)
                | Error::Memory(_)
                | Error::Rig(_)
                | Error::WhichSubject(_),
                _,
            ) => self.reference.iter().cloned().chain(self.subjects().concat()).collect(),
            _ => return fault.into(),
        };
        let names: Vec<_> = paths.iter().map(|path: &PathBuf| path.to_string_lossy()).collect();
        anyhow::anyhow!("{}: {fault}", abridged(&names, 4))
    }
}
