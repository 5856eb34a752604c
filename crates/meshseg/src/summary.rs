//! The content of `summary.json`.

use meshseg_ddcrp::{Shortcuts, TracePoint};
use meshseg_io::Loaded;
use meshseg_mesh::{Labeling, Mirror, Surface};
use petgraph::graph::NodeIndex;
use serde::{Deserialize, Serialize};

use crate::colours::part_colours;
use crate::{Options, Segmentation};

/// The version of the layout of `summary.json` and the files beside it.
pub const FORMAT_VERSION: u32 = 2;

/// One part at a glance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartSummary {
    /// Its number.
    pub part: usize,
    /// Its number of faces.
    pub size: usize,
    /// The total weight of its faces.
    pub weight: f64,
    /// Its faces' mean distance from its least-squares motion, as a percentage of the reference's diagonal.
    pub error: f64,
    /// The parts that it borders on, ascending.
    pub neighbours: Vec<usize>,
    /// With symmetry, its mirror image: itself if it straddles the plane.
    pub mirror: Option<usize>,
    /// Its colour in every picture, as red, green and blue.
    pub colour: [u8; 3],
}

pub(crate) fn part_summaries(
    surface: &Surface,
    labeling: &Labeling,
    face_error: &[f64],
    mirror: Option<&Mirror>,
) -> Vec<PartSummary> {
    let graph = surface.graph().part_graph(labeling);
    let mirrors = mirror.map(|mirror| mirror.parts(labeling));
    let mut totals = vec![(0.0, 0.0); labeling.part_count()];
    for (face, (&part, error)) in labeling.labels().iter().zip(face_error).enumerate() {
        totals[part as usize].0 += surface.weight(face);
        totals[part as usize].1 += surface.weight(face) * error;
    }
    let summary = |(part, (colour, (weight, error))): (usize, ([u8; 3], (f64, f64)))| {
        let mut neighbours: Vec<usize> =
            graph.neighbors(NodeIndex::new(part)).map(NodeIndex::index).collect();
        neighbours.sort_unstable();
        PartSummary {
            part,
            size: labeling.sizes()[part],
            weight,
            error: error / weight,
            neighbours,
            mirror: mirrors.as_ref().and_then(|mirrors| mirrors[part]),
            colour,
        }
    };
    part_colours(&graph).into_iter().zip(totals).enumerate().map(summary).collect()
}

/// The time that each step took.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Seconds {
    /// Reading the input.
    pub read: f64,
    /// Finding the parts and their motions.
    pub solve: f64,
    /// Writing the output.
    pub write: f64,
}

/// One independent run.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChainSummary {
    /// The number of parts in its best result.
    pub parts: usize,
    /// The adjusted Rand index between that result and the reported one.
    pub agreement: f64,
    /// Its course.
    pub trace: Vec<TracePoint>,
}

/// How far independent runs agree with the reported parts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The lowest adjusted Rand index of any chain.
    pub adjusted_rand: f64,
    /// The share of faces whose confidence is at least 0.9.
    pub confident_faces: f64,
}

impl std::fmt::Display for Agreement {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let verdict = match self.adjusted_rand {
            0.95.. => "agree closely",
            0.8.. => "mostly agree",
            _ => "disagree, so other parts fit about as well",
        };
        let (percent, index) = ((100.0 * self.confident_faces).floor(), self.adjusted_rand);
        write!(
            out,
            "the chains {verdict} (adjusted Rand index {index:.3}); {percent}% of faces are sure of their part"
        )
    }
}

/// A run in figures. docs/usage.md describes each field.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes them, as the fields of summary.json")]
pub struct Summary {
    pub format_version: u32,
    pub meshseg_version: &'static str,
    pub interrupted: bool,
    pub parts: usize,
    pub faces: usize,
    pub vertices: usize,
    pub frames: usize,
    pub poses: usize,
    pub subjects: usize,
    pub log_likelihood: f64,
    pub mean_error: f64,
    pub agreement: Option<Agreement>,
    pub seconds: Seconds,
    pub command: Option<String>,
    pub settings: Options,
    pub labels_given: bool,
    pub shortcuts: Shortcuts,
    pub warnings: Vec<String>,
    pub part_details: Vec<PartSummary>,
    pub chains: Vec<ChainSummary>,
    pub subject_names: Vec<String>,
    pub frame_names: Vec<String>,
    pub frame_numbers: Vec<Option<usize>>,
}

impl Segmentation {
    /// The run in figures. `input` is what was segmented.
    pub fn summary(&self, input: &Loaded) -> Summary {
        let chains =
            self.solution.iter().flat_map(|solution| &solution.chains).map(|chain| ChainSummary {
                parts: chain.best.part_count(),
                agreement: chain.best.adjusted_rand(&self.labeling),
                trace: chain.trace.clone(),
            });
        let chains: Vec<ChainSummary> = chains.collect();
        let confident =
            self.face_confidence.iter().filter(|&&confidence| confidence >= 0.9).count();
        let agreement = (chains.len() > 1 && !self.is_interrupted()).then(|| Agreement {
            adjusted_rand: chains.iter().map(|chain| chain.agreement).fold(1.0, f64::min),
            confident_faces: confident as f64 / self.face_confidence.len() as f64,
        });
        let sweeps = self.solution.as_ref().map(|_| self.options.settings().sweeps_per_chain());
        Summary {
            format_version: FORMAT_VERSION,
            meshseg_version: env!("CARGO_PKG_VERSION"),
            interrupted: self.is_interrupted(),
            parts: self.labeling.part_count(),
            faces: input.poses.face_count(),
            vertices: input.poses.vertex_count(),
            frames: input.poses.frames().len(),
            poses: input.poses.pose_count(),
            subjects: input.poses.subjects().len(),
            log_likelihood: self.motions.log_likelihood(),
            mean_error: self.mean_error(),
            seconds: Seconds { solve: self.seconds, ..Seconds::default() },
            command: None,
            settings: Options { sweeps, labels: None, ..self.options.clone() },
            labels_given: self.solution.is_none(),
            shortcuts: self
                .solution
                .as_ref()
                .map(|solution| solution.shortcuts)
                .unwrap_or_default(),
            warnings: input.warnings.clone(),
            part_details: self.parts.clone(),
            chains,
            agreement,
            subject_names: input.subject_names.clone(),
            frame_names: input.frame_names.clone(),
            frame_numbers: input.frame_numbers.clone(),
        }
    }
}
