use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{MeshError, Polygons};

/// What a list of labels has one entry for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LabelsPer {
    /// Each polygon.
    Face,
    /// Each vertex. A face then gets the commonest label of its corners.
    Vertex,
}

/// One part number for each face. Parts count from 0, largest first; of equal sizes, the one with
/// the earlier face comes first. So equal partitions are equal labelings.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Labeling {
    labels: Vec<u32>,
    sizes: Vec<usize>,
}

#[derive(Deserialize)]
struct Unchecked {
    labels: Vec<u32>,
    sizes: Vec<usize>,
}

impl TryFrom<Unchecked> for Labeling {
    type Error = MeshError;

    fn try_from(Unchecked { labels, sizes }: Unchecked) -> Result<Self, MeshError> {
        let labeling = Self::from_labels(&labels);
        let sound = labeling.labels == labels && labeling.sizes == sizes;
        sound.then_some(labeling).ok_or(MeshError::Inconsistent("labels"))
    }
}

/// The value that occurs most often; of several, the lowest.
pub(crate) fn commonest<T: Ord + Copy>(values: &mut [T]) -> Option<T> {
    values.sort_unstable();
    values.chunk_by(T::eq).min_by_key(|run| Reverse(run.len())).map(|run| run[0])
}

impl Labeling {
    /// Groups faces with equal labels, whatever the labels are.
    pub fn from_labels<T: Copy + Into<i64>>(raw: &[T]) -> Self {
        let raw = raw.iter().map(|&label| label.into());
        let in_range = raw.clone().all(|label| (0..raw.len() as i64).contains(&label));
        let mut labels: Vec<u32> = if in_range {
            raw.map(|label| label as u32).collect()
        } else {
            let mut distinct: Vec<i64> = raw.clone().collect();
            distinct.sort_unstable();
            distinct.dedup();
            raw.map(|label| distinct.partition_point(|&other| other < label) as u32).collect()
        };
        let mut counts = vec![0u32; labels.iter().max().map_or(0, |&last| last as usize + 1)];
        let mut order = Vec::new();
        for &label in &labels {
            if counts[label as usize] == 0 {
                order.push(label as usize);
            }
            counts[label as usize] += 1;
        }
        order.sort_by_key(|&label| Reverse(counts[label]));
        let sizes = order.iter().map(|&label| counts[label] as usize).collect();
        let mut rank = counts;
        order.iter().enumerate().for_each(|(part, &label)| rank[label] = part as u32);
        labels.iter_mut().for_each(|label| *label = rank[*label as usize]);
        Self { labels, sizes }
    }

    /// Joins the parts that have the same entry in `group_of`.
    pub fn merged(&self, group_of: &[u32]) -> Self {
        Self::from_labels(&Vec::from_iter(self.labels.iter().map(|&part| group_of[part as usize])))
    }

    /// Each face's part.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The number of parts.
    pub fn part_count(&self) -> usize {
        self.sizes.len()
    }

    /// Each part's number of faces.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// Each part's faces, ascending.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> = self.sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
        for (face, &part) in self.labels.iter().enumerate() {
            members[part as usize].push(face as u32);
        }
        members
    }

    /// Each vertex's part: the commonest among its faces, or -1 where no face uses it.
    pub fn vertex_labels(&self, polygons: &Polygons, vertices: usize) -> Vec<i32> {
        let corners = || {
            let faces = polygons.iter().zip(&self.labels);
            faces.flat_map(|(corners, &part)| {
                corners.iter().map(move |&v| (v as usize, part as i32))
            })
        };
        let mut labels = vec![-1; vertices];
        corners().for_each(|(vertex, part)| labels[vertex] = part);
        let mut on_border = vec![false; vertices];
        corners().for_each(|(vertex, part)| on_border[vertex] |= labels[vertex] != part);
        let mut votes: Vec<_> = corners().filter(|&(vertex, _)| on_border[vertex]).collect();
        votes.sort_unstable();
        for around in votes.chunk_by_mut(|a, b| a.0 == b.0) {
            if let Some((vertex, part)) = commonest(around) {
                labels[vertex] = part;
            }
        }
        labels
    }

    /// Each pair of a part here and a part of `other` that share faces, with how many they share.
    pub fn overlaps(&self, other: &Self) -> Vec<(u32, u32, usize)> {
        let mut counts = vec![0; other.part_count()];
        let mut overlaps = Vec::new();
        for (part, faces) in self.members().iter().enumerate() {
            let theirs = faces.iter().map(|&face| other.labels[face as usize]);
            theirs.clone().for_each(|label| counts[label as usize] += 1);
            for label in theirs {
                match std::mem::take(&mut counts[label as usize]) {
                    0 => {}
                    shared => overlaps.push((part as u32, label, shared)),
                }
            }
        }
        overlaps
    }

    /// The adjusted Rand index of Hubert and Arabie: 1 for equal partitions, about 0 by chance.
    pub fn adjusted_rand(&self, other: &Self) -> f64 {
        let pairs = |n: usize| n as f64 * (n as f64 - 1.0) / 2.0;
        let within = |labeling: &Self| labeling.sizes.iter().map(|&n| pairs(n)).sum::<f64>();
        if self == other {
            return 1.0;
        }
        let both: f64 = self.overlaps(other).iter().map(|&(_, _, shared)| pairs(shared)).sum();
        let chance = within(self) * within(other) / pairs(self.labels.len());
        (both - chance) / ((within(self) + within(other)) / 2.0 - chance)
    }
}
