//! Sends each draw to the cheaper of the shaders that is right for it.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::face::{BodyView, Face};
use super::full::FullShader;
use super::lamps::Lamps;
use super::quick::{Gradients, QuickShader, Regrouping};
use super::target::{Extra, Target};
use crate::render::frame::Frame;
use crate::render::visibility::{Draw, DrawList};
use crate::scene::{Mapping, Texture};

/// How many draws ahead their vertices are fetched.
const LOOK_AHEAD: usize = 6;

/// One thread's working memory.
#[derive(Default)]
pub struct Shaders {
    extra: Extra,
    lamps: Lamps,
    masks: Regrouping,
    full: FullShader,
}

impl Shaders {
    pub fn paint(&mut self, frame: &Frame, draws: &DrawList, rows: &mut [&mut [u32]]) {
        dispatch!(frame.instructions.level, simd => self.paint_draws(simd, frame, draws, rows));
    }

    #[simd]
    fn paint_draws<S: Simd>(&mut self, simd: S, frame: &Frame, draws: &DrawList, rows: &mut [&mut [u32]]) {
        let Self { extra, lamps, masks, full } = self;
        let mut target = Target::new(frame, draws.tile, rows, extra);
        let mut quick = QuickShader::new(simd, frame, &target);
        let mut body = BodyView::of_level(frame);
        lamps.find(frame, draws.tile);
        for (index, draw) in draws.draws.iter().enumerate() {
            if let Some(later) = draws.draws.get(index + LOOK_AHEAD) {
                body.prefetch(later);
            }
            let gradients = match draw.surface {
                None => Gradients::background(frame),
                Some(surface) => {
                    if surface.body != body.id {
                        body.turn_to(frame, surface.body);
                    }
                    let face = Face::new(frame, &body, surface, draw.basis);
                    let has_lamps = face.has_lamps(frame);
                    if draw.is_small && draw.hides && !has_lamps && face.is_flat(frame) {
                        // It needs no shader at all. Trimmed draws that hide share no sample, so it need not wait its turn.
                        if !frame.settings.trim {
                            full.flush(simd, (frame, lamps), &mut target);
                        }
                        let colour = Texture::texel(face.lit_colours(frame)[0]) & 0xff_ffff;
                        draws.for_each_stamp(
                            simd,
                            draw,
                            #[inline(always)]
                            |stamp| target.fill(simd, stamp, colour),
                        );
                        continue;
                    }
                    if has_lamps || needs_full_shader(frame, &face, draw) {
                        full.add(simd, (frame, lamps), &face, has_lamps, (draws, draw), &mut target);
                        continue;
                    }
                    Gradients::new(frame, &face)
                }
            };
            full.flush(simd, (frame, lamps), &mut target);
            quick.paint(simd, &gradients, &masks.of(simd, frame, draws, draw), &mut target);
        }
        full.flush(simd, (frame, lamps), &mut target);
        target.resolve();
    }
}

/// Whether a face is too small for the quick shader's set-up, or more than its texture times light between its corners.
#[inline(always)]
fn needs_full_shader(frame: &Frame, face: &Face, draw: &Draw) -> bool {
    let material = face.material;
    if material.mapping != Mapping::Surface {
        return false;
    }
    if draw.is_small || material.physical().is_some_and(|physical| frame.settings.light || physical.transmission > 0.0)
    {
        return true;
    }
    // The quick shader's 16 bits cannot place a pixel finely enough within so many texels.
    let mipmap = frame.world.assets.mipmap(face.material_id);
    if mipmap.is_some_and(|mipmap| mipmap.levels[0].size.iter().any(|&side| side > 4096)) {
        return true;
    }
    if draw.hides && !material.is_linear {
        return false;
    }
    let [a, b, c] = face.tints();
    let has_vertex_alpha = !draw.hides && (a.w != b.w || a.w != c.w);
    let is_tinted_texture = material.texture.is_some() && a.truncate() != Vec3::ONE;
    let needs_linear_light = material.is_linear && face.lightmap.is_none() && (a != b || a != c || is_tinted_texture);
    has_vertex_alpha || needs_linear_light
}
