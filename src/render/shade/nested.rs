//! Paints the view in a mirror or a warp, aside, and lays it over the gate's own samples.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::quick::PixelMasks;
use super::shaders::DrawShaders;
use super::target::{Extra, Glass, Target};
use crate::render::frame::Frame;
use crate::render::gates::Gate;
use crate::render::masks::{COLUMNS, bits, ones};
use crate::render::rect::Rect;
use crate::render::visibility::{DrawList, Region, Visibility};

/// The working memory for one depth of nesting.
#[derive(Default)]
pub struct NestedView {
    region: Region,
    visibility: Visibility,
    shaders: DrawShaders,
    pixels: Vec<u32>,
    extra: Extra,
}

impl NestedView {
    /// Paints what shows at the samples of some draws of one gate, and hands that picture to `show`.
    pub fn paint(
        &mut self,
        outer: &Frame,
        gate: &Gate,
        draws: &DrawList,
        members: &[usize],
        show: impl FnOnce(&Target),
    ) {
        let (frame, tile, samples) = (gate.frame(outer), draws.tile, outer.settings.samples);
        self.region.set(frame.instructions, draws, members);
        self.pixels.resize(tile.width() * tile.height() / samples, 0);
        let mut rows: Vec<&mut [u32]> = self.pixels.chunks_mut(tile.width()).collect();
        let mut target = Target::new(&frame, tile, &mut rows, &mut self.extra);

        self.shaders.paint(&frame, self.visibility.find_within(&frame, &self.region), &mut target);
        show(&target);

        let within = self.region.rect.relative_to(tile);
        target.forget(Rect { top: within.top / samples as i32, bottom: within.bottom / samples as i32, ..within });
    }
}

/// Lays a share of a nested view over a draw's samples.
#[simd]
pub fn lay<S: Simd>(simd: S, view: &Target, masks: &PixelMasks, share: f32, target: &mut Target) {
    let (lanes, alpha) = (S::u32s::LEN, (share * f32::from(u16::MAX)) as u16);
    for (any, all) in masks.any.iter().zip(masks.all) {
        let (left, top) = (usize::from(any.x), usize::from(any.y));
        for (row, (mut rest, whole)) in any.rows.into_iter().zip(all.rows).enumerate().filter(|(_, (any, _))| *any != 0)
        {
            // Pixels that are one colour in both pictures go a vector at a time.
            for column in (0..COLUMNS).step_by(lanes) {
                let (x, y, wanted) = (left + column, top + row, whole >> column & bits(0, lanes as i32));
                let Some(pixels) = view.rows[y].get(x..x + lanes).filter(|_| wanted != 0) else { continue };
                let pixels = S::u32s::from_slice(simd, pixels);
                let wanted = wanted & !Target::split_among::<S>(pixels);
                let left_out = if alpha == u16::MAX && target.is_plain() {
                    target.cover_row(simd, [x, y], wanted, pixels);
                    0
                } else {
                    target.blend_row(simd, [x, y], wanted, Glass::of(pixels, S::u16s::splat(simd, alpha), false))
                };
                rest ^= (wanted ^ left_out) << column;
            }
            for pixel in ones(rest).map(|column| [left + column, top + row]) {
                target.lay(simd, view, pixel, masks.samples_of(pixel), alpha);
            }
        }
    }
}
