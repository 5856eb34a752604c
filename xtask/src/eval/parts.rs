//! The comparison of segmentations on one case.

use anyhow::Result;
use clap::Args;
use meshseg::ddcrp::Motions;
use meshseg::mesh::Surface;
use meshseg::{Method, Options, Segmentation, segment};
use serde::Serialize;

use super::baselines::{Clusterer, mesh_crp};
use super::case::Case;
use super::confidence::{Calibration, calibrate};
use super::outside::Tool;
use super::score::{Row, Run, Scorer, Time, test_against_first};
use super::timed;

pub const OURS: &str = "meshseg";
const GIBBS: &str = "gibbs";
const MESH_CRP: &str = "mesh-crp";
pub const NOISES: [f64; 5] = [0.1, 0.3, 1.0, 3.0, 10.0];

#[derive(Args)]
pub struct Plan {
    /// The fixed numbers of parts to compare at; the summary shows the middle one
    #[arg(long, value_name = "K", num_args = 1.., default_values_t = [10, 20, 40])]
    pub counts: Vec<usize>,
    /// The number of bones to compare rigs at
    #[arg(long, value_name = "K", default_value_t = 20)]
    pub bones: usize,
    /// How many seeds each way of finding parts runs with
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Sweeps of the plain Gibbs sampler and of mesh-crp
    #[arg(long, value_name = "N", default_value_t = 30)]
    sweeps: usize,
    /// Folders of other tools' results, as SET.K.seg and SET.K.rig.npz, with any {"seconds": ...} in SET.K.json
    #[arg(long = "labels", value_name = "DIR", num_args = 1.., value_parser = Tool::in_folder)]
    pub tools: Vec<Tool>,
}

/// A method's log-likelihood against time, for the first seed.
#[derive(Serialize)]
pub struct Course {
    pub method: &'static str,
    /// Seconds and the best so far. The last point is the result, scored on all the training data.
    pub points: Vec<(f64, f64)>,
}

impl Course {
    fn new(method: &'static str, mut points: Vec<(f64, f64)>, result: (f64, f64)) -> Self {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        (1..points.len()).for_each(|i| points[i].1 = points[i].1.max(points[i - 1].1));
        points.push(result);
        Self { method, points }
    }
}

#[derive(Serialize)]
pub struct Comparison {
    pub set: String,
    pub faces: usize,
    pub training_poses: usize,
    pub held_out_poses: usize,
    /// The methods that infer a count, meshseg first, then the others at its count.
    pub inferred: Vec<Row>,
    /// All methods at each fixed count, meshseg first.
    pub fixed: Vec<Row>,
    /// meshseg with each noise factor, for the first seed.
    pub by_noise: Vec<(f64, Row)>,
    pub courses: Vec<Course>,
    pub calibration: Option<Calibration>,
}

struct Experiment<'a> {
    plan: &'a Plan,
    case: &'a Case,
    surface: &'a Surface,
    scorer: Scorer<'a>,
}

