use meshseg_mesh::{Frame, Polygons};

use super::Faces;
use super::header::{Element, Header, Kind, Property};
use crate::error::{Fault, Flaw, Place};
use crate::formats::scalar::{ByteOrder, Coordinate, Scalar};
use crate::formats::{Contents, Ending, corner, push_polygon, room_for};

pub(super) fn read(
    header: &Header,
    order: ByteOrder,
    bytes: &[u8],
    start: usize,
    faces: Faces,
) -> Result<Contents, Flaw> {
    let mut frame = Frame::F64(Vec::new());
    let mut polygons = Polygons::default();
    let mut rest = &bytes[start..];
    let mut repeats_faces = false;
    for (element, after) in header.elements.iter().zip((0..header.elements.len()).rev()) {
        let mut rows = Rows { element, order, rest, file_size: bytes.len() };
        rows.check_room()?;
        match element.kind {
            Kind::Vertex if is_single(element) => frame = rows.points::<f32>()?,
            Kind::Vertex => frame = rows.points::<f64>()?,
            Kind::Face => {
                rows.check_room_for_polygons()?;
                repeats_faces = after == 0 && faces.meet(element, header.vertices, order, rest);
                if !repeats_faces {
                    polygons = rows.polygons(header.vertices)?;
                }
            }
            Kind::Other => rows.skip_all()?,
        }
        rest = rows.rest;
    }
    match frame.first_not_finite() {
        Some(vertex) => Err(Fault::NotFinite.at(Place::Vertex(vertex))),
        None => Ok(Contents { repeats_faces, ..Contents::single(frame, polygons, Ending::Clean)? }),
    }
}

fn is_single(vertices: &Element) -> bool {
    vertices.properties.iter().all(|property| match property {
        Property::Coordinate { scalar, .. } => scalar.is_single(),
        _ => true,
    })
}

/// The size of a property whose list, if it is one, is empty.
fn least_size(property: &Property) -> usize {
    match *property {
        Property::Coordinate { scalar, .. } | Property::OtherScalar(scalar) => scalar.size(),
        Property::Corners { length, .. } | Property::OtherList { length, .. } => length.size(),
    }
}

/// The rows of one element.
struct Rows<'a, 'h> {
    element: &'h Element,
    order: ByteOrder,
    rest: &'a [u8],
    file_size: usize,
}

