//! Small log-log line charts in a grid, under one legend.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;

use super::distinct;

const COLUMNS: usize = 3;
const PANEL: (u32, u32) = (330, 260);
const HEADER: u32 = 72;
const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(50, 55, 62);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(204, 121, 167),
    RGBColor(160, 160, 160),
    RGBColor(0, 0, 0),
];

pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
    /// Whether every point gets a dot, or only the last.
    pub mark_all: bool,
}

pub struct Panel {
    pub title: String,
    pub series: Vec<Series>,
}

pub struct Chart {
    pub title: &'static str,
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub panels: Vec<Panel>,
}

/// plotters' own logarithmic axis has too few ticks over less than a decade.
struct LogAxis(Range<f64>);

impl LogAxis {
    fn around(values: impl Iterator<Item = f64>) -> Self {
        let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let (low, high) = values.fold((f64::MAX, f64::MIN_POSITIVE), widen);
        let margin = (high / low).powf(0.05).max(1.05);
        Self(low / margin..high * margin)
    }
}

impl Ranged for LogAxis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let share = (value / self.0.start).ln() / (self.0.end / self.0.start).ln();
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ladders: [(&[f64], usize); 5] = [
            (&[1., 1.5, 2., 3., 4., 5., 7.], 1),
            (&[1., 2., 5.], 1),
            (&[1., 3.], 1),
            (&[1.], 1),
            (&[1.], 2),
        ];
        let mut ticks = ladders.into_iter().map(|(steps, decades)| {
            let powers = (-12..=12).step_by(decades).map(|exponent| 10f64.powi(exponent));
            let all = powers.flat_map(|power| steps.iter().map(move |step| step * power));
            all.filter(|tick| self.0.contains(tick)).collect::<Vec<_>>()
        });
        ticks.find(|ticks| ticks.len() <= hint.max_num_points()).unwrap_or_default()
    }

    fn range(&self) -> Range<f64> {
        self.0.clone()
    }
}

fn tick_label(&value: &f64) -> String {
    // Single precision hides the rounding in products such as 3 × 0.1.
    if (1e-3..1e4).contains(&value) {
        format!("{}", value as f32)
    } else {
        format!("{:e}", value as f32)
    }
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

impl Chart {
    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        let rows = self.panels.len().div_ceil(COLUMNS);
        let size = (COLUMNS as u32 * PANEL.0, HEADER + rows as u32 * PANEL.1);
        self.draw(SVGBackend::with_string(&mut svg, size).into_drawing_area(), rows)?;
        Ok(svg)
    }

    fn names(&self) -> Vec<&str> {
        distinct(
            self.panels.iter().flat_map(|panel| &panel.series).map(|series| series.name.as_str()),
        )
    }

    fn colour(&self, name: &str) -> RGBColor {
        COLOURS[self.names().iter().position(|own| *own == name).unwrap_or(0) % COLOURS.len()]
    }

    fn draw(&self, page: Area, rows: usize) -> Result<()> {
        page.fill(&WHITE)?;
        let (header, body) = page.split_vertically(HEADER);
        header.draw(&Text::new(self.title, (16, 14), (FONT, 22).into_font().color(&INK)))?;
        let mut left = 22;
        for name in self.names() {
            header.draw(&Circle::new((left, 53), 5, self.colour(name).filled()))?;
            header.draw(&Text::new(name, (left + 10, 47), (FONT, 16).into_font().color(&INK)))?;
            left += 40 + 7 * name.len() as i32;
        }
        for (area, panel) in body.split_evenly((rows, COLUMNS)).iter().zip(&self.panels) {
            self.draw_panel(area, panel)?;
        }
        Ok(page.present()?)
    }

    fn draw_panel(&self, area: &Area, panel: &Panel) -> Result<()> {
        let drawable = |series: &Series| -> Vec<(f64, f64)> {
            series.points.iter().copied().filter(|&(x, y)| x > 0.0 && y > 0.0).collect()
        };
        let all = || panel.series.iter().flat_map(drawable);
        let mut plot = ChartBuilder::on(area)
            .caption(&panel.title, (FONT, 17, FontStyle::Bold).into_font().color(&INK))
            .margin(10)
            .x_label_area_size(36)
            .y_label_area_size(54)
            .build_cartesian_2d(
                LogAxis::around(all().map(|p| p.0)),
                LogAxis::around(all().map(|p| p.1)),
            )?;
        plot.configure_mesh()
            .x_labels(7)
            .y_labels(8)
            .x_label_formatter(&tick_label)
            .y_label_formatter(&tick_label)
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .label_style((FONT, 14).into_font().color(&INK))
            .axis_style(INK.mix(0.5))
            .bold_line_style(INK.mix(0.1))
            .max_light_lines(0)
            .draw()?;
        // In reverse, so that the first series lies on top.
        for series in panel.series.iter().rev() {
            let (points, colour) = (drawable(series), self.colour(&series.name));
            let marked = points.iter().rev().take(if series.mark_all { points.len() } else { 1 });
            let radius = if marked.len() == 1 { 5 } else { 3 };
            plot.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
            plot.draw_series(marked.map(|&point| Circle::new(point, radius, colour.filled())))?;
        }
        Ok(())
    }
}
