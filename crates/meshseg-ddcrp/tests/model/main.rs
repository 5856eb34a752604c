//! The model against independent references, and on figures whose parts are known.

mod invariance;
mod known;
mod likelihood;
mod messy;
mod options;
mod parts;
mod posterior;
mod reference;
mod sampler;
