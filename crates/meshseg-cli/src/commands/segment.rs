use std::path::PathBuf;

use clap::Args;
use indicatif::HumanFloatCount;
use meshseg::{Options, SaveOptions, Saved, Summary};

use super::choice;
use crate::input::InputArgs;
use crate::interrupt;
use crate::labels::LabelsPerArg;
use crate::progress::Bar;
use crate::show::{Output, abridged, counted, fields, timing};
use crate::surface::SurfaceArgs;

#[derive(Args)]
#[command(after_help = "Examples:
  meshseg segment poses/ -o out
  meshseg segment Fox.glb --clip Walk --parts 12 --symmetry auto -o out
  meshseg segment cache.pc2 --reference rest.obj --frames ::4 -o out
  meshseg segment --subject anna/ --subject ben/ -o out")]
pub struct Segment {
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Find exactly K parts [default: infer the number]
    #[arg(long, value_name = "K", conflicts_with_all = ["noise", "prior", "labels"])]
    parts: Option<usize>,
    /// Scale the default prior's noise by X; larger gives fewer parts
    #[arg(long, value_name = "X", default_value_t = Options::default().noise, conflicts_with = "prior")]
    noise: f64,
    /// Keep these parts, one label for each face or vertex, and only work out their motion
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    per: LabelsPerArg,
    /// Make left and right parts mirror images, across this axis of the reference
    #[arg(long, value_name = "AXIS", value_parser = choice::<meshseg::Symmetry>(&["x", "y", "z", "auto"]))]
    symmetry: Option<meshseg::Symmetry>,
    /// Smooth ragged borders for presentation, in N rounds [default: 2 if N is left out]
    #[arg(long, value_name = "N", num_args = 0..=1, default_value_t = 0, default_missing_value = "2", hide_default_value = true)]
    smooth: usize,
    #[command(flatten)]
    surface: SurfaceArgs,
    /// Do not write report.html and parts.png
    #[arg(long)]
    no_report: bool,
    /// Use this prior: n0, S0, M, K and alpha, for the coordinates as they are in the input
    #[arg(long, value_name = "FILE.json", help_heading = "Sampling")]
    prior: Option<PathBuf>,
    /// search: find the best parts, then sample around them. gibbs: the paper's sampler alone
    #[arg(long, default_value = "search", value_parser = choice::<meshseg::Method>(&["search", "gibbs"]), help_heading = "Sampling")]
    sampler: meshseg::Method,
    /// Sweeps of the sampler in each chain [default: 4 after a search, 150 for gibbs]
    #[arg(long, value_name = "N", help_heading = "Sampling")]
    sweeps: Option<usize>,
    /// Also write N posterior segmentations to samples.npy
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        hide_default_value = true,
        help_heading = "Sampling"
    )]
    samples: usize,
    /// Independent runs; the best result is kept
    #[arg(long, value_name = "N", default_value_t = Options::default().chains, help_heading = "Sampling")]
    chains: usize,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = Options::default().seed, help_heading = "Sampling")]
    seed: u64,
    #[command(flatten)]
    input: InputArgs,
}

impl Segment {
    fn options(&self) -> Result<Options, meshseg::Error> {
        let &Self {
            parts, noise, symmetry, smooth, sampler, sweeps, samples, chains, seed, ..
        } = self;
        let prior = self.prior.as_deref().map(meshseg::read_prior).transpose()?;
        let labels = self.labels.as_deref().map(meshseg::io::read_labels).transpose()?;
        let options = Options {
            parts,
            noise,
            prior,
            labels,
            labels_per: self.per.labels_per,
            symmetry,
            smooth,
            surface: self.surface.options(),
            sampler,
            sweeps,
            samples,
            chains,
            seed,
        };
        options.validate().map(|()| options)
    }

    pub fn run(&self, output: &Output) -> anyhow::Result<u8> {
        let options = self.options()?;
        let (input, read_seconds) = self.input.load(&[&self.prior, &self.labels])?;
        output.warnings(&input.warnings);
        let saving = SaveOptions {
            read_seconds,
            command: output.command.clone(),
            no_report: self.no_report,
        };
        saving.check(&input, &self.output)?;

        interrupt::defer();
        let found = meshseg::segment(
            &input.poses,
            &options,
            &Bar::new("Finding parts", options.chains, output),
        )
        .map_err(|fault| self.input.blame(fault, self.labels.as_deref()))?;
        let saved = found.save(&input, &self.output, &saving)?;
        output.result(&saved.summary, || describe(&saved))?;
        Ok(0)
    }
}

fn describe(Saved { folder, files, summary, .. }: &Saved) -> String {
    let Summary { parts, faces, poses, subjects, seconds, part_details, .. } = summary;
    let verb = match (summary.interrupted, summary.labels_given) {
        (true, _) => "Interrupted. The best so far is",
        (_, true) => "Fitted",
        _ => "Found",
    };
    let of_subjects =
        if *subjects > 1 { format!(" of {subjects} subjects") } else { String::new() };
    let sizes: Vec<String> = part_details.iter().map(|part| part.size.to_string()).collect();
    let rows = [
        ("faces per part", abridged(&sizes, 12)),
        ("mean error", format!("{:.3}% of the diagonal", summary.mean_error)),
        (
            "agreement",
            match (summary.agreement, summary.labels_given) {
                (Some(agreement), _) => agreement.to_string(),
                (None, false) => "unknown: it takes at least two finished chains".into(),
                (None, true) => String::new(),
            },
        ),
        ("log-likelihood", format!("{:.1}", HumanFloatCount(summary.log_likelihood))),
        ("time", timing(seconds)),
        ("written to", format!("{}: {}", folder.display(), files.join(", "))),
    ];
    format!(
        "{verb} {} in {} and {}{of_subjects}\n{}",
        counted(*parts, "part"),
        counted(*faces, "face"),
        counted(*poses, "pose"),
        fields(&rows)
    )
}
