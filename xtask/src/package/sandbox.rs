//! A temporary folder outside the checkout, to install into and to run in.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

/// Holds a copy of the fixture in `dog/`.
pub struct Sandbox(TempDir);

/// Runs a command that must succeed, and returns what it printed.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success(), "{command:?} ended with {}\n{printed}", output.status);
    Ok(output.stdout)
}

pub fn program(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{EXE_SUFFIX}"))
}

/// The checkout's own, so that dependencies compile once for all checks.
pub fn target() -> PathBuf {
    crate::root().join("target")
}

impl Sandbox {
    pub fn new() -> Result<Self> {
        let sandbox = Self(tempfile::tempdir()?);
        fs::create_dir(sandbox.path("dog"))?;
        for pose in fs::read_dir(crate::root().join("fixtures/dog"))? {
            let pose = pose?;
            fs::copy(pose.path(), sandbox.path("dog").join(pose.file_name()))?;
        }
        Ok(sandbox)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<OsStr>, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command.env("CARGO_TARGET_DIR", target()).env_remove("PYTHONPATH");
        command
    }

    /// Makes a virtual environment, and returns the folder of its programs.
    pub fn environment(&self, python: &Path, name: &str) -> Result<PathBuf> {
        run(self.command(python, "-m venv").arg(name))?;
        Ok(self.path(name).join(if cfg!(windows) { "Scripts" } else { "bin" }))
    }

    /// Segments and rigs the fixture with an installed command.
    pub fn try_command(&self, meshseg: &Path) -> Result<()> {
        let json = |words| {
            anyhow::Ok(serde_json::from_slice::<Value>(&run(&mut self.command(meshseg, words))?)?)
        };
        json("segment dog --parts 8 -o parts --json")?;
        let labels = meshseg::io::read_labels(&self.path("parts/labels.seg"))?;
        let parts = meshseg::Labeling::from_labels(&labels).part_count();
        ensure!(parts == 8, "segment gave {parts} parts, not 8");
        ensure!(self.path("parts/report.html").is_file(), "segment wrote no report");

        let bones = &json("rig dog --bones 8 -o dog.glb --json")?["bones"];
        ensure!(bones == 8, "rig gave {bones} bones, not 8");
        ensure!(fs::read(self.path("dog.glb"))?.starts_with(b"glTF"), "dog.glb is not glTF");
        Ok(())
    }
}
