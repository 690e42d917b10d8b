//! Reads a texture for a vector of pixels, each of which may want another mip level.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use crate::render::settings::Filter;
use crate::render::shade::footprint::Steps;
use crate::render::shade::gather::pairs_at;
use crate::render::shade::vectors::{Triple, each, one_minus, saturate};
use crate::scene::Map;
use crate::world::mipmap::{LEVELS, MipMap};

/// The most taps along a footprint, in each of two levels.
const MOST_TAPS: f32 = 4.0;

/// Both sets of texture coordinates, and what a step of one pixel adds to them.
pub struct Coordinates<S: Simd> {
    pub uv: [S::f32s; 4],
    pub across: [S::f32s; 4],
    pub down: [S::f32s; 4],
}

/// Channels from 0 to 1.
pub struct Texel<S: Simd> {
    pub colour: Triple<S>,
    pub alpha: S::f32s,
}

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    pub map: Map,
    pub mipmap: &'a MipMap,
    pub filter: Filter,
    /// Whether it holds colours that are wanted as linear light.
    pub is_light: bool,
}

impl Sampler<'_> {
    #[simd]
    pub fn read<S: Simd>(&self, simd: S, coordinates: &Coordinates<S>) -> Texel<S> {
        let [width, height] = self.mipmap.levels[0].size.map(f32::from);
        let offset = self.map.uv_transform.translation * self.mipmap.scale;
        let [u, v] = self.turned::<S>(&coordinates.uv);
        let uv = [u + offset.x, v + offset.y];
        let (across, down) = (self.turned::<S>(&coordinates.across), self.turned::<S>(&coordinates.down));
        let steps =
            Steps::<S> { across: [across[0] * width, across[1] * height], down: [down[0] * width, down[1] * height] };

        let mut sum = Sum::new(simd, self.is_light);
        if self.filter == Filter::Anisotropic {
            self.along_footprint(simd, uv, &steps, &mut sum);
        } else {
            let level = Level::new(simd, self.mipmap, steps.nearest_level());
            level.add(simd, uv, self.filter == Filter::Bilinear, None, S::f32s::splat(simd, 1.0), &mut sum);
        }
        sum.texel()
    }

    /// The map's own set, turned and scaled as it asks.
    #[inline(always)]
    fn turned<S: Simd>(&self, sets: &[S::f32s; 4]) -> [S::f32s; 2] {
        let (u, v) = if self.map.uses_second_uv { (sets[2], sets[3]) } else { (sets[0], sets[1]) };
        let matrix = self.map.uv_transform.matrix2;
        let (of_u, of_v) = (matrix.x_axis * self.mipmap.scale, matrix.y_axis * self.mipmap.scale);
        [u * of_u.x + v * of_v.x, u * of_u.y + v * of_v.y]
    }

    #[inline(always)]
    fn along_footprint<S: Simd>(&self, simd: S, uv: [S::f32s; 2], steps: &Steps<S>, sum: &mut Sum<S>) {
        let footprint = steps.footprint(MOST_TAPS);
        let [width, height] = self.mipmap.levels[0].size.map(f32::from);
        let stride = [footprint.stride[0] * width.recip(), footprint.stride[1] * height.recip()];
        let sharpness = if self.map.is_crisp { Some([steps.magnification(0), steps.magnification(1)]) } else { None };
        let coarser = footprint.coarser.bitcast::<S::i32s>().to_float::<S::f32s>() * (1.0 / 256.0);
        for (level, total) in [(footprint.level, one_minus::<S>(coarser)), (footprint.level + 1, coarser)] {
            if total.simd_le(0.0).all_true() {
                continue;
            }
            let (level, each, mut tap) = (Level::new(simd, self.mipmap, level), total / footprint.taps, 0.0);
            while (footprint.taps.simd_gt(tap) & total.simd_gt(0.0)).any_true() {
                let along = (footprint.taps - 1.0) * -0.5 + tap;
                let share = footprint.taps.simd_gt(tap).select(each, S::f32s::splat(simd, 0.0));
                level.add(simd, [uv[0] + stride[0] * along, uv[1] + stride[1] * along], true, sharpness, share, sum);
                tap += 1.0;
            }
        }
    }
}

/// Texels, each times its share.
struct Sum<S: Simd> {
    colour: Triple<S>,
    alpha: S::f32s,
    /// Of the colours' squares, if they are to be mixed as light.
    squares: Option<Triple<S>>,
}

