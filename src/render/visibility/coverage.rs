//! Takes polygons in their exact order, near to far, and keeps of each what nothing nearer covers.
//!
//! One bit for each sample records whether it is still open: coverage, never depth. With trimming off the bits stay as
//! they are, and every polygon keeps all its samples.

use std::ops::Range;

use fearless_simd::{i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::DVec2;

use super::cutout::Opacity;
use super::draws::DrawList;
use super::region::Region;
use crate::render::frame::Frame;
use crate::render::grid::ROWS;
use crate::render::list::List;
use crate::render::masks::{Block, COLUMNS, bits, ones, span_bits};
use crate::render::rect::Rect;
use crate::render::scan::Scanner;
use crate::world::bodies::Surface;

/// The widest tile, in pixels: one bit for each of a band's blocks.
pub const MAX_TILE_WIDTH: usize = COLUMNS * u32::BITS as usize;
/// Bands that are ruled out together.
const BANDS: usize = 8;

#[derive(Default)]
pub struct Coverage {
    tile: Rect,
    /// The samples not yet covered, band by band and block by block.
    open: Vec<[u32; ROWS]>,
    /// For each band, which of its blocks have an open sample. Some empty bands follow, to fill a vector.
    open_blocks: Vec<u32>,
    open_bands: usize,
    /// Blocks in a band.
    across: usize,
    scanner: Scanner,
}

impl Coverage {
    pub fn start(&mut self, tile: Rect) {
        let (across, bands) = (tile.width().div_ceil(COLUMNS), tile.height().div_ceil(ROWS));
        (self.tile, self.across, self.open_bands) = (tile, across, bands);
        self.open_blocks.clear();
        self.open_blocks.resize(bands, bits(0, across as i32));
        self.open_blocks.extend([0; BANDS]);
        self.open.clear();
        self.open.resize(across * bands, [u32::MAX; ROWS]);

        // What lies past the tile's right and bottom is never open.
        let last_columns = bits(0, (tile.width() - (across - 1) * COLUMNS) as i32);
        self.open.iter_mut().skip(across - 1).step_by(across).for_each(|block| *block = [last_columns; ROWS]);
        let last_rows = tile.height() - (bands - 1) * ROWS;
        self.open[(bands - 1) * across..].iter_mut().for_each(|block| block[last_rows..].fill(0));
    }

    /// Only a region's samples are open. A block that is not noted as open is never read, so the rest may stay as it
    /// is.
    pub fn start_within(&mut self, region: &Region) {
        let (across, bands) = (region.tile.width().div_ceil(COLUMNS), region.tile.height().div_ceil(ROWS));
        (self.tile, self.across, self.open_bands) = (region.tile, across, 0);
        self.open_blocks.clear();
        self.open_blocks.resize(bands + BANDS, 0);
        self.open.resize(self.open.len().max(across * bands), [0; ROWS]);
        for block in &region.blocks {
            let (column, band) = (usize::from(block.x) / COLUMNS, usize::from(block.y) / ROWS);
            self.open[band * across + column] = block.rows;
            self.open_bands += usize::from(self.open_blocks[band] == 0);
            self.open_blocks[band] |= 1 << column;
        }
    }

    /// Whether nothing more can show.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.open_bands == 0
    }

    /// The occlusion test: whether any sample of a part of the tile is open.
    #[inline(always)]
    pub fn is_open<S: Simd>(&self, simd: S, rect: Rect) -> bool {
        if rect.is_empty() {
            return false;
        }
        let under = self.blocks_under(rect);
        for band in self.bands_under(rect) {
            for column in ones(self.open_blocks[band] & under) {
                let y = i32x8::from_fn(simd, |row| row as i32) + (self.tile.top + (band * ROWS) as i32);
                let x = self.tile.left + (column * COLUMNS) as i32;
                let open = u32x8::load_array_ref(simd, &self.open[band * self.across + column]);
                let wanted = open & bits((rect.left - x).max(0), (rect.right - x).min(COLUMNS as i32));
                if (y.simd_ge(rect.top) & y.simd_lt(rect.bottom) & !wanted.simd_eq(0)).any_true() {
                    return true;
                }
            }
        }
        false
    }

    /// Adds the polygons of a list that show in the tile.
    #[simd]
    pub fn add_list<S: Simd>(&mut self, simd: S, frame: &Frame, list: &List, draws: &mut DrawList) {
        for entry in list.entries.iter().rev() {
            let rect = entry.rect.intersection(self.tile);
            if self.is_open(simd, rect) {
                let opacity = Opacity::of(frame, entry.surface.body, frame.basis(entry.surface));
                self.add(simd, frame, (entry.surface, &opacity), list.outline(entry), rect, draws);
                if self.is_full() || draws.is_overfull {
                    return;
                }
            }
        }
    }

    /// Scan converts the part of a convex outline within `rect`, and makes a draw of the samples that are open.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        (surface, opacity): (Surface, &Opacity),
        points: &[DVec2],
        rect: Rect,
        draws: &mut DrawList,
    ) {
        self.scanner.set(simd, points, rect);
        let first_block = draws.blocks.len();
        let bands = self.bands_under(rect);
        for first in bands.clone().step_by(BANDS) {
            // A sliver's rectangle is mostly empty, so eight bands at a time are asked which blocks it really crosses.
            let crossed = if bands.len() > 1 {
                let (left, right) = self.scanner.band_spans(simd, frame.view.lens.grid, self.top_of(first));
                span_bits((left - self.tile.left) >> 5, (right + (31 - self.tile.left)) >> 5)
            } else {
                u32x8::splat(simd, self.blocks_under(rect))
            };
            let wanted = crossed & u32x8::from_slice(simd, &self.open_blocks[first..first + BANDS]);
            let in_rect = u64::from(bits(0, (bands.end - first).min(BANDS) as i32));
            for band in ones(!wanted.simd_eq(0).to_bitmask() & in_rect) {
                self.add_band(simd, frame, opacity, first + band, wanted[band], draws);
            }
        }
        draws.close_blocks(frame, Some(surface), opacity.hides, first_block);
    }

    #[inline(always)]
    fn add_band<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        opacity: &Opacity,
        band: usize,
        blocks: u32,
        draws: &mut DrawList,
    ) {
        let (left, right) = self.scanner.spans(simd, frame.view.lens.grid, self.top_of(band));
        let covers = opacity.hides && frame.settings.trim;
        let mut closed = 0;
        for column in ones(blocks) {
            let x = self.tile.left + (column * COLUMNS) as i32;
            let open = &mut self.open[band * self.across + column];
            let before = u32x8::load_array_ref(simd, open);
            let mut gained = before & span_bits(left - x, right - x);
            if let Some(cutout) = &opacity.cutout {
                gained = cutout.solid_in_block(simd, self.tile, &block(gained.to_array(), column, band));
            }
            if gained.simd_eq(0).all_true() {
                continue;
            }
            draws.blocks.push(block(gained.to_array(), column, band));
            if covers {
                (before ^ gained).store_array(open);
                closed |= u32::from(before.simd_eq(gained).all_true()) << column;
            }
        }
        self.open_blocks[band] ^= closed;
        self.open_bands -= usize::from(self.open_blocks[band] == 0);
    }

    /// Gives the background whatever is still open.
    pub fn add_background(&self, frame: &Frame, draws: &mut DrawList) {
        let first = draws.blocks.len();
        for band in self.bands_under(draws.window) {
            let open = self.open_blocks[band];
            draws.blocks.extend(ones(open).map(|column| block(self.open[band * self.across + column], column, band)));
        }
        draws.close_blocks(frame, None, true, first);
    }

    #[inline(always)]
    fn top_of(&self, band: usize) -> i32 {
        self.tile.top + (band * ROWS) as i32
    }

    #[inline(always)]
    fn bands_under(&self, rect: Rect) -> Range<usize> {
        (rect.top - self.tile.top) as usize / ROWS..((rect.bottom - self.tile.top) as usize).div_ceil(ROWS)
    }

    #[inline(always)]
    fn blocks_under(&self, rect: Rect) -> u32 {
        bits((rect.left - self.tile.left) >> 5, (rect.right - self.tile.left + 31) >> 5)
    }
}

#[inline(always)]
fn block(rows: [u32; ROWS], column: usize, band: usize) -> Block {
    Block { rows, x: (column * COLUMNS) as u16, y: (band * ROWS) as u16 }
}
