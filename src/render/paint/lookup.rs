//! From a cell's pixels to places in a texture.
//!
//! A coordinate counts 65536 to a repeat, so keeping its low 16 bits wraps it, for a texture of any size. Two of them
//! share a lane, and one multiplication scales both to texels.
//!
//! Only operations that every instruction set rounds alike are used: no fused multiply-add, no estimates.

use fearless_simd::prelude::*;

use super::brush::{Brush, Linear, Panorama, Texturing};
use super::cells::{BATCH, Cells, Rows, TALL, WIDEST, rows};
use super::curves::Curves;
use super::gather::Places;
use super::perspective::Perspective;
use crate::world::mipmap::{Image, LEVELS, REPEAT};

/// For each patch, the mip level whose texels are nearest a pixel in size. A vector holds several patches here.
#[inline(always)]
pub fn choose_levels<S: Simd>(simd: S, brush: &Brush, texture: &Texturing, cells: &Cells, levels: &mut [u32; BATCH]) {
    if let Some(panorama) = brush.panorama {
        return levels.fill(panorama.level.min(LEVELS as u32 - 1));
    }
    let ([[across_u, across_v], [down_u, down_v]], [a, b, c], lanes) = (texture.steps, brush.divisor, S::f32s::LEN);
    for first in (0..cells.patches).step_by(lanes) {
        let (left, top) = cells.corners(simd, first);
        let (x, y) = (left + 0.5 * (WIDEST - 1) as f32, top + 0.5 * (TALL - 1) as f32);
        let (across_u, across_v) = (y * across_u[0] + across_u[1], y * across_v[0] + across_v[1]);
        let (down_u, down_v) = (x * down_u[0] + down_u[1], x * down_v[0] + down_v[1]);
        let divisor = (x * a + y * b + c).max(texture.range[0]).min(texture.range[1]);
        let (squared, steps) =
            (divisor * divisor, (across_u * across_u + across_v * across_v).max(down_u * down_u + down_v * down_v));
        // Half the exponent is the logarithm of the step, and starting one lower rounds it to the nearest.
        let exponent = ((steps / (squared * squared)).bitcast::<S::u32s>() >> 23) & 0xff;
        ((exponent.max(126) - 126) >> 1).min(LEVELS as u32 - 1).store_slice(&mut levels[first..][..lanes]);
    }
}

/// One batch's view of one texture.
pub struct Lookup<'a, S: Simd> {
    pub simd: S,
    pub cells: &'a Cells<'a>,
    pub perspective: &'a Perspective<S>,
    pub levels: &'a [u32; BATCH],
    pub curves: &'a Curves,
    pub texture: Texturing<'a>,
    pub divisor: Linear,
    pub panorama: Option<Panorama>,
}

impl<'a, S: Simd> Lookup<'a, S> {
    #[inline(always)]
    pub fn places(&self, cell: usize) -> Places<'a, S> {
        let image = &self.texture.mipmap.levels[self.levels[self.cells.patch(cell)] as usize % LEVELS];
        let coordinates = if self.curves.has(self.cells.patch(cell)) {
            self.perspective.curved(self.simd, self.cells, cell, self.curves)
        } else {
            paired::<S>(image, self.coordinates(cell), self.texture.mipmap.clamped)
        };
        Places { image, coordinates }
    }

    #[inline(always)]
    fn coordinates(&self, cell: usize) -> [Rows<S::f32s>; 2] {
        let (simd, cells, [u, v]) = (self.simd, self.cells, self.texture.uv);
        let Some(sky) = self.panorama else {
            return [self.perspective.divided(simd, cells, cell, u), self.perspective.divided(simd, cells, cell, v)];
        };
        let (x, y, z) =
            (cells.evaluate(simd, cell, u), cells.evaluate(simd, cell, v), cells.evaluate(simd, cell, self.divisor));
        [
            rows!(|row| bearing(simd, x[row], z[row]) * (sky.repeats * REPEAT)),
            rows!(|row| {
                (y[row] / (x[row] * x[row] + y[row] * y[row] + z[row] * z[row]).sqrt() * sky.slope + sky.top) * REPEAT
            }),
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
