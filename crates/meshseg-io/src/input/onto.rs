//! A static asset that stands in for the input's surface when a rig is written.

use std::path::Path;

use glam::DVec3;
use meshseg_mesh::{Correspondence, Frame, MatchError, Original, Shape};
use serde::{Deserialize, Serialize};

use super::listing::source;
use super::{Evidence, Loaded, frame_label};
use crate::asset::{Asset, Look};
use crate::error::ReadError;
use crate::formats::{Contents, Selection};

/// An asset, and where its vertices lie on the input.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Onto {
    /// The asset, in its own units and axes.
    pub asset: Asset,
    /// The subject whose reference it matches.
    pub subject: usize,
    /// How it does.
    pub correspondence: Correspondence,
}

/// Each face's object, and each corner's first UVs.
fn hints(look: &Look) -> (Vec<u32>, Vec<[f32; 2]>) {
    let objects = look.sections.iter().flat_map(|own| own.faces.clone().map(|_| own.object as u32));
    let uvs: Option<Vec<_>> =
        look.sections.iter().map(|own| Some(&own.uv_sets.first()?.values[..])).collect();
    (objects.collect(), uvs.unwrap_or_default().concat())
}

impl Loaded {
    /// Reads an asset and matches it to the input, as [`Input::onto`](super::Input::onto) does. One
    /// in a pose that the input lacks goes in front as the reference, so do this before rigging.
    pub fn with_onto(mut self, path: &Path) -> Result<Self, ReadError> {
        let asset =
            self.take_in(path, source(path.into(), None, Selection::default())?.read(&[0], true)?);
        let (mut loaded, mut onto) = self.matched(asset, path)?;
        let (Onto { asset, subject, correspondence: found }, poses) = (&mut onto, &loaded.poses);
        match found.frame {
            None if loaded.skeleton.is_none() => {
                let (mut points, back) =
                    (Vec::from_iter(poses.reference(0).points()), found.placement.inverse());
                for vertex in asset.polygons.corners().iter().map(|&vertex| vertex as usize) {
                    points[found.sources[vertex].vertices[0] as usize] =
                        back.transform_point3(asset.rest.point(vertex));
                }
                loaded = loaded.with_reference_from(points, path)?;
            }
            frame if frame != Some(poses.subjects()[*subject].reference) => {
                let points = found.sources.iter().map(|own| {
                    found.placement.transform_point3(own.place(poses.reference(*subject)))
                });
                asset.repose(Frame::F64(points.map(Into::into).collect()));
                let pose = frame.map_or("another pose".into(), |at| {
                    format!(
                        "the pose of {}",
                        frame_label(&loaded.frame_names[at], loaded.frame_numbers[at])
                    )
                });
                loaded.warnings.push(format!(
                    "{} has {pose}, and is given that of the reference, which is the bind pose",
                    path.display()
                ));
            }
            _ => {}
        }
        Ok(Self { onto: Some(onto), ..loaded })
    }

    /// Notes a further file's warnings and companions.
    pub(super) fn take_in(&mut self, path: &Path, mut contents: Contents) -> Asset {
        self.warnings
            .extend(contents.warnings.iter().map(|text| format!("{}: {text}", path.display())));
        self.files.extend(contents.companions.into_iter().chain([path.into()]));
        Asset { rest: contents.frames.remove(0), polygons: contents.polygons, look: contents.look }
    }

    pub(super) fn unmatched(&self, asset: &Path, fault: MatchError) -> ReadError {
        let input = self.frame_names[self.poses.subjects()[0].reference].clone();
        ReadError::Unmatched { asset: asset.into(), input, fault }
    }

    /// Frames that have no faces get the asset's.
    pub(super) fn matched(mut self, asset: Asset, path: &Path) -> Result<(Self, Onto), ReadError> {
        let (subject, correspondence) =
            self.best_match(&asset).map_err(|fault| self.unmatched(path, fault))?;
        if self.poses.polygons().is_empty() {
            let vertices = Vec::from_iter(correspondence.sources.iter().map(|own| own.vertices[0]));
            self.poses = self.poses.with_polygons(asset.polygons.renumbered(&vertices))?;
            // Its normals are in other axes.
            self.look = Look { space: self.look.space, ..asset.look.clone().in_another_pose() };
        }
        Ok((self, Onto { asset, subject, correspondence }))
    }

    fn best_match(&self, asset: &Asset) -> Result<(usize, Correspondence), MatchError> {
        let ((objects, uvs), own_uvs) = (hints(&asset.look), hints(&self.look).1);
        let shape =
            Shape { points: &asset.rest, polygons: &asset.polygons, objects: &objects, uvs: &uvs };
        let axes = self.look.space.turn_to(&asset.look.space);
        let each = (0..self.poses.subjects().len()).map(|subject| {
            Ok((
                subject,
                Correspondence::find(
                    &Original { poses: &self.poses, subject, uvs: &own_uvs, axes },
                    &shape,
                )?,
            ))
        });
        // Subjects share their numbering, so a match by that alone says nothing of which it is.
        let gap = |found: &Result<(usize, Correspondence), _>| match found {
            Ok((subject, own)) if own.frame.is_some() || *subject == 0 => {
                own.frame.map_or(1.0, |_| own.gap)
            }
            _ => f64::INFINITY,
        };
        each.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(Err(MatchError::NoFaces))
    }

    /// Puts a file's pose in front as the reference, in place of any that was put there.
    pub(super) fn with_reference_from(
        mut self,
        points: Vec<DVec3>,
        path: &Path,
    ) -> Result<Self, ReadError> {
        let is_replaced = self.clips.iter().all(|clip| clip.frames[0] > 0);
        self.poses = self
            .poses
            .with_new_reference(Frame::F64(points.into_iter().map(Into::into).collect()))?;
        if is_replaced {
            self.poses = self.poses.retain_poses(|frame| frame != 1);
        } else {
            let Evidence { home, renumbered, .. } = &mut self.evidence;
            let frames = self
                .clips
                .iter_mut()
                .flat_map(|clip| &mut clip.frames)
                .chain(home)
                .chain(renumbered);
            frames.for_each(|frame| *frame += 1);
        }
        let name = path.file_name().unwrap_or_default().display().to_string();
        self.frame_names.splice(..usize::from(is_replaced), [name]);
        self.frame_numbers.splice(..usize::from(is_replaced), [None]);
        Ok(Self { look: self.look.in_another_pose(), ..self })
    }
}
