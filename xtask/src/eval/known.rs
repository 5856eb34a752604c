//! How many of the true parts the default finds, on figures whose parts are known.

use std::path::PathBuf;

use anyhow::{Context, Result};
use meshseg::{Input, Options, PoseSet, segment};
use meshseg_synth::{BodySpec, ChainSpec, DebrisSpec, FigureSpec, KnownParts, true_parts_found};
use serde::Serialize;

/// One kind of figure.
#[derive(Serialize)]
pub struct Recovery {
    pub figure: String,
    pub true_parts: usize,
    /// For each seed, the parts reported and the true ones among them.
    pub runs: Vec<(usize, usize)>,
}

fn generated(seed: u64) -> Vec<(&'static str, KnownParts)> {
    let chain = ChainSpec { seed, ..ChainSpec::default() };
    let body = BodySpec { seed, ..BodySpec::default() };
    let wide = ChainSpec { links: 3, rings: 30, joint_width: 0.8, ..chain };
    let rare = BodySpec { small_parts: false, poses: 300, bends_once: Some(4), ..body };
    let wall = DebrisSpec { still: 36, toppling: 36, gap: 0.0, seed, ..DebrisSpec::default() };
    vec![
        ("dog", FigureSpec { seed, ..FigureSpec::default() }.generate().into()),
        ("chain", chain.generate()),
        ("long chain", ChainSpec { links: 100, ..chain }.generate()),
        ("low-poly chain", ChainSpec { links: 10, rings: 2, around: 8, ..chain }.generate()),
        ("wide joints", wide.generate()),
        ("wide joints, dual quaternions", ChainSpec { dual_quaternions: true, ..wide }.generate()),
        ("body with fingers", body.generate()),
        ("the same, soft", BodySpec { softness: 4, ..body }.generate()),
        ("the same, noise of 0.03%", BodySpec { noise: 3e-4, ..body }.generate()),
        ("the same, noise of 0.3%", BodySpec { noise: 3e-3, ..body }.generate()),
        ("the same, 1,000 studs", body.generate().with_studs(1000, seed)),
        ("a joint that bends in 1 pose of 300", rare.generate()),
        (
            "soup with gaps",
            ChainSpec { links: 6, rings: 80, ..chain }.generate().into_soup(1e-5, seed),
        ),
        ("touching boxes", wall.generate()),
    ]
}

fn run(poses: &PoseSet, truth: &[Option<u32>], seed: u64) -> Result<(usize, usize)> {
    let found = segment(poses, &Options { seed, ..Options::default() }, &())?.labeling;
    Ok((found.part_count(), true_parts_found(truth, &found)))
}

/// The generated figures, anew for each seed, and then the sets in `files`.
pub fn recover(files: &[PathBuf], seeds: u64) -> Result<Vec<Recovery>> {
    let mut rows = Vec::new();
    for seed in 0..seeds {
        for (place, (name, figure)) in generated(seed).into_iter().enumerate() {
            if seed == 0 {
                let true_parts = figure.part_count();
                rows.push(Recovery { figure: name.into(), true_parts, runs: Vec::new() });
            }
            rows[place].runs.push(run(&figure.poses, &figure.true_parts, seed)?);
        }
    }
    for file in files {
        let poses = meshseg::load(&Input::from_paths([file]))?.poses;
        let labels = meshseg::io::read_npz_labels(file, "true_labels")?;
        let labels = labels.filter(|labels| labels.len() == poses.face_count());
        let labels = labels
            .with_context(|| format!("{} lacks true_labels for its faces", file.display()))?;
        let truth = Vec::from_iter(labels.iter().map(|&label| u32::try_from(label).ok()));
        rows.push(Recovery {
            figure: file.file_stem().unwrap_or_default().to_string_lossy().into(),
            true_parts: std::collections::HashSet::<_>::from_iter(truth.iter().flatten()).len(),
            runs: (0..seeds).map(|seed| run(&poses, &truth, seed)).collect::<Result<_>>()?,
        });
    }
    Ok(rows)
}
