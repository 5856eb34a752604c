//! The command as a user runs it.

mod bad_input;
mod evaluate;
mod frame_numbers;
mod labels;
mod rig;
mod segment;
mod workspace;
