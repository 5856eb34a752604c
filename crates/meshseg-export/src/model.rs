//! An export in the file's units and axes, with the gaps in its look filled.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use meshseg_io::{Joint, Look, Section, Skin, Transform};
use meshseg_mesh::{Frame, Polygons};

use crate::error::ExportError;
use crate::export::{Export, origin_of};
use crate::normals::smooth_normals;

pub(crate) struct Model<'a> {
    /// In the surface's own coordinates.
    pub rest: &'a Frame,
    pub polygons: &'a Polygons,
    pub look: &'a Look,
    pub skin: Skin,
    /// Where the points are measured from.
    pub origin: DVec3,
    sections: Cow<'a, [Section]>,
    welds: Option<&'a [u32]>,
    smooth: OnceLock<Vec<DVec3>>,
    centre: DVec3,
    upright: DMat3,
    scale: f64,
}

/// One that has faces.
pub(crate) struct Object<'a> {
    pub name: &'a str,
    pub sections: Vec<&'a Section>,
}

impl<'a> Model<'a> {
    /// `unit` is the file's, in metres.
    pub fn new(export: Export<'a>, unit: f64) -> Result<Self, ExportError> {
        let Export { rest, polygons, look, welds, skin, space, .. } = export;
        let (scale, upright) =
            (space.metres.unwrap_or(1.0) / unit, space.upright.unwrap_or(DMat3::IDENTITY));
        let size = rest.surface_bounds(polygons).diagonal() * scale;
        if !((size * 1e-7) as f32).is_normal() || !(size as f32).is_finite() {
            return Err(ExportError::OutOfRange);
        } else if !fits(&skin, rest.len())
            || look.sections.last().is_some_and(|last| last.faces.end != polygons.len())
        {
            return Err(ExportError::Inconsistent);
        }
        let sections = match look.sections.is_empty() {
            true => vec![Section { faces: 0..polygons.len(), ..Section::default() }].into(),
            false => look.sections[..].into(),
        };
        let (centre, smooth) = (origin_of(rest, polygons), OnceLock::new());
        let origin = upright * centre * scale;
        let mut model = Self {
            rest,
            polygons,
            look,
            skin,
            origin,
            sections,
            welds,
            smooth,
            centre,
            upright,
            scale,
        };
        model.convert_skin();
        Ok(model)
    }

    fn convert_skin(&mut self) {
        self.skin.carry(DAffine3::from_mat3_translation(self.upright * self.scale, -self.origin));
        let (joints, translation) = (&mut self.skin.joints, self.origin);
        if translation != DVec3::ZERO {
            let (top, rest) = (joints.len(), Transform { translation, ..Transform::IDENTITY });
            joints.iter_mut().for_each(|joint| joint.parent = joint.parent.or(Some(top)));
            joints.push(Joint { name: "origin".into(), parent: None, rest, inverse_bind: None });
        }
    }

    /// Whether faces must be wound the other way round.
    pub fn is_mirrored(&self) -> bool {
        self.upright.determinant() < 0.0
    }

    pub fn objects(&self) -> Vec<Object<'_>> {
        let name = |object: usize| {
            self.look.objects.get(object).filter(|name| !name.is_empty()).map_or("mesh", |own| own)
        };
        let count = self.sections.iter().map(|own| own.object + 1).max().unwrap_or(0);
        let mut objects =
            Vec::from_iter((0..count).map(|at| Object { name: name(at), sections: Vec::new() }));
        for section in self.sections.iter().filter(|own| !own.faces.is_empty()) {
            objects[section.object].sections.push(section);
        }
        objects.retain(|object| !object.sections.is_empty());
        objects
    }

    /// The places of a section's corners among the mesh's.
    pub fn corners(&self, section: &Section) -> Range<usize> {
        let Range { start, end } = section.faces;
        self.polygons.corner_range(start).start..self.polygons.corner_range(end - 1).end
    }

    pub fn point(&self, vertex: u32) -> DVec3 {
        self.upright * (self.rest.point(vertex as usize) - self.centre) * self.scale
    }

    /// At each of a section's corners.
    pub fn normals(&self, section: &Section) -> Vec<Vec3> {
        let (mut normals, given) =
            (Vec::with_capacity(self.corners(section).len()), section.normals.as_ref());
        for corners in section.faces.clone().map(|face| self.polygons.face(face)) {
            for &vertex in corners {
                let own =
                    given.and_then(|all| Vec3::from(all[normals.len()]).as_dvec3().try_normalize());
                let normal = own.unwrap_or_else(|| match section.is_faceted {
                    true => self.rest.area_normal(corners).normalize_or(DVec3::Y),
                    false => self
                        .smooth
                        .get_or_init(|| smooth_normals(self.rest, self.polygons, self.welds))
                        [vertex as usize],
                });
                normals.push((self.upright * normal).as_vec3());
            }
        }
        normals
    }

    /// At each of a section's corners, if it has any.
    pub fn tangents(&self, section: &Section) -> Option<Vec<[f32; 4]>> {
        let turned = |&[x, y, z, sign]: &[f32; 4]| {
            let along = (self.upright * Vec3::new(x, y, z).as_dvec3()).as_vec3();
            along.extend(if self.is_mirrored() { -sign } else { sign }).into()
        };
        Some(section.tangents.as_ref()?.iter().map(turned).collect())
    }
}

fn fits(skin: &Skin, vertices: usize) -> bool {
    let bound = skin.joints.iter().take_while(|joint| joint.inverse_bind.is_some()).count();
    let mut tracks =
        skin.takes.iter().flat_map(|take| take.tracks.iter().map(move |track| (take, track)));
    skin.weights.len() == vertices
        && skin.weights.iter().all(|own| own.0.iter().all(|&joint| usize::from(joint) < bound))
        && skin
            .joints
            .iter()
            .all(|joint| joint.parent.is_none_or(|parent| parent < skin.joints.len()))
        && tracks.all(|(take, track)| {
            track.joint < skin.joints.len() && track.keys.len() == take.times.len()
        })
}
