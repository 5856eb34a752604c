//! The results as files: JSON, Markdown and SVG.

mod chart;
mod markdown;
mod plots;
mod rigs;
mod tables;

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use meshseg::io::{Staged, read_text};

use super::known::Recovery;
use super::parts::{Comparison, Plan};
use super::rigs::RigComparison;

/// The summaries that `evaluation.md` shows; the rest are only in the full tables.
const ON_THE_PAGE: [&str; 7] =
    ["known", "confidence", "errors", "inferred", "losses", "rigs", "skeletons"];

pub struct Report {
    json: String,
    summaries: Vec<(&'static str, String)>,
    sets: String,
    plots: [(&'static str, String); 2],
}

impl Report {
    pub fn new(
        parts: &[Comparison],
        rigs: &[RigComparison],
        known: &[Recovery],
        plan: &Plan,
    ) -> Result<Self> {
        let count = plan.counts[(plan.counts.len() - 1) / 2];
        Ok(Self {
            json: serde_json::to_string_pretty(
                &serde_json::json!({ "parts": parts, "rigs": rigs, "known": known }),
            )?,
            summaries: vec![
                ("known", tables::known(known)),
                ("confidence", tables::confidence(parts)),
                ("errors", tables::errors(parts, count)),
                ("times", tables::times(parts, count)),
                ("inferred", tables::inferred(parts)),
                ("noise", tables::noise(parts)),
                ("losses", tables::losses(parts)),
                ("rigs", rigs::fixed(rigs, plan.bones)),
                ("skeletons", rigs::skeletons(rigs)),
            ],
            sets: parts.iter().map(tables::of_set).collect(),
            plots: [
                ("errors.svg", plots::errors(parts)?),
                ("likelihood.svg", plots::likelihood(parts)?),
            ],
        })
    }

    /// Every row of every set, then the summaries.
    pub fn full_tables(&self) -> String {
        let summaries: Vec<&str> = self.summaries.iter().map(|(_, text)| text.as_str()).collect();
        format!(
            "# Evaluation tables\n\n{}\n\n{}## Summary\n\n{}",
            tables::KEY,
            self.sets,
            summaries.join("\n")
        )
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        self.write(folder, &folder.join("results.json"), &self.json)
    }

    /// Replaces the generated passages of `evaluation.md`, and the files that it links to.
    pub fn refresh_docs(&self, docs: &Path) -> Result<()> {
        let path = docs.join("evaluation.md");
        let mut page = read_text(&path)?;
        for (name, text) in self.summaries.iter().filter(|(name, _)| ON_THE_PAGE.contains(name)) {
            markdown::replace_passage(&mut page, name, text)?;
        }
        self.write(&docs.join("evaluation"), &path, &page)
    }

    /// Writes the tables and plots into `folder`, together with one more file.
    fn write(&self, folder: &Path, other: &Path, other_text: &str) -> Result<()> {
        let mut staged = Staged::new(&[]);
        for (name, text) in self.plots.iter().chain([&("tables.md", self.full_tables())]) {
            staged.write(&folder.join(name), |out| out.write_all(text.as_bytes()))?;
        }
        staged.write(other, |out| out.write_all(other_text.as_bytes()))?;
        Ok(staged.commit()?)
    }
}

/// Each name once, in order of first appearance.
fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
