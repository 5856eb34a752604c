//! The vertices that some of a file's objects use.

use meshseg_mesh::{Frame, Polygons};

pub(crate) struct Subset {
    /// The number of vertices in the whole file.
    pub out_of: usize,
    /// Ascending.
    kept: Vec<usize>,
}

impl Subset {
    /// The vertices that `polygons` use, and the polygons in their numbering.
    pub(super) fn used_by(polygons: &Polygons, out_of: usize) -> (Self, Polygons) {
        let mut numbers = vec![None; out_of];
        polygons.corners().iter().for_each(|&vertex| numbers[vertex as usize] = Some(0));
        let kept: Vec<usize> = (0..out_of).filter(|&vertex| numbers[vertex].is_some()).collect();
        kept.iter().zip(0..).for_each(|(&vertex, number)| numbers[vertex] = Some(number));
        let renumbered = |corners: &[u32]| -> Vec<u32> {
            corners.iter().filter_map(|&vertex| numbers[vertex as usize]).collect()
        };
        (Self { out_of, kept }, polygons.iter().map(renumbered).collect())
    }

    pub fn len(&self) -> usize {
        self.kept.len()
    }

    pub(super) fn pick<T: Copy>(&self, all: &[T]) -> Vec<T> {
        self.kept.iter().map(|&vertex| all[vertex]).collect()
    }

    pub fn of_frame(&self, frame: &Frame) -> Frame {
        match frame {
            Frame::F32(points) => Frame::F32(self.pick(points)),
            Frame::F64(points) => Frame::F64(self.pick(points)),
        }
    }
}
