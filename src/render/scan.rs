//! Scan conversion: where each row of pixels enters and leaves a convex polygon, eight rows at a time.
//!
//! Edges are evaluated in f64 from their own equation, and never snapped or stepped. Two fragments that meet in a
//! T-junction then agree on their common line to a billionth of a pixel, which leaves no crack and no double pixel.

use fearless_simd::{f64x4, f64x8, i32x8, prelude::*, u64x8};
use glam::DVec2;

use super::rect::{ROUNDER, Rect};

/// Rows that are scanned together.
pub const ROWS: usize = 8;

/// Four edges. On the centre line of row `y`, each is at `offset + slope * y`.
///
/// An edge has an offset for the side that it bounds, and an infinite one for the other. So a triangle or a
/// quadrilateral is scanned without a single branch that depends on its shape.
#[derive(Clone, Copy)]
struct Edges {
    slopes: [f64; 4],
    left: [f64; 4],
    right: [f64; 4],
}

/// The edges of a polygon that matter within a rectangle.
#[derive(Default)]
pub struct Scanner {
    edges: Vec<Edges>,
    rect: Rect,
}

impl Scanner {
    /// `rect` is the part of the polygon's own rectangle that is wanted.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, points: &[DVec2], rect: Rect) {
        self.rect = rect;
        self.edges.clear();
        let mut area = f64x4::splat(simd, 0.0);
        for first in (0..points.len()).step_by(4) {
            let ([x0, y0], [x1, y1]) = (corners(simd, points, first), corners(simd, points, first + 1));
            area += (x0 - points[0].x) * (y1 - points[0].y) - (y0 - points[0].y) * (x1 - points[0].x);
        }
        let clockwise = f64x4::splat(simd, area.reduce_sum()).simd_gt(0.0);
        let (infinity, zero) = (f64x4::splat(simd, f64::INFINITY), f64x4::splat(simd, 0.0));
        for first in (0..points.len()).step_by(4) {
            let ([x0, y0], [x1, y1]) = (corners(simd, points, first), corners(simd, points, first + 1));
            let top = rounded(y0.min(y1).max(f64::from(rect.top)));
            let matters = top.simd_lt(rounded(y0.max(y1).min(f64::from(rect.bottom))));
            let slopes = matters.select((x1 - x0) / (y1 - y0), zero);
            // An end on the near plane is far off screen, so the other gives the line more precisely.
            let is_nearer = (x0.abs() + y0.abs()).simd_lt(x1.abs() + y1.abs());
            let offsets = is_nearer.select(x0, x1) - (is_nearer.select(y0, y1) - 0.5) * slopes;
            let is_left = y1.simd_gt(y0) ^ clockwise;
            let (left, right) =
                ((matters & is_left).select(offsets, -infinity), (matters & !is_left).select(offsets, infinity));
            self.edges.push(Edges { slopes: slopes.to_array(), left: left.to_array(), right: right.to_array() });
        }
    }

    /// For each of eight rows from `top`, the first pixel inside and the first past it. They may be out of order.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, top: i32) -> (i32x8<S>, i32x8<S>) {
        let y = f64x8::from_fn(simd, |row| row as f64) + f64::from(top);
        let (first, last) =
            (f64x8::splat(simd, f64::from(self.rect.left)), f64x8::splat(simd, f64::from(self.rect.right)));
        let (mut left, mut right) = (first, last);
        for edges in &self.edges {
            for edge in 0..4 {
                let along = y * edges.slopes[edge];
                (left, right) = (left.max(along + edges.left[edge]), right.min(along + edges.right[edge]));
            }
        }
        let rows = i32x8::from_fn(simd, |row| row as i32) + top;
        let wanted = rows.simd_ge(self.rect.top) & rows.simd_lt(self.rect.bottom);
        (first_pixels(left.min(last)), wanted.select(first_pixels(right.max(first)), i32x8::splat(simd, 0)))
    }

    /// The rectangle around the pixels that are really covered.
    #[inline(always)]
    pub fn covered<S: Simd>(&self, simd: S) -> Rect {
        let mut covered = Rect::EMPTY;
        for top in (self.rect.top..self.rect.bottom).step_by(ROWS) {
            let (left, right) = self.spans(simd, top);
            if let (rows @ 1.., left, right) = extent(left, right) {
                covered = covered.union(Rect {
                    left,
                    right,
                    top: top + rows.trailing_zeros() as i32,
                    bottom: top + rows.ilog2() as i32 + 1,
                });
            }
        }
        covered
    }
}

/// A bit for each of eight spans that holds a pixel, and the leftmost start and rightmost end of those.
#[inline(always)]
pub fn extent<S: Simd>(left: i32x8<S>, right: i32x8<S>) -> (u64, i32, i32) {
    let (simd, filled) = (left.simd, left.simd_lt(right));
    let leftmost = filled.select(left, i32x8::splat(simd, i32::MAX)).reduce_min();
    (filled.to_bitmask(), leftmost, filled.select(right, i32x8::splat(simd, 0)).reduce_max())
}

/// The x and y of four corners from `first`. Past the last, the first corner stands in, which closes the ring.
#[inline(always)]
fn corners<S: Simd>(simd: S, points: &[DVec2], first: usize) -> [f64x4<S>; 2] {
    let corner = |at: usize| points[if first + at < points.len() { first + at } else { 0 }];
    let (a, b, c, d) = (corner(0), corner(1), corner(2), corner(3));
    [[a.x, b.x, c.x, d.x].simd_into(simd), [a.y, b.y, c.y, d.y].simd_into(simd)]
}

/// The first pixels past four coordinates, plus a constant.
#[inline(always)]
fn rounded<S: Simd>(coordinates: f64x4<S>) -> f64x4<S> {
    coordinates + ROUNDER
}

/// The first pixels past eight coordinates.
#[inline(always)]
fn first_pixels<S: Simd>(coordinates: f64x8<S>) -> i32x8<S> {
    let (low, high) = (coordinates + ROUNDER).bitcast::<u64x8<S>>().split();
    low.bitcast::<i32x8<S>>().unzip_low(high.bitcast::<i32x8<S>>())
}
