use crate::FaceGraph;

impl FaceGraph {
    /// Covers the graph with compact patches, beginning at `start`. A patch grows to about the
    /// `size_at` its first face, and only to faces `alike` that one. Returns each face's patch and
    /// the number of patches.
    pub fn patches(
        &self,
        start: u32,
        mut size_at: impl FnMut(u32) -> usize,
        alike: impl Fn(u32, u32) -> bool,
    ) -> (Vec<u32>, usize) {
        const FREE: u32 = u32::MAX;
        let mut patch_of = vec![FREE; self.len()];
        let (mut patch, mut patches) = (Vec::new(), 0);
        for seed in (start..self.len() as u32).chain(0..start) {
            if patch_of[seed as usize] != FREE {
                continue;
            }
            let (size, mut beside) = (size_at(seed), FREE);
            patch.clear();
            patch.push(seed);
            patch_of[seed as usize] = patches;
            self.flood(&mut patch, size, |_, face| match patch_of[face as usize] {
                taken if taken == patches || !alike(seed, face) => false,
                FREE => {
                    patch_of[face as usize] = patches;
                    true
                }
                taken => {
                    beside = taken;
                    false
                }
            });
            // A sliver left between patches joins one of them.
            if 2 * patch.len() < size && beside != FREE {
                patch.iter().for_each(|&face| patch_of[face as usize] = beside);
            } else {
                patches += 1;
            }
        }
        (patch_of, patches as usize)
    }
}
