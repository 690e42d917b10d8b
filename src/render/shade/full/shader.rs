//! Collects the pixels of faces that are shaded alike, and shades them a vector at a time.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec2, Vec3, Vec4Swizzles};

use super::physical::{self, Points, Shaded};
use super::pixels::{Corners, Pixels, Values};
use super::recipe::{Light, Recipe, samplers};
use super::sampler::Coordinates;
use crate::render::frame::Frame;
use crate::render::probe::Probe;
use crate::render::shade::face::Face;
use crate::render::shade::lamps::{Chosen, Lamps, falling};
use crate::render::shade::target::{Fine, Glass, Target};
use crate::render::shade::vectors::{Triple, each, one_minus, recip, saturate};
use crate::render::visibility::{Draw, DrawList};
use crate::scene::{Alpha, Material};

#[derive(Default)]
pub struct FullShader {
    recipe: Option<Recipe>,
    probe: Probe,
    pixels: Box<Pixels>,
    values: Box<AllValues>,
}

/// Each attribute of [`Corners`] at each pixel.
#[derive(Default)]
struct AllValues {
    tint: Values,
    uv: Values,
    uv_steps: [Values; 2],
    light: Values,
    normal: Values,
    position: Values,
    tangents: [Values; 2],
    /// For the fog, which needs the distance ahead that comes with them.
    shares: Values,
}

/// What is being drawn, and the lamps that shine on it.
pub type Setting<'a> = (&'a Frame<'a>, &'a DrawList, &'a Lamps);

impl FullShader {
    /// Adds a draw. It may not be painted until the next [`flush`](Self::flush).
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        setting: Setting,
        face: &Face,
        has_lamps: bool,
        draw: &Draw,
        target: &mut Target,
    ) {
        let (frame, draws, _) = setting;
        let recipe = Recipe::of(frame, face, has_lamps, draw.lit_by);
        let has_new_probe = recipe.light == Light::Physical && self.probe != face.view.probe;
        if self.recipe != Some(recipe) || has_new_probe || !self.pixels.has_room_for_a_face() {
            self.flush(simd, setting, target);
            (self.recipe, self.probe) = (Some(recipe), face.view.probe);
        }
        let barycentric = face.barycentric();
        recipe.fill_in(frame, face, self.pixels.add_face(&barycentric));

        let origin = DVec2::new(target.corner[0].into(), target.corner[1].into()) + 0.5 - frame.pixel_view.lens.centre;
        draws.for_each_stamp(
            simd,
            draw,
            #[inline(always)]
            |stamp| {
                if !self.pixels.has_room_for_a_stamp() {
                    self.flush(simd, setting, target);
                }
                self.pixels.add_stamp(&barycentric, target.grid, origin, stamp);
            },
        );
    }

    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, simd: S, setting: Setting, target: &mut Target) {
        if let Some(recipe) = self.recipe.filter(|_| self.pixels.count > 0) {
            self.paint(simd, setting, recipe, target);
            self.pixels.restart();
        }
    }

    #[simd]
    fn paint<S: Simd>(&mut self, simd: S, setting: Setting, recipe: Recipe, target: &mut Target) {
        let (frame, draws, lamps) = setting;
        let lamps = if recipe.has_lamps { lamps.with_live(frame, draws, recipe.lit_by) } else { Chosen::new() };
        let material = &frame.world.assets.materials[recipe.material];
        let samplers = samplers(frame, recipe);
        let has_maps = samplers.iter().any(Option::is_some);
        self.pixels.put_in_perspective();
        self.values.evaluate(frame, &self.pixels, recipe, has_maps, samplers[2].is_some());

        let (values, lanes) = (&self.values, S::f32s::LEN);
        let (white, zero) = (Triple::splat(simd, Vec3::ONE), [S::f32s::splat(simd, 0.0); 4]);
        for first in (0..self.pixels.count).step_by(lanes) {
            let mut coordinates = Coordinates { uv: zero, across: zero, down: zero };
            if has_maps {
                coordinates.uv = values.uv.four(simd, first);
                coordinates.across = values.uv_steps[0].four(simd, first);
                coordinates.down = values.uv_steps[1].four(simd, first);
            }

            // The base colour, in the material's own colour space.
            let [red, green, blue, mut alpha] = values.tint.four(simd, first);
            let mut colour = each!(Triple::<S>(red, green, blue), |channel| channel.max(0.0));
            if let Some(sampler) = &samplers[0] {
                let texel = sampler.read(simd, &coordinates);
                colour = colour * texel.colour;
                alpha *= texel.alpha;
            }

            let mut seen = if let (Light::Physical, Some(physical)) = (recipe.light, material.physical()) {
                let points = Points {
                    colour: if material.is_linear { colour } else { colour.decoded() },
                    normal: values.normal.three(simd, first),
                    position: values.position.three(simd, first),
                    tangents: match samplers[2] {
                        Some(_) => [values.tangents[0].three(simd, first), values.tangents[1].three(simd, first)],
                        None => [white; 2],
                    },
                    baked_light: if recipe.has_lightmap { Some(values.light.three(simd, first)) } else { None },
                };
                let (probe, lamps) = (&self.probe, &lamps[..]);
                let shader =
                    physical::Shader { material: physical, maps: &samplers[1..], probe, lamps, eye: frame.view.eye };
                shader.shade(simd, &points, &coordinates)
            } else {
                let stored = if material.is_linear { colour.encoded() } else { colour };
                let lit = if recipe.light == Light::Plain {
                    stored * values.plain_light(simd, frame, &lamps, first)
                } else {
                    stored
                };
                let clear =
                    S::f32s::splat(simd, material.physical().map_or(0.0, |physical| physical.transmission.min(1.0)));
                Shaded { colour: lit.times(one_minus::<S>(clear)), through: stored.times(clear) }
            };
            if let Some(fog) = frame.fog {
                let depth = values.shares.three(simd, first).2 * fog.distance.recip() as f32;
                let colour = Triple::splat(simd, if material.alpha == Alpha::Add { Vec3::ZERO } else { fog.colour });
                seen.colour = colour.mix(each!(seen.colour, |own| saturate::<S>(own)), recip::<S>(depth * depth + 1.0));
            }
            write(simd, material, &seen, alpha, &self.pixels, first, target);
        }
    }
}

