//! Face graphs, welding, links between shells and labelings.

mod bodies;
mod bridges;
mod correspondence;
mod scenes;
mod small;
mod welding;
