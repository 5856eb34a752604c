//! A rig as arrays, in the input's units, axes and vertex order.

use std::io::{self, Seek, Write};

use glam::{DAffine3, DVec3};
use meshseg_io::{Loaded, NpzWriter, Transform, check_memory};
use rayon::prelude::*;

use super::{RigSummary, Rigged};
use crate::{Error, Influences};

pub(super) fn rows(map: &DAffine3) -> [[f64; 4]; 3] {
    let columns = map.to_cols_array_2d();
    [0, 1, 2].map(|row| columns.map(|column| column[row]))
}

impl Rigged {
    /// Each bone's parent, or -1.
    pub fn parents(&self) -> Vec<i32> {
        self.rig.parents.iter().map(|parent| parent.map_or(-1, |bone| bone as i32)).collect()
    }

    /// Every bone's weight at each vertex, end to end.
    pub fn dense_weights(&self) -> Result<Vec<f32>, Error> {
        let bones = self.rig.parents.len();
        check_memory((4 * bones * self.rig.influences.len()) as u64)?;
        let mut weights = vec![0.0; bones * self.rig.influences.len()];
        for (row, influences) in weights.chunks_mut(bones).zip(&self.rig.influences) {
            influences.iter().for_each(|(bone, weight)| row[bone] = weight as f32);
        }
        Ok(weights)
    }

    /// Each vertex's bones and their weights, strongest first, in as many places as it may have influences.
    pub fn sparse_weights(&self) -> (Vec<i32>, Vec<f32>) {
        let pairs = |own: &Influences| own.bones.map(i32::from).into_iter().zip(own.weights);
        self.rig.influences.iter().flat_map(|own| pairs(own).take(self.options.influences)).unzip()
    }

    /// Each bone's motion in each frame as three rows of four, end to end.
    pub fn transform_rows(&self) -> Vec<f64> {
        self.rig.transforms.iter().flatten().flat_map(rows).flatten().collect()
    }

    /// Each bone's frame in the reference, likewise.
    pub fn bind_rows(&self) -> Vec<f64> {
        let bones = self.rig.axes.iter().zip(&self.rig.pivots);
        let frames = bones.map(|(&axes, &pivot)| DAffine3::from_rotation_translation(axes, pivot));
        frames.flat_map(|frame| rows(&frame)).flatten().collect()
    }

    /// For each bone and frame, its pose within its own `bind` frame as its parent carries that.
    /// Quaternions in a row are on the same side, so they can be interpolated as numbers.
    pub fn keys(&self, bind: &[DAffine3]) -> Vec<Vec<Transform>> {
        let track = |(bone, (bind, parent)): (usize, (&DAffine3, &Option<usize>))| {
            let keys = self.rig.transforms.iter().map(|maps| {
                let carried = parent.map_or(*bind, |parent| maps[parent] * *bind);
                Transform::of(carried.inverse() * maps[bone] * *bind)
            });
            Transform::unwound(keys).collect()
        };
        bind.par_iter().zip(&self.rig.parents).enumerate().map(track).collect()
    }

    /// Each frame's number in the input, or -1 for a pose that was put in front and has none.
    pub fn frame_numbers(&self, input: &Loaded) -> Vec<i32> {
        let number = |&frame: &usize| input.frame_numbers[frame].map_or(-1, |number| number as i32);
        self.rig.frames.iter().map(number).collect()
    }

    pub(super) fn write_arrays(
        &self,
        out: impl Write + Seek,
        input: &Loaded,
        summary: &RigSummary,
        weights: Option<&[f32]>,
    ) -> io::Result<()> {
        let (bones, frames) = (self.rig.parents.len(), self.rig.frames.len());
        let mut npz = NpzWriter::new(out);
        if let Some(weights) = weights {
            npz.add("weights", &[self.rig.influences.len(), bones], weights)?;
        }
        let (joints, joint_weights) = self.sparse_weights();
        let shape = [self.rig.influences.len(), self.options.influences];
        npz.add("joints", &shape, &joints)?;
        npz.add("joint_weights", &shape, &joint_weights)?;
        npz.add_texts("names", &summary.names)?;
        npz.add_texts("frame_names", &summary.frame_names)?;
        npz.add("parents", &[bones], &self.parents())?;
        npz.add(
            "pivots",
            &[bones, 3],
            &Vec::from_iter(self.rig.pivots.iter().flat_map(DVec3::to_array)),
        )?;
        npz.add("transforms", &[frames, bones, 3, 4], &self.transform_rows())?;
        npz.add("frames", &[frames], &self.frame_numbers(input))?;
        npz.finish()
    }
}
