//! glTF's material, in linear light: what a surface reflects, gives off and lets through.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

use super::sampler::{Coordinates, Sampler};
use super::studio;
use crate::render::probe::Probe;
use crate::render::shade::lamps::{Arrival, arriving};
use crate::render::shade::vectors::{Triple, each, one_minus, recip, saturate};
use crate::scene::{Light, Physical};

/// A smoother surface would show a lamp as less than a pixel.
const SMOOTHEST: f32 = 0.06;
/// Past this cosine, a silhouette would mirror the lamps behind it in a rim too thin for the pixels.
const GRAZE: f32 = 0.2;

/// A vector of points on a surface.
pub struct Points<S: Simd> {
    /// The base colour, in linear light.
    pub colour: Triple<S>,
    pub normal: Triple<S>,
    /// Relative to the eye.
    pub position: Triple<S>,
    /// Where the normal map's red and green point.
    pub tangents: [Triple<S>; 2],
    /// From a light map, as the screen stores colours.
    pub baked_light: Option<Triple<S>>,
}

/// A material, with the samplers of its [`maps`](Physical::maps).
pub struct Shader<'a> {
    pub material: &'a Physical,
    pub maps: &'a [Option<Sampler<'a>>],
    pub probe: &'a Probe,
    pub lamps: &'a [Light],
    pub eye: DVec3,
}

/// What comes from a surface.
pub struct Shaded<S: Simd> {
    /// As the screen stores colours.
    pub colour: Triple<S>,
    /// The share of what is behind it that comes through, likewise.
    pub through: Triple<S>,
}

/// A material at a vector of points, with its maps read.
struct Finish<S: Simd> {
    normal: Triple<S>,
    to_eye: Triple<S>,
    roughness: S::f32s,
    /// What it scatters, and what it mirrors head on.
    matt: Triple<S>,
    mirror: Triple<S>,
}

impl Shader<'_> {
    #[inline(always)]
    pub fn shade<S: Simd>(&self, simd: S, points: &Points<S>, coordinates: &Coordinates<S>) -> Shaded<S> {
        let material = self.material;
        let [metal_rough, normal_map, occlusion, emission, transmission] = [0, 1, 2, 3, 4].map(|map| &self.maps[map]);
        let Triple(_, roughness, metallic) = read(simd, metal_rough, coordinates);
        let metallic = saturate::<S>(metallic * material.metallic);
        let transmission = saturate::<S>(read(simd, transmission, coordinates).0 * material.transmission);
        let paint = points.colour.times(one_minus::<S>(metallic));
        let mut normal = points.normal.normalized();
        if normal_map.is_some() {
            normal = bumped(normal, points.tangents, read(simd, normal_map, coordinates), material.bumpiness);
        }
        let surface = Finish {
            normal,
            to_eye: each!(points.position.normalized(), |part| -part),
            roughness: (roughness * material.roughness).max(SMOOTHEST).min(1.0),
            matt: paint.times(one_minus::<S>(transmission)),
            mirror: Triple::splat(simd, material.reflectance).mix(points.colour, metallic),
        };

        let mirrored = surface.mirrored_share();
        let not_mirrored = one_minus::<S>(mirrored.greatest());
        let (diffuse, reflected) = match points.baked_light {
            Some(light) => (light.decoded(), light.decoded()),
            None => (
                studio::diffuse(simd, self.probe, normal),
                studio::reflected(simd, self.probe, surface.reflection(), surface.roughness),
            ),
        };
        let openness = (read(simd, occlusion, coordinates).0 - 1.0) * material.occlusion + 1.0;
        let mut light = ((surface.matt * diffuse).times(not_mirrored) + mirrored * reflected).times(openness);
        if material.sheen != Vec3::ZERO {
            // Fibres that stand on end catch the light where the cloth turns away.
            let slant = one_minus::<S>(surface.facing());
            light =
                light + (Triple::splat(simd, material.sheen) * diffuse).times((slant * slant * 0.45 + 0.1) * openness);
        }
        for lamp in self.lamps {
            if let Some(Arrival { direction, colour }) = arriving(simd, lamp, self.eye, points.position) {
                light = light + surface.lit_from(direction) * if lamp.is_linear() { colour } else { colour * colour };
            }
        }
        if material.emission != Vec3::ZERO {
            light = light + Triple::splat(simd, material.emission) * read(simd, emission, coordinates);
        }

        let colour = studio::tone_mapped(light).encoded();
        if material.transmission <= 0.0 {
            return Shaded { colour, through: Triple::splat(simd, Vec3::ZERO) };
        }
        // Light adds up, but stored colours do not: the brighter the reflection, the less it leaves room for.
        let colour = colour.times(one_minus::<S>(transmission * one_minus::<S>(colour.greatest()) * 0.4));
        Shaded {
            colour,
            through: paint.times(transmission * not_mirrored).encoded() * each!(colour, |part| one_minus::<S>(part)),
        }
    }
}

