//! One module for each subcommand.

mod convert;
mod evaluate;
mod inspect;
mod rig;
mod segment;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Subcommand};

use crate::show::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Find the parts that move together, and how each one moves
    Segment(segment::Segment),
    /// Score any labels by how well they predict these poses
    Evaluate(evaluate::Evaluate),
    /// Turn the parts into a skeleton, skin weights and animation
    Rig(rig::Rig),
    /// Show what was read, and anything wrong with it
    Inspect(inspect::Inspect),
    /// Write the frames, exactly as read, to one .npz file
    Convert(convert::Convert),
    /// Print a script that completes this command in your shell
    #[command(after_help = "Examples:
  meshseg completions bash > ~/.local/share/bash-completion/completions/meshseg
  meshseg completions fish > ~/.config/fish/completions/meshseg.fish")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// Returns the exit status.
    pub fn run(&self, output: &Output) -> anyhow::Result<u8> {
        match self {
            Self::Segment(command) => command.run(output),
            Self::Evaluate(command) => command.run(output),
            Self::Rig(command) => command.run(output),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut crate::Cli::command(), "meshseg", &mut script);
                let script = String::from_utf8(script)?;
                output
                    .result(&serde_json::json!({ "script": script }), || script.clone())
                    .map(|()| 0)
            }
            Self::Inspect(command) => command.run(output),
            Self::Convert(command) => command.run(output),
        }
    }
}

/// A parser for the name of an output file, which must end in `.extension`.
fn file_ending_in(
    extensions: &'static [&'static str],
) -> impl TypedValueParser<Value = std::path::PathBuf> {
    PathBufValueParser::new().try_map(move |path| match path.extension() {
        Some(found) if extensions.iter().any(|own| found.eq_ignore_ascii_case(own)) => Ok(path),
        _ => Err(format!("the name must end in .{}", extensions.join(" or ."))),
    })
}

/// A parser for one of the library's choices, by the names that it has in JSON.
pub fn choice<T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
