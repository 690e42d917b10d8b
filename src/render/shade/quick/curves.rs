//! Saves most of the divisions, by following perspective with a short polynomial.
//!
//! A value that is linear over a face is `f / q` on screen, and both of those are linear. From a point where it is
//! `v`, a step that adds `df` and `dq` takes it to `v + (df - v dq) / q * (1 - dq / q + ...)`. Away from the face's
//! horizon `dq / q` is small, and the terms shown are enough. They take one division for a patch, a vector of patches
//! at a time, and then only 16-bit arithmetic for the pixels, two values at a time.
//!
//! A patch gets a curve only if that moves no value by more than a third of a pixel. The rest divide at each pixel.

use fearless_simd::prelude::*;

use super::batch::Batch;
use super::gradients::Linear;
use crate::render::shade::strip::{BATCH, Rows, WIDEST};

/// How many pixels from the horizon a patch must be, across and down.
const HORIZON: [f32; 2] = [44.0, 32.0];
/// The most that a value may change from pixel to pixel, for its terms to fit in 16 bits.
const STEEPEST: f32 = 1900.0;
/// Adding this rounds a small number, and leaves it in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// What else a value must do in a patch, for a curve to serve.
#[derive(Clone, Copy)]
pub enum Demand {
    /// Change by so much a pixel that the terms' rounding moves no texel's edge far.
    Sharp,
    /// Stay between these, so that it needs no clamp.
    Within((f32, f32)),
}

/// Two values over each patch of a batch, as `start + across X + bend X² + (down + twist X) Y`.
pub struct Curves {
    /// One bit for each patch that has a curve.
    pub fitted: u64,
    /// In that order, with the second value's above the first's.
    terms: [[u32; BATCH]; 5],
}

/// `X / 16` and `X² / 256` for each lane, in 65536ths, by where a strip lies within its patch.
pub struct Columns<S: Simd>([[S::i16s; 2]; WIDEST / 4]);

impl<S: Simd> Columns<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let mut columns = [[S::i16s::splat(simd, 0); 2]; _];
        for (quarter, powers) in columns.iter_mut().enumerate() {
            let x = S::i16s::from_fn(simd, |half| (4 * quarter + half / 2) as i16 - WIDEST as i16 / 2);
            *powers = [x << 12, (x * x) << 8];
        }
        Self(columns)
    }
}

impl Curves {
    pub const NONE: Self = Self { fitted: 0, terms: [[0; _]; _] };

    #[inline(always)]
    pub fn fit<S: Simd>(&mut self, simd: S, batch: &Batch, divisor: Linear, values: [(Linear, Demand); 2]) {
        let ([a, b, c], lanes) = (divisor, S::f32s::LEN);
        self.fitted = 0;
        for first in (0..batch.patches).step_by(lanes) {
            let (left, top) = batch.corners(simd, first);
            let (x, y) = (left + (WIDEST / 2) as f32, top + 1.0);
            let q = x * a + y * b + c;
            let scale = S::f32s::splat(simd, 1.0) / q;
            let centre = Centre::<S> { x, y, scale, across: scale * a, down: scale * b };
            let ((low, low_fits), (high, high_fits)) = (centre.fit(values[0]), centre.fit(values[1]));
            for term in 0..self.terms.len() {
                ((low[term] & 0xffff) | (high[term] << 16)).store_slice(&mut self.terms[term][first..][..lanes]);
            }
            let is_gentle = q.simd_gt(HORIZON[0] * a.abs() + HORIZON[1] * b.abs());
            self.fitted |= ((is_gentle & low_fits & high_fits).to_bitmask()) << first;
        }
    }

    #[inline(always)]
    pub fn has(&self, patch: usize) -> bool {
        self.fitted >> patch & 1 != 0
    }

    /// The two values at each pixel of a strip whose patch has a curve.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, columns: &Columns<S>, batch: &Batch, strip: usize) -> Rows<S::u16s> {
        let ([x, squared], patch) = (columns.0[batch.column(strip) / 4], batch.patch(strip));
        let (start, across, bend) = (self.term(simd, 0, patch), self.term(simd, 1, patch), self.term(simd, 2, patch));
        let second: S::u16s = (start + scaled::<S>(across, x) + scaled::<S>(bend, squared)).bitcast();
        let step: S::u16s = (self.term(simd, 3, patch) + scaled::<S>(self.term(simd, 4, patch), x)).bitcast();
        [second - step, second, second + step, second + step + step]
    }

    #[inline(always)]
    fn term<S: Simd>(&self, simd: S, term: usize, patch: usize) -> S::i16s {
        S::u32s::splat(simd, self.terms[term][patch]).bitcast()
    }
}

