//! From a strip's pixels to places in a texture.
//!
//! A coordinate counts 65536 to a repeat, so keeping its low 16 bits wraps it, for a texture of any size. Two of them
//! share a lane, and one multiplication scales both to texels.
//!
//! Only operations that every instruction set rounds alike are used: no fused multiply-add, no estimates.

use fearless_simd::prelude::*;

use super::batch::Batch;
use super::curves::Curves;
use super::gradients::{Linear, Panorama, Texturing};
use super::perspective::Perspective;
use super::taps::{Tap, Taps};
use crate::render::shade::gather::{Places, splat_pair};
use crate::render::shade::strip::{Rows, rows};
use crate::world::mipmap::{Image, LEVELS, REPEAT};

/// One batch's view of one texture.
pub struct Lookup<'a, S: Simd> {
    pub simd: S,
    pub batch: &'a Batch<'a>,
    pub perspective: &'a Perspective<S>,
    pub taps: &'a Taps,
    pub curves: &'a Curves,
    pub texture: Texturing<'a>,
    pub divisor: Linear,
    pub panorama: Option<Panorama>,
}

impl<'a, S: Simd> Lookup<'a, S> {
    /// For a strip that has one tap.
    #[inline(always)]
    pub fn places(&self, strip: usize) -> Places<'a, S> {
        self.shifted(strip, self.taps.levels[self.batch.patch(strip)] as usize, None)
    }

    #[inline(always)]
    pub fn places_of_tap(&self, tap: &Tap) -> Places<'a, S> {
        self.shifted(tap.strip.into(), tap.level.into(), Some(tap.offset))
    }

    #[inline(always)]
    fn shifted(&self, strip: usize, level: usize, offset: Option<[f32; 2]>) -> Places<'a, S> {
        let (mipmap, patch) = (self.texture.mipmap, self.batch.patch(strip));
        let image = &mipmap.levels[level % LEVELS];
        let coordinates = if self.curves.has(patch) {
            let own = self.perspective.curved(self.simd, self.batch, strip, self.curves);
            let offset =
                splat_pair(self.simd, offset.map_or([0; 2], |offset| offset.map(|offset| offset as i32 as u16)));
            rows!(|row| own[row] + offset)
        } else {
            let [mut u, mut v] = self.coordinates(strip);
            if let Some([across, down]) = offset {
                (u, v) = (rows!(|row| u[row] + across), rows!(|row| v[row] + down));
            }
            paired::<S>(image, [u, v], mipmap.clamped)
        };
        let sharpness =
            if self.texture.is_crisp { [0, 1].map(|axis| self.taps.sharpness[axis][patch] as u16) } else { [1; 2] };
        Places { image, coordinates, sharpness }
    }

    #[inline(always)]
    fn coordinates(&self, strip: usize) -> [Rows<S::f32s>; 2] {
        let (simd, batch, [u, v]) = (self.simd, self.batch, self.texture.uv);
        let Some(sky) = self.panorama else {
            return [self.perspective.divided(simd, batch, strip, u), self.perspective.divided(simd, batch, strip, v)];
        };
        let x = batch.evaluate(simd, strip, u);
        let y = batch.evaluate(simd, strip, v);
        let z = batch.evaluate(simd, strip, self.divisor);
        let sines = rows!(|row| y[row] / (x[row] * x[row] + y[row] * y[row] + z[row] * z[row]).sqrt());
        [
            rows!(|row| bearing(simd, x[row], z[row]) * (sky.repeats * REPEAT)),
            rows!(|row| (sines[row] * sky.slope + sky.top) * REPEAT),
        ]
    }
}

/// Packs each pixel's coordinates into one lane, v above u. A clamped one stops at the centre of the last texel.
#[inline(always)]
pub fn paired<S: Simd>(image: &Image, [mut u, mut v]: [Rows<S::f32s>; 2], clamped: [bool; 2]) -> Rows<S::u16s> {
    if clamped != [false; 2] {
        let [(least_u, most_u), (least_v, most_v)] = [image.limits(0, clamped[0]), image.limits(1, clamped[1])];
        u = rows!(|row| u[row].max(least_u).min(most_u));
        v = rows!(|row| v[row].max(least_v).min(most_v));
    }
    rows!(|row| ((u[row].to_int::<S::i32s>() & 0xffff) | (v[row].to_int::<S::i32s>() << 16)).bitcast())
}

/// The bearing of a direction in turns, clockwise from -Z when seen from above, to within 0.00002 of a turn.
#[inline(always)]
fn bearing<S: Simd>(simd: S, x: S::f32s, z: S::f32s) -> S::f32s {
    let (across, along) = (x.abs(), z.abs());
    // The arctangent about the diagonal needs no octants, only a ratio from -1 to 1.
    let t = (across - along) / (across + along + f32::MIN_POSITIVE);
    let s = t * t;
    let quarter = t * (((s * -0.006_205 + 0.023_279) * s - 0.051_116) * s + 0.159_030) + 0.125;
    z.simd_gt(0.0).select(S::f32s::splat(simd, 0.5) - quarter, quarter).copysign(x)
}
