//! Scan converts small triangles, eight at a time: one in each lane of a vector.
//!
//! The edges and the fill rule are those of [`scan`](crate::render::scan), which does one polygon's rows at a time.

use fearless_simd::{f32x8, f64x4, f64x8, i32x8, mask32x8, mask64x8, prelude::*, u32x8};
use glam::{DAffine3, DVec3};

use crate::render::grid::ROWS;
use crate::render::masks::{CELL, Stamp, span_bits};
use crate::render::rect::Rect;
use crate::render::scan::first_past;
use crate::render::view::{Lens, Projector};
use crate::world::clusters::Triangle;

/// Triangles in a group.
pub const LANES: usize = 8;
/// A small triangle lies within two columns of cells, and is no taller than this many bands.
const BANDS: usize = 4;
/// The most cells that it can touch.
pub const STAMPS: usize = 2 * (BANDS + 1);

/// A cluster's vertices on screen: `x`, `y`, and a nearness that is negative if it is clipped.
pub struct Corners([[f64; 4]; 256]);

impl Default for Corners {
    fn default() -> Self {
        Self([[0.0; 4]; _])
    }
}

impl Corners {
    #[inline(always)]
    pub fn project<S: Simd>(&mut self, simd: S, projector: &Projector, positions: &[DVec3], vertices: &[u32]) {
        let DAffine3 { matrix3, translation } = projector.to_eye;
        // The lanes are X, Y, 1 and W, so that dividing by the last gives the place and the nearness.
        let lanes = |column: DVec3, third: f64| f64x4::load_array(simd, [column.x, column.y, third, column.z]);
        let (x_axis, y_axis, z_axis) =
            (lanes(matrix3.x_axis, 0.0), lanes(matrix3.y_axis, 0.0), lanes(matrix3.z_axis, 0.0));
        let (origin, centre) = (lanes(translation, 1.0), lanes(projector.lens.centre.extend(0.0), 0.0));
        for (corner, &vertex) in self.0.iter_mut().zip(vertices) {
            let position = positions[vertex as usize];
            let seen = x_axis * position.x + y_axis * position.y + z_axis * position.z + origin;
            let is_unclipped = projector.lens.is_unclipped(DVec3::new(seen[0], seen[1], seen[3]));
            *corner = if is_unclipped { (seen / seen[3] + centre).to_array() } else { [-1.0; 4] };
        }
    }

    /// One corner of each triangle.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, triangles: &[Triangle; LANES], corner: usize) -> Points<S> {
        let (x, y, nearness) = self.four(simd, &triangles[..4], corner);
        let (more_x, more_y, more_nearness) = self.four(simd, &triangles[4..], corner);
        Points { x: x.combine(more_x), y: y.combine(more_y), nearness: nearness.combine(more_nearness) }
    }

    #[inline(always)]
    fn four<S: Simd>(&self, simd: S, triangles: &[Triangle], corner: usize) -> (f64x4<S>, f64x4<S>, f64x4<S>) {
        let of = |lane: usize| &self.0[triangles[lane].corner(corner)];
        let (a, b, c, d) = (of(0), of(1), of(2), of(3));
        let part = |part: usize| [a[part], b[part], c[part], d[part]];
        (part(0).simd_into(simd), part(1).simd_into(simd), part(2).simd_into(simd))
    }
}

#[derive(Clone, Copy)]
struct Points<S: Simd> {
    x: f64x8<S>,
    y: f64x8<S>,
    nearness: f64x8<S>,
}

