//! Fetches texels for a batch of cells. This is the crate's only unsafe code.
//!
//! A whole vector of indices is held within the slice by one instruction, in place of a bounds check for each pixel.
//! That is what the unsafe code saves.
//!
//! All the indices are worked out before any is used. Lanes are then read back from memory one by one, which beats
//! the processor's own gather, and the two short loops overlap far better than one long one.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use super::cells::{BATCH, Rows, TALL, rows};
use super::colours::{Colours, high_product};
use crate::world::mipmap::Image;

/// Where a cell's pixels are in an image: in each lane, 65536ths of its height above 65536ths of its width.
pub struct Places<'a, S: Simd> {
    pub image: &'a Image,
    pub coordinates: Rows<S::u16s>,
}

/// Room for a batch's indices.
pub struct Gather<S: Simd> {
    indices: [Rows<S::u32s>; BATCH],
    fractions: [Rows<S::u16s>; BATCH],
    strides: [usize; BATCH],
}

#[inline(always)]
fn splat_pair<S: Simd>(simd: S, [low, high]: [u16; 2]) -> S::u16s {
    S::u32s::splat(simd, u32::from(low) | u32::from(high) << 16).bitcast()
}

/// The last index that has `more` texels after it.
#[inline(always)]
fn last_index(texels: &[u32], more: usize) -> u32 {
    assert!(more < texels.len());
    (texels.len() - more - 1) as u32
}

impl<S: Simd> Places<'_, S> {
    /// The index of each texel, up to `last`.
    #[inline(always)]
    fn indices(&self, simd: S, last: u32) -> Rows<S::u32s> {
        let (size, steps) = (splat_pair(simd, self.image.size), splat_pair(simd, self.image.steps));
        rows!(|row| {
            let texel: S::i16s = high_product::<S>(self.coordinates[row], size).bitcast();
            (texel.pairwise_dot_product(steps.bitcast::<S::i16s>()).bitcast::<S::u32s>() + self.image.first).min(last)
        })
    }
}

impl<S: Simd> Gather<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            indices: [[S::u32s::splat(simd, 0); _]; _],
            fractions: [[S::u16s::splat(simd, 0); _]; _],
            strides: [0; _],
        }
    }

    /// Hands `take` the texels at each cell's places.
    #[inline(always)]
    pub fn texels<'a>(
        &mut self,
        simd: S,
        texels: &[u32],
        cells: usize,
        places: impl Fn(usize) -> Places<'a, S>,
        mut take: impl FnMut(usize, Rows<S::u32s>),
    ) {
        let (cells, last) = (0..cells.min(BATCH), last_index(texels, 0));
        for cell in cells.clone() {
            self.indices[cell] = places(cell).indices(simd, last);
            prefetch_index(texels, self.indices[cell][TALL - 1][0] as usize);
        }
        for cell in cells {
            // SAFETY: the first loop left an index within `texels` in every lane of this cell.
            let texel =
                |row: usize, lane: usize| unsafe { *texels.get_unchecked(self.indices[cell][row][lane] as usize) };
            take(
                cell,
                rows!(|row| {
                    S::u32s::from_fn(
                        simd,
                        #[inline(always)]
                        |lane| texel(row, lane),
                    )
                }),
            );
        }
    }

    /// The same for a cell's first `ROWS` rows, with each texel mixed with those to its right and below.
    #[inline(always)]
    pub fn squares<'a, const ROWS: usize>(
        &mut self,
        simd: S,
        texels: &[u32],
        cells: usize,
        places: impl Fn(usize) -> Places<'a, S>,
        mut take: impl FnMut(usize, Rows<Colours<S>>),
    ) {
        let cells = 0..cells.min(BATCH);
        for cell in cells.clone() {
            let Places { image, coordinates } = places(cell);
            // A square's top left is half a texel back.
            let places =
                Places::<S> { image, coordinates: rows!(|row| coordinates[row] - splat_pair(simd, image.half_texel)) };
            self.strides[cell] = image.steps[1].into();
            let (indices, size) =
                (places.indices(simd, last_index(texels, self.strides[cell] + 1)), splat_pair(simd, image.size));
            self.indices[cell][..ROWS].copy_from_slice(&indices[..ROWS]);
            self.fractions[cell][..ROWS].copy_from_slice(&rows!(|row| places.coordinates[row] * size)[..ROWS]);
        }
        for cell in cells {
            let below = &texels[self.strides[cell]..];
            take(
                cell,
                rows!(|row| {
                    let (indices, fractions) = (&self.indices[cell][row % ROWS], self.fractions[cell][row % ROWS]);
                    // SAFETY: the first loop left this row's indices and their neighbours within `texels`.
                    let square = unsafe { [pairs(simd, texels, indices), pairs(simd, below, indices)] };
                    Colours::bilinear(square, fractions.bitcast())
                }),
            );
        }
    }
}

/// The texel at each index, and the next.
///
/// # Safety
/// Both must be within `texels`, for every lane.
#[inline(always)]
unsafe fn pairs<S: Simd>(simd: S, texels: &[u32], indices: &S::u32s) -> (S::u32s, S::u32s) {
    // SAFETY: the caller vouches for the range, and the read does not assume alignment.
    let pair = |lane: usize| unsafe { texels.as_ptr().add(indices[lane] as usize).cast::<u64>().read_unaligned() };
    let (low, high) = (
        S::u64s::from_fn(simd, pair),
        S::u64s::from_fn(
            simd,
            #[inline(always)]
            |lane| pair(S::u64s::LEN + lane),
        ),
    );
    low.bitcast::<S::u32s>().deinterleave(high.bitcast::<S::u32s>())
}
