//! Draws compile time against run time as an SVG. It has no background, and its colours are halfway
//! between black and white, so it can be read on a light page and on a dark one.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::path::Path;

const INK: RGBColor = RGBColor(0x76, 0x7e, 0x88);

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Planish,
    Cranelift,
    Llvm,
}

pub struct Point {
    pub label: &'static str,
    pub family: Family,
    pub milliseconds: f64,
    /// As a multiple of `llc -O2`'s.
    pub run_time: f64,
}

pub fn draw(points: &[Point], caption: &str, file: &Path) -> Result<()> {
    let bounds = |axis: fn(&Point) -> f64| {
        let figures = || points.iter().map(axis);
        (figures().fold(f64::MAX, f64::min), figures().fold(f64::MIN, f64::max))
    };
    let ((left, right), (low, high)) = (bounds(|it| it.milliseconds), bounds(|it| it.run_time));
    let room = 0.15 * (high - low);
    let font = |size: u32| ("sans-serif", size).into_font().color(&INK);

    let canvas = SVGBackend::new(file, (760, 440)).into_drawing_area();
    let mut chart = ChartBuilder::on(&canvas)
        .caption(caption, font(19))
        .margin(12)
        .x_label_area_size(48)
        .y_label_area_size(60)
        .build_cartesian_2d((left / 2.0..right * 2.0).log_scale(), low - room..high + room)?;
    chart
        .configure_mesh()
        .x_desc("Compile time in milliseconds, on a log scale")
        .y_desc("Run time against llc -O2")
        .x_label_formatter(&|milliseconds| format!("{milliseconds:.0}"))
        .y_labels(8)
        .y_max_light_lines(0)
        .label_style(font(16))
        .axis_desc_style(font(18))
        .axis_style(INK)
        .bold_line_style(INK.mix(0.3))
        .light_line_style(INK.mix(0.12))
        .draw()?;
    chart.draw_series(points.iter().enumerate().map(|(index, point)| {
        let colour = match point.family {
            Family::Planish => &RGBColor(0x2f, 0x7d, 0xe1),
            Family::Cranelift => &RGBColor(0xc8, 0x64, 0x14),
            Family::Llvm => &RGBColor(0x23, 0x8f, 0x5f),
        };
        let is_crowded = points[..index].iter().any(|earlier| {
            earlier.family == point.family && (earlier.run_time - point.run_time).abs() < 2.0 * room
        });
        let rise = if is_crowded { -18 } else { 18 };
        let style = font(18).color(colour).pos(Pos::new(HPos::Center, VPos::Center));
        EmptyElement::at((point.milliseconds, point.run_time))
            + Circle::new((0, 0), 6, colour.filled())
            + Text::new(point.label, (0, -rise), style)
    }))?;
    Ok(canvas.present()?)
}
