//! An archive's shared tables, and the metadata that its objects and properties carry.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::ogawa::{Block, Fields, Group, Ogawa, damaged};
use super::time::Sampling;
use crate::error::Fault;

// The root group's children.
const TOP_OBJECT: u64 = 2;
const OWN_METADATA: u64 = 3;
const TIME_SAMPLINGS: u64 = 4;
const METADATA_TABLE: u64 = 5;

/// The metadata index that says the text follows in place.
const INLINE_METADATA: usize = 0xff;
/// Real lists of headers are kilobytes long, and each takes many times its size once parsed.
const MOST_HEADER_BYTES: u64 = 1 << 24;

pub(super) struct Archive {
    pub ogawa: Ogawa,
    pub top: Group,
    pub is_y_up: bool,
    pub samplings: Vec<Sampling>,
    metadata: Vec<Metadata>,
    structure_read: AtomicU64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Mesh,
    Transform,
    Instance,
    FaceSet,
    #[default]
    Other,
}

/// What each value of a surface attribute belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Mesh,
    Face,
    Vertex,
    Corner,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Metadata {
    pub kind: Kind,
    pub scope: Option<Scope>,
    pub is_colour: bool,
    /// What the program that wrote it calls an attribute.
    pub source_name: Option<Arc<str>>,
    /// Of an archive: whether it is from a program that always writes Y up.
    pub is_y_up: bool,
}

impl Metadata {
    fn parse(text: &str) -> Self {
        let mut metadata = Self::default();
        for pair in text.split(';') {
            match pair {
                "schema=AbcGeom_PolyMesh_v1" | "schema=AbcGeom_SubD_v1" => {
                    metadata.kind = Kind::Mesh;
                }
                "schema=AbcGeom_Xform_v3" => metadata.kind = Kind::Transform,
                "isInstance=1" => metadata.kind = Kind::Instance,
                "geoScope=con" => metadata.scope = Some(Scope::Mesh),
                "geoScope=uni" => metadata.scope = Some(Scope::Face),
                "geoScope=var" | "geoScope=vtx" => metadata.scope = Some(Scope::Vertex),
                "geoScope=fvr" => metadata.scope = Some(Scope::Corner),
                "schema=AbcGeom_FaceSet_v1" => metadata.kind = Kind::FaceSet,
                "interpretation=rgb" | "interpretation=rgba" => metadata.is_colour = true,
                _ => match pair.split_once('=') {
                    Some(("sourceName", name)) => metadata.source_name = Some(name.into()),
                    Some(("_ai_Application", name)) => {
                        metadata.is_y_up =
                            name.starts_with("Blender") || name.starts_with("Houdini");
                    }
                    _ => {}
                },
            }
        }
        metadata
    }
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let (ogawa, root) = Ogawa::open(path)?;
        let own = ogawa.block(root, OWN_METADATA).and_then(|block| ogawa.bytes(block));
        let mut archive = Self {
            is_y_up: own.is_ok_and(|text| Metadata::parse(&String::from_utf8_lossy(&text)).is_y_up),
            top: ogawa.group(root, TOP_OBJECT)?,
            ogawa,
            samplings: Vec::new(),
            metadata: vec![Metadata::default()],
            structure_read: AtomicU64::new(0),
        };
        let mut fields = archive.headers(archive.ogawa.block(root, TIME_SAMPLINGS)?)?;
        while fields.remain() {
            archive.samplings.push(Sampling::parse(&mut fields)?);
        }
        let mut fields = archive.headers(archive.ogawa.block(root, METADATA_TABLE)?)?;
        while fields.remain() {
            archive.metadata.push(Metadata::parse(&fields.text(1)?));
        }
        Ok(archive)
    }

    pub fn headers(&self, block: Block) -> Result<Fields, Fault> {
        if block.size > MOST_HEADER_BYTES {
            return Err(Fault::unusable(
                format!(
                    "the headers at byte {} exceed the limit of {MOST_HEADER_BYTES} bytes",
                    block.start
                ),
                "export only the objects needed",
            ));
        }
        self.count_structure(block.size)?;
        Fields::of(&self.ogawa, block)
    }

    /// Writers share samples but never groups or headers, and we read each of those once. More of
    /// them than the file has bytes therefore means loops or sharing, which could go on for ever.
    pub fn count_structure(&self, bytes: u64) -> Result<(), Fault> {
        if self.structure_read.fetch_add(bytes, Ordering::Relaxed) + bytes > self.ogawa.length() {
            return Err(damaged("its groups contain themselves or one another"));
        }
        Ok(())
    }

    /// The table's entry `index`, or else the text that `fields` go on with.
    pub fn metadata(
        &self,
        index: usize,
        fields: &mut Fields,
        length_size: usize,
    ) -> Result<Metadata, Fault> {
        if index == INLINE_METADATA {
            return Ok(Metadata::parse(&fields.text(length_size)?));
        }
        self.metadata.get(index).cloned().ok_or_else(|| fields.invalid("unknown metadata is used"))
    }
}
