//! Arrays of floats from `.npz` archives.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use npyz::{NpyFile, Order};
use zip::ZipArchive;
use zip::result::ZipError;

/// An array's shape and its values in row order, if the archive has one of that name.
pub fn read_floats(path: &Path, name: &str) -> Result<Option<(Vec<u64>, Vec<f64>)>> {
    let read = || {
        let mut archive = ZipArchive::new(File::open(path)?)?;
        let array = match archive.by_name(&format!("{name}.npy")) {
            Err(ZipError::FileNotFound) => return Ok(None),
            entry => NpyFile::new(entry?)?,
        };
        ensure!(array.order() == Order::C, "it must be in C order");
        let shape = array.shape().to_vec();
        let values = match array.try_data::<f32>() {
            Ok(singles) => singles.map(|value| value.map(f64::from)).collect(),
            Err(array) => array.into_vec(),
        };
        Ok(Some((shape, values?)))
    };
    read().with_context(|| format!("{name} in {}", path.display()))
}
