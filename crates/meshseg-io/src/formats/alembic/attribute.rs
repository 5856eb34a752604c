//! Values over a surface, such as UVs and normals.

use meshseg_mesh::Polygons;

use super::archive::{Archive, Scope};
use super::property::Property;

pub(super) struct Attribute {
    values: Property,
    indices: Option<Property>,
    scope: Option<Scope>,
}

impl Attribute {
    pub fn read(archive: &Archive, property: &Property) -> Result<Self, String> {
        if !property.is_compound() {
            return Ok(Self { values: property.clone(), indices: None, scope: property.scope });
        }
        let members = property.members(archive)?;
        let values = members.require(".vals")?.clone();
        let scope = property.scope.or(values.scope);
        Ok(Self { values, indices: members.get(".indices").cloned(), scope })
    }

    /// The first `N` components of the first sample, at each corner of the stored `polygons`.
    pub fn at_corners<const N: usize>(
        &self,
        archive: &Archive,
        polygons: &Polygons,
        vertices: usize,
    ) -> Result<Vec<[f32; N]>, String> {
        let extent = self.values.extent;
        let values = self.values.floats(archive, 0)?;
        if extent < N || !values.iter().all(|&value| (value as f32).is_finite()) {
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
                at_corners.push(std::array::from_fn(|axis| value[axis] as f32));
            }
        }
        Ok(at_corners)
    }
}
