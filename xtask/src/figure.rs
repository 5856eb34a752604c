use std::path::PathBuf;

use clap::Args;
use meshseg::io::{NpzWriter, Staged};
use meshseg_synth::FigureSpec;

#[derive(Args)]
pub struct Figure {
    /// The .npz file to write
    #[arg(short, long)]
    output: PathBuf,
    /// About this many faces
    #[arg(long, default_value_t = FigureSpec::default().faces)]
    faces: usize,
    /// Poses for each subject, besides its reference
    #[arg(long, default_value_t = FigureSpec::default().poses)]
    poses: usize,
    /// Subjects of different build
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    subjects: u16,
    /// A smooth loop in place of unrelated poses
    #[arg(long)]
    animated: bool,
    /// Chooses the poses, the noise and the builds
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Figure {
    pub fn run(&self) -> anyhow::Result<()> {
        let &Self { faces, poses, subjects, animated, seed, .. } = self;
        let figure = FigureSpec {
            faces,
            poses,
            subjects: subjects.into(),
            animated,
            seed,
            ..FigureSpec::default()
        }
        .generate();
        let labels: Vec<i32> = figure.labels.labels().iter().map(|&part| part as i32).collect();
        let parents: Vec<i32> =
            figure.parents.iter().map(|parent| parent.map_or(-1, |part| part as i32)).collect();
        let mut staged = Staged::new(&[]);
        staged.write(&self.output, |out| {
            let mut npz = NpzWriter::new(out);
            npz.add_pose_set(&figure.poses)?;
            npz.add("true_labels", &[labels.len()], &labels)?;
            npz.add("true_parents", &[parents.len()], &parents)?;
            npz.add(
                "true_pivots",
                &[subjects.into(), parents.len(), 3],
                figure.pivots.concat().as_flattened(),
            )?;
            npz.finish()
        })?;
        Ok(staged.commit()?)
    }
}
