//! The `meshseg` command.

fn main() -> std::process::ExitCode {
    meshseg_cli::run(std::env::args_os().collect()).into()
}
