//! Shades a batch of cells in stages: curves or divisions, light, texture. It is written once, for any width of vector.
//!
//! Each stage is a short loop over the whole batch. A processor overlaps the steps of a short loop, but would wait
//! out the long chain from a pixel's division to its texel.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::brush::{Brush, FINE_BITS, Light, Linear, SeeThrough};
use super::cells::{BATCH, Cells, Rows, TALL, rows};
use super::colours::Colours;
use super::curves::{Columns, Curves, Demand};
use super::gather::{Gather, Places};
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
    texture_curves: Curves,
    light_curves: [Curves; 2],
    columns: Columns<S>,
    gather: Gather<S>,
}

impl<S: Simd> Kernel<S> {
    #[inline(always)]
    pub fn new(simd: S, filter: Filter) -> Self {
        let (scales, lights) =
            ([[S::f32s::splat(simd, 0.0); _]; _], [[Colours::unpack(S::u32s::splat(simd, 0)); _]; _]);
        Self {
            filter,
            scales,
            lights,
            levels: [0; _],
            texture_curves: Curves::NONE,
            light_curves: [Curves::NONE; 2],
            columns: Columns::new(simd),
            gather: Gather::new(simd),
        }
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
        let fitted = self.fit_texture(simd, brush, cells) & self.fit_light::<LIGHT>(simd, brush, cells);
        self.divide(simd, brush.divisor, cells, fitted);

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
            curves: &self.texture_curves,
            columns: &self.columns,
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
                |cell| lookup.places(cell),
                #[inline(always)]
                |cell, texels| pen.textured(cell, rows!(|row| Colours::unpack(texels[row]))),
            ),
            Filter::Bilinear => self.gather.squares::<TALL>(
                simd,
                &texture.mipmap.texels,
                cells.count,
                #[inline(always)]
                |cell| lookup.places(cell),
                #[inline(always)]
                |cell, texels| pen.textured(cell, texels),
            ),
        }
    }

    /// Returns a bit for each patch whose texture needs no division.
    #[inline(always)]
    fn fit_texture(&mut self, simd: S, brush: &Brush, cells: &Cells) -> u64 {
        self.texture_curves.fitted = 0;
        let Some(texture) = brush.texture.as_ref().filter(|_| brush.panorama.is_none()) else { return u64::MAX };
        if texture.mipmap.clamped == [false; 2] {
            self.texture_curves.fit(
                simd,
                cells,
                brush.divisor,
                [(texture.uv[0], Demand::Sharp), (texture.uv[1], Demand::Sharp)],
            );
        }
        self.texture_curves.fitted
    }

    /// The same for its light.
    #[inline(always)]
    fn fit_light<const LIGHT: u8>(&mut self, simd: S, brush: &Brush, cells: &Cells) -> u64 {
        let ([first, second], [red, green, blue]) = (&mut self.light_curves, brush.shade);
        let in_range = Demand::Within((0.0, (brush.full_light() + 1.0) * (1 << FINE_BITS) as f32));
        match LIGHT {
            FLAT => return u64::MAX,
            GREY => first.fit(simd, cells, brush.divisor, [(red, in_range); 2]),
            COLOURED => {
                first.fit(simd, cells, brush.divisor, [(blue, in_range), (red, in_range)]);
                second.fit(simd, cells, brush.divisor, [(green, in_range); 2]);
                first.fitted &= second.fitted;
            }
            _ => {
                let on_map = |axis| (brush.shade[axis], Demand::Within(brush.lightmap.1.limits(axis, true)));
                first.fit(simd, cells, brush.divisor, [on_map(0), on_map(1)]);
            }
        }
        first.fitted
    }

    /// Two rows share a division, since a product's reciprocal gives both of theirs.
    #[inline(always)]
    fn divide(&mut self, simd: S, divisor: Linear, cells: &Cells, fitted: u64) {
        if fitted.trailing_ones() as usize >= cells.patches {
            return;
        }
        for cell in cells.all().filter(|&cell| fitted >> cells.patch(cell) & 1 == 0) {
            let ([a, b, c, d], one) = (cells.evaluate(simd, cell, divisor), S::f32s::splat(simd, 1.0));
            let (upper, lower) = (one / (a * b), one / (c * d));
            self.scales[cell] = [upper * b, upper * a, lower * d, lower * c];
        }
    }

    /// Gouraud shading.
    #[inline(always)]
    fn blend_corners<const LIGHT: u8>(&mut self, simd: S, brush: &Brush, cells: &Cells) {
        let (full, [red, green, blue], [first, second]) = (brush.full_light(), brush.shade, &self.light_curves);
        for cell in cells.all() {
            let (scales, lights) = (&self.scales[cell], &mut self.lights[cell]);
            if first.has(cells.patch(cell)) {
                let red_blue = first.at(simd, &self.columns, cells, cell);
                rows!(|row| lights[row].red_blue = red_blue[row] >> FINE_BITS);
                if LIGHT == COLOURED {
                    let green = second.at(simd, &self.columns, cells, cell);
                    rows!(|row| lights[row].alpha_green = green[row] >> FINE_BITS);
                }
                continue;
            }
            let red = channel::<S>(cells.in_perspective(simd, cell, red, scales), full);
            if LIGHT == GREY {
                rows!(|row| lights[row].red_blue = (red[row] | (red[row] << 16)).bitcast());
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
        let ((texels, image), [u, v, _], [curves, _]) = (&brush.lightmap, brush.shade, &self.light_curves);
        self.gather.squares::<2>(
            simd,
            texels,
            cells.count,
            #[inline(always)]
            |cell| {
                let [_, upper, lower, _] = if curves.has(cells.patch(cell)) {
                    curves.at(simd, &self.columns, cells, cell)
                } else {
                    let scales = &self.scales[cell];
                    let uv = [cells.in_perspective(simd, cell, u, scales), cells.in_perspective(simd, cell, v, scales)];
                    lookup::paired::<S>(image, uv, [true; 2])
                };
                // If the compiler sees that the size never changes, it widens it outside the loop and spoils `high_product`.
                Places { image: std::hint::black_box(image), coordinates: [upper, lower, lower, lower] }
            },
            #[inline(always)]
            |cell, [upper, lower, ..]| self.lights[cell] = [upper, upper, lower, lower],
        );
    }
}

#[inline(always)]
fn channel<S: Simd>(values: Rows<S::f32s>, full: f32) -> Rows<S::u32s> {
    rows!(|row| (values[row].to_int::<S::i32s>() >> FINE_BITS).max(0).min(full as i32).bitcast())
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
