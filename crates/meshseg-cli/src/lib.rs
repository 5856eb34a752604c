//! The meshseg command.
