//! Shades a batch of cells in stages: perspective, light, texture. It is written once, for any width of vector.
//!
//! Each stage is a short loop over the whole batch. A processor overlaps the steps of a short loop, but would wait
//! out the long chain from a pixel's division to its texel.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::brush::{Brush, Light, Linear, Texturing};
use super::cells::{BATCH, Cells, Rows, TALL, WIDEST, rows};
use super::gather::Gather;
use super::sample::{self, Colours};
use crate::render::settings::Filter;
use crate::world::mipmap::{Image, LEVELS};

/// How light meets the texture: one for all pixels, one for each, or one for each that can brighten it.
const EVEN: u8 = 0;
const VARYING: u8 = 1;
const BAKED: u8 = 2;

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
        if brush.texture.is_some() || brush.light != Light::Flat {
            self.divide(simd, brush, cells);
        }
        match brush.light {
            Light::Flat => self.finish::<EVEN>(simd, brush, cells, tile),
            Light::Grey | Light::Coloured => {
                self.blend_corners(simd, brush, cells);
                self.finish::<VARYING>(simd, brush, cells, tile);
            }
            Light::Mapped => {
                self.read_lightmap(simd, brush, cells);
                self.finish::<BAKED>(simd, brush, cells, tile);
            }
        }
    }

    /// The one division for each pixel.
    #[inline(always)]
    fn divide(&mut self, simd: S, brush: &Brush, cells: &Cells) {
        for cell in cells.all() {
            let divisors = cells.evaluate(simd, cell, brush.divisor);
            self.scales[cell] = rows(
                #[inline(always)]
                |row| S::f32s::splat(simd, 1.0) / divisors[row],
            );
        }
    }

    /// Gouraud shading.
    #[inline(always)]
    fn blend_corners(&mut self, simd: S, brush: &Brush, cells: &Cells) {
        let (full, [red, green, blue]) = (brush.full_light(), brush.shade);
        for cell in cells.all() {
            let first = channel(simd, cells, cell, red, &self.scales[cell], full);
            self.lights[cell] = if brush.light == Light::Grey {
                rows(
                    #[inline(always)]
                    |row| Colours::from_channels(first[row], first[row], first[row]),
                )
            } else {
                let green = channel(simd, cells, cell, green, &self.scales[cell], full);
                let blue = channel(simd, cells, cell, blue, &self.scales[cell], full);
                rows(
                    #[inline(always)]
                    |row| Colours::from_channels(first[row], green[row], blue[row]),
                )
            };
        }
    }

    #[simd]
    fn read_lightmap(&mut self, simd: S, brush: &Brush, cells: &Cells) {
        let ((texels, image), [u, v, _]) = (brush.lightmap, brush.shade);
        self.gather.squares(
            simd,
            texels,
            cells.count,
            #[inline(always)]
            |cell| sample::bilinear(&image, coordinates(simd, cells, cell, [u, v], &self.scales[cell], [true; 2])),
            #[inline(always)]
            |cell, light| self.lights[cell] = light,
        );
    }

    /// Reads the texture, lights it and writes the pixels.
    #[simd]
    fn finish<const LIGHT: u8>(&mut self, simd: S, brush: &Brush, cells: &Cells, tile: &mut [&mut [u32]]) {
        let [red, green, blue] = (brush.colour * brush.full_light() + 0.5).as_uvec3().to_array();
        let even = Colours::<S>::from_channels(red.simd_into(simd), green.simd_into(simd), blue.simd_into(simd));
        let mut pen = Pen::<S, LIGHT> { simd, brush, cells, even, lights: &self.lights, tile };
        let Some(texture) = &brush.texture else {
            return cells.all().for_each(
                #[inline(always)]
                |cell| pen.plain(cell),
            );
        };
        choose_levels(simd, brush, texture, cells, &mut self.levels);
        let lookup = Lookup { simd, brush, texture: *texture, cells, scales: &self.scales, levels: &self.levels };
        match self.filter {
            Filter::Nearest => self.gather.texels(
                simd,
                &texture.mipmap.texels,
                cells.count,
                #[inline(always)]
                |cell| sample::nearest::<S>(lookup.image(cell), lookup.coordinates(cell)),
                #[inline(always)]
                |cell, texels| {
                    pen.textured(
                        cell,
                        rows(
                            #[inline(always)]
                            |row| Colours::unpack(texels[row]),
                        ),
                    )
                },
            ),
            Filter::Bilinear => self.gather.squares(
                simd,
                &texture.mipmap.texels,
                cells.count,
                #[inline(always)]
                |cell| sample::bilinear(lookup.image(cell), lookup.coordinates(cell)),
                #[inline(always)]
                |cell, texels| pen.textured(cell, texels),
            ),
        }
    }
}

/// Something linear over the face, at each pixel of a cell.
#[inline(always)]
fn in_perspective<S: Simd>(
    simd: S,
    cells: &Cells,
    cell: usize,
    function: Linear,
    scales: &Rows<S::f32s>,
) -> Rows<S::f32s> {
    let values = cells.evaluate(simd, cell, function);
    rows(
        #[inline(always)]
        |row| values[row] * scales[row],
    )
}

#[inline(always)]
fn channel<S: Simd>(
    simd: S,
    cells: &Cells,
    cell: usize,
    function: Linear,
    scales: &Rows<S::f32s>,
    full: f32,
) -> Rows<S::u32s> {
    let values = in_perspective(simd, cells, cell, function, scales);
    rows(
        #[inline(always)]
        |row| values[row].max(0.0).min(full).to_int::<S::i32s>().bitcast(),
    )
}

