//! Project tasks, run as `cargo xtask TASK`.

mod blender;
mod eval;
mod figure;
mod fixtures;
mod package;

use std::path::Path;

use clap::Parser;

/// Tasks for working on meshseg.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write the Blender extension to out/
    Blender(blender::Blender),
    /// Compare meshseg with other methods by how well their parts and rigs predict held-out poses
    Eval(eval::Eval),
    /// Write a generated figure, with its true parts and joints, to an .npz file
    Figure(figure::Figure),
    /// Write the files in fixtures/ again
    Fixtures,
    /// Install meshseg in each supported way, and run it outside the checkout
    Package(package::Package),
    /// Print the figures of one rig, from any tool, as JSON
    ScoreRig(eval::ScoreRig),
}

impl Task {
    fn run(&self) -> anyhow::Result<()> {
        match self {
            Self::Blender(task) => task.run(),
            Self::Eval(task) => task.run(),
            Self::Figure(task) => task.run(),
            Self::Fixtures => fixtures::run(),
            Self::Package(task) => task.run(),
            Self::ScoreRig(task) => task.run(),
        }
    }
}

/// The top of the checkout.
fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn main() -> anyhow::Result<()> {
    Task::parse().run()
}
