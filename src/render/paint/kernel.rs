//! Shades a batch of cells in stages: perspective, light, texture. It is written once, for any width of vector.
//!
//! Each stage is a short loop over the whole batch. A processor overlaps the steps of a short loop, but would wait
//! out the long chain from a pixel's division to its texel.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::brush::{Brush, Light, Linear, SeeThrough};
use super::cells::{BATCH, Cells, Rows, TALL, rows};
use super::colours::Colours;
use super::gather::Gather;
use super::lookup::{self, Lookup};
use crate::render::settings::Filter;

/// The kinds of light, so that each has its own copy of the last loop.
const FLAT: u8 = 0;
const GREY: u8 = 1;
const COLOURED: u8 = 2;
const MAPPED: u8 = 3;

/// What the stages hand on.
pub struct Kernel<S: Simd> {
    filter: Filter,
    /// One over the divisor.
    scales: [Rows<S::f32s>; BATCH],
    lights: [Rows<Colours<S>>; BATCH],
    levels: [u32; BATCH],
    gather: Gather<S>,
}

impl<S: Simd> Kernel<S> {
    #[inline(always)]
    pub fn new(simd: S, filter: Filter) -> Self {
        let (scales, lights) =
            ([[S::f32s::splat(simd, 0.0); _]; _], [[Colours::unpack(S::u32s::splat(simd, 0)); _]; _]);
        Self { filter, scales, lights, levels: [0; _], gather: Gather::new(simd) }
    }

    #[inline(always)]
    pub fn fill(&mut self, simd: S, brush: &Brush, cells: &Cells, tile: &mut [&mut [u32]]) {
        match (brush.light, brush.see_through.is_some()) {
            (Light::Flat, false) => self.stages::<FLAT, false>(simd, brush, cells, tile),
            (Light::Flat, true) => self.stages::<FLAT, true>(simd, brush, cells, tile),
            (Light::Grey, false) => self.stages::<GREY, false>(simd, brush, cells, tile),
            (Light::Grey, true) => self.stages::<GREY, true>(simd, brush, cells, tile),
            (Light::Coloured, false) => self.stages::<COLOURED, false>(simd, brush, cells, tile),
            (Light::Coloured, true) => self.stages::<COLOURED, true>(simd, brush, cells, tile),
            (Light::Mapped, false) => self.stages::<MAPPED, false>(simd, brush, cells, tile),
            (Light::Mapped, true) => self.stages::<MAPPED, true>(simd, brush, cells, tile),
        }
    }

    #[simd]
    fn stages<const LIGHT: u8, const SEE_THROUGH: bool>(
        &mut self,
        simd: S,
        brush: &Brush,
        cells: &Cells,
        tile: &mut [&mut [u32]],
    ) {
        if LIGHT != FLAT || brush.texture.is_some() && brush.panorama.is_none() {
            self.divide(simd, brush.divisor, cells, tile);
        }
        match LIGHT {
            GREY | COLOURED => self.blend_corners::<LIGHT>(simd, brush, cells),
            MAPPED => self.read_lightmap(simd, brush, cells),
            _ => {}
        }
        let mut pen = Pen::<S, LIGHT, SEE_THROUGH>::new(simd, brush, cells, &self.lights, tile);
        let Some(texture) = &brush.texture else {
            for cell in cells.all() {
                pen.plain(cell);
            }
            return;
        };
        lookup::choose_levels(simd, brush, texture, cells, &mut self.levels);
        let lookup = Lookup {
            simd,
            cells,
            scales: &self.scales,
            levels: &self.levels,
            texture: *texture,
            divisor: brush.divisor,
            panorama: brush.panorama,
        };
        match self.filter {
            Filter::Nearest => self.gather.texels(
                simd,
                &texture.mipmap.texels,
                cells.count,
                #[inline(always)]
                |cell| lookup.nearest(cell),
                #[inline(always)]
                |cell, texels| pen.textured(cell, rows!(|row| Colours::unpack(texels[row]))),
            ),
            Filter::Bilinear => self.gather.squares::<TALL>(
                simd,
                &texture.mipmap.texels,
                cells.count,
                #[inline(always)]
                |cell| lookup.bilinear(cell),
                #[inline(always)]
                |cell, texels| pen.textured(cell, texels),
            ),
        }
    }

    /// Two rows share a division, since a product's reciprocal gives both of theirs. While the divider works, the cell's pixels are sent for.
    #[inline(always)]
    fn divide(&mut self, simd: S, divisor: Linear, cells: &Cells, tile: &[&mut [u32]]) {
        for cell in cells.all() {
            cells.prefetch(cell, tile);
            let ([a, b, c, d], one) = (cells.evaluate(simd, cell, divisor), S::f32s::splat(simd, 1.0));
            let (upper, lower) = (one / (a * b), one / (c * d));
            self.scales[cell] = [upper * b, upper * a, lower * d, lower * c];
        }
    }

