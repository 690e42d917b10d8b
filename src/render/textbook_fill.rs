//! The [`textbook`](super::textbook) renderer's last step: paint each polygon of the list over whatever is there.
//!
//! A mirror is the whole renderer again, from the reflected eye. A shadow is a ray from the lamp.

use std::time::Duration;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};

use super::barycentric::Barycentric;
use super::frame::Frame;
use super::gates::Gate;
use super::list::{Entry, List};
use super::rect::Rect;
use super::shade::face::{BodyView, Face};
use super::stats::{Stages, Stats, Stopwatch};
use super::textbook::list_polygons;
use super::tiles::Rows;
use crate::error::Result;
use crate::geometry::polygon;
use crate::scene::{Alpha, Mapping, Texture};
use crate::world::rays::Meeting;

const SAMPLES_AT_ONCE: usize = 1 << 22;

/// A colour for each sample of a rectangle.
struct Canvas {
    rect: Rect,
    colours: Vec<Vec3>,
    /// How many samples the polygons painted.
    painted: usize,
}

impl Canvas {
    fn at(&mut self, x: usize, row: usize) -> &mut Vec3 {
        let (x, row) = (x - self.rect.left as usize, row - self.rect.top as usize);
        &mut self.colours[row * self.rect.width() + x]
    }
}

/// Paints the list. Antialiasing is only more rows, one for each of a pixel's samples, and their mean.
pub fn paint(frame: &Frame, list: &List, mut pixels: Rows<u32>) -> Result<Stats> {
    let mut painting = Duration::ZERO;
    let stopwatch = Stopwatch::start(&mut painting);
    let (samples, mut painted) = (frame.settings.samples, 0);
    // A band of rows at a time keeps the canvas small.
    let mut rows: Vec<&mut [u32]> = pixels.iter_mut().collect();
    let band = (SAMPLES_AT_ONCE / (samples * frame.view.frame.width())).max(1);
    for (top, rows) in (0..).step_by(band * samples).zip(rows.chunks_mut(band)) {
        let rect = Rect { top, bottom: top + (rows.len() * samples) as i32, ..frame.view.frame };
        let mut canvas = paint_view(frame, list, rect)?;
        for (first, row) in (top as usize..).step_by(samples).zip(rows) {
            for (x, pixel) in row.iter_mut().enumerate() {
                let sum: Vec3 = (first..first + samples).map(|row| *canvas.at(x, row)).sum();
                *pixel = Texture::texel(sum / samples as f32) & 0xff_ffff;
            }
        }
        painted += canvas.painted;
    }
    drop(stopwatch);
    Ok(Stats {
        sectors: frame.sectors_seen(),
        polygons: list.entries.len(),
        overdraw: painted as f64 / (frame.view.frame.width() * frame.view.frame.height()) as f64,
        stages: Stages { portals: frame.time_taken, paint: painting, ..Stages::default() },
        ..Stats::default()
    })
}

/// The painter's algorithm.
fn paint_view(frame: &Frame, list: &List, rect: Rect) -> Result<Canvas> {
    let grid = frame.view.lens.grid;
    let samples =
        itertools::iproduct!(rect.top as usize..rect.bottom as usize, rect.left as usize..rect.right as usize);
    let colours = samples.map(|(row, x)| background(frame, grid.place(x, row))).collect();
    let (mut canvas, mut body) = (Canvas { rect, colours, painted: 0 }, BodyView::of_level(frame));
    for entry in &list.entries {
        let within = entry.rect.intersection(rect);
        if within.is_empty() {
            continue;
        }
        body.turn_to(frame, entry.surface.body);
        let face = Face::new(frame, &body, entry.surface, frame.basis(entry.surface));
        let (shader, mut mirrored) = (Shader::new(frame, &face), look_through(frame, entry, within)?);
        for row in within.top as usize..within.bottom as usize {
            for x in span(list.outline(entry), row, grid.shifts[row % grid.samples], within) {
                let (colour, under) = (shader.colour(grid.place(x, row)), canvas.at(x, row));
                let kept = if face.material.alpha == Alpha::Add { 1.0 } else { 1.0 - colour.w };
                *under = (*under * kept + colour.truncate() * colour.w).min(Vec3::ONE);
                if let Some(view) = mirrored.as_mut().filter(|_| colour.w > 0.0 || face.material.is_glass()) {
                    *under = under.lerp(*view.at(x, row), face.material.mirror);
                }
                canvas.painted += 1;
            }
        }
    }
    Ok(canvas)
}

/// What shows in a polygon, if it is a mirror or a warp.
fn look_through(frame: &Frame, entry: &Entry, rect: Rect) -> Result<Option<Canvas>> {
    let Some(gate) = Gate::of(frame, entry.surface) else { return Ok(None) };
    let (mut nested, mut list) = (gate.frame(frame), List::default());
    nested.view.frame = rect.padded(1);
    let ring = frame.bodies.get(entry.surface.body).ring_in_world(entry.surface.face as usize);
    list_polygons(&nested, Some(gate.exit(&ring)), &mut list, &mut drop)?;
    paint_view(&nested, &list, rect).map(Some)
}

/// The columns of a row whose samples are inside a convex outline. They are `shift` right of the columns' middles.
fn span(outline: &[DVec2], row: usize, shift: f64, within: Rect) -> std::ops::Range<usize> {
    let y = row as f64 + 0.5;
    let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
    for (from, to) in polygon::edges(outline).filter(|(from, to)| (from.y < y) != (to.y < y)) {
        let x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        (left, right) = (left.min(x), right.max(x));
    }
    // Both ends round the same way, so two polygons that share an edge leave no gap and paint nothing twice.
    let first_past = |x: f64| ((x - shift).round() as i32).clamp(within.left, within.right) as usize;
    first_past(left)..first_past(right)
}

