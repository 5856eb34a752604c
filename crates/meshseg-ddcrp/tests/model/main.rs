//! The model against independent references, and on figures whose parts are known.

mod likelihood;
mod parts;
mod posterior;
mod reference;
mod sampler;