impl AllValues {
    #[inline(always)]
    fn evaluate(&mut self, frame: &Frame, pixels: &Pixels, recipe: Recipe, has_maps: bool, has_normal_map: bool) {
        pixels.evaluate(&mut self.tint, |face, shares| face.tint.at(shares));
        if has_maps {
            pixels.evaluate(&mut self.uv, |face, shares| face.uv.at(shares));
            pixels.evaluate(&mut self.uv_steps[0], |face, shares| face.uv_step(shares, 0));
            pixels.evaluate(&mut self.uv_steps[1], |face, shares| face.uv_step(shares, 1));
        }
        if recipe.has_lightmap {
            let lightmaps = &frame.world.level.lightmaps;
            let baked =
                |face: &Corners, shares| lightmaps.light(&face.lightmap, face.light.at(shares).xy()).extend(0.0);
            pixels.evaluate(&mut self.light, |face, shares| baked(face, shares) * face.unbake);
        } else if recipe.light == Light::Plain {
            pixels.evaluate(&mut self.light, |face, shares| face.light.at(shares));
        }
        if recipe.needs_normals() {
            pixels.evaluate(&mut self.normal, |face, shares| face.normal.at(shares));
            pixels.evaluate(&mut self.position, |face, shares| face.position.at(shares));
        }
        if frame.fog.is_some() {
            pixels.evaluate(&mut self.shares, |_, shares| shares);
        }
        if has_normal_map {
            pixels.evaluate(&mut self.tangents[0], |face, _| face.tangents[0]);
            pixels.evaluate(&mut self.tangents[1], |face, _| face.tangents[1]);
        }
    }

    /// The light that multiplies stored colours: the probe's or the light map's, and the lamps'.
    #[inline(always)]
    fn plain_light<S: Simd>(&self, simd: S, frame: &Frame, lamps: &Chosen, first: usize) -> Triple<S> {
        let light = self.light.three(simd, first);
        if lamps.is_empty() {
            return light;
        }
        let (normal, position) = (self.normal.three(simd, first).normalized(), self.position.three(simd, first));
        light + falling(simd, lamps, frame.view.eye, position, normal)
    }
}

/// Writes a vector of the batch's pixels.
#[inline(always)]
fn write<S: Simd>(
    simd: S,
    material: &Material,
    seen: &Shaded<S>,
    alpha: S::f32s,
    pixels: &Pixels,
    first: usize,
    target: &mut Target,
) {
    let wanted = pixels.list[first..pixels.count].iter().take(S::f32s::LEN).enumerate();
    let colour = each!(seen.colour, |channel| saturate::<S>(channel) * 255.0 + 0.5);
    if !material.is_glass() {
        let [red, green, blue] = whole(colour);
        let colours = (red << 16) | (green << 8) | blue;
        for (lane, pixel) in wanted {
            target.cover(simd, [pixel.x.into(), pixel.y.into()], pixel.samples, colours[lane]);
        }
        return;
    }
    let alpha = if material.is_faded_by_alpha() { saturate::<S>(alpha) } else { S::f32s::splat(simd, 1.0) };
    let through = if material.alpha == Alpha::Add { Triple::splat(simd, Vec3::ONE) } else { seen.through };
    let keep = whole(each!(through, |through| saturate::<S>((through - 1.0) * alpha + 1.0) * 65535.0));
    let add = whole(colour.times(alpha * 256.0));
    let fine = |[red, green, blue]: &[S::u32s; 3], lane: usize| {
        Fine::from(blue[lane] | green[lane] << 16) | Fine::from(red[lane]) << 32
    };
    for (lane, pixel) in wanted {
        target.blend(
            simd,
            [pixel.x.into(), pixel.y.into()],
            pixel.samples,
            Glass { keep: fine(&keep, lane), add: fine(&add, lane) },
        );
    }
}

#[inline(always)]
fn whole<S: Simd>(Triple(red, green, blue): Triple<S>) -> [S::u32s; 3] {
    [red.to_int::<S::i32s>().bitcast(), green.to_int::<S::i32s>().bitcast(), blue.to_int::<S::i32s>().bitcast()]
}