/// One face's colours.
struct Shader<'a> {
    frame: &'a Frame<'a>,
    face: &'a Face<'a, 'a>,
    barycentric: Barycentric,
    colours: [Vec4; 3],
}

impl<'a> Shader<'a> {
    fn new(frame: &'a Frame, face: &'a Face) -> Self {
        let (lit, tints) = (face.lit_colours(frame), face.tints());
        let colours = [0, 1, 2].map(|corner| lit[corner].extend(tints[corner].w));
        Self { frame, face, barycentric: face.barycentric(), colours }
    }

    /// The colour and the alpha at a place on screen, in pixels.
    fn colour(&self, place: DVec2) -> Vec4 {
        let Self { frame, face, barycentric, colours } = self;
        let material = face.material;
        // Dividing by the nearness is what puts the texture in perspective.
        let ray = (place - frame.pixel_view.lens.centre).extend(1.0);
        let [second, third] = barycentric.shares.map(|share| share.dot(ray) / barycentric.nearness.dot(ray));
        let mix = |[a, b, c]: [Vec4; 3]| a + (b - a) * second as f32 + (c - a) * third as f32;

        let mut colour = mix(*colours);
        if let Some(fading) = face.fading(frame) {
            colour = Vec3::splat(fading.at(barycentric.nearness.dot(ray))).extend(colour.w);
        }
        if let Some(lightmap) = face.lightmap {
            let [a, b, c] = face.positions();
            let on_map = lightmap.place(a + (b - a) * second + (c - a) * third).as_vec2();
            let baked = frame.world.level.lightmaps.light(&lightmap.image, on_map);
            let tint = if material.physical().is_some() { face.stored_tints()[0] } else { Vec3::ONE };
            colour = (baked * tint).extend(colour.w);
        }
        if face.takes_light(frame) && material.takes_light() {
            colour += (face.stored_tints()[0] * self.live_light(ray / barycentric.nearness.dot(ray))).extend(0.0);
        }
        if let Some(mipmap) = frame.world.assets.mipmap(face.material_id).filter(|_| !face.is_wire) {
            let uv = match material.mapping {
                Mapping::Screen { lines, .. } => {
                    let texel = (frame.pixel_view.frame.height() as f32 / lines).round().max(1.0);
                    place.as_vec2() / texel / Vec2::from(mipmap.levels[0].size.map(f32::from))
                }
                _ => mix(face.uvs().map(|uv| uv.extend(0.0).extend(0.0))).truncate().truncate(),
            };
            let is_mixed =
                frame.settings.filter.mixes_texels(material.is_crisp) && material.mapping == Mapping::Surface;
            colour *= Texture::colour(mipmap.texel(uv)).extend(mipmap.alpha(uv, is_mixed));
        }
        // Clear glass is only made faint here.
        let clear = material.physical().map_or(0.0, |physical| physical.transmission);
        let alpha = match material.alpha {
            _ if material.mapping == Mapping::Sky => return background(frame, place).extend(1.0),
            Alpha::Cutout(cutoff) if !face.is_wire => f32::from(colour.w >= cutoff),
            Alpha::Blend | Alpha::Add => colour.w,
            _ => 1.0,
        };
        let mut colour = colour.truncate().clamp(Vec3::ZERO, Vec3::ONE);
        if let Some(fog) = frame.fog {
            let haze = if material.alpha == Alpha::Add { Vec3::ZERO } else { fog.colour };
            colour = haze.lerp(colour, fog.clearness(barycentric.nearness.dot(ray)));
        }
        colour.extend((alpha * (1.0 - 0.8 * clear)).clamp(0.0, 1.0))
    }

    /// The live lights' light at a point in eye space, from each that nothing is in the way of.
    fn live_light(&self, in_eye_space: DVec3) -> Vec3 {
        let Self { frame, face, .. } = self;
        let mut total = Vec3::ZERO;
        for light in &frame.bodies.snapshot.lights {
            let point = frame.view.eye + frame.pixel_view.to_eye.inverse() * in_eye_space;
            let (arrival, (lamp, _)) = (light.arriving(point), frame.world.rays_of(light));
            let falling = arrival.colour * arrival.direction.as_vec3().dot(face.flat_normal()).max(0.0);
            let (direction, distance) = (point - lamp).normalize_and_length();
            let blocks = |meeting: &Meeting| {
                let own = frame.bodies.get(meeting.body).shape.material(meeting.face);
                let is_there =
                    || frame.bodies.shows(meeting, lamp + direction * meeting.distance, frame.settings.time, false);
                frame.material(own).1.casts_shadow() && is_there()
            };
            // The ray stops just short, or it would meet the face itself.
            if falling != Vec3::ZERO && frame.bodies.first_met(lamp, direction, distance - 1e-4, blocks).is_none() {
                total += falling;
            }
        }
        total
    }
}

/// The colour at a place on screen where no polygon is.
fn background(frame: &Frame, place: DVec2) -> Vec3 {
    let Some((sky, mipmap)) = frame.sky() else { return Texture::colour(frame.background()) };
    let view = &frame.pixel_view;
    let direction = (frame.screen_to_sky() * (place - view.lens.centre).extend(1.0)).normalize().as_vec3();
    let bearing = f32::atan2(direction.x, -direction.z) / std::f32::consts::TAU;
    Texture::colour(
        mipmap.texel(Vec2::new(bearing * sky.repeats, (direction.y - sky.span[0]) / (sky.span[1] - sky.span[0]))),
    )
}
