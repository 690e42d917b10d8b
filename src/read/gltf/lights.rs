//! A glTF file's own lights. They shine in the studio, and do not replace it.

use glam::{DAffine3, DVec3, Vec3};

use super::document;
use crate::scene::{Cone, Light, Scene, Source};

/// The most that the file's lights may give the middle of its scene, where 1 shows a surface as it is stored. Files
/// are in real units, and come with no exposure.
const BRIGHTEST: f32 = 1.2;
/// How far the studio's own light dims, at most, to make room for them.
const DIMMING: f32 = 0.3;

/// A light shines along its node's -Z.
pub fn light(written: &document::Light, place: &DAffine3) -> Light {
    let axis = place.transform_vector3(-DVec3::Z).normalize_or(-DVec3::Z);
    let angles = [written.spot.inner_cone_angle, written.spot.outer_cone_angle.unwrap_or(std::f64::consts::FRAC_PI_4)];
    let source = match written.kind.as_str() {
        "directional" => Source::Beam { direction: -axis },
        kind => Source::Bulb {
            position: place.translation,
            range: written.range.filter(|&range| range > 0.0).unwrap_or(f64::INFINITY),
            cone: (kind == "spot").then(|| Cone { axis, cosines: angles.map(f64::cos) }),
        },
    };
    let colour = written.color.map_or(Vec3::ONE, Vec3::from) * written.intensity.unwrap_or(1.0);
    Light { source, colour: colour.max(Vec3::ZERO) * std::f32::consts::FRAC_1_PI }
}

pub fn add(scene: &mut Scene, lights: Vec<Light>) {
    if lights.is_empty() {
        return;
    }
    let bounds = scene.bounds();
    let at_the_middle = |light: &Light| {
        let distance = |(position, _): (DVec3, f64)| position.distance(bounds.centre()).max(0.25 * bounds.diagonal());
        light.colour.max_element() / light.reach().map_or(1.0, distance).powi(2).max(1e-12) as f32
    };
    let brightness: f32 = lights.iter().map(at_the_middle).sum();
    let (exposure, dimmed) = ((BRIGHTEST / brightness).min(1.0), 1.0 - DIMMING * (brightness / BRIGHTEST).min(1.0));
    let studio = &mut scene.lighting;
    studio.ambient *= dimmed;
    studio.lights.iter_mut().for_each(|light| light.colour *= dimmed);
    studio.lights.extend(lights.into_iter().map(|light| Light { colour: light.colour * exposure, ..light }));
}
