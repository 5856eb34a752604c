use crate::{FaceGraph, Labeling, PoseSet};

/// The number of faces around a face that vote on its part.
const VOTERS: usize = 24;

/// Straightens ragged borders. Every part stays, in as many pieces as it was, and keeps at least
/// half of its faces. In each round faces first side with the area around them, then points of
/// single faces are cut off.
pub fn smooth_borders(
    poses: &PoseSet,
    graph: &FaceGraph,
    labeling: Labeling,
    rounds: usize,
) -> Labeling {
    if rounds == 0 {
        return labeling;
    }
    let (reference, polygons, areas) = (poses.reference(0), poses.polygons(), poses.area_weights());
    let (mut labels, mut spare) =
        (labeling.labels().to_vec(), Vec::from_iter(labeling.sizes().iter().map(|size| size / 2)));
    let (mut voters, mut scratch) = (Vec::new(), Vec::new());
    let mut by_area = |face: u32| -> Vec<(u32, f64)> {
        voters.clear();
        voters.push(face);
        let mut seen = vec![face];
        graph.flood(&mut voters, VOTERS, |_, to| {
            let new = !seen.contains(&to);
            seen.extend(new.then_some(to));
            new
        });
        voters.iter().map(|&voter| (voter, areas[voter as usize])).collect()
    };
    let by_shared_side = |face: u32| -> Vec<(u32, f64)> {
        let shared = |other: u32| {
            let corners = polygons.face(other as usize);
            let sides = polygons
                .sides(face as usize)
                .map(|(a, b)| [a, b].map(|v| reference.point(v as usize)));
            let has = |point: &glam::DVec3| {
                corners.iter().any(|&v| reference.point(v as usize) == *point)
            };
            sides.filter(|ends| ends.iter().all(has)).map(|[a, b]| a.distance(b)).sum()
        };
        graph.neighbours(face as usize).iter().map(|&other| (other, shared(other))).collect()
    };
    for _ in 0..rounds {
        let before = labels.clone();
        for pass in 0..4 {
            for face in graph.inward_from_borders(&labels, 0) {
                let votes = if pass == 0 { by_area(face) } else { by_shared_side(face) };
                let support = |part: u32| {
                    votes
                        .iter()
                        .filter(|vote| labels[vote.0 as usize] == part)
                        .map(|vote| vote.1)
                        .sum::<f64>()
                };
                let own = labels[face as usize];
                let beside =
                    graph.neighbours(face as usize).iter().map(|&other| labels[other as usize]);
                let best =
                    beside.fold(
                        own,
                        |best, part| if support(part) > support(best) { part } else { best },
                    );
                if best != own
                    && spare[own as usize] > 0
                    && !graph.is_bridge(&labels, face, &mut scratch)
                {
                    labels[face as usize] = best;
                    spare[own as usize] -= 1;
                    spare[best as usize] += 1;
                }
            }
        }
        if labels == before {
            break;
        }
    }
    Labeling::from_labels(&labels)
}