/// Eight triangles on screen. Each `u64` has a bit for each.
pub struct Group<S: Simd> {
    /// Only a quad's last two differ.
    corners: [Points<S>; 4],
    has_quads: bool,
    /// Twice the area, which is negative if the corners run counter-clockwise.
    pub area: f64x8<S>,
    /// Around their samples, within the window.
    left: i32x8<S>,
    top: i32x8<S>,
    right: i32x8<S>,
    bottom: i32x8<S>,
    /// Those that need clipping. Nothing else here holds for them.
    pub clipped: u64,
    pub in_window: u64,
    pub small: u64,
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    pub fn new(simd: S, corners: &Corners, triangles: &[Triangle; LANES], lens: &Lens, window: Rect) -> Self {
        let (a, b, c) = (
            corners.gather(simd, triangles, 0),
            corners.gather(simd, triangles, 1),
            corners.gather(simd, triangles, 2),
        );
        let has_quads = triangles.iter().fold(false, |any, triangle| any | triangle.is_quad());
        let d = if has_quads { corners.gather(simd, triangles, 3) } else { c };
        let left = on_screen(a.x.min(b.x).min(c.x.min(d.x)) - lens.grid.reach);
        let right = on_screen(a.x.max(b.x).max(c.x.max(d.x)) + lens.grid.reach);
        let top = on_screen(a.y.min(b.y).min(c.y.min(d.y)));
        let bottom = on_screen(a.y.max(b.y).max(c.y.max(d.y)));
        let is_narrow = (right - (left & -(CELL as i32))).simd_le(2 * CELL as i32);
        let is_low = (bottom - (top & -(lens.grid.samples as i32))).simd_le((BANDS * ROWS) as i32);

        let (left, right) = (left.max(window.left), right.min(window.right));
        let (top, bottom) = (top.max(window.top), bottom.min(window.bottom));
        Self {
            corners: [a, b, c, d],
            has_quads,
            area: (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x),
            left,
            top,
            right,
            bottom,
            clipped: a.nearness.min(b.nearness).min(c.nearness.min(d.nearness)).simd_lt(0.0).to_bitmask(),
            in_window: (left.simd_lt(right) & top.simd_lt(bottom)).to_bitmask(),
            small: (is_narrow & is_low).to_bitmask(),
        }
    }

    /// Finds the samples of the small triangles in `wanted`.
    #[inline(always)]
    pub fn scan(&self, simd: S, wanted: u64, lens: &Lens) -> Scanned<S> {
        let [a, b, c, d] = self.corners;
        // Starting at a pixel's first row gives all lanes the same shift in each step.
        let top = self.top & -(lens.grid.samples as i32);
        let column = self.left & -(CELL as i32);
        let heights = mask32x8::from_bitmask(simd, wanted).select(self.bottom - top, i32x8::splat(simd, 0));
        let rows = heights.reduce_max() as usize;

        let (upper, lower) = top.to_float::<f32x8<S>>().widen();
        let y = upper.combine(lower) + 0.5;
        let is_clockwise = self.area.simd_gt(0.0);
        let edges =
            [Edge::new(a, b, y, is_clockwise), Edge::new(b, c, y, is_clockwise), Edge::new(d, a, y, is_clockwise)];
        let fourth = if self.has_quads { Some(Edge::new(c, d, y, is_clockwise)) } else { None };

        let zero = u32x8::splat(simd, 0);
        let mut scanned = Scanned { halves: [[zero; 2]; _], bands: rows.div_ceil(ROWS), column, top, any: 0 };
        let mut any = zero;
        for row in 0..rows.min(BANDS * ROWS) {
            let (mut span, shift) = ((f64x8::splat(simd, -1.0), f64x8::splat(simd, 1e9)), lens.grid.shifts[row % ROWS]);
            for edge in &edges {
                span = edge.narrow(span, row, shift);
            }
            let (from, to) = if let Some(edge) = &fourth { edge.narrow(span, row, shift) } else { span };
            let from = first_past(from.min(1e9)).max(self.left);
            let to = first_past(to.max(-1.0)).min(self.right);
            let is_inside = (top + row as i32).simd_ge(self.top) & (top + row as i32).simd_lt(self.bottom);
            let samples = is_inside.select(span_bits(from - column, to - column), zero);
            let ([left, right], shift) = (&mut scanned.halves[row / 4], (row % 4 * CELL) as u32);
            *left |= (samples & 0xff) << shift;
            *right |= (samples >> 8) << shift;
            any |= samples;
        }
        scanned.any = wanted & !any.simd_eq(0).to_bitmask();
        scanned
    }

