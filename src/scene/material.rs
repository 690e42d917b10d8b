//! What a polygon is made of.

use glam::{Affine2, Vec2, Vec3};

use super::flicker::flicker;
use super::ids::{MaterialId, TextureId};

/// What a texture shows beyond its edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// It starts again.
    #[default]
    Repeat,
    /// It runs backwards and forwards.
    Mirror,
    /// Its edge goes on.
    Clamp,
}

/// What a material's alpha, its opacity times its texture's, does.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Alpha {
    /// Nothing.
    #[default]
    Opaque,
    /// Below this value nothing is drawn, as in a grate.
    Cutout(f32),
    /// It mixes with what lies behind, as in glass.
    Blend,
    /// That share of its colour is added to what lies behind, as in a flame.
    Add,
}

/// How light changes a material.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Shading {
    /// It does not: the material glows, or its light is in its vertex colours.
    Unlit,
    /// Light multiplies it.
    #[default]
    Lit,
    /// The light at a polygon's first corner picks one colour for all of it, as with a palette.
    Ramp {
        /// From dark to bright.
        colours: Vec<Vec3>,
        /// The index that full light reaches.
        gain: f32,
    },
    /// It dims with distance, as in Doom, and no lamp changes it. Its brightness from afar is its first vertex's second
    /// `u`, which takes the place of the vertex colour.
    Fading,
    /// It reflects, glows and lets light through as glTF's materials do, worked out in linear light.
    Physical(Box<Physical>),
}

/// What a physically based material has besides its base colour. Each map multiplies the factor before it.
#[derive(Debug, Clone, PartialEq)]
pub struct Physical {
    /// From 0 for paint, wood or glass to 1 for bare metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// Roughness in green, and metal in blue.
    pub metal_rough_map: Option<Map>,
    /// The share of light that it reflects head on, where it is not metal.
    pub reflectance: Vec3,
    /// The colour that cloth takes on where it turns away from the eye.
    pub sheen: Vec3,
    /// How strongly the normal map bends the surface.
    pub bumpiness: f32,
    /// Normals, with red along rising `u` and green along falling `v`.
    pub normal_map: Option<Map>,
    /// How strongly the occlusion map darkens, from 0 to 1.
    pub occlusion: f32,
    /// In red, how much of the surrounding light reaches each place.
    pub occlusion_map: Option<Map>,
    /// The light that it gives off, which may be above 1.
    pub emission: Vec3,
    /// In stored colours.
    pub emission_map: Option<Map>,
    /// The share of light that passes through it, tinted by its colour.
    pub transmission: f32,
    /// In red.
    pub transmission_map: Option<Map>,
}

impl Default for Physical {
    /// Matt paint.
    fn default() -> Self {
        Self {
            metallic: 0.0,
            roughness: 1.0,
            metal_rough_map: None,
            reflectance: Vec3::splat(0.04),
            sheen: Vec3::ZERO,
            bumpiness: 1.0,
            normal_map: None,
            occlusion: 1.0,
            occlusion_map: None,
            emission: Vec3::ZERO,
            emission_map: None,
            transmission: 0.0,
            transmission_map: None,
        }
    }
}

impl Physical {
    pub(crate) fn maps(&self) -> [Option<Map>; 5] {
        [self.metal_rough_map, self.normal_map, self.occlusion_map, self.emission_map, self.transmission_map]
    }

    pub(crate) fn maps_mut(&mut self) -> impl Iterator<Item = &mut Map> {
        let Self { metal_rough_map, normal_map, occlusion_map, emission_map, transmission_map, .. } = self;
        [metal_rough_map, normal_map, occlusion_map, emission_map, transmission_map].into_iter().flatten()
    }
}

/// A texture, and how it is laid on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Map {
    /// The image.
    pub texture: TextureId,
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Whether it follows the vertices' second coordinates.
    pub uses_second_uv: bool,
    /// Applied to those coordinates.
    pub uv_transform: Affine2,
    /// Whether its texels stay sharp squares from close by.
    pub is_crisp: bool,
}

impl From<TextureId> for Map {
    fn from(texture: TextureId) -> Self {
        let (wrap, uv_transform) = ([Wrap::Repeat; 2], Affine2::IDENTITY);
        Self { texture, wrap, uses_second_uv: false, uv_transform, is_crisp: false }
    }
}

/// How a texture is laid on a polygon.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Mapping {
    /// By the corners' coordinates.
    #[default]
    Surface,
    /// Flat on the screen, like a fill pattern.
    Screen {
        /// How many texels span the frame's height.
        lines: f32,
        /// How many texels it slides down when the polygon turns to face the first light.
        slide: f32,
    },
    /// The polygon hides what is behind it, and shows the scene's sky.
    Sky,
}

/// Materials that take turns.
#[derive(Debug, Clone, PartialEq)]
pub struct Cycle {
    /// In order.
    pub materials: Vec<MaterialId>,
    /// Seconds for each.
    pub step: f64,
}

