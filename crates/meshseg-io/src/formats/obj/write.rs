use std::io::{self, Write};

use meshseg_mesh::{Frame, Polygons};

use crate::formats::buffered;

/// Writes an OBJ file, each coordinate with the fewest digits that identify it in its precision.
pub fn write_obj(out: impl Write, frame: &Frame, polygons: &Polygons) -> io::Result<()> {
    buffered(out, |out| {
        match frame {
            Frame::F32(points) => write_points(out, points)?,
            Frame::F64(points) => write_points(out, points)?,
        }
        let mut digits = itoa::Buffer::new();
        for corners in polygons.iter() {
            out.write_all(b"f")?;
            for &vertex in corners {
                out.write_all(b" ")?;
                out.write_all(digits.format(u64::from(vertex) + 1).as_bytes())?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    })
}

fn write_points<T: zmij::Float + Copy>(out: &mut impl Write, points: &[[T; 3]]) -> io::Result<()> {
    let mut digits = zmij::Buffer::new();
    for point in points {
        out.write_all(b"v")?;
        for &coordinate in point {
            out.write_all(b" ")?;
            out.write_all(digits.format(coordinate).as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
