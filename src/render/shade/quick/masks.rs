//! Regroups a draw's masks, from rows of samples to blocks of pixels.

use fearless_simd::{prelude::*, u32x8};

use crate::render::frame::Frame;
use crate::render::grid::ROWS;
use crate::render::masks::COLUMNS;
use crate::render::visibility::{Draw, DrawList, Masks};

/// 32 by 8 pixels.
#[derive(Clone, Copy)]
pub struct PixelBlock {
    /// The pixels in which a draw has any of the samples, and those in which it has them all.
    pub any: [u32; ROWS],
    pub all: [u32; ROWS],
    /// The top left one, within the tile.
    pub x: u16,
    pub y: u16,
}

#[derive(Default)]
pub struct PixelMasks {
    pub blocks: Vec<PixelBlock>,
    /// For each block of pixels in the tile, as many bands as a pixel has samples. Only those of `blocks` hold bits.
    bands: Vec<[u32; ROWS]>,
    is_listed: Vec<bool>,
    /// Where `blocks` are in those.
    listed: Vec<usize>,
    across: usize,
    samples: usize,
}

impl PixelMasks {
    #[inline(always)]
    pub fn of<S: Simd>(&mut self, simd: S, frame: &Frame, draws: &DrawList, draw: &Draw) -> &Self {
        for place in self.listed.drain(..) {
            self.is_listed[place] = false;
            self.bands[place * self.samples..][..self.samples].fill([0; ROWS]);
        }
        self.blocks.clear();
        (self.across, self.samples) = (draws.tile.width().div_ceil(COLUMNS), frame.settings.samples);
        let places = self.across * draws.tile.height().div_ceil(ROWS * self.samples);
        self.is_listed.resize(places, false);
        self.bands.resize(places * self.samples, [0; ROWS]);

        match draws.masks(draw) {
            Masks::Blocks(blocks) if self.samples == 1 => {
                self.blocks.extend(blocks.iter().map(|block| PixelBlock {
                    any: block.rows,
                    all: block.rows,
                    x: block.x,
                    y: block.y,
                }));
                return self;
            }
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
            self.blocks.push(PixelBlock { any: any.to_array(), all: all.to_array(), x, y });
        }
        self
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
