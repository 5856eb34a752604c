//! Properties: named series of samples, nested in compounds.

use super::archive::{Archive, Metadata};
use super::ogawa::{Block, Fields, Group, damaged};
use crate::error::Fault;
use crate::formats::room_for;
use crate::formats::scalar::{ByteOrder, Scalar};

/// Every sample begins with a hash of its contents.
const DIGEST_BYTES: u64 = 16;

// Flags in a header's first word.
const HAS_SAMPLING: usize = 0x100;
const HAS_CHANGED_RANGE: usize = 0x200;
const IS_CONSTANT: usize = 0x800;

/// Alembic's plain types by their code: a boolean, then the numbers. Strings follow.
const NUMBER_TYPES: [Scalar; 12] = {
    use Scalar::*;
    [U8, U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64]
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shape {
    Compound,
    Scalar,
    Array,
}

#[derive(Debug, Clone)]
pub(super) struct Property {
    pub name: String,
    shape: Shape,
    group: Group,
    pub metadata: Metadata,
    /// `None` for text.
    pub number_type: Option<Scalar>,
    /// How many numbers make one element.
    pub extent: usize,
    pub samples: usize,
    /// Only sample 0 and the samples in this inclusive range are stored; the rest repeat them.
    changed: Option<(usize, usize)>,
    /// An index into the archive's time samplings.
    pub sampling: usize,
}

#[derive(Default)]
pub(super) struct Compound(Vec<Property>);

impl Compound {
    /// The properties of the object that `object` holds.
    pub fn of_object(archive: &Archive, object: Group) -> Result<Self, Fault> {
        Self::read(archive, archive.ogawa.group(object, 0)?)
    }

    fn read(archive: &Archive, group: Group) -> Result<Self, Fault> {
        let mut properties = Vec::new();
        if let Some(last) = group.children.checked_sub(1) {
            let mut fields = archive.headers(archive.ogawa.block(group, last)?)?;
            while fields.remain() {
                let samples = archive.ogawa.group(group, properties.len() as u64)?;
                properties.push(Property::parse(archive, &mut fields, samples)?);
            }
        }
        Ok(Self(properties))
    }

    /// The property of this name, unless it has no samples.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.iter().find(|property| property.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Property> {
        self.0.iter().filter(|property| property.is_compound() || property.samples > 0)
    }

    pub fn require(&self, name: &str) -> Result<&Property, Fault> {
        self.get(name).ok_or_else(|| damaged(format!("`{name}` is missing")))
    }
}

impl Property {
    fn parse(archive: &Archive, fields: &mut Fields, group: Group) -> Result<Self, Fault> {
        let word = fields.unsigned(4)?;
        let shape = [Shape::Compound, Shape::Scalar, Shape::Array, Shape::Array][word & 3];
        let Some(&size) = [1, 2, 4].get(word >> 2 & 3) else {
            return Err(fields.invalid("a property has an unknown field size"));
        };
        let (mut samples, mut changed, mut sampling) = (0, None, 0);
        if shape != Shape::Compound {
            samples = fields.unsigned(size)?;
            changed = if word & HAS_CHANGED_RANGE != 0 {
                Some((fields.unsigned(size)?, fields.unsigned(size)?))
            } else {
                (word & IS_CONSTANT == 0).then_some((1, samples.saturating_sub(1)))
            };
            changed = changed.filter(|&(_, last)| last > 0);
            if changed.is_some_and(|(first, last)| first == 0 || first > last || last >= samples) {
                return Err(fields.invalid("a property changes outside its samples"));
            }
            if word & HAS_SAMPLING != 0 {
                sampling = fields.unsigned(size)?;
            }
        }
        let name = fields.text(size)?;
        let metadata = archive.metadata(word >> 20 & 0xff, fields, size)?;
        let number_type = NUMBER_TYPES.get(word >> 4 & 0xf).copied();
        let extent = word >> 12 & 0xff;
        Ok(Self { name, shape, group, metadata, number_type, extent, samples, changed, sampling })
    }

    pub fn is_compound(&self) -> bool {
        self.shape == Shape::Compound
    }

