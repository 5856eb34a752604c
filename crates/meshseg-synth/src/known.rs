//! A pose set with its right answer, and how much of that a labeling finds.

use meshseg_mesh::{Labeling, PoseSet};

use crate::Figure;

/// A pose set whose parts are known.
#[derive(Debug, Clone, PartialEq)]
pub struct KnownParts {
    /// Single-precision frames of triangles.
    pub poses: PoseSet,
    /// Each face's part. A face whose corners mainly follow different bones has none.
    pub true_parts: Vec<Option<u32>>,
    /// Each part's parent. A root or a loose piece has none.
    pub parents: Vec<Option<usize>>,
    /// For each part, the point of the first reference that it turns around.
    pub pivots: Vec<[f64; 3]>,
}

impl KnownParts {
    /// The number of true parts.
    pub fn part_count(&self) -> usize {
        self.parents.len()
    }
}

impl From<Figure> for KnownParts {
    fn from(Figure { poses, labels, parents, mut pivots, .. }: Figure) -> Self {
        let true_parts = labels.labels().iter().copied().map(Some).collect();
        Self { poses, true_parts, parents, pivots: pivots.swap_remove(0) }
    }
}

/// How many true parts share over half of their union with some part of `labeling`. Faces with no
/// true part do not count.
///
/// # Panics
/// If the two are of different numbers of faces.
pub fn true_parts_found(true_parts: &[Option<u32>], labeling: &Labeling) -> usize {
    assert_eq!(true_parts.len(), labeling.labels().len(), "one label for each face");
    let judged = true_parts.iter().zip(labeling.labels());
    let (truth, found): (Vec<u32>, Vec<u32>) =
        judged.filter_map(|(&truth, &found)| Some((truth?, found))).unzip();
    let (truth, found) = (Labeling::from_labels(&truth), Labeling::from_labels(&found));
    let matches = |&(a, b, shared): &(u32, u32, usize)| {
        2 * shared > truth.sizes()[a as usize] + found.sizes()[b as usize] - shared
    };
    truth.overlaps(&found).into_iter().filter(matches).count()
}
