//! Turns one tile's polygons into strokes, leaving out the pixels that a nearer one will paint over.
//!
//! Polygons come in near to far. One bit a pixel records whether an opaque polygon has covered it: coverage, never
//! depth. With trimming off the bits stay as they are, and every polygon keeps all its pixels.

use std::ops::Range;

use fearless_simd::{i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::{DVec2, DVec3};

use super::frame::Surface;
use super::order::{List, Sink};
use super::rect::Rect;
use super::scan::{ROWS, Scanner, extent};
use crate::limits;

/// Pixels across a block.
pub const COLUMNS: usize = 32;
/// The widest tile, in pixels: one bit for each of a row's blocks.
pub const MAX_TILE_WIDTH: usize = COLUMNS * u32::BITS as usize;

/// Some of the pixels in a 32 x 8 cell. Bit 0 is the leftmost.
#[derive(Clone, Copy)]
pub struct Block {
    pub rows: [u32; ROWS],
    /// The cell's top left pixel, within the tile.
    pub x: u16,
    pub y: u16,
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// What is to be painted in one tile.
#[derive(Default)]
pub struct Strokes {
    pub tile: Rect,
    /// Near to far. `None` is the background.
    list: Vec<(Option<Surface>, Range<usize>)>,
    blocks: Vec<Block>,
    trim: bool,
    /// The pixels not yet covered, block by block and then row by row.
    open: Vec<[u32; ROWS]>,
    /// For each row of blocks, which of them have an open pixel.
    open_blocks: Vec<u32>,
    open_rows: usize,
    across: usize,
    scanner: Scanner,
}

impl Strokes {
    pub fn start(&mut self, tile: Rect, trim: bool) {
        (self.tile, self.trim) = (tile, trim);
        (self.across, self.open_rows) = (tile.width().div_ceil(COLUMNS), tile.height().div_ceil(ROWS));
        self.list.clear();
        self.blocks.clear();
        self.open_blocks.clear();
        self.open_blocks.resize(self.open_rows, bits(0, self.across as i32));
        self.open.clear();
        self.open.resize(self.across * self.open_rows, [u32::MAX; ROWS]);
        let last_column = bits(0, (tile.width() - (self.across - 1) * COLUMNS) as i32);
        self.open.iter_mut().skip(self.across - 1).step_by(self.across).for_each(|block| *block = [last_column; ROWS]);
        let last_rows = tile.height() - (self.open_rows - 1) * ROWS;
        self.open[(self.open_rows - 1) * self.across..].iter_mut().for_each(|block| block[last_rows..].fill(0));
    }

    /// Takes the polygons of a list that show in the tile.
    #[simd]
    pub fn replay<S: Simd>(&mut self, simd: S, list: &List) {
        for entry in &list.entries {
            let rect = entry.rect.intersection(self.tile);
            if self.is_open(simd, rect) {
                self.add(simd, entry.surface, list.outline(entry), rect);
                if self.is_full() {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, surface: Surface, points: &[DVec2], rect: Rect) {
        self.scanner.set(simd, points, rect);
        let (first, covers) = (self.blocks.len(), self.trim && surface.opaque);
        let (rows, under) = self.blocks_under(rect);
        for row in rows {
            if self.open_blocks[row] & under == 0 {
                continue;
            }
            let (left, right) = self.scanner.spans(simd, self.tile.top + (row * ROWS) as i32);
            let mut crossed = under;
            if under.count_ones() > 2 {
                let (1.., leftmost, rightmost) = extent(left, right) else { continue };
                crossed = self.blocks_between(leftmost, rightmost);
            }
            let mut closed = 0;
            for column in ones(self.open_blocks[row] & crossed) {
                let x = self.tile.left + (column * COLUMNS) as i32;
                let open = &mut self.open[row * self.across + column];
                let before = u32x8::load_array_ref(simd, open);
                let gained = before & span_bits(left - x, right - x);
                if gained.simd_eq(0).all_true() {
                    continue;
                }
                self.blocks.push(block(gained.to_array(), column, row));
                if covers {
                    (before ^ gained).store_array(open);
                    closed |= u32::from(before.simd_eq(gained).all_true()) << column;
                }
            }
            self.open_blocks[row] ^= closed;
            self.open_rows -= usize::from(self.open_blocks[row] == 0);
        }
        self.close(Some(surface), first);
    }

    /// Whether it stopped taking polygons, to keep them from filling the memory.
    #[inline(always)]
    pub fn is_past_limit(&self) -> bool {
        self.blocks.len() > limits::STROKES
    }

    /// Gives the background whatever is still open.
    pub fn finish(&mut self) {
        let first = self.blocks.len();
        for (row, &open) in self.open_blocks.iter().enumerate() {
            self.blocks.extend(ones(open).map(|column| block(self.open[row * self.across + column], column, row)));
        }
        self.close(None, first);
    }

    /// The strokes in painting order.
    #[inline(always)]
    pub fn far_to_near(&self) -> impl Iterator<Item = (Option<Surface>, &[Block])> {
        self.list.iter().rev().map(|(surface, blocks)| (*surface, &self.blocks[blocks.clone()]))
    }

    /// Calls `visit` for each pixel that a polygon paints, far to near, with its place in the tile.
    #[inline]
    pub fn for_each_pixel(&self, mut visit: impl FnMut(Surface, usize, usize)) {
        for (surface, blocks) in self.far_to_near().filter_map(|(surface, blocks)| Some((surface?, blocks))) {
            for (block, row) in blocks.iter().flat_map(|block| (0..ROWS).map(move |row| (block, row))) {
                ones(block.rows[row])
                    .for_each(|column| visit(surface, usize::from(block.x) + column, usize::from(block.y) + row));
            }
        }
    }

    /// How many pixels polygons paint.
    #[inline(always)]
    pub fn painted(&self) -> usize {
        let end =
            self.list.last().map_or(0, |(surface, blocks)| if surface.is_some() { blocks.end } else { blocks.start });
        self.blocks[..end].iter().map(|block| block.rows.iter().map(|row| row.count_ones()).sum::<u32>() as usize).sum()
    }

    #[inline(always)]
    fn close(&mut self, surface: Option<Surface>, first: usize) {
        match self.list.last_mut() {
            _ if first == self.blocks.len() => {}
            // Fragments of one face share a brush.
            Some((last, blocks)) if *last == surface => blocks.end = self.blocks.len(),
            _ => self.list.push((surface, first..self.blocks.len())),
        }
    }

    /// The rows of blocks that a rectangle touches, and the blocks in each as bits.
    #[inline(always)]
    fn blocks_under(&self, rect: Rect) -> (Range<usize>, u32) {
        let rows = (rect.top - self.tile.top) as usize / ROWS..((rect.bottom - self.tile.top) as usize).div_ceil(ROWS);
        (rows, self.blocks_between(rect.left, rect.right))
    }

    #[inline(always)]
    fn blocks_between(&self, left: i32, right: i32) -> u32 {
        bits((left - self.tile.left) >> 5, (right - self.tile.left + 31) >> 5)
    }
}

impl Sink for Strokes {
    #[inline(always)]
    fn window(&self) -> Rect {
        self.tile
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.open_rows == 0 || self.is_past_limit()
    }

    #[inline(always)]
    fn is_open<S: Simd>(&self, simd: S, rect: Rect) -> bool {
        if rect.is_empty() {
            return false;
        }
        let (rows, under) = self.blocks_under(rect);
        for row in rows {
            for column in ones(self.open_blocks[row] & under) {
                let y = i32x8::from_fn(simd, |row| row as i32) + (self.tile.top + (row * ROWS) as i32);
                let x = self.tile.left + (column * COLUMNS) as i32;
                let open = u32x8::load_array_ref(simd, &self.open[row * self.across + column]);
                let wanted = open & bits((rect.left - x).max(0), (rect.right - x).min(COLUMNS as i32));
                if (y.simd_ge(rect.top) & y.simd_lt(rect.bottom) & !wanted.simd_eq(0)).any_true() {
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, surface: Surface, _: &[DVec3], points: &[DVec2], rect: Rect) {
        self.add(simd, surface, points, rect);
    }
}

#[inline(always)]
fn block(rows: [u32; ROWS], column: usize, row: usize) -> Block {
    Block { rows, x: (column * COLUMNS) as u16, y: (row * ROWS) as u16 }
}

/// Bits `from..to`, where `0 <= from < to <= 32`.
#[inline(always)]
fn bits(from: i32, to: i32) -> u32 {
    ((1_u64 << to) - (1_u64 << from)) as u32
}

/// The same for eight rows, whose spans may be empty or reach past the block.
#[inline(always)]
fn span_bits<S: Simd>(from: i32x8<S>, to: i32x8<S>) -> u32x8<S> {
    let (simd, from, to) = (from.simd, from.max(0), to.min(COLUMNS as i32));
    let spare = (from - to + COLUMNS as i32) & 31;
    let ones = (u32x8::splat(simd, u32::MAX) >> spare.bitcast::<u32x8<S>>()) << (from & 31).bitcast::<u32x8<S>>();
    from.simd_lt(to).select(ones, u32x8::splat(simd, 0))
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use glam::dvec2;

    use super::*;
    use crate::render::view::SAMPLE_OFFSET;

    /// How often each pixel is painted, as text.
    fn paint_counts(width: usize, height: usize, polygons: &[&[(f64, f64)]]) -> Vec<String> {
        let mut strokes = Strokes::default();
        strokes.start(Rect::sized(width, height), false);
        for (face, polygon) in polygons.iter().enumerate() {
            let points: Vec<DVec2> = polygon.iter().map(|&(x, y)| dvec2(x, y) - SAMPLE_OFFSET).collect();
            let corner = |pick: fn(DVec2, DVec2) -> DVec2| points.iter().copied().reduce(pick).unwrap();
            let rect = Rect::between(corner(DVec2::min), corner(DVec2::max)).intersection(strokes.tile);
            let surface = Surface { body: 0, face: face as u32, front: true, opaque: true };
            dispatch!(Level::new(), simd => strokes.add(simd, surface, &points, rect));
        }
        let mut counts = vec![vec![b'0'; width]; height];
        strokes.for_each_pixel(|_, x, y| counts[y][x] += 1);
        counts.into_iter().map(|row| String::from_utf8(row).unwrap()).collect()
    }

    #[test]
    fn a_centre_on_a_top_or_left_edge_is_inside_in_either_winding() {
        let expected = ["11110", "11100", "11000", "10000", "00000"];
        assert_eq!(paint_counts(5, 5, &[&[(0.5, 0.5), (4.5, 0.5), (0.5, 4.5)]]), expected);
        assert_eq!(paint_counts(5, 5, &[&[(0.5, 0.5), (0.5, 4.5), (4.5, 0.5)]]), expected);
    }

    #[test]
    fn a_t_junction_through_pixel_centres_paints_each_pixel_once() {
        let cut = (40.0 / 3.0, 40.0 / 3.0);
        let halves: [&[_]; 3] = [
            &[(0.0, 0.0), (40.0, 0.0), (40.0, 40.0)],
            &[(0.0, 0.0), cut, (0.0, 40.0)],
            &[cut, (40.0, 40.0), (0.0, 40.0)],
        ];
        assert_eq!(paint_counts(40, 40, &halves), vec!["1".repeat(40); 40]);
    }
}