/// A surface. Its colour is texture x vertex colour x [`colour`](Self::colour) x light.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// Used when the scene is written.
    pub name: String,
    /// Channels from 0 to 1.
    pub colour: Vec3,
    /// Whether that colour and the vertices' are linear light, as glTF and Blender write them, and not as the screen
    /// stores it.
    pub is_linear: bool,
    /// From 0 for clear to 1 for solid.
    pub opacity: f32,
    /// What opacity and the texture's alpha do.
    pub alpha: Alpha,
    /// Its base colour and alpha.
    pub texture: Option<TextureId>,
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Applied to the vertices' texture coordinates.
    pub uv_transform: Affine2,
    /// Whether its texels stay sharp squares from close by, as pixel art should.
    pub is_crisp: bool,
    /// How the texture is laid on.
    pub mapping: Mapping,
    /// How light changes it.
    pub shading: Shading,
    /// Whether backs are drawn.
    pub two_sided: bool,
    /// Other materials that stand in for this one as time passes.
    pub cycle: Option<Cycle>,
    /// How much it reflects, from 0 to 1. The rest is its own colour.
    pub mirror: f32,
    /// Repeats a second by which its texture slides, across and down.
    pub flow: Vec2,
    /// The share of its brightness that comes and goes, from 0 to 1. Baked light takes no notice.
    pub flicker: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self::plain(Vec3::ONE)
    }
}

impl Material {
    /// An opaque, lit, one-sided colour.
    pub fn plain(colour: Vec3) -> Self {
        Self {
            name: String::new(),
            colour,
            is_linear: false,
            opacity: 1.0,
            alpha: Alpha::Opaque,
            texture: None,
            wrap: [Wrap::Repeat; 2],
            uv_transform: Affine2::IDENTITY,
            is_crisp: false,
            mapping: Mapping::Surface,
            shading: Shading::Lit,
            two_sided: false,
            cycle: None,
            mirror: 0.0,
            flow: Vec2::ZERO,
            flicker: 0.0,
        }
    }

    /// Its [`uv_transform`](Self::uv_transform), once the texture has flowed for so many seconds.
    #[inline(always)]
    pub(crate) fn uv_transform_at(&self, time: f64) -> Affine2 {
        if self.flow == Vec2::ZERO {
            return self.uv_transform;
        }
        // Even a mirrored texture is the same again after two repeats.
        let flowed = (self.flow.as_dvec2() * time % 2.0).as_vec2();
        Affine2 { translation: self.uv_transform.translation - flowed, ..self.uv_transform }
    }

    /// Its [`colour`](Self::colour), as it flickers.
    #[inline(always)]
    pub(crate) fn colour_at(&self, time: f64) -> Vec3 {
        if self.flicker == 0.0 { self.colour } else { self.colour * flicker(self.flicker, time, 0) }
    }

    /// Whether its alpha says how much of it shows.
    #[inline]
    pub(crate) fn is_faded_by_alpha(&self) -> bool {
        matches!(self.alpha, Alpha::Blend | Alpha::Add)
    }

    /// Whether light changes it.
    #[inline]
    pub(crate) fn takes_light(&self) -> bool {
        matches!(self.shading, Shading::Lit | Shading::Physical(_)) && self.mapping == Mapping::Surface
    }

    /// What glows is the lamp itself, and the sky is no wall.
    #[inline]
    pub(crate) fn casts_shadow(&self) -> bool {
        !self.is_glass() && self.shading != Shading::Unlit && self.mapping != Mapping::Sky
    }

    /// Its base colour's texture.
    #[inline]
    pub(crate) fn map(&self) -> Option<Map> {
        let Self { wrap, uv_transform, is_crisp, .. } = *self;
        Some(Map { texture: self.texture?, wrap, uses_second_uv: false, uv_transform, is_crisp })
    }

    #[inline]
    pub(crate) fn physical(&self) -> Option<&Physical> {
        match &self.shading {
            Shading::Physical(physical) => Some(physical),
            _ => None,
        }
    }

    /// The base colour's map, and then those of [`Physical::maps`].
    pub(crate) fn maps(&self) -> [Option<Map>; 6] {
        let [a, b, c, d, e] = self.physical().map(Physical::maps).unwrap_or_default();
        [self.map(), a, b, c, d, e]
    }

    /// Whether what is behind it shows through the parts that are drawn.
    #[inline]
    pub(crate) fn is_glass(&self) -> bool {
        // A fill pattern's holes belong to the screen and not to the face, so they are left to the shader.
        let is_patterned = self.alpha != Alpha::Opaque && matches!(self.mapping, Mapping::Screen { .. });
        self.is_faded_by_alpha() || is_patterned || self.physical().is_some_and(|physical| physical.transmission > 0.0)
    }

    /// Whether it hides all that is behind it, at all times.
    pub(crate) fn is_opaque(&self) -> bool {
        self.alpha == Alpha::Opaque && !self.is_glass() && self.cycle.is_none()
    }
}

/// A panorama at infinity, wrapped round the vertical.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sky {
    /// The panorama.
    pub texture: TextureId,
    /// How many times it repeats in a full turn.
    pub repeats: f32,
    /// The sine of the elevation of its top edge, and of its bottom edge. The edges go on beyond.
    pub span: [f32; 2],
}

/// Haze that hides things more, the farther ahead they are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fog {
    /// Channels from 0 to 1.
    pub colour: Vec3,
    /// Metres at which half of a thing's colour is left.
    pub distance: f64,
}

impl Fog {
    /// The share of a colour that is left at one over this distance.
    pub(crate) fn clearness(&self, nearness: f64) -> f32 {
        let squared = (self.distance * nearness).powi(2);
        (squared / (squared + 1.0)) as f32
    }
}
