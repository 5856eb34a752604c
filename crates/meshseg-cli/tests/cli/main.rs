//! The command as a user runs it.

mod bad_input;
mod evaluate;
mod segment;
mod workspace;
