//! Values over a surface, such as UVs and normals.

use meshseg_mesh::Polygons;

use super::archive::{Archive, Scope};
use super::property::Property;
use crate::error::Fault;
use crate::formats::scalar::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Uvs,
    Normals,
    Colours,
}

pub(super) struct Attribute {
    pub name: String,
    pub meaning: Option<Meaning>,
    values: Property,
    indices: Option<Property>,
    scope: Option<Scope>,
}

impl Attribute {
    pub fn read(archive: &Archive, property: &Property) -> Result<Self, Fault> {
        let members = property.is_compound().then(|| property.members(archive)).transpose()?;
        let values = members.as_ref().and_then(|all| all.get(".vals")).unwrap_or(property).clone();
        let (outer, inner) = (&property.metadata, &values.metadata);
        let meaning = match (&property.name[..], values.extent, values.number_type) {
            ("N", ..) => Some(Meaning::Normals),
            ("uv" | "st", ..) | (_, 2, Some(Scalar::F32)) => Some(Meaning::Uvs),
            (_, 3 | 4, Some(Scalar::F16 | Scalar::F32)) if outer.is_colour || inner.is_colour => {
                Some(Meaning::Colours)
            }
            _ => None,
        };
        let name = outer.source_name.as_deref().unwrap_or(&property.name).into();
        let indices = members.and_then(|all| all.get(".indices").cloned());
        Ok(Self { name, meaning, scope: outer.scope.or(inner.scope), values, indices })
    }

    /// The first `N` components of the first sample, at each corner of the stored `polygons`. A
    /// fourth that is not stored is 1.
    pub fn at_corners<const N: usize>(
        &self,
        archive: &Archive,
        polygons: &Polygons,
        vertices: usize,
    ) -> Result<Vec<[f32; N]>, Fault> {
        let extent = self.values.extent;
        let values = self.values.floats(archive, 0)?;
        if extent < N.min(3) || !values.iter().all(|&value| (value as f32).is_finite()) {
            return Err(self.values.invalid(&format!("should have {N} finite numbers a value")));
        }
        let indices = self.indices.as_ref().map(|list| list.integers(archive, 0)).transpose()?;
        let count = indices.as_ref().map_or(values.len() / extent, Vec::len);
        let fits = |scope: &Scope| match scope {
            Scope::Mesh => count == 1,
            Scope::Face => count == polygons.len(),
            Scope::Vertex => count == vertices,
            Scope::Corner => count == polygons.corners().len(),
        };
        // The scope is optional, and then only the count tells.
        let any_scope = [Scope::Corner, Scope::Vertex, Scope::Face, Scope::Mesh];
        let scope = (self.scope.into_iter().chain(any_scope).find(fits))
            .ok_or_else(|| self.values.invalid("has too many or too few values"))?;

        let mut at_corners = Vec::with_capacity(polygons.corners().len());
        for (face, corners) in polygons.iter().enumerate() {
            for &vertex in corners {
                let slot = match scope {
                    Scope::Mesh => 0,
                    Scope::Face => face,
                    Scope::Vertex => vertex as usize,
                    Scope::Corner => at_corners.len(),
                };
                let index = indices.as_ref().map_or(Ok(slot), |list| usize::try_from(list[slot]));
                let value = (index.ok().and_then(|index| values.chunks_exact(extent).nth(index)))
                    .ok_or_else(|| {
                    self.values.invalid("lacks a value that a face refers to")
                })?;
                at_corners
                    .push(std::array::from_fn(|axis| value.get(axis).map_or(1.0, |&x| x as f32)));
            }
        }
        Ok(at_corners)
    }
}