pub fn compare(case: &Case, plan: &Plan) -> Result<Comparison> {
    let surface = &Surface::new(&case.train);
    let experiment =
        Experiment { plan, case, surface, scorer: Scorer { case, graph: surface.graph() } };

    let (ours, first) = experiment.meshseg(OURS, plan.seeds, Options::default())?;
    let plain = Options {
        sampler: Method::Gibbs,
        sweeps: Some(plan.sweeps),
        chains: 1,
        ..Options::default()
    };
    let (gibbs, first_gibbs) = experiment.meshseg(GIBBS, plan.seeds, plain)?;
    let (crp, crp_course) = experiment.mesh_crp(&first)?;

    let our_count = ours.parts.round() as usize;
    let possible = surface.shells().part_count()..=case.train.face_count();
    let counts = plan.counts.iter().copied().filter(|count| possible.contains(count));
    let most = counts.clone().fold(our_count, usize::max);
    let clusterers = Clusterer::all(&case.train, surface.graph(), most)?;

    let mut inferred = vec![ours, gibbs, crp];
    inferred.extend(experiment.others(&clusterers, our_count)?);
    test_against_first(&mut inferred);

    let mut fixed = Vec::new();
    for count in counts {
        let options = Options { parts: Some(count), ..Options::default() };
        let mut rows = vec![experiment.meshseg(OURS, plan.seeds, options)?.0];
        rows.extend(experiment.others(&clusterers, count)?);
        test_against_first(&mut rows);
        fixed.extend(rows);
    }

    let with_noise = |noise| {
        Ok((noise, experiment.meshseg(OURS, 1, Options { noise, ..Options::default() })?.0))
    };
    Ok(Comparison {
        set: case.name.clone(),
        faces: case.train.face_count(),
        training_poses: case.train.pose_count(),
        held_out_poses: case.test.pose_count(),
        inferred,
        fixed,
        by_noise: NOISES.into_iter().map(with_noise).collect::<Result<_>>()?,
        courses: vec![course(OURS, &first), course(GIBBS, &first_gibbs), crp_course],
        calibration: calibrate(&case.all)?,
    })
}

impl Experiment<'_> {
    /// The row for these options, and the first seed's result.
    fn meshseg(&self, name: &str, seeds: u64, options: Options) -> Result<(Row, Segmentation)> {
        let solve = |seed| segment(&self.case.train, &Options { seed, ..options.clone() }, &());
        let mut found: Vec<Segmentation> = (0..seeds).map(solve).collect::<Result<_, _>>()?;
        let run = |own: &Segmentation| Run {
            labeling: own.labeling.clone(),
            time: Time::here(own.seconds),
        };
        let runs: Vec<Run> = found.iter().map(run).collect();
        Ok((self.scorer.row(name, options.parts, &runs)?, found.swap_remove(0)))
    }

    /// mesh-crp under the prior of `ours`, starting from twice as many parts.
    fn mesh_crp(&self, ours: &Segmentation) -> Result<(Row, Course)> {
        let (poses, prior) = (&self.case.train, &ours.prior);
        let start = 2 * ours.labeling.part_count();
        let solve = |seed| {
            let (found, seconds) =
                timed(|| mesh_crp(poses, self.surface, prior, start, self.plan.sweeps, seed));
            found.map(|(labeling, trace)| {
                (Run { labeling, time: Time::here(seconds) }, (trace, seconds))
            })
        };
        let (runs, mut traces): (Vec<Run>, Vec<_>) =
            (0..self.plan.seeds).map(solve).collect::<Result<_>>()?;
        let (trace, seconds) = traces.swap_remove(0);
        let reached = Motions::new(poses, prior, &runs[0].labeling, None)?.log_likelihood();
        Ok((
            self.scorer.row(MESH_CRP, None, &runs)?,
            Course::new(MESH_CRP, trace, (seconds, reached)),
        ))
    }

    /// The rows of the methods that are told a count.
    fn others(&self, clusterers: &[Clusterer], count: usize) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for clusterer in clusterers {
            let runs = clusterer.runs(count, self.plan.seeds);
            rows.push(self.scorer.row(clusterer.name, Some(count), &runs)?);
        }
        for tool in &self.plan.tools {
            if let Some(run) = tool.parts(self.case, count)? {
                rows.push(self.scorer.row(&tool.name, Some(count), &[run])?);
            }
        }
        Ok(rows)
    }
}

/// The course of all chains, which on one thread run one after another.
fn course(method: &'static str, found: &Segmentation) -> Course {
    let chains = found.solution.iter().flat_map(|solution| &solution.chains);
    let trace = chains.flat_map(|chain| &chain.trace).map(|at| (at.seconds, at.log_likelihood));
    Course::new(method, trace.collect(), (found.seconds, found.motions.log_likelihood()))
}
