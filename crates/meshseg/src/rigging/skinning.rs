//! A rig as a skin on the input's asset, or on the one that it is to go onto.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use meshseg_export::{Encoded, Export, Format, origin_of};
use meshseg_io::{
    Asset, Clip, Joint, Loaded, Look, Onto, Skin, Space, Take, Track, Transform, Weights,
};
use meshseg_mesh::{Frame, Polygons, PoseSet, Source};
use meshseg_rig::Influences;
use rayon::prelude::*;

use super::own_skin::OwnSkin;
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

/// A surface with the rig's weights on it.
struct Bearer<'a> {
    rest: &'a Frame,
    polygons: &'a Polygons,
    look: Cow<'a, Look>,
    welds: Option<Cow<'a, [u32]>>,
    /// From the input's coordinates.
    placement: DAffine3,
    weights: Vec<Weights>,
}

fn pair(own: &Influences) -> Weights {
    (own.bones, own.weights)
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

    fn tracks(&self, keys: &[usize]) -> Vec<Track> {
        let Rigged { rig, options, .. } = self.rigged;
        let track = |joint: usize| Track {
            joint,
            keys: keys
                .iter()
                .map(|&key| self.local(joint, |bone| rig.transforms[key][bone]))
                .collect(),
            translates: !options.rotation_only || rig.parents[joint].is_none(),
            scales: options.stretch,
        };
        (0..rig.parents.len()).into_par_iter().with_min_len(64).map(track).collect()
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

    fn takes(&self, input: &Loaded, tracks: impl Fn(&[usize]) -> Vec<Track>) -> Vec<Take> {
        let take = |clip: Keyed| {
            let named = clip.keys.iter().filter(|_| clip.is_sequence && input.files.len() > 1);
            let key_names =
                named.map(|&key| input.frame_names[self.rig.frames[key]].clone()).collect();
            Take {
                name: clip.name.into(),
                key_names,
                tracks: tracks(&clip.keys),
                times: clip.times,
            }
        };
        self.clips(input).into_iter().map(take).collect()
    }

    /// Those of another mesh's vertices. `own` are the ones that it came with, which stay where they are locked.
    fn weights_on(&self, sources: &[Source], own: &[Weights]) -> Vec<Weights> {
        let is_kept = |vertex: usize| {
            self.given.as_ref().is_some_and(|all| all.kept.get(vertex) == Some(&true))
        };
        let weights = |(vertex, source): (usize, &Source)| {
            let kept = own
                .get(vertex)
                .filter(|own| own.1[0] > 0.0 && source.iter().all(|(at, _)| is_kept(at)));
            let parts = source.iter().map(|(at, share)| (&self.rig.influences[at], share));
            let mixed = || Influences::mixed(parts, self.options.influences);
            kept.copied().unwrap_or_else(|| pair(&mixed()))
        };
        sources.par_iter().enumerate().map(weights).collect()
    }

    /// What the rig is written onto.
    fn bearer<'a>(&'a self, input: &'a Loaded) -> Result<Bearer<'a>, Error> {
        let with_skeleton = input.skeleton.as_ref().filter(|_| self.given.is_some());
        let with_skeleton =
            with_skeleton.and_then(|own| Some((own.mesh.as_ref()?, &own.weights[..])));
        match input.onto.as_ref().map(|onto| (onto, &[][..])).or(with_skeleton) {
            Some((Onto { subject, .. }, _)) if *subject != self.subject => {
                Err(Error::OntoOtherSubject(*subject))
            }
            Some((Onto { asset, correspondence, .. }, own)) => Ok(Bearer {
                rest: &asset.rest,
                polygons: &asset.polygons,
                look: Cow::Borrowed(&asset.look),
                welds: welds_of(asset).map(Cow::Owned),
                placement: match (&input.onto, &input.skeleton) {
                    (None, Some(bound)) => bound.placement,
                    _ => correspondence.placement,
                },
                weights: self.weights_on(&correspondence.sources, own),
            }),
            None => Ok(Bearer {
                rest: input.poses.reference(self.subject),
                polygons: input.poses.polygons(),
                // The normals that were read are those of the first subject.
                look: if self.subject == 0 {
                    Cow::Borrowed(&input.look)
                } else {
                    Cow::Owned(input.look.clone().in_another_pose())
                },
                welds: self.welds.as_deref().map(Cow::Borrowed),
                placement: DAffine3::IDENTITY,
                weights: self.rig.influences.iter().map(pair).collect(),
            }),
        }
    }

    /// The content of a `.glb` or an `.fbx`. `names` are the bones'.
    pub(super) fn encode(
        &self,
        input: &Loaded,
        names: &[String],
        options: &ExportOptions,
        format: Format,
    ) -> Result<Encoded, Error> {
        let Bearer { rest, polygons, look, welds, placement, weights } = self.bearer(input)?;
        let of_skeleton = input
            .skeleton
            .as_ref()
            .map(|own| carried(own.space, (placement * own.placement.inverse()).matrix3));
        let space = options
            .space()
            .or(look.space)
            .or(of_skeleton.unwrap_or_default())
            .or(carried(input.look.space, placement.matrix3));
        let skin = match &self.given {
            Some(given) => {
                let own = OwnSkin::new(&self.rig, given, input.skeleton.as_ref());
                let (takes, from) = (self.takes(input, |keys| own.tracks(keys)), own.placement());
                let mut skin = Skin { joints: own.joints, weights, takes };
                skin.carry(placement * from.inverse());
                skin
            }
            None => {
                // In the file, the root then neither turns nor moves.
                let upright = DQuat::from_mat3(
                    &space.upright.filter(|own| own.determinant() > 0.0).unwrap_or_default(),
                );
                let root = DAffine3::from_rotation_translation(
                    upright.inverse(),
                    origin_of(rest, polygons),
                );
                let placed = Placed { rigged: self, placement, root };
                Skin {
                    joints: placed.joints(names),
                    weights,
                    takes: self.takes(input, |keys| placed.tracks(keys)),
                }
            }
        };
        let (welds, textures) = (welds.as_deref(), options.textures.as_deref());
        Ok(Export { rest, polygons, look: &look, welds, skin, space, textures }.encode(format)?)
    }
}
