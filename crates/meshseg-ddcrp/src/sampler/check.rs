use meshseg_mesh::{FaceGraph, Labeling};

use super::Sampler;
use super::forest::NONE;

impl Sampler<'_> {
    /// Checks the chain's bookkeeping against its links alone, slowly; for tests.
    ///
    /// # Panics
    /// If the parts are not the links' components, or any running sum, size or score has drifted.
    pub fn assert_consistent(&mut self) {
        let faces = self.links.len();
        let links: Vec<(u32, u32)> = (0..).zip(self.links.iter().copied()).collect();
        assert_eq!(FaceGraph::from_links(faces, &links).shells(), self.labeling());
        assert_eq!(self.graph.pieces(&self.part_of), Labeling::from_labels(&self.part_of));
        assert_eq!(self.part_count(), self.labeling().part_count());

        let mut expected = vec![(0, vec![0.0; self.evidence.sums_len()]); faces];
        for (face, link) in links {
            assert!(link == face || self.graph.neighbours(face as usize).contains(&link));
            let root = self.parts[self.part_of[face as usize] as usize].root;
            assert_eq!(self.forest.parent(face), if face == root { NONE } else { link });
            let mut above = face;
            while above != NONE {
                let (size, sums) = &mut expected[above as usize];
                *size += 1;
                self.evidence.accumulate(sums, face as usize, 1.0);
                above = self.forest.parent(above);
            }
        }
        let largest = expected.iter().flat_map(|(_, sums)| sums).fold(1.0, |a, b| b.abs().max(a));
        for (face, (size, sums)) in (0..).zip(&expected) {
            assert_eq!(self.forest.size(face), *size);
            self.forest.subtree_sums(face, &mut self.hanging);
            assert!(sums.iter().zip(&self.hanging).all(|(a, b)| (a - b).abs() < 1e-11 * largest));
        }
        for part in self.parts.iter().filter(|part| part.root != NONE) {
            let score = self.evidence.score(&expected[part.root as usize].1);
            assert!((score - part.score).abs() < 1e-6 * (1.0 + score.abs()));
        }
    }
}
