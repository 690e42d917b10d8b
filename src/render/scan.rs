//! Scan conversion: where each row of pixels enters and leaves a convex polygon, eight rows at a time.
//!
//! Edges are evaluated in f64 from their own equation, and never snapped or stepped. Two fragments that meet in a
//! T-junction then agree on their common line to a billionth of a pixel, which leaves no crack and no double pixel.

use fearless_simd::{f64x8, i32x8, prelude::*, u64x8};
use glam::DVec2;

use super::rect::{Rect, first_pixel};
use crate::geometry::polygon;

/// Rows that are scanned together.
pub const ROWS: usize = 8;

/// `x = offset + slope * y` on the centre line of row `y`.
#[derive(Clone, Copy)]
struct Edge {
    offset: f64,
    slope: f64,
}

/// The edges of a polygon that matter within a rectangle.
#[derive(Default)]
pub struct Scanner {
    /// Left, then right.
    sides: [Vec<Edge>; 2],
    rect: Rect,
}

impl Scanner {
    /// `rect` is the part of the polygon's own rectangle that is wanted.
    #[inline(always)]
    pub fn set(&mut self, points: &[DVec2], rect: Rect) {
        self.rect = rect;
        self.sides.iter_mut().for_each(Vec::clear);
        let clockwise = polygon::edges(points).map(|(a, b)| (a - points[0]).perp_dot(b - points[0])).sum::<f64>() > 0.0;
        for (from, to) in polygon::edges(points) {
            let (top, bottom) = (from.y.min(to.y), from.y.max(to.y));
            if first_pixel(top).max(rect.top) >= first_pixel(bottom).min(rect.bottom) {
                continue;
            }
            // An end on the near plane is far off screen, so the other gives the line more precisely.
            let anchor = if from.abs().element_sum() < to.abs().element_sum() { from } else { to };
            let slope = (to.x - from.x) / (to.y - from.y);
            self.sides[usize::from((to.y > from.y) == clockwise)]
                .push(Edge { offset: anchor.x + (0.5 - anchor.y) * slope, slope });
        }
    }

    /// For each of eight rows from `top`, the first pixel inside and the first past it. They may be out of order.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, top: i32) -> (i32x8<S>, i32x8<S>) {
        let y = f64x8::from_fn(simd, |row| row as f64) + f64::from(top);
        let (first, last) =
            (f64x8::splat(simd, f64::from(self.rect.left)), f64x8::splat(simd, f64::from(self.rect.right)));
        let (mut left, mut right) = (first, last);
        for edge in &self.sides[0] {
            left = left.max(y * edge.slope + edge.offset);
        }
        for edge in &self.sides[1] {
            right = right.min(y * edge.slope + edge.offset);
        }
        let rows = i32x8::from_fn(simd, |row| row as i32) + top;
        let wanted = rows.simd_ge(self.rect.top) & rows.simd_lt(self.rect.bottom);
        (first_pixels(left.min(last)), wanted.select(first_pixels(right.max(first)), i32x8::splat(simd, 0)))
    }

    /// The rectangle around the pixels that are really covered.
    pub fn covered<S: Simd>(&self, simd: S) -> Rect {
        let mut covered = Rect::EMPTY;
        for top in (self.rect.top..self.rect.bottom).step_by(ROWS) {
            let (left, right) = self.spans(simd, top);
            for row in (0..ROWS).filter(|&row| left[row] < right[row]) {
                let y = top + row as i32;
                covered = covered.union(Rect { left: left[row], top: y, right: right[row], bottom: y + 1 });
            }
        }
        covered
    }
}

/// [`first_pixel`] of eight coordinates. Adding 2^52 rounds each, and leaves the integer in its low bits.
#[inline(always)]
fn first_pixels<S: Simd>(coordinates: f64x8<S>) -> i32x8<S> {
    let (low, high) = (coordinates + (1_u64 << 52) as f64).bitcast::<u64x8<S>>().split();
    low.bitcast::<i32x8<S>>().unzip_low(high.bitcast::<i32x8<S>>())
}
