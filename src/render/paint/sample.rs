//! Colours as vectors, and where in an image to read them.
//!
//! Only operations that every instruction set rounds alike are used: no fused multiply-add, no estimates.

use fearless_simd::prelude::*;

use super::cells::{Rows, rows};
use crate::world::mipmap::Image;

/// A vector of colours with 16 bits for each channel, so that two can be multiplied.
#[derive(Clone, Copy)]
pub struct Colours<S: Simd> {
    /// Red above blue.
    pub red_blue: S::u16s,
    /// Alpha above green.
    pub alpha_green: S::u16s,
}

impl<S: Simd> Colours<S> {
    #[inline(always)]
    pub fn unpack(pixels: S::u32s) -> Self {
        let halves: S::u16s = pixels.bitcast();
        Self { red_blue: halves & 0xff, alpha_green: halves >> 8 }
    }

    #[inline(always)]
    pub fn from_channels(red: S::u32s, green: S::u32s, blue: S::u32s) -> Self {
        Self { red_blue: ((red << 16) | blue).bitcast(), alpha_green: green.bitcast() }
    }

    /// Channels must be at most 255.
    #[inline(always)]
    pub fn pack(self) -> S::u32s {
        (self.red_blue | (self.alpha_green << 8)).bitcast()
    }

    #[inline(always)]
    pub fn alpha(self) -> S::u32s {
        self.alpha_green.bitcast::<S::u32s>() >> 16
    }

    /// Packs the product with light that runs to 256.
    #[inline(always)]
    pub fn lit(self, light: Self) -> S::u32s {
        (((self.red_blue * light.red_blue + 128) >> 8) | ((self.alpha_green * light.alpha_green + 128) & 0xff00))
            .bitcast()
    }

    /// Packs the product with baked light, in which 128 is 1.
    #[inline(always)]
    pub fn overlit(self, light: Self) -> S::u32s {
        let red_blue = ((self.red_blue * light.red_blue) >> 7).min(255);
        Self { red_blue, alpha_green: ((self.alpha_green * light.alpha_green) >> 7).min(255) }.pack() & 0x00ff_ffff
    }

    /// Goes `share` of the way to `other`, where 256 is all of it.
    #[inline(always)]
    pub fn mix(self, other: Self, share: Share<S>) -> Self {
        Self {
            red_blue: (self.red_blue * share.left + other.red_blue * share.taken + 128) >> 8,
            alpha_green: (self.alpha_green * share.left + other.alpha_green * share.taken + 128) >> 8,
        }
    }
}

/// A weight from 0 to 256 for both halves of each lane, and what is left of 256.
#[derive(Clone, Copy)]
pub struct Share<S: Simd> {
    taken: S::u16s,
    left: S::u16s,
}

impl<S: Simd> Share<S> {
    #[inline(always)]
    pub fn new(simd: S, weight: S::u32s) -> Self {
        let taken: S::u16s = (weight | (weight << 16)).bitcast();
        Self { taken, left: S::u16s::splat(simd, 256) - taken }
    }
}

/// Brings texture coordinates into the range from 0 to 1.
#[inline(always)]
pub fn wrap<S: Simd>(along: Rows<S::f32s>, clamped: bool) -> Rows<S::f32s> {
    if clamped {
        rows(
            #[inline(always)]
            |row| along[row].max(0.0).min(1.0),
        )
    } else {
        rows(
            #[inline(always)]
            |row| along[row] - along[row].floor(),
        )
    }
}

/// The index of the texel at each pair of coordinates.
#[inline(always)]
pub fn nearest<S: Simd>(image: &Image, [u, v]: [Rows<S::f32s>; 2]) -> Rows<S::i32s> {
    rows(
        #[inline(always)]
        |row| {
            let (x, y): (S::i32s, S::i32s) = ((u[row] * image.size[0]).to_int(), (v[row] * image.size[1]).to_int());
            y * image.stride + x + image.inside
        },
    )
}

/// The two by two texels around each pixel of a cell.
pub struct Squares<S: Simd> {
    /// Of the top left ones.
    pub indices: Rows<S::i32s>,
    pub stride: u16,
    /// In 256ths: the way across in the lowest byte, and the way down in the next.
    pub fractions: Rows<S::u32s>,
}

#[inline(always)]
pub fn bilinear<S: Simd>(image: &Image, [u, v]: [Rows<S::f32s>; 2]) -> Squares<S> {
    // In 256ths of a texel from the centre of the border's first.
    let x: Rows<S::i32s> = rows(
        #[inline(always)]
        |row| (u[row] * (image.size[0] * 256.0) + 128.0).to_int(),
    );
    let y: Rows<S::i32s> = rows(
        #[inline(always)]
        |row| (v[row] * (image.size[1] * 256.0) + 128.0).to_int(),
    );
    Squares {
        indices: rows(
            #[inline(always)]
            |row| (y[row] >> 8) * image.stride + (x[row] >> 8) + (image.inside - image.stride - 1),
        ),
        stride: image.stride as u16,
        fractions: rows(
            #[inline(always)]
            |row| ((x[row] & 255) | (y[row] << 8)).bitcast(),
        ),
    }
}

/// Mixes a square. `pair` gives the left and right texels of its upper or lower row.
#[inline(always)]
pub fn mix_square<S: Simd>(simd: S, fractions: S::u32s, pair: impl Fn(bool) -> (S::u32s, S::u32s)) -> Colours<S> {
    let (across, down) = (Share::new(simd, fractions & 255), Share::new(simd, (fractions >> 8) & 255));
    let ((a, b), (c, d)) = (pair(false), pair(true));
    let top = Colours::<S>::unpack(a).mix(Colours::unpack(b), across);
    top.mix(Colours::<S>::unpack(c).mix(Colours::unpack(d), across), down)
}

/// The bearing of a direction in turns, clockwise from -Z when seen from above, to within 0.00002 of a turn.
#[inline(always)]
pub fn bearing<S: Simd>(simd: S, x: S::f32s, z: S::f32s) -> S::f32s {
    let (across, along) = (x.abs(), z.abs());
    // The arctangent about the diagonal needs no octants, only a ratio from -1 to 1.
    let t = (across - along) / (across + along + f32::MIN_POSITIVE);
    let s = t * t;
    let quarter = t * (((s * -0.006_205 + 0.023_279) * s - 0.051_116) * s + 0.159_030) + 0.125;
    z.simd_gt(0.0).select(S::f32s::splat(simd, 0.5) - quarter, quarter).copysign(x)
}
