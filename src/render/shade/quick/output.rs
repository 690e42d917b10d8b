//! The last stage: multiplies each strip's texels by its light, and writes it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use prefetch_index::prefetch_index;

use super::batch::{Batch, Place};
use super::gradients::{Fogging, Gradients};
use super::light::{FLAT, GREY, MAPPED};
use super::masks::PixelMasks;
use crate::render::masks::ones;
use crate::render::shade::colours::{Colours, both_halves, high_product};
use crate::render::shade::strip::{BATCH, Rows, TALL, rows};
use crate::render::shade::target::{Glass, Target};

/// How far to the right the frame is fetched, so that a store need not wait for it.
const PIXELS_AHEAD: usize = 64;

pub struct Output<'a, 'b, 'c, S: Simd, const LIGHT: u8, const GLASS: bool> {
    simd: S,
    /// In 65536ths.
    opacity: u16,
    is_additive: bool,
    fog: Option<Fogging>,
    flat: Colours<S>,
    lights: &'a [Rows<Colours<S>>; BATCH],
    writer: Writer<'a, 'b, 'c>,
}

/// Where a batch's colours go.
pub struct Writer<'a, 'b, 'c> {
    pub batch: &'a Batch<'a>,
    pub masks: &'a PixelMasks<'a>,
    pub target: &'a mut Target<'b, 'c>,
}

impl<'a, 'b, 'c, S: Simd, const LIGHT: u8, const GLASS: bool> Output<'a, 'b, 'c, S, LIGHT, GLASS> {
    #[inline(always)]
    pub fn new(
        simd: S,
        gradients: &Gradients,
        lights: &'a [Rows<Colours<S>>; BATCH],
        writer: Writer<'a, 'b, 'c>,
    ) -> Self {
        let [red, green, blue] = (gradients.colour * gradients.full_light() + 0.5).as_uvec3().to_array();
        let flat = Colours::from_channels(red.simd_into(simd), green.simd_into(simd), blue.simd_into(simd));
        let Gradients { glass, is_additive, fog, .. } = *gradients;
        Self { simd, opacity: glass.unwrap_or(u16::MAX), is_additive, fog, flat, lights, writer }
    }

    #[inline(always)]
    fn light(&self, strip: usize, row: usize) -> Colours<S> {
        let light = &self.lights[strip][row];
        match LIGHT {
            FLAT => self.flat,
            GREY => Colours { red_blue: light.red_blue, alpha_green: light.red_blue },
            _ => *light,
        }
    }

    #[inline(always)]
    pub fn plain(&mut self, strip: usize) {
        let white = Colours::unpack(S::u32s::splat(self.simd, u32::MAX));
        let colours = rows!(|row| if LIGHT == MAPPED {
            white.overlit(self.light(strip, row))
        } else {
            self.light(strip, row).pack()
        });
        self.write(strip, colours, [white; _]);
    }

    #[inline(always)]
    pub fn textured(&mut self, strip: usize, texels: Rows<Colours<S>>) {
        let colours = rows!(|row| {
            if LIGHT == MAPPED {
                texels[row].overlit(self.light(strip, row))
            } else {
                texels[row].lit(self.light(strip, row))
            }
        });
        self.write(strip, colours, texels);
    }

    #[inline(always)]
    fn write(&mut self, strip: usize, mut colours: Rows<S::u32s>, texels: Rows<Colours<S>>) {
        let (simd, place) = (self.simd, self.writer.batch.place(strip));
        if let Some(fog) = &self.fog {
            colours = fogged(simd, self.writer.batch, strip, fog, colours);
        }
        if GLASS {
            let opacity = S::u16s::splat(simd, self.opacity);
            let alphas = rows!(|row| high_product(both_halves::<S>(texels[row].alpha()) * 257, opacity));
            self.writer.blend(simd, place, &colours, &alphas, self.is_additive);
        } else if place.is_whole
            && let Some(pixels) = plain_pixels(self.writer.target, place, S::u32s::LEN)
        {
            for row in 0..TALL {
                prefetch_index(&*pixels[row], PIXELS_AHEAD);
                colours[row].store_slice(pixels[row]);
            }
        } else {
            self.writer.cover(simd, place, &colours);
        }
    }
}

