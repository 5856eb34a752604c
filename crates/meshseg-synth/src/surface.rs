//! An even mesh of the body at any face count. Flips and relaxation follow Botsch and Kobbelt,
//! "A Remeshing Approach to Multiresolution Modeling" (2004).

use glam::DVec3;
use meshseg_mesh::Polygons;
use rayon::prelude::*;

use crate::body;
use crate::contour::contour;
use crate::decimate::decimate;
use crate::half_mesh::{HalfMesh, area_normal};

/// With fewer faces, the smallest parts would vanish.
const FEWEST_FACES: usize = 200;
/// Decimation evens out the contour only if it removes most of it. Finer meshes are subdivided.
const MOST_DECIMATED_FACES: usize = 10_000;
/// Beyond this, triangles are so flat against the skin that subdivision keeps their shape.
const MOST_RELAXED_FACES: usize = 50_000;
const RELAXATION_ROUNDS: usize = 4;

/// The vertices and triangles of the whole body.
pub fn mesh_body(faces: usize) -> (Vec<DVec3>, Polygons) {
    let (mut coarse_faces, mut subdivisions) = (faces.max(FEWEST_FACES), 0);
    while coarse_faces > MOST_DECIMATED_FACES {
        coarse_faces = coarse_faces.div_ceil(4);
        subdivisions += 1;
    }
    let mut half = decimate(contour(), coarse_faces.div_ceil(2));
    settle(&mut half, 0);
    for _ in 0..subdivisions {
        let old_vertices = half.points.len();
        half.subdivide();
        settle(&mut half, old_vertices);
    }
    half.mirrored()
}

/// Puts the vertices from `first_new` onwards on the skin, and improves the triangles.
fn settle(mesh: &mut HalfMesh, first_new: usize) {
    mesh.points[first_new..].par_iter_mut().for_each(|point| *point = body::onto_skin(*point));
    if 2 * mesh.triangles.len() <= MOST_RELAXED_FACES {
        let mut fans = mesh.fans();
        for _ in 0..RELAXATION_ROUNDS {
            for face in 0..mesh.triangles.len() {
                (0..3).for_each(|side| flip_if_better(mesh, &mut fans, face, side));
            }
            let moved = fans.par_iter().enumerate().map(|(vertex, fan)| relaxed(mesh, vertex, fan));
            mesh.points = moved.collect();
        }
    }
}

/// Proportional to area over squared side lengths: greatest for an equilateral triangle.
fn roundness([a, b, c]: [DVec3; 3]) -> f64 {
    let squared_sides = a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a);
    area_normal([a, b, c]).length() / squared_sides
}

fn flip_if_better(mesh: &mut HalfMesh, fans: &mut [Vec<usize>], face: usize, side: usize) {
    /// How much farther from the skin the new edge may lie, as a share of its length.
    const SAG: f64 = 0.08;
    let [a, b, c] = [0, 1, 2].map(|step| mesh.triangles[face][(side + step) % 3]);
    let joins = |face: usize, vertex| mesh.triangles[face].contains(&vertex);
    let Some(&twin) = fans[a].iter().find(|&&other| other != face && joins(other, b)) else {
        return;
    };
    let d = mesh.triangles[twin].iter().sum::<usize>() - a - b;
    if (mesh.on_seam(c) && mesh.on_seam(d)) || fans[c].iter().any(|&other| joins(other, d)) {
        return;
    }
    let flipped = [[c, a, d], [d, b, c]];
    let [left, right] = flipped.map(|corners| corners.map(|vertex| mesh.points[vertex]));
    let worst_now = roundness(mesh.corners(face)).min(roundness(mesh.corners(twin)));
    let sag = |i: usize, j: usize| body::distance(mesh.points[i].midpoint(mesh.points[j])).abs();
    if roundness(left).min(roundness(right)) > worst_now
        && area_normal(left).dot(area_normal(right)) > 0.0
        && sag(c, d) < sag(a, b) + SAG * mesh.points[c].distance(mesh.points[d])
    {
        [mesh.triangles[face], mesh.triangles[twin]] = flipped;
        fans[a].retain(|&other| other != twin);
        fans[b].retain(|&other| other != face);
        fans[c].push(twin);
        fans[d].push(face);
    }
}

/// Slides a vertex over the skin towards the middle of its fan.
fn relaxed(mesh: &HalfMesh, vertex: usize, fan: &[usize]) -> DVec3 {
    let (mut moment, mut normal, mut area) = (DVec3::ZERO, DVec3::ZERO, 0.0);
    for corners in fan.iter().map(|&face| mesh.corners(face)) {
        let face_normal = area_normal(corners);
        moment += corners.iter().sum::<DVec3>() / 3.0 * face_normal.length();
        normal += face_normal;
        area += face_normal.length();
    }
    let point = mesh.points[vertex];
    let mut pull = moment / area - point;
    if mesh.on_seam(vertex) {
        (pull.x, normal.x) = (0.0, 0.0);
    }
    // Tips stay where they are, or coarse ears and tails would wear away.
    let flatness = (normal.length() / area).powi(4);
    let moved = point + pull.reject_from(normal) * flatness;
    body::step_to_skin(moved.with_x(moved.x.max(point.x / 2.0))).0
}
