use petgraph::graph::{NodeIndex, UnGraph};

/// Colours that read well on light and dark, and under shading.
const PALETTE: [[u8; 3]; 20] = [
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

/// Neighbours at least this far apart, by [`contrast`], are clearly different.
const CLEAR: f64 = 200.0;

/// A distance between colours that weighs green most, as the eye does.
fn contrast(a: [u8; 3], b: [u8; 3]) -> f64 {
    let weighted =
        |(i, weight): (usize, &f64)| weight * (f64::from(a[i]) - f64::from(b[i])).powi(2);
    [3.0, 4.0, 2.0].iter().enumerate().map(weighted).sum::<f64>().sqrt()
}

/// A colour for each part: the least used one that differs clearly from its neighbours'.
pub(crate) fn part_colours(parts: &UnGraph<(), u32>) -> Vec<[u8; 3]> {
    let mut colours: Vec<[u8; 3]> = Vec::with_capacity(parts.node_count());
    let mut uses = [0; PALETTE.len()];
    for part in 0..parts.node_count() {
        let clash = |choice: usize| {
            let beside = parts
                .neighbors(NodeIndex::new(part))
                .filter_map(|other| colours.get(other.index()));
            (CLEAR - beside.map(|&other| contrast(PALETTE[choice], other)).fold(CLEAR, f64::min))
                as u32
        };
        let choice =
            (0..PALETTE.len()).min_by_key(|&choice| (clash(choice), uses[choice])).unwrap_or(0);
        uses[choice] += 1;
        colours.push(PALETTE[choice]);
    }
    colours
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_differ_clearly_on_a_triangulated_grid() {
        let links = (0..200u32).flat_map(|part| [1, 14, 15].map(|step| (part, part + step, 1)));
        let parts = UnGraph::<(), u32>::from_edges(links.clone());
        let colours = part_colours(&parts);
        assert!(
            links
                .into_iter()
                .all(|(a, b, _)| contrast(colours[a as usize], colours[b as usize]) > 0.8 * CLEAR)
        );
    }
}
