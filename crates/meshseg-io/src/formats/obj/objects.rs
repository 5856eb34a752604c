//! Follows the `o` and `g` statements, to say which faces are selected.

use crate::asset::Numbering;
use crate::error::Fault;
use crate::formats::Selection;
use crate::formats::text::{Scanner, decode};

pub(super) struct Objects<'a> {
    selection: &'a Selection,
    object: Option<String>,
    groups: Vec<String>,
    /// Whether the faces under the current names are taken; none until there is one.
    verdict: Option<bool>,
    has_faces: bool,
    with_faces: Numbering,
    taken: Numbering,
}

pub(super) fn words(scanner: &mut Scanner) -> Vec<String> {
    std::iter::from_fn(|| scanner.has_word().then(|| decode(scanner.rest_of_word()).into()))
        .collect()
}

impl<'a> Objects<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        let (object, groups, verdict, has_faces, with_faces, taken) = Default::default();
        Self { selection, object, groups, verdict, has_faces, with_faces, taken }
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
        self.verdict.unwrap_or_else(|| self.decide())
    }

    /// The name of what the next face is part of, and whether that is only a group.
    pub fn owner(&self) -> (&str, bool) {
        (
            self.object.as_ref().or(self.groups.last()).map_or("", String::as_str),
            self.object.is_none(),
        )
    }

    #[cold]
    fn decide(&mut self) -> bool {
        let names = self.object.iter().chain(&self.groups).map(String::as_str);
        let takes = self.selection.takes_object(names.clone());
        for name in names {
            self.with_faces.number(name);
            if takes {
                self.taken.number(name);
            }
        }
        self.has_faces = true;
        *self.verdict.insert(takes)
    }

    /// The names above the faces taken. If the file has faces, every pattern must match some.
    pub fn into_names(self) -> Result<Vec<String>, Fault> {
        let names = &self.with_faces.names;
        let is_idle = |pattern: &&String| {
            let alone = Selection { objects: vec![pattern.to_string()], ..Selection::default() };
            !alone.takes_object(names.iter().map(String::as_str))
        };
        match self.selection.objects.iter().find(is_idle).filter(|_| self.has_faces) {
            Some(pattern) => {
                Err(Fault::NoSuchObject { pattern: pattern.clone(), names: self.with_faces.names })
            }
            None => Ok(self.taken.names),
        }
    }
}
