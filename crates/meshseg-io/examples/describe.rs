//! Prints what the given files hold: `cargo run -p meshseg-io --example describe -- INPUT...`

use std::process::ExitCode;
use std::time::Instant;

use meshseg_io::{Input, Loaded, load};

fn main() -> ExitCode {
    let paths = std::env::args_os().skip(1).map(Into::into).collect();
    let start = Instant::now();
    match load(&Input { subjects: vec![paths], ..Input::default() }) {
        Ok(loaded) => {
            eprintln!("read in {:.1?}", start.elapsed());
            describe(&loaded);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn describe(Loaded { poses, warnings, .. }: &Loaded) {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let bounds = poses.frames()[0].bounds();
    println!("frames {}", poses.frames().len());
    println!("subjects {}", poses.subjects().len());
    println!("vertices {}", poses.vertex_count());
    println!("polygons {}", poses.face_count());
    println!("triangles {}", poses.polygons().triangle_count());
    println!("min {:?}", bounds.min.to_array());
    println!("max {:?}", bounds.max.to_array());
}
