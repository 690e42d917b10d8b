//! Decides, for each patch, which mip levels are read and where. A vector holds several patches here.

use fearless_simd::prelude::*;

use super::batch::Batch;
use super::gradients::{Gradients, Texturing};
use crate::render::settings::Filter;
use crate::render::shade::footprint::Steps;
use crate::render::shade::strip::{BATCH, TALL, WIDEST};
use crate::render::shade::vectors::recip;
use crate::world::mipmap::{LEVELS, REPEAT};

/// The most taps along a footprint, in its finer level.
const MOST_TAPS: usize = 8;

/// One reading of a texture, for all of a strip.
#[derive(Clone, Copy, Default)]
pub struct Tap {
    /// From each pixel's own coordinates, in units of [`REPEAT`].
    pub offset: [f32; 2],
    /// In 256ths.
    pub share: u16,
    pub strip: u8,
    pub level: u8,
    /// Whether it is the last of its strip's.
    pub is_last: bool,
}

/// What is decided for each patch of a batch. See [`Footprint`](crate::render::shade::footprint::Footprint).
pub struct Taps {
    pub levels: [u32; BATCH],
    pub sharpness: [[u32; BATCH]; 2],
    /// Whether any patch needs more than one tap. Only then are the rest filled in.
    pub has_several: bool,
    coarser: [u32; BATCH],
    counts: [f32; BATCH],
    strides: [[f32; BATCH]; 2],
    list: [Tap; BATCH * (MOST_TAPS + MOST_TAPS / 2)],
}

impl Taps {
    pub fn new() -> Self {
        Self {
            levels: [0; _],
            sharpness: [[1; _]; _],
            has_several: false,
            coarser: [0; _],
            counts: [0.0; _],
            strides: [[0.0; _]; _],
            list: [Tap::default(); _],
        }
    }

    #[inline(always)]
    pub fn choose<S: Simd>(&mut self, simd: S, gradients: &Gradients, texture: &Texturing, batch: &Batch) {
        self.has_several = false;
        if let Some(panorama) = gradients.panorama {
            return self.levels.fill(panorama.level.min(LEVELS as u32 - 1));
        }
        let lanes = S::f32s::LEN;
        for first in (0..batch.patches).step_by(lanes) {
            let steps = steps(simd, gradients, texture, batch, first);
            if texture.filter != Filter::Anisotropic {
                steps.nearest_level().store_slice(&mut self.levels[first..][..lanes]);
                continue;
            }
            let footprint = steps.footprint(MOST_TAPS as f32);
            footprint.level.store_slice(&mut self.levels[first..][..lanes]);
            footprint.coarser.store_slice(&mut self.coarser[first..][..lanes]);
            footprint.taps.store_slice(&mut self.counts[first..][..lanes]);
            for axis in 0..2 {
                let texel = REPEAT / f32::from(texture.mipmap.levels[0].size[axis]);
                (footprint.stride[axis] * texel).store_slice(&mut self.strides[axis][first..][..lanes]);
                if texture.is_crisp {
                    let sharpness = steps.magnification(axis).to_int::<S::i32s>().bitcast::<S::u32s>();
                    sharpness.max(1).min(128).store_slice(&mut self.sharpness[axis][first..][..lanes]);
                }
            }
            let several = footprint.taps.simd_gt(1.0).to_bitmask() | footprint.coarser.simd_gt(0).to_bitmask();
            self.has_several |= (several.trailing_zeros() as usize) < lanes.min(batch.patches - first);
        }
    }

    /// Lists the taps of every strip, and returns how many there are.
    #[inline(always)]
    pub fn list(&mut self, batch: &Batch) -> usize {
        let mut listed = 0;
        for strip in batch.all() {
            let patch = batch.patch(strip);
            let (count, coarser) = ((self.counts[patch] as usize).clamp(1, MOST_TAPS), self.coarser[patch]);
            let stride = [self.strides[0][patch], self.strides[1][patch]];
            let first = Tap { strip: strip as u8, level: self.levels[patch] as u8, ..Tap::default() };
            listed += spread(&mut self.list[listed..][..count], first, stride, 256 - coarser);
            if coarser != 0 {
                // Texels twice as wide need half as many taps.
                let fewer = count.div_ceil(2);
                let stride = stride.map(|stride| stride * count as f32 / fewer as f32);
                listed +=
                    spread(&mut self.list[listed..][..fewer], Tap { level: first.level + 1, ..first }, stride, coarser);
            }
            self.list[listed - 1].is_last = true;
        }
        listed
    }

    #[inline(always)]
    pub fn listed(&self, count: usize) -> &[Tap] {
        &self.list[..count]
    }
}

/// Lays taps out in a line about the pixel, with shares that add up to `total`. Returns how many.
#[inline(always)]
fn spread(taps: &mut [Tap], like: Tap, stride: [f32; 2], total: u32) -> usize {
    let count = taps.len();
    let (each, mut given) = (total as f32 / count as f32, 0);
    for (index, tap) in taps.iter_mut().enumerate() {
        let (along, due) = (index as f32 - 0.5 * (count - 1) as f32, (each * (index + 1) as f32 + 0.5) as u16);
        *tap = Tap { offset: [stride[0] * along, stride[1] * along], share: due - given, ..like };
        given = due;
    }
    count
}

/// At the middle of each of a vector of patches.
#[inline(always)]
fn steps<S: Simd>(simd: S, gradients: &Gradients, texture: &Texturing, batch: &Batch, first: usize) -> Steps<S> {
    let (left, top) = batch.corners(simd, first);
    let (x, y) = (left + 0.5 * (WIDEST - 1) as f32, top + 0.5 * (TALL - 1) as f32);
    let [a, b, c] = gradients.divisor;
    let divisor = (x * a + y * b + c).max(texture.range[0]).min(texture.range[1]);
    let scale = recip::<S>(divisor * divisor);
    let [u, v] = texture.turns;
    Steps {
        across: [(y * u.z - u.y) * scale, (y * v.z - v.y) * scale],
        down: [(x * -u.z + u.x) * scale, (x * -v.z + v.x) * scale],
    }
}
