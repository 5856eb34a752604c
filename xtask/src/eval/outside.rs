//! Other tools' results: a folder of `SET.COUNT.seg` and `SET.COUNT.rig.npz` files, with any
//! time in `SET.COUNT.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use meshseg::Labeling;
use meshseg::LabelsPer;
use meshseg::io::{read_labels, read_text};

use super::case::Case;
use super::score::{Run, Time};
use super::skin::Skin;

#[derive(Clone)]
pub struct Tool {
    pub name: String,
    folder: PathBuf,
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
        let Some(file) = self.file(case, count, "seg") else { return Ok(None) };
        let labels = case.train.face_labels(&read_labels(&file)?, Some(LabelsPer::Face));
        let labeling = Labeling::from_labels(&labels.with_context(|| file.display().to_string())?);
        Ok(Some(Run { labeling, time: self.time(case, count)? }))
    }

    /// Its rig for this case and number of bones, if it has one.
    pub fn rig(&self, case: &Case, bones: usize) -> Result<Option<(Skin, Option<Time>)>> {
        let read = |file: PathBuf| Ok((Skin::read(&file, &case.train)?, self.time(case, bones)?));
        self.file(case, bones, "rig.npz").map(read).transpose()
    }

    fn time(&self, case: &Case, count: usize) -> Result<Option<Time>> {
        let read = |file: PathBuf| {
            serde_json::from_str(&read_text(&file)?).with_context(|| file.display().to_string())
        };
        self.file(case, count, "json").map(read).transpose()
    }

    fn file(&self, case: &Case, count: usize, ending: &str) -> Option<PathBuf> {
        Some(self.folder.join(format!("{}.{count}.{ending}", case.name)))
            .filter(|file| file.exists())
    }
}
