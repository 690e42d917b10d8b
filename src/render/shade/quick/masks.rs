//! Regroups a draw's masks, from rows of samples to blocks of pixels.

use fearless_simd::{prelude::*, u32x8};

use crate::render::frame::Frame;
use crate::render::grid::ROWS;
use crate::render::masks::{Block, COLUMNS};
use crate::render::visibility::{Draw, DrawList, Masks};

/// One draw's masks, in blocks of 32 by 8 pixels.
pub struct PixelMasks<'a> {
    /// The pixels in which it has any of the samples, and for the same blocks those in which it has them all.
    pub any: &'a [Block],
    pub all: &'a [Block],
    bands: &'a [[u32; ROWS]],
    across: usize,
    samples: usize,
}

/// The memory behind [`PixelMasks`].
#[derive(Default)]
pub struct Regrouping {
    any: Vec<Block>,
    all: Vec<Block>,
    /// For each block of pixels in the tile, as many bands as a pixel has samples. Only the listed ones hold bits.
    bands: Vec<[u32; ROWS]>,
    is_listed: Vec<bool>,
    /// Where the draw's blocks are in those.
    listed: Vec<usize>,
    across: usize,
    samples: usize,
}

impl Regrouping {
    #[inline(always)]
    pub fn of<'a, S: Simd>(&'a mut self, simd: S, frame: &Frame, draws: &'a DrawList, draw: &Draw) -> PixelMasks<'a> {
        if let (Masks::Blocks(blocks), 1) = (draws.masks(draw), frame.settings.samples) {
            return PixelMasks::of_one_sample(blocks);
        }
        for place in self.listed.drain(..) {
            self.is_listed[place] = false;
            self.bands[place * self.samples..][..self.samples].fill([0; ROWS]);
        }
        self.any.clear();
        self.all.clear();
        (self.across, self.samples) = (draws.tile.width().div_ceil(COLUMNS), frame.settings.samples);
        let places = self.across * draws.tile.height().div_ceil(ROWS * self.samples);
        self.is_listed.resize(places, false);
        self.bands.resize(places * self.samples, [0; ROWS]);

        match draws.masks(draw) {
            Masks::Blocks(blocks) => {
                for block in blocks {
                    self.add(simd, block.x, block.y, u32x8::load_array_ref(simd, &block.rows));
                }
            }
            Masks::Stamps(stamps) => {
                for stamp in stamps {
                    self.add(simd, stamp.x, stamp.y, stamp.block_rows(simd));
                }
            }
        }
        for &place in &self.listed {
            let (any, all) = merge(simd, &self.bands[place * self.samples..][..self.samples]);
            let (x, y) = ((place % self.across * COLUMNS) as u16, (place / self.across * ROWS) as u16);
            self.any.push(Block { rows: any.to_array(), x, y });
            self.all.push(Block { rows: all.to_array(), x, y });
        }
        PixelMasks { any: &self.any, all: &self.all, bands: &self.bands, across: self.across, samples: self.samples }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, x: u16, y: u16, rows: u32x8<S>) {
        let band = usize::from(y) / ROWS;
        let place = (band >> self.samples.trailing_zeros()) * self.across + usize::from(x) / COLUMNS;
        if !std::mem::replace(&mut self.is_listed[place], true) {
            self.listed.push(place);
        }
        let held = &mut self.bands[place * self.samples + (band & (self.samples - 1))];
        (u32x8::load_array_ref(simd, held) | rows).store_array(held);
    }
}

impl<'a> PixelMasks<'a> {
    /// Where a pixel has one sample, there is nothing to regroup.
    #[inline(always)]
    pub fn of_one_sample(blocks: &'a [Block]) -> Self {
        Self { any: blocks, all: blocks, bands: &[], across: 0, samples: 1 }
    }

    /// Which samples the draw has of a pixel where it has any.
    #[inline(always)]
    pub fn samples_of(&self, [x, y]: [usize; 2]) -> u8 {
        if self.samples == 1 {
            return 1;
        }
        let place = y / ROWS * self.across + x / COLUMNS;
        let rows = &self.bands.as_flattened()[(place * ROWS + y % ROWS) * self.samples..][..self.samples];
        rows.iter().rev().fold(0, |samples, row| samples << 1 | (row >> (x % COLUMNS)) as u8 & 1)
    }
}

/// Merges neighbouring rows until each is a row of pixels: once by "any", and once by "all".
#[inline(always)]
fn merge<S: Simd>(simd: S, bands: &[[u32; ROWS]]) -> (u32x8<S>, u32x8<S>) {
    let mut merged = [(u32x8::splat(simd, 0), u32x8::splat(simd, 0)); ROWS];
    for (merged, band) in merged.iter_mut().zip(bands) {
        *merged = (u32x8::load_array_ref(simd, band), u32x8::load_array_ref(simd, band));
    }
    let mut count = bands.len();
    while count > 1 {
        count /= 2;
        for index in 0..count.min(ROWS / 2) {
            let (upper, lower) = (merged[2 * index], merged[2 * index + 1]);
            let (any, all) = (upper.0.deinterleave(lower.0), upper.1.deinterleave(lower.1));
            merged[index] = (any.0 | any.1, all.0 & all.1);
        }
    }
    merged[0]
}