impl<S: Simd> Sum<S> {
    #[inline(always)]
    fn new(simd: S, is_light: bool) -> Self {
        let zero = Triple::splat(simd, Vec3::ZERO);
        Self { colour: zero, alpha: zero.0, squares: is_light.then_some(zero) }
    }

    #[inline(always)]
    fn add(&mut self, texels: S::u32s, share: S::f32s) {
        let colour = Triple::<S>(channel::<S>(texels, 16), channel::<S>(texels, 8), channel::<S>(texels, 0));
        self.colour = self.colour + colour.times(share);
        self.alpha += channel::<S>(texels, 24) * share;
        if let Some(squares) = &mut self.squares {
            *squares = *squares + colour.times(share) * colour;
        }
    }

    /// The mean of some colours' light is the light of their mean, plus their variance times half the curve's bend.
    /// That saves decoding each texel.
    #[inline(always)]
    fn texel(&self) -> Texel<S> {
        let (mean, alpha) = (each!(self.colour, |sum| sum * (1.0 / 255.0)), self.alpha * (1.0 / 255.0));
        let Some(squares) = self.squares else { return Texel { colour: mean, alpha } };
        let variance = each!(squares, |sum| sum * (1.0 / (255.0 * 255.0))) - mean * mean;
        Texel { colour: mean.decoded() + variance * each!(mean, |mean| mean * 0.8 + 0.745), alpha }
    }
}

#[inline(always)]
fn channel<S: Simd>(texels: S::u32s, shift: u32) -> S::f32s {
    ((texels >> shift) & 0xff).bitcast::<S::i32s>().to_float()
}

/// One mip level for each lane.
struct Level<'a, S: Simd> {
    mipmap: &'a MipMap,
    first: S::u32s,
    stride: S::u32s,
    size: [S::f32s; 2],
}

impl<'a, S: Simd> Level<'a, S> {
    #[inline(always)]
    fn new(simd: S, mipmap: &'a MipMap, level: S::u32s) -> Self {
        let [width, height] = mipmap.levels[0].size.map(u32::from);
        let (width, height) =
            ((S::u32s::splat(simd, width) >> level).max(1), (S::u32s::splat(simd, height) >> level).max(1));
        Self {
            mipmap,
            first: S::u32s::from_fn(
                simd,
                #[inline(always)]
                |lane| mipmap.levels[level[lane] as usize % LEVELS].first,
            ),
            stride: width + 1,
            size: [width.bitcast::<S::i32s>().to_float(), height.bitcast::<S::i32s>().to_float()],
        }
    }

    /// Adds a share of one tap to `sum`. For `sharpness`, see [`Places`](crate::render::shade::gather::Places).
    #[inline(always)]
    fn add(
        &self,
        simd: S,
        uv: [S::f32s; 2],
        is_mixed: bool,
        sharpness: Option<[S::f32s; 2]>,
        share: S::f32s,
        sum: &mut Sum<S>,
    ) {
        let (x, y) = (self.place(0, uv[0], is_mixed), self.place(1, uv[1], is_mixed));
        let index = self.first + whole::<S>(y) * self.stride + whole::<S>(x);
        let upper = pairs_at(simd, &self.mipmap.texels, index);
        if !is_mixed {
            return sum.add(upper.0, share);
        }
        let (mut across, mut down) = (x - x.floor(), y - y.floor());
        if let Some(sharpness) = sharpness {
            across = saturate::<S>((across - 0.5) * sharpness[0] + 0.5);
            down = saturate::<S>((down - 0.5) * sharpness[1] + 0.5);
        }
        let lower = pairs_at(simd, &self.mipmap.texels, index + self.stride);
        for ((left, right), share) in [(upper, share - share * down), (lower, share * down)] {
            sum.add(left, share - share * across);
            sum.add(right, share * across);
        }
    }

    /// A coordinate in texels: of the texel itself, or of the first of those that are mixed.
    #[inline(always)]
    fn place(&self, axis: usize, coordinate: S::f32s, is_mixed: bool) -> S::f32s {
        let (size, back) = (self.size[axis], if is_mixed { 0.5 } else { 0.0 });
        if self.mipmap.clamped[axis] {
            return (coordinate * size - back).max(0.0).min(size - 1.0);
        }
        let place = (coordinate - coordinate.floor()) * size - back;
        place.simd_lt(0.0).select(place + size, place).min(size * (1.0 - f32::EPSILON))
    }
}

#[inline(always)]
fn whole<S: Simd>(number: S::f32s) -> S::u32s {
    number.to_int::<S::i32s>().bitcast()
}
