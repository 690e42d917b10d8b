//! Fetches texels for a batch of cells. This is the crate's only unsafe code.
//!
//! Every index is first clamped to the slice, a vector at a time, so no input can make a read go astray. What the
//! unsafe code saves is checking each lane again.
//!
//! All the indices are worked out before any is used. Lanes are then read back from memory one by one, which beats
//! the processor's own gather, and the two short loops overlap far better than one long one.

use fearless_simd::prelude::*;

use super::cells::{BATCH, Rows, rows};
use super::sample::{Colours, Squares, mix_square};

/// Room for a batch's indices.
pub struct Gather<S: Simd> {
    indices: [Rows<S::u32s>; BATCH],
    strides: [usize; BATCH],
    fractions: [Rows<S::u32s>; BATCH],
}

impl<S: Simd> Gather<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zeros = [[S::u32s::splat(simd, 0); _]; _];
        Self { indices: zeros, strides: [0; _], fractions: zeros }
    }

    /// Hands `take` the texels at each cell's indices.
    #[inline(always)]
    pub fn texels(
        &mut self,
        simd: S,
        texels: &[u32],
        cells: usize,
        indices: impl Fn(usize) -> Rows<S::i32s>,
        mut take: impl FnMut(usize, Rows<S::u32s>),
    ) {
        let cells = 0..cells.min(BATCH);
        for cell in cells.clone() {
            self.indices[cell] = clamped::<S>(texels, indices(cell), 1);
        }
        for cell in cells {
            // SAFETY: the first loop left an index within `texels` in every lane of this cell.
            let texel =
                |row: usize, lane: usize| unsafe { *texels.get_unchecked(self.indices[cell][row][lane] as usize) };
            take(
                cell,
                rows(
                    #[inline(always)]
                    |row| {
                        S::u32s::from_fn(
                            simd,
                            #[inline(always)]
                            |lane| texel(row, lane),
                        )
                    },
                ),
            );
        }
    }

    /// The same, but each texel is mixed with those to its right and below.
    #[inline(always)]
    pub fn squares(
        &mut self,
        simd: S,
        texels: &[u32],
        cells: usize,
        squares: impl Fn(usize) -> Squares<S>,
        mut take: impl FnMut(usize, Rows<Colours<S>>),
    ) {
        let cells = 0..cells.min(BATCH);
        for cell in cells.clone() {
            let Squares { indices, stride, fractions } = squares(cell);
            (self.strides[cell], self.fractions[cell]) = (usize::from(stride), fractions);
            self.indices[cell] = clamped::<S>(texels, indices, usize::from(stride) + 2);
        }
        for cell in cells {
            // SAFETY: the first loop left `stride + 2` texels after each index of this cell, and `down` is 0 or 1.
            // The read does not assume alignment.
            let pair = |row: usize, lane: usize, down: usize| unsafe {
                texels
                    .as_ptr()
                    .add(self.indices[cell][row][lane] as usize + down * self.strides[cell])
                    .cast::<u64>()
                    .read_unaligned()
            };
            take(
                cell,
                rows(
                    #[inline(always)]
                    |row| {
                        mix_square(
                            simd,
                            self.fractions[cell][row],
                            #[inline(always)]
                            |lower| {
                                let low = S::u64s::from_fn(
                                    simd,
                                    #[inline(always)]
                                    |lane| pair(row, lane, usize::from(lower)),
                                );
                                let high = S::u64s::from_fn(
                                    simd,
                                    #[inline(always)]
                                    |lane| pair(row, S::u64s::LEN + lane, usize::from(lower)),
                                );
                                low.bitcast::<S::u32s>().deinterleave(high.bitcast::<S::u32s>())
                            },
                        )
                    },
                ),
            );
        }
    }
}

/// Limits each index so that `run` texels from it lie within the slice.
#[inline(always)]
fn clamped<S: Simd>(texels: &[u32], indices: Rows<S::i32s>, run: usize) -> Rows<S::u32s> {
    assert!(run <= texels.len());
    let last = u32::try_from(texels.len() - run).unwrap_or(u32::MAX);
    rows(
        #[inline(always)]
        |row| indices[row].bitcast::<S::u32s>().min(last),
    )
}
