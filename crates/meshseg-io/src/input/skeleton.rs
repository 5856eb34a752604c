//! A user's own skeleton, laid on the input.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DVec3};
use meshseg_mesh::{Correspondence, MatchError, Original, PoseSet, Shape, Source, UpAxis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::line_up::{Pairing, Witnesses};
use super::{Clip, Loaded, Onto};
use crate::asset::Weights;
use crate::asset::{Asset, Joint, Space, Transform};
use crate::error::{Fault, Place, ReadError};
use crate::formats::{SceneSkeleton, Span, with_skeleton};

const WITNESSES: usize = 64;

/// A skeleton from a file, in that file's units and axes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bound {
    /// The file.
    pub path: PathBuf,
    /// Its mesh in the bind pose, if it has one.
    pub mesh: Option<Onto>,
    /// From the input's coordinates to the file's.
    pub placement: DAffine3,
    /// What the file states.
    pub space: Space,
    /// The joints, and then the plain nodes around them.
    pub joints: Vec<Joint>,
    /// Whether each joint has Dem Bones' `demLock`.
    pub locked: Vec<bool>,
    /// Those of each of the mesh's vertices; zeros where it has none.
    pub weights: Vec<Weights>,
    /// Where each of the input's vertices lies on that mesh.
    pub sources: Vec<Source>,
    /// For each of the input's frames, each joint's place within its parent. Without an animation
    /// that is the unanimated pose.
    pub poses: Vec<Vec<Transform>>,
    /// Why the animation cannot be kept, if so.
    pub lack: Option<String>,
    /// Why it seems not to be the input's, if so.
    pub doubts: Vec<String>,
}

/// The takes that a clip may be: those of its name, or else all.
fn pairings<'a>(clip: &'a Clip, spans: &'a [Span], offset: i64) -> Vec<Pairing<'a>> {
    let short = |name: &'a str| name.rsplit('|').next();
    let all = spans.iter().enumerate().map(|(take, span)| Pairing { clip, take, span, offset });
    let named = Vec::from_iter(
        all.clone().filter(|own| short(&own.span.name) == clip.name.as_deref().and_then(short)),
    );
    if named.is_empty() { all.collect() } else { named }
}

/// For each of the input's vertices, where it lies on the mesh; and whether it is one of its vertices.
fn reversed(input: &PoseSet, onto: &Onto) -> Result<(Vec<Source>, Vec<bool>), MatchError> {
    let (Onto { asset, correspondence: found, .. }, mut copies) =
        (onto, vec![None; input.vertex_count()]);
    for &vertex in asset.polygons.corners() {
        let source = found.sources[vertex as usize];
        if source == Source::vertex(source.vertices[0]) {
            copies[source.vertices[0] as usize] = Some(Source::vertex(vertex));
        }
    }
    let are_copies = copies.iter().map(Option::is_some).collect();
    if input.polygons().corners().iter().all(|&vertex| copies[vertex as usize].is_some()) {
        return Ok((
            copies.into_iter().map(|own| own.unwrap_or(Source::vertex(0))).collect(),
            are_copies,
        ));
    }
    let poses = &PoseSet::new(asset.polygons.clone(), vec![asset.rest.clone()])
        .map_err(|_| MatchError::NoFaces)?;
    let points = &input.frames()[found.frame.unwrap_or(input.subjects()[0].reference)];
    let shape = Shape { points, polygons: input.polygons(), objects: &[], uvs: &[] };
    let near = Correspondence::under(
        &Original { poses, subject: 0, uvs: &[], axes: None },
        &shape,
        found.placement.inverse(),
    );
    Ok((
        copies.into_iter().zip(near).map(|(copy, near)| copy.unwrap_or(near)).collect(),
        are_copies,
    ))
}

impl Loaded {
    /// Reads a skeleton and lays it on the input, as [`Input::skeleton`](super::Input::skeleton) does.
    /// Its bind pose goes in front as the reference, so do this before rigging.
    pub fn with_skeleton(self, path: &Path, offset: i64) -> Result<Self, ReadError> {
        if self.poses.subjects().len() > 1 {
            return Err(ReadError::SharedSkeleton {
                path: path.into(),
                subjects: self.poses.subjects().len(),
            });
        }
        with_skeleton(path, |skeleton, spans, contents| {
            self.bind(path, offset, skeleton, &spans, contents)
        })
    }

