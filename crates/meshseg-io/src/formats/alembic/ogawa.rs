//! Ogawa, the container: a tree of groups and byte blocks that point to each other by offset.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::error::Fault;
use crate::formats::room_for;

/// Set in a group's entry when the child is a block, not a group.
const BLOCK_BIT: u64 = 1 << 63;
const WORD: u64 = 8;

pub(super) struct Ogawa {
    file: Mutex<File>,
    length: u64,
}

/// A list of children, known to lie within the file.
#[derive(Debug, Clone, Copy)]
pub(super) struct Group {
    start: u64,
    pub children: u64,
}

/// A run of bytes, known to lie within the file.
#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    pub start: u64,
    pub size: u64,
}

pub(super) fn damaged(what: impl Display) -> Fault {
    Fault::unusable(what, "the archive is truncated or damaged, so copy or export it again")
}

impl Ogawa {
    /// Opens the file and finds its root group.
    pub fn open(path: &Path) -> Result<(Self, Group), Fault> {
        let file = File::open(path).map_err(Fault::unreadable)?;
        let length = file.metadata().map_err(Fault::unreadable)?.len();
        let ogawa = Self { file: Mutex::new(file), length };
        match &ogawa.bytes(Block { start: 0, size: length.min(WORD) })?[..] {
            b"Ogawa\xff\x00\x01" => {
                let root = ogawa.group_at(ogawa.word(WORD)?)?;
                Ok((ogawa, root))
            }
            b"Ogawa\x00\x00\x01" => Err(Fault::unusable(
                "the program that wrote this archive did not finish it",
                "wait for the export to end, or export it again",
            )),
            b"\x89HDF\r\n\x1a\n" => Err(Fault::Unsupported {
                what: "an Alembic archive in the old HDF5 container",
                remedy: "export it as Ogawa, or run `abcconvert -toOgawa OLD NEW`",
            }),
            _ => Err(Fault::WrongFormat("an Alembic archive")),
        }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn group(&self, parent: Group, child: u64) -> Result<Group, Fault> {
        self.group_at(self.entry(parent, child, 0)?)
    }

    pub fn block(&self, parent: Group, child: u64) -> Result<Block, Fault> {
        let (start, size) = self.counted_run(self.entry(parent, child, BLOCK_BIT)?, 1)?;
        Ok(Block { start, size })
    }

    pub fn bytes(&self, block: Block) -> Result<Vec<u8>, Fault> {
        let size = usize::try_from(block.size).unwrap_or(usize::MAX);
        room_for::<u8>(size)?;
        let mut bytes = vec![0; size];
        self.fill(block.start, &mut bytes)?;
        Ok(bytes)
    }

    fn group_at(&self, offset: u64) -> Result<Group, Fault> {
        let (start, children) = self.counted_run(offset, WORD)?;
        Ok(Group { start, children })
    }

    /// The offset of a child whose kind is `kind_bit`.
    fn entry(&self, parent: Group, child: u64, kind_bit: u64) -> Result<u64, Fault> {
        if child >= parent.children {
            return Err(damaged(format!("the group at byte {} lacks a child", parent.start)));
        }
        let offset = parent.start + child * WORD;
        let entry = self.word(offset)?;
        if entry & BLOCK_BIT != kind_bit {
            return Err(damaged(format!("the entry at byte {offset} is of the wrong kind")));
        }
        Ok(entry & !BLOCK_BIT)
    }

    /// The start and number of the items that follow their count. Offset 0 stands for none.
    fn counted_run(&self, offset: u64, item_size: u64) -> Result<(u64, u64), Fault> {
        if offset == 0 {
            return Ok((0, 0));
        }
        let count = self.word(offset)?;
        let start = offset + WORD;
        if count > (self.length - start) / item_size {
            return Err(damaged(format!("byte {offset} promises more than the file holds")));
        }
        Ok((start, count))
    }

    fn word(&self, offset: u64) -> Result<u64, Fault> {
        if offset.saturating_add(WORD) > self.length {
            return Err(damaged(format!("the file ends before the data at byte {offset}")));
        }
        let mut bytes = [0; WORD as usize];
        self.fill(offset, &mut bytes)?;
        Ok(u64::from_le_bytes(bytes))
    }

    fn fill(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(bytes))
            .map_err(Fault::unreadable)
    }
}

/// Takes little-endian fields off the front of a block's bytes.
pub(super) struct Fields {
    bytes: Vec<u8>,
    block_start: u64,
    taken: usize,
}

impl Fields {
    pub fn of(ogawa: &Ogawa, block: Block) -> Result<Self, Fault> {
        Ok(Self { bytes: ogawa.bytes(block)?, block_start: block.start, taken: 0 })
    }

    pub fn remain(&self) -> bool {
        self.taken < self.bytes.len()
    }

    pub fn take(&mut self, size: usize) -> Result<&[u8], Fault> {
        if size > self.bytes.len() - self.taken {
            return Err(self.invalid("a header is cut short"));
        }
        self.taken += size;
        Ok(&self.bytes[self.taken - size..self.taken])
    }

    /// An integer of up to four bytes.
    pub fn unsigned(&mut self, size: usize) -> Result<usize, Fault> {
        Ok(self.take(size)?.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
    }

    pub fn double(&mut self) -> Result<f64, Fault> {
        let mut bytes = [0; 8];
        bytes.copy_from_slice(self.take(8)?);
        Ok(f64::from_le_bytes(bytes))
    }

    /// Text that follows its length, an integer of `length_size` bytes.
    pub fn text(&mut self, length_size: usize) -> Result<String, Fault> {
        let length = self.unsigned(length_size)?;
        Ok(String::from_utf8_lossy(self.take(length)?).into_owned())
    }

    pub fn invalid(&self, what: &str) -> Fault {
        damaged(format!("{what} at byte {}", self.block_start + self.taken as u64))
    }
}
