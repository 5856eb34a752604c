//! Face graphs, welding, links between shells and labelings.

mod bodies;
mod bridges;
mod scenes;
mod small;
mod welding;
