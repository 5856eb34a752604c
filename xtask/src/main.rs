//! Project tasks, run as `cargo xtask TASK`.

mod figure;
mod fixtures;

use std::path::Path;

use clap::Parser;

/// Tasks for working on meshseg.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write a generated figure, with its true parts and joints, to an .npz file
    Figure(figure::Figure),
    /// Write the files in fixtures/ again
    Fixtures,
}

/// The top of the checkout.
fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Figure(task) => task.run(),
        Task::Fixtures => fixtures::run(),
    }
}
