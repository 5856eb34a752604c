//! A k-d tree of points in numbered groups. Each node knows its two lowest groups, so a search
//! skips whole regions of the asker's own group, where a library's tree would visit every point.

use glam::DVec3;
use rayon::prelude::*;

use crate::Bounds;

const MOST_IN_A_LEAF: usize = 16;
const LEAST_FOR_A_THREAD: usize = 2048;
const NO_GROUP: u32 = u32::MAX;

/// Which points a search may find.
#[derive(Clone, Copy)]
pub(crate) struct Among {
    pub groups_below: u32,
    pub except_group: u32,
    pub within: f64,
}

impl Among {
    pub const ALL: Self =
        Self { groups_below: NO_GROUP, except_group: NO_GROUP, within: f64::INFINITY };

    fn admits(&self, group: u32) -> bool {
        group < self.groups_below && group != self.except_group
    }
}

#[derive(Clone, Copy)]
struct Point {
    place: DVec3,
    number: u32,
    group: u32,
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    lowest_groups: [u32; 2],
}

impl Node {
    fn squared_distance(&self, place: DVec3) -> f64 {
        (self.bounds.min - place).max(place - self.bounds.max).max(DVec3::ZERO).length_squared()
    }
}

/// A subtree is its root, then the nodes over the first half of its points, then the others.
pub(crate) struct Nearest {
    nodes: Vec<Node>,
    points: Vec<Point>,
}

impl Nearest {
    /// Numbers the places from 0, and puts them all in group 0.
    pub fn new(places: impl IndexedParallelIterator<Item = DVec3>) -> Self {
        let point = |(number, place)| Point { place, number: number as u32, group: 0 };
        Self::of(places.enumerate().map(point).collect())
    }

    /// A tree of only the points in the lowest groups. It is quicker if they are few among many.
    pub fn of_groups_below(&self, limit: u32) -> Self {
        Self::of(self.points.iter().filter(|point| point.group < limit).copied().collect())
    }

    fn of(mut points: Vec<Point>) -> Self {
        let leaves = points.len().div_ceil(MOST_IN_A_LEAF).next_power_of_two();
        let empty = Node { bounds: Bounds::around([]), lowest_groups: [0, NO_GROUP] };
        let mut nodes = vec![empty; 2 * leaves - 1];
        split(&mut nodes, &mut points);
        Self { nodes, points }
    }

    /// Gives each point the group of its number.
    pub fn regroup(&mut self, group_of: impl Fn(u32) -> u32 + Sync) {
        regroup(&mut self.nodes, &mut self.points, &group_of);
    }

    /// The numbers of up to `COUNT` points, nearest first.
    pub fn around<const COUNT: usize>(
        &self,
        place: DVec3,
        among: Among,
    ) -> impl Iterator<Item = u32> + Clone + use<COUNT> {
        let mut search = Search { place, among, found: [(0.0, 0); COUNT], len: 0 };
        search.visit(&self.nodes, &self.points);
        search.found.into_iter().take(search.len).map(|(_, number)| number)
    }
}

/// Runs `work` on both subtrees, in parallel if they are large.
fn on_halves<T: Send>(
    nodes: &mut [Node],
    points: &mut [Point],
    work: impl Fn(&mut [Node], &mut [Point]) -> T + Sync,
) -> (T, T) {
    let (nodes, points) =
        (nodes.split_at_mut(nodes.len() / 2), points.split_at_mut(points.len() / 2));
    if points.0.len() < LEAST_FOR_A_THREAD {
        (work(nodes.0, points.0), work(nodes.1, points.1))
    } else {
        rayon::join(|| work(nodes.0, points.0), || work(nodes.1, points.1))
    }
}

fn split(nodes: &mut [Node], points: &mut [Point]) {
    let bounds = Bounds::around(points.iter().map(|point| point.place));
    nodes[0].bounds = bounds;
    if nodes.len() > 1 {
        let axis = (bounds.max - bounds.min).max_position();
        points.select_nth_unstable_by(points.len() / 2, |a, b| {
            a.place.as_ref()[axis].total_cmp(&b.place.as_ref()[axis])
        });
        on_halves(&mut nodes[1..], points, split);
    }
}

