//! A rig as a skin on the input's asset, or on the one that it is to go onto.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use meshseg_export::{Encoded, Export, Format, origin_of};
use meshseg_io::{Asset, Clip, Joint, Loaded, Onto, Skin, Space, Take, Track, Transform};
use meshseg_mesh::{PoseSet, Source};
use meshseg_rig::Influences;
use rayon::prelude::*;

use super::{ExportOptions, Rigged};
use crate::Error;

/// One of the input's clips, as far as it is the rigged subject's.
pub(super) struct Keyed<'a> {
    pub name: &'a str,
    times: Vec<f64>,
    /// Places among the rig's frames.
    keys: Vec<usize>,
    is_sequence: bool,
}

/// The bones in an asset's coordinates.
struct Placed<'a> {
    rigged: &'a Rigged,
    /// From the input's coordinates.
    placement: DAffine3,
    root: DAffine3,
}

impl Placed<'_> {
    /// A bone's frame after some motion. It has no scale but the motion's own, and is right-handed.
    fn frame(&self, bone: usize, motion: &DAffine3) -> DAffine3 {
        let (rig, linear) = (&self.rigged.rig, self.placement.matrix3);
        let unscale = DVec3::new(linear.determinant().signum(), 1.0, 1.0) / linear.x_axis.length();
        self.placement
            * *motion
            * DAffine3::from_scale_rotation_translation(unscale, rig.axes[bone], rig.pivots[bone])
    }

    fn local(&self, bone: usize, motion: impl Fn(usize) -> DAffine3) -> Transform {
        let frame = |bone: usize| self.frame(bone, &motion(bone));
        let above = self.rigged.rig.parents[bone].map_or(self.root, frame);
        let own = frame(bone);
        // Far from the origin, the difference must come first.
        let within = DAffine3 { translation: own.translation - above.translation, ..own };
        Transform::of(DAffine3::from_mat3(above.matrix3.inverse()) * within)
    }

    /// The bones, in order, and then their root.
    fn joints(&self, names: &[String]) -> Vec<Joint> {
        let mut root = String::from("root");
        while names.contains(&root) {
            root.push('_');
        }
        let bones = names.iter().enumerate().map(|(bone, name)| Joint {
            name: name.clone(),
            parent: self.rigged.rig.parents[bone].or(Some(names.len())),
            rest: self.local(bone, |_| DAffine3::IDENTITY),
            inverse_bind: Some(self.frame(bone, &DAffine3::IDENTITY).inverse()),
        });
        let (rest, inverse_bind) = (Transform::of(self.root), Some(self.root.inverse()));
        bones.chain([Joint { name: root, parent: None, rest, inverse_bind }]).collect()
    }

    fn take(&self, clip: Keyed, input: &Loaded) -> Take {
        let Rigged { rig, options, .. } = self.rigged;
        let track = |joint: usize| Track {
            joint,
            keys: clip
                .keys
                .iter()
                .map(|&key| self.local(joint, |bone| rig.transforms[key][bone]))
                .collect(),
            translates: !options.rotation_only || rig.parents[joint].is_none(),
            scales: options.stretch,
        };
        let named = clip.keys.iter().filter(|_| clip.is_sequence && input.files.len() > 1);
        Take {
            name: clip.name.into(),
            key_names: named.map(|&key| input.frame_names[rig.frames[key]].clone()).collect(),
            tracks: (0..rig.parents.len()).into_par_iter().with_min_len(64).map(track).collect(),
            times: clip.times,
        }
    }
}

/// What the input states, in the coordinates that a `placement` takes it to.
fn carried(Space { metres, upright }: Space, placement: DMat3) -> Space {
    let scale = placement.x_axis.length();
    Space {
        metres: metres.map(|own| own / scale),
        upright: upright.map(|own| own * placement.transpose() / scale),
    }
}

/// The copies among an asset's vertices, if its normals are to be worked out.
fn welds_of(asset: &Asset) -> Option<Vec<u32>> {
    if !asset.look.sections.is_empty()
        && asset.look.sections.iter().all(|own| own.normals.is_some())
    {
        return None;
    }
    meshseg_mesh::welds(&PoseSet::new(asset.polygons.clone(), vec![asset.rest.clone()]).ok()?)
}

impl Rigged {
    pub(super) fn clips<'a>(&self, input: &'a Loaded) -> Vec<Keyed<'a>> {
        let keyed = |clip: &'a Clip| {
            let each = clip.frames.iter().zip(clip.key_times());
            let (times, keys): (Vec<f64>, Vec<_>) = each
                .filter_map(|(frame, time)| {
                    Some((time, self.rig.frames.binary_search(frame).ok()?))
                })
                .unzip();
            let (name, is_sequence) =
                (clip.name.as_deref().unwrap_or("sequence"), clip.name.is_none());
            (!keys.is_empty()).then_some(Keyed { name, times, keys, is_sequence })
        };
        input.clips.iter().filter_map(keyed).collect()
    }

    fn weights_at(&self, source: &Source) -> Influences {
        let parts = source.iter().map(|(vertex, share)| (&self.rig.influences[vertex], share));
        Influences::mixed(parts, self.options.influences)
    }

    /// The content of a `.glb` or an `.fbx`. `names` are the bones'.
    pub(super) fn encode(
        &self,
        input: &Loaded,
        names: &[String],
        options: &ExportOptions,
        format: Format,
    ) -> Result<Encoded, Error> {
        let (rest, polygons, look, welds, placement, influences) = match &input.onto {
            Some(Onto { subject, .. }) if *subject != self.subject => {
                return Err(Error::OntoOtherSubject(*subject));
            }
            Some(Onto { asset, correspondence: found, .. }) => {
                let influences =
                    Vec::from_par_iter(found.sources.par_iter().map(|own| self.weights_at(own)));
                let welds = welds_of(asset).map(Cow::Owned);
                (
                    &asset.rest,
                    &asset.polygons,
                    Cow::Borrowed(&asset.look),
                    welds,
                    found.placement,
                    Cow::Owned(influences),
                )
            }
            None => {
                // The normals that were read are those of the first subject.
                let look = if self.subject == 0 {
                    Cow::Borrowed(&input.look)
                } else {
                    Cow::Owned(input.look.clone().in_another_pose())
                };
                let (rest, welds) =
                    (input.poses.reference(self.subject), self.welds.as_deref().map(Cow::Borrowed));
                (
                    rest,
                    input.poses.polygons(),
                    look,
                    welds,
                    DAffine3::IDENTITY,
                    Cow::Borrowed(&self.rig.influences),
                )
            }
        };
        let space = options.space().or(look.space).or(carried(input.look.space, placement.matrix3));
        // In the file, the root then neither turns nor moves.
        let upright = space.upright.filter(|own| own.determinant() > 0.0).unwrap_or_default();
        let root = DAffine3::from_rotation_translation(
            DQuat::from_mat3(&upright).inverse(),
            origin_of(rest, polygons),
        );
        let placed = Placed { rigged: self, placement, root };
        let skin = Skin {
            joints: placed.joints(names),
            weights: influences.iter().map(|own| (own.bones, own.weights)).collect(),
            takes: self.clips(input).into_iter().map(|clip| placed.take(clip, input)).collect(),
        };
        let (welds, textures) = (welds.as_deref(), options.textures.as_deref());
        Ok(Export { rest, polygons, look: &look, welds, skin, space, textures }.encode(format)?)
    }
}
