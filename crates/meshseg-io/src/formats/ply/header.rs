use super::look::Role;
use crate::error::{Fault, Flaw};
use crate::formats::scalar::{ByteOrder, Scalar};
use crate::formats::text::{Scanner, decode};

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Ascii,
    Binary(ByteOrder),
}

pub(super) struct Header {
    pub encoding: Encoding,
    /// The elements that take up room in the file, in order.
    pub elements: Vec<Element>,
    pub vertices: usize,
}

pub(super) struct Element {
    pub kind: Kind,
    /// The rows' name in messages.
    pub plural: String,
    pub count: usize,
    pub properties: Vec<Property>,
    /// One for each property.
    pub roles: Vec<Option<Role>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Vertex,
    Face,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Coordinate { axis: usize, scalar: Scalar },
    Corners { length: Scalar, index: Scalar },
    OtherScalar(Scalar),
    OtherList { length: Scalar, item: Scalar },
}

impl Header {
    /// Leaves the scanner at the first byte of the data.
    pub fn read(scanner: &mut Scanner) -> Result<Self, Flaw> {
        scanner.find_word();
        if !decode(scanner.word()).eq_ignore_ascii_case("ply") {
            return Err(scanner.flaw(Fault::WrongFormat("a PLY file")));
        }
        scanner.skip_line();
        let bare_returns =
            scanner.rest().starts_with(b"\r") && !scanner.rest().starts_with(b"\r\n");

        let mut encoding = None;
        let mut elements: Vec<Element> = Vec::new();
        loop {
            if !scanner.find_word() {
                return Err(scanner.flaw(Fault::Truncated("`end_header`")));
            }
            match scanner.word() {
                b"format" => encoding = Some(read_encoding(scanner)?),
                b"element" => elements.push(Element::read(scanner, &elements)?),
                b"property" => match elements.last_mut() {
                    Some(element) => element.read_property(scanner)?,
                    None => return Err(missing(scanner, "an `element` line before this one")),
                },
                b"end_header" => break,
                // Comments, which old versions of Blender write without the keyword.
                _ => {}
            }
            scanner.skip_line();
        }
        let encoding = encoding.ok_or_else(|| missing(scanner, "a `format` line"))?;
        elements.retain(|element| element.count > 0);
        elements.iter().try_for_each(|element| element.check(scanner))?;
        elements.retain(|element| !element.properties.is_empty());
        let vertex = elements.iter().find(|element| element.kind == Kind::Vertex);
        let vertices = vertex.ok_or_else(|| scanner.flaw(Fault::NoVertices))?.count;

        // Exactly one line end follows: binary data may itself begin with such a byte.
        scanner.skip_line();
        if !(scanner.eat(b"\r") && bare_returns) {
            scanner.eat(b"\n");
        }
        Ok(Self { encoding, elements, vertices })
    }
}

impl Element {
    fn read(scanner: &mut Scanner, earlier: &[Self]) -> Result<Self, Flaw> {
        let name = scanner.word();
        let count = scanner.count("the number of rows")?;
        let (kind, plural) = match name {
            b"vertex" => (Kind::Vertex, "vertices".into()),
            b"face" => (Kind::Face, "faces".into()),
            b"tristrips" if count > 0 => {
                let remedy = "export the mesh with plain faces";
                return Err(scanner.flaw(Fault::Unsupported { what: "triangle strips", remedy }));
            }
            _ => (Kind::Other, format!("rows of `{}`", name.escape_ascii())),
        };
        if kind != Kind::Other && earlier.iter().any(|element| element.kind == kind) {
            let found = format!("{plural} declared again");
            return Err(scanner.flaw(Fault::Unexpected { expected: "one mesh", found }));
        }
        Ok(Self { kind, plural, count, properties: Vec::new(), roles: Vec::new() })
    }

    fn read_property(&mut self, scanner: &mut Scanner) -> Result<(), Flaw> {
        scanner.has_word();
        let length = if scanner.eat(b"list") { Some(read_scalar(scanner)?) } else { None };
        let scalar = read_scalar(scanner)?;
        let name = scanner.word().to_ascii_lowercase();
        self.roles.push(Role::of(self.kind, length.is_some(), &name));
        let property = match (self.kind, length, &name[..]) {
            (Kind::Vertex, None, &[name @ b'x'..=b'z']) => {
                Property::Coordinate { axis: (name - b'x').into(), scalar }
            }
            (Kind::Face, Some(length), b"vertex_indices" | b"vertex_index") => {
                Property::Corners { length, index: scalar }
            }
            (_, Some(length), _) => Property::OtherList { length, item: scalar },
            (_, None, _) => Property::OtherScalar(scalar),
        };
        self.properties.push(property);
        Ok(())
    }

    fn check(&self, scanner: &Scanner) -> Result<(), Flaw> {
        let (mut axes, mut corner_lists) = ([0; 3], 0);
        for property in &self.properties {
            match *property {
                Property::Coordinate { axis, .. } => axes[axis] += 1,
                Property::Corners { .. } => corner_lists += 1,
                _ => {}
            }
        }
        match self.kind {
            Kind::Vertex if axes != [1; 3] => {
                Err(missing(scanner, "vertices with one `x`, `y` and `z`"))
            }
            Kind::Face if corner_lists != 1 => {
                Err(missing(scanner, "faces with one list `vertex_indices`"))
            }
            _ => Ok(()),
        }
    }
}

fn missing(scanner: &Scanner, expected: &'static str) -> Flaw {
    scanner.flaw(Fault::Unexpected { expected, found: "none in the header".into() })
}

fn read_encoding(scanner: &mut Scanner) -> Result<Encoding, Flaw> {
    scanner.keyword("`ascii`, `binary_little_endian` or `binary_big_endian`", |word| match word {
        b"ascii" => Some(Encoding::Ascii),
        b"binary_little_endian" => Some(Encoding::Binary(ByteOrder::Little)),
        b"binary_big_endian" => Some(Encoding::Binary(ByteOrder::Big)),
        _ => None,
    })
}

fn read_scalar(scanner: &mut Scanner) -> Result<Scalar, Flaw> {
    scanner.keyword("a number type such as `float`", |word| match word {
        b"char" | b"int8" => Some(Scalar::I8),
        b"short" | b"int16" => Some(Scalar::I16),
        b"int" | b"int32" => Some(Scalar::I32),
        b"int64" => Some(Scalar::I64),
        b"uchar" | b"uint8" => Some(Scalar::U8),
        b"ushort" | b"uint16" => Some(Scalar::U16),
        b"uint" | b"uint32" => Some(Scalar::U32),
        b"uint64" => Some(Scalar::U64),
        b"float16" => Some(Scalar::F16),
        b"float" | b"float32" => Some(Scalar::F32),
        b"double" | b"float64" => Some(Scalar::F64),
        _ => None,
    })
}
