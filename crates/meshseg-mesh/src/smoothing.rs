//! Straightening ragged borders, for presentation.

use crate::{FaceGraph, Labeling, Mirror, PoseSet};

/// The number of faces around a face that vote on its part.
const VOTERS: usize = 24;

/// Faces with the weights of their votes.
type Votes = Vec<(u32, f64)>;

fn by_area(graph: &FaceGraph, areas: &[f64], face: u32) -> Votes {
    let (mut voters, mut seen) = (vec![face], vec![face]);
    graph.flood(&mut voters, VOTERS, |_, to| {
        let new = !seen.contains(&to);
        seen.extend(new.then_some(to));
        new
    });
    voters.iter().map(|&voter| (voter, areas[voter as usize])).collect()
}

fn by_shared_side(graph: &FaceGraph, poses: &PoseSet, face: u32) -> Votes {
    let (reference, polygons) = (poses.reference(0), poses.polygons());
    let shared = |other: u32| {
        let corners = polygons.face(other as usize);
        let sides =
            polygons.sides(face as usize).map(|(a, b)| [a, b].map(|v| reference.point(v as usize)));
        let has =
            |point: &glam::DVec3| corners.iter().any(|&v| reference.point(v as usize) == *point);
        sides.filter(|ends| ends.iter().all(has)).map(|[a, b]| a.distance(b)).sum()
    };
    graph.neighbours(face as usize).iter().map(|&other| (other, shared(other))).collect()
}

struct Smoother<'a> {
    graph: &'a FaceGraph,
    labels: Vec<u32>,
    /// How many more faces each part may lose.
    spare: Vec<usize>,
    scratch: Vec<u32>,
}

impl Smoother<'_> {
    /// The part, of a face's own and those next to it, with the most votes.
    fn favourite(&self, face: u32, votes: &Votes) -> u32 {
        let support = |part: u32| -> f64 {
            votes
                .iter()
                .filter(|vote| self.labels[vote.0 as usize] == part)
                .map(|vote| vote.1)
                .sum()
        };
        let beside = self.graph.neighbours(face as usize).iter();
        beside.map(|&other| self.labels[other as usize]).fold(
            self.labels[face as usize],
            |best, part| {
                if support(part) > support(best) { part } else { best }
            },
        )
    }

    /// Returns the part that the face was in.
    fn assign(&mut self, face: u32, part: u32) -> u32 {
        let own = std::mem::replace(&mut self.labels[face as usize], part);
        self.spare[part as usize] += 1;
        self.spare[own as usize] -= 1;
        own
    }

    /// Moves all of these faces to their parts, or none if that would cut or drain a part.
    fn try_moves(&mut self, moves: impl Iterator<Item = (u32, u32)>) {
        let mut done = Vec::new();
        for (face, part) in moves {
            let (own, beside) = (self.labels[face as usize], self.graph.neighbours(face as usize));
            if own == part {
                continue;
            }
            if self.spare[own as usize] == 0
                || beside.iter().all(|&other| self.labels[other as usize] != part)
                || self.graph.is_bridge(&self.labels, face, &mut self.scratch)
            {
                for (face, own) in done.into_iter().rev() {
                    self.assign(face, own);
                }
                return;
            }
            done.push((face, self.assign(face, part)));
        }
    }
}

/// Straightens ragged borders. Every part stays, in as many pieces as it was, and keeps at least
/// half of its faces. In each round faces first side with the area around them, then points of
/// single faces are cut off. With a mirror, a face and its images move together or not at all.
pub fn smooth_borders(
    poses: &PoseSet,
    graph: &FaceGraph,
    labeling: Labeling,
    mirror: Option<&Mirror>,
    rounds: usize,
) -> Labeling {
    if rounds == 0 {
        return labeling;
    }
    let (areas, opposites) = (poses.area_weights(), mirror.map(|mirror| mirror.parts(&labeling)));
    let mut followers = vec![Vec::new(); graph.len()];
    let mut leads = vec![mirror.is_none(); graph.len()];
    if let Some(mirror) = mirror {
        mirror.half().iter().for_each(|&face| leads[face as usize] = true);
        for (face, &image) in (0..).zip(mirror.images()).filter(|(face, image)| face != *image) {
            followers[image as usize].push(face);
        }
    }
    let spare = labeling.sizes().iter().map(|size| size / 2).collect();
    let mut smoother =
        Smoother { graph, labels: labeling.labels().to_vec(), spare, scratch: Vec::new() };
    for _ in 0..rounds {
        let before = smoother.labels.clone();
        for pass in 0..4 {
            let border = graph.inward_from_borders(&smoother.labels, 0);
            for face in border.into_iter().filter(|&face| leads[face as usize]) {
                let votes = if pass == 0 {
                    by_area(graph, &areas, face)
                } else {
                    by_shared_side(graph, poses, face)
                };
                let part = smoother.favourite(face, &votes);
                if part != smoother.labels[face as usize] {
                    let opposite = opposites.as_ref().and_then(|parts| parts[part as usize]);
                    let images = followers[face as usize].iter();
                    let images = images.filter_map(|&image| Some((image, opposite? as u32)));
                    smoother.try_moves([(face, part)].into_iter().chain(images));
                }
            }
        }
        if smoother.labels == before {
            break;
        }
    }
    Labeling::from_labels(&smoother.labels)
}
