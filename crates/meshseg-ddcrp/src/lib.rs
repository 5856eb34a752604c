//! The ddCRP mesh model: likelihood, Gibbs sampler, search and part motions.
