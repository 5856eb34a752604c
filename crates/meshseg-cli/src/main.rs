//! The `meshseg` command.

#[global_allocator]
static ALLOCATOR: meshseg_cli::Allocator = meshseg_cli::Allocator;

fn main() -> std::process::ExitCode {
    meshseg_cli::run(std::env::args_os().collect()).into()
}
