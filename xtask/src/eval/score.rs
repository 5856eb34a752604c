//! From a method's labels to its row of the table.

use anyhow::Result;
use meshseg::Labeling;
use meshseg::ddcrp::Prediction;
use meshseg::mesh::FaceGraph;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::{mean, wilcoxon};

/// With fewer poses, no outcome of the signed-rank test reaches p < 0.05.
const FEWEST_TESTED: usize = 6;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Time {
    pub seconds: f64,
    /// Given only by outside tools; the methods here have one thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<usize>,
}

impl Time {
    pub fn here(seconds: f64) -> Option<Self> {
        Some(Self { seconds, threads: None })
    }

    fn mean(runs: &[Run]) -> Option<Self> {
        let times: Vec<Self> = runs.iter().map(|run| run.time).collect::<Option<_>>()?;
        Some(Self { seconds: mean(times.iter().map(|time| time.seconds)), ..*times.first()? })
    }
}

/// What a method gave for one seed.
pub struct Run {
    pub labeling: Labeling,
    pub time: Option<Time>,
}

/// One method on one case. Figures are means over its runs, one for each seed.
#[derive(Clone, Serialize)]
pub struct Row {
    pub method: String,
    /// The number of parts asked for, unless the method inferred it.
    pub count: Option<usize>,
    pub parts: f64,
    pub pieces: f64,
    pub error: f64,
    /// The standard deviation of the error over the runs, if there are several.
    pub error_spread: Option<f64>,
    #[serde(flatten)]
    pub time: Option<Time>,
    pub adjusted_rand: Option<f64>,
    /// Of the signed-rank test against meshseg.
    pub p_value: Option<f64>,
    /// The error in each distinct held-out pose.
    pub pose_errors: Vec<f64>,
}

pub struct Scorer<'a> {
    pub case: &'a Case,
    pub graph: &'a FaceGraph,
}

impl Scorer<'_> {
    pub fn row(&self, method: &str, count: Option<usize>, runs: &[Run]) -> Result<Row> {
        let predict = |run: &Run| Prediction::new(&self.case.test, &run.labeling, None);
        let predictions: Vec<_> = runs.iter().map(predict).collect::<Result<_, _>>()?;
        let errors = predictions.iter().map(|prediction| prediction.overall.mean_error);
        let error = mean(errors.clone());
        let squares: f64 = errors.map(|own| (own - error).powi(2)).sum();
        let pose_error = |&frame: &usize| {
            let poses = predictions.iter().flat_map(|prediction| &prediction.poses);
            mean(poses.filter(|pose| pose.0 == frame).map(|pose| pose.1.mean_error))
        };
        let labelings = || runs.iter().map(|run| &run.labeling);
        let agreement = |truth| mean(labelings().map(|found| found.adjusted_rand(truth)));
        Ok(Row {
            method: method.into(),
            count,
            parts: mean(labelings().map(|found| found.part_count() as f64)),
            pieces: mean(
                labelings().map(|found| self.graph.pieces(found.labels()).part_count() as f64),
            ),
            error,
            error_spread: (runs.len() > 1).then(|| (squares / (runs.len() - 1) as f64).sqrt()),
            time: Time::mean(runs),
            adjusted_rand: self.case.truth.as_ref().map(agreement),
            p_value: None,
            pose_errors: self.case.distinct_poses.iter().map(pose_error).collect(),
        })
    }
}

/// Tests each row after the first against the first.
pub fn test_against_first(rows: &mut [Row]) {
    let Some((ours, others)) = rows.split_first_mut() else { return };
    for row in others {
        let pairs = row.pose_errors.iter().zip(&ours.pose_errors);
        let differences: Vec<f64> = pairs.map(|(theirs, ours)| theirs - ours).collect();
        row.p_value = (differences.len() >= FEWEST_TESTED).then(|| wilcoxon::p_value(&differences));
    }
}
