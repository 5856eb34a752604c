//! Follows the `o` and `g` statements, to say which faces are selected.

use std::collections::HashSet;

use crate::error::Fault;
use crate::formats::text::{Scanner, decode};
use crate::formats::{Owner, Selection};

pub(super) struct Objects<'a> {
    selection: &'a Selection,
    object: Option<String>,
    groups: Vec<String>,
    /// Whether the faces under the current names are taken; none until there is one.
    verdict: Option<bool>,
    has_faces: bool,
    with_faces: Names,
    taken: Names,
    faces_taken: usize,
    pub owners: Vec<Owner>,
}

/// Distinct names, in the order met.
#[derive(Default)]
struct Names {
    list: Vec<String>,
    seen: HashSet<String>,
}

impl Names {
    fn add(&mut self, name: &str) {
        if !self.seen.contains(name) {
            self.seen.insert(name.into());
            self.list.push(name.into());
        }
    }
}

fn words(scanner: &mut Scanner) -> Vec<String> {
    std::iter::from_fn(|| scanner.has_word().then(|| decode(scanner.rest_of_word()).into()))
        .collect()
}

impl<'a> Objects<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        let (object, groups, verdict, has_faces, with_faces, taken) = Default::default();
        Self {
            selection,
            object,
            groups,
            verdict,
            has_faces,
            with_faces,
            taken,
            faces_taken: 0,
            owners: Vec::new(),
        }
    }

    pub fn begin_object(&mut self, scanner: &mut Scanner) {
        self.object = Some(words(scanner).join(" ")).filter(|name| !name.is_empty());
        self.groups.clear();
        self.verdict = None;
    }

    pub fn begin_groups(&mut self, scanner: &mut Scanner) {
        self.groups = words(scanner);
        // By the specification these are several groups, but exporters write names with spaces.
        if self.groups.len() > 1 {
            self.groups.push(self.groups.join(" "));
        }
        self.verdict = None;
    }

    #[inline(always)]
    pub fn takes_face(&mut self) -> bool {
        let takes = self.verdict.unwrap_or_else(|| self.decide());
        self.faces_taken += usize::from(takes);
        takes
    }

    #[cold]
    fn decide(&mut self) -> bool {
        let names = self.object.iter().chain(&self.groups).map(String::as_str);
        let takes = self.selection.takes_object(names.clone());
        for name in names {
            self.with_faces.add(name);
            if takes {
                self.taken.add(name);
            }
        }
        if takes {
            let name = self.object.as_ref().or(self.groups.last()).cloned().unwrap_or_default();
            self.owners.push(Owner { name, first_face: self.faces_taken });
        }
        self.has_faces = true;
        *self.verdict.insert(takes)
    }

    /// The names above the faces taken. If the file has faces, every pattern must match some.
    pub fn into_names(self) -> Result<Vec<String>, Fault> {
        let names = &self.with_faces.list;
        let is_idle = |pattern: &&String| {
            let alone = Selection { objects: vec![pattern.to_string()], ..Selection::default() };
            !alone.takes_object(names.iter().map(String::as_str))
        };
        match self.selection.objects.iter().find(is_idle).filter(|_| self.has_faces) {
            Some(pattern) => {
                Err(Fault::NoSuchObject { pattern: pattern.clone(), names: self.with_faces.list })
            }
            None => Ok(self.taken.list),
        }
    }
}
