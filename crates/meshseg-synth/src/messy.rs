//! The same motion on a less tidy mesh.

use glam::{DMat3, DVec3};
use meshseg_mesh::{Frame, Polygons, PoseSet};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::frames::{assert_amount, gaussian, single_precision};
use crate::{KnownParts, cube};

/// A stud's side, as a share of the square root of the area of the face under it.
const STUD_SIZE: f64 = 0.4;

impl KnownParts {
    /// Gives each face corners of its own. Each is off by the same Gaussian vector in every frame,
    /// whose coordinates have the standard deviation `gap`, in the figure's units.
    ///
    /// # Panics
    /// If `gap` is negative or not finite.
    pub fn into_soup(self, gap: f64, seed: u64) -> Self {
        assert_amount("gap", gap);
        let (old, mut rng) = (self.poses.polygons(), Pcg64Mcg::seed_from_u64(seed));
        let misses: Vec<DVec3> = old.corners().iter().map(|_| gap * gaussian(&mut rng)).collect();
        let own_corners = |face| Vec::from_iter(old.corner_range(face).map(|corner| corner as u32));
        let poses = remeshed(&self.poses, (0..old.len()).map(own_corners).collect(), |frame| {
            let corners = old.corners().iter().zip(&misses);
            single_precision(corners.map(|(&vertex, miss)| frame.point(vertex as usize) + miss))
        });
        Self { poses, ..self }
    }

    /// Adds small rigid cubes of 12 triangles after the other faces. Each stands on a random face
    /// that has a true part, and belongs to that part. Studs may overlap.
    ///
    /// # Panics
    /// If no face has a true part.
    pub fn with_studs(mut self, count: usize, seed: u64) -> Self {
        let (old, mut rng) = (self.poses.polygons(), Pcg64Mcg::seed_from_u64(seed));
        let sites: Vec<_> = old.triangles().filter(|t| self.true_parts[t.0].is_some()).collect();
        let studs = (0..count).map(|_| {
            let &(face, corners) = sites.choose(&mut rng).expect("some face has a true part");
            self.true_parts.extend([self.true_parts[face]; cube::TRIANGLES]);
            let shares = DVec3::from_array([(); 3].map(|()| rng.random_range(0.5..1.5)));
            let side = STUD_SIZE * self.poses.reference(0).area_normal(&corners).length().sqrt();
            Stud { corners, shares: shares / shares.element_sum(), side }
        });
        let studs: Vec<Stud> = studs.collect();
        let mut polygons = old.clone();
        cube::triangles(count, self.poses.vertex_count()).for_each(|face| polygons.push(&face));
        let poses = remeshed(&self.poses, polygons, |frame| {
            single_precision(frame.points().chain(studs.iter().flat_map(|stud| stud.on(frame))))
        });
        Self { poses, ..self }
    }
}

struct Stud {
    /// The triangle under it.
    corners: [u32; 3],
    /// The barycentric coordinates of the middle of its base.
    shares: DVec3,
    side: f64,
}

impl Stud {
    fn on(&self, frame: &Frame) -> impl Iterator<Item = DVec3> {
        let [a, b, c] = self.corners.map(|vertex| frame.point(vertex as usize));
        let (along, up) = ((b - a).normalize_or_zero(), (b - a).cross(c - a).normalize_or_zero());
        let axes = DMat3::from_cols(along, up.cross(along), up) * self.side;
        let first = DMat3::from_cols(a, b, c) * self.shares - (axes.x_axis + axes.y_axis) / 2.0;
        (0..cube::CORNERS).map(move |corner| first + axes * cube::corner(corner))
    }
}

fn remeshed(old: &PoseSet, polygons: Polygons, frame: impl Fn(&Frame) -> Frame + Sync) -> PoseSet {
    PoseSet::new(polygons, old.frames().par_iter().map(&frame).collect())
        .and_then(|poses| poses.with_subjects(&old.subject_of_frames()))
        .expect("the frames are finite and share one mesh")
}
