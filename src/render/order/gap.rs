//! Looks for a plane that divides a group of parts without cutting them.

use glam::DVec3;
use smallvec::SmallVec;

use super::part::Part;
use crate::geometry::{Bounds, Plane};
use crate::render::frame::Frame;

/// In a group of up to this many, every gap is tried.
const SMALL_GROUP: usize = 8;

/// A plane with parts on both sides and none across. In a crowd of small parts, a few across are better than the plane
/// of one of them.
#[inline(always)]
pub fn find(frame: &Frame, parts: &[Part], largest: &Part) -> Option<Plane> {
    let whole: Bounds = parts.iter().map(|part| part.bounds).collect();
    // Clear of a part, whatever rounding does to its box's centre and size.
    let clearance = 1e-9 * whole.reach();
    if parts.len() > SMALL_GROUP {
        return (largest.bounds.diagonal() < 0.5 * whole.diagonal())
            .then(|| along_an_axis(parts, clearance, parts.len() / 4))?;
    }
    let on_axis = (largest.bounds != whole).then(|| along_an_axis(parts, clearance, 0)).flatten();
    on_axis.or_else(|| {
        let outside = parts.iter().filter(|part| !largest.bounds.contains(part.bounds.centre()));
        outside.filter_map(|part| (part.bounds.centre() - largest.bounds.centre()).try_normalize()).find_map(|normal| {
            let mut spans: SmallVec<[(f64, f64); SMALL_GROUP]> =
                parts.iter().map(|part| part.distances(frame, &Plane { normal, offset: 0.0 })).collect();
            spans.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut reached = spans[0].0.max(spans[0].1);
            spans[1..].iter().find_map(|&(least, most)| {
                let offset = reached + clearance;
                reached = reached.max(least).max(most);
                (least.min(most) > offset + clearance).then_some(Plane { normal, offset })
            })
        })
    })
}

#[inline(always)]
fn along_an_axis(parts: &[Part], clearance: f64, most_across: usize) -> Option<Plane> {
    let mut best = None;
    for candidate in parts.iter().step_by(parts.len().div_ceil(SMALL_GROUP)) {
        for axis in 0..3 {
            let offset = candidate.bounds.max[axis] + clearance;
            let below = parts.iter().filter(|part| part.bounds.max[axis] < offset).count();
            let above = parts.iter().filter(|part| part.bounds.min[axis] > offset + clearance).count();
            let across = parts.len() - below - above;
            let cost = 4 * across + below.max(above);
            if above > 0 && below > 0 && across <= most_across && best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, Plane { normal: DVec3::AXES[axis], offset }));
            }
        }
    }
    best.map(|(_, plane)| plane)
}
