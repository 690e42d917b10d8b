//! Finds the light at each pixel of a batch: between a face's corners or in its light map, and from lamps.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::batch::Batch;
use super::curves::{Curves, Demand};
use super::gradients::{FINE_BITS, Gradients, Lamplight, Light};
use super::lookup;
use super::perspective::Perspective;
use crate::render::shade::colours::Colours;
use crate::render::shade::gather::{Gather, Places};
use crate::render::shade::lamps::falling;
use crate::render::shade::strip::{BATCH, Rows, rows};
use crate::render::shade::vectors::{Triple, each, recip};

/// The kinds of light, so that each has its own copy of the last loop.
pub const FLAT: u8 = 0;
pub const GREY: u8 = 1;
pub const COLOURED: u8 = 2;
pub const MAPPED: u8 = 3;

pub struct Lights<S: Simd> {
    /// Grey light fills only the first half of each.
    pub of_strips: [Rows<Colours<S>>; BATCH],
    curves: [Curves; 2],
}

impl<S: Simd> Lights<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { of_strips: [[Colours::zero(simd); _]; _], curves: [Curves::NONE; 2] }
    }

    /// Returns a bit for each patch whose light needs no division.
    #[inline(always)]
    pub fn fit<const LIGHT: u8>(&mut self, simd: S, gradients: &Gradients, batch: &Batch) -> u64 {
        let ([first, second], [red, green, blue]) = (&mut self.curves, gradients.shade);
        let in_range = Demand::Within((0.0, (gradients.full_light() + 1.0) * (1 << FINE_BITS) as f32));
        match LIGHT {
            FLAT => return u64::MAX,
            MAPPED if gradients.light == Light::Flat => return u64::MAX,
            GREY if gradients.light == Light::Fading => return u64::MAX,
            GREY => first.fit(simd, batch, gradients.divisor, [(red, in_range); 2]),
            COLOURED => {
                first.fit(simd, batch, gradients.divisor, [(blue, in_range), (red, in_range)]);
                second.fit(simd, batch, gradients.divisor, [(green, in_range); 2]);
                first.fitted &= second.fitted;
            }
            _ => {
                let on_map = |axis| (gradients.shade[axis], Demand::Within(gradients.lightmap.1.limits(axis, true)));
                first.fit(simd, batch, gradients.divisor, [on_map(0), on_map(1)]);
            }
        }
        first.fitted
    }

    #[inline(always)]
    pub fn fade(&mut self, simd: S, gradients: &Gradients, batch: &Batch) {
        let [light, [least, most, _], _] = gradients.shade;
        for strip in batch.all() {
            let values = batch.evaluate(simd, strip, light);
            let grey = channel::<S>(rows!(|row| values[row].max(least).min(most)), gradients.full_light());
            rows!(|row| self.of_strips[strip][row].red_blue = (grey[row] | (grey[row] << 16)).bitcast());
        }
    }

    /// Gouraud shading.
    #[inline(always)]
    pub fn blend_corners<const LIGHT: u8>(
        &mut self,
        simd: S,
        gradients: &Gradients,
        batch: &Batch,
        perspective: &Perspective<S>,
    ) {
        let (full, [red, green, blue], [first, second]) = (gradients.full_light(), gradients.shade, &self.curves);
        for strip in batch.all() {
            let lights = &mut self.of_strips[strip];
            if first.has(batch.patch(strip)) {
                let red_blue = perspective.curved(simd, batch, strip, first);
                rows!(|row| lights[row].red_blue = red_blue[row] >> FINE_BITS);
                if LIGHT == COLOURED {
                    let green = perspective.curved(simd, batch, strip, second);
                    rows!(|row| lights[row].alpha_green = green[row] >> FINE_BITS);
                }
                continue;
            }
            let red = channel::<S>(perspective.divided(simd, batch, strip, red), full);
            if LIGHT == GREY {
                rows!(|row| lights[row].red_blue = (red[row] | (red[row] << 16)).bitcast());
            } else {
                let green = channel::<S>(perspective.divided(simd, batch, strip, green), full);
                let blue = channel::<S>(perspective.divided(simd, batch, strip, blue), full);
                *lights = rows!(|row| Colours::from_channels(red[row], green[row], blue[row]));
            }
        }
    }

    /// Even light, in the range of baked light.
    #[inline(always)]
    pub fn fill(&mut self, simd: S, colour: Vec3, batch: &Batch) {
        self.of_strips[batch.all()].fill([as_baked(Triple::splat(simd, colour)); _]);
    }

    /// Adds to baked light, and like that is worked out for every other row.
    #[simd]
    pub fn add_lamps(&mut self, simd: S, lamplight: &Lamplight, batch: &Batch) {
        let Lamplight { ref lamps, eye, ray: [x, y, z], nearness, normal, tint } = *lamplight;
        let (normal, tint, most) = (Triple::splat(simd, normal), Triple::splat(simd, tint), S::u16s::splat(simd, 255));
        for strip in batch.all() {
            let (x, y) = (batch.evaluate(simd, strip, x), batch.evaluate(simd, strip, y));
            let (z, nearness) = (batch.evaluate(simd, strip, z), batch.evaluate(simd, strip, nearness));
            for (row, pair) in [1, 2].into_iter().zip(self.of_strips[strip].chunks_mut(2)) {
                let points = Triple::<S>(x[row], y[row], z[row]).times(recip::<S>(nearness[row].max(1e-12)));
                let added = as_baked(falling(simd, lamps, eye, points, normal) * tint);
                pair.fill(Colours {
                    red_blue: (pair[0].red_blue + added.red_blue).min(most),
                    alpha_green: (pair[0].alpha_green + added.alpha_green).min(most),
                });
            }
        }
    }

    /// Baked light is soft, so it is read for every other row.
    #[inline(always)]
    pub fn read_map(
        &mut self,
        simd: S,
        gradients: &Gradients,
        batch: &Batch,
        perspective: &Perspective<S>,
        gather: &mut Gather<S>,
    ) {
        let ((texels, image), [u, v, _], [curves, _]) = (&gradients.lightmap, gradients.shade, &self.curves);
        gather.squares::<2>(
            simd,
            texels,
            batch.count,
            #[inline(always)]
            |strip| {
                let [_, upper, lower, _] = if curves.has(batch.patch(strip)) {
                    perspective.curved(simd, batch, strip, curves)
                } else {
                    let uv = [perspective.divided(simd, batch, strip, u), perspective.divided(simd, batch, strip, v)];
                    lookup::paired::<S>(image, uv, [true; 2])
                };
                // Seeing that the size never changes, the compiler would widen it once and spoil `high_product`.
                Places {
                    image: std::hint::black_box(image),
                    coordinates: [upper, lower, lower, lower],
                    sharpness: [1; 2],
                }
            },
            #[inline(always)]
            |strip, [upper, lower, ..]| self.of_strips[strip] = [upper, upper, lower, lower],
        );
    }
}

#[inline(always)]
fn channel<S: Simd>(values: Rows<S::f32s>, full: f32) -> Rows<S::u32s> {
    rows!(|row| (values[row].to_int::<S::i32s>() >> FINE_BITS).max(0).min(full as i32).bitcast())
}

/// With 128 for a light of 1, and no more than 255.
#[inline(always)]
fn as_baked<S: Simd>(light: Triple<S>) -> Colours<S> {
    let Triple(red, green, blue) = each!(light, |channel| (channel * 128.0 + 0.5).max(0.0).min(255.0));
    let (red, green, blue) = (red.to_int::<S::i32s>(), green.to_int::<S::i32s>(), blue.to_int::<S::i32s>());
    Colours::from_channels(red.bitcast(), green.bitcast(), blue.bitcast())
}
