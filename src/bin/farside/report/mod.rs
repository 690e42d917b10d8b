//! The parts of a self-contained HTML page. maud escapes all text; only our own style and plots go in raw.

use base64::Engine;
use farside::{Error, Result};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use plotters::prelude::{ChartBuilder, Color, IntoDrawingArea, LineSeries, RGBColor, SVGBackend, TRANSPARENT};

use crate::console::Table;
use crate::picture::Picture;

/// They differ in lightness too, so that they can be told apart without colour vision.
const COLOURS: [RGBColor; 7] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];

/// A line of a plot: a value at 0, 1, 2 and so on.
pub struct Series {
    pub name: String,
    pub values: Vec<f64>,
}

pub fn page(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}

pub fn table(table: &Table) -> Markup {
    html! {
        table {
            tr { @for name in &table.header { th { (name) } } }
            @for row in &table.rows { tr { @for cell in row { td { (cell) } } } }
        }
    }
}

/// A picture as the source of an `img`.
pub fn embedded(picture: &Picture) -> Result<String> {
    Ok(format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(picture.png()?)))
}

pub fn plot(title: &str, [across, up]: [&str; 2], series: &[Series]) -> Result<Markup> {
    let last = series.iter().map(|series| series.values.len()).max().unwrap_or(0).max(2) - 1;
    let most = series.iter().flat_map(|series| &series.values).copied().fold(0.0, f64::max);
    let (mut svg, colours) = (String::new(), || COLOURS.into_iter().cycle());
    let mut draw = || -> Result<(), Box<dyn std::error::Error>> {
        let area = SVGBackend::with_string(&mut svg, (900, 280)).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        let mut chart = builder
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(72)
            .build_cartesian_2d(0..last, 0.0..if most > 0.0 { 1.05 * most } else { 1.0 })?;
        let mut grid = chart.configure_mesh();
        grid.light_line_style(TRANSPARENT)
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style(("sans-serif", 16))
            .y_labels(6)
            .x_desc(across)
            .y_desc(up);
        grid.y_label_formatter(&|value| format!("{}", *value as f32)).draw()?;
        for (series, colour) in series.iter().zip(colours()) {
            // A single value is drawn as a level line.
            let values = series.values.iter().copied().cycle().take(series.values.len().max(2));
            chart.draw_series(LineSeries::new(values.enumerate(), colour.stroke_width(2)))?;
        }
        Ok(area.present()?)
    };
    draw().map_err(Error::new)?;
    Ok(html! {
        h2 { (title) }
        p.legend {
            @for (series, RGBColor(r, g, b)) in series.iter().zip(colours()) {
                span style={ "border-color: rgb(" (r) "," (g) "," (b) ")" } { (series.name) }
            }
        }
        (PreEscaped(svg))
    })
}

/// A bar for each named value.
pub fn bars(title: &str, values: &[(String, f64)]) -> Markup {
    let most = values.iter().map(|&(_, value)| value).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        h2 { (title) }
        table.bars {
            @for (name, value) in values {
                tr { td { (name) } td { div style={ "width: " (format!("{:.1}", 100.0 * value / most)) "%" } {} } td { (format!("{value:.3}")) } }
            }
        }
    }
}
