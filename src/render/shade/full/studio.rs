//! The surroundings that a physical material reflects, and the curve that fits its light to the screen.
//!
//! There is no image of them. The ambient light becomes a bright ceiling over a dark floor, and each of the probe's
//! beams a soft lamp. Both have closed forms, which a rough surface blurs just by widening them.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::render::probe::{Beam, Probe};
use crate::render::shade::vectors::{Triple, one_minus, recip, saturate};

/// The floor, the walls at the horizon and the ceiling, as multiples of the ambient light.
const FLOOR: f32 = 1.0;
const WALLS: f32 = 2.2;
const CEILING: f32 = 4.5;
/// One minus the cosine of a lamp's radius.
const LAMP_SIZE: f32 = 0.03;
/// Light up to this is shown as it is.
const KNEE: f32 = 0.8;

fn beams(probe: &Probe) -> impl Iterator<Item = &Beam> {
    probe.beams.iter().take_while(|beam| beam.colour != Vec3::ZERO)
}

/// The linear light on a matt surface. It is the probe's own, so that plain and physical materials go together.
#[inline(always)]
pub fn diffuse<S: Simd>(simd: S, probe: &Probe, normal: Triple<S>) -> Triple<S> {
    let mut light = Triple::splat(simd, probe.ambient);
    for beam in beams(probe) {
        light =
            light + Triple::splat(simd, beam.colour).times(normal.dot(Triple::splat(simd, beam.direction)).max(0.0));
    }
    light.decoded()
}

/// The linear light from around a direction, as a surface of some roughness gathers it.
#[inline(always)]
pub fn reflected<S: Simd>(simd: S, probe: &Probe, direction: Triple<S>, roughness: S::f32s) -> Triple<S> {
    let blur = roughness * roughness;
    let above_horizon = saturate::<S>(direction.1 * recip::<S>(blur * 2.0 + 0.05) + 0.5);
    let room = above_horizon * (direction.1.max(0.0) * (CEILING - WALLS) + (WALLS - FLOOR)) + FLOOR;
    let mut light = Triple::splat(simd, probe.ambient).decoded().times(room);

    // A lamp spreads as it blurs, and dims so that its sum over all directions stays the same.
    let sharpness = recip::<S>((blur * blur * 2.0 + LAMP_SIZE).min(1.0));
    for beam in beams(probe) {
        let off_centre = one_minus::<S>(direction.dot(Triple::splat(simd, beam.direction))) * sharpness;
        let falling = recip::<S>(off_centre * off_centre + 1.0);
        light =
            light + Triple::splat(simd, beam.colour * std::f32::consts::FRAC_2_PI).times(falling * falling * sharpness);
    }
    light
}

/// Leaves ordinary colours alone. Above the knee it bends towards 1 and keeps the hue, and far above it goes white.
#[inline(always)]
pub fn tone_mapped<S: Simd>(light: Triple<S>) -> Triple<S> {
    let peak = light.greatest().max(KNEE);
    let room = 1.0 - KNEE;
    let shown = one_minus::<S>(recip::<S>(peak + (room - KNEE)) * (room * room));
    let whiteness = one_minus::<S>(recip::<S>((peak - shown) * 0.12 + 1.0));
    light.times(shown / peak).mix(Triple::grey(shown), whiteness)
}