    /// Their planes, as [`Barycentric::nearness`](crate::render::barycentric::Barycentric::nearness) has them.
    #[inline(always)]
    pub fn planes(&self, simd: S, lens: &Lens) -> Planes {
        let [a, b, c, d] = self.corners;
        let (to_second, to_third) = (b.nearness - a.nearness, c.nearness - a.nearness);
        let per_area = f64x8::splat(simd, 1.0) / self.area;
        let across = (to_second * (c.y - a.y) - to_third * (b.y - a.y)) * per_area;
        let down = (to_third * (b.x - a.x) - to_second * (c.x - a.x)) * per_area;
        let at_centre = a.nearness - across * (a.x - lens.centre.x) - down * (a.y - lens.centre.y);
        let steepness = (across.abs() * lens.focal.x).max(down.abs() * lens.focal.y).max(at_centre.abs());
        let farthest = a.nearness.min(b.nearness).min(c.nearness.min(d.nearness));
        Planes {
            nearness: [across.to_array(), down.to_array(), at_centre.to_array()],
            steepness: steepness.to_array(),
            farthest: farthest.to_array(),
        }
    }
}

/// See [`Facet`](super::facet::Facet).
pub struct Planes {
    pub nearness: [[f64; LANES]; 3],
    pub steepness: [f64; LANES],
    pub farthest: [f64; LANES],
}

/// The first columns or rows past coordinates that may be far off screen.
#[inline(always)]
fn on_screen<S: Simd>(coordinates: f64x8<S>) -> i32x8<S> {
    first_past(coordinates.max(-1e9).min(1e9))
}

/// Where eight edges cross the first row: each on the side that it bounds, and at infinity on the other.
struct Edge<S: Simd> {
    slope: f64x8<S>,
    left: f64x8<S>,
    right: f64x8<S>,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn new(from: Points<S>, to: Points<S>, y: f64x8<S>, is_clockwise: mask64x8<S>) -> Self {
        let (simd, rise) = (y.simd, to.y - from.y);
        let infinity = f64x8::splat(simd, f64::INFINITY);
        // A level edge is the triangle's top or bottom, which its rectangle sees to.
        let is_steep = rise.abs().simd_gt(1e-9);
        let slope = is_steep.select((to.x - from.x) / rise, f64x8::splat(simd, 0.0));
        let x = from.x + (y - from.y) * slope;
        let is_left = rise.simd_gt(0.0) ^ is_clockwise;
        Self {
            slope,
            left: (is_steep & is_left).select(x, -infinity),
            right: (is_steep & !is_left).select(x, infinity),
        }
    }

    /// What is left of a row's span on its inner side.
    #[inline(always)]
    fn narrow(&self, (from, to): (f64x8<S>, f64x8<S>), row: usize, shift: f64) -> (f64x8<S>, f64x8<S>) {
        let along = self.slope * row as f64 - shift;
        (from.max(along + self.left), to.min(along + self.right))
    }
}

/// The samples of eight small triangles.
pub struct Scanned<S: Simd> {
    /// For each four rows from `top`, the two cells' worth of columns from `column`. One empty band follows.
    halves: [[u32x8<S>; 2]; 2 * (BANDS + 1)],
    bands: usize,
    column: i32x8<S>,
    top: i32x8<S>,
    /// A bit for each triangle that has any.
    pub any: u64,
}

impl<S: Simd> Scanned<S> {
    /// One triangle's samples, moved into the tile's own cells.
    #[inline(always)]
    pub fn stamps<'a>(&self, lane: usize, tile: Rect, room: &'a mut [Stamp; STAMPS + 1]) -> &'a [Stamp] {
        let (x, y) = ((self.column[lane] - tile.left) as u16, (self.top[lane] - tile.top) as u16);
        let (shift, first_band) = (y % ROWS as u16 * CELL as u16, y - y % ROWS as u16);
        let (mut count, mut carried) = (0, [0_u64; 2]);
        for band in 0..=self.bands.min(BANDS) {
            for (side, carried) in carried.iter_mut().enumerate() {
                let own = u64::from(self.halves[2 * band][side][lane])
                    | u64::from(self.halves[2 * band + 1][side][lane]) << 32;
                let bits = own << shift | *carried;
                *carried = own >> 1 >> (63 - shift);
                // Writing first and counting after leaves no branch to guess.
                room[count] = Stamp { bits, x: x + (side * CELL) as u16, y: first_band + (band * ROWS) as u16 };
                count += usize::from(bits != 0);
            }
        }
        &room[..count]
    }
}