/// Where `X` and `Y` are 0, in a vector of patches.
struct Centre<S: Simd> {
    x: S::f32s,
    y: S::f32s,
    /// `1 / q`
    scale: S::f32s,
    /// `dq / q`, for a step of one pixel.
    across: S::f32s,
    down: S::f32s,
}

impl<S: Simd> Centre<S> {
    /// One value's terms, and whether they serve.
    #[inline(always)]
    fn fit(&self, ([a, b, c], demand): (Linear, Demand)) -> ([S::u32s; 5], S::mask32s) {
        let value = (self.x * a + self.y * b + c) * self.scale;
        let (across, down) = (self.scale * a - value * self.across, self.scale * b - value * self.down);
        let slope = across.abs() + down.abs();
        let fits = match demand {
            Demand::Sharp => slope.simd_gt(16.0),
            Demand::Within((least, most)) => {
                // The patch reaches 8 pixels across and 2 down, and perspective and rounding add a little.
                let reach = across.abs() * 11.0 + down.abs() * 3.0 + 8.0;
                (value - reach).simd_gt(least) & (value + reach).simd_lt(most)
            }
        };
        // Between -8 and 8, 48 X is the line nearest to X³. The 1 and the half make up for what `scaled` drops.
        let terms = [
            (value + 1.0).to_int::<S::i32s>().bitcast(),
            (across * (self.across * self.across * (48.0 * 16.0) + 16.0) + ROUNDER).bitcast(),
            (across * (self.across * -256.0) + ROUNDER).bitcast(),
            (down + 0.5 + ROUNDER).bitcast(),
            ((across * self.down + down * self.across) * -16.0 + ROUNDER).bitcast(),
        ];
        (terms, fits & slope.simd_lt(STEEPEST))
    }
}

/// Each value times a fraction in 65536ths. Written lane by lane, it compiles to the one instruction for it.
#[inline(always)]
fn scaled<S: Simd>(values: S::i16s, fractions: S::i16s) -> S::i16s {
    S::i16s::from_fn(
        values.token(),
        #[inline(always)]
        |lane| ((i32::from(values[lane]) * i32::from(fractions[lane])) >> 16) as i16,
    )
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use glam::{DVec3, Vec3, dvec3};

    use super::*;
    use crate::render::masks::Block;
    use crate::render::shade::quick::masks::PixelMasks;

    /// The most pixels by which a curve is off in one block, if any patch has a curve.
    #[inline(always)]
    fn worst_error<S: Simd>(simd: S, divisor: Linear, value: Linear) -> Option<f64> {
        let (mut batch, mut curves, lanes) = (Batch::new([0; 2]), Curves::NONE, S::u32s::LEN);
        batch.refill(lanes, &PixelMasks::of_one_sample(&[Block { rows: [u32::MAX; _], x: 0, y: 0 }]), 0);
        curves.fit(simd, &batch, divisor, [(value, Demand::Sharp); 2]);
        let [divisor, value] = [divisor, value].map(|function| Vec3::from(function).as_dvec3());
        let (exact, mut worst) = (|pixel: DVec3| value.dot(pixel) / divisor.dot(pixel), None);
        for strip in batch.all().filter(|&strip| curves.has(batch.patch(strip))) {
            let found = curves.at(simd, &Columns::new(simd), &batch, strip);
            let (x, y) = (batch.evaluate(simd, strip, [1.0, 0.0, 0.0]), batch.evaluate(simd, strip, [0.0, 1.0, 0.0]));
            for (row, lane) in (0..found.len()).flat_map(|row| (0..lanes).map(move |lane| (row, lane))) {
                let pixel = dvec3(x[row][lane].into(), y[row][lane].into(), 1.0);
                let step = |way: DVec3| (exact(pixel + 0.5 * way) - exact(pixel - 0.5 * way)).abs();
                let off = found[row][2 * lane].wrapping_sub(exact(pixel).floor() as i64 as u16) as i16;
                worst = Some((f64::from(off).abs() / (step(DVec3::X) + step(DVec3::Y))).max(worst.unwrap_or(0.0)));
            }
        }
        worst
    }

    #[test]
    fn no_curve_is_a_third_of_a_pixel_off() {
        let (mut random, mut errors) = (fastrand::Rng::with_seed(1), Vec::new());
        for _ in 0..20_000 {
            let mut around = |most: f32| (2.0 * random.f32() - 1.0) * most * random.f32().powi(2);
            let (divisor, value) = ([around(0.2), around(0.2), 1.0], [around(4000.0), around(4000.0), around(1e5)]);
            errors.extend(dispatch!(Level::new(), simd => worst_error(simd, divisor, value)));
        }
        let worst = errors.iter().copied().fold(0.0, f64::max);
        assert!(errors.len() > 5000 && worst < 1.0 / 3.0, "{worst} in {}", errors.len());
    }
}
