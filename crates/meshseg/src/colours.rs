use std::sync::LazyLock;

use petgraph::graph::{NodeIndex, UnGraph};

/// Colours that read well on light and dark, and under shading.
const FIRST_COLOURS: [[u8; 3]; 20] = [
    [66, 133, 214],
    [245, 150, 50],
    [70, 172, 96],
    [222, 72, 72],
    [150, 104, 204],
    [242, 212, 68],
    [58, 196, 204],
    [238, 130, 186],
    [150, 96, 62],
    [168, 212, 84],
    [52, 78, 150],
    [250, 190, 156],
    [24, 122, 118],
    [168, 44, 112],
    [156, 200, 244],
    [132, 132, 40],
    [200, 178, 238],
    [156, 228, 190],
    [142, 40, 40],
    [128, 140, 156],
];

/// So many parts get a colour each.
const COLOUR_COUNT: usize = 64;

/// [`FIRST_COLOURS`], and then always the colour that differs most from all before it.
static PALETTE: LazyLock<Vec<[u8; 3]>> = LazyLock::new(|| {
    let levels = || (40..=240).step_by(20);
    let grid = levels().flat_map(|r| levels().flat_map(move |g| levels().map(move |b| [r, g, b])));
    let candidates = Vec::from_iter(grid.filter(|&colour| reads_well(colour)));
    let mut palette = FIRST_COLOURS.to_vec();
    while palette.len() < COLOUR_COUNT {
        let novelty = |&colour: &[u8; 3]| least_contrast(colour, palette.iter().copied()) as u32;
        palette.extend(candidates.iter().copied().max_by_key(novelty));
    }
    palette
});

/// Neither dark, pale nor glaring, and not grey, which the pages keep for what is not chosen.
fn reads_well([r, g, b]: [u8; 3]) -> bool {
    let lightness = 0.3 * f64::from(r) + 0.59 * f64::from(g) + 0.11 * f64::from(b);
    let chroma = r.max(g).max(b) - r.min(g).min(b);
    (70.0..220.0).contains(&lightness) && (40..=140).contains(&chroma)
}

/// Neighbours at least this far apart, by [`contrast`], are clearly different.
const CLEAR: f64 = 180.0;

/// A distance between colours that weighs green most, as the eye does.
fn contrast(a: [u8; 3], b: [u8; 3]) -> f64 {
    let weighted =
        |(i, weight): (usize, &f64)| weight * (f64::from(a[i]) - f64::from(b[i])).powi(2);
    [3.0, 4.0, 2.0].iter().enumerate().map(weighted).sum::<f64>().sqrt()
}

fn least_contrast(colour: [u8; 3], others: impl Iterator<Item = [u8; 3]>) -> f64 {
    others.map(|other| contrast(colour, other)).fold(f64::INFINITY, f64::min)
}

/// A colour for each part: the least used one that differs clearly from its neighbours'. None is
/// used twice if there are enough.
pub(crate) fn part_colours(parts: &UnGraph<(), u32>) -> Vec<[u8; 3]> {
    let enough = parts.node_count() <= COLOUR_COUNT;
    let mut colours: Vec<[u8; 3]> = Vec::with_capacity(parts.node_count());
    let mut uses = [0; COLOUR_COUNT];
    for part in 0..parts.node_count() {
        let neighbours = parts.neighbors(NodeIndex::new(part));
        let beside = Vec::from_iter(neighbours.filter_map(|other| colours.get(other.index())));
        let clash = |choice: usize| {
            let least = least_contrast(PALETTE[choice], beside.iter().map(|&&other| other));
            (CLEAR - least.min(CLEAR)) as u32
        };
        let allowed = (0..COLOUR_COUNT).filter(|&choice| !enough || uses[choice] == 0);
        let choice = allowed.min_by_key(|&choice| (clash(choice), uses[choice])).unwrap_or(0);
        uses[choice] += 1;
        colours.push(PALETTE[choice]);
    }
    colours
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Each part has up to six neighbours.
    fn triangulated_grid(parts: u32) -> UnGraph<(), u32> {
        let width = parts.isqrt();
        let links =
            (0..parts).flat_map(|part| [1, width, width + 1].map(|step| (part, part + step)));
        UnGraph::from_edges(links.filter(|&(_, other)| other < parts))
    }

    #[test]
    fn neighbours_differ_clearly() {
        for count in [16, 48, 65, 200] {
            let parts = triangulated_grid(count);
            let colours = part_colours(&parts);
            for link in parts.raw_edges() {
                let [a, b] = [link.source(), link.target()].map(|part| colours[part.index()]);
                assert!(contrast(a, b) > 0.9 * CLEAR, "{a:?} beside {b:?} among {count}");
            }
        }
    }

    #[test]
    fn no_colour_repeats_while_there_are_enough() {
        for count in [16, 20, 48, COLOUR_COUNT as u32] {
            let all_touching = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
            for parts in [triangulated_grid(count), UnGraph::from_edges(all_touching)] {
                assert_eq!(BTreeSet::from_iter(part_colours(&parts)).len(), count as usize);
            }
        }
    }

    #[test]
    fn no_two_colours_look_the_same() {
        for (place, &colour) in PALETTE.iter().enumerate() {
            let least = least_contrast(colour, PALETTE[..place].iter().copied());
            assert!(least > 0.35 * CLEAR, "{colour:?} is {least} from another");
        }
    }
}