impl<'a> Rows<'a, '_> {
    fn least_row_size(&self) -> usize {
        self.element.properties.iter().map(least_size).sum()
    }

    /// Comes before any allocation for the rows.
    fn check_room(&self) -> Result<(), Flaw> {
        let room = self.rest.len() / self.least_row_size();
        if self.element.count <= room { Ok(()) } else { Err(self.overpromised()) }
    }

    #[cold]
    fn overpromised(&self) -> Flaw {
        let (count, what) = (self.element.count, self.element.plural.clone());
        Fault::Overpromised { count, what }.at(Place::Byte(self.file_size))
    }

    #[inline(always)]
    fn take(&mut self, size: usize) -> Result<&'a [u8], Flaw> {
        self.rest.split_off(..size).ok_or_else(|| self.overpromised())
    }

    #[inline(always)]
    fn integer(&self, scalar: Scalar, bytes: &[u8]) -> Result<i64, Flaw> {
        scalar.integer(bytes, self.order).ok_or_else(|| self.not_a_count(scalar, bytes))
    }

    #[cold]
    fn not_a_count(&self, scalar: Scalar, bytes: &[u8]) -> Flaw {
        let found = format!("{:?}", scalar.float(bytes, self.order));
        let place = Place::Byte(self.file_size - self.rest.len());
        Fault::Unexpected { expected: "a count or an index", found }.at(place)
    }

    #[inline(always)]
    fn list(&mut self, length: Scalar, item: Scalar) -> Result<&'a [u8], Flaw> {
        let bytes = self.take(length.size())?;
        let items = usize::try_from(self.integer(length, bytes)?);
        let items = items.map_err(|_| self.not_a_count(length, bytes))?;
        self.take(items.saturating_mul(item.size()))
    }

    /// A scalar's bytes, or those of a list's items.
    #[inline(always)]
    fn property(&mut self, property: Property) -> Result<&'a [u8], Flaw> {
        match property {
            Property::Coordinate { scalar, .. } | Property::OtherScalar(scalar) => {
                self.take(scalar.size())
            }
            Property::Corners { length, index: item } | Property::OtherList { length, item } => {
                self.list(length, item)
            }
        }
    }

    fn skip_all(&mut self) -> Result<(), Flaw> {
        for _ in 0..self.element.count {
            for &property in &self.element.properties {
                self.property(property)?;
            }
        }
        Ok(())
    }

    /// Where x, y and z lie in each row, if they can be copied from there as they are.
    fn packed_offset<T: Coordinate>(&self) -> Option<usize> {
        let properties = &self.element.properties;
        let is_axis = |(wanted, property): (usize, &Property)| match *property {
            Property::Coordinate { axis, scalar } => (axis, scalar) == (wanted, T::SCALAR),
            _ => false,
        };
        let first = properties.windows(3).position(|xyz| xyz.iter().enumerate().all(is_axis))?;
        let has_lists =
            properties.iter().any(|property| matches!(property, Property::OtherList { .. }));
        (self.order == ByteOrder::NATIVE && !has_lists)
            .then(|| properties[..first].iter().map(least_size).sum())
    }

    fn points<T: Coordinate>(&mut self) -> Result<Frame, Flaw> {
        room_for::<[T; 3]>(self.element.count).map_err(|fault| fault.at(Place::WholeFile))?;
        if let Some(offset) = self.packed_offset::<T>() {
            let stride = self.least_row_size();
            let rows = self.take(stride * self.element.count)?.chunks_exact(stride);
            let point =
                |row: &[u8]| bytemuck::pod_read_unaligned(&row[offset..][..size_of::<[T; 3]>()]);
            return Ok(T::frame(rows.map(point).collect()));
        }
        let mut points = vec![[T::zeroed(); 3]; self.element.count];
        for point in &mut points {
            for &property in &self.element.properties {
                let bytes = self.property(property)?;
                if let Property::Coordinate { axis, scalar } = property {
                    point[axis] = T::narrow(scalar.float(bytes, self.order));
                }
            }
        }
        Ok(T::frame(points))
    }

    /// The next row, if it is a valid triangle in the layout that nearly all exporters write.
    #[inline(always)]
    fn plain_triangle(&mut self, vertices: usize) -> Option<[u32; 3]> {
        let ([3, indices @ ..], rest) = self.rest.split_first_chunk::<13>()? else { return None };
        let triangle = bytemuck::cast::<_, [i32; 3]>(*indices);
        triangle.iter().all(|&index| (index as usize) < vertices).then(|| {
            self.rest = rest;
            triangle.map(|index| index as u32)
        })
    }

    /// Lists that grow by doubling hold each face's start and its corners.
    fn check_room_for_polygons(&self) -> Result<(), Flaw> {
        let index_size = self.element.properties.iter().find_map(|property| match property {
            Property::Corners { index, .. } => Some(index.size()),
            _ => None,
        });
        room_for::<[u32; 2]>(self.element.count + self.rest.len() / index_size.unwrap_or(1))
            .map_err(|fault| fault.at(Place::WholeFile))
    }

    fn polygons(&mut self, vertices: usize) -> Result<Polygons, Flaw> {
        let plain = self.order == ByteOrder::NATIVE
            && matches!(
                self.element.properties[..],
                [Property::Corners { length: Scalar::U8, index: Scalar::I32 | Scalar::U32 }]
            );
        let mut polygons = Polygons::default();
        let mut corners = Vec::new();
        for face in 0..self.element.count {
            if plain && let Some(triangle) = self.plain_triangle(vertices) {
                polygons.push(&triangle);
                continue;
            }
            let here = |fault: Fault| fault.at(Place::Face(face));
            corners.clear();
            for &property in &self.element.properties {
                let bytes = self.property(property)?;
                if let Property::Corners { index, .. } = property {
                    for bytes in bytes.chunks_exact(index.size()) {
                        corners.push(corner(self.integer(index, bytes)?, vertices).map_err(here)?);
                    }
                }
            }
            push_polygon(&mut polygons, &corners).map_err(here)?;
        }
        Ok(polygons)
    }
}
