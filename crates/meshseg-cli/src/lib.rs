//! The `meshseg` command as a function: it parses arguments, calls [`meshseg`] and shows the result.
//!
//! ```
//! let status = meshseg_cli::run(["meshseg", "--version"].map(Into::into).to_vec());
//! assert_eq!(status, 0);
//! ```

mod allocator;
mod commands;
mod input;
mod interrupt;
mod labels;
mod progress;
mod show;
mod surface;

use std::ffi::OsString;
use std::io::IsTerminal;

use clap::{ArgAction, Parser};
use tracing::Level;

pub use allocator::Allocator;
use commands::Command;
use show::Output;

const FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Find the parts of a mesh that move together, from the same mesh in several poses.
#[derive(Parser)]
#[command(name = "meshseg", version, max_term_width = 100)]
#[command(after_help = "Examples:
  meshseg segment poses/ -o out       then open out/report.html
  meshseg rig cache.abc -o figure.glb
  meshseg help segment                every option of a command")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// Use at most N threads; the result does not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    threads: Option<usize>,
    /// Log each step to standard error; twice, each sweep too
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "General")]
    verbose: u8,
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
///
/// It takes over the process. After Ctrl-C or SIGTERM it ends by that signal and does not return.
/// Install [`Allocator`] too, or a lack of memory aborts.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(fault) => {
            fault.print().ok();
            return if fault.use_stderr() { BAD_USAGE } else { 0 };
        }
    };
    let level = [Level::WARN, Level::INFO, Level::DEBUG][usize::from(cli.verbose.min(2))];
    let logs = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
    logs.with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .without_time()
        // Reporting that standard error is closed, on standard error, would panic.
        .log_internal_errors(false)
        .try_init()
        .ok();
    interrupt::install();
    allocator::prepare();

    let output = Output::new(cli.json, cli.verbose > 0, &arguments);
    let status = match meshseg::with_threads(cli.threads, || cli.command.run(&output))
        .map_err(Into::into)
        .flatten()
    {
        Ok(status) => status,
        Err(fault) => {
            output.error(&fault);
            if matches!(fault.downcast_ref(), Some(meshseg::Error::Usage(_))) {
                BAD_USAGE
            } else {
                FAILED
            }
        }
    };
    interrupt::end_if_requested().unwrap_or(status)
}
