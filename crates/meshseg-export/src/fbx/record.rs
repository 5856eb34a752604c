//! FBX's tree of records, and the typed properties that many of them hold.

use std::io::Cursor;

use fbxcel::low::FbxVersion;
use fbxcel::low::v7400::AttributeValue as Value;
use fbxcel::writer::v7400::binary::{Error, FbxFooter, Writer};
use glam::{DAffine3, DMat4};

use crate::error::ExportError;

/// Autodesk's reader checks that these three belong together, by a rule that is not public. This
/// set is the one in files from Blender.
pub(super) const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
pub(super) const FILE_ID: [u8; 16] = 0x28b32aebb624ccc2bfc8b02aa92bfcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabcab09d0c8d466b176fb831cf7267e_u128.to_be_bytes();

pub(super) struct Record {
    pub name: &'static str,
    values: Vec<Value>,
    children: Vec<Record>,
}

impl Record {
    pub fn new(name: &'static str) -> Self {
        Self { name, values: Vec::new(), children: Vec::new() }
    }

    pub fn value(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    /// Adds a child that holds one value.
    pub fn field(self, name: &'static str, value: impl Into<Value>) -> Self {
        self.with([Self::new(name).value(value)])
    }

    pub fn matrix(self, name: &'static str, map: DAffine3) -> Self {
        self.field(name, DMat4::from(map).to_cols_array().to_vec())
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn properties(self, properties: impl IntoIterator<Item = Self>) -> Self {
        self.with([Self::new("Properties70").with(properties)])
    }

    fn write(self, out: &mut Writer<Cursor<Vec<u8>>>) -> Result<(), Error> {
        let mut values = out.new_node(self.name)?;
        for value in self.values {
            match value {
                Value::Bool(own) => values.append_bool(own),
                Value::I16(own) => values.append_i16(own),
                Value::I32(own) => values.append_i32(own),
                Value::I64(own) => values.append_i64(own),
                Value::F32(own) => values.append_f32(own),
                Value::F64(own) => values.append_f64(own),
                Value::ArrBool(all) => values.append_arr_bool_from_iter(None, all),
                Value::ArrI32(all) => values.append_arr_i32_from_iter(None, all),
                Value::ArrI64(all) => values.append_arr_i64_from_iter(None, all),
                Value::ArrF32(all) => values.append_arr_f32_from_iter(None, all),
                Value::ArrF64(all) => values.append_arr_f64_from_iter(None, all),
                Value::String(text) => values.append_string_direct(&text),
                Value::Binary(bytes) => values.append_binary_direct(&bytes),
            }?;
        }
        self.children.into_iter().try_for_each(|child| child.write(out))?;
        out.close_node()
    }
}

/// A property, with its type, its label and its flags.
pub(super) fn property<T: Into<Value>>(
    name: &str,
    kind: [&str; 3],
    values: impl IntoIterator<Item = T>,
) -> Record {
    let head = kind.into_iter().fold(Record::new("P").value(name), Record::value);
    values.into_iter().fold(head, Record::value)
}

pub(super) fn integer(name: &str, value: i32) -> Record {
    property(name, ["int", "Integer", ""], [value])
}

pub(super) fn choice(name: &str, value: i32) -> Record {
    property(name, ["enum", "", ""], [value])
}

pub(super) fn flag(name: &str) -> Record {
    property(name, ["bool", "", ""], [1])
}

pub(super) fn double(name: &str, value: f64) -> Record {
    property(name, ["double", "Number", ""], [value])
}

pub(super) fn animatable(name: &str, value: f64) -> Record {
    property(name, ["Number", "", "A"], [value])
}

pub(super) fn text(name: &str, value: &str) -> Record {
    property(name, ["KString", "", ""], [value])
}

pub(super) fn time(name: &str, ticks: i64) -> Record {
    property(name, ["KTime", "Time", ""], [ticks])
}

/// In memory, all that can fail is a length or an offset.
pub(super) fn encode(records: impl IntoIterator<Item = Record>) -> Result<Vec<u8>, ExportError> {
    let write = || {
        let mut out = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4)?;
        records.into_iter().try_for_each(|record| record.write(&mut out))?;
        out.finalize(&FbxFooter { unknown1: Some(&FOOTER_ID), ..Default::default() })
    };
    write().map(Cursor::into_inner).map_err(|_| ExportError::TooLarge)
}