    /// Gouraud shading.
    #[inline(always)]
    fn blend_corners<const LIGHT: u8>(&mut self, simd: S, brush: &Brush, cells: &Cells) {
        let (full, [red, green, blue]) = (brush.full_light(), brush.shade);
        for cell in cells.all() {
            let (scales, lights) = (&self.scales[cell], &mut self.lights[cell]);
            let red = channel::<S>(cells.in_perspective(simd, cell, red, scales), full);
            if LIGHT == GREY {
                for row in 0..TALL {
                    lights[row].red_blue = (red[row] | (red[row] << 16)).bitcast();
                }
            } else {
                let green = channel::<S>(cells.in_perspective(simd, cell, green, scales), full);
                let blue = channel::<S>(cells.in_perspective(simd, cell, blue, scales), full);
                *lights = rows!(|row| Colours::from_channels(red[row], green[row], blue[row]));
            }
        }
    }

    /// Baked light is soft, so it is read for every other row.
    #[inline(always)]
    fn read_lightmap(&mut self, simd: S, brush: &Brush, cells: &Cells) {
        let ((texels, image), [u, v, _]) = (brush.lightmap, brush.shade);
        self.gather.squares::<2>(
            simd,
            texels,
            cells.count,
            #[inline(always)]
            |cell| {
                let (u, v) = (
                    cells.in_perspective(simd, cell, u, &self.scales[cell]),
                    cells.in_perspective(simd, cell, v, &self.scales[cell]),
                );
                lookup::squares(simd, &image, [[u[1], u[2], u[2], u[2]], [v[1], v[2], v[2], v[2]]], [true; 2])
            },
            #[inline(always)]
            |cell, [upper, lower, ..]| self.lights[cell] = [upper, upper, lower, lower],
        );
    }
}

#[inline(always)]
fn channel<S: Simd>(values: Rows<S::f32s>, full: f32) -> Rows<S::u32s> {
    rows!(|row| values[row].to_int::<S::i32s>().max(0).min(full as i32).bitcast())
}

/// Lights each cell and writes it.
struct Pen<'a, 'b, S: Simd, const LIGHT: u8, const SEE_THROUGH: bool> {
    simd: S,
    see_through: Option<SeeThrough>,
    cells: &'a Cells<'a>,
    flat: Colours<S>,
    lights: &'a [Rows<Colours<S>>; BATCH],
    tile: &'a mut [&'b mut [u32]],
}

impl<'a, 'b, S: Simd, const LIGHT: u8, const SEE_THROUGH: bool> Pen<'a, 'b, S, LIGHT, SEE_THROUGH> {
    #[inline(always)]
    fn new(
        simd: S,
        brush: &Brush,
        cells: &'a Cells<'a>,
        lights: &'a [Rows<Colours<S>>; BATCH],
        tile: &'a mut [&'b mut [u32]],
    ) -> Self {
        let [red, green, blue] = (brush.colour * brush.full_light() + 0.5).as_uvec3().to_array();
        let flat = Colours::from_channels(red.simd_into(simd), green.simd_into(simd), blue.simd_into(simd));
        Self { simd, see_through: brush.see_through, cells, flat, lights, tile }
    }

    #[inline(always)]
    fn light(&self, cell: usize, row: usize) -> Colours<S> {
        let light = &self.lights[cell][row];
        match LIGHT {
            FLAT => self.flat,
            GREY => Colours { red_blue: light.red_blue, alpha_green: light.red_blue },
            _ => *light,
        }
    }

    #[inline(always)]
    fn plain(&mut self, cell: usize) {
        let white = Colours::unpack(S::u32s::splat(self.simd, u32::MAX));
        let colours = rows!(|row| if LIGHT == MAPPED {
            white.overlit(self.light(cell, row))
        } else {
            self.light(cell, row).pack()
        });
        self.write(cell, colours, [white; _]);
    }

    #[inline(always)]
    fn textured(&mut self, cell: usize, texels: Rows<Colours<S>>) {
        let colours = rows!(|row| {
            if LIGHT == MAPPED {
                texels[row].overlit(self.light(cell, row))
            } else {
                texels[row].lit(self.light(cell, row))
            }
        });
        self.write(cell, colours, texels);
    }

    #[inline(always)]
    fn write(&mut self, cell: usize, colours: Rows<S::u32s>, texels: Rows<Colours<S>>) {
        match self.see_through.filter(|_| SEE_THROUGH) {
            None => self.cells.cover(self.simd, cell, colours, self.tile),
            Some(how) => self.cells.blend(self.simd, cell, colours, rows!(|row| texels[row].alpha()), how, self.tile),
        }
    }
}
