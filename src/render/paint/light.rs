//! Finds the light at each pixel of a batch: between a face's corners, or in its light map.

use fearless_simd::prelude::*;

use super::brush::{Brush, FINE_BITS};
use super::cells::{BATCH, Cells, Rows, rows};
use super::colours::Colours;
use super::curves::{Curves, Demand};
use super::gather::{Gather, Places};
use super::lookup;
use super::perspective::Perspective;

/// The kinds of light, so that each has its own copy of the last loop.
pub const FLAT: u8 = 0;
pub const GREY: u8 = 1;
pub const COLOURED: u8 = 2;
pub const MAPPED: u8 = 3;

pub struct Lights<S: Simd> {
    /// Grey light fills only the first half of each.
    pub of_cells: [Rows<Colours<S>>; BATCH],
    curves: [Curves; 2],
}

impl<S: Simd> Lights<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { of_cells: [[Colours::unpack(S::u32s::splat(simd, 0)); _]; _], curves: [Curves::NONE; 2] }
    }

    /// Returns a bit for each patch whose light needs no division.
    #[inline(always)]
    pub fn fit<const LIGHT: u8>(&mut self, simd: S, brush: &Brush, cells: &Cells) -> u64 {
        let ([first, second], [red, green, blue]) = (&mut self.curves, brush.shade);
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

    /// Gouraud shading.
    #[inline(always)]
    pub fn blend_corners<const LIGHT: u8>(
        &mut self,
        simd: S,
        brush: &Brush,
        cells: &Cells,
        perspective: &Perspective<S>,
    ) {
        let (full, [red, green, blue], [first, second]) = (brush.full_light(), brush.shade, &self.curves);
        for cell in cells.all() {
            let lights = &mut self.of_cells[cell];
            if first.has(cells.patch(cell)) {
                let red_blue = perspective.curved(simd, cells, cell, first);
                rows!(|row| lights[row].red_blue = red_blue[row] >> FINE_BITS);
                if LIGHT == COLOURED {
                    let green = perspective.curved(simd, cells, cell, second);
                    rows!(|row| lights[row].alpha_green = green[row] >> FINE_BITS);
                }
                continue;
            }
            let red = channel::<S>(perspective.divided(simd, cells, cell, red), full);
            if LIGHT == GREY {
                rows!(|row| lights[row].red_blue = (red[row] | (red[row] << 16)).bitcast());
            } else {
                let green = channel::<S>(perspective.divided(simd, cells, cell, green), full);
                let blue = channel::<S>(perspective.divided(simd, cells, cell, blue), full);
                *lights = rows!(|row| Colours::from_channels(red[row], green[row], blue[row]));
            }
        }
    }

    /// Baked light is soft, so it is read for every other row.
    #[inline(always)]
    pub fn read_map(
        &mut self,
        simd: S,
        brush: &Brush,
        cells: &Cells,
        perspective: &Perspective<S>,
        gather: &mut Gather<S>,
    ) {
        let ((texels, image), [u, v, _], [curves, _]) = (&brush.lightmap, brush.shade, &self.curves);
        gather.squares::<2>(
            simd,
            texels,
            cells.count,
            #[inline(always)]
            |cell| {
                let [_, upper, lower, _] = if curves.has(cells.patch(cell)) {
                    perspective.curved(simd, cells, cell, curves)
                } else {
                    let uv = [perspective.divided(simd, cells, cell, u), perspective.divided(simd, cells, cell, v)];
                    lookup::paired::<S>(image, uv, [true; 2])
                };
                // Seeing that the size never changes, the compiler would widen it once and spoil `high_product`.
                Places { image: std::hint::black_box(image), coordinates: [upper, lower, lower, lower] }
            },
            #[inline(always)]
            |cell, [upper, lower, ..]| self.of_cells[cell] = [upper, upper, lower, lower],
        );
    }
}

#[inline(always)]
fn channel<S: Simd>(values: Rows<S::f32s>, full: f32) -> Rows<S::u32s> {
    rows!(|row| (values[row].to_int::<S::i32s>() >> FINE_BITS).max(0).min(full as i32).bitcast())
}
