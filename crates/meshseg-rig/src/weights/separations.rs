//! How far apart two bones take a node, over all poses: a quadratic that all nodes share.

use crate::stage::{PRODUCTS, Quadratic, Track};

/// Nodes in a row weigh up much the same bones, so a few thousand pairs are remembered at a time.
const SLOTS: usize = 1 << 12;

pub(super) struct Separations<'a> {
    tracks: &'a [Track],
    /// A pair of bones and its place in `known`.
    slots: Vec<(u32, u32)>,
    known: Vec<Quadratic>,
}

impl<'a> Separations<'a> {
    pub fn new(tracks: &'a [Track]) -> Self {
        let slots = (tracks.len() * (tracks.len() + 1) / 2).next_power_of_two().min(SLOTS);
        Self { tracks, slots: vec![(u32::MAX, 0); slots], known: Vec::new() }
    }

    /// The squared separation of two bones at a node with these products.
    #[inline(always)]
    pub fn at(&mut self, a: usize, b: usize, x: &Quadratic) -> f64 {
        let (high, low) = (a.max(b), a.min(b));
        let pair = high * (high + 1) / 2 + low;
        let slot = pair & (self.slots.len() - 1);
        if self.slots[slot].0 != pair as u32 {
            self.slots[slot] = (pair as u32, self.known.len() as u32);
            self.known.push(separation(&self.tracks[high], &self.tracks[low]));
        }
        let separation = &self.known[self.slots[slot].1 as usize];
        let term = |k: usize| separation[k] * x[k] + separation[k + 5] * x[k + 5];
        (term(0) + term(1)) + (term(2) + term(3)) + term(4)
    }
}

/// The coefficients of the products in the squared separation.
#[inline(never)]
fn separation(a: &Track, b: &Track) -> Quadratic {
    let columns = a.places.len() / 4;
    let [a, b] = [a, b].map(|track| {
        [0, 1, 2, 3].map(|row| track.places[row * columns..][..columns].as_chunks::<2>().0)
    });
    let mut sums = [[0.0; 2]; 10];
    for column in 0..columns / 2 {
        let gap =
            [0, 1, 2, 3].map(|row| [0, 1].map(|lane| a[row][column][lane] - b[row][column][lane]));
        for (sum, (i, j)) in sums.iter_mut().zip(PRODUCTS) {
            (0..2).for_each(|lane| sum[lane] += gap[i][lane] * gap[j][lane]);
        }
    }
    std::array::from_fn(|k| {
        (sums[k][0] + sums[k][1]) * if PRODUCTS[k].0 == PRODUCTS[k].1 { 1.0 } else { 2.0 }
    })
}
