//! Edge collapses ordered by quadric error (Garland and Heckbert, 1997). They keep the topology.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::body;
use crate::half_mesh::{HalfMesh, area_normal};

/// The price of distance along the skin, relative to distance from it. More gives evener
/// triangles, and less keeps the ears and the tail at lower face counts.
const EVENNESS: f64 = 0.12;

/// The error `pᵀ·square·p − 2·linear·p + constant` of letting p stand for a patch of skin.
#[derive(Clone, Copy)]
struct Quadric {
    square: DMat3,
    linear: DVec3,
    constant: f64,
}

impl Quadric {
    fn of_patch(near: DVec3, area: f64) -> Self {
        let (point, n) = body::step_to_skin(near);
        let square =
            (DMat3::from_cols(n * n.x, n * n.y, n * n.z) + DMat3::IDENTITY * EVENNESS) * area;
        Self { square, linear: square * point, constant: point.dot(square * point) }
    }

    fn plus(&self, other: &Self) -> Self {
        Self {
            square: self.square + other.square,
            linear: self.linear + other.linear,
            constant: self.constant + other.constant,
        }
    }

    /// The best point and its error. A patch on the seam also stands for its mirror image.
    fn minimum(&self, on_seam: bool) -> (DVec3, f64) {
        let point = if on_seam {
            let (y, z) = (self.square.y_axis.with_x(0.0), self.square.z_axis.with_x(0.0));
            (DMat3::from_cols(DVec3::X, y, z).inverse() * self.linear).with_x(0.0)
        } else {
            self.square.inverse() * self.linear
        };
        let error = (point.dot(self.square * point - 2.0 * self.linear) + self.constant).max(0.0);
        (point, if on_seam { 2.0 * error } else { error })
    }
}

struct Decimator {
    mesh: HalfMesh,
    /// Live faces only, so a removed vertex has an empty fan.
    fans: Vec<Vec<usize>>,
    quadrics: Vec<Quadric>,
    faces: usize,
}

impl Decimator {
    fn new(mesh: HalfMesh) -> Self {
        let fans = mesh.fans();
        let patches = fans.par_iter().zip(&mesh.points).map(|(fan, &point)| {
            let area = fan.iter().map(|&face| area_normal(mesh.corners(face)).length()).sum();
            Quadric::of_patch(point, area)
        });
        Self { quadrics: patches.collect(), faces: mesh.triangles.len(), fans, mesh }
    }

    fn neighbours(&self, vertex: usize) -> Vec<usize> {
        let mut ring = Vec::with_capacity(self.fans[vertex].len() + 1);
        for other in self.fans[vertex].iter().flat_map(|&face| self.mesh.triangles[face]) {
            if other != vertex && !ring.contains(&other) {
                ring.push(other);
            }
        }
        ring
    }

    fn merged(&self, a: usize, b: usize) -> (DVec3, f64) {
        let on_seam = self.mesh.on_seam(a) || self.mesh.on_seam(b);
        self.quadrics[a].plus(&self.quadrics[b]).minimum(on_seam)
    }

    /// Non-negative floats sort as their bits do.
    fn candidate(&self, a: usize, b: usize) -> Reverse<(u32, u32, u32)> {
        Reverse(((self.merged(a, b).1 as f32).to_bits(), a as u32, b as u32))
    }

    /// Whether the mirrored mesh stays a manifold when `gone` merges into `kept`.
    fn keeps_topology(&self, kept: usize, gone: usize) -> bool {
        let (kept_ring, gone_ring) = (self.neighbours(kept), self.neighbours(gone));
        let on_seam = |vertex| self.mesh.on_seam(vertex);
        let faces_on_edge = if on_seam(gone) { 1 } else { 2 };
        let shared = gone_ring.iter().filter(|vertex| kept_ring.contains(vertex)).count();
        let adds_chord = on_seam(kept)
            && !on_seam(gone)
            && gone_ring.iter().any(|&v| on_seam(v) && v != kept && !kept_ring.contains(&v));
        let lays_face_in_seam = on_seam(kept)
            && self.fans[gone].iter().map(|&face| self.mesh.triangles[face]).any(|corners| {
                !corners.contains(&kept) && corners.iter().all(|&v| v == gone || on_seam(v))
            });
        shared == faces_on_edge && !adds_chord && !lays_face_in_seam
    }

    fn turns_a_face_over(&self, a: usize, b: usize, point: DVec3) -> bool {
        self.fans[a].iter().chain(&self.fans[b]).any(|&face| {
            let corners = self.mesh.triangles[face];
            let moved = corners.map(|v| if v == a || v == b { point } else { self.mesh.points[v] });
            let vanishes = corners.contains(&a) && corners.contains(&b);
            !vanishes && area_normal(moved).dot(area_normal(self.mesh.corners(face))) <= 0.0
        })
    }

    /// Collapses an edge if that is safe, and returns the vertex that is left.
    fn collapse(&mut self, a: usize, b: usize) -> Option<usize> {
        let (kept, gone) = if self.mesh.on_seam(b) { (b, a) } else { (a, b) };
        let (point, _) = self.merged(a, b);
        let leaves_its_half = !self.mesh.on_seam(kept) && point.x <= 0.0;
        if leaves_its_half
            || self.turns_a_face_over(a, b, point)
            || !self.keeps_topology(kept, gone)
        {
            return None;
        }
        for face in std::mem::take(&mut self.fans[gone]) {
            let corners = self.mesh.triangles[face];
            if corners.contains(&kept) {
                corners.iter().for_each(|&vertex| self.fans[vertex].retain(|&other| other != face));
                self.faces -= 1;
            } else {
                self.mesh.triangles[face] = corners.map(|v| if v == gone { kept } else { v });
                self.fans[kept].push(face);
            }
        }
        self.mesh.points[kept] = point;
        self.quadrics[kept] = self.quadrics[a].plus(&self.quadrics[b]);
        Some(kept)
    }

    fn collapse_cheapest(&mut self, faces: usize) {
        let edges = (0..self.fans.len()).flat_map(|a| {
            self.neighbours(a).into_iter().filter(move |&b| a < b).map(move |b| (a, b))
        });
        let mut queue: BinaryHeap<_> = edges.map(|(a, b)| self.candidate(a, b)).collect();
        while self.faces > faces
            && let Some(entry) = queue.pop()
        {
            let (a, b) = (entry.0.1 as usize, entry.0.2 as usize);
            let outdated =
                self.fans[a].is_empty() || self.fans[b].is_empty() || self.candidate(a, b) != entry;
            if !outdated && let Some(kept) = self.collapse(a, b) {
                queue.extend(self.neighbours(kept).into_iter().map(|to| self.candidate(kept, to)));
            }
        }
    }

    fn into_mesh(self) -> HalfMesh {
        let mut points = Vec::new();
        let mut numbers = vec![None; self.fans.len()];
        let live = self.mesh.triangles.iter().enumerate();
        let live = live.filter(|(face, corners)| self.fans[corners[0]].contains(face));
        let renumbered = live.map(|(_, corners)| {
            corners.map(|vertex| {
                *numbers[vertex].get_or_insert_with(|| {
                    points.push(self.mesh.points[vertex]);
                    points.len() - 1
                })
            })
        });
        let triangles = renumbered.collect();
        HalfMesh { points, triangles }
    }
}

/// Reduces a mesh of the half body to `faces` faces, or one fewer.
pub fn decimate(mesh: HalfMesh, faces: usize) -> HalfMesh {
    let mut decimator = Decimator::new(mesh);
    decimator.collapse_cheapest(faces);
    decimator.into_mesh()
}
