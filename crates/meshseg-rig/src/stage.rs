//! A level's nodes in the poses that are learnt from, as records for the SIMD kernels.
//!
//! A node's cost is its squared distance from its place in each pose, plus ε² times that of its
//! normal, which an engine turns by the same blend of bones.

use glam::{DAffine3, DVec3, Vec3A};
use meshseg_linalg::{Moments, add_scaled};
use rayon::prelude::*;

use crate::Influences;
use crate::frames::UnitFrame;
use crate::leashes::{Leash, leashes};
use crate::levels::Level;
use crate::manners::Prices;
use crate::problem::Problem;

/// The ten distinct products of (x, y, z, 1), in the order of [`PRODUCTS`].
pub(crate) type Quadratic = [f64; 10];
pub(crate) const PRODUCTS: [(usize, usize); 10] =
    [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (3, 0), (3, 1), (3, 2), (3, 3)];

/// A pose that is learnt from, with the normal at each of the finest nodes.
pub(crate) struct Lesson<'a> {
    pub pose: usize,
    pub frame: UnitFrame<'a>,
    pub normals: Vec<Vec3A>,
}

pub(crate) struct Stage<'a> {
    pub level: &'a Level,
    pub layout: Moments,
    pub poses: usize,
    /// For each node, the record of its place and then that of its normal.
    records: Vec<f64>,
    /// How much each node counts. They add up to 1.
    pub masses: Vec<f64>,
    pub prices: Prices,
    /// Each node's, if the skeleton is given.
    pub leashes: Vec<Leash>,
}

/// One bone's maps as a fit for the SIMD kernels: four rows, a column for each pose and axis.
pub(crate) struct Track {
    pub places: Vec<f64>,
    /// The same with no translation.
    normals: Vec<f64>,
}

/// What some weights leave at a node, in squares at unit size.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Misfit {
    /// Over all poses.
    pub place: f64,
    pub normal: f64,
    /// Of its place under each of its bones alone, by their weights.
    pub unblended: f64,
    /// Of its place, in the worst pose.
    pub worst: f64,
}

impl<'a> Stage<'a> {
    pub fn new(problem: &Problem, level: &'a Level, lessons: &[Lesson]) -> Self {
        const TILE: usize = 256;
        let layout = Moments::total(3 * lessons.len());
        let length = layout.record_len();
        let mut records = vec![0.0; 2 * level.len() * length];
        let tiles = records.par_chunks_mut(2 * TILE * length).zip(level.nodes.par_chunks(TILE));
        tiles.for_each(|(records, nodes)| {
            for (record, node) in records.chunks_mut(2 * length).zip(nodes) {
                node.point.extend(1.0).write_to_slice(record);
                node.normal.write_to_slice(&mut record[length..]);
            }
            for (lesson, column) in lessons.iter().zip((4..).step_by(3)) {
                for (record, node) in records.chunks_mut(2 * length).zip(nodes) {
                    lesson.frame.point(node.vertex).write_to_slice(&mut record[column..]);
                    lesson.normals[node.finest as usize]
                        .as_dvec3()
                        .write_to_slice(&mut record[length + column..]);
                }
            }
        });
        let masses = level.nodes.iter().map(|node| node.mass).collect();
        let leashes = problem.given.as_ref().map_or(Vec::new(), |given| leashes(given, level));
        Self {
            level,
            layout,
            poses: lessons.len(),
            records,
            masses,
            prices: Prices::default(),
            leashes,
        }
    }

    /// How many times its own mass each node counts, with the least at 1.
    pub fn stresses(&self) -> Vec<f64> {
        let each =
            || self.masses.iter().zip(&self.level.nodes).map(|(mass, node)| mass / node.mass);
        let least = each().fold(f64::INFINITY, f64::min);
        each().map(|stress| stress / least).collect()
    }

    pub fn set_stresses(&mut self, stresses: impl Iterator<Item = f64>) {
        self.masses =
            stresses.zip(&self.level.nodes).map(|(stress, node)| stress * node.mass).collect();
        let total: f64 = self.masses.iter().sum();
        self.masses.iter_mut().for_each(|mass| *mass /= total);
    }

    /// Takes over from the stage of the next coarser level.
    pub fn take_stress_from(&mut self, coarse: &Self) {
        let stresses = coarse.stresses();
        self.set_stresses(coarse.level.node_of.iter().map(|&node| stresses[node as usize]));
    }

    /// The records of a node's place and of its normal.
    #[inline]
    pub fn records(&self, node: usize) -> (&[f64], &[f64]) {
        let length = self.layout.record_len();
        self.records[2 * node * length..][..2 * length].split_at(length)
    }

    /// The products that a node's cost is linear in, for any two bones.
    #[inline]
    pub fn products(&self, node: usize) -> Quadratic {
        let node = &self.level.nodes[node];
        let (x, n) = (node.point.extend(1.0).to_array(), node.normal.extend(0.0).to_array());
        PRODUCTS.map(|(i, j)| x[i] * x[j] + self.prices.shading * n[i] * n[j])
    }

    /// `poses` holds the bones' maps, which need not be rigid, for each pose here.
    pub fn tracks(&self, poses: &[Vec<DAffine3>]) -> Vec<Track> {
        let columns = self.layout.columns();
        let track = |bone: usize| {
            let mut places = vec![0.0; 4 * columns];
            for (pose, maps) in poses.iter().enumerate() {
                for (row, column) in maps[bone].to_cols_array_2d().iter().enumerate() {
                    places[row * columns + 3 * pose..][..3].copy_from_slice(column);
                }
            }
            let mut normals = places.clone();
            normals[3 * columns..].fill(0.0);
            Track { places, normals }
        };
        (0..poses[0].len()).into_par_iter().with_min_len(128).map(track).collect()
    }

    /// A node's cost under one bone alone, per unit of mass.
    #[inline]
    pub fn cost(&self, track: &Track, node: usize) -> f64 {
        let (place, normal) = self.records(node);
        self.layout.squared_residual(&track.places, place)
            + self.prices.shading * self.layout.squared_residual(&track.normals, normal)
    }

    /// The misfit of every `stride`th node.
    pub fn misfits(
        &self,
        poses: &[Vec<DAffine3>],
        weights: &[Influences],
        stride: usize,
    ) -> Vec<Misfit> {
        let (tracks, columns) = (self.tracks(poses), self.layout.columns());
        let misfit = |scratch: &mut Vec<f64>, node: usize| {
            scratch.fill(0.0);
            let ((place, normal), (left, sums)) =
                (self.records(node), scratch.split_at_mut(columns));
            let mut unblended = 0.0;
            for (bone, weight) in weights[node].iter() {
                unblended += weight * self.layout.write_residual(&tracks[bone].places, place, left);
                add_scaled(sums, left, weight);
                self.layout.write_residual(&tracks[bone].normals, normal, left);
                add_scaled(&mut sums[columns..], left, weight);
            }
            let [places, normals] = [0, columns].map(|from| {
                sums[from..][..3 * self.poses]
                    .chunks(3)
                    .map(|left| DVec3::from_slice(left).length_squared())
            });
            Misfit {
                place: places.clone().sum(),
                normal: normals.sum(),
                unblended,
                worst: places.fold(0.0, f64::max),
            }
        };
        let nodes = (0..weights.len()).into_par_iter().step_by(stride).with_min_len(256);
        nodes.map_init(|| vec![0.0; 3 * columns], misfit).collect()
    }
}
