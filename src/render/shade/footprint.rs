//! How to sample the patch of texture that one pixel covers.
//!
//! On a slanted floor that patch is long and thin. One mip level cannot match it both ways: it blurs across, or
//! sparkles along. So the level is chosen for the width, and several taps are spread over the length.
//!
//! ```text
//!     +-------------------------------+
//!     |   o       o       o       o   |   width
//!     +-------------------------------+
//!                  length
//! ```
//!
//! Both follow from matching spreads. A pixel `n` texels wide has a variance of `n² / 12`, and a bilinear tap in a
//! level whose texels are `s` wide has `(s² - 1) / 4` more than one in the finest.

use fearless_simd::prelude::*;

use crate::world::mipmap::LEVELS;

/// Within this share of a mip level, the next is not worth reading.
const ONE_LEVEL: f32 = 0.25;
/// A footprint is given this much more variance than its pixel has. At exactly that, fine textures shimmer in a pan.
const SOFTNESS: f32 = 2.6;
/// How far apart taps may be, in texels of the level that a footprint would have without that softness.
const SPACING: f32 = 1.3;

/// Texels of the finest level that go by in a step of one pixel.
#[derive(Clone, Copy)]
pub struct Steps<S: Simd> {
    /// Of `u` and `v`.
    pub across: [S::f32s; 2],
    pub down: [S::f32s; 2],
}

/// For each lane.
pub struct Footprint<S: Simd> {
    /// The finer of two mip levels, and the coarser one's share in 256ths.
    pub level: S::u32s,
    pub coarser: S::u32s,
    pub taps: S::f32s,
    /// From one tap to the next, in texels of the finest level.
    pub stride: [S::f32s; 2],
}

impl<S: Simd> Steps<S> {
    #[inline(always)]
    fn lengths_squared(&self) -> [S::f32s; 2] {
        let Self { across, down } = *self;
        [across[0] * across[0] + across[1] * across[1], down[0] * down[0] + down[1] * down[1]]
    }

    /// The one mip level whose texels are nearest the longer step in size.
    #[inline(always)]
    pub fn nearest_level(&self) -> S::u32s {
        let [across, down] = self.lengths_squared();
        // Half the exponent is the logarithm of the step, and starting one lower rounds it to the nearest.
        let exponent = (across.max(down).bitcast::<S::u32s>() >> 23) & 0xff;
        ((exponent.max(126) - 126) >> 1).min(LEVELS as u32 - 1)
    }

    /// For `u` and `v`, about how many pixels a texel spans, and at least 1.
    #[inline(always)]
    pub fn magnification(&self, axis: usize) -> S::f32s {
        let step = (self.across[axis].abs() + self.down[axis].abs()).max(1.0 / 128.0).min(1.0);
        S::f32s::splat(step.token(), 1.0) / step
    }

    #[inline(always)]
    pub fn footprint(&self, most_taps: f32) -> Footprint<S> {
        let Self { across, down } = *self;
        let [across_squared, down_squared] = self.lengths_squared();
        let is_across = across_squared.simd_gt(down_squared);
        let length_squared = across_squared.max(down_squared).max(1e-12).min(1e12);
        let area = (across[0] * down[1] - across[1] * down[0]).abs().min(1e12);
        let narrowest = length_squared * (0.4 / (most_taps * most_taps));
        let width_squared = (area * area / length_squared).max(narrowest).min(length_squared);

        // The bits of a float are near enough to its logarithm.
        let texel_squared = width_squared * (SOFTNESS / 3.0) + 1.0;
        let level = (texel_squared.bitcast::<S::u32s>() - 1.0_f32.to_bits()) >> 16;
        let between = (level & 0xff).to_float::<S::f32s>();
        let coarser = ((between - 256.0 * ONE_LEVEL) * (1.0 / (1.0 - 2.0 * ONE_LEVEL))).max(0.0).min(256.0);
        let coarser = coarser.to_int::<S::i32s>().bitcast::<S::u32s>();

        let beyond_width = length_squared - width_squared;
        let spacing_squared = (width_squared * (1.0 / 3.0) + 1.0) * (SPACING * SPACING);
        let taps = ((beyond_width / spacing_squared + 1.0).sqrt() + 0.7).floor().min(most_taps);
        let scale = (beyond_width / (length_squared * (taps * taps - 1.0).max(1.0))).sqrt();
        Footprint {
            level: ((level >> 8) + (coarser >> 8)).min(LEVELS as u32 - 2),
            coarser: coarser & 0xff,
            taps,
            stride: [is_across.select(across[0], down[0]) * scale, is_across.select(across[1], down[1]) * scale],
        }
    }
}
