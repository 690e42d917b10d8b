//! The lights that are worked out for each pixel: those that are near, and were not baked.

use fearless_simd::prelude::*;
use glam::DVec3;
use smallvec::SmallVec;

use super::vectors::{Triple, one_minus, recip, saturate};
use crate::render::frame::Frame;
use crate::render::rect::Rect;
use crate::render::visibility::DrawList;
use crate::scene::{Light, Source};

/// The lamps on one draw.
pub type Chosen = SmallVec<[Light; 2]>;

/// Those that cast no shadow, and whose light can fall within one tile.
#[derive(Default)]
pub struct Lamps(Vec<Light>);

impl Lamps {
    pub fn find(&mut self, frame: &Frame, tile: Rect) {
        self.0.clear();
        if frame.settings.light && frame.world.lamps().next().is_some() {
            let frustum = frame.view.frustum(tile);
            let in_tile =
                |(position, range): (DVec3, f64)| frustum.iter().all(|plane| plane.distance(position) > -range);
            self.0.extend(frame.world.lamps().filter(|lamp| lamp.reach().is_none_or(in_tile)));
        }
    }

    /// These, and the live lights that a draw's `lit_by` stands for.
    pub fn with_live(&self, frame: &Frame, draws: &DrawList, lit_by: u32) -> Chosen {
        self.0.iter().copied().chain(draws.lights(lit_by).map(|light| frame.bodies.snapshot.lights[light])).collect()
    }
}

/// The light of all the lamps on a matt surface, as it multiplies stored colours.
#[inline(always)]
pub fn falling<S: Simd>(simd: S, lamps: &[Light], eye: DVec3, points: Triple<S>, normal: Triple<S>) -> Triple<S> {
    let mut light = Triple::splat(simd, glam::Vec3::ZERO);
    for lamp in lamps {
        if let Some(Arrival { direction, colour }) = arriving(simd, lamp, eye, points) {
            let own = colour.times(normal.dot(direction).max(0.0));
            light = light + if lamp.is_linear() { own.encoded() } else { own };
        }
    }
    light
}

/// One lamp, as seen from a vector of points.
pub struct Arrival<S: Simd> {
    /// The unit vector towards it.
    pub direction: Triple<S>,
    /// Linear light, or not, as the lamp's own is.
    pub colour: Triple<S>,
}

/// `points` are relative to the eye. `None` if it reaches none of them.
#[inline(always)]
pub fn arriving<S: Simd>(simd: S, lamp: &Light, eye: DVec3, points: Triple<S>) -> Option<Arrival<S>> {
    let colour = Triple::splat(simd, lamp.colour);
    let Some((position, range)) = lamp.reach() else {
        let direction = Triple::splat(simd, lamp.arriving(eye).direction.as_vec3());
        return Some(Arrival { direction, colour });
    };
    let to_lamp = Triple::splat(simd, (position - eye).as_vec3()) - points;
    let distance = to_lamp.dot(to_lamp).max(1e-12).sqrt();
    let of_range = distance * range.recip() as f32;
    if of_range.simd_ge(1.0).all_true() {
        return None;
    }
    let nearness = recip::<S>(distance);
    let direction = to_lamp.times(nearness);
    let strength = match lamp.source {
        Source::Bulb { cone, .. } => {
            let squared = of_range * of_range;
            let mut strength = saturate::<S>(one_minus::<S>(squared * squared)) * nearness * nearness;
            if let Some(cone) = cone {
                let [inner, outer] = cone.cosines.map(|cosine| cosine as f32);
                let cosine = direction.dot(Triple::splat(simd, -cone.axis.as_vec3()));
                let within = saturate::<S>((cosine - outer) * (inner - outer).max(1e-3).recip());
                strength *= within * within;
            }
            strength
        }
        _ => saturate::<S>(one_minus::<S>(of_range)) * saturate::<S>(one_minus::<S>(of_range)),
    };
    Some(Arrival { direction, colour: colour.times(strength) })
}
