//! Sends each draw to the cheaper of the shaders that is right for it.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::face::{BodyView, Face};
use super::full::FullShader;
use super::lamps::Lamps;
use super::nested::{NestedView, lay};
use super::quick::{Gradients, Lamplight, QuickShader, Regrouping};
use super::target::{Extra, Target};
use crate::render::frame::Frame;
use crate::render::gates;
use crate::render::visibility::{Draw, DrawList, UNLIT};
use crate::scene::{Mapping, Texture};

/// How many draws ahead their vertices are fetched.
const LOOK_AHEAD: usize = 6;

/// One thread's working memory.
#[derive(Default)]
pub struct Shaders {
    extra: Extra,
    view: DrawShaders,
}

impl Shaders {
    pub fn paint(&mut self, frame: &Frame, draws: &DrawList, rows: &mut [&mut [u32]]) {
        let mut target = Target::new(frame, draws.tile, rows, &mut self.extra);
        self.view.paint(frame, draws, &mut target);
        dispatch!(frame.instructions.level, _ => target.resolve());
    }
}

/// What paints the draws of one view.
#[derive(Default)]
pub(super) struct DrawShaders {
    lamps: Lamps,
    masks: Regrouping,
    full: FullShader,
    /// For the views within this one.
    nested: Option<Box<NestedView>>,
}

impl DrawShaders {
    /// Paints each run of draws that ends in a mirror or a warp, and then what shows in that.
    pub fn paint(&mut self, frame: &Frame, draws: &DrawList, target: &mut Target) {
        let level = frame.instructions.level;
        self.lamps.find(frame, draws.window);
        let mut painted = 0;
        for (gate, members) in gates::in_draws(frame, draws) {
            let mut nested = self.nested.take().unwrap_or_default();
            nested.paint(frame, &gate, draws, &members, |view| {
                for &member in &members {
                    let draw = &draws.draws[member];
                    let is_hidden = gate.share == 1.0;
                    let run = painted..member + usize::from(!is_hidden);
                    dispatch!(level, simd => self.paint_run(simd, frame, draws, run, target));
                    dispatch!(level, simd => lay(simd, view, &self.masks.of(simd, frame, draws, draw), gate.share, target));
                    painted = member + 1;
                }
            });
            self.nested = Some(nested);
        }
        dispatch!(level, simd => self.paint_run(simd, frame, draws, painted..draws.draws.len(), target));
    }

    #[simd]
    fn paint_run<S: Simd>(&mut self, simd: S, frame: &Frame, draws: &DrawList, run: Range<usize>, target: &mut Target) {
        let Self { lamps, masks, full, .. } = self;
        let mut quick = QuickShader::new(simd, frame, target);
        let (mut body, setting) = (BodyView::of_level(frame), (frame, draws, &*lamps));
        for index in run {
            let draw = &draws.draws[index];
            if let Some(later) = draws.draws.get(index + LOOK_AHEAD) {
                body.prefetch(later);
            }
            let mut lamplight = None;
            let gradients = match draw.surface {
                None => Gradients::background(frame),
                Some(surface) => {
                    if surface.body != body.id {
                        body.turn_to(frame, surface.body);
                    }
                    let face = Face::new(frame, &body, surface, draw.basis);
                    let has_lamps = draw.lit_by != UNLIT || face.has_lamps(frame);
                    if draw.is_small && draw.hides && !has_lamps && face.is_flat(frame) {
                        // It needs no shader at all. Trimmed draws that hide share no sample, so it need not wait its
                        // turn.
                        if !frame.settings.trim {
                            full.flush(simd, setting, target);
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
                    if needs_full_shader(frame, &face, draw) || has_lamps && !face.is_even_or_baked() {
                        full.add(simd, setting, &face, has_lamps, draw, target);
                        continue;
                    }
                    if has_lamps {
                        lamplight = Some(Lamplight::new(frame, &face, lamps.with_live(frame, draws, draw.lit_by)));
                    }
                    Gradients::new(frame, &face)
                }
            };
            full.flush(simd, setting, target);
            quick.paint(simd, &gradients, lamplight.as_ref(), &masks.of(simd, frame, draws, draw), target);
        }
        full.flush(simd, setting, target);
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
