//! Fetches texels for a batch of cells. This is the crate's only unsafe code.
//!
//! A 16-bit fraction of a width is always less than that width, so an index cannot leave its image. One check for each
//! cell, that the image is within the slice, then stands for all its pixels. That is what the unsafe code saves.
//!
//! All the indices are worked out before any is used. Lanes are then read back from memory one by one, which beats
//! the processor's own gather, and the two short loops overlap far better than one long one.

use fearless_simd::prelude::*;

use super::cells::{BATCH, Rows, rows};
use super::colours::{Colours, high_product};
use crate::world::mipmap::Image;

/// Where a cell's pixels are in an image: in each lane, 65536ths of its height above 65536ths of its width.
pub struct Places<S: Simd> {
    pub image: Image,
    pub coordinates: Rows<S::u16s>,
}

/// Room for a batch's indices.
pub struct Gather<S: Simd> {
    indices: [Rows<S::u32s>; BATCH],
    fractions: [Rows<S::u16s>; BATCH],
    strides: [usize; BATCH],
}

#[inline(always)]
pub fn splat_pair<S: Simd>(simd: S, [low, high]: [u16; 2]) -> S::u16s {
    S::u32s::splat(simd, u32::from(low) | u32::from(high) << 16).bitcast()
}

impl<S: Simd> Places<S> {
    /// The index of each texel. The texels to its right and below are within a slice of `length` too.
    #[inline(always)]
    fn indices(&self, simd: S, length: usize) -> Rows<S::u32s> {
        let Image { size: [width, height], first, .. } = self.image;
        let stride = u32::from(width) + 1;
        let end = u64::from(first) + u64::from(stride) * (u64::from(height) + 1);
        assert!(
            width.wrapping_sub(1) | height.wrapping_sub(1) < 1 << 14 && end <= length.min(u32::MAX as usize) as u64
        );
        let (size, steps): (_, S::i16s) =
            (splat_pair(simd, self.image.size), splat_pair(simd, [1, width + 1]).bitcast());
        rows!(|row| {
            high_product::<S>(self.coordinates[row], size)
                .bitcast::<S::i16s>()
                .pairwise_dot_product(steps)
                .bitcast::<S::u32s>()
                + first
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
    pub fn texels(
        &mut self,
        simd: S,
        texels: &[u32],
        cells: usize,
        places: impl Fn(usize) -> Places<S>,
        mut take: impl FnMut(usize, Rows<S::u32s>),
    ) {
        let cells = 0..cells.min(BATCH);
        for cell in cells.clone() {
            self.indices[cell] = places(cell).indices(simd, texels.len());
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
    pub fn squares<const ROWS: usize>(
        &mut self,
        simd: S,
        texels: &[u32],
        cells: usize,
        places: impl Fn(usize) -> Places<S>,
        mut take: impl FnMut(usize, Rows<Colours<S>>),
    ) {
        let cells = 0..cells.min(BATCH);
        for cell in cells.clone() {
            let places = places(cell);
            let (indices, size) = (places.indices(simd, texels.len()), splat_pair(simd, places.image.size));
            self.strides[cell] = usize::from(places.image.size[0]) + 1;
            self.indices[cell][..ROWS].copy_from_slice(&indices[..ROWS]);
            self.fractions[cell][..ROWS].copy_from_slice(&rows!(|row| places.coordinates[row] * size)[..ROWS]);
        }
        for cell in cells {
            let below = &texels[self.strides[cell]..];
            take(
                cell,
                rows!(|row| {
                    let (indices, fractions) = (&self.indices[cell][row % ROWS], self.fractions[cell][row % ROWS]);
                    // SAFETY: the first loop left indices in this row whose right and lower neighbours are within `texels`.
                    let square = unsafe { [pairs(simd, texels, indices), pairs(simd, below, indices)] };
                    Colours::bilinear(square, fractions.bitcast())
                }),
            );
        }
    }
}

/// Hints that this memory will soon be needed. Other processors have no stable way to say so.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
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
