//! Shades a batch of cells in stages: perspective, light, texture. It is written once, for any width of vector.
//!
//! Each stage is a short loop over the whole batch. A processor overlaps the steps of a short loop, but would wait
//! out the long chain from a pixel's division to its texel.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::brush::{Brush, Light};
use super::cells::{BATCH, Cells, TALL, rows};
use super::colours::Colours;
use super::curves::{Curves, Demand};
use super::gather::Gather;
use super::light::{COLOURED, FLAT, GREY, Lights, MAPPED};
use super::lookup::{self, Lookup};
use super::pen::Pen;
use super::perspective::Perspective;
use crate::render::settings::Filter;

/// What the stages hand on.
pub struct Kernel<S: Simd> {
    filter: Filter,
    perspective: Perspective<S>,
    lights: Lights<S>,
    levels: [u32; BATCH],
    texture_curves: Curves,
    gather: Gather<S>,
}

impl<S: Simd> Kernel<S> {
    #[inline(always)]
    pub fn new(simd: S, filter: Filter) -> Self {
        Self {
            filter,
            perspective: Perspective::new(simd),
            lights: Lights::new(simd),
            levels: [0; _],
            texture_curves: Curves::NONE,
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
        let fitted = self.fit_texture(simd, brush, cells) & self.lights.fit::<LIGHT>(simd, brush, cells);
        self.perspective.divide(simd, brush.divisor, cells, fitted);

        match LIGHT {
            GREY | COLOURED => self.lights.blend_corners::<LIGHT>(simd, brush, cells, &self.perspective),
            MAPPED => self.lights.read_map(simd, brush, cells, &self.perspective, &mut self.gather),
            _ => {}
        }
        let mut pen = Pen::<S, LIGHT, SEE_THROUGH>::new(simd, brush, cells, &self.lights.of_cells, tile);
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
            perspective: &self.perspective,
            levels: &self.levels,
            curves: &self.texture_curves,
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
}
