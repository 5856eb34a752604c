use std::io::{self, Read, Write};

use meshseg_mesh::{Frame, Polygons};
use ply_rs_bw::ply::{
    Addable, DefaultElement, ElementDef, Encoding, Header, PropertyDef, PropertyType, ScalarType,
};
use ply_rs_bw::writer::Writer;

use crate::formats::numpy::NpyElement;
use crate::formats::{buffered, invalid_input};

/// Marks our output, so that it is not taken for a pose when it lies among them.
const SIGNATURE: &str = "coloured by meshseg";

/// Writes a binary PLY in the frame's precision, with one colour for each polygon and each vertex.
/// MeshLab shows either kind of colour, Blender only those of the vertices.
pub fn write_coloured_ply(
    out: impl Write,
    frame: &Frame,
    polygons: &Polygons,
    face_colours: &[[u8; 3]],
    vertex_colours: &[[u8; 3]],
) -> io::Result<()> {
    let colours = (face_colours.len(), vertex_colours.len());
    let elements = (polygons.len(), frame.len());
    if colours != elements {
        return Err(invalid_input(format!(
            "{colours:?} colours for {elements:?} faces and vertices"
        )));
    }
    let short_lists = polygons.iter().all(|corners| corners.len() <= u8::MAX.into());
    buffered(out, |out| {
        Writer::<DefaultElement>::new().write_header(out, &header(frame, polygons, short_lists))?;
        match frame {
            Frame::F32(points) => write_vertices(out, points, vertex_colours)?,
            Frame::F64(points) => write_vertices(out, points, vertex_colours)?,
        }
        for (corners, colour) in polygons.iter().zip(face_colours) {
            let length = (corners.len() as u32).to_le_bytes();
            out.write_all(if short_lists { &length[..1] } else { &length })?;
            corners.iter().try_for_each(|vertex| out.write_all(&vertex.to_le_bytes()))?;
            out.write_all(colour)?;
        }
        Ok(())
    })
}

fn write_vertices<T: NpyElement>(
    out: &mut impl Write,
    points: &[[T; 3]],
    colours: &[[u8; 3]],
) -> io::Result<()> {
    points.iter().zip(colours).try_for_each(|(point, colour)| {
        T::write_little_endian(point, out)?;
        out.write_all(colour)
    })
}

fn header(frame: &Frame, polygons: &Polygons, short_lists: bool) -> Header {
    let precision = match frame {
        Frame::F32(_) => ScalarType::Float,
        Frame::F64(_) => ScalarType::Double,
    };
    let length = if short_lists { ScalarType::UChar } else { ScalarType::Int };
    let coloured = |name: &str, count, properties: &[&str], data_type: PropertyType| {
        let mut element = ElementDef { count, ..ElementDef::new(name.into()) };
        for &property in properties {
            element.properties.add(PropertyDef::new(property.into(), data_type.clone()));
        }
        for channel in ["red", "green", "blue"] {
            let byte = PropertyType::Scalar(ScalarType::UChar);
            element.properties.add(PropertyDef::new(channel.into(), byte));
        }
        element
    };
    let mut header = Header::new();
    header.encoding = Encoding::BinaryLittleEndian;
    header.comments.push(SIGNATURE.into());
    let (coordinate, corners) =
        (PropertyType::Scalar(precision), PropertyType::List(length, ScalarType::Int));
    header.elements.add(coloured("vertex", frame.len(), &["x", "y", "z"], coordinate));
    header.elements.add(coloured("face", polygons.len(), &["vertex_indices"], corners));
    header
}

pub(in crate::formats) fn is_coloured_by_us(mut file: impl Read) -> bool {
    let mut start = [0; 128];
    file.read_exact(&mut start).is_ok()
        && memchr::memmem::find(&start, SIGNATURE.as_bytes()).is_some()
}
