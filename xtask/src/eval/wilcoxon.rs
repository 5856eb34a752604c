//! Wilcoxon's signed-rank test.

/// Beyond this many differences, the normal approximation is close.
const MOST_EXACT: usize = 50;

/// The two-sided p-value for paired differences. Zeros are dropped, and ties share their mean rank.
pub fn p_value(differences: &[f64]) -> f64 {
    let mut sorted: Vec<f64> = differences.iter().copied().filter(|&d| d != 0.0).collect();
    sorted.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    // Ranks are doubled, so that the mean rank of ties is whole.
    let mut ranks = Vec::new();
    for ties in sorted.chunk_by(|a, b| a.abs() == b.abs()) {
        ranks.resize(ranks.len() + ties.len(), 2 * ranks.len() + ties.len() + 1);
    }
    let total: usize = ranks.iter().sum();
    let positive: usize =
        ranks.iter().zip(&sorted).filter(|(_, d)| **d > 0.0).map(|(r, _)| r).sum();
    let smaller = positive.min(total - positive);

    if ranks.len() > MOST_EXACT {
        let variance = ranks.iter().map(|&rank| (rank * rank) as f64).sum::<f64>() / 4.0;
        return libm::erfc((total as f64 / 2.0 - smaller as f64) / (2.0 * variance).sqrt());
    }
    let mut chance_of_sum = vec![0.0; smaller + 1];
    chance_of_sum[0] = 1.0;
    for rank in ranks {
        for sum in (0..=smaller).rev() {
            let with_rank = sum.checked_sub(rank).map_or(0.0, |rest| chance_of_sum[rest]);
            chance_of_sum[sum] = (chance_of_sum[sum] + with_rank) / 2.0;
        }
    }
    (2.0 * chance_of_sum.iter().sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::p_value;

    /// The expected values are from `scipy.stats.wilcoxon`, version 1.17.
    #[test]
    fn agrees_with_scipy() {
        let many: Vec<f64> = (0..70).map(|i| f64::from(i * 37 % 23 - 9)).collect();
        let cases: [(&[f64], f64); 4] = [
            (&[1., 2., 3., 4., 5., 6.], 0.03125),
            (&[0.5, -1.2, 2.3, 3.1, -0.2, 4.4, 1.7, 2.9, -3.6, 5.0], 0.130859375),
            (&[1., 1., -1., 2., 2., 0., 3., -4., 5., 5.], 0.12890625),
            (&many, 0.031997552782176905),
        ];
        for (differences, expected) in cases {
            assert!((p_value(differences) - expected).abs() < 1e-12, "{differences:?}");
        }
    }

    #[test]
    fn equal_samples_show_nothing() {
        assert_eq!(p_value(&[0.0; 8]), 1.0);
    }
}
