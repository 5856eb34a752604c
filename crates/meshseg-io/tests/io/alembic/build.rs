//! Writes small archives. Shares no code with the reader.

use std::hash::{DefaultHasher, Hash, Hasher};

const BLOCK_BIT: u64 = 1 << 63;
pub const ACYCLIC: f64 = f64::MAX / 32.0;

#[derive(Clone, Default)]
pub struct Property {
    name: &'static str,
    /// 0 for a compound, 1 for a scalar and 2 for an array.
    shape: u32,
    type_code: u32,
    extent: u32,
    metadata: String,
    stored: Vec<Vec<u8>>,
    /// The number of samples, and the first and last that changed.
    range: Option<[u32; 3]>,
    sampling: u32,
    members: Vec<Property>,
}

fn series(
    name: &'static str,
    [shape, type_code, extent]: [u32; 3],
    stored: Vec<Vec<u8>>,
) -> Property {
    Property { name, shape, type_code, extent, stored, ..Property::default() }
}

fn encoded<T: Copy, const N: usize>(samples: &[&[T]], encode: fn(T) -> [u8; N]) -> Vec<Vec<u8>> {
    samples.iter().map(|sample| sample.iter().flat_map(|&value| encode(value)).collect()).collect()
}

pub fn floats(name: &'static str, extent: u32, samples: &[&[f32]]) -> Property {
    series(name, [2, 10, extent], encoded(samples, f32::to_le_bytes))
}

pub fn integers(name: &'static str, samples: &[&[i32]]) -> Property {
    series(name, [2, 6, 1], encoded(samples, i32::to_le_bytes))
}

pub fn channels(samples: &[&[f64]]) -> Property {
    series(".vals", [1, 11, samples[0].len() as u32], encoded(samples, f64::to_le_bytes))
}

pub fn inherits(samples: &[bool]) -> Property {
    series(".inherits", [1, 0, 1], samples.iter().map(|&flag| vec![flag.into()]).collect())
}

pub fn compound(name: &'static str, members: Vec<Property>) -> Property {
    Property { name, members, ..Property::default() }
}

impl Property {
    pub fn scope(self, scope: &str) -> Self {
        Self { metadata: format!("geoScope={scope}"), ..self }
    }

    pub fn colours(self) -> Self {
        Self { metadata: "geoScope=vtx;interpretation=rgb".into(), ..self }
    }

    /// Counts the archive's samplings from 1; 0 has a sample every second.
    pub fn sampling(self, sampling: u32) -> Self {
        Self { sampling, ..self }
    }

    pub fn changing(self, samples: u32, first: u32, last: u32) -> Self {
        Self { range: Some([samples, first, last]), ..self }
    }

    pub fn in_arrays(self) -> Self {
        Self { shape: 2, extent: 1, ..self }
    }
}

#[derive(Clone)]
pub struct Object {
    name: String,
    metadata: &'static str,
    property: Property,
    children: Vec<Object>,
    /// How many times the parent lists this one group.
    copies: usize,
}

fn object(name: &str, metadata: &'static str, property: Property, children: Vec<Object>) -> Object {
    Object { name: name.into(), metadata, property, children, copies: 1 }
}

/// One triangle, with `members` in place of or besides the usual ones.
pub fn triangle(name: &str, mut members: Vec<Property>) -> Object {
    for usual in [
        floats("P", 3, &[&[1., 0., 0., 0., 1., 0., 0., 0., 1.]]),
        integers(".faceCounts", &[&[3]]),
        integers(".faceIndices", &[&[0, 1, 2]]),
    ] {
        if members.iter().all(|member| member.name != usual.name) {
            members.push(usual);
        }
    }
    object(name, "schema=AbcGeom_PolyMesh_v1", compound(".geom", members), vec![])
}

pub fn xform(
    name: &str,
    codes: &[u8],
    mut members: Vec<Property>,
    children: Vec<Object>,
) -> Object {
    members.push(series(".ops", [1, 1, codes.len() as u32], vec![codes.to_vec()]));
    object(name, "schema=AbcGeom_Xform_v3", compound(".xform", members), children)
}

