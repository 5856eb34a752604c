//! Normals, colours and texture coordinates, in a pass of its own that only one file of a sequence gets.

use meshseg_mesh::Polygons;

use super::header::{Element, Encoding, Header, Kind, Property};
use crate::asset::{Layer, Look, Section, from_srgb};
use crate::formats::look_fits;
use crate::formats::scalar::{ByteOrder, Scalar};
use crate::formats::text::Scanner;

/// What a property means for shading.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Uv(usize),
    Normal(usize),
    Colour(usize),
    /// A face's list of u and v for each of its corners, as MeshLab writes it.
    CornerUvs,
}

impl Role {
    pub fn of(kind: Kind, is_list: bool, name: &[u8]) -> Option<Self> {
        match (kind, is_list, name.strip_prefix(b"texture_").unwrap_or(name)) {
            (Kind::Vertex, false, b"s" | b"u") => Some(Self::Uv(0)),
            (Kind::Vertex, false, b"t" | b"v") => Some(Self::Uv(1)),
            (Kind::Vertex, false, &[b'n', axis @ b'x'..=b'z']) => {
                Some(Self::Normal((axis - b'x').into()))
            }
            (Kind::Vertex, false, name @ (b"red" | b"green" | b"blue" | b"alpha")) => {
                b"rgba".iter().position(|&initial| initial == name[0]).map(Self::Colour)
            }
            (Kind::Face, true, b"texcoord") => Some(Self::CornerUvs),
            _ => None,
        }
    }
}

enum Values<'a> {
    Text(Scanner<'a>),
    Binary(&'a [u8], ByteOrder),
}

impl Values<'_> {
    fn next(&mut self, scalar: Scalar) -> Option<f64> {
        match self {
            Self::Text(scanner) => {
                scanner.find_word().then(|| scanner.number().unwrap_or_default())
            }
            Self::Binary(rest, order) => {
                Some(scalar.float(rest.split_off(..scalar.size())?, *order))
            }
        }
    }

    /// Puts one property's value, or its list, in `values`.
    fn read(&mut self, property: Property, values: &mut Vec<f32>) -> Option<()> {
        let (count, item) = match property {
            Property::Coordinate { scalar, .. } | Property::OtherScalar(scalar) => (1, scalar),
            Property::Corners { length, index: item } | Property::OtherList { length, item } => {
                (self.next(length)? as usize, item)
            }
        };
        values.clear();
        for _ in 0..count {
            values.push(self.next(item)? as f32);
        }
        Some(())
    }
}

/// Reads the rows after `scanner` again, once they have given `polygons`.
pub(super) fn read(header: &Header, scanner: Scanner, polygons: &Polygons) -> Option<Look> {
    let corners = polygons.corners();
    let has_roles = |element: &Element| element.roles.iter().any(Option::is_some);
    let last = header.elements.iter().rposition(has_roles)?;
    if corners.is_empty() || !look_fits(corners.len().max(header.vertices)) {
        return None;
    }
    let mut source = match header.encoding {
        Encoding::Ascii => Values::Text(scanner),
        Encoding::Binary(order) => Values::Binary(scanner.rest(), order),
    };
    let mut uvs = vec![[0.0; 2]; header.vertices];
    let mut normals = vec![[0.0; 3]; header.vertices];
    let mut colours = Vec::new();
    let mut corner_uvs: Option<Vec<[f32; 2]>> = None;
    let mut values = Vec::new();
    for element in &header.elements[..=last] {
        for row in 0..element.count {
            for (&property, role) in element.properties.iter().zip(&element.roles) {
                source.read(property, &mut values)?;
                match *role {
                    Some(Role::Uv(axis)) => uvs[row][axis] = values[0],
                    Some(Role::Normal(axis)) => normals[row][axis] = values[0],
                    Some(Role::Colour(channel)) => {
                        colours.resize(header.vertices, [1.0; 4]);
                        colours[row][channel] = values[0] / full_colour(property);
                    }
                    Some(Role::CornerUvs) if values.len() == 2 * polygons.face(row).len() => {
                        let all = corner_uvs.get_or_insert_with(|| vec![[0.0; 2]; corners.len()]);
                        all[polygons.corner_range(row)].as_flattened_mut().copy_from_slice(&values);
                    }
                    _ => {}
                }
            }
        }
    }
    let uvs = corner_uvs.unwrap_or_else(|| by_corner(&uvs, corners));
    let mut section = Section { faces: 0..polygons.len(), ..Section::default() };
    section.set_normals(by_corner(&normals, corners));
    if uvs.iter().any(|uv| *uv != [0.0; 2]) {
        section.uv_sets.push(Layer::new("", uvs));
    }
    if !colours.is_empty() {
        let linear = Vec::from_iter(colours.into_iter().map(from_srgb));
        section.colour_sets.push(Layer::new("", by_corner(&linear, corners)));
    }
    Some(Look::of_section(section))
}

fn full_colour(property: Property) -> f32 {
    match property {
        Property::OtherScalar(Scalar::F32 | Scalar::F64) => 1.0,
        Property::OtherScalar(Scalar::U16) => 65535.0,
        _ => 255.0,
    }
}

fn by_corner<T: Copy>(of_vertices: &[T], corners: &[u32]) -> Vec<T> {
    corners.iter().map(|&vertex| of_vertices[vertex as usize]).collect()
}
