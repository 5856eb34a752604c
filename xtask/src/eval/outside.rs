//! Other tools' results: a folder of `SET.COUNT.seg` files, each with any time in `SET.COUNT.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use meshseg::Labeling;
use meshseg::io::{read_labels, read_text};
use serde::Deserialize;

use super::case::Case;
use super::score::Run;

#[derive(Clone)]
pub struct Tool {
    pub name: String,
    folder: PathBuf,
}

#[derive(Deserialize)]
struct Record {
    seconds: f64,
}

impl Tool {
    /// The tool whose results are in `folder`, and which is named after it.
    pub fn in_folder(folder: &str) -> Result<Self> {
        let folder = Path::new(folder).canonicalize()?;
        ensure!(folder.is_dir(), "not a folder");
        Ok(Self { name: folder.file_name().unwrap_or_default().to_string_lossy().into(), folder })
    }

    /// Its parts for this case and count, if it has any.
    pub fn parts(&self, case: &Case, count: usize) -> Result<Option<Run>> {
        let file = self.folder.join(format!("{}.{count}.seg", case.name));
        if !file.exists() {
            return Ok(None);
        }
        let labels = case.train.face_labels(&read_labels(&file)?);
        let labeling = Labeling::from_labels(&labels.with_context(|| file.display().to_string())?);
        let record = file.with_extension("json");
        let seconds = record.exists().then(|| read_seconds(&record)).transpose()?;
        Ok(Some(Run { labeling, seconds }))
    }
}

fn read_seconds(path: &Path) -> Result<f64> {
    let record = serde_json::from_str::<Record>(&read_text(path)?);
    Ok(record.with_context(|| path.display().to_string())?.seconds)
}