pub fn instance(name: &str, source: &str) -> Object {
    let source = series(".instanceSource", [1, 12, 1], vec![format!("{source}\0").into()]);
    object(name, "isInstance=1", source, vec![])
}

impl Object {
    pub fn subdivided(self) -> Self {
        Self { metadata: "schema=AbcGeom_SubD_v1", ..self }
    }

    pub fn with_face_set(mut self, name: &str, faces: &[i32]) -> Self {
        let schema = compound(".faceset", vec![integers(".faces", &[faces])]);
        self.children.push(object(name, "schema=AbcGeom_FaceSet_v1", schema, vec![]));
        self
    }

    pub fn shared(self, copies: usize) -> Self {
        Self { copies, ..self }
    }
}

struct Writer(Vec<u8>);

fn counted(text: &str) -> Vec<u8> {
    [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

impl Writer {
    fn run(&mut self, count: usize, bytes: &[u8]) -> u64 {
        if count == 0 {
            return 0;
        }
        let offset = self.0.len() as u64;
        self.0.extend((count as u64).to_le_bytes().iter().chain(bytes));
        offset
    }

    fn block(&mut self, bytes: &[u8]) -> u64 {
        self.run(bytes.len(), bytes) | BLOCK_BIT
    }

    fn group(&mut self, children: &[u64]) -> u64 {
        self.run(children.len(), &encoded(&[children], u64::to_le_bytes)[0])
    }

    fn samples(&mut self, property: &Property) -> u64 {
        let mut children = Vec::new();
        for sample in &property.stored {
            let mut hasher = DefaultHasher::new();
            sample.hash(&mut hasher);
            children
                .push(self.block(&[&hasher.finish().to_le_bytes().repeat(2)[..], sample].concat()));
            children.extend((property.shape == 2).then_some(BLOCK_BIT));
        }
        self.group(&children)
    }

    fn compound(&mut self, members: &[Property]) -> u64 {
        let (mut children, mut headers) = (Vec::new(), Vec::new());
        for member in members {
            let Property { shape, type_code, extent, .. } = member;
            let mut words = vec![shape | 2 << 2 | type_code << 4 | extent << 12 | 0xff << 20];
            if *shape == 0 {
                children.push(self.compound(&member.members));
            } else {
                children.push(self.samples(member));
                words[0] |= 0x100 | member.range.map_or(0, |_| 0x200);
                words.extend(member.range.map_or(vec![member.stored.len() as u32], Vec::from));
                words.push(member.sampling);
            }
            headers.extend(words.into_iter().flat_map(u32::to_le_bytes));
            headers.extend([counted(member.name), counted(&member.metadata)].concat());
        }
        children.push(self.block(&headers));
        self.group(&children)
    }

    fn object(&mut self, properties: &[Property], objects: &[Object]) -> u64 {
        let (mut children, mut headers) = (vec![self.compound(properties)], Vec::new());
        for object in objects {
            let group = self.object(std::slice::from_ref(&object.property), &object.children);
            children.extend([group].repeat(object.copies));
            let header = [counted(&object.name), vec![0xff], counted(object.metadata)].concat();
            headers.extend(header.repeat(object.copies));
        }
        headers.extend([0; 32]);
        children.push(self.block(&headers));
        self.group(&children)
    }
}

/// Each sampling is a period and the times within the first one.
pub fn archive(samplings: &[(f64, &[f64])], objects: &[Object]) -> Vec<u8> {
    let mut writer = Writer(b"Ogawa\xff\x00\x01\0\0\0\0\0\0\0\0".to_vec());
    let mut table = Vec::new();
    for (period, times) in [(1.0, &[0.0][..])].iter().chain(samplings) {
        table.extend([0; 4].into_iter().chain(period.to_le_bytes()));
        table.extend((times.len() as u32).to_le_bytes());
        table.extend(times.iter().flat_map(|time| time.to_le_bytes()));
    }
    let (top, table) = (writer.object(&[], objects), writer.block(&table));
    let version = writer.block(&[0; 4]);
    let root = writer.group(&[version, version, top, BLOCK_BIT, table, BLOCK_BIT]);
    writer.0[8..16].copy_from_slice(&root.to_le_bytes());
    writer.0
}
