//! Shades a batch of strips in stages: perspective, light, texture. It is written once, for any width of vector.
//!
//! Each stage is a short loop over the whole batch. A processor overlaps the steps of a short loop, but would wait
//! out the long chain from a pixel's division to its texel.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batch::Batch;
use super::curves::{Curves, Demand};
use super::gradients::{self, Gradients, Lamplight, Light};
use super::light::{COLOURED, FLAT, GREY, Lights, MAPPED};
use super::lookup::Lookup;
use super::masks::PixelMasks;
use super::output::{Output, Writer};
use super::perspective::Perspective;
use super::taps::Taps;
use crate::render::frame::Frame;
use crate::render::settings::Filter;
use crate::render::shade::colours::Colours;
use crate::render::shade::gather::Gather;
use crate::render::shade::strip::{BATCH, TALL, rows};
use crate::render::shade::target::Target;

/// What the stages hand on.
pub struct QuickShader<S: Simd> {
    /// The tile's top left pixel, in the gradients' coordinates.
    origin: [i32; 2],
    perspective: Perspective<S>,
    lights: Lights<S>,
    taps: Taps,
    texture_curves: Curves,
    gather: Gather<S>,
}

impl<S: Simd> QuickShader<S> {
    #[inline(always)]
    pub fn new(simd: S, frame: &Frame, target: &Target) -> Self {
        let centre = gradients::centre_pixel(frame);
        Self {
            origin: [target.corner[0] - centre.x, target.corner[1] - centre.y],
            perspective: Perspective::new(simd),
            lights: Lights::new(simd),
            taps: Taps::new(),
            texture_curves: Curves::NONE,
            gather: Gather::new(simd),
        }
    }

    #[inline(always)]
    pub fn paint(
        &mut self,
        simd: S,
        gradients: &Gradients,
        lamps: Option<&Lamplight>,
        masks: &PixelMasks,
        target: &mut Target,
    ) {
        // Lamps can more than fill a colour, as baked light can, so they need its range.
        let light = if lamps.is_some() { Light::Mapped } else { gradients.light };
        let (mut batch, mut done) = (Batch::new(self.origin), 0);
        while done < masks.any.len() {
            done += batch.refill(S::u32s::LEN, masks, done);
            let writer = Writer { batch: &batch, masks, target };
            match (light, gradients.glass.is_some()) {
                (Light::Flat, false) => self.stages::<FLAT, false>(simd, gradients, lamps, writer),
                (Light::Flat, true) => self.stages::<FLAT, true>(simd, gradients, lamps, writer),
                (Light::Grey | Light::Fading, false) => self.stages::<GREY, false>(simd, gradients, lamps, writer),
                (Light::Grey | Light::Fading, true) => self.stages::<GREY, true>(simd, gradients, lamps, writer),
                (Light::Coloured, false) => self.stages::<COLOURED, false>(simd, gradients, lamps, writer),
                (Light::Coloured, true) => self.stages::<COLOURED, true>(simd, gradients, lamps, writer),
                (Light::Mapped, false) => self.stages::<MAPPED, false>(simd, gradients, lamps, writer),
                (Light::Mapped, true) => self.stages::<MAPPED, true>(simd, gradients, lamps, writer),
            }
        }
    }

    #[simd]
    fn stages<const LIGHT: u8, const GLASS: bool>(
        &mut self,
        simd: S,
        gradients: &Gradients,
        lamps: Option<&Lamplight>,
        writer: Writer,
    ) {
        let batch = writer.batch;
        let fitted = self.fit_texture(simd, gradients, batch) & self.lights.fit::<LIGHT>(simd, gradients, batch);
        self.perspective.divide(simd, gradients.divisor, batch, fitted);

        match LIGHT {
            GREY if gradients.light == Light::Fading => self.lights.fade(simd, gradients, batch),
            GREY | COLOURED => self.lights.blend_corners::<LIGHT>(simd, gradients, batch, &self.perspective),
            MAPPED if gradients.light == Light::Flat => self.lights.fill(simd, gradients.colour, batch),
            MAPPED => self.lights.read_map(simd, gradients, batch, &self.perspective, &mut self.gather),
            _ => {}
        }
        if let (MAPPED, Some(lamps)) = (LIGHT, lamps) {
            self.lights.add_lamps(simd, lamps, batch);
        }
        let mut output = Output::<S, LIGHT, GLASS>::new(simd, gradients, &self.lights.of_strips, writer);
        let Some(texture) = &gradients.texture else {
            for strip in batch.all() {
                output.plain(strip);
            }
            return;
        };

        self.taps.choose(simd, gradients, texture, batch);
        let listed = if self.taps.has_several { self.taps.list(batch) } else { 0 };
        let lookup = Lookup {
            simd,
            batch,
            perspective: &self.perspective,
            taps: &self.taps,
            curves: &self.texture_curves,
            texture: *texture,
            divisor: gradients.divisor,
            panorama: gradients.panorama,
        };
        let texels = &texture.mipmap.texels;
        if texture.filter == Filter::Nearest {
            self.gather.texels(
                simd,
                texels,
                batch.count,
                #[inline(always)]
                |strip| lookup.places(strip),
                #[inline(always)]
                |strip, texels| output.textured(strip, rows!(|row| Colours::unpack(texels[row]))),
            );
        } else if listed == 0 {
            self.gather.squares::<TALL>(
                simd,
                texels,
                batch.count,
                #[inline(always)]
                |strip| lookup.places(strip),
                #[inline(always)]
                |strip, texels| output.textured(strip, texels),
            );
        } else {
            let mut sums = [Colours::zero(simd); TALL];
            for taps in self.taps.listed(listed).chunks(BATCH) {
                self.gather.squares::<TALL>(
                    simd,
                    texels,
                    taps.len(),
                    #[inline(always)]
                    |tap| lookup.places_of_tap(&taps[tap]),
                    #[inline(always)]
                    |tap, texels| {
                        let tap = &taps[tap];
                        sums = rows!(|row| sums[row].plus(texels[row], S::u16s::splat(simd, tap.share)));
                        if tap.is_last {
                            output.textured(usize::from(tap.strip) % BATCH, rows!(|row| sums[row].rounded()));
                            sums = [Colours::zero(simd); TALL];
                        }
                    },
                );
            }
        }
    }

    /// Returns a bit for each patch whose texture needs no division.
    #[inline(always)]
    fn fit_texture(&mut self, simd: S, gradients: &Gradients, batch: &Batch) -> u64 {
        self.texture_curves.fitted = 0;
        let Some(texture) = gradients.texture.as_ref().filter(|_| gradients.panorama.is_none()) else {
            return u64::MAX;
        };
        if texture.mipmap.clamped == [false; 2] {
            let values = [(texture.uv[0], Demand::Sharp), (texture.uv[1], Demand::Sharp)];
            self.texture_curves.fit(simd, batch, gradients.divisor, values);
        }
        self.texture_curves.fitted
    }
}
