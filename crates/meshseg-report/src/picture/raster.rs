//! Fills triangles with a depth buffer, a band of rows at a time so that it stays in the cache.

use glam::Vec4;

/// Samples along each side of a pixel.
pub(super) const SAMPLES: usize = 2;
/// The height of a band, in pixels.
pub(super) const BAND_ROWS: usize = 16;
const SAMPLE_ROWS: usize = BAND_ROWS * SAMPLES;
/// The stored brightness that leaves a colour as it is.
const FULL_LIGHT: u32 = 128;

/// Column and row in samples, nearness, and brightness.
pub(super) type Corner = Vec4;

pub(super) fn band_of(row: f32) -> usize {
    row as usize / SAMPLE_ROWS
}

#[derive(Clone, Copy)]
struct Sample {
    nearness: f32,
    colour: [u8; 3],
    light: u8,
}

const BACKGROUND: Sample = Sample { nearness: f32::MIN, colour: [255; 3], light: FULL_LIGHT as u8 };

pub(super) struct Band {
    samples: Vec<Sample>,
    columns: usize,
    top: usize,
}

/// The first sample past a coordinate. Triangles that share an edge thus leave no gap.
fn after(coordinate: f32) -> usize {
    (coordinate as i32 + 1).max(0) as usize
}

impl Band {
    pub fn new(width: usize) -> Self {
        Self { samples: Vec::new(), columns: width * SAMPLES, top: 0 }
    }

    pub fn start(&mut self, number: usize) {
        self.top = number * SAMPLE_ROWS;
        self.samples.clear();
        self.samples.resize(self.columns * SAMPLE_ROWS, BACKGROUND);
    }

    #[inline]
    pub fn draw(&mut self, [mut a, mut b, mut c]: [Corner; 3], colour: [u8; 3]) {
        let order = |upper: &mut Corner, lower: &mut Corner| {
            (*upper, *lower) = if upper.y > lower.y { (*lower, *upper) } else { (*upper, *lower) };
        };
        order(&mut a, &mut b);
        order(&mut b, &mut c);
        order(&mut a, &mut b);
        let slope = |from: Corner, to: Corner| (to - from) / (to.y - from.y);
        let (long, upper, lower) = (slope(a, c), slope(a, b), slope(b, c));
        let widest = b - (a + long * (b.y - a.y));
        let per_column = widest / widest.x;

        for row in after(a.y).max(self.top)..after(c.y).min(self.top + SAMPLE_ROWS) {
            let y = row as f32;
            let start = a + long * (y - a.y);
            let end = if y <= b.y { a.x + upper.x * (y - a.y) } else { b.x + lower.x * (y - b.y) };
            let (start_column, end_column) = (after(start.x), after(end));
            let first = start_column.min(end_column);
            let last = start_column.max(end_column).min(self.columns);
            let line = &mut self.samples[(row - self.top) * self.columns..];
            let mut at = start + per_column * (first as f32 - start.x);
            for sample in line.get_mut(first..last).unwrap_or_default() {
                if at.z > sample.nearness {
                    let light = (at.w * FULL_LIGHT as f32) as u8;
                    *sample = Sample { nearness: at.z, colour, light };
                }
                at += per_column;
            }
        }
    }

    /// Averages the samples into the band's pixels.
    pub fn resolve(&self, pixels: &mut [[u8; 3]]) {
        let lines = self.samples.chunks_exact(self.columns * SAMPLES);
        for (pixels, lines) in pixels.chunks_exact_mut(self.columns / SAMPLES).zip(lines) {
            let (upper, lower) = lines.split_at(self.columns);
            let squares = upper.as_chunks::<SAMPLES>().0.iter().zip(lower.as_chunks::<SAMPLES>().0);
            for (pixel, ([a, b], [c, d])) in pixels.iter_mut().zip(squares) {
                let square = [a, b, c, d];
                if square.iter().all(|sample| sample.nearness == BACKGROUND.nearness) {
                    *pixel = BACKGROUND.colour;
                    continue;
                }
                *pixel = [0, 1, 2].map(|channel| {
                    let lit = square.map(|s| u32::from(s.colour[channel]) * u32::from(s.light));
                    (lit.iter().sum::<u32>() / (4 * FULL_LIGHT)).min(255) as u8
                });
            }
        }
    }
}