impl Writer<'_, '_, '_> {
    /// Whole pixels go a vector at a time, and those at an edge one by one.
    #[simd]
    fn cover<S: Simd>(&mut self, simd: S, place: Place, colours: &Rows<S::u32s>) {
        let [mut left, whole] = self.batch.masks(place, S::u32s::LEN);
        if let Some(pixels) = plain_pixels(self.target, place, S::u32s::LEN) {
            for row in 0..TALL {
                let under = S::u32s::from_slice(simd, pixels[row]);
                S::mask32s::from_bitmask(simd, whole[row].into()).select(colours[row], under).store_slice(pixels[row]);
                left[row] ^= whole[row];
            }
        }
        for (row, lane) in each_pixel(left) {
            let pixel = [usize::from(place.x) + lane, usize::from(place.y) + row];
            self.target.cover(simd, pixel, self.masks.samples_of(pixel), colours[row][lane]);
        }
    }

    #[simd]
    fn blend<S: Simd>(
        &mut self,
        simd: S,
        place: Place,
        colours: &Rows<S::u32s>,
        alphas: &Rows<S::u16s>,
        is_additive: bool,
    ) {
        let [any, whole] = self.batch.masks(place, S::u32s::LEN);
        let (x, y) = (usize::from(place.x), usize::from(place.y));
        for row in (0..TALL).filter(|&row| any[row] != 0) {
            let glass = Glass::of(colours[row], alphas[row], is_additive);
            let mut left = any[row];
            if x + S::u32s::LEN <= self.target.rows[0].len() {
                left = left ^ whole[row] | self.target.blend_row(simd, [x, y + row], whole[row], glass);
            }
            for lane in ones(left) {
                let pixel = [x + lane, y + row];
                self.target.blend(simd, pixel, self.masks.samples_of(pixel), glass.lane(lane));
            }
        }
    }
}

/// Fog is soft, so one row's serves two.
#[simd]
fn fogged<S: Simd>(simd: S, batch: &Batch, strip: usize, fog: &Fogging, colours: Rows<S::u32s>) -> Rows<S::u32s> {
    let (nearness, colour) =
        (batch.evaluate(simd, strip, fog.nearness), Colours::<S>::unpack(S::u32s::splat(simd, fog.colour)));
    let (upper, lower) = (nearness[1] * nearness[1] + 1.0, nearness[2] * nearness[2] + 1.0);
    let upper = both_halves::<S>((S::f32s::splat(simd, 256.0) / upper).to_int::<S::i32s>().bitcast());
    let lower = both_halves::<S>((S::f32s::splat(simd, 256.0) / lower).to_int::<S::i32s>().bitcast());
    let shares = [upper, upper, lower, lower];
    rows!(|row| Colours::unpack(colours[row]).finely_mixed(colour, shares[row]).rounded().pack())
}

/// The row and the column of each bit.
#[inline(always)]
fn each_pixel(rows: Rows<u32>) -> impl Iterator<Item = (usize, usize)> {
    let together = rows.iter().rev().fold(0, |together, &row| together << 16 | u64::from(row));
    ones(together).map(|bit| (bit / 16, bit % 16))
}

/// A strip's rows, if they can simply be stored and the frame does not end within them. Finding all before writing any
/// keeps the loads from waiting on the stores.
#[inline(always)]
fn plain_pixels<'a>(target: &'a mut Target, place: Place, lanes: usize) -> Option<Rows<&'a mut [u32]>> {
    let (x, y, is_plain) = (usize::from(place.x), usize::from(place.y), target.is_plain());
    let [a, b, c, d] = target.rows.get_mut(y..y + TALL).filter(|_| is_plain)? else { return None };
    Some([a.get_mut(x..x + lanes)?, b.get_mut(x..x + lanes)?, c.get_mut(x..x + lanes)?, d.get_mut(x..x + lanes)?])
}