    fn bind(
        mut self,
        path: &Path,
        offset: i64,
        skeleton: SceneSkeleton,
        spans: &[Span],
        contents: crate::formats::Contents,
    ) -> Result<Self, ReadError> {
        let in_file = |fault: Fault| fault.at(Place::WholeFile).in_file(path);
        let (space, asset) = (contents.look.space, self.take_in(path, contents));
        let mut mesh = None;
        if !asset.polygons.is_empty() {
            (self, mesh) = self.matched(asset, path).map(|(loaded, onto)| (loaded, Some(onto)))?;
        }
        let found =
            mesh.as_ref().map_or(self.stated_placement(space), |own| own.correspondence.placement);
        let frame = mesh
            .as_ref()
            .and_then(|own| own.correspondence.frame)
            .unwrap_or(self.poses.subjects()[0].reference);
        let mut bind = Vec::from_iter(
            self.poses.frames()[frame].points().map(|point| found.transform_point3(point)),
        );
        let mut sources = Vec::new();
        if let Some(onto @ Onto { asset: Asset { rest, .. }, .. }) = &mesh {
            let (all, are_copies) =
                reversed(&self.poses, onto).map_err(|fault| self.unmatched(path, fault))?;
            (0..bind.len())
                .filter(|&at| are_copies[at])
                .for_each(|at| bind[at] = all[at].place(rest));
            sources = all;
        }

        let corners = self.poses.polygons().corners();
        let sample = corners
            .iter()
            .step_by(corners.len() / WITNESSES + 1)
            .map(|&at| (at as usize, bind[at as usize]));
        let witnesses =
            Witnesses { skeleton: &skeleton, poses: &self.poses, vertices: sample.collect() };
        let (placement, paired) =
            self.best_pairings(&witnesses, spans, offset, found).map_err(in_file)?;
        let doubts = paired.iter().filter_map(|&own| witnesses.doubt(own, placement).transpose());
        let doubts = doubts.collect::<Result<Vec<_>, _>>().map_err(in_file)?;
        let lack = match paired.iter().find(|own| !own.is_covered()) {
            _ if spans.is_empty() => Some("it has no animation".into()),
            short => short.map(|own| format!("its animation \"{}\" does not last through the input's frames, from --offset {offset}", own.span.name)),
        };
        let mut poses = vec![
            Vec::from_iter(skeleton.joints.iter().map(|own| own.rest));
            self.poses.frames().len()
        ];
        for own in &paired {
            let keys = (0..own.clip.frames.len())
                .into_par_iter()
                .map(|key| skeleton.pose(own.take, own.time(key)));
            let keys = Result::<Vec<_>, _>::from_par_iter(keys).map_err(in_file)?;
            own.clip.frames.iter().zip(keys).for_each(|(&frame, pose)| poses[frame] = pose);
        }

        let back = placement.inverse();
        self = self.with_reference_from(
            bind.iter().map(|&point| back.transform_point3(point)).collect(),
            path,
        )?;
        if poses.len() < self.poses.frames().len() {
            poses.insert(0, skeleton.joints.iter().map(|own| own.rest).collect());
        }
        if skeleton.has_lost_weights {
            self.warnings.push(format!(
                "{}: only the eight strongest weights of a vertex are kept",
                path.display()
            ));
        }
        let SceneSkeleton { joints, locked, weights, .. } = skeleton;
        let bound = Bound {
            path: path.into(),
            mesh,
            placement,
            space,
            joints,
            locked,
            weights,
            sources,
            poses,
            lack,
            doubts,
        };
        Ok(Self { skeleton: Some(bound), ..self })
    }

    /// That to a file with no mesh, by what the two state.
    fn stated_placement(&self, to: Space) -> DAffine3 {
        let from = self.look.space;
        let axes = from.turn_to(&to).unwrap_or(DMat3::IDENTITY);
        DAffine3::from_mat3(axes * from.metres.zip(to.metres).map_or(1.0, |(from, to)| from / to))
    }

    /// The placement, and each clip's take. The shapes may have matched under a turn or a shift that
    /// is the animation's own, so the plain placements are tried too.
    fn best_pairings<'a>(
        &'a self,
        witnesses: &Witnesses,
        spans: &'a [Span],
        offset: i64,
        found: DAffine3,
    ) -> Result<(DAffine3, Vec<Pairing<'a>>), Fault> {
        let scale = DAffine3::from_scale(DVec3::splat(found.matrix3.x_axis.length()));
        let turns = [DMat3::IDENTITY, UpAxis::Z.upright(), UpAxis::Z.upright().transpose()];
        let plain = turns.map(|turn| DAffine3::from_mat3(turn) * scale);
        let others =
            plain.into_iter().filter(|_| !plain.iter().any(|own| own.abs_diff_eq(found, 1e-9)));
        let mut best: Option<(f64, DAffine3, Vec<Pairing>)> = None;
        for placement in [found].into_iter().chain(others) {
            let (mut total, mut paired) = (0.0, Vec::new());
            for clip in &self.clips {
                let tried = pairings(clip, spans, offset)
                    .into_iter()
                    .map(|own| Ok((witnesses.misfit(own, placement)?.0, own)));
                let least = tried
                    .collect::<Result<Vec<_>, Fault>>()?
                    .into_iter()
                    .min_by(|a, b| a.0.total_cmp(&b.0));
                total += least.map_or(0.0, |own| own.0);
                paired.extend(least.map(|own| own.1));
            }
            if best.as_ref().is_none_or(|best| total < 0.5 * best.0) {
                best = Some((total, placement, paired));
            }
        }
        Ok(best.map_or((found, Vec::new()), |best| (best.1, best.2)))
    }
}
