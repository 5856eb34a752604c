//! Finding the plane that a reference is nearly symmetric about, and each face's mirror image.

use glam::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::nearest::{Among, Nearest};
use crate::{Bounds, Labeling, MeshError, PoseSet, Surface, principal_axes};

/// The share of the surface that must have a mirror image, and how near that must be, as a share
/// of the diagonal.
pub(crate) const LEAST_MATCHED: f64 = 0.9;
const TOLERANCE: f64 = 0.01;
/// The number of faces that a plane is fitted to and judged on.
const PROBES: usize = 2000;
/// Scraps of one side smaller than this count as the other side.
const LEAST_SCRAP: usize = 12;

/// The axis that a mirror flips.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the axes")]
pub enum Symmetry {
    X,
    Y,
    Z,
    /// Whichever direction fits best.
    Auto,
}

/// A plane through a point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    /// Of unit length.
    pub normal: DVec3,
    /// Any point on it.
    pub point: DVec3,
}

impl Plane {
    /// How far a point is from it, along its normal.
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }

    /// A point's mirror image.
    pub fn reflect(&self, point: DVec3) -> DVec3 {
        point - 2.0 * self.height(point) * self.normal
    }
}

/// The reference's faces as small discs.
struct Discs {
    centres: Vec<DVec3>,
    /// As long as the faces' areas.
    normals: Vec<DVec3>,
    radii: Vec<f64>,
    nearest: Nearest,
}

impl Discs {
    fn new(poses: &PoseSet) -> Self {
        let (reference, polygons) = (poses.reference(0), poses.polygons());
        let centres = reference.centroids(polygons);
        let radius = |(corners, centre): (&[u32], &DVec3)| {
            corners
                .iter()
                .map(|&vertex| reference.point(vertex as usize).distance(*centre))
                .fold(0.0, f64::max)
        };
        Self {
            normals: polygons.iter().map(|corners| reference.area_normal(corners)).collect(),
            radii: polygons.iter().zip(&centres).map(radius).collect(),
            nearest: Nearest::new(centres.par_iter().copied()),
            centres,
        }
    }

    /// The face nearest to a face's reflection, preferring one that faces the same way, so that
    /// the two sides of something thin are not confused.
    fn image(&self, plane: &Plane, face: usize, among: Among) -> u32 {
        let (place, normal) =
            (plane.reflect(self.centres[face]), self.normals[face].reflect(plane.normal));
        let mut near = self.nearest.around::<6>(place, among).peekable();
        let nearest = near.peek().copied().unwrap_or(face as u32);
        let exact = self.centres[nearest as usize].distance(place) <= 0.1 * self.radii[face];
        near.find(|&other| exact || self.normals[other as usize].dot(normal) >= 0.0)
            .unwrap_or(nearest)
    }

    /// The way from a place to the nearest point of a face's disc.
    fn gap(&self, place: DVec3, face: usize) -> DVec3 {
        let offset = self.centres[face] - place;
        let along = offset.reject_from_normalized(self.normals[face].normalize_or_zero());
        offset - along.clamp_length_max(self.radii[face])
    }

    /// About `count` of some faces, drawn evenly by area.
    fn probes(&self, faces: &[u32], count: usize) -> Vec<usize> {
        let area = |&face: &u32| self.normals[face as usize].length();
        let step = faces.iter().map(area).sum::<f64>() / count as f64;
        let (mut probes, mut covered) = (Vec::new(), 0.0);
        for face in faces {
            covered += area(face);
            probes.resize(((covered / step + 0.5) as usize).min(count), *face as usize);
        }
        probes
    }

    fn gaps<'a>(&'a self, plane: &'a Plane, probes: &'a [usize]) -> impl Iterator<Item = DVec3> {
        probes.iter().map(|&face| {
            let place = plane.reflect(self.centres[face]);
            let gaps = self
                .nearest
                .around::<8>(place, Among::ALL)
                .map(|other| self.gap(place, other as usize));
            gaps.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
                .unwrap_or_default()
        })
    }

    /// The best plane with this normal, the share of the surface that it matches, and its mean gap.
    fn fit(&self, normal: DVec3, probes: &[usize], tolerance: f64) -> (Plane, f64, f64) {
        let mut heights: Vec<f64> =
            probes.iter().map(|&face| normal.dot(self.centres[face])).collect();
        heights.sort_by(f64::total_cmp);
        // Opposite quantiles of a symmetric surface straddle the plane; a stray limb moves few.
        let mut middles: Vec<f64> =
            heights.iter().zip(heights.iter().rev()).map(|(a, b)| (a + b) / 2.0).collect();
        middles.sort_by(f64::total_cmp);
        let mut plane = Plane { normal, point: normal * middles[middles.len() / 2] };
        for _ in 0..4 {
            let near = self.gaps(&plane, probes).filter(|gap| gap.length() < tolerance);
            let (sum, weight) = near.fold((0.0, f64::MIN_POSITIVE), |(sum, weight), gap| {
                (sum + gap.dot(normal), weight + gap.normalize_or_zero().dot(normal).powi(2))
            });
            plane.point += normal * sum / weight / 2.0;
        }
        let gaps: Vec<f64> = self.gaps(&plane, probes).map(DVec3::length).collect();
        // A flat mesh is its own image in its own plane, which is no left and right.
        let flat = heights[heights.len() - 1] - heights[0] < tolerance;
        let matched = gaps.iter().filter(|&&gap| !flat && gap < tolerance).count();
        (plane, matched as f64 / gaps.len() as f64, gaps.iter().sum::<f64>() / gaps.len() as f64)
    }

    /// The principal axes of some faces, one of which is the normal of any plane of symmetry.
    fn principal_axes(&self, faces: &[u32]) -> [DVec3; 3] {
        let discs = || {
            faces
                .iter()
                .map(|&face| (self.centres[face as usize], self.normals[face as usize].length()))
        };
        let mean = discs().map(|(centre, area)| centre * area).sum::<DVec3>()
            / discs().map(|(_, area)| area).sum::<f64>();
        principal_axes(discs().map(|(centre, area)| (centre - mean) * area.sqrt()))
    }
}

