//! The tables: one for each set, and summaries with a line for each set.

use std::iter::once;

use super::distinct;
use super::markdown::table;
use crate::eval::known::Recovery;
use crate::eval::mean;
use crate::eval::parts::{Comparison, NOISES, OURS};
use crate::eval::score::{Row, Time};

pub const KEY: &str = "\
Written by `cargo xtask eval`. Figures for parts are means over seeds. *Error* is the held-out error,
as a percentage of the diagonal, and *±* its standard deviation over seeds. *Seconds* are on one
thread unless marked.
*Rand* is the adjusted Rand index against the true parts. *p* is from a two-sided Wilcoxon
signed-rank test against the meshseg row above, where there are six distinct held-out poses.";

pub fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or_else(String::new, |value| format!("{value:.decimals$}"))
}

pub fn seconds(time: Option<Time>) -> String {
    let threads = time.and_then(|time| time.threads).filter(|&threads| threads > 1);
    figure(time.map(|time| time.seconds), 2)
        + &threads.map(|threads| format!(" ({threads} threads)")).unwrap_or_default()
}

/// The geometric mean, or nothing if there are no ratios.
pub fn mean_ratio(ratios: impl Iterator<Item = f64>) -> String {
    figure(Some(mean(ratios.map(f64::ln)).exp()).filter(|ratio| ratio.is_finite()), 2)
}

pub fn line(first: &str, rest: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    once(first.into()).chain(rest.into_iter().map(|cell| cell.to_string())).collect()
}

pub fn of_set(set: &Comparison) -> String {
    let header = line("method", ["count", "parts", "pieces", "error", "±", "seconds", "Rand", "p"]);
    let p_value = |p: f64| if p < 1e-3 { format!("{p:.0e}") } else { format!("{p:.3}") };
    let rows = set.inferred.iter().chain(&set.fixed).map(|row| {
        let cells = [
            row.count.map_or("inferred".into(), |count| count.to_string()),
            format!("{:.1}", row.parts),
            format!("{:.1}", row.pieces),
            format!("{:.4}", row.error),
            figure(row.error_spread, 4),
            seconds(row.time),
            figure(row.adjusted_rand, 3),
            row.p_value.map(p_value).unwrap_or_default(),
        ];
        line(&row.method, cells)
    });
    format!(
        "## {}\n\nFaces: {}. Training poses: {}. Held-out poses: {} ({} distinct).\n\n{}\n",
        set.set,
        set.faces,
        set.training_poses,
        set.held_out_poses,
        set.inferred[0].pose_errors.len(),
        table(once(header).chain(rows))
    )
}

/// A column for each method, and a line for each set.
struct Grid<'a> {
    methods: Vec<&'a str>,
    sets: Vec<(&'a str, Vec<&'a Row>)>,
}

impl<'a> Grid<'a> {
    fn new(sets: &'a [Comparison], rows_of: impl Fn(&'a Comparison) -> Vec<&'a Row>) -> Self {
        let sets: Vec<_> = sets.iter().map(|set| (set.set.as_str(), rows_of(set))).collect();
        let rows = sets.iter().flat_map(|(_, rows)| rows);
        Self { methods: distinct(rows.map(|row| row.method.as_str())), sets }
    }

    fn at_count(sets: &'a [Comparison], count: usize) -> Self {
        Self::new(sets, |set| set.fixed.iter().filter(|row| row.count == Some(count)).collect())
    }

    /// Shows each row by `cell`, then the geometric mean of `measure` relative to ours.
    fn table(&self, measure: fn(&Row) -> Option<f64>, cell: impl Fn(&Row) -> String) -> String {
        let find =
            |rows: &[&'a Row], method: &str| rows.iter().copied().find(|row| row.method == method);
        let body = self.sets.iter().map(|(set, rows)| {
            let least = rows.iter().filter_map(|row| measure(row)).reduce(f64::min);
            let marked = |row: &Row| {
                if measure(row) == least { format!("**{}**", cell(row)) } else { cell(row) }
            };
            line(
                set,
                self.methods
                    .iter()
                    .map(|method| find(rows, method).map(marked).unwrap_or_default()),
            )
        });
        let ratios = self.methods.iter().map(|method| {
            mean_ratio(self.sets.iter().filter_map(|(_, rows)| {
                Some(measure(find(rows, method)?)? / measure(find(rows, OURS)?)?)
            }))
        });
        let footer = line("ratio to meshseg", ratios);
        table(once(line("set", &self.methods)).chain(body).chain([footer]))
    }
}

