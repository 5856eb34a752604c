//! `cargo xtask package`: each way of installing meshseg gives a program that works.

mod sandbox;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde::Deserialize;
use zip::ZipArchive;

pub use sandbox::Sandbox;
use sandbox::{program, run, target};

const PYTHON_JOB: &str = "
import meshseg
poses = meshseg.load('dog')
assert len(set(meshseg.segment(poses, parts=8).labels)) == 8
assert len(meshseg.rig(poses, bones=8).parents) == 8
";

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Check {
    /// `cargo install --git`, from the last commit
    CargoInstall,
    /// The wheel that maturin builds, in a new virtual environment
    Wheel,
    /// `pip install git+...`, from the last commit
    PipGit,
    /// `cargo package`, for every published crate
    Crates,
    /// The Blender extension, in PyPI's bpy, which needs the Python that Blender has
    Blender,
}

#[derive(Args)]
pub struct Package {
    /// The checks to run [default: all]
    checks: Vec<Check>,
    /// The Python to make virtual environments with
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: PathBuf,
}

impl Package {
    pub fn run(&self) -> Result<()> {
        let checks = if self.checks.is_empty() { Check::value_variants() } else { &self.checks };
        let mut failures = 0;
        for &check in checks {
            let name = check.to_possible_value().context("a check has no name")?;
            match self.check(check, &Sandbox::new()?) {
                Ok(()) => println!("{}: passed", name.get_name()),
                Err(fault) => {
                    println!("{}: FAILED: {fault:#}", name.get_name());
                    failures += 1;
                }
            }
        }
        ensure!(failures == 0, "{failures} of {} checks failed", checks.len());
        Ok(())
    }

    fn check(&self, check: Check, sandbox: &Sandbox) -> Result<()> {
        match check {
            Check::CargoInstall => {
                // Cargo takes a git checkout for unchanged, and would install the last build.
                let own = workspace_crates(sandbox)?.into_iter().map(|own| own.name);
                let packages: String = own.map(|name| format!(" --package={name}")).collect();
                cargo(sandbox, &format!("clean --release{packages}"))?;
                let words = "install meshseg-cli --locked --root installed --git";
                run(sandbox.command("cargo", words).arg(checkout_url()?))?;
                sandbox.try_command(&program(&sandbox.path("installed/bin"), "meshseg"))
            }
            Check::Wheel => self.try_python(sandbox, build_wheel(sandbox, &self.python)?),
            Check::PipGit => self.try_python(sandbox, format!("git+{}", checkout_url()?)),
            Check::Crates => package_crates(sandbox),
            Check::Blender => self.try_blender(sandbox),
        }
    }

    fn try_python(&self, sandbox: &Sandbox, package: impl AsRef<OsStr>) -> Result<()> {
        let programs = install(sandbox, &self.python, "user", [package])?;
        run(sandbox.command(program(&programs, "python"), "-I -c").arg(PYTHON_JOB))?;
        sandbox.try_command(&program(&programs, "meshseg"))
    }

    fn try_blender(&self, sandbox: &Sandbox) -> Result<()> {
        let wheel = build_wheel(sandbox, &self.python)?;
        let zip = crate::blender::write_extension(&[wheel], &sandbox.path("out"))?;
        let programs = install(sandbox, &self.python, "blender", ["bpy", "pytest"])?;
        let mut tests = sandbox.command(program(&programs, "python"), "-m pytest --quiet");
        run(tests.arg(crate::root().join("blender/tests")).env("MESHSEG_EXTENSION", zip)).map(drop)
    }
}

/// Installs into a new virtual environment, and returns the folder of its programs.
fn install(
    sandbox: &Sandbox,
    python: &Path,
    name: &str,
    packages: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<PathBuf> {
    let programs = sandbox.environment(python, name)?;
    // pip would otherwise reuse a wheel that it built earlier.
    let words = "-m pip install --no-cache-dir --disable-pip-version-check";
    run(sandbox.command(program(&programs, "python"), words).args(packages))?;
    Ok(programs)
}

pub fn build_wheel(sandbox: &Sandbox, python: &Path) -> Result<PathBuf> {
    let programs = install(sandbox, python, "builder", ["maturin"])?;
    let folder = sandbox.path("wheels");
    let mut build = sandbox.command(program(&programs, "maturin"), "build --release --locked");
    build.arg("--interpreter").arg(program(&programs, "python"));
    run(build.arg("--out").arg(&folder).current_dir(crate::root()))?;

    let built = fs::read_dir(folder)?.map(|entry| entry.map(|entry| entry.path()));
    let built: Vec<PathBuf> = built.collect::<Result<_, _>>()?;
    let [wheel] = &built[..] else { bail!("expected one wheel, not {built:?}") };
    check_wheel(wheel)?;
    Ok(wheel.clone())
}

fn checkout_url() -> Result<String> {
    Ok(format!("file://{}", crate::root().canonicalize()?.display()))
}

fn check_wheel(wheel: &Path) -> Result<()> {
    let name = wheel.file_name().unwrap_or_default().to_string_lossy();
    ensure!(name.contains("-abi3-"), "{name} is not an abi3 wheel");
    let archive = ZipArchive::new(File::open(wheel)?)?;
    for file in ["meshseg/_native.pyi", "meshseg/py.typed"] {
        ensure!(archive.index_for_name(file).is_some(), "{name} lacks {file}");
    }
    Ok(())
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Crate>,
}

#[derive(Deserialize)]
struct Crate {
    name: String,
    version: String,
    /// The registries that it may go to, if not all.
    publish: Option<Vec<String>>,
}

fn cargo(sandbox: &Sandbox, words: &str) -> Result<Vec<u8>> {
    run(sandbox.command("cargo", words).current_dir(crate::root()))
}

fn workspace_crates(sandbox: &Sandbox) -> Result<Vec<Crate>> {
    let json = cargo(sandbox, "metadata --no-deps --format-version 1")?;
    Ok(serde_json::from_slice::<Metadata>(&json)?.packages)
}

fn package_crates(sandbox: &Sandbox) -> Result<()> {
    let packages = workspace_crates(sandbox)?;
    let (private, published): (Vec<_>, Vec<_>) =
        packages.iter().partition(|own| own.publish.as_ref().is_some_and(Vec::is_empty));
    // In one call, each crate is built against its siblings' packages, which no registry has yet.
    let excluded: Vec<_> = private.iter().map(|own| format!("--exclude={}", own.name)).collect();
    cargo(sandbox, &format!("package --workspace --locked --allow-dirty {}", excluded.join(" ")))?;
    for Crate { name, version, .. } in published {
        let unpacked = target().join(format!("package/{name}-{version}"));
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            ensure!(unpacked.join(file).is_file(), "the package of {name} lacks {file}");
        }
    }
    Ok(())
}