/// The two sides of a nearly symmetric reference.
#[derive(Debug, Clone, PartialEq)]
pub struct Mirror {
    plane: Plane,
    half: Vec<u32>,
    images: Vec<u32>,
}

impl Mirror {
    /// Finds the plane in the first subject's reference, or says how far its figure is from
    /// symmetric. A prop or a shell that has no image is its own.
    pub fn find(poses: &PoseSet, surface: &Surface, symmetry: Symmetry) -> Result<Self, MeshError> {
        surface.check_fits(poses)?;
        let (mut discs, figure) =
            (Discs::new(poses), surface.bodies().members().swap_remove(surface.figure()));
        let (normals, across) = match symmetry {
            Symmetry::X => (vec![DVec3::X], " in x"),
            Symmetry::Y => (vec![DVec3::Y], " in y"),
            Symmetry::Z => (vec![DVec3::Z], " in z"),
            Symmetry::Auto => {
                ([DVec3::AXES, discs.principal_axes(&figure)].concat(), " in any direction")
            }
        };
        let size =
            Bounds::around(figure.iter().map(|&face| discs.centres[face as usize])).diagonal();
        let (probes, tolerance) = (discs.probes(&figure, PROBES), TOLERANCE * size);
        let tried = normals.par_iter().filter(|_| !probes.is_empty());
        let fits: Vec<_> = tried.map(|&normal| discs.fit(normal, &probes, tolerance)).collect();
        let symmetric = fits.iter().filter(|(_, matched, _)| *matched >= LEAST_MATCHED);
        let Some((plane, ..)) = symmetric.min_by(|a, b| a.2.total_cmp(&b.2)) else {
            return Err(MeshError::NotSymmetric {
                across,
                matched: fits.iter().map(|fit| fit.1).fold(0.0, f64::max),
            });
        };

        let lacks_image = |faces: &Vec<u32>| {
            let probes = discs.probes(faces, 32);
            // A few large faces, as of a floor, cannot be cut along the plane.
            let across = faces.iter().filter(|&&face| {
                plane.height(discs.centres[face as usize]).abs() < discs.radii[face as usize]
            });
            across.count() == faces.len()
                || 2 * discs.gaps(plane, &probes).filter(|gap| gap.length() >= tolerance).count()
                    > probes.len()
        };
        let lone_shells: Vec<bool> =
            surface.shells().members().par_iter().map(lacks_image).collect();
        let is_lone = |face: usize| lone_shells[surface.shells().labels()[face] as usize];
        // Faces that lie across the plane belong to the half, whichever way rounding tips them.
        let above = |face: usize| {
            is_lone(face) || plane.height(discs.centres[face]) > -0.05 * discs.radii[face]
        };
        let mut in_half: Vec<u32> =
            (0..poses.face_count()).map(|face| above(face).into()).collect();
        let (pieces, shells) = (surface.graph().pieces(&in_half), surface.shells());
        for (face, side) in in_half.iter_mut().enumerate() {
            let size = |labeling: &Labeling| labeling.sizes()[labeling.labels()[face] as usize];
            *side &= u32::from(size(&pieces) >= LEAST_SCRAP.min(size(shells) / 4));
        }
        // Group 0 is the half, 1 the other side, and 2 what is nothing's image.
        let group = |face: usize| if is_lone(face) { 2 } else { 1 - in_half[face] };
        discs.nearest.regroup(|face| group(face as usize));
        let image = |face: usize| {
            let among = Among { groups_below: 1 + in_half[face], ..Among::ALL };
            if is_lone(face) { face as u32 } else { discs.image(plane, face, among) }
        };
        Ok(Self {
            plane: *plane,
            images: (0..poses.face_count()).into_par_iter().map(image).collect(),
            half: (0..poses.face_count() as u32)
                .filter(|&face| in_half[face as usize] == 1)
                .collect(),
        })
    }

    /// The plane, in the first subject's reference.
    pub fn plane(&self) -> Plane {
        self.plane
    }

    /// The faces on one side of the plane, and across it, ascending.
    pub fn half(&self) -> &[u32] {
        &self.half
    }

    /// Each face's mirror image. That of a face outside the half is in the half.
    pub fn images(&self) -> &[u32] {
        &self.images
    }

    /// Each part's mirror image: the part that most of it reflects into, if that is mutual.
    pub fn parts(&self, labeling: &Labeling) -> Vec<Option<usize>> {
        let image_of = |faces: &Vec<u32>| {
            let images =
                faces.iter().map(|&face| labeling.labels()[self.images[face as usize] as usize]);
            crate::labeling::commonest(&mut images.collect::<Vec<_>>()).map(|part| part as usize)
        };
        let images: Vec<Option<usize>> = labeling.members().iter().map(image_of).collect();
        (0..images.len())
            .map(|part| images[part].filter(|&image| images[image] == Some(part)))
            .collect()
    }
}
