/// Sorts `(bucket, item)` pairs by bucket in linear time; returns bucket starts and items.
pub(crate) fn bucketed<T: Copy + Default, Pairs: Iterator<Item = (u32, T)>>(
    buckets: usize,
    pairs: impl Fn() -> Pairs,
) -> (Vec<u32>, Vec<T>) {
    let mut starts = vec![0u32; buckets + 2];
    pairs().for_each(|(bucket, _)| starts[bucket as usize + 2] += 1);
    (2..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
    let mut items = vec![T::default(); starts[buckets + 1] as usize];
    pairs().for_each(|(bucket, item)| {
        let next = &mut starts[bucket as usize + 1];
        items[*next as usize] = item;
        *next += 1;
    });
    starts.pop();
    (starts, items)
}
