//! The parts that other poses of the same figure might have given.

use meshseg_mesh::Labeling;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::{Partition, Problem, Region, first_cut};
use crate::confidence::agreement;
use crate::{Evidence, Monitor};

/// The patches that replicates work on: so many, or so many for each part if that is more.
const PATCHES: usize = 800;
const PATCHES_PER_PART: usize = 40;

impl Problem<'_> {
    /// For each face, the share of `count` replicates that agree with its part in `found`, the
    /// result on all poses. Each solves the problem again, briefly, on a run of the poses. Half of
    /// them cut anew within those parts; the rest start from nothing, on any `other` evidence.
    pub fn steadiness(
        &self,
        found: &Labeling,
        other: Option<&Evidence>,
        count: usize,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Vec<f32> {
        let stream = |number: usize| Pcg64::new(seed.into(), (1 << 32) + number as u128);
        let (sites, parts) = (self.numbers(), found.part_count());
        let (faces, wanted) = (self.region(&sites), PATCHES.max(PATCHES_PER_PART * parts));
        let coarse =
            self.coarsened(&Partition::new(faces, found.labels()), wanted, &mut stream(count));
        let (graph, poses) = (&coarse.graph, self.evidence.poses_per_side());
        let other = other.map(|evidence| evidence.averaged(&coarse.patch_of, graph.len()));
        // A third of the poses differs from all of them about as much as a fresh set would.
        let taken = poses.div_ceil(3);
        let solve = |number: usize| {
            let is_fresh = number % 2 == 1;
            let all = other.as_ref().filter(|_| is_fresh).unwrap_or(&coarse.evidence);
            let evidence = &all.of_some_poses(number * poses / count, taken);
            let region = Region { evidence, graph, sites: &sites[..graph.len()], ..faces };
            let (mut replicate, rng) =
                (Partition::new(region, &coarse.labels), &mut stream(number));
            if replicate.is_content() {
                replicate.restore_count(parts, rng);
            } else {
                let part = |patch: u32| coarse.labels[patch as usize];
                replicate = first_cut(region, parts, |a, b| is_fresh || part(a) == part(b), rng);
            }
            Labeling::from_labels(&replicate.labels)
        };
        let numbers = (0..count).into_par_iter().with_max_len(1);
        let replicates: Vec<Labeling> =
            numbers.filter(|_| !monitor.should_stop()).map(solve).collect();
        let mut sizes = vec![0; graph.len()];
        coarse.patch_of.iter().for_each(|&patch| sizes[patch as usize] += 1);
        let found = Labeling::from_labels(&coarse.labels);
        coarse.on_faces(&agreement(&found, &Vec::from_iter(&replicates), |patch| {
            sizes[patch as usize]
        }))
    }
}
