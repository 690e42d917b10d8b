//! Paints a tile's strokes, far to near.
//!
//! Each stroke gets a [`Brush`], which says how colour varies over the screen, and the kernel fills its pixels a batch
//! at a time. A pixel's colour depends only on its face and its place, never on how the face was cut or trimmed.

mod brush;
mod cells;
mod colours;
mod corners;
mod curves;
#[allow(unsafe_code)]
mod gather;
mod kernel;
mod light;
mod lookup;
mod pen;
mod perspective;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use self::brush::Brush;
use self::cells::Cells;
use self::kernel::Kernel;
use super::frame::Frame;
use super::trim::Strokes;

pub fn paint(level: Level, frame: &Frame, strokes: &Strokes, tile: &mut [&mut [u32]]) {
    dispatch!(level, simd => paint_strokes(simd, frame, strokes, tile));
}

#[simd]
fn paint_strokes<S: Simd>(simd: S, frame: &Frame, strokes: &Strokes, tile: &mut [&mut [u32]]) {
    let centre = brush::centre_pixel(frame);
    let mut cells = Cells::new([strokes.tile.left - centre.x, strokes.tile.top - centre.y]);
    let mut kernel = Kernel::new(simd, frame.settings.filter);
    for (surface, mut blocks) in strokes.far_to_near() {
        let brush = match surface {
            Some(surface) => Brush::new(frame, surface),
            None => Brush::background(frame),
        };
        while !blocks.is_empty() {
            blocks = cells.refill(S::u32s::LEN, blocks);
            kernel.fill(simd, &brush, &cells, tile);
        }
    }
}
