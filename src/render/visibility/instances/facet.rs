//! A face's plane on screen, and which of two planes is in front.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use glam::{DVec2, DVec3, Vec2, dvec3};

use crate::render::barycentric::Barycentric;
use crate::render::frame::Frame;
use crate::render::masks::{CELL, Stamp, by_cells};
use crate::render::rect::Rect;
use crate::render::view::Lens;
use crate::world::bodies::Surface;
use crate::world::shape::Basis;

/// From a cell's middle to its farthest sample, across or down.
pub const HALF_CELL: f64 = 0.5 * CELL as f64;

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
    pub basis: Basis,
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
pub fn over_cell(function: DVec3, middle: DVec2) -> (f64, f64) {
    (function.x * middle.x + function.y * middle.y + function.z, (function.x.abs() + function.y.abs()) * HALF_CELL)
}

/// The share of its distance by which a line or a dot is brought forward, so that it shows on the face that it marks.
pub fn wire_lift(lens: &Lens) -> f64 {
    (2.0 / lens.focal.x).min(0.01)
}

impl Facet {
    /// From the corners of its basis in eye space. `slack` is in metres.
    #[inline(always)]
    pub fn new(lens: &Lens, surface: Surface, basis: Basis, corners: [DVec3; 3], slack: f64) -> Self {
        let is_wire = basis.is_wire();
        let nearness = if is_wire { wire_plane(lens, corners) } else { Barycentric::new(corners).nearness };
        // Up to a small factor, this is one over the eye's height above the plane.
        let steepness = (nearness * lens.focal.extend(1.0)).abs().max_element();
        Self {
            nearness,
            farthest: 0.0,
            slack: (slack * steepness) as f32,
            surface,
            basis,
            hides: true,
            is_small: is_wire,
        }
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
        let (own, own_reach) = over_cell(self.nearness, middle);
        let mut lead = (own - over_cell(other.nearness, middle).0) as f32;
        let mut slopes = self.slopes() - other.slopes();
        let reach = (slopes.x.abs() + slopes.y.abs()) * HALF_CELL as f32;
        let slack = self.slack.min(other.slack);
        let tie = tie(slack, own, own_reach);
        if lead.abs() > reach + tie {
            return if lead > 0.0 { u64::MAX } else { 0 };
        }
        if reach <= CROSSING * tie {
            // The planes may well be one. The upper layer's head start then decides.
            let is_upper = frame.bodies.layer(self.surface) > frame.bodies.layer(other.surface);
            let head_start = (f64::from(slack) + ROUNDING) * if is_upper { 0.5 } else { -0.5 };
            let difference = self.nearness * (1.0 + head_start) - other.nearness * (1.0 - head_start);
            (lead, slopes) = (over_cell(difference, middle).0 as f32, difference.truncate().as_vec2());
        }

        // A lane for each row.
        let crossing =
            Crossing::new(f32x8::splat(simd, lead), f32x8::splat(simd, slopes.x), f32x8::splat(simd, slopes.y));
        let shifts = f32x8::from_fn(simd, |row| frame.view.lens.grid.shifts[row] as f32);
        let on_its_left = crossing.columns_left(f32x8::from_fn(simd, |row| row as f32), shifts).to_int::<i32x8<S>>();
        // One less than 2 to the n has its lowest n bits set, which are a row's leftmost samples.
        let rows = (u32x8::splat(simd, 1) << on_its_left.bitcast::<u32x8<S>>()) - 1;
        let [left, ..] = by_cells(rows);
        if slopes.x.is_sign_negative() { left } else { !left }
    }

    /// What a step across and a step down add to its nearness.
    #[inline(always)]
    pub fn slopes(&self) -> Vec2 {
        self.nearness.truncate().as_vec2()
    }
}

/// Planes that part by this many times their tie within one cell are not the same plane.
pub const CROSSING: f32 = 1000.0;
/// The least head start, as a share of the nearness.
const ROUNDING: f64 = 1e-12;

/// The difference in nearness, within a cell, that counts as none. The last term is for the slopes, which are in f32.
#[inline(always)]
pub fn tie(slack: f32, nearness: f64, reach: f64) -> f32 {
    (slack + ROUNDING as f32) * (nearness.abs() + reach) as f32 + 1e-6 * reach as f32
}

/// The line along which two planes meet, within one cell.
///
/// ```text
///     a a a a a / b b b
///     a a a a / b b b b      In each row, one is in front on its left and the other on its right.
///     a a a / b b b b b
/// ```
pub struct Crossing<V> {
    lead: V,
    down: V,
    columns_a_lead: V,
}

impl<V> Crossing<V> {
    /// From how far one is in front at the cell's middle, and what a step across and a step down add to that.
    #[inline(always)]
    pub fn new<S: Simd>(lead: V, across: V, down: V) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let never_zero = across.abs().max((lead.abs() + down.abs()) * 1e-9 + 1e-35).copysign(across);
        Self { lead, down, columns_a_lead: V::splat(lead.token(), -1.0) / never_zero }
    }

    /// How many of a row's samples are left of it, and a fraction. `shift` is the row's.
    #[inline(always)]
    pub fn columns_left<S: Simd>(&self, row: V, shift: V) -> V
    where
        V: SimdFloat<S, Element = f32>,
    {
        let from_middle = (self.lead + self.down * (row + (0.5 - HALF_CELL as f32))) * self.columns_a_lead;
        (from_middle + (-shift + (HALF_CELL as f32 + 0.5))).max(0.0).min(CELL as f32)
    }
}

/// The plane that holds a line or a dot, and faces the eye as well as it can.
fn wire_plane(lens: &Lens, [from, _, to]: [DVec3; 3]) -> DVec3 {
    let run = ((to.truncate() * from.z - from.truncate() * to.z) / lens.pixel()).abs();
    let is_end_on = run.max_element() <= (from.z * to.z).abs();
    let across = if run.x >= run.y { DVec3::Y } else { DVec3::X };
    let normal = if is_end_on { dvec3(0.0, 0.0, 1.0) } else { (to - from).cross(across) };
    normal * ((1.0 + wire_lift(lens)) / normal.dot(from))
}
