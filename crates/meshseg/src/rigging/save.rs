//! Writing a rig. Its files appear together, when all are complete, and never over an input.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use meshseg_io::{Loaded, Staged};

use super::export_options::{format_of, paths};
use super::{ExportOptions, RigSummary, Rigged};
use crate::report::is_our_page;
use crate::{Error, SaveOptions};

/// The most bones whose weights are also saved as one full matrix.
const MOST_DENSE: usize = 256;

/// What [`Rigged::save`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SavedRig {
    /// The files.
    pub files: Vec<PathBuf>,
    /// The rig in figures.
    pub summary: RigSummary,
}

impl Rigged {
    /// Writes the rig as binary glTF or FBX to `file`, with `.rig.npz` and `.rig.html` beside it.
    /// `input` is what was rigged.
    pub fn save(
        &self,
        input: &Loaded,
        file: &Path,
        export: &ExportOptions,
        options: &SaveOptions,
    ) -> Result<SavedRig, Error> {
        let start = Instant::now();
        export.check(input, file)?;
        let mut summary = RigSummary { command: options.command.clone(), ..self.summary(input) };
        summary.seconds.read = options.read_seconds;
        let encoded = self.encode(input, &summary.names, export, format_of(file)?)?;
        summary.warnings.extend(encoded.warnings);

        let ([model, arrays, page], mut staged) = (paths(file), Staged::new(&input.files));
        let stage_rig = || -> Result<(), Error> {
            staged.write(&model, |out| out.write_all(&encoded.bytes))?;
            let weights =
                (summary.bones <= MOST_DENSE).then(|| self.dense_weights()).transpose()?;
            Ok(staged.write(&arrays, |out| {
                self.write_arrays(out, input, &summary, weights.as_deref())
            })?)
        };
        let report = || (!options.no_report).then(|| self.report_html(input, &summary));
        let (written, report) = rayon::join(stage_rig, report);
        written?;
        let mut files = vec![model, arrays];
        if let Some(report) = report {
            staged.write(&page, |out| out.write_all(report.as_bytes()))?;
            files.push(page.clone());
        }
        let mut commit = staged.lock()?;
        if options.no_report && is_our_page(&page) {
            // It shows the rig that is being replaced.
            commit.remove(&page);
        }
        commit.finish()?;
        summary.seconds.write = start.elapsed().as_secs_f64();
        Ok(SavedRig { files, summary })
    }
}
