//! Ward's agglomerative clustering (1963), merging only clusters that touch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use faer::Mat;
use meshseg::Labeling;
use meshseg::mesh::FaceGraph;
use petgraph::unionfind::UnionFind;

use super::features::squared_distance;

/// Every merge, in order. Each names one face of either cluster.
pub struct Dendrogram {
    faces: usize,
    merges: Vec<(u32, u32)>,
}

/// Clusters, each kept under one of its faces.
struct Clusters {
    means: Mat<f64>,
    /// Zero for a cluster that has been absorbed.
    sizes: Vec<u32>,
}

/// A merge's cost, and both clusters with the sizes that it is valid for.
type Offer = Reverse<(u64, [(u32, u32); 2])>;

impl Clusters {
    fn offer(&self, a: u32, b: u32) -> Offer {
        let (m, n) = (self.sizes[a as usize], self.sizes[b as usize]);
        let squared = squared_distance(self.means.col(a as usize), self.means.col(b as usize));
        let cost = squared * f64::from(m) * f64::from(n) / f64::from(m + n);
        // Floats that are not negative sort as their bits do.
        Reverse((cost.to_bits(), [(a, m), (b, n)]))
    }

    fn absorb(&mut self, kept: usize, gone: usize) {
        let gone_size = std::mem::take(&mut self.sizes[gone]);
        self.sizes[kept] += gone_size;
        let share = f64::from(gone_size) / f64::from(self.sizes[kept]);
        for row in 0..self.means.nrows() {
            self.means[(row, kept)] += share * (self.means[(row, gone)] - self.means[(row, kept)]);
        }
    }
}

impl Dendrogram {
    pub fn new(features: &Mat<f64>, graph: &FaceGraph) -> Self {
        let faces = graph.len();
        let mut clusters = Clusters { means: features.clone(), sizes: vec![1; faces] };
        let mut neighbours: Vec<_> =
            (0..faces).map(|face| graph.neighbours(face).to_vec()).collect();
        let mut offers: BinaryHeap<Offer> =
            graph.links().map(|(a, b)| clusters.offer(a, b)).collect();
        let (mut sets, mut merges) = (UnionFind::new(faces), Vec::new());
        while let Some(Reverse((_, pair))) = offers.pop() {
            if pair.iter().any(|&(cluster, size)| clusters.sizes[cluster as usize] != size) {
                continue;
            }
            let [(a, _), (b, _)] = pair;
            sets.union(a, b);
            let (kept, gone) = if sets.find(a) == a { (a, b) } else { (b, a) };
            clusters.absorb(kept as usize, gone as usize);
            merges.push((a, b));

            let both = [a, b].map(|cluster| std::mem::take(&mut neighbours[cluster as usize]));
            let current = both.into_iter().flatten().map(|other| sets.find_mut(other));
            let mut around: Vec<u32> = current.filter(|&other| other != kept).collect();
            around.sort_unstable();
            around.dedup();
            offers.extend(around.iter().map(|&other| clusters.offer(kept, other)));
            neighbours[kept as usize] = around;
        }
        Self { faces, merges }
    }

    /// `count` clusters, or one for each shell if those are more.
    pub fn cut(&self, count: usize) -> Labeling {
        let mut sets = UnionFind::new(self.faces);
        for &(a, b) in self.merges.iter().take(self.faces - count) {
            sets.union(a, b);
        }
        Labeling::from_labels(&sets.into_labeling())
    }
}
