//! Find the parts of a mesh that move together.