#[inline(always)]
fn coordinates<S: Simd>(
    simd: S,
    cells: &Cells,
    cell: usize,
    [u, v]: [Linear; 2],
    scales: &Rows<S::f32s>,
    clamped: [bool; 2],
) -> [Rows<S::f32s>; 2] {
    [
        sample::wrap::<S>(in_perspective(simd, cells, cell, u, scales), clamped[0]),
        sample::wrap::<S>(in_perspective(simd, cells, cell, v, scales), clamped[1]),
    ]
}

/// For each cell, the mip level whose texels are nearest a pixel in size. A vector holds several cells here.
#[inline(always)]
fn choose_levels<S: Simd>(simd: S, brush: &Brush, texture: &Texturing, cells: &Cells, levels: &mut [u32; BATCH]) {
    if let Some(panorama) = brush.panorama {
        return levels.fill(panorama.level.min(LEVELS as u32 - 1));
    }
    let ([[across_u, across_v], [down_u, down_v]], [a, b, c], lanes) = (texture.steps, brush.divisor, S::f32s::LEN);
    for first in cells.all().step_by(lanes) {
        // Cells that the widest vector would take together are judged at one point, so that all widths agree.
        let left = S::f32s::from_slice(simd, &cells.x[first..][..lanes]);
        let x = (left * (1.0 / WIDEST as f32)).floor() * WIDEST as f32 + 0.5 * (WIDEST - 1) as f32;
        let y = S::f32s::from_slice(simd, &cells.y[first..][..lanes]) + 0.5 * (TALL - 1) as f32;
        let (across_u, across_v) = (y * across_u[0] + across_u[1], y * across_v[0] + across_v[1]);
        let (down_u, down_v) = (x * down_u[0] + down_u[1], x * down_v[0] + down_v[1]);
        let divisor = (x * a + y * b + c).max(texture.range[0]).min(texture.range[1]);
        let squared = divisor * divisor;
        let step_squared =
            (across_u * across_u + across_v * across_v).max(down_u * down_u + down_v * down_v) / (squared * squared);
        // Half the exponent is the logarithm of the step, and starting one lower rounds it to the nearest.
        let exponent = (step_squared.bitcast::<S::u32s>() >> 23) & 0xff;
        ((exponent.max(126) - 126) >> 1).min(LEVELS as u32 - 1).store_slice(&mut levels[first..][..lanes]);
    }
}

/// Finds each cell's place in the texture.
struct Lookup<'a, S: Simd> {
    simd: S,
    brush: &'a Brush<'a>,
    texture: Texturing<'a>,
    cells: &'a Cells,
    scales: &'a [Rows<S::f32s>; BATCH],
    levels: &'a [u32; BATCH],
}

impl<S: Simd> Lookup<'_, S> {
    #[inline(always)]
    fn image(&self, cell: usize) -> &Image {
        &self.texture.mipmap.levels[self.levels[cell] as usize % LEVELS]
    }

    #[inline(always)]
    fn coordinates(&self, cell: usize) -> [Rows<S::f32s>; 2] {
        let (simd, cells, [u, v]) = (self.simd, self.cells, self.texture.uv);
        let Some(sky) = self.brush.panorama else {
            return coordinates(simd, cells, cell, [u, v], &self.scales[cell], self.texture.mipmap.clamped);
        };
        let (x, y, z) = (
            cells.evaluate(simd, cell, u),
            cells.evaluate(simd, cell, v),
            cells.evaluate(simd, cell, self.brush.divisor),
        );
        let u = rows(
            #[inline(always)]
            |row| sample::bearing(simd, x[row], z[row]) * sky.repeats,
        );
        let v = rows(
            #[inline(always)]
            |row| y[row] / (x[row] * x[row] + y[row] * y[row] + z[row] * z[row]).sqrt() * sky.slope + sky.top,
        );
        [sample::wrap::<S>(u, false), sample::wrap::<S>(v, true)]
    }
}

/// Lights each cell and writes it.
struct Pen<'a, 'b, S: Simd, const LIGHT: u8> {
    simd: S,
    brush: &'a Brush<'a>,
    cells: &'a Cells,
    even: Colours<S>,
    lights: &'a [Rows<Colours<S>>; BATCH],
    tile: &'a mut [&'b mut [u32]],
}

impl<S: Simd, const LIGHT: u8> Pen<'_, '_, S, LIGHT> {
    #[inline(always)]
    fn light(&self, cell: usize, row: usize) -> Colours<S> {
        if LIGHT == EVEN { self.even } else { self.lights[cell][row] }
    }

    #[inline(always)]
    fn plain(&mut self, cell: usize) {
        let white = Colours::unpack(S::u32s::splat(self.simd, u32::MAX));
        let colours = rows(
            #[inline(always)]
            |row| if LIGHT == BAKED { white.overlit(self.light(cell, row)) } else { self.light(cell, row).pack() },
        );
        self.write(cell, colours, [white; _]);
    }

    #[inline(always)]
    fn textured(&mut self, cell: usize, texels: Rows<Colours<S>>) {
        let colours = rows(
            #[inline(always)]
            |row| {
                if LIGHT == BAKED {
                    texels[row].overlit(self.light(cell, row))
                } else {
                    texels[row].lit(self.light(cell, row))
                }
            },
        );
        self.write(cell, colours, texels);
    }

    #[inline(always)]
    fn write(&mut self, cell: usize, colours: Rows<S::u32s>, texels: Rows<Colours<S>>) {
        match self.brush.see_through {
            None => self.cells.cover(self.simd, cell, colours, self.tile),
            Some(how) => self.cells.blend(
                self.simd,
                cell,
                colours,
                rows(
                    #[inline(always)]
                    |row| texels[row].alpha(),
                ),
                how,
                self.tile,
            ),
        }
    }
}
