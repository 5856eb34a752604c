//! The tables of rigs.

use std::iter::once;

use super::distinct;
use super::markdown::table;
use super::tables::{figure, line, mean_ratio, seconds};
use crate::eval::parts::OURS;
use crate::eval::rigs::{RigComparison, RigRow};

const FIGURES: [&str; 7] = [
    "leading bones",
    "RMS error",
    "normals",
    "between keys",
    "held-out error",
    "roughness",
    "seconds",
];

fn figures(RigRow { quality, time, .. }: &RigRow) -> [String; 7] {
    [
        quality.leading_bones.to_string(),
        format!("{:.4}", quality.rms_error),
        format!("{:.2}", quality.normal_error),
        figure(quality.between_keys_error, 4),
        format!("{:.4}", quality.held_out_error),
        format!("{:.4}", quality.weight_roughness),
        seconds(*time),
    ]
}

/// A method's figures relative to ours, in the order of `FIGURES`.
fn ratios(sets: &[RigComparison], method: &str) -> [String; 7] {
    let measures: [fn(&RigRow) -> Option<f64>; 7] = [
        |row| Some(row.quality.leading_bones as f64),
        |row| Some(row.quality.rms_error),
        |row| Some(row.quality.normal_error),
        |row| row.quality.between_keys_error,
        |row| Some(row.quality.held_out_error),
        |row| Some(row.quality.weight_roughness),
        |row| Some(row.time?.seconds),
    ];
    measures.map(|measure| {
        mean_ratio(sets.iter().filter_map(|set| {
            let theirs = set.fixed.iter().find(|row| row.method == method)?;
            Some(measure(theirs)? / measure(&set.fixed[0])?)
        }))
    })
}

pub fn fixed(sets: &[RigComparison], bones: usize) -> String {
    if sets.is_empty() {
        return "No set has just one subject to rig.\n".into();
    }
    let rows = || sets.iter().flat_map(|set| set.fixed.iter().map(move |row| (&set.set, row)));
    let body = rows().map(|(set, row)| line(set, once(row.method.clone()).chain(figures(row))));
    let others = distinct(rows().map(|(_, row)| row.method.as_str()).filter(|&name| name != OURS));
    let footer = others
        .into_iter()
        .map(|method| line("ratio to meshseg", once(method.into()).chain(ratios(sets, method))));
    let header = line("set", once("method").chain(FIGURES));
    format!("Rigs of {bones} bones:\n\n{}", table(once(header).chain(body).chain(footer)))
}

pub fn skeletons(sets: &[RigComparison]) -> String {
    let of_set = |set: &RigComparison| {
        let (row, likeness) = set.rotation_only.as_ref()?;
        let verdict = if likeness.is_true_tree { "yes" } else { "no" };
        let tree = format!("{verdict} ({}/{})", likeness.joints_found, likeness.true_joints);
        let cells = [tree, figure(likeness.pivot_error, 2)];
        Some(line(&set.set, cells.into_iter().chain(figures(row))))
    };
    let body: Vec<_> = sets.iter().filter_map(of_set).collect();
    if body.is_empty() {
        return "No set has a known skeleton.\n".into();
    }
    let header = line("set", ["true tree (joints)", "pivot error"].into_iter().chain(FIGURES));
    let grid = table(once(header).chain(body));
    format!("With `--rotation-only` and the true number of bones:\n\n{grid}")
}
