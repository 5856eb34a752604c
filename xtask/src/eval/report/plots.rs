//! What each plot shows.

use anyhow::Result;

use super::chart::{Chart, Panel, Series};
use super::distinct;
use crate::eval::parts::{Comparison, Course, OURS};
use crate::eval::score::Row;

const OURS_FIXED: &str = "meshseg --parts";

pub fn errors(sets: &[Comparison]) -> Result<String> {
    let panel = |set: &Comparison| {
        let is_ours_fixed = |row: &&Row| row.method == OURS && row.count.is_some();
        let series_of = |name: &str, rows: Vec<&Row>| {
            let mut points: Vec<_> = rows.iter().map(|row| (row.parts, row.error)).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            Series { name: name.into(), points, mark_all: true }
        };
        let (ours_fixed, others): (Vec<&Row>, Vec<&Row>) =
            set.inferred.iter().chain(&set.fixed).partition(is_ours_fixed);
        let methods = distinct(others.iter().map(|row| row.method.as_str()));
        let of_method = |method| {
            series_of(method, others.iter().copied().filter(|row| row.method == method).collect())
        };
        let mut series: Vec<Series> = methods.into_iter().map(of_method).collect();
        // After the methods that infer a count, so that those have the same colours in both plots.
        series.insert(set.courses.len(), series_of(OURS_FIXED, ours_fixed));
        Panel { title: set.set.clone(), series }
    };
    Chart {
        title: "Held-out error against part count (lower is better)",
        x_label: "parts",
        y_label: "error, % of diagonal",
        panels: sets.iter().map(panel).collect(),
    }
    .svg()
}

pub fn likelihood(sets: &[Comparison]) -> Result<String> {
    let panel = |set: &Comparison| {
        let points = set.courses.iter().flat_map(|course| &course.points);
        let best = points.map(|point| point.1).fold(f64::NEG_INFINITY, f64::max);
        let poses = set.training_poses as f64;
        // One is added so that the best has a place on a logarithmic axis.
        let shortfall =
            |&(seconds, reached): &(f64, f64)| (seconds, 1.0 + (best - reached) / poses);
        let series = |course: &Course| Series {
            name: course.method.into(),
            points: course.points.iter().map(shortfall).collect(),
            mark_all: false,
        };
        Panel { title: set.set.clone(), series: set.courses.iter().map(series).collect() }
    };
    Chart {
        title: "Best log-likelihood so far, as its shortfall from any method's best (lower is better)",
        x_label: "seconds on one thread",
        y_label: "1 + shortfall per pose",
        panels: sets.iter().map(panel).collect(),
    }
    .svg()
}
