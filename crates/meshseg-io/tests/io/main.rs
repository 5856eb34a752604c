//! The crate as its callers see it. Every input is made here.

mod bad_input;
mod dialects;
mod numpy;
mod round_trips;
mod samples;
mod sequences;
mod staging;
