//! The last stage: multiplies each cell's texels by its light, and writes it.

use fearless_simd::prelude::*;

use super::brush::{Brush, SeeThrough};
use super::cells::{BATCH, Cells, Rows, rows};
use super::colours::Colours;
use super::light::{FLAT, GREY, MAPPED};

pub struct Pen<'a, 'b, S: Simd, const LIGHT: u8, const SEE_THROUGH: bool> {
    simd: S,
    see_through: Option<SeeThrough>,
    cells: &'a Cells<'a>,
    flat: Colours<S>,
    lights: &'a [Rows<Colours<S>>; BATCH],
    tile: &'a mut [&'b mut [u32]],
}

impl<'a, 'b, S: Simd, const LIGHT: u8, const SEE_THROUGH: bool> Pen<'a, 'b, S, LIGHT, SEE_THROUGH> {
    #[inline(always)]
    pub fn new(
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
    pub fn plain(&mut self, cell: usize) {
        let white = Colours::unpack(S::u32s::splat(self.simd, u32::MAX));
        let colours = rows!(|row| if LIGHT == MAPPED {
            white.overlit(self.light(cell, row))
        } else {
            self.light(cell, row).pack()
        });
        self.write(cell, colours, [white; _]);
    }

    #[inline(always)]
    pub fn textured(&mut self, cell: usize, texels: Rows<Colours<S>>) {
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
