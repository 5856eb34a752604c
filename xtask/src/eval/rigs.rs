//! The comparison of rigs on one case.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use meshseg::RigOptions;
use serde::Serialize;

use super::case::Case;
use super::parts::{OURS, Plan};
use super::score::Time;
use super::skeleton::{Likeness, Skeleton};
use super::skin::{Quality, Skin};

#[derive(Serialize)]
pub struct RigRow {
    pub method: String,
    /// The number asked for.
    pub bones: usize,
    #[serde(flatten)]
    pub quality: Quality,
    #[serde(flatten)]
    pub time: Option<Time>,
}

#[derive(Serialize)]
pub struct RigComparison {
    pub set: String,
    /// All methods at the planned number of bones, meshseg first.
    pub fixed: Vec<RigRow>,
    /// Where the skeleton is known, a rig with as many bones, which only rotate.
    pub rotation_only: Option<(RigRow, Likeness)>,
}

/// Nothing for a case with several subjects, since a rig fits one.
pub fn compare(case: &Case, plan: &Plan) -> Result<Option<RigComparison>> {
    if !case.has_one_subject() {
        return Ok(None);
    }
    let row = |method: &str, bones, skin: &Skin, time| {
        skin.quality(&case.train, &case.test).map(|quality| RigRow {
            method: method.into(),
            bones,
            quality,
            time,
        })
    };
    let ours = |bones, rotation_only| {
        let options = RigOptions { bones: Some(bones), rotation_only, ..RigOptions::default() };
        let rigged = meshseg::rig(&case.train, &options, &())?;
        let skin = Skin::of(&rigged)?;
        anyhow::Ok((row(OURS, bones, &skin, Time::here(rigged.seconds))?, rigged.rig, skin))
    };
    let mut fixed = vec![ours(plan.bones, false)?.0];
    for tool in &plan.tools {
        if let Some((skin, time)) = tool.rig(case, plan.bones)? {
            fixed.push(row(&tool.name, plan.bones, &skin, time)?);
        }
    }
    let against = |truth: &Skeleton| {
        let (row, rig, skin) = ours(truth.bones(), true)?;
        anyhow::Ok((row, truth.likeness(&rig, &skin, &case.train)))
    };
    let rotation_only = case.skeleton.as_ref().map(against).transpose()?;
    Ok(Some(RigComparison { set: case.name.clone(), fixed, rotation_only }))
}

#[derive(Args)]
pub struct ScoreRig {
    /// An .npz file with `weights` and `transforms`, like the one that `meshseg rig` writes
    rig: PathBuf,
    /// The frames that it was fitted to
    #[arg(long, value_name = "PATH")]
    train: PathBuf,
    /// The same reference, with other poses
    #[arg(long, value_name = "PATH")]
    test: PathBuf,
}

impl ScoreRig {
    pub fn run(&self) -> Result<()> {
        let case = Case::across(&self.train, &self.test)?;
        ensure!(case.has_one_subject(), "a rig is scored on other poses of its one subject");
        let quality = Skin::read(&self.rig, &case.train)?.quality(&case.train, &case.test)?;
        println!("{}", serde_json::to_string(&quality)?);
        Ok(())
    }
}
