//! `cargo xtask eval`: how well each method's parts and rigs predict poses that it has not seen.

mod baselines;
mod case;
mod confidence;
mod known;
mod outside;
mod parts;
mod report;
mod rigs;
mod score;
mod skeleton;
mod skin;
mod wilcoxon;

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;

use case::Case;
pub use rigs::ScoreRig;

#[derive(Args)]
pub struct Eval {
    /// Pose sets, whose subjects' frames 3, 6, 9, ... are held out [default: generated figures]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    data: Vec<PathBuf>,
    /// Also learn on all of this set, and predict all of --test
    #[arg(long, value_name = "PATH", requires = "test")]
    train: Option<PathBuf>,
    /// Other subjects with the same faces as --train
    #[arg(long, value_name = "PATH", requires = "train")]
    test: Option<PathBuf>,
    /// Sets with `true_labels`, to count the true parts found in, besides generated figures
    #[arg(long, value_name = "PATH", num_args = 1..)]
    known: Vec<PathBuf>,
    /// How many of each generated figure to count true parts in
    #[arg(long, value_name = "N", default_value_t = 10)]
    figures: u64,
    #[command(flatten)]
    plan: parts::Plan,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR", default_value = "out/eval")]
    output: PathBuf,
    /// Also refresh the tables and plots of docs/evaluation.md
    #[arg(long, requires = "data")]
    docs: bool,
}

impl Eval {
    fn cases(&self) -> Result<Vec<Case>> {
        let split = self.data.iter().map(|path| Case::holding_out(path));
        let across = self.train.iter().zip(&self.test).map(|(a, b)| Case::across(a, b));
        let cases: Vec<Case> = split.chain(across).collect::<Result<_>>()?;
        if cases.is_empty() { Case::generated() } else { Ok(cases) }
    }

    pub fn run(&self) -> Result<()> {
        let both =
            |case: &Case| Ok((parts::compare(case, &self.plan)?, rigs::compare(case, &self.plan)?));
        let (parts, rigs): (Vec<_>, Vec<_>) =
            one_thread_each(&self.cases()?, both)?.into_iter().unzip();
        let (rigs, known) = (
            Vec::from_iter(rigs.into_iter().flatten()),
            known::recover(&self.known, self.figures)?,
        );
        let report = report::Report::new(&parts, &rigs, &known, &self.plan)?;
        print!("{}", report.full_tables());
        report.save(&self.output)?;
        if self.docs {
            report.refresh_docs(&crate::root().join("docs"))?;
        }
        eprintln!("written to {}", self.output.display());
        Ok(())
    }
}

/// Keeps every core busy with a case of its own. Each case has one thread, so
/// that all methods' times compare.
fn one_thread_each<T: Send>(
    cases: &[Case],
    job: impl Fn(&Case) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results: Vec<Option<Result<T>>> = cases.iter().map(|_| None).collect();
    let mut queue: Vec<_> = cases.iter().zip(&mut results).collect();
    queue.sort_by_key(|(case, _)| Reverse(case.train.face_count()));
    let queue = Mutex::new(queue.into_iter());
    let run = |case: &Case| {
        let (result, seconds) = timed(|| meshseg::with_threads(Some(1), || job(case)));
        eprintln!("{}: {seconds:.1} s", case.name);
        result?.with_context(|| case.name.clone())
    };
    // Plain threads: a rayon worker that waits on another pool would start a second case.
    let workers = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some((case, slot)) = queue.lock().ok().and_then(|mut rest| rest.next()) {
                    *slot = Some(run(case));
                }
            });
        }
    });
    drop(queue);
    results.into_iter().flatten().collect()
}

/// A result, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    sum / count
}

#[cfg(test)]
mod tests {
    use std::fs;

    use clap::Parser;

    fn xtask(arguments: &str, folder: &std::path::Path) -> anyhow::Result<()> {
        let words = arguments.split(' ').map(|word| word.replace('@', &folder.to_string_lossy()));
        crate::Task::parse_from(words).run()
    }

    #[test]
    fn an_outside_tool_joins_the_results() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        xtask("xtask figure --faces 600 --poses 18 -o @/dog.npz", folder)?;
        let truth = meshseg::io::read_npz_labels(&folder.join("dog.npz"), "true_labels")?.unwrap();
        fs::create_dir(folder.join("oracle"))?;
        meshseg::io::write_labels(fs::File::create(folder.join("oracle/dog.12.seg"))?, truth)?;
        fs::write(folder.join("oracle/dog.12.json"), r#"{"seconds": 7.5}"#)?;

        let case = super::Case::holding_out(&folder.join("dog.npz"))?;
        let options = meshseg::RigOptions { bones: Some(12), ..Default::default() };
        let rigged = meshseg::rig(&case.train, &options, &())?;
        let file = folder.join("oracle/dog.12.glb");
        rigged.save(&case.train.into(), &file, &Default::default(), &Default::default())?;

        let eval = "xtask eval --data @/dog.npz --counts 12 --bones 12 --seeds 2 --figures 1 --labels @/oracle -o @/out";
        xtask(eval, folder)?;
        let results: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("out/results.json"))?)?;
        let rows = results["parts"][0]["fixed"].as_array().unwrap();
        let oracle = rows.iter().find(|row| row["method"] == "oracle").unwrap();
        assert_eq!(oracle["adjusted_rand"], 1.0);
        assert_eq!(oracle["seconds"], 7.5);
        assert_eq!(oracle["pose_errors"].as_array().unwrap().len(), 6);
        assert!(oracle["p_value"].is_number());
        assert!(fs::read_to_string(folder.join("out/errors.svg"))?.contains("oracle"));

        assert_eq!(results["known"][1]["runs"][0], serde_json::json!([20, 20]));
        assert!(results["parts"][0]["calibration"]["sure_kept"].as_f64().unwrap() > 0.9);

        let rigs = &results["rigs"][0];
        let (ours, saved) = (&rigs["fixed"][0], &rigs["fixed"][1]);
        for figure in ["leading_bones", "rms_error", "held_out_error", "weight_roughness"] {
            assert_eq!(ours[figure].as_f64().unwrap(), saved[figure], "{figure}");
        }
        assert!((saved["rms_error"].as_f64().unwrap() / rigged.rig.rms_error - 1.0).abs() < 1e-3);
        assert!(
            (saved["normal_error"].as_f64().unwrap() / rigged.rig.normal_error - 1.0).abs() < 1e-3
        );
        assert!(saved["seconds"] == 7.5 && saved["between_keys_error"].is_null());
        assert!(rigs["rotation_only"][1]["pivot_error"].as_f64().unwrap() < 5.0);

        fs::write(folder.join("oracle/dog.12.seg"), "1\n2\n")?;
        assert!(format!("{:#}", xtask(eval, folder).unwrap_err()).contains("dog.12.seg"));
        Ok(())
    }
}
