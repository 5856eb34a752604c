//! The normal equations of the bones step: 6×6 blocks, only where two bones share a vertex or a
//! joint. All poses have the same pattern, so it is analysed once.

use faer::linalg::solvers::Solve;
use faer::sparse::linalg::solvers::{Llt, SymbolicLlt};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Mat, MatMut, Side};

/// With this few bones nearly all are coupled, and a dense factorisation is quicker.
const MOST_DENSE: usize = 28;

pub(crate) struct NormalEquations {
    /// For each bone, the bones from itself up that it is coupled to, ascending.
    coupled: Vec<Vec<usize>>,
    pattern: SymbolicSparseColMat<usize>,
    analysis: SymbolicLlt<usize>,
}

impl NormalEquations {
    /// `pairs` are the coupled bones, the higher first.
    pub fn new(bones: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Option<Self> {
        let mut coupled: Vec<Vec<usize>> = (0..bones).map(|bone| vec![bone]).collect();
        pairs.for_each(|(a, b)| coupled[b].push(a));
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for others in &mut coupled {
            others.sort_unstable();
            others.dedup();
            for _ in 0..6 {
                rows.extend(others.iter().flat_map(|&other| 6 * other..6 * other + 6));
                starts.push(rows.len());
            }
        }
        let pattern = SymbolicSparseColMat::new_checked(6 * bones, 6 * bones, starts, None, rows);
        let analysis = SymbolicLlt::try_new(pattern.as_ref(), Side::Lower).ok()?;
        Some(Self { coupled, pattern, analysis })
    }

    /// The entries of a matrix of zeros.
    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.pattern.row_idx().len()]
    }

    /// The block of a matrix's entries at two coupled bones, with a ≥ b.
    #[inline]
    pub fn block<'a>(&self, entries: &'a mut [f64], a: usize, b: usize) -> MatMut<'a, f64> {
        let (start, height) = (self.pattern.col_ptr()[6 * b], 6 * self.coupled[b].len());
        let columns =
            MatMut::from_column_major_slice_mut(&mut entries[start..start + 6 * height], height, 6);
        columns.subrows_mut(6 * self.coupled[b].partition_point(|&other| other < a), 6)
    }

    /// `None` if the matrix is not positive definite.
    pub fn solve(&self, entries: &[f64], mut right: Mat<f64>) -> Option<Mat<f64>> {
        let matrix = SparseColMatRef::new(self.pattern.as_ref(), entries);
        if self.coupled.len() <= MOST_DENSE {
            matrix.to_dense().llt(Side::Lower).ok()?.solve_in_place(&mut right);
        } else {
            Llt::try_new_with_symbolic(self.analysis.clone(), matrix, Side::Lower)
                .ok()?
                .solve_in_place(&mut right);
        }
        Some(right)
    }
}
