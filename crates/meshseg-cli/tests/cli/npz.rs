//! Reads our `.npz` files with no code from the crates under test.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub struct Array {
    /// NumPy's name for the type.
    pub descr: String,
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

pub fn read_array(archive: &Path, name: &str) -> Array {
    let mut archive = zip::ZipArchive::new(File::open(archive).unwrap()).unwrap();
    let mut bytes = Vec::new();
    archive.by_name(&format!("{name}.npy")).expect(name).read_to_end(&mut bytes).unwrap();
    let (header, data) = bytes[10..].split_at(u16::from_le_bytes([bytes[8], bytes[9]]).into());
    let header = str::from_utf8(header).unwrap();
    let between = |start, end| header.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let descr = between("'descr': '", "'").to_string();
    let shape: Vec<usize> = between("(", ")").split(',').flat_map(|x| x.trim().parse()).collect();
    let values: Vec<f64> = match descr.as_str() {
        "<f8" => data.as_chunks().0.iter().map(|&x| f64::from_le_bytes(x)).collect(),
        "<f4" => data.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x).into()).collect(),
        "<i4" => data.as_chunks().0.iter().map(|&x| i32::from_le_bytes(x).into()).collect(),
        _ => panic!("{name} has the type {descr}"),
    };
    assert_eq!(values.len(), shape.iter().product::<usize>(), "{name}");
    Array { descr, shape, values }
}
