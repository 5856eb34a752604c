//! The command as a user runs it.

mod bad_input;
mod documented;
mod evaluate;
mod frame_numbers;
mod labels;
mod lost_runs;
mod npz;
mod released;
mod rig;
mod rivals;
mod segment;
mod skeleton;
mod workspace;
