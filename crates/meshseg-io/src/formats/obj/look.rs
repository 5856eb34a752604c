//! Objects, materials and corners' attributes, in a pass of its own that only one file of a sequence gets.

use std::ops::Range;
use std::path::Path;

use meshseg_mesh::Polygons;

use super::objects::{Objects, words};
use super::{from_zero, mtl};
use crate::asset::{Layer, Look, Numbering, Section, from_srgb};
use crate::formats::text::Scanner;
use crate::formats::{Selection, look_fits};

/// Values, and which of them each corner uses.
#[derive(Default)]
struct Attribute<T> {
    values: Vec<Option<T>>,
    of_corners: Vec<Option<u32>>,
}

impl<T: Copy> Attribute<T> {
    fn add_corner(&mut self, field: Option<&[u8]>) {
        let index = field.and_then(|field| str::from_utf8(field).ok()?.parse().ok());
        let index = index.and_then(|index| from_zero(index, self.values.len()).try_into().ok());
        self.of_corners.push(index);
    }

    /// Nothing if none of these corners has a value.
    fn at(&self, corners: Range<usize>, missing: T) -> Option<Vec<T>> {
        let value = |index: &Option<u32>| *self.values.get((*index)? as usize)?;
        let mut values = self.of_corners.get(corners)?.iter().map(value);
        let all = values.clone().map(|value| value.unwrap_or(missing));
        values.any(|value| value.is_some()).then(|| all.collect())
    }
}

#[derive(Default)]
struct Statements {
    colours: Attribute<[f32; 4]>,
    uvs: Attribute<[f32; 2]>,
    normals: Attribute<[f32; 3]>,
    libraries: Vec<Vec<String>>,
    objects: Numbering,
    materials: Numbering,
    /// The object and the material of each face.
    faces: Vec<(usize, Option<u32>)>,
    has_only_groups: bool,
}

impl Statements {
    fn read(text: &str, selection: &Selection) -> Self {
        let (mut scanner, mut objects) = (Scanner::new(text.as_bytes()), Objects::new(selection));
        let (mut all, mut object, mut material) =
            (Self { has_only_groups: true, ..Self::default() }, None, None);
        while scanner.find_word() {
            match scanner.rest_of_word() {
                b"v" => all.colours.values.push(colour(&mut scanner)),
                b"vt" => all.uvs.values.push(Some(numbers(&mut scanner))),
                b"vn" => all.normals.values.push(Some(numbers(&mut scanner))),
                b"f" | b"fo" if objects.takes_face() => {
                    let (name, is_group) = objects.owner();
                    all.faces
                        .push((*object.get_or_insert_with(|| all.objects.number(name)), material));
                    all.has_only_groups &= is_group;
                    while scanner.has_word() {
                        let mut fields = scanner.bare_word().split(|&byte| byte == b'/');
                        all.colours.add_corner(fields.next());
                        all.uvs.add_corner(fields.next());
                        all.normals.add_corner(fields.next());
                    }
                }
                b"o" => (object, ()) = (None, objects.begin_object(&mut scanner)),
                b"g" => (object, ()) = (None, objects.begin_groups(&mut scanner)),
                b"mtllib" => all.libraries.push(words(&mut scanner)),
                b"usemtl" => {
                    material = Some(all.materials.number(&words(&mut scanner).join(" ")) as u32)
                }
                _ => {}
            }
            scanner.skip_line();
        }
        all
    }

    /// Some programs write each object as a group. Groups that share vertices are regions of one mesh.
    fn join_regions(&mut self, polygons: &Polygons) {
        let mut owners =
            vec![None; polygons.corners().iter().max().map_or(0, |&last| last as usize + 1)];
        let is_shared = |(corners, &(object, _)): (&[u32], &(usize, _))| {
            corners.iter().any(|&vertex| *owners[vertex as usize].get_or_insert(object) != object)
        };
        if self.has_only_groups && polygons.iter().zip(&self.faces).any(is_shared) {
            self.faces.iter_mut().for_each(|face| face.0 = 0);
            self.objects.names = vec![String::new()];
        }
    }
}

/// Whatever is missing or unreadable is left out, since the parts do not depend on it.
pub(super) fn read(text: &str, path: &Path, selection: &Selection, polygons: &Polygons) -> Look {
    if !look_fits(polygons.corners().len()) {
        return Look::default();
    }
    let mut all = Statements::read(text, selection);
    if all.faces.len() != polygons.len() {
        return Look::default();
    }
    all.join_regions(polygons);
    let mut look = mtl::read(path, &all.libraries, &all.materials.names);
    for run in all.faces.chunk_by(|a, b| a.0 == b.0) {
        let first = look.sections.last().map_or(0, |last| last.faces.end);
        let faces = first..first + run.len();
        let corners = polygons.corner_range(first).start..polygons.corner_range(faces.end - 1).end;
        let (uvs, colours) =
            (all.uvs.at(corners.clone(), [0.0; 2]), all.colours.at(corners.clone(), [1.0; 4]));
        let mut section = Section {
            object: run[0].0,
            faces,
            materials: run.iter().map(|face| face.1).collect(),
            uv_sets: Vec::from_iter(uvs.map(|uvs| Layer::new("", uvs))),
            colour_sets: Vec::from_iter(colours.map(|colours| Layer::new("", colours))),
            ..Section::default()
        };
        section.set_normals(all.normals.at(corners, [0.0; 3]).unwrap_or_default());
        look.sections.push(section);
    }
    Look { objects: all.objects.names, ..look }
}

fn numbers<const N: usize>(scanner: &mut Scanner) -> [f32; N] {
    std::array::from_fn(|_| scanner.number().unwrap_or_default() as f32)
}

/// The three numbers that may follow a vertex's place.
fn colour(scanner: &mut Scanner) -> Option<[f32; 4]> {
    (0..3).try_for_each(|_| scanner.has_word().then(|| _ = scanner.bare_word()))?;
    let mut next = || Some(scanner.has_word().then(|| scanner.number())?? as f32);
    let rgb = [next()?, next()?, next()?];
    // Some scanners write bytes.
    let full = if rgb.iter().any(|&value| value > 1.5) { 255.0 } else { 1.0 };
    Some(from_srgb([rgb[0] / full, rgb[1] / full, rgb[2] / full, 1.0]))
}
