//! Fetches texels for a batch of strips. This is the renderer's only unsafe code.
//!
//! A whole vector of indices is held within the slice by one instruction, in place of a bounds check for each pixel.
//! That is what the unsafe code saves.
//!
//! All the indices are worked out before any is used. Lanes are then read back from memory one by one, which beats
//! the processor's own gather, and the two short loops overlap far better than one long one.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use super::colours::{Colours, high_product};
use super::strip::{BATCH, Rows, TALL, rows};
use crate::world::mipmap::Image;

/// Where a strip's pixels are in an image: in each lane, 65536ths of its height above 65536ths of its width.
pub struct Places<'a, S: Simd> {
    pub image: &'a Image,
    pub coordinates: Rows<S::u16s>,
    /// Across and down, how many times more quickly than usual one texel gives way to the next.
    pub sharpness: [u16; 2],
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

/// Moves fractions away from a half, by a factor. `most` is how far one may be from it and not overflow.
#[inline(always)]
fn sharpened<S: Simd>(fractions: S::u16s, factor: S::u16s, most: S::u16s) -> S::u16s {
    let (from_half, most) = ((fractions ^ 0x8000).bitcast::<S::i16s>(), most.bitcast::<S::i16s>());
    (from_half.max(-most).min(most).bitcast::<S::u16s>() * factor) ^ 0x8000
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
            let texel: S::i16s = high_product(self.coordinates[row], size).bitcast();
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

    /// Hands `take` the texels at each strip's places.
    #[inline(always)]
    pub fn texels<'a>(
        &mut self,
        simd: S,
        texels: &[u32],
        strips: usize,
        places: impl Fn(usize) -> Places<'a, S>,
        mut take: impl FnMut(usize, Rows<S::u32s>),
    ) {
        let (strips, last) = (0..strips.min(BATCH), last_index(texels, 0));
        for strip in strips.clone() {
            self.indices[strip] = places(strip).indices(simd, last);
            prefetch_index(texels, self.indices[strip][TALL - 1][0] as usize);
        }
        for strip in strips {
            // SAFETY: the first loop left an index within `texels` in every lane of this strip.
            let texel =
                |row: usize, lane: usize| unsafe { *texels.get_unchecked(self.indices[strip][row][lane] as usize) };
            take(
                strip,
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

    /// The same for a strip's first `ROWS` rows, with each texel mixed with those to its right and below.
    #[inline(always)]
    pub fn squares<'a, const ROWS: usize>(
        &mut self,
        simd: S,
        texels: &[u32],
        strips: usize,
        places: impl Fn(usize) -> Places<'a, S>,
        mut take: impl FnMut(usize, Rows<Colours<S>>),
    ) {
        let strips = 0..strips.min(BATCH);
        for strip in strips.clone() {
            let Places { image, coordinates, sharpness } = places(strip);
            // A square's top left is half a texel back.
            let places = Places::<S> {
                image,
                coordinates: rows!(|row| coordinates[row] - splat_pair(simd, image.half_texel)),
                sharpness,
            };
            self.strides[strip] = image.steps[1].into();
            let (indices, size) =
                (places.indices(simd, last_index(texels, self.strides[strip] + 1)), splat_pair(simd, image.size));
            self.indices[strip][..ROWS].copy_from_slice(&indices[..ROWS]);
            let mut fractions = rows!(|row| places.coordinates[row] * size);
            if sharpness != [1; 2] {
                let (factor, most) =
                    (splat_pair(simd, sharpness), splat_pair(simd, sharpness.map(|factor| 0x7fff / factor)));
                fractions = rows!(|row| sharpened::<S>(fractions[row], factor, most));
            }
            self.fractions[strip][..ROWS].copy_from_slice(&fractions[..ROWS]);
        }
        for strip in strips {
            let below = &texels[self.strides[strip]..];
            take(
                strip,
                rows!(|row| {
                    let (indices, fractions) = (&self.indices[strip][row % ROWS], self.fractions[strip][row % ROWS]);
                    // SAFETY: the first loop left this row's indices and their neighbours within `texels`.
                    let square = unsafe { [pairs(simd, texels, indices), pairs(simd, below, indices)] };
                    Colours::bilinear(square, fractions.bitcast())
                }),
            );
        }
    }
}

/// The texel at each index, and the next. An index past the end gives the last pair.
#[inline(always)]
pub fn pairs_at<S: Simd>(simd: S, texels: &[u32], indices: S::u32s) -> (S::u32s, S::u32s) {
    // SAFETY: every lane is held to an index that has a texel after it.
    unsafe { pairs(simd, texels, &indices.min(last_index(texels, 1))) }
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
