//! Checks that the files of a sequence hold the same mesh.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use crate::error::{ReadError, list};
use crate::formats::{Contents, Ending};

/// What is kept of a file to compare it with the others.
#[derive(Clone, Copy)]
pub(super) struct Summary<'a> {
    pub path: &'a Path,
    pub vertices: usize,
    pub triangles: usize,
    /// Blind to the order of the faces, their winding and their starting corners.
    pub fingerprint: u64,
    /// Equal only where values for each corner can be shared.
    pub corner_order: u64,
    fingerprint_before_last_face: u64,
    ending: Ending,
}

#[inline(always)]
fn scramble(value: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = value.wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
    product ^ (product >> 29)
}

impl<'a> Summary<'a> {
    pub fn with_path(self, path: &'a Path) -> Self {
        Self { path, ..self }
    }

    pub fn of(path: &'a Path, contents: &Contents) -> Self {
        let (mut fingerprint, mut fingerprint_before_last_face) = (0u64, 0);
        let mut corner_order = 0u64;
        for corners in contents.polygons.iter() {
            let face =
                corners.iter().fold(0u64, |sum, &vertex| sum.wrapping_add(scramble(vertex.into())));
            let start = u64::from(corners[0]) << 32 | u64::from(corners[1]);
            corner_order = corner_order.wrapping_mul(31).wrapping_add(face ^ start);
            fingerprint_before_last_face = fingerprint;
            fingerprint = fingerprint.wrapping_add(scramble(face));
        }
        let Contents { vertices, ending, .. } = *contents;
        let triangles = contents.polygons.triangle_count();
        Self {
            path,
            vertices,
            triangles,
            fingerprint,
            corner_order,
            fingerprint_before_last_face,
            ending,
        }
    }
}

pub(super) fn check(files: &[Summary], warnings: &mut Vec<String>) -> Result<(), ReadError> {
    check_vertex_counts(files)?;
    check_faces(files)?;

    let ending_in = |ending| -> Vec<&Path> {
        files.iter().filter(|file| file.ending == ending).map(|file| file.path).collect()
    };
    let surplus = ending_in(Ending::Surplus);
    if !surplus.is_empty() {
        warnings.push(format!(
            "{}: rows beyond those that the header counts were ignored",
            list(&surplus)
        ));
    }
    // Some exporters never end the last line, so only the odd ones out are suspect.
    let abrupt = ending_in(Ending::Abrupt);
    if !abrupt.is_empty() && abrupt.len() < files.len() {
        warnings.push(format!(
            "{}: the last line has no end, unlike in the other files; \
             check that nothing was cut off",
            list(&abrupt)
        ));
    }
    Ok(())
}

/// Blames the minority, since the first file is as likely to be wrong as any other.
fn check_vertex_counts(files: &[Summary]) -> Result<(), ReadError> {
    let mut votes = HashMap::new();
    files.iter().for_each(|file| *votes.entry(file.vertices).or_insert(0usize) += 1);
    let Some(usual) = files.iter().min_by_key(|file| Reverse(votes[&file.vertices])) else {
        return Ok(());
    };
    let mut odd = files.iter().filter(|file| file.vertices != usual.vertices);
    odd.next().map_or(Ok(()), |file| {
        Err(ReadError::VertexCount {
            path: file.path.into(),
            found: file.vertices,
            other: usual.path.into(),
            expected: usual.vertices,
            also: odd.map(|file| file.path.into()).collect(),
        })
    })
}

/// An OBJ does not say how many faces it has, so only the other files can show that it was cut.
fn check_faces(files: &[Summary]) -> Result<(), ReadError> {
    let mut with_faces = files.iter().filter(|file| file.triangles > 0);
    let Some(first) = with_faces.next() else { return Ok(()) };
    for file in with_faces {
        for (suspect, other) in [(file, first), (first, file)] {
            if suspect.triangles < other.triangles {
                return Err(ReadError::FaceCount {
                    path: suspect.path.into(),
                    found: suspect.triangles,
                    other: other.path.into(),
                    expected: other.triangles,
                });
            }
            if suspect.ending == Ending::Abrupt
                && suspect.fingerprint != other.fingerprint
                && suspect.fingerprint_before_last_face == other.fingerprint_before_last_face
            {
                return Err(ReadError::LastFaceCut {
                    path: suspect.path.into(),
                    other: other.path.into(),
                });
            }
        }
    }
    Ok(())
}
