//! A face's plane on screen, and which of two planes is in front.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use glam::{DVec2, DVec3, dvec3};

use crate::render::barycentric::Barycentric;
use crate::render::frame::Frame;
use crate::render::masks::{CELL, Stamp, by_cells};
use crate::render::rect::Rect;
use crate::render::view::Lens;
use crate::world::bodies::Surface;

/// From a cell's middle to its farthest sample, across or down.
const HALF_CELL: f64 = 0.5 * CELL as f64;

/// A surface, as far as ordering it goes.
#[derive(Clone, Copy)]
pub struct Facet {
    /// Its plane: see [`Barycentric::nearness`].
    pub nearness: DVec3,
    /// The nearness of its farthest corner, or less.
    pub farthest: f32,
    /// By what share its nearness may differ from another's that lies in the same plane.
    pub slack: f32,
    pub surface: Surface,
    /// See [`Draw`](crate::render::visibility::Draw).
    pub hides: bool,
    pub is_small: bool,
}

/// The middle of a stamp's cell, from the optical centre.
#[inline(always)]
pub fn middle(lens: &Lens, tile: Rect, stamp: Stamp) -> DVec2 {
    let corner = DVec2::new((tile.left + i32::from(stamp.x)).into(), (tile.top + i32::from(stamp.y)).into());
    corner + HALF_CELL - lens.centre
}

/// A linear function at a cell's middle, and the most that it differs from that within the cell.
#[inline(always)]
fn over_cell(function: DVec3, middle: DVec2) -> (f64, f64) {
    (function.x * middle.x + function.y * middle.y + function.z, (function.x.abs() + function.y.abs()) * HALF_CELL)
}

/// The share of its distance by which a line or a dot is brought forward, so that it shows on the face that it marks.
pub fn wire_lift(lens: &Lens) -> f64 {
    (2.0 / lens.focal.x).min(0.01)
}

impl Facet {
    /// From three corners in eye space, where a line or a dot repeats its last. `slack` is in metres.
    #[inline(always)]
    pub fn new(lens: &Lens, surface: Surface, corners: [DVec3; 3], is_wire: bool, slack: f64) -> Self {
        let nearness = if is_wire { wire_plane(lens, corners) } else { Barycentric::new(corners).nearness };
        // Up to a small factor, this is one over the eye's height above the plane.
        let steepness = (nearness * lens.focal.extend(1.0)).abs().max_element();
        Self { nearness, farthest: 0.0, slack: (slack * steepness) as f32, surface, hides: true, is_small: is_wire }
    }

    /// Whether, all over a cell, it is in front of everything that is no nearer than `nearness`.
    #[inline(always)]
    pub fn is_nearer_than(&self, nearness: f64, middle: DVec2) -> bool {
        let (own, reach) = over_cell(self.nearness, middle);
        (own - reach).max(self.farthest.into()) > nearness * f64::from(1.0 + self.slack)
    }

    /// The samples of a cell at which it shows over the other.
    #[inline(always)]
    pub fn shows_over<S: Simd>(&self, simd: S, other: &Self, frame: &Frame, middle: DVec2) -> u64 {
        let difference = self.nearness - other.nearness;
        let (lead, reach) = over_cell(difference, middle);
        let (own, own_reach) = over_cell(self.nearness, middle);
        let slack = f64::from(self.slack.min(other.slack));
        let tie = (slack + ROUNDING) * (own.abs() + own_reach);
        if lead.abs() > reach + tie {
            return if lead > 0.0 { u64::MAX } else { 0 };
        }
        // The planes cross in this cell, or are one. In that case the upper layer's head start decides.
        let head_start = if reach > CROSSING * tie {
            0.0
        } else if frame.bodies.layer(self.surface) > frame.bodies.layer(other.surface) {
            slack + ROUNDING
        } else {
            -slack - ROUNDING
        };
        positive_samples(simd, difference + self.nearness * head_start, frame, middle)
    }
}

/// Planes that part by this many times their slack within one cell are not the same plane.
const CROSSING: f64 = 1000.0;
/// The least head start, as a share of the nearness.
const ROUNDING: f64 = 1e-12;

/// The samples of a cell at which a linear function is above zero: in each row, those to one side of a point.
#[inline(always)]
fn positive_samples<S: Simd>(simd: S, function: DVec3, frame: &Frame, middle: DVec2) -> u64 {
    let (value, reach) = over_cell(function, middle);
    if value.abs() >= reach {
        return if value > 0.0 { u64::MAX } else { 0 };
    }
    let per_column = function.x.abs().max(1e-9 * reach).copysign(function.x).recip();
    let rows = f32x8::from_fn(simd, |row| row as f32 + 0.5 - HALF_CELL as f32);
    let shifts = f32x8::from_fn(simd, |row| frame.view.lens.grid.shifts[row] as f32);
    let zero = rows * (-function.y * per_column) as f32 - (value * per_column) as f32;
    let on_its_left = (zero - shifts + (HALF_CELL as f32 + 0.5)).max(0.0).min(CELL as f32).to_int::<i32x8<S>>();
    let [left, ..] = by_cells((u32x8::splat(simd, 1) << on_its_left.bitcast::<u32x8<S>>()) - 1);
    if per_column < 0.0 { left } else { !left }
}

/// The plane that holds a line or a dot, and faces the eye as well as it can.
fn wire_plane(lens: &Lens, [from, _, to]: [DVec3; 3]) -> DVec3 {
    let run = ((to.truncate() * from.z - from.truncate() * to.z) / lens.pixel()).abs();
    let is_end_on = run.max_element() <= (from.z * to.z).abs();
    let across = if run.x >= run.y { DVec3::Y } else { DVec3::X };
    let normal = if is_end_on { dvec3(0.0, 0.0, 1.0) } else { (to - from).cross(across) };
    normal * ((1.0 + wire_lift(lens)) / normal.dot(from))
}
