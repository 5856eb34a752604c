//! Small symmetric factorisations, multivariate gamma and their SIMD batches.
