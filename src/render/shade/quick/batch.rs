//! Breaks a draw's blocks into strips, a batch at a time.

use fearless_simd::prelude::*;

use super::gradients::Linear;
use super::masks::PixelMasks;
use crate::render::masks::{Block, COLUMNS};
use crate::render::shade::strip::{BATCH, Rows, TALL, WIDEST};

/// A batch of strips within one tile.
///
/// Strips that the widest vector would take together make a patch. Whatever is not decided pixel by pixel is decided
/// for a patch, so that all widths give the same picture.
pub struct Batch<'a> {
    /// As [`PixelMasks`] has them, from the batch's first block on.
    any: &'a [Block],
    all: &'a [Block],
    pub count: usize,
    /// Each is one store this way. The queue of stores is what a quick frame waits for.
    places: [u64; BATCH],
    pub patches: usize,
    /// Each patch's top left pixel, in the gradients' coordinates.
    x: [f32; BATCH],
    y: [f32; BATCH],
    /// The tile's.
    origin: [i32; 2],
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The top left pixel, within the tile.
    pub x: u16,
    pub y: u16,
    /// Which of the batch's blocks says what to paint.
    block: u8,
    patch: u8,
    pub is_whole: bool,
}

impl Place {
    #[inline(always)]
    fn pack(self) -> u64 {
        let Self { x, y, block, patch, is_whole } = self;
        u64::from(x) | u64::from(y) << 16 | u64::from(block) << 32 | u64::from(patch) << 40 | u64::from(is_whole) << 48
    }

    #[inline(always)]
    fn unpack(bits: u64) -> Self {
        let [.., block, patch, is_whole, _] = bits.to_le_bytes();
        Self { x: bits as u16, y: (bits >> 16) as u16, block, patch, is_whole: is_whole != 0 }
    }
}

impl<'a> Batch<'a> {
    pub fn new(origin: [i32; 2]) -> Self {
        Self { any: &[], all: &[], count: 0, places: [0; _], patches: 0, x: [0.0; _], y: [0.0; _], origin }
    }

    /// Starts a new batch with as many blocks as fit from `first` on, and returns how many that is.
    #[inline(always)]
    pub fn refill(&mut self, lanes: usize, masks: &PixelMasks<'a>, first: usize) -> usize {
        let (mut counts, mut taken) = ([0; 2], 0);
        (self.any, self.all) = (&masks.any[first..], &masks.all[first..]);
        for (any, all) in self.any.iter().zip(self.all) {
            if counts[0] + 2 * COLUMNS / lanes > BATCH {
                break;
            }
            // Most blocks are whole, and for them this copy compiles to no tests at all.
            counts = if all.rows.iter().fold(u32::MAX, |every, row| every & row) == u32::MAX {
                self.add(lanes, counts, taken, [&Block { rows: [u32::MAX; _], ..*all }; 2])
            } else {
                self.add(lanes, counts, taken, [any, all])
            };
            taken += 1;
        }
        [self.count, self.patches] = counts;
        taken
    }

    #[inline(always)]
    fn add(
        &mut self,
        lanes: usize,
        [mut count, mut patches]: [usize; 2],
        index: usize,
        [block, whole]: [&Block; 2],
    ) -> [usize; 2] {
        let bits = |of: u32, from: usize, count: usize| (of >> from) & ((1 << count) - 1);
        for half in 0..2 {
            let wanted = block.rows[half * TALL..][..TALL].iter().fold(0, |any, row| any | row);
            let unwanted = whole.rows[half * TALL..][..TALL].iter().fold(0, |any, row| any | !row);
            let y = block.y + (half * TALL) as u16;
            for left in [0, WIDEST] {
                self.x[patches % BATCH] = (self.origin[0] + i32::from(block.x)) as f32 + left as f32;
                self.y[patches % BATCH] = (self.origin[1] + i32::from(block.y)) as f32 + (half * TALL) as f32;
                for column in (0..WIDEST / lanes).map(|strip| left + strip * lanes) {
                    let (x, is_whole) = (block.x + column as u16, bits(unwanted, column, lanes) == 0);
                    self.places[count % BATCH] =
                        Place { x, y, block: index as u8, patch: patches as u8, is_whole }.pack();
                    count += usize::from(bits(wanted, column, lanes) != 0);
                }
                patches += usize::from(bits(wanted, left, WIDEST) != 0);
            }
        }
        [count, patches]
    }

    /// The indices of the batch's strips.
    #[inline(always)]
    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.count.min(BATCH)
    }

    #[inline(always)]
    pub fn patch(&self, strip: usize) -> usize {
        usize::from(self.place(strip).patch) % BATCH
    }

    /// A strip's left edge within its patch.
    #[inline(always)]
    pub fn column(&self, strip: usize) -> usize {
        usize::from(self.place(strip).x) % WIDEST
    }

    /// The top left pixels of a vector of patches.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, first: usize) -> (S::f32s, S::f32s) {
        let (x, y) = (&self.x[first..][..S::f32s::LEN], &self.y[first..][..S::f32s::LEN]);
        (S::f32s::from_slice(simd, x), S::f32s::from_slice(simd, y))
    }

    /// A linear function at each pixel of a strip.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&self, simd: S, strip: usize, [a, b, c]: Linear) -> Rows<S::f32s> {
        let place = self.place(strip);
        let x =
            (S::i32s::from_fn(simd, |lane| lane as i32) + (self.origin[0] + i32::from(place.x))).to_float::<S::f32s>();
        let first = x * a + (S::f32s::splat(simd, self.y[self.patch(strip)]) * b + c);
        [first, first + b, first + 2.0 * b, first + 3.0 * b]
    }

    #[inline(always)]
    pub fn place(&self, strip: usize) -> Place {
        Place::unpack(self.places[strip])
    }

    /// For each row of a strip of `lanes` columns, the pixels that are wanted at all, and those that are wanted whole.
    #[inline(always)]
    pub fn masks(&self, place: Place, lanes: usize) -> [Rows<u32>; 2] {
        let block = usize::from(place.block);
        let (first, column) = (usize::from(place.y) & TALL, usize::from(place.x) % COLUMNS);
        [&self.any[block].rows, &self.all[block].rows]
            .map(|rows| std::array::from_fn(|row| rows[first + row] >> column & ((1 << lanes) - 1)))
    }
}