    pub fn is_animated(&self) -> bool {
        self.changed.is_some()
    }

    pub fn members(&self, archive: &Archive) -> Result<Compound, Fault> {
        if !self.is_compound() {
            return Err(self.invalid("should hold other properties"));
        }
        Compound::read(archive, self.group)
    }

    /// The sample's values as stored.
    pub fn bytes(&self, archive: &Archive, sample: usize) -> Result<Vec<u8>, Fault> {
        archive.ogawa.bytes(self.blocks(archive, sample)?.1)
    }

    /// How many numbers the sample has.
    pub fn count(&self, archive: &Archive, sample: usize) -> Result<usize, Fault> {
        let size = self.blocks(archive, sample)?.1.size;
        let number_size = self.scalar()?.size() as u64;
        if !size.is_multiple_of(number_size) {
            return Err(self.invalid("ends in the middle of a number"));
        }
        Ok(usize::try_from(size / number_size).unwrap_or(usize::MAX))
    }

    pub fn floats(&self, archive: &Archive, sample: usize) -> Result<Vec<f64>, Fault> {
        self.numbers(archive, sample, |scalar, bytes| Some(scalar.float(bytes, ByteOrder::Little)))
    }

    pub fn integers(&self, archive: &Archive, sample: usize) -> Result<Vec<i64>, Fault> {
        self.numbers(archive, sample, |scalar, bytes| scalar.integer(bytes, ByteOrder::Little))
    }

    /// A value that is equal for samples with equal contents.
    pub fn digest(&self, archive: &Archive, sample: usize) -> Result<(u64, Vec<u8>), Fault> {
        let (digest, values) = self.blocks(archive, sample)?;
        Ok((values.size, archive.ogawa.bytes(digest)?))
    }

    /// The first sample whose `trait_of` differs from that of sample 0.
    pub fn first_change<T: PartialEq>(
        &self,
        archive: &Archive,
        trait_of: impl Fn(&Self, &Archive, usize) -> Result<T, Fault>,
    ) -> Result<Option<usize>, Fault> {
        let Some((first, last)) = self.changed else { return Ok(None) };
        archive.count_structure(self.group.children * size_of::<u64>() as u64)?;
        let original = trait_of(self, archive, 0)?;
        for sample in first..=last {
            if trait_of(self, archive, sample)? != original {
                return Ok(Some(sample));
            }
        }
        Ok(None)
    }

    pub fn invalid(&self, what: &str) -> Fault {
        damaged(format!("`{}` {what}", self.name))
    }

    fn scalar(&self) -> Result<Scalar, Fault> {
        self.number_type.ok_or_else(|| self.invalid("should hold numbers"))
    }

    fn numbers<T>(
        &self,
        archive: &Archive,
        sample: usize,
        convert: impl Fn(Scalar, &[u8]) -> Option<T>,
    ) -> Result<Vec<T>, Fault> {
        let (scalar, bytes) = (self.scalar()?, self.bytes(archive, sample)?);
        let stored = bytes.chunks_exact(scalar.size());
        room_for::<T>(stored.len())?;
        let mut numbers = Vec::with_capacity(stored.len());
        for number in stored {
            numbers.push(convert(scalar, number).ok_or_else(|| self.invalid("has a bad index"))?);
        }
        Ok(numbers)
    }

    /// Where a sample's digest and values are.
    fn blocks(&self, archive: &Archive, sample: usize) -> Result<(Block, Block), Fault> {
        let stored = match self.changed {
            Some((first, last)) if sample >= first => (sample.min(last) - first + 1) as u64,
            _ => 0,
        };
        let child = match self.shape {
            Shape::Compound => return Err(self.invalid("should hold samples")),
            Shape::Scalar => stored,
            // Each is followed by its dimensions, which lists do not need.
            Shape::Array => 2 * stored,
        };
        let Block { start, size } = archive.ogawa.block(self.group, child)?;
        let digest = Block { start, size: size.min(DIGEST_BYTES) };
        Ok((digest, Block { start: start + digest.size, size: size - digest.size }))
    }
}
