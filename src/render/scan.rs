//! Scan conversion: where each row of samples enters and leaves a convex polygon, eight rows at a time.
//!
//! Edges are evaluated in f64 from their own equation, and never snapped or stepped. Two fragments that meet in a
//! T-junction then agree on their common line to a billionth of a pixel, which leaves no crack and no double pixel.

use fearless_simd::{f64x4, f64x8, i32x8, prelude::*, u64x8};
use glam::DVec2;

use super::grid::{Grid, ROWS};
use super::rect::{ROUNDER, Rect};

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
            let left = (matters & is_left).select(offsets, -infinity);
            let right = (matters & !is_left).select(offsets, infinity);
            self.edges.push(Edges { slopes: slopes.to_array(), left: left.to_array(), right: right.to_array() });
        }
    }

    /// For each row of the band at `top`, the first column inside and the first past it. They may be out of order.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, grid: &Grid, top: i32) -> (i32x8<S>, i32x8<S>) {
        let y = f64x8::from_fn(simd, |row| row as f64) + f64::from(top);
        let mut left = f64x8::splat(simd, f64::NEG_INFINITY);
        let mut right = f64x8::splat(simd, f64::INFINITY);
        for edges in &self.edges {
            for edge in 0..4 {
                let along = y * edges.slopes[edge];
                left = left.max(along + edges.left[edge]);
                right = right.min(along + edges.right[edge]);
            }
        }
        let shifts = f64x8::load_array_ref(simd, &grid.shifts);
        let rows = i32x8::from_fn(simd, |row| row as i32) + top;
        let is_wanted = rows.simd_ge(self.rect.top) & rows.simd_lt(self.rect.bottom);
        (self.columns(left - shifts), is_wanted.select(self.columns(right - shifts), i32x8::splat(simd, 0)))
    }

    /// For each of eight bands from `top`, a span that holds all of its own.
    #[inline(always)]
    pub fn band_spans<S: Simd>(&self, simd: S, grid: &Grid, top: i32) -> (i32x8<S>, i32x8<S>) {
        let middle = 0.5 * (ROWS - 1) as f64;
        let y = f64x8::from_fn(simd, |band| (band * ROWS) as f64) + (f64::from(top) + middle);
        let mut left = f64x8::splat(simd, f64::NEG_INFINITY);
        let mut right = f64x8::splat(simd, f64::INFINITY);
        for edges in &self.edges {
            for edge in 0..4 {
                let along = y * edges.slopes[edge];
                let drift = edges.slopes[edge].abs() * (middle + 0.01) + grid.reach;
                left = left.max(along + (edges.left[edge] - drift));
                right = right.min(along + (edges.right[edge] + drift));
            }
        }
        (self.columns(left), self.columns(right))
    }

    /// The first columns of the rectangle past eight coordinates.
    #[inline(always)]
    fn columns<S: Simd>(&self, x: f64x8<S>) -> i32x8<S> {
        first_past(x.max(f64::from(self.rect.left)).min(f64::from(self.rect.right)))
    }

    /// The rectangle around the samples that are really covered.
    #[inline(always)]
    pub fn covered<S: Simd>(&self, simd: S, grid: &Grid) -> Rect {
        let mut covered = Rect::EMPTY;
        for top in (self.rect.top & -(ROWS as i32)..self.rect.bottom).step_by(ROWS) {
            let (left, right) = self.spans(simd, grid, top);
            if let (rows @ 1.., left, right) = extent(left, right) {
                let (first, last) = (rows.trailing_zeros() as i32, rows.ilog2() as i32);
                covered = covered.union(Rect { left, right, top: top + first, bottom: top + last + 1 });
            }
        }
        covered
    }
}

/// A bit for each of eight spans that holds a sample, and the leftmost start and rightmost end of those.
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

/// The first rows past four coordinates, plus a constant.
#[inline(always)]
fn rounded<S: Simd>(coordinates: f64x4<S>) -> f64x4<S> {
    coordinates + ROUNDER
}

/// The first columns or rows past eight coordinates.
#[inline(always)]
pub fn first_past<S: Simd>(coordinates: f64x8<S>) -> i32x8<S> {
    let (low, high) = (coordinates + ROUNDER).bitcast::<u64x8<S>>().split();
    low.bitcast::<i32x8<S>>().unzip_low(high.bitcast::<i32x8<S>>())
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use glam::dvec2;

    use super::*;
    use crate::render::view::SAMPLE_OFFSET;

    /// How often each sample is painted, as text.
    fn paint_counts(side: usize, grid: &'static Grid, polygons: &[&[(f64, f64)]]) -> Vec<String> {
        let (mut counts, mut scanner) = (vec![vec![b'0'; side]; side], Scanner::default());
        for polygon in polygons {
            let points: Vec<DVec2> = polygon.iter().map(|&(x, y)| dvec2(x, y) - SAMPLE_OFFSET).collect();
            let corner = |pick: fn(DVec2, DVec2) -> DVec2| points.iter().copied().reduce(pick).unwrap();
            let rect = Rect { left: 0, right: side as i32, ..Rect::between(corner(DVec2::min), corner(DVec2::max)) };
            dispatch!(Level::new(), simd => scanner.set(simd, &points, rect));
            for (y, row) in counts.iter_mut().enumerate() {
                let (left, right) = dispatch!(Level::new(), simd => {
                    let (left, right) = scanner.spans(simd, grid, (y - y % ROWS) as i32);
                    (left[y % ROWS], right[y % ROWS])
                });
                (left..right).for_each(|x| row[x as usize] += 1);
            }
        }
        counts.into_iter().map(|row| String::from_utf8(row).unwrap()).collect()
    }

    #[test]
    fn a_centre_on_a_top_or_left_edge_is_inside_in_either_winding() {
        let expected = ["11110", "11100", "11000", "10000", "00000"];
        assert_eq!(paint_counts(5, Grid::new(1), &[&[(0.5, 0.5), (4.5, 0.5), (0.5, 4.5)]]), expected);
        assert_eq!(paint_counts(5, Grid::new(1), &[&[(0.5, 0.5), (0.5, 4.5), (4.5, 0.5)]]), expected);
    }

    #[test]
    fn an_upright_edge_through_a_pixel_covers_the_samples_on_its_side() {
        let left_of_middle: &[_] = &[(0.0, 0.0), (1.5, 0.0), (1.5, 4.0), (0.0, 4.0)];
        assert_eq!(paint_counts(4, Grid::new(4), &[left_of_middle]), ["1100", "1000", "1100", "1000"]);
    }

    #[test]
    fn a_t_junction_through_pixel_centres_paints_each_sample_once() {
        let cut = (40.0 / 3.0, 40.0 / 3.0);
        let halves: [&[_]; 3] = [
            &[(0.0, 0.0), (40.0, 0.0), (40.0, 40.0)],
            &[(0.0, 0.0), cut, (0.0, 40.0)],
            &[cut, (40.0, 40.0), (0.0, 40.0)],
        ];
        for samples in [1, 2, 4, 8] {
            assert_eq!(paint_counts(40, Grid::new(samples), &halves), vec!["1".repeat(40); 40]);
        }
    }
}
