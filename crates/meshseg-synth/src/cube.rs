//! The unit cube, from which blocks, debris and studs are built.

use glam::DVec3;

/// Each side's outward normal and its corners, anticlockwise from outside.
pub const SIDES: [(DVec3, [u32; 4]); 6] = [
    (DVec3::NEG_X, [0, 4, 6, 2]),
    (DVec3::X, [1, 3, 7, 5]),
    (DVec3::NEG_Y, [0, 1, 5, 4]),
    (DVec3::Y, [2, 6, 7, 3]),
    (DVec3::NEG_Z, [0, 2, 3, 1]),
    (DVec3::Z, [4, 5, 7, 6]),
];
pub const CORNERS: u32 = 8;
pub const TRIANGLES: usize = 12;

/// A corner's coordinates are the bits of its number.
pub fn corner(number: u32) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|bit| f64::from(number >> bit & 1)))
}

pub fn halves([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// The triangles of separate cubes, whose corners are numbered from `first_vertex`.
pub fn triangles(cubes: usize, first_vertex: usize) -> impl Iterator<Item = [u32; 3]> {
    let firsts = (0..cubes as u32).map(move |cube| first_vertex as u32 + CORNERS * cube);
    firsts.flat_map(|first| SIDES.iter().flat_map(move |side| halves(side.1.map(|c| first + c))))
}
