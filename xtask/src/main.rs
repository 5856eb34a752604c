//! Project tasks, run as `cargo xtask TASK`.

mod eval;
mod figure;
mod fixtures;

use std::path::Path;

use clap::Parser;

/// Tasks for working on meshseg.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare meshseg with other methods by how well their parts predict held-out poses
    Eval(eval::Eval),
    /// Write a generated figure, with its true parts and joints, to an .npz file
    Figure(figure::Figure),
    /// Write the files in fixtures/ again
    Fixtures,
}

impl Task {
    fn run(&self) -> anyhow::Result<()> {
        match self {
            Self::Eval(task) => task.run(),
            Self::Figure(task) => task.run(),
            Self::Fixtures => fixtures::run(),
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
