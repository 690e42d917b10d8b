//! Picks places on a surface evenly.

/// `count` indices into `areas`, at even steps of their sum.
pub fn by_area(areas: impl Iterator<Item = f64>, count: usize) -> impl Iterator<Item = usize> {
    let mut total = 0.0;
    let sums: Vec<f64> = areas
        .map(|area| {
            total += area;
            total
        })
        .collect();
    let picks = 0..if total > 0.0 { count } else { 0 };
    picks.map(move |pick| sums.partition_point(|&sum| sum < (pick as f64 + 0.5) / count as f64 * total))
}