fn marked_error(row: &Row) -> String {
    let mark = if row.p_value.is_some_and(|p| p < 0.05) { "†" } else { "" };
    format!("{:.4}{mark}", row.error)
}

pub fn errors(sets: &[Comparison], count: usize) -> String {
    let cell = |row: &Row| {
        let is_short = row.parts.round() != count as f64;
        marked_error(row)
            + &if is_short { format!(" ({:.0} parts)", row.parts) } else { String::new() }
    };
    let grid = Grid::at_count(sets, count).table(|row| Some(row.error), cell);
    format!("Held-out error at {count} parts († differs from meshseg at p < 0.05):\n\n{grid}")
}

pub fn times(sets: &[Comparison], count: usize) -> String {
    let grid =
        Grid::at_count(sets, count).table(|row| Some(row.time?.seconds), |row| seconds(row.time));
    format!("Seconds at {count} parts:\n\n{grid}")
}

pub fn inferred(sets: &[Comparison]) -> String {
    let cell = |row: &Row| {
        let is_scattered = row.pieces - row.parts >= 0.5;
        let pieces = if is_scattered { format!("/{:.0}", row.pieces) } else { String::new() };
        format!("{} ({:.0}{pieces})", marked_error(row), row.parts)
    };
    // Outside tools have a result at our count only by chance, which would leave a ragged column.
    let in_every_set =
        |row: &&Row| sets.iter().all(|set| set.inferred.iter().any(|own| own.method == row.method));
    let grid = Grid::new(sets, |set| set.inferred.iter().filter(in_every_set).collect());
    let grid = grid.table(|row| Some(row.error), cell);
    format!("Held-out error (parts/pieces) at inferred counts:\n\n{grid}")
}

pub fn noise(sets: &[Comparison]) -> String {
    let body = sets.iter().map(|set| {
        let cells =
            set.by_noise.iter().map(|(_, row)| format!("{:.4} ({:.0})", row.error, row.parts));
        line(&set.set, cells)
    });
    let grid = table(once(line("set", NOISES)).chain(body));
    format!("Held-out error (parts) by `--noise`, for one seed:\n\n{grid}")
}

pub fn known(figures: &[Recovery]) -> String {
    let body = figures.iter().map(|Recovery { figure, true_parts, runs }| {
        let range = |of: fn(&(usize, usize)) -> usize| {
            let [least, most] = [runs.iter().map(of).min(), runs.iter().map(of).max()]
                .map(Option::unwrap_or_default);
            if least == most { least.to_string() } else { format!("{least} to {most}") }
        };
        let exact = runs.iter().filter(|&&run| run == (*true_parts, *true_parts)).count();
        let exact = format!("{exact} of {}", runs.len());
        line(figure, [true_parts.to_string(), range(|run| run.0), range(|run| run.1), exact])
    });
    let header =
        line("figure", ["true parts", "parts reported", "true parts found", "exactly right"]);
    format!("True parts found with no options:\n\n{}", table(once(header).chain(body)))
}

pub fn confidence(sets: &[Comparison]) -> String {
    let body = sets.iter().filter_map(|set| {
        let own = set.calibration.as_ref()?;
        let shares = [own.sure, own.sure_kept, own.all_kept];
        Some(line(&set.set, shares.map(|share| format!("{:.1}", 100.0 * share))))
    });
    let grid = table(once(line("set", ["sure", "kept, of the sure", "kept, of all"])).chain(body));
    format!("Percentages of faces that are sure of their part, and that keep it:\n\n{grid}")
}

/// Wherever another method has a lower error than ours, with no more parts.
pub fn losses(sets: &[Comparison]) -> String {
    let mut lines = Vec::new();
    for set in sets {
        let rows = set.inferred.iter().chain(&set.fixed);
        let (our_rows, other_rows): (Vec<&Row>, Vec<&Row>) =
            rows.partition(|row| row.method == OURS);
        let cell = |row: &Row| format!("{:.4} ({:.0})", row.error, row.parts);
        for ours in our_rows {
            let wins =
                |row: &&&Row| row.error < ours.error && row.parts.round() <= ours.parts.round();
            let how = if ours.count.is_some() { "fixed" } else { "inferred" };
            for row in other_rows.iter().filter(wins) {
                lines.push(line(&set.set, [&row.method, &cell(row), &cell(ours), how]));
            }
        }
    }
    if lines.is_empty() {
        return "No method had a lower error than meshseg with as few parts.\n".into();
    }
    let header = line("set", ["method", "its error (parts)", "meshseg's", "meshseg's count"]);
    let grid = table(once(header).chain(lines));
    format!("Every case where a method had a lower error than meshseg with as few parts:\n\n{grid}")
}
