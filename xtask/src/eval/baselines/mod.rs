//! Other ways to segment a mesh by its motion.

mod agglomerative;
mod eigen;
mod features;
mod kmeans;
mod mesh_crp;
mod spectral;

use anyhow::Result;
use meshseg::mesh::FaceGraph;
use meshseg::{Labeling, PoseSet};

use super::score::{Run, Time};
use super::timed;
use agglomerative::Dendrogram;
use kmeans::kmeans;
pub use mesh_crp::mesh_crp;

/// A method that needs a count, with the work that all counts share already done.
pub struct Clusterer {
    pub name: &'static str,
    is_random: bool,
    /// Each run is charged for all of the shared work.
    shared_seconds: f64,
    /// From a count and a seed.
    cluster: Box<dyn Fn(usize, u64) -> Labeling>,
}

impl Clusterer {
    /// Each method, ready for counts up to `most`.
    pub fn all(poses: &PoseSet, graph: &FaceGraph, most: usize) -> Result<Vec<Self>> {
        let (rotations, rotation_seconds) = timed(|| features::rotations(poses));
        let rotations = rotations?;
        let (tree, tree_seconds) = timed(|| Dendrogram::new(&rotations, graph));
        let (embedding, embedding_seconds) = timed(|| spectral::embedding(&rotations, graph, most));
        let (tracks, track_seconds) = timed(|| features::tracks(poses));
        let (embedding, tracks) = (embedding?, tracks?);
        Ok(vec![
            Self {
                name: "agglomerative",
                is_random: false,
                shared_seconds: rotation_seconds + tree_seconds,
                cluster: Box::new(move |count, _| tree.cut(count)),
            },
            Self {
                name: "spectral",
                is_random: true,
                shared_seconds: rotation_seconds + embedding_seconds,
                cluster: Box::new(move |count, seed| spectral::cluster(&embedding, count, seed)),
            },
            Self {
                name: "k-means",
                is_random: true,
                shared_seconds: track_seconds,
                cluster: Box::new(move |count, seed| kmeans(tracks.as_ref(), count, seed)),
            },
        ])
    }

    /// One run for each seed, or just one if seeds make no difference.
    pub fn runs(&self, count: usize, seeds: u64) -> Vec<Run> {
        let run = |seed| {
            let (labeling, seconds) = timed(|| (self.cluster)(count, seed));
            Run { labeling, time: Time::here(self.shared_seconds + seconds) }
        };
        (0..if self.is_random { seeds } else { 1 }).map(run).collect()
    }
}

#[cfg(test)]
mod tests {
    use meshseg::ddcrp::Prior;
    use meshseg::mesh::Surface;
    use meshseg_synth::{Figure, FigureSpec};

    use super::*;

    fn figure() -> (Figure, Surface) {
        let figure = FigureSpec { softness: 0.3, poses: 18, ..FigureSpec::default() }.generate();
        let surface = Surface::new(&figure.poses);
        (figure, surface)
    }

    #[test]
    fn each_clusterer_finds_much_of_the_true_parts() -> Result<()> {
        let (figure, surface) = figure();
        let count = figure.labels.part_count();
        let clusterers = Clusterer::all(&figure.poses, surface.graph(), count)?;
        for (clusterer, least) in clusterers.iter().zip([0.7, 0.5, 0.4]) {
            let found = &clusterer.runs(count, 1)[0].labeling;
            let agreement = found.adjusted_rand(&figure.labels);
            assert_eq!(found.part_count(), count, "{}", clusterer.name);
            assert!(agreement > least, "{}: {agreement}", clusterer.name);
        }
        let agglomerated = &clusterers[0].runs(count, 1)[0].labeling;
        assert_eq!(&surface.graph().pieces(agglomerated.labels()), agglomerated);
        Ok(())
    }

    #[test]
    fn mesh_crp_merges_down_to_about_the_true_parts() -> Result<()> {
        let (figure, surface) = figure();
        let prior = Prior::scaled(&figure.poses, &surface, 1.0)?;
        let (found, trace) = mesh_crp(&figure.poses, &surface, &prior, 60, 20, 0)?;
        let agreement = found.adjusted_rand(&figure.labels);
        assert!(found.part_count() < 30, "{} parts", found.part_count());
        assert!(agreement > 0.8, "{agreement}");
        assert!(trace[trace.len() - 1].1 > trace[0].1);
        Ok(())
    }
}