fn regroup(
    nodes: &mut [Node],
    points: &mut [Point],
    group_of: &(impl Fn(u32) -> u32 + Sync),
) -> [u32; 2] {
    let with = |[first, second]: [u32; 2], group: u32| match group == first {
        true => [first, second],
        false => [first.min(group), second.min(first.max(group))],
    };
    nodes[0].lowest_groups = if nodes.len() > 1 {
        let (left, right) =
            on_halves(&mut nodes[1..], points, |nodes, points| regroup(nodes, points, group_of));
        right.into_iter().fold(left, with)
    } else {
        points.iter_mut().for_each(|point| point.group = group_of(point.number));
        points.iter().map(|point| point.group).fold([NO_GROUP; 2], with)
    };
    nodes[0].lowest_groups
}

struct Search<const COUNT: usize> {
    place: DVec3,
    among: Among,
    /// Squared distances and numbers; the first `len` count.
    found: [(f64, u32); COUNT],
    len: usize,
}

impl<const COUNT: usize> Search<COUNT> {
    fn is_too_far(&self, squared_distance: f64) -> bool {
        match self.len == COUNT {
            true => squared_distance >= self.found[COUNT - 1].0,
            false => squared_distance > self.among.within * self.among.within,
        }
    }

    fn visit(&mut self, nodes: &[Node], points: &[Point]) {
        if !nodes[0].lowest_groups.iter().any(|&group| self.among.admits(group)) {
            return;
        }
        if nodes.len() == 1 {
            return points.iter().for_each(|point| self.offer(point));
        }
        let (nodes, points) =
            (nodes[1..].split_at(nodes.len() / 2), points.split_at(points.len() / 2));
        let mut near = (nodes.0[0].squared_distance(self.place), nodes.0, points.0);
        let mut far = (nodes.1[0].squared_distance(self.place), nodes.1, points.1);
        if far.0 < near.0 {
            std::mem::swap(&mut near, &mut far);
        }
        for (squared_distance, nodes, points) in [near, far] {
            if !self.is_too_far(squared_distance) {
                self.visit(nodes, points);
            }
        }
    }

    #[inline]
    fn offer(&mut self, point: &Point) {
        let squared_distance = point.place.distance_squared(self.place);
        if self.is_too_far(squared_distance) || !self.among.admits(point.group) {
            return;
        }
        self.len = COUNT.min(self.len + 1);
        let mut rank = self.len - 1;
        while rank > 0 && self.found[rank - 1].0 > squared_distance {
            self.found[rank] = self.found[rank - 1];
            rank -= 1;
        }
        self.found[rank] = (squared_distance, point.number);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_search_finds_what_sorting_does(
            points in vec(([0u8..9, 0u8..9, 0u8..3], 0u32..6), 0..300),
            groups_below in 0u32..7, except_group in 0u32..7, within in 0.0..9.0,
        ) {
            let place = |number: u32| DVec3::from(points[number as usize].0.map(f64::from));
            let group = |number: u32| points[number as usize].1;
            let mut nearest = Nearest::new((0..points.len() as u32).into_par_iter().map(place));
            nearest.regroup(group);
            let (from, among) = (DVec3::new(3.0, 4.5, 1.0), Among { groups_below, except_group, within });
            let distance = |number: u32| place(number).distance(from);
            let admitted = (0..points.len() as u32).filter(|&n| among.admits(group(n)));
            let mut sorted: Vec<f64> = admitted.map(distance).filter(|&d| d <= within).collect();
            sorted.sort_by(f64::total_cmp);
            sorted.truncate(5);
            prop_assert_eq!(Vec::from_iter(nearest.around::<5>(from, among).map(distance)), sorted);
        }
    }
}
