//! `cargo xtask blender`: the Blender extension, as a zip that carries the Python package.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::package::{Sandbox, build_wheel};

const MANIFEST: &str = "blender_manifest.toml";
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Args)]
pub struct Blender {
    /// A wheel for each platform that it is to run on [default: build this machine's]
    wheels: Vec<PathBuf>,
    /// The Python to build that wheel with
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: PathBuf,
}

impl Blender {
    pub fn run(&self) -> Result<()> {
        let (sandbox, mut wheels) = (Sandbox::new()?, self.wheels.clone());
        if wheels.is_empty() {
            wheels.push(build_wheel(&sandbox, &self.python)?);
        }
        println!(
            "{}",
            write_extension(&wheels, &crate::root().join("out"))?.canonicalize()?.display()
        );
        Ok(())
    }
}

/// Blender's names for the platforms that a wheel runs on.
fn platforms(wheel: &str) -> Result<&'static [&'static str]> {
    let tag = wheel.strip_prefix(&format!("meshseg-{VERSION}-")).unwrap_or_default();
    let is = |system: &str, machine: &str| {
        tag.contains(system) && tag.ends_with(&format!("{machine}.whl"))
    };
    Ok(match () {
        () if is("-win_", "amd64") => &["windows-x64"],
        () if is("-win_", "arm64") => &["windows-arm64"],
        () if is("-macosx_", "universal2") => &["macos-arm64", "macos-x64"],
        () if is("-macosx_", "arm64") => &["macos-arm64"],
        () if is("-macosx_", "x86_64") => &["macos-x64"],
        () if is("linux", "x86_64") => &["linux-x64"],
        () => bail!("{wheel} is not a wheel of meshseg {VERSION} for a platform that Blender has"),
    })
}

fn name_of(file: &Path) -> Result<&str> {
    file.file_name().and_then(|name| name.to_str()).with_context(|| format!("{file:?} has no name"))
}

/// Returns the zip's path.
pub fn write_extension(wheels: &[PathBuf], folder: &Path) -> Result<PathBuf> {
    let (source, mut files) = (crate::root().join("blender/extension"), Vec::new());
    let (mut supported, mut carried) = (BTreeSet::<&str>::new(), Vec::new());
    for wheel in wheels {
        let name = name_of(wheel)?;
        supported.extend(platforms(name)?);
        carried.push(format!("./wheels/{name}"));
        files.push((format!("wheels/{name}"), wheel.clone()));
    }
    let licences = ["LICENSE-MIT", "LICENSE-APACHE"].map(|name| crate::root().join(name));
    let modules = fs::read_dir(&source)?.flatten().map(|entry| entry.path());
    for file in
        modules.filter(|file| file.extension().is_some_and(|own| own == "py")).chain(licences)
    {
        files.push((name_of(&file)?.into(), file));
    }
    files.sort();

    fs::create_dir_all(folder)?;
    let mut zip =
        ZipWriter::new(tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?);
    zip.start_file(MANIFEST, SimpleFileOptions::default())?;
    zip.write_all(&fs::read(source.join(MANIFEST))?)?;
    let supported = Vec::from_iter(supported);
    writeln!(zip, "version = {VERSION:?}\nplatforms = {supported:?}\nwheels = {carried:?}")?;
    for (name, file) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(
            &fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?,
        )?;
    }
    let path = folder.join(format!("meshseg-blender-{VERSION}.zip"));
    zip.finish()?.persist(&path)?;
    Ok(path)
}

#[test]
fn a_wheel_names_its_platforms() {
    let of = |tag: &str| platforms(&format!("meshseg-{VERSION}-cp310-abi3-{tag}.whl")).ok();
    assert_eq!(of("win_amd64"), Some(&["windows-x64"][..]));
    assert_eq!(of("manylinux_2_17_x86_64.manylinux2014_x86_64"), Some(&["linux-x64"][..]));
    assert_eq!(of("macosx_11_0_arm64"), Some(&["macos-arm64"][..]));
    assert_eq!(
        of("macosx_10_12_x86_64.macosx_11_0_arm64.macosx_10_12_universal2").unwrap().len(),
        2
    );
    assert!(of("win32").is_none() && platforms("numpy-2.0-cp310-abi3-win_amd64.whl").is_err());
}
