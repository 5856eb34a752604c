//! Which moment of a skeleton's animation each of the input's frames is.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Clip;
use crate::asset::motions;
use crate::error::Fault;
use crate::formats::{SceneSkeleton, Span};
use meshseg_mesh::PoseSet;

const PROBES: usize = 8;
/// The most other offsets that are tried.
const MOST_OFFSETS: i64 = 2000;
/// Another offset is clearly better if it leaves under this share of the misfit. One that leaves over
/// this share of the motion fits nothing.
const CLEARLY: f64 = 0.75;
const UNRELATED: f64 = 0.5;

/// One of the input's clips against one take.
#[derive(Clone, Copy)]
pub(super) struct Pairing<'a> {
    pub clip: &'a Clip,
    pub take: usize,
    pub span: &'a Span,
    /// The take's frame at the clip's first.
    pub offset: i64,
}

impl Pairing<'_> {
    /// The take's time at one of the clip's keys. As many frames as the take has are taken to be its
    /// own, whatever rate they claim.
    pub fn time(&self, key: usize) -> f64 {
        let (Span { start, end, step, .. }, steps) = (self.span, &self.clip.steps);
        let is_whole = steps.last().is_some_and(|last| ((end - start) / step - last).abs() < 0.01);
        let since = self
            .clip
            .times
            .as_ref()
            .filter(|_| !is_whole)
            .map_or(steps[key] * step, |times| times[key]);
        start + self.offset as f64 * step + since
    }

    /// Whether the take lasts through the clip.
    pub fn is_covered(&self) -> bool {
        let slack = 0.1 * self.span.step;
        self.offset >= 0 && self.time(self.clip.frames.len() - 1) <= self.span.end + slack
    }
}

/// Some vertices, to judge how well a skeleton's motion explains theirs.
pub(super) struct Witnesses<'a> {
    pub skeleton: &'a SceneSkeleton<'a>,
    pub poses: &'a PoseSet,
    /// Each one's number in the input, and its place in the skeleton's bind pose.
    pub vertices: Vec<(usize, DVec3)>,
}

impl Witnesses<'_> {
    /// The total distance that each one's best joint leaves, and the total distance that they move.
    pub fn misfit(&self, pairing: Pairing, placement: DAffine3) -> Result<(f64, f64), Fault> {
        let (frames, bones) = (&pairing.clip.frames, self.skeleton.locked.len());
        let (mut misses, mut travel) = (vec![0.0; bones * self.vertices.len()], 0.0);
        for key in (0..frames.len()).rev().step_by(frames.len().div_ceil(PROBES)) {
            let motions = motions(
                &self.skeleton.joints,
                &self.skeleton.pose(pairing.take, pairing.time(key))?,
            );
            for (&(vertex, rest), misses) in self.vertices.iter().zip(misses.chunks_mut(bones)) {
                let real =
                    placement.transform_point3(self.poses.frames()[frames[key]].point(vertex));
                misses
                    .iter_mut()
                    .zip(&motions)
                    .for_each(|(miss, map)| *miss += map.transform_point3(rest).distance(real));
                travel += rest.distance(real);
            }
        }
        Ok((
            misses.chunks(bones).map(|own| own.iter().copied().fold(f64::INFINITY, f64::min)).sum(),
            travel,
        ))
    }

    /// Says so if the two clearly do not line up.
    pub fn doubt(&self, pairing: Pairing, placement: DAffine3) -> Result<Option<String>, Fault> {
        let at = |offset: i64| {
            Ok::<_, Fault>((self.misfit(Pairing { offset, ..pairing }, placement)?.0, offset))
        };
        let ((own, travel), Pairing { offset, span, .. }) =
            (self.misfit(pairing, placement)?, pairing);
        if own < 0.1 * travel && at(offset - 1)?.0.min(at(offset + 1)?.0) > CLEARLY * own {
            return Ok(None);
        }
        let last = (((span.end - span.start) / span.step) as i64).min(MOST_OFFSETS);
        let tried =
            Result::<Vec<_>, _>::from_par_iter((-last.min(10)..last + 1).into_par_iter().map(at))?;
        let name = &span.name;
        Ok(match tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((least, best)) if least < CLEARLY * own && least < UNRELATED * travel => Some(format!(
                "its animation \"{name}\" does not line up with the input, which seems to start at its frame {best}; give --offset {best}"
            )),
            _ => (own > UNRELATED * travel).then(|| format!(
                "its animation \"{name}\" does not line up with the input at any offset; export both from one scene, or solve the motion with --keep weights"
            )),
        })
    }
}