/// A map's colour, or white without one.
#[inline(always)]
fn read<S: Simd>(simd: S, map: &Option<Sampler>, coordinates: &Coordinates<S>) -> Triple<S> {
    match map {
        Some(map) => map.read(simd, coordinates).colour,
        None => Triple::splat(simd, Vec3::ONE),
    }
}

#[inline(always)]
fn bumped<S: Simd>(normal: Triple<S>, [red, green]: [Triple<S>; 2], texel: Triple<S>, bumpiness: f32) -> Triple<S> {
    let Triple(x, y, z) = each!(texel, |channel| channel * 2.0 - 1.0);
    // The tangents are those of the flat face, so they are first laid into the smooth surface.
    let red = (red - normal.times(red.dot(normal))).normalized();
    let green = (green - normal.times(green.dot(normal))).normalized();
    (red.times(x * bumpiness) + green.times(y * bumpiness) + normal.times(z)).normalized()
}

/// The fifth power in Schlick's form of the Fresnel term: 0 head on, and 1 at a graze.
#[inline(always)]
fn grazing<S: Simd>(cosine: S::f32s) -> S::f32s {
    let slant = saturate::<S>(one_minus::<S>(cosine));
    (slant * slant) * (slant * slant) * slant
}

impl<S: Simd> Finish<S> {
    #[inline(always)]
    fn facing(&self) -> S::f32s {
        self.normal.dot(self.to_eye).abs().max(1e-3)
    }

    #[inline(always)]
    fn reflection(&self) -> Triple<S> {
        self.normal.times(self.normal.dot(self.to_eye) * 2.0) - self.to_eye
    }

    /// How much of the surroundings it mirrors. A rough surface gains less at a graze.
    #[inline(always)]
    fn mirrored_share(&self) -> Triple<S> {
        let smoothness = one_minus::<S>(self.roughness);
        let at_a_graze = smoothness * smoothness * saturate::<S>(self.mirror.greatest() * 50.0);
        self.mirror.mix(each!(self.mirror, |head_on| head_on.max(at_a_graze)), grazing::<S>(self.facing().max(GRAZE)))
    }

    /// What it sends to the eye of a light of 1 from one direction: Lambert's share, and a GGX highlight.
    #[inline(always)]
    fn lit_from(&self, to_light: Triple<S>) -> Triple<S> {
        let halfway = (to_light + self.to_eye).normalized();
        let (lit, seen, aligned) =
            (self.normal.dot(to_light).max(0.0), self.facing(), saturate::<S>(self.normal.dot(halfway)));
        // GGX's distribution of microfacets (D), and Smith's share of them that is lit and seen (V), in Hammon's form.
        let alpha = self.roughness * self.roughness;
        let divisor = one_minus::<S>(aligned * aligned) + aligned * aligned * alpha * alpha;
        let distribution = alpha * alpha * recip::<S>(divisor * divisor);
        let visibility = recip::<S>(lit * seen * 4.0 * one_minus::<S>(alpha) + (lit + seen) * 2.0 * alpha);
        let white = Triple::splat(lit.token(), Vec3::ONE);
        let fresnel = self.mirror.mix(white, grazing::<S>(halfway.dot(self.to_eye)));
        (self.matt * (white - fresnel) + fresnel.times(distribution * visibility)).times(lit)
    }
}
