//! What a polygon is made of.

use glam::Vec3;

/// An image of any size.
#[derive(Debug, Clone, PartialEq)]
pub struct Texture {
    /// Used for its file when the scene is written.
    pub name: String,
    /// Texels across.
    pub width: usize,
    /// Texels down.
    pub height: usize,
    /// `0xAARRGGBB`, row by row from the top.
    pub texels: Vec<u32>,
}

impl Texture {
    /// A texture whose texel at column `x` and row `y` is `texel(x, y)`.
    pub fn from_fn(name: &str, width: usize, height: usize, mut texel: impl FnMut(usize, usize) -> u32) -> Self {
        let texels = (0..width * height).map(|i| texel(i % width, i / width)).collect();
        Self { name: name.to_owned(), width, height, texels }
    }

    /// The grey chequerboard that stands in for a missing texture.
    pub fn stand_in(name: &str) -> Self {
        Self::from_fn(name, 64, 64, |x, y| if (x / 16 + y / 16) % 2 == 0 { 0xffb4b4b4 } else { 0xff8c8c8c })
    }

    pub(crate) fn is_stand_in(&self) -> bool {
        self.texels == Self::stand_in("").texels
    }

    /// The opaque texel of a colour whose channels run from 0 to 1.
    pub fn texel(colour: Vec3) -> u32 {
        let [r, g, b] = (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8);
        u32::from_be_bytes([255, r, g, b])
    }

    /// Reads `RRGGBB` or `#RRGGBB`.
    ///
    /// # Errors
    /// If it is not six hexadecimal digits.
    pub fn parse_texel(text: &str) -> crate::Result<u32> {
        let digits =
            Some(text.trim().trim_start_matches('#')).filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let texel = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        texel.ok_or_else(|| {
            crate::Error::new(format!("{text:?} is not a colour of six hexadecimal digits, such as ff8000"))
        })
    }

    /// The colour of a texel or pixel, with channels from 0 to 1.
    pub fn colour(texel: u32) -> Vec3 {
        let [_, r, g, b] = texel.to_be_bytes().map(f32::from);
        Vec3::new(r, g, b) / 255.0
    }

    /// How to treat the alpha channel when the file does not say: a cutout if nearly every texel is clear or solid.
    pub fn likely_alpha(&self) -> Alpha {
        let count =
            |range: std::ops::Range<u32>| self.texels.iter().filter(|&texel| range.contains(&(texel >> 24))).count();
        match (count(0..16), count(16..240)) {
            (0, 0) => Alpha::Opaque,
            (clear, partial) if partial <= clear / 4 => Alpha::Cutout(0.5),
            _ => Alpha::Blend,
        }
    }
}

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
    /// Their indices, in order.
    pub materials: Vec<usize>,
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
    /// Whether that colour and the vertices' are linear light, as glTF and Blender write them. With lights on, they are
    /// then brightened to look as their author saw them.
    pub is_linear: bool,
    /// From 0 for clear to 1 for solid.
    pub opacity: f32,
    /// What opacity and the texture's alpha do.
    pub alpha: Alpha,
    /// An index into the scene's textures.
    pub texture: Option<usize>,
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// How the texture is laid on.
    pub mapping: Mapping,
    /// How light changes it.
    pub shading: Shading,
    /// Whether backs are drawn.
    pub two_sided: bool,
    /// Other materials that stand in for this one as time passes.
    pub cycle: Option<Cycle>,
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
            mapping: Mapping::Surface,
            shading: Shading::Lit,
            two_sided: false,
            cycle: None,
        }
    }
}

/// A panorama at infinity, wrapped round the vertical.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sky {
    /// An index into the scene's textures.
    pub texture: usize,
    /// How many times it repeats in a full turn.
    pub repeats: f32,
    /// The sine of the elevation of its top edge, and of its bottom edge. The edges go on beyond.
    pub span: [f32; 2],
}
