use meshseg_mesh::FaceGraph;
use rand::{Rng, RngExt};

/// Covers a graph with compact patches. A patch grows to about `size_at` its first site, and only
/// between sites that are `alike`. Returns each site's patch and the number of patches.
pub(super) fn grow_patches(
    graph: &FaceGraph,
    size_at: impl Fn(u32) -> f64,
    alike: impl Fn(u32, u32) -> bool,
    rng: &mut impl Rng,
) -> (Vec<u32>, usize) {
    const FREE: u32 = u32::MAX;
    let mut patch_of = vec![FREE; graph.len()];
    let (mut patch, mut patches) = (Vec::new(), 0);
    let start = rng.random_range(0..graph.len() as u32);
    for seed in (start..graph.len() as u32).chain(0..start) {
        if patch_of[seed as usize] != FREE {
            continue;
        }
        let size = (size_at(seed) * rng.random_range(0.9..1.3)).round() as usize;
        let mut beside = FREE;
        patch.clear();
        patch.push(seed);
        patch_of[seed as usize] = patches;
        graph.flood(&mut patch, size, |_, site| match patch_of[site as usize] {
            taken if taken == patches || !alike(seed, site) => false,
            FREE => {
                patch_of[site as usize] = patches;
                true
            }
            taken => {
                beside = taken;
                false
            }
        });
        // A sliver left between patches joins one of them.
        if 2 * patch.len() < size && beside != FREE {
            patch.iter().for_each(|&site| patch_of[site as usize] = beside);
        } else {
            patches += 1;
        }
    }
    (patch_of, patches as usize)
}
