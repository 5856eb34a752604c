//! The crate as its callers see it. Every input is made here.

mod alembic;
mod bad_input;
mod caches;
mod compression;
mod dialects;
mod fbx;
mod gltf;
mod limits;
mod mat;
mod materials;
mod mutation;
mod numpy;
mod objects;
mod round_trips;
mod samples;
mod sequences;
mod staging;
mod suspects;
