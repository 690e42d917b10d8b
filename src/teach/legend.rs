//! What the colours of a view mean.

use super::canvas::{WRONG, distinct};
use super::lesson::Lesson;
use super::{map, overlays, tints};
use crate::scene::View;

/// One line of a legend.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Swatches {
    /// `0xRRGGBB`, in the order that the text has them.
    pub colours: Vec<u32>,
    /// What they stand for.
    pub meaning: &'static str,
}

/// A line for each kind of colour that a lesson adds to the picture.
pub fn legend(lesson: &Lesson) -> Vec<Swatches> {
    let some = || (0..4).map(distinct).collect();
    let mut lines: Vec<(Vec<u32>, &str)> = match lesson.view {
        View::Plain => vec![],
        View::Wireframe => vec![(overlays::WIRES.to_vec(), "outlines as they were cut, first painted to last")],
        View::Sectors => vec![(some(), "one colour for each sector"), (vec![tints::GREY], "things in them")],
        View::Order => {
            vec![((0..6).rev().map(|step| tints::of_order(f64::from(step) / 5.0)).collect(), "painted first to last")]
        }
        View::Overdraw => vec![(tints::by_count()[1..].to_vec(), "painted once, twice, up to ten times or more")],
        View::Portals => vec![(some(), "open portals, coloured by the sector behind")],
        View::Planes => vec![(some(), "splitting planes, from the root of the tree down")],
        View::Map => vec![(some(), "what the eye can see of each sector"), (vec![map::WALL], "walls")],
    };
    lines.extend(lesson.errors.then(|| (vec![WRONG], "wrong pixels")));
    lines.into_iter().map(|(colours, meaning)| Swatches { colours, meaning }).collect()
}
