//! A comparison as text, as a picture and as a page.

use farside::viewer::{Typewriter, WHITE};
use farside::{Result, Splits};
use maud::{Markup, html};

use super::{Comparison, Mode, Study};
use crate::console::Table;
use crate::picture::Picture;
use crate::report::{self, Series};
use crate::size::Size;

/// How many of each order's worst frames the page shows.
const WORST: usize = 2;

impl Comparison {
    fn heading(&self) -> String {
        format!("{}: {} frame{} of {}", self.level, self.frames, if self.frames == 1 { "" } else { "s" }, self.size)
    }

    fn table(&self) -> Table {
        Table::of(
            &self.modes,
            &[
                ("splits", &|mode: &Mode| mode.splits.name().to_owned()),
                ("wrong pixels", &|mode| mode.wrong_pixels.to_string()),
                ("in a million", &|mode| format!("{:.1}", 1e6 * mode.wrong_pixels as f64 / mode.pixels as f64)),
                ("frames with errors", &|mode| {
                    format!("{:.1}%", 100.0 * mode.frames_with_errors as f64 / self.frames as f64)
                }),
                ("polygons", &|mode| format!("{:.0}", mode.painted.mean_polygons)),
                ("overdraw", &|mode| format!("{:.2}", mode.painted.mean_overdraw)),
                ("ms", &|mode| format!("{:.3}", mode.mean_ms)),
            ],
        )
    }

    fn portals(&self) -> String {
        let (on, off) = (&self.portals_on, &self.portals_off);
        let saved = if off.mean_polygons > 0.0 { 100.0 * (1.0 - on.mean_polygons / off.mean_polygons) } else { 0.0 };
        let polygons = format!("{:.1} of {:.1} polygons in view are left", on.mean_polygons, off.mean_polygons);
        format!(
            "Before trimming, portals save {saved:.0}%: {polygons}, and overdraw goes from {:.2} to {:.2}.",
            off.mean_overdraw, on.mean_overdraw
        )
    }
}

pub fn text(comparison: &Comparison) -> String {
    format!("{}\n\n{}\n\n{}", comparison.heading(), comparison.table(), comparison.portals())
}

/// The frame with the most errors, in the three orders.
pub fn side_by_side(study: &mut Study, comparison: &Comparison) -> Result<Picture> {
    let errors = |frame: &usize| comparison.modes.iter().map(|mode| mode.wrong_by_frame[*frame]).sum::<usize>();
    let (worst, [width, height]) = ((0..comparison.frames).rev().max_by_key(errors).unwrap_or(0), study.size.0);
    let mut typewriter = Typewriter::new((width / 36).max(10))?;
    let (gap, label) = (width / 100 + 1, typewriter.measure(&[""])[1]);
    let (mut sheet, mut picture) =
        (Picture::new(Size([3 * width + 2 * gap, height + label])), Picture::new(study.size));
    for (column, (splits, marks)) in Splits::ALL.into_iter().zip(study.marks(worst, &Splits::ALL)?).enumerate() {
        study.render(worst, splits, &mut picture)?;
        let (wrong, left) = (picture.canvas().mark(&marks), column * (width + gap));
        sheet.canvas().paste([left, label], &picture.pixels, width);
        typewriter.panel(&mut sheet.canvas(), [left, 0], &[format!("{}: {wrong} wrong pixels", splits.name())], WHITE);
    }
    Ok(sheet)
}

pub fn page(study: &mut Study, comparison: &Comparison) -> Result<String> {
    let series = |values: fn(&Mode) -> Vec<f64>| -> Vec<Series> {
        comparison
            .modes
            .iter()
            .map(|mode| Series { name: mode.splits.name().to_owned(), values: values(mode) })
            .collect()
    };
    let mut wipes = Vec::new();
    for mode in &comparison.modes {
        let mut frames: Vec<usize> = (0..comparison.frames).filter(|&frame| mode.wrong_by_frame[frame] > 0).collect();
        frames.sort_by_key(|&frame| std::cmp::Reverse(mode.wrong_by_frame[frame]));
        frames
            .into_iter()
            .take(WORST)
            .try_for_each(|frame| wipe(study, mode.splits, frame).map(|wipe| wipes.push(wipe)))?;
    }
    let errors = series(|mode| mode.wrong_by_frame.iter().map(|&wrong| wrong as f64).collect());
    let body = html! {
        p {
            (comparison.heading())
            ". A pixel is wrong when it shows another surface than a ray through its centre meets first."
        }
        (report::table(&comparison.table()))
        p { (comparison.portals()) }
        (report::plot("Wrong pixels along the path", ["frame", "pixels"], &errors)?)
        (report::plot("Frame time along the path", ["frame", "ms"], &series(|mode| mode.ms_by_frame.clone()))?)
        h2 { "The worst frames" }
        @if wipes.is_empty() { p { "No order got a pixel wrong." } } @else {
            p { label { input #marks type="checkbox" checked; " Mark the wrong pixels" } }
        }
        @for wipe in wipes { (wipe) }
    };
    Ok(report::page(&format!("Three orders in {}", comparison.level), &body))
}

/// A frame in one order, with the exact one under a slider.
fn wipe(study: &mut Study, splits: Splits, frame: usize) -> Result<Markup> {
    let (mut exact, mut picture) = (Picture::new(study.size), Picture::new(study.size));
    study.render(frame, Splits::Exact, &mut exact)?;
    study.render(frame, splits, &mut picture)?;
    let mut marked = picture.clone();
    let (marks, width) = (study.marks(frame, &[splits])?.concat(), study.size.0[0]);
    let wrong = marked.canvas().mark(&marks);
    // The slider starts in the middle of the errors, so that they show on one side and their cure on the other.
    let start = 100 * (0..marks.len()).filter(|&pixel| marks[pixel]).map(|pixel| pixel % width).sum::<usize>()
        / wrong.max(1)
        / width;
    Ok(html! {
        figure.wipe style={ "--at: " (start) "%" } {
            .stack {
                img src=(report::embedded(&picture)?) alt={ "The frame under " (splits.name()) };
                img.marked src=(report::embedded(&marked)?) alt="Its wrong pixels";
                img.right src=(report::embedded(&exact)?) alt="The frame under exact";
            }
            input type="range" min="0" max="100" value=(start) aria-label="Wipe"
                oninput="this.parentNode.style.setProperty('--at', this.value + '%')";
            figcaption {
                "Frame " (frame) ": " b { (splits.name()) } " on the left, with " (wrong) " wrong pixels; "
                b { "exact" } " on the right. "
                code { "--camera " (study.shots[frame].camera.pose) " --time " (study.shots[frame].time) }
            }
        }
    })
}
