//! A few poses side by side, drawn in software.

mod choice;
mod raster;
mod sitter;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use self::choice::varied_frames;
use self::raster::{BAND_ROWS, Band, SAMPLES};
use self::sitter::Sitter;
use crate::Scene;

const POSES: usize = 4;
/// In pixels, as are the margins around and between the poses.
const LARGEST: Vec2 = Vec2::new(1400.0, 520.0);
const MARGIN: f32 = 28.0;

impl Scene<'_> {
    /// A PNG file of the first reference and up to three poses that differ most, with each part in
    /// its `colour`. It is drawn on the current rayon pool.
    pub fn picture(&self, colour: impl Fn(usize) -> [u8; 3]) -> Vec<u8> {
        let frames = varied_frames(self, POSES);
        let mut sitters: Vec<_> =
            frames.par_iter().map(|&frame| Sitter::new(self, frame)).collect();
        let [width, height] = line_up(&mut sitters);
        let colours: Vec<_> = self.parts().map(|part| colour(part as usize)).collect();
        let bands = height.div_ceil(BAND_ROWS);
        let binned: Vec<_> = sitters.par_iter().map(|sitter| sitter.bin(bands)).collect();

        let mut pixels = vec![[0; 3]; width * height];
        let rows = pixels.par_chunks_mut(width * BAND_ROWS).enumerate();
        rows.for_each_init(
            || Band::new(width),
            |band, (number, rows)| {
                band.start(number);
                for (sitter, bins) in sitters.iter().zip(&binned) {
                    for &triangle in &bins[number] {
                        band.draw(sitter.corners(triangle as usize), colours[triangle as usize]);
                    }
                }
                band.resolve(rows);
            },
        );
        encode(pixels.as_flattened(), width, height).expect("the pixels fill the image")
    }
}

/// Stands the poses on one line, at one scale, and gives the size in pixels that holds them.
fn line_up(sitters: &mut [Sitter]) -> [usize; 2] {
    let content = Vec2::new(
        sitters.iter().map(|sitter| sitter.size.x).sum(),
        sitters.iter().map(|sitter| sitter.size.y).fold(0.0, f32::max),
    );
    let margins = MARGIN * Vec2::new(sitters.len() as f32 + 1.0, 2.0);
    let scale = ((LARGEST - margins) / content.max(Vec2::splat(1e-6))).min_element();
    let size = (content * scale + margins).round();
    let mut left = MARGIN;
    for sitter in sitters {
        let corner = Vec3::new(left, size.y - MARGIN, 0.0);
        sitter.place(corner * SAMPLES as f32, scale * SAMPLES as f32);
        left += sitter.size.x * scale + MARGIN;
    }
    [size.x as usize, size.y as usize]
}

fn encode(rgb: &[u8], width: usize, height: usize) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb)?;
    writer.finish()?;
    Ok(file)
}
