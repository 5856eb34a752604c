//! The command as a user runs it.

mod bad_input;
mod segment;
mod workspace;
